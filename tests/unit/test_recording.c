/* Reading a recording. */
#include "fixture.h"
#include "recordings.h"

static void test_any_cut_or_damage(void)
{
    g_autoptr(GRand) random = fixture_random();
    g_autoptr(GString) job = fixture_job(0);
    for (int second = 1; second <= 20; second++)
        fixture_add_level(job, second, second);
    g_autoptr(GString) file = fixture_process_file(job->str);
    const int lines_before_levels = 4;
    int lines = 1;
    for (size_t at = strcspn(file->str, "\n") + 1; at < file->len; at++) {
        g_autoptr(Process) cut = process_parse(file->str, at, "p.rec", NULL);
        bool lacks_only_line_end = file->str[at] == '\n';
        g_assert_cmpint(cut->whole_lines, ==, lines + lacks_only_line_end);
        g_assert_false(cut->is_damaged);

        g_autoptr(GString) copy = g_string_new(file->str);
        copy->str[at] = (char)g_rand_int_range(random, 'G', 'O');
        g_autoptr(Process) damaged = process_parse(copy->str, copy->len, "p.rec", NULL);
        g_assert_cmpint(damaged->whole_lines, ==, lines);
        g_assert_true(damaged->is_damaged || damaged->is_cut);
        if (lines > lines_before_levels)
            g_assert_cmpint(holder_last(damaged->holders[0])->gpu_bytes, ==,
                            (lines - lines_before_levels) * MIB);
        lines += lacks_only_line_end;
    }
}

static void test_unknown_record_is_skipped(void)
{
    g_autoptr(GString) job = fixture_job(0);
    fixture_add_level(job, 1, 10);
    g_string_append(job, "of_a_later_release 1 2 three\n");
    fixture_add_level(job, 2, 20);
    g_autoptr(GString) file = fixture_process_file(job->str);
    g_autoptr(Process) process = process_parse(file->str, file->len, "p.rec", NULL);
    g_assert_false(process->is_damaged);
    g_assert_cmpint(holder_last(process->holders[0])->gpu_bytes, ==, 20 * MIB);

    g_string_append(job, "process 0 1 1 node python\n");
    g_autoptr(GString) twice = fixture_process_file(job->str);
    g_autoptr(Process) damaged = process_parse(twice->str, twice->len, "p.rec", NULL);
    g_assert_true(damaged->is_damaged);
}

/* Random pairs of ranks make communicators in turn, all with one id. */
static void test_fixed_ids_are_told_apart(void)
{
    enum { RANKS = 5, TURNS = 30 };
    g_autoptr(GRand) random = fixture_random();
    int pairs[TURNS][2];
    for (int turn = 0; turn < TURNS; turn++) {
        pairs[turn][0] = g_rand_int_range(random, 0, RANKS - 1);
        pairs[turn][1] = g_rand_int_range(random, pairs[turn][0] + 1, RANKS);
    }
    g_autoptr(GString) records = g_string_new(NULL);
    for (int rank = 0; rank < RANKS; rank++) {
        g_autoptr(GString) job = fixture_job(rank);
        g_string_append(job, "settings NCCL_COMM_ID=node:4000\n");
        for (int at = 0, made = 0; at < 2 * TURNS; at++) {
            if (pairs[at / 2][at % 2] != rank)
                continue;
            made++;
            g_string_append_printf(job, "comm %d %d 0 f1 init 0 23007\nmember %d %d 2\n", at, made,
                                   made, at % 2);
        }
        g_string_append(records, job->str);
    }
    g_autoptr(Recording) recording = fixture_recording(records->str);
    g_assert_cmpuint(recording->comms->len, ==, TURNS);
    for (guint i = 0; i < TURNS; i++) {
        const Communicator *comm = recording->comms->pdata[i];
        g_assert_cmpuint(comm->members->len, ==, 2);
        g_assert_cmpint(comm_member(comm, 1)->time_us, ==, comm->first->time_us + 1);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/recording/any-cut-or-damage", test_any_cut_or_damage);
    g_test_add_func("/recording/unknown-record-is-skipped", test_unknown_record_is_skipped);
    g_test_add_func("/recording/fixed-ids-are-told-apart", test_fixed_ids_are_told_apart);
    return g_test_run();
}
