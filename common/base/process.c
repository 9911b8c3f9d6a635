#include "base/process.h"

#include <sys/prctl.h>

void die_with_parent(gpointer signal)
{
    prctl(PR_SET_PDEATHSIG, GPOINTER_TO_INT(signal));
}
