/* Turns the recording of a case's worker into its explanation. */
#pragma once

#include "measure/supervisor/measure.h"

Explainer explain_case_run;
