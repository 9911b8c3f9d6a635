/* Makes a call for its caller, so that this library is on the stack. */
#include <stdint.h>

typedef int DriverCall(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

int framework_call(DriverCall *function, const uint64_t *arguments);

int framework_call(DriverCall *function, const uint64_t *arguments)
{
    return function(arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
}
