#include "replay/parts.h"

bool omission_is_harmless(const char *sentence)
{
    static const char *const harmless[] = {
        "Settings of the site: *",
        "These differed between ranks or inits, *",
        "The job had more than one NCCL, *",
        "The job has so many sizes that they are rounded up.",
        "The job passed the recorder's limit of sizes, so *",
        "A call of over 16G is replayed as *",
        "A data type that this ncclmem does not know is replayed as *",
        "A reduction of the job's own is replayed as *",
        "A send or receive in a graph is replayed as *",
        "An all-to-all with uneven splits is replayed *",
        "The job captured and destroyed so many graphs *",
        "The ranks of * captured different graphs. *",
        "Only some ranks ended *",
        "The job had * ranks, and its message sizes are not scaled.",
        "NCCL failed to make a communicator *",
        "The job reset its CUDA context *",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++) {
        if (g_pattern_match_simple(harmless[i], sentence))
            return true;
    }
    return false;
}
