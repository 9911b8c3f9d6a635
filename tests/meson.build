if with_bench
  subdir('standins')
endif
