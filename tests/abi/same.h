/*
 * The stand-ins are built from our own declarations, so they agree with any mistake in those. The
 * files here hold the declarations against NVIDIA's headers, and pass by compiling: see abi.bats.
 */
#pragma once

#include <stddef.h>

#define MEMBER(type, member) (((type *)0)->member)

#define SAME_VALUE(ours, theirs)                                                                   \
    _Static_assert((long long)(ours) == (long long)(theirs), #ours " is not " #theirs)

#define SAME_SIZE(ours, theirs)                                                                    \
    _Static_assert(sizeof(ours) == sizeof(theirs), #ours " is not the size of " #theirs)

#define SAME_FIELD(ours, our_field, theirs, their_field)                                           \
    _Static_assert(offsetof(ours, our_field) == offsetof(theirs, their_field) &&                   \
                       sizeof MEMBER(ours, our_field) == sizeof MEMBER(theirs, their_field),       \
                   #ours "." #our_field " is not laid out as " #theirs "." #their_field)

/*
 * We write an int for their enum, and a pointer for their handle. So a file lists each signature
 * once, in names of types that it binds twice: to ours, and to theirs.
 */
#define HAS_SIGNATURE(function, signature)                                                         \
    _Static_assert(__builtin_types_compatible_p(__typeof__(function), signature),                  \
                   #function " is not " #signature)
