/*
 * A chart's bars or plot, without the words around it. Positions across are percentages, so one
 * drawing fits any width and its text keeps its size. Other lengths are in pixels.
 */
#pragma once

#include "base/xml.h"
#include "report/chart.h"

typedef struct {
    GString *out;
    double left, right; /* what its labels need before 0% and after 100% */
    double least_width; /* between those */
    double height;
} Drawing;

void draw_bars(const Chart *chart, Drawing *drawing);
void draw_plot(const Chart *chart, Drawing *drawing);
