#include "results/csv/mangling.h"

/* A user may name a build by its date, but not with slashes, nor in the years that a patch gives.
 */
#define DATE_FROM_VERSION                                                                          \
    "\\d+/\\d+/\\d+|\\d\\d?[.-]\\d\\d?[.-]20[01]\\d$|20[01]\\d[.-]\\d\\d?[.-]\\d\\d?( |$)"
#define ANY_DATE                                                                                   \
    "\\d+[-/ ]\\w+[-/ ]\\d+|\\d\\d?[-/ ][A-Z][a-z]{2}$|0\\d\\.|\\d\\d?\\.\\d\\d?\\.\\d{4}"
#define NUMBER "\\d{4,}(\\.0+)?$|\\d+(,\\d+)+$|\\d\\d?(\\.\\d{3})+$|[\\d.,]+E\\+\\d+$"

static bool check(const char *column, const char *text, const GRegex *mangled, GError **error)
{
    return !g_regex_match(mangled, text, 0, NULL) ||
           fail(error, EXIT_BAD_INPUT,
                "column %s: '%s' is a version that a spreadsheet turned into a date or a number; "
                "import that column as text",
                column, text);
}

static gpointer compile(gpointer pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
}

bool check_versions(const Row *row, GError **error)
{
    static GOnce version_once = G_ONCE_INIT;
    static GOnce label_once = G_ONCE_INIT;
    const GRegex *version =
        g_once(&version_once, compile, (char *)DATE_FROM_VERSION "|" ANY_DATE "|" NUMBER);
    const GRegex *label = g_once(&label_once, compile, (char *)DATE_FROM_VERSION);
    return check("nccl", row->nccl, version, error) &&
           check("driver", row->facts.driver, version, error) &&
           check("label", row->label, label, error);
}
