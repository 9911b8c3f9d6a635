/* Turns what a case's workers traced into its explanation. */
#pragma once

#include "measure/supervisor/measure.h"

Explainer explain_case_run;
