/* The gate against a second statement of its rules, on generated files with several labels. */
#include "fixture.h"

enum { KEYS = 3, LABELS = 3, STEPS = 6, RANKS = 2, NAMES = 3, TRIALS = 600 };
enum { DEFAULT_MIB = 4 };

static const char *const labels[LABELS] = {"2.18.3", "2.19.3", "2.20.5"};
static const char *const params[KEYS] = {"a=0", "a=1", "a=2"};
static const char *const names[NAMES] = {"init", "use", "capture"};

/* The steps go round the names twice. Every figure is what one rank gains there, in MiB. */
typedef struct {
    bool exists;
    int gains[STEPS][RANKS];
} Case;

typedef struct {
    Case files[2][KEYS][LABELS]; /* the baseline, and the current one */
    int tolerances[NAMES];       /* a step's own, or 0 */
    bool allow_new;
} Trial;

static char *steps_of(const Case *item)
{
    GString *text = g_string_new(NULL);
    for (int step = 0; step < STEPS; step++)
        g_string_append_printf(text, "%s%s#%d=%d,%d", step ? " " : "", names[step % NAMES],
                               step / NAMES + 1, item->gains[step][0], item->gains[step][1]);
    return g_string_free(text, FALSE);
}

static ExitCode run_gate(const Trial *trial)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    Run runs[2][KEYS * LABELS + 1] = {0};
    for (int file = 0; file < 2; file++) {
        for (int i = 0, count = 0; i < KEYS * LABELS; i++) {
            const Case *item = &trial->files[file][i / LABELS][i % LABELS];
            g_ptr_array_add(texts, steps_of(item));
            if (item->exists)
                runs[file][count++] = (Run){labels[i % LABELS], texts->pdata[texts->len - 1],
                                            .params = params[i / LABELS]};
        }
    }
    Rules rules = {.allow_new = trial->allow_new};
    for (int name = 0; name < NAMES; name++) {
        g_autofree char *rule =
            g_strdup_printf("step=%s,absolute=%dM", names[name], trial->tolerances[name]);
        g_assert_true(!trial->tolerances[name] ||
                      rules_add_flag(&rules, RULE_TOLERANCE, rule, NULL));
    }
    g_autofree char *report = NULL;
    return fixture_judge(runs[0], runs[1], &rules, &report);
}

/*
 * Where nothing shrinks: all steps with no tolerance of their own share the default one, and a step
 * that has one must fit in it together with what those have added.
 */
static bool regresses(const Trial *trial, const Case *before, const Case *now)
{
    bool fails = false;
    for (int rank = 0; rank < RANKS; rank++) {
        int own[NAMES] = {0};
        int shared = 0;
        for (int step = 0; step < STEPS; step++) {
            int allowed = trial->tolerances[step % NAMES];
            *(allowed ? &own[step % NAMES] : &shared) +=
                now->gains[step][rank] - before->gains[step][rank];
            fails |= shared > DEFAULT_MIB || (allowed && shared + own[step % NAMES] > allowed);
        }
    }
    return fails;
}

/* The same label, else the newest that is older, else the oldest; or -1. */
static int baseline_label(const Trial *trial, int key, int label)
{
    int chosen = -1;
    for (int other = 0; other < LABELS; other++) {
        if (trial->files[0][key][other].exists && (other <= label || chosen < 0))
            chosen = other;
    }
    return chosen;
}

static bool has_key(const Case cases[LABELS])
{
    return cases[0].exists || cases[1].exists || cases[2].exists;
}

static ExitCode expected(const Trial *trial)
{
    bool fails = false;
    bool is_new = false;
    bool compared = false;
    for (int i = 0; i < KEYS * LABELS; i++) {
        int key = i / LABELS;
        int label = i % LABELS;
        int against = baseline_label(trial, key, label);
        fails |= has_key(trial->files[0][key]) && !has_key(trial->files[1][key]);
        if (!trial->files[1][key][label].exists)
            continue;
        is_new |= against < 0;
        compared |= against >= 0;
        /* A library that is held against a release must run all of that release's cases. */
        for (int other = 0; against >= 0 && other < KEYS; other++)
            fails |=
                trial->files[0][other][against].exists && !trial->files[1][other][label].exists;
        fails |= against >= 0 &&
                 regresses(trial, &trial->files[0][key][against], &trial->files[1][key][label]);
    }
    if (fails)
        return EXIT_REGRESSION;
    return compared && (!is_new || trial->allow_new) ? EXIT_DONE : EXIT_BAD_INPUT;
}

static bool one_in(GRand *random, int count)
{
    return !g_rand_int_range(random, 0, count);
}

static int choose_change(GRand *random, bool is_tame)
{
    return one_in(random, is_tame ? 12 : 4) ? g_rand_int_range(random, is_tame ? 1 : -6, 7) : 0;
}

/* A tame trial only grows, and its ranks keep their order. */
static Trial generate(GRand *random, bool is_tame)
{
    Trial trial = {.allow_new = g_rand_boolean(random)};
    for (int name = 0; name < NAMES; name++)
        trial.tolerances[name] = g_rand_boolean(random) ? g_rand_int_range(random, 1, 12) : 0;
    int older = g_rand_int_range(random, 0, LABELS);
    int newer = g_rand_int_range(random, 0, LABELS);
    for (int key = 0; key < KEYS; key++) {
        for (int i = 0; i < STEPS * RANKS; i++) {
            int usual = is_tame ? 10 + 100 * (i == 1) : g_rand_int_range(random, -20, 40);
            for (int label = 0; label < LABELS; label++) {
                int more = choose_change(random, is_tame);
                trial.files[0][key][label].gains[i / RANKS][i % RANKS] = usual;
                trial.files[1][key][label].gains[i / RANKS][i % RANKS] = usual + more;
            }
        }
        for (int label = 0; label < LABELS; label++) {
            trial.files[0][key][label].exists = (label == older) != one_in(random, 10);
            trial.files[1][key][label].exists = (label == newer) != one_in(random, 20);
        }
    }
    trial.files[0][0][older].exists = trial.files[1][0][newer].exists = true;
    return trial;
}

static void test_verdicts(void)
{
    g_autoptr(GRand) random = fixture_random();
    int counts[EXIT_BAD_INPUT + 1] = {0};
    for (int i = 0; i < TRIALS; i++) {
        Trial trial = generate(random, true);
        g_assert_cmpint(run_gate(&trial), ==, expected(&trial));
        counts[expected(&trial)]++;
    }
    for (size_t code = 0; code < G_N_ELEMENTS(counts); code++)
        g_assert_cmpint(counts[code], >, TRIALS / 100);
}

/* Neither other cases, nor a tolerance for a step that did not change, turn a failure into a pass.
 */
static void test_unrelated_additions(void)
{
    g_autoptr(GRand) random = fixture_random();
    int failures = 0;
    for (int i = 0; i < TRIALS; i++) {
        Trial more = generate(random, false);
        int still = g_rand_int_range(random, 0, NAMES);
        for (int j = 0; j < KEYS * LABELS * STEPS; j++) {
            int key = j / STEPS / LABELS;
            if (j % NAMES == still)
                memcpy(more.files[1][key][j / STEPS % LABELS].gains[j % STEPS],
                       more.files[0][key][0].gains[j % STEPS], RANKS * sizeof(int));
        }
        Trial less = more;
        for (int j = 0; j < 2 * LABELS * (KEYS - 1); j++)
            less.files[j % 2][1 + j / 2 / LABELS][j / 2 % LABELS].exists = false;
        less.tolerances[still] = 0;
        if (run_gate(&less) != EXIT_REGRESSION)
            continue;
        failures++;
        less.tolerances[still] = more.tolerances[still] = 64;
        more.allow_new = true;
        g_assert_cmpint(run_gate(&less), ==, EXIT_REGRESSION);
        g_assert_cmpint(run_gate(&more), ==, EXIT_REGRESSION);
    }
    g_assert_cmpint(failures, >, TRIALS / 10);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/gate/verdicts", test_verdicts);
    g_test_add_func("/gate/unrelated-additions", test_unrelated_additions);
    return g_test_run();
}
