judge: peak
