/* Versions, and what a query selects from a list of them. */
#include "fixture.h"

#include "sweep/library/library.h"

static char *select_from_published(const char *text)
{
    static const char *const published[] = {"2.9.9",  "2.18.1",       "2.18.3", "2.19.3",
                                            "2.26.2", "2.26.2.post1", "2.26.5", "2.27.3.post1"};
    g_autoptr(GArray) available = g_array_new(FALSE, FALSE, sizeof(Version));
    for (size_t i = G_N_ELEMENTS(published); i-- > 0;) {
        Version version;
        g_assert_true(version_parse(published[i], &version));
        g_array_append_val(available, version);
    }
    versions_sort(available);

    ReleaseQuery query;
    g_assert_true(release_query_parse(text, &query, NULL));
    g_autoptr(GArray) selected = release_query_select(&query, available);
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < selected->len; i++) {
        const char *name = version_format(g_array_index(selected, Version, i));
        g_string_append_printf(names, "%s%s", i ? " " : "", name);
    }
    return g_string_free(names, FALSE);
}

static void test_queries(void)
{
    static const char *const cases[][2] = {
        {"2.18.3", "2.18.3"},
        {"2.18", "2.18.3"},
        {"2.18.2", ""},
        {"2.1", ""},
        {"latest", "2.27.3.post1"},
        {"2.18..2.19", "2.18.1 2.18.3 2.19.3"},
        {"2.18.2..2.26.2", "2.18.3 2.19.3 2.26.2"},
        {"2.26..", "2.26.2 2.26.5 2.27.3.post1"},
        {"2.26..latest+cu13", "2.26.2 2.26.5 2.27.3.post1"},
        {"..2.18.1", "2.9.9 2.18.1"},
        {"2.26.2", "2.26.2"},
        {"2.26.2.post1", "2.26.2.post1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *selected = select_from_published(cases[i][0]);
        g_assert_cmpstr(selected, ==, cases[i][1]);
    }
}

static void test_bad_requests(void)
{
    static const char *const cases[][2] = {
        {"2", "not a version"},
        {"2.x", "not a version"},
        {"v2.19.3", "not a version"},
        {"2.19.3-1", "not a version"},
        {"2.22..2.18", "runs backwards"},
        {"2.19.3+cu10", "not a CUDA flavour"},
        {"old=2.18..2.19", "one library, not a range"},
        {"my build=/opt/nccl", "a label starts with"},
        {"mine=", "names no library"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(library_check_request(cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
    g_assert_true(library_check_request("../2.19.3/a=b/libnccl.so.2", NULL));
}

static void test_version_codes(void)
{
    const char *recent = version_format(version_from_code(21903));
    const char *early = version_format(version_from_code(2804));
    g_assert_cmpstr(recent, ==, "2.19.3");
    g_assert_cmpstr(early, ==, "2.8.4");
}

static void test_any_text_is_a_query_or_an_error(void)
{
    g_autoptr(GRand) random = fixture_random();
    int accepted = 0;
    for (int i = 0; i < 20000; i++) {
        g_autofree char *text = fixture_noise(random, 10, "2219....");
        g_autoptr(GError) error = NULL;
        ReleaseQuery query;
        bool valid = release_query_parse(text, &query, &error);
        g_assert_true(valid == !error);
        g_assert_true(!valid || version_compare(query.low, query.high) <= 0);
        accepted += valid;
    }
    g_assert_cmpint(accepted, >, 100);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/release/queries", test_queries);
    g_test_add_func("/release/bad-requests", test_bad_requests);
    g_test_add_func("/release/version-codes", test_version_codes);
    g_test_add_func("/release/any-text-is-a-query-or-an-error",
                    test_any_text_is_a_query_or_an_error);
    return g_test_run();
}
