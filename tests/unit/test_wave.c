/* Which cases --jobs runs at once, and where. */
#include "fixture.h"
#include "sites.h"

#include "sweep/cases/wave.h"

/* A digit is a plain case of that many ranks. Of two ranks are also a Timed, a Big, and a Churning
 * one. */
static Plan *plan_of(char kind)
{
    Plan *plan = plan_new(g_ascii_isdigit(kind) ? kind - '0' : 2);
    if (kind == 'T')
        plan_add(plan, (Step){.kind = STEP_BANDWIDTH});
    for (int buffer = 0; (kind == 'B' || kind == 'C') && buffer < 3; buffer++) {
        plan_add(plan, (Step){.kind = STEP_ALLOC, .buffer = buffer, .bytes = GIB});
        if (kind == 'C')
            plan_add(plan, (Step){.kind = STEP_FREE, .buffer = buffer});
    }
    return plan;
}

static void test_waves(void)
{
    static const struct {
        const char *job, *cases;
        bool may_share;
        const char *firsts; /* "*" marks company */
    } scenes[] = {
        {"0ABCD 0ABCD 0ABCD 0ABCD", "222", true, "0 2 "},
        {"0ABCD 0ABCD 0ABCD 0ABCD", "22", false, "0 2 "},
        {"0A 0A 0A 0A 0A", "222", true, "0* 2* "},
        {"0A 0A 0A 0A", "22", false, "0 "},
        {"0AB 0AB 0AB 0AB", "22", true, "0* 2* "},
        {"0A 0A 0A 0A", "T2", true, "0 "},
        {"0ABCD 0ABCD 0ABCD 0ABCD", "2T", true, "0 "},
        {"0A 0A 0A 0A", "B2", true, "0 "},
        {"0A 0A 0A 0A", "2B", true, "0 "},
        {"0A 0A 0A 0A", "C2", true, "0* 2* "},
        {"0A 0A 0A 0A 0A 0A 0A 0A", "2222", true, "0* 2* 4* "},
        /* Not across two nodes when alone it is on one, nor on another model, nor on one GPU. */
        {"0ABC 0ABC 0ABC 1AB 1AB", "22", true, "0 3 "},
        {"0A 0B 0c 0d", "22", true, "0 "},
        {"0A 0B 0A 0A", "22", true, "0 "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autoptr(Site) site = site_of(scenes[i].job, 0);
        g_auto(Wave) wave = wave_new(site, scenes[i].may_share);
        int firsts[MOST_RANKS];
        int count = 0;
        for (; scenes[i].cases[count]; count++) {
            g_autoptr(Plan) plan = plan_of(scenes[i].cases[count]);
            firsts[count] = wave_admit(&wave, plan);
            if (firsts[count] < 0)
                break;
        }
        g_autoptr(GString) found = g_string_new(NULL);
        for (int lane = 0; lane < count; lane++)
            g_string_append_printf(found, "%d%s ", firsts[lane],
                                   wave_has_company(&wave, firsts[lane], 2) ? "*" : "");
        g_assert_cmpstr(found->str, ==, scenes[i].firsts);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/wave/waves", test_waves);
    return g_test_run();
}
