#include "doctor/probe.h"

Child *probe_ask(const Probe *probe, const Request *request)
{
    gint64 left_s = (probe->deadline_us - g_get_monotonic_time()) / G_TIME_SPAN_SECOND;
    Child *child = child_start_asking(request, (int)MAX(left_s, 1));
    child_wait(child);
    return child;
}
