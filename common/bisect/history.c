#include "bisect/history.h"

#include "base/file.h"
#include "base/lists.h"
#include "bisect/finding.h"
#include "model/canonical.h"
#include "profile/fingerprint.h"
#include "results/csv/reader.h"
#include "sweep/cases/expand.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

Subject history_subject(const History *history, const Candidate *first, const Candidate *second)
{
    Subject subject = *history->subject;
    subject.variation.libraries[0] = first->request;
    subject.variation.libraries[1] = second ? second->request : NULL;
    return subject;
}

/* Without a machine, a case leaves open the HCAs' default count, rate and GPUDirect. */
static bool params_match(const Case *wanted, const CaseResult *item, bool any_hca_count)
{
    g_autoptr(Words) expected = words_parse(case_key(wanted, 0).params);
    g_autoptr(Words) found = words_parse(item->key.params);
    bool about_hcas = wanted->benchmark->sweeps_hcas;
    for (const Param *param = fabric_params; param->name; param++)
        about_hcas |= words_has(expected, param->name);
    if (any_hca_count)
        g_tree_remove(expected, "hcas");
    for (const Param *param = fabric_params; about_hcas && param->name; param++) {
        if (!words_has(expected, param->name) && param != &fabric_params[PARAM_HCA_LIST] &&
            (!param->fallback || g_strcmp0(words_get(found, param->name), param->fallback) == 0))
            g_tree_remove(found, param->name);
    }
    return g_str_equal(words_format(expected), words_format(found));
}

static bool is_run_of(const Case *wanted, const CaseResult *item, bool any_hca_count)
{
    CaseKey key = case_key(wanted, item->key.nodes);
    key.params = item->key.params;
    key.ranks = key.ranks ? key.ranks : item->key.ranks;
    key.fabric = wanted->fabric == FABRIC_AUTO ? item->key.fabric : key.fabric;
    return case_key_equal(&key, &item->key) && params_match(wanted, item, any_hca_count);
}

static bool leaves_hca_count_open(const Options *options, const Case *wanted)
{
    FOR_EACH (const Sweep, sweep, options->sweeps) {
        if (sweep->benchmark == wanted->benchmark && !sweep_fabric_values(sweep, PARAM_HCAS) &&
            !sweep_fabric_values(sweep, PARAM_HCA_LIST))
            return wanted->benchmark->sweeps_hcas;
    }
    return false;
}

static bool check_rows(const Case *wanted, const CaseResult *item, const char *source,
                       GError **error)
{
    Case placed = *wanted;
    placed.ranks = item->key.ranks;
    const char *recorded = case_first_facts(item)->workload;
    g_autoptr(Plan) plan = *recorded ? case_plan(&placed, NULL) : NULL;
    bool is_same = plan && g_str_equal(recorded, plan_digest(plan)) && case_fits_plan(item, plan);
    const char *fault =
        *recorded && !is_same ? "is from other steps than the workload has now" : NULL;
    if (item->gap || case_has_reading(item, READING_DISTURBED))
        fault = item->gap ? "lacks rows" : "has a disturbed reading";
    return !fault || fail(error, EXIT_BAD_INPUT,
                          "%s:%u: this case of %s %s; remove its rows, or use another --results",
                          source, g_array_index(item->cells, Cell, 0).line, item->label, fault);
}

/* What all runs of a case have in common, wherever they ran. */
static const char *stem_of(CaseKey key)
{
    g_autoptr(Words) params = words_parse(key.params);
    for (const Param *param = fabric_params; param->name; param++)
        g_tree_remove(params, param->name);
    return text_format("%s\n%s\n%s", key.bench, words_format(params), key.env);
}

/* Gives the candidate the runs of WHAT in `results`, and settles it if none is lacking. */
static bool adopt_cases(const History *history, Candidate *candidate, const Results *results,
                        GError **error)
{
    Subject subject = history_subject(history, candidate, NULL);
    const Options *options = subject.options;
    g_autoptr(GPtrArray) sweeps = subject_sweeps(&subject);
    g_autoptr(GPtrArray) libraries = sweeps_placeholders(sweeps);
    g_autoptr(GPtrArray) expected = sweeps_expand(sweeps, options->only, libraries, NULL, error);
    g_autoptr(GHashTable) by_stem = lists_new(g_str_hash, g_str_equal, NULL);
    FOR_EACH (CaseResult, item, results->cases) {
        if (g_str_equal(item->label, candidate->label))
            lists_add(by_stem, stem_of(item->key), item, NULL);
    }
    candidate->is_settled = true;
    FOR_EACH (const Case, wanted, expected) {
        bool found = false;
        const GPtrArray *alike = g_hash_table_lookup(by_stem, stem_of(case_key(wanted, 0)));
        FOR_EACH (CaseResult, item, alike) {
            if (!is_run_of(wanted, item, leaves_hca_count_open(options, wanted)))
                continue;
            if (!check_rows(wanted, item, results->source, error))
                return false;
            if (!cases_find_match(candidate->cases, item))
                g_ptr_array_add(candidate->cases, item);
            found |= is_run_of(wanted, item, false);
        }
        candidate->is_settled &= found;
    }
    return expected != NULL;
}

/* The file on this machine, interned; or NULL. */
static const char *locate(const History *history, const Candidate *candidate, GError **error)
{
    g_autoptr(GPtrArray) found = owning_array_new();
    Wheels wheels = {subject_product(history->subject), history->subject->options->cuda};
    return library_locate(candidate->target, wheels, found, NULL, error)
               ? g_intern_string(((const Library *)found->pdata[0])->path)
               : NULL;
}

/* A label is all that ties rows to a library, and a build folder gets rebuilt. */
static bool check_build(const History *history, const Candidate *candidate, GError **error)
{
    const CaseResult *item = candidate->cases->len ? candidate->cases->pdata[0] : NULL;
    const char *recorded = item ? case_first_facts(item)->build : "";
    const char *flavour = strstr(candidate->target, "+cu");
    const char *path =
        *recorded && !candidate->is_release ? locate(history, candidate, NULL) : NULL;
    g_autofree char *build = path ? fingerprint_build(path, NULL) : NULL;
    if (candidate->is_release && flavour && g_str_has_prefix(recorded, "cuda"))
        build = g_strconcat("cuda", flavour + strlen("+cu"), NULL);
    return !build || g_str_has_prefix(recorded, build) ||
           fail(error, EXIT_BAD_INPUT,
                "%s has %s as build '%s', but this search is of '%s'; use another --results",
                history->results_path, candidate->label, recorded, build);
}

static bool has_rows(const char *path)
{
    struct stat file;
    return path && stat(path, &file) == 0 && file.st_size > 0;
}

/* A file that does not exist yet is empty. `path` is NULL when no rows are kept. */
static Results *probe_file_read(const char *path, GError **error)
{
    return has_rows(path) ? results_read(path, error) : results_new("");
}

History *history_open(const Subject *subject, const Ends *ends, const char *results_path,
                      GError **error)
{
    History *history = LASTING(History, .subject = subject, .results_path = results_path,
                               .recorded = probe_file_read(results_path, error));
    if (history->recorded)
        history->candidates =
            candidates_list(ends, history->recorded, &history->may_lack_releases, error);
    FOR_EACH (Candidate, candidate, history->candidates) {
        if (!adopt_cases(history, candidate, history->recorded, error) ||
            !check_build(history, candidate, error) ||
            (!candidate->is_settled && !candidate->is_release &&
             !locate(history, candidate, error)))
            return NULL;
    }
    return history->candidates ? history : NULL;
}

typedef struct {
    const Results *known;
    GString *rows; /* of the other cases */
} Selection;

static bool select_row(const Row *row, guint line G_GNUC_UNUSED, void *data,
                       GError **error G_GNUC_UNUSED)
{
    const Selection *selection = data;
    if (!results_find(selection->known, row_key(row), row->label))
        row_write(row, selection->rows);
    return true;
}

static bool append_locked(const char *path, const char *probe, GError **error)
{
    g_autoptr(Results) known = probe_file_read(path, error);
    g_autoptr(GString) rows = g_string_new(NULL);
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!known || !g_file_get_contents(probe, &text, &length, error) ||
        !rows_read_text(text, length, probe, select_row, &(Selection){known, rows}, error))
        return false;
    if (!rows->len)
        return true;
    g_autofree char *old = NULL;
    gsize old_length = 0;
    if (has_rows(path) && !g_file_get_contents(path, &old, &old_length, error))
        return false;
    g_autoptr(GString) all = g_string_new_len(old, (gssize)old_length);
    g_autoptr(GString) header = g_string_new(NULL);
    row_write_header(header);
    if (all->len && all->str[all->len - 1] != '\n')
        g_string_append_c(all, '\n');
    /* Under other columns, ours go on as if two files had been joined. */
    if (!g_strstr_len(all->str, (gssize)all->len, header->str))
        g_string_append(all, header->str);
    g_string_append(all, rows->str);
    g_autoptr(Results) check = results_read_text(all->str, all->len, path, error);
    return check && file_write(path, all->str, all->len, error);
}

/* Adds the cases of `probe` that the file lacks by now. What it had stays in it byte for byte. */
static bool probe_file_append(const char *path, const char *probe, GError **error)
{
    if (!path)
        return true;
    /* Another search may share the file. That is replaced, so the lock is on its folder. */
    g_autofree char *target = file_behind_links(path);
    g_autofree char *folder = g_path_get_dirname(target);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX); /* some file systems cannot, and go unguarded */
    bool done = append_locked(path, probe, error);
    if (lock >= 0)
        close(lock);
    return done || fail_in(error, "cannot add to %s, which is unchanged: ", path);
}

/* That may have been a busy machine, or too short a --timeout, so it is not kept. */
static bool timed_out(const Results *results)
{
    bool any = false;
    FOR_EACH (const CaseResult, item, results->cases) {
        const Cell *failure = item->failure;
        any |= failure && failure->status == STATUS_TIMEOUT;
    }
    return any;
}

/* A probe from another machine would leave the file unfit for any search. */
static bool check_like_recorded(const History *history, const Results *results, const Rules *rules,
                                GError **error)
{
    if (!history->results_path)
        return true;
    bool alike = true;
    for (guint i = 0; alike && i < history->candidates->len; i++) {
        const GPtrArray *cases = history_at(history, (int)i)->cases;
        for (guint j = 0; alike && j < cases->len; j++) {
            const CaseResult *recorded = cases->pdata[j];
            const CaseResult *item = cases_find_match(results->cases, recorded);
            alike = !item || cases_check_alike(recorded, item, rules, error);
        }
    }
    return alike;
}

bool history_probe(History *history, int position, const Rules *rules, GError **error)
{
    Candidate *candidate = history_at(history, position);
    if (candidate->is_settled)
        return true;
    if (candidate->is_release && history->subject->flags->offline &&
        !locate(history, candidate, NULL)) {
        candidate->is_settled = candidate->is_missing = true;
        return true;
    }
    if (history->results_path && !file_check_replaceable(history->results_path, error))
        return false;
    Subject subject = history_subject(history, candidate, NULL);
    g_autoptr(Scratch) file = scratch_new(".csv");
    Results *results =
        subject_fetch(&subject, error) ? subject_measure(&subject, file, error) : NULL;
    if (!results)
        return false;
    candidate->measured = results;
    bool kept = check_like_recorded(history, results, rules, error) &&
                (timed_out(results) || probe_file_append(history->results_path, file, error)) &&
                adopt_cases(history, candidate, results, error);
    candidate->is_settled = true;
    return kept;
}
