#include "call.h"

#define FOUR(X, at) X(at), X((at) + 1), X((at) + 2), X((at) + 3)
#define ALL_WORDS(X) FOUR(X, 0), FOUR(X, 4), FOUR(X, 8), FOUR(X, 12), FOUR(X, 16), X(20), X(21)
#define WORD_TYPE(at) Word
#define WORD_VALUE(at) call->args[at]

_Thread_local volatile sig_atomic_t thread_is_in_recorder;

/* A function ignores the words that follow its own arguments. */
Word call_real(const Call *call)
{
    if (call->is_recorded)
        thread_is_in_recorder = false;
    Result result = ((Result(*)(ALL_WORDS(WORD_TYPE)))call->real)(ALL_WORDS(WORD_VALUE));
    if (call->is_recorded)
        thread_is_in_recorder = true;
    *call->second_result = result.second;
    return result.first;
}
