/* The driver's numbers that only the recorder needs. tests/abi holds them to the header. */
#pragma once

enum {
    ABI_CU_POOL_RESERVED_BYTES = 5,
    ABI_CU_CAPTURE_RELAXED = 2,
    ABI_CU_LOCATION_ID_OFFSET = 12, /* of the int `location.id` in CUmemAllocationProp */
};
