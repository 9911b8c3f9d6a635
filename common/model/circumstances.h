/* What a case ran on and what NCCL used there, and how that differs between two runs of it. */
#pragma once

#include "base/text.h"
#include "base/words.h"

/* Those of one rank. They are the same in all of its rows of one repeat. */
typedef struct {
    const char *gpu, *driver, *host, *build, *inherited, *workload;
    const char *transport, *net_plugin, *hcas, *gpudirect;
    const char *set_inside;             /* settings that a plugin made, in the process */
    const char *modelled;               /* what a twin did not do as its machine would */
    const char *omitted, *approximated; /* what a replay lacks of its job, in sentences */
    int64_t channels;
} Facts;

/* What comes before those sentences, wherever they are shown. */
#define OMITTED_LEAD "Left out of the replay: "
#define APPROXIMATED_LEAD "Not replayed as it was: "

/* The texts in Facts that can differ between two runs. */
typedef enum {
    FACT_BUILD,
    FACT_WORKLOAD,
    FACT_DRIVER,
    FACT_GPU,
    FACT_TRANSPORT,
    FACT_NET_PLUGIN,
    FACT_HCAS,
    FACT_GPUDIRECT,
    FACT_SET_INSIDE,
    FACT_MODELLED,
    FACT_INHERITED,
    FACT_HOST, /* never a difference */
    FACTS,
} Fact;

typedef struct {
    const char *title;
    const char *waiver; /* its word in --ignore, or NULL */
    size_t offset;
    bool is_list;  /* of words */
    bool is_given; /* by the machine or the user, so no library is to blame for a change */
} FactInfo;

extern const FactInfo fact_info[FACTS];

/* The Facts of a run: of each rank and repeat, in any order. */
typedef GPtrArray Circumstances;

/* Whether NAME or NAME=VALUE only chooses a GPU, as a scheduler does, or says what is installed. */
bool setting_is_idle(const char *setting);

/* Adds a fact's values. Inherited settings that are idle are left out. */
void circumstances_collect(const Circumstances *all, Fact fact, StringSet *set);

/* The same, joined by commas. */
const char *circumstances_join(const Circumstances *all, Fact fact);

/* Whether any transport starts with `kind`, as "P2P/CUMEM" does with "P2P". */
bool circumstances_used(const Circumstances *all, const char *kind);

typedef struct {
    Fact fact;
    const char *setting;      /* which one, for FACT_INHERITED */
    const char *before, *now; /* empty if it was not recorded; "unset" for a setting */
} Difference;

/* An array of Difference, in the order of Fact. Their texts are interned. */
GArray *circumstances_differences(const Circumstances *before, const Circumstances *now);

/* "driver: 580.1 -> 590.2", or "inherited NCCL_ALGO: unset -> Ring". */
const char *difference_describe(const Difference *difference);

/*
 * The kinds of transport that `before` used and `now` does not, joined by commas: a network,
 * GPUDirect or P2P. Releases differ in when they use NVLS, so that counts only for the
 * `same_library`. If `now` `may_connect_less`, a kind is lost only where a fallback was used.
 */
const char *circumstances_lost(const Circumstances *before, const Circumstances *now,
                               bool same_library, bool may_connect_less);

/*
 * "idle-kernels abort parts sm80-told-on-sm90", or any part of that, interned: a kernel that does
 * nothing ran for each of NCCL's, every destroy was an abort, the case was measured by parts, and
 * the GPUs are of different generations.
 */
const char *modelled_format(bool idles_kernels, bool aborts, bool by_parts, int described_sm,
                            int real_sm);

/* A further word: some part ran on fewer nodes than it has. */
#define MODELLED_EXTENDED "extended"

/* Adds a sentence for each word of such a text that it knows, which every answer must have. */
void modelled_collect_caveats(const char *text, const char *machine, StringSet *caveats);
