/* Descriptions of a node, and NCCL's dumps of one. */
#include "fixture.h"

#include "sweep/machine/machine.h"

#define CPU "<system version=\"1\">\n<cpu numaid=\"0\">\n"
#define END "</cpu>\n</system>\n"
#define GPU(bus, more) "<pci busid=\"0000:" bus ":00.0\"><gpu sm=\"90\"" more "</pci>\n"

static Machine *parse(const char *text, const char *path)
{
    g_autoptr(GError) error = NULL;
    Machine *machine = machine_parse(text, strlen(text), path, &error);
    g_assert_no_error(error);
    return machine;
}

static char *contents(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static char *traits_of(const Machine *machine)
{
    return g_strdup_printf("%d sm%d %d%s%s%s%s %d", machine->gpus, machine->sm, machine->hcas,
                           machine->p2p ? " p2p" : "", machine->starts_on_p2p ? " near" : "",
                           machine->all_on_nvlink ? " nvlink" : "",
                           machine->has_gpudirect ? " gdr" : "",
                           (int)(machine->multicast_bytes / MIB));
}

static void test_shipped(void)
{
    static const char *const expected[][2] = {
        {"machines/h100x8.yaml", "8 sm90 8 p2p near nvlink gdr 512"},
        {"machines/h200x8.yaml", "8 sm90 8 p2p near nvlink gdr 512"},
        {"machines/b200x8.yaml", "8 sm100 8 p2p near nvlink gdr 512"},
        {"machines/aws-p5.yaml", "8 sm90 8 p2p near nvlink gdr 512"},
        {"machines/a100x8.yaml", "8 sm80 8 p2p near nvlink gdr 0"},
        {"machines/h100x4.yaml", "4 sm90 4 p2p near nvlink gdr 0"},
        {"machines/pcie2.yaml", "2 sm89 1 0"},
        {"machines/pcie4.yaml", "4 sm89 1 0"},
        {"machines/pcie8.yaml", "8 sm89 2 p2p near gdr 0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autofree char *text = contents(SOURCE_ROOT, expected[i][0]);
        g_autoptr(Machine) machine = parse(text, "node.yaml");
        g_autofree char *traits = traits_of(machine);
        g_assert_cmpstr(traits, ==, expected[i][1]);
    }
}

static void test_description(void)
{
    static const char *const scenes[][3] = {
        {"gpus: 4\nsm: 90\nnvlink: direct\nlinks: 18\npcie: 5", "4 sm90 0 p2p near nvlink 0",
         "<nvlink count=\"6\" target=\"d000:29:00.0\" tclass=\"0x030200\">"},
        {"gpus: 4\nsm: 90\nnvlink: pairs\nlinks: 12\ncpu: amd", "4 sm90 0 p2p near 0",
         "vendor=\"AuthenticAMD\""},
        {"gpus: 2\nsm: 90\nnvlink: switch\nlinks: 18\nnvls: no\npcie: 3",
         "2 sm90 0 p2p near nvlink 0", "link_speed=\"8.0 GT/s PCIe\""},
        {"gpus: 2\nsm: 100\nnvlink: switch\nlinks: 18\nmulticast_granularity: 32M",
         "2 sm100 0 p2p near nvlink 32", "count=\"18\""},
        {"gpus: 2\nsm: 86\ngpus_per_switch: 2\np2p: false\nhcas: 8\nlink_rate: 100",
         "2 sm86 8 gdr 0", "name=\"mlx5_7\" port=\"1\" speed=\"100000\""},
        {"gpus: 2\nsm: 86\ngpus_per_switch: 2\nhcas: 1\ngpudirect: false", "2 sm86 1 p2p near 0",
         "<net gdr=\"0\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autoptr(Machine) machine = parse(scenes[i][0], "node.yaml");
        g_autofree char *traits = traits_of(machine);
        g_assert_cmpstr(traits, ==, scenes[i][1]);
        assert_contains(machine->topology, scenes[i][2]);
    }
}

static char *bridged(void)
{
    return contents(SOURCE_ROOT, "tests/fuzz/corpus/machine/bridged.xml");
}

static void test_dump(void)
{
    g_autofree char *text = bridged();
    g_autoptr(Machine) machine = parse(text, "some/folder/node.xml");
    g_autofree char *traits = traits_of(machine);
    g_assert_cmpstr(traits, ==, "4 sm90 2 p2p near gdr 0");
    g_assert_true(g_regex_match_simple("^node.xml@[0-9a-f]{8}$", machine->name, 0, 0));
    /* In the order of `dev`, on domains that this machine cannot have. */
    g_assert_cmpstr(machine->bus_ids, ==, "d001:21:00.0 d001:22:00.0 d000:1a:00.0 d000:1b:00.0");
    assert_contains(machine->topology, "<gpu dev=\"3\" gdr=\"1\" sm=\"90\">\n<nvlink count=\"12\" "
                                       "target=\"d000:1a:00.0\"");
    assert_contains(machine->topology, "name=\"mlx5_0\" port=\"1\" speed=\"200000\"");
    assert_contains(machine->topology, "name=\"mlx5_1\" port=\"1\" speed=\"400000\"");
    assert_contains(machine->topology, "affinity=\"ffffffff,ffffffff,");
    const char *const gone[] = {"rank=", "host_hash", "eth0", "sensor", "coll=", "0000:"};
    for (size_t i = 0; i < G_N_ELEMENTS(gone); i++)
        assert_lacks(machine->topology, gone[i]);
}

static void test_what_a_dump_leaves_unsaid(void)
{
#define SWITCHED "><nvlink target=\"fffffff:ff:ff.0\" count=\"18\"/></gpu>"
    static const char *const scenes[][2] = {
        {CPU GPU("01", SWITCHED) GPU("02", SWITCHED) END, "2 sm90 0 p2p near nvlink 512"},
        {CPU GPU("01", " gdr=\"0\"/>") GPU("02", " gdr=\"0\"/>") END, "2 sm90 0 0"},
        {CPU GPU("01", "/>") "<nic><net name=\"a\" port=\"1\"/><net name=\"a\" port=\"1\"/>"
                             "<net name=\"b\" port=\"1\" net=\"0\"/></nic>" END,
         "1 sm90 1 p2p 0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autoptr(Machine) machine = parse(scenes[i][0], "node.xml");
        g_autofree char *traits = traits_of(machine);
        g_assert_cmpstr(traits, ==, scenes[i][1]);
    }
}

static void assert_same_when_saved(const char *text, const char *path)
{
    static const char *const charsets[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"};
    g_autoptr(Machine) clean = parse(text, path);
    g_autoptr(GString) saved = g_string_new(text);
    g_string_replace(saved, "\n", "\r\n", 0);
    g_string_prepend(saved, "\xEF\xBB\xBF");
    for (size_t i = 0; i < G_N_ELEMENTS(charsets); i++) {
        gsize length = 0;
        g_autofree char *bytes =
            g_convert(saved->str, -1, charsets[i], "UTF-8", NULL, &length, NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(Machine) machine = machine_parse(bytes, length, path, &error);
        g_assert_no_error(error);
        g_assert_cmpstr(machine->name, ==, clean->name);
    }
}

static void test_digest(void)
{
    g_autofree char *dump = bridged();
    g_autofree char *declared = g_strconcat("<?xml version=\"1.0\"?>\n\t", dump, NULL);
    assert_same_when_saved(dump, "node.xml");
    assert_same_when_saved(declared, "node.xml");
    assert_same_when_saved("gpus: 2\nsm: 90\n", "node.yaml");

#define NVLS "gpus: 2\nsm: 90\nnvlink: switch\nlinks: 18\n"
    static const char *const pairs[][2] = {
        {"gpus: 2\nsm: 90", "gpus: 2\nsm: 90\np2p: false"},
        {"gpus: 2\nsm: 90", "gpus: 2\nsm: 90\npcie: 5"},
        {NVLS, NVLS "multicast_granularity: 2M"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *remarked = g_strconcat("summary: mine # yes\n", pairs[i][0], NULL);
        g_autoptr(Machine) one = parse(pairs[i][0], "a/node.yaml");
        g_autoptr(Machine) same = parse(remarked, "b/node.yaml");
        g_autoptr(Machine) other = parse(pairs[i][1], "a/node.yaml");
        g_assert_cmpstr(one->name, ==, same->name);
        g_assert_cmpstr(one->name, !=, other->name);
    }
}

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(machine_parse(text, strlen(text), "f", &error));
    g_assert_cmpint(error_exit_code(error), ==, EXIT_BAD_INPUT);
    assert_contains(error->message, message);
}

static void test_refusals(void)
{
    static const char *const scenes[][2] = {
        {CPU "<pci busid=\"0000:01:00.0\" class=\"0x030200\"/>" END,
         "f:1: it has no <gpu>, so it is at most a hint to NCCL; set NCCL_TOPO_DUMP_FILE"},
        {CPU GPU("01", "/>") "</pci>\n" END, "f:4: Element "},
        {CPU GPU("01", "/>"), "f:3: Document ended unexpectedly"},
        {"<graphs/>", "f:1: a topology is one <system>"},
        {CPU END "<system/>", "f:5: a topology is one <system>"},
        {CPU "<gpu sm=\"90\"/>", "f:3: <gpu> cannot be in <cpu>"},
        {CPU "<pci/>", "f:3: <pci> needs `busid`"},
        {CPU "<pci busid=\"1:2\"/>", "f:3: the `busid` of <pci> is not a PCI bus id"},
        {CPU "<pci busid=\"0000:01:00.0\" link_speed=\"&quot;\"/>", "f:3: the `link_speed` of"},
        {CPU GPU("01", "/>") GPU("01", "/>") END, "f:4: bus id 0000:01:00.0 is there twice"},
        {CPU GPU("01", "/><gpu sm=\"90\"/>") END, "f:3: a <gpu> must be alone in its <pci>"},
        {CPU GPU("01", "/>") "<pci busid=\"0000:02:00.0\"><gpu sm=\"80\"/></pci>" END,
         "f:4: this GPU is not sm 90"},
        {CPU GPU("01", "/>") "</cpu>\n<cpu numaid=\"1\" host_hash=\"0x2\">" END,
         "f:5: this <cpu> is of another host, and multi-node NVLink is not modelled"},
        {CPU "\xFF" END, "f:3: this is not text"},
        {CPU GPU("01", "><nvlink target=\"0000:01:00.0\" count=\"12\" tclass=\"0x030200\"/></gpu>")
             END,
         "f:3: this <gpu> has an NVLink to itself"},
        {"gpus: 8\nsm: 80\nnvlink: switch\nlinks: 18",
         "f:4: links: no GPU of that `sm` has so many"},
        {"gpus: 2\nsm: 89\nnvlink: pairs\nlinks: 1", "f:4: links: no GPU of that"},
        {"gpus: 2\nsm: 89\nmemory: 80", "f:3: memory: "},
        {"gpus: 2\nsm: 89\nenv: NCCL_ALGO", "f:3: env: expected"},
        {"gpus: 2\nsm: 89\nenv:\n  LD_PRELOAD: a.so", "f:4: env: 'LD_PRELOAD' is no setting"},
        {"gpus: 2\nsm: 89\nenv:\n  NCCL_ALGO: [a, b]", "f:4: "},
        {"gpus: 8", "f:1: a machine needs `gpus` and `sm`"},
        {"gpus: 8\nsm: 90\nhca: 2", "f:3: "},
        {"gpus: 17\nsm: 90", "f:1: gpus: "},
        {"gpus: [2]\nsm: 90", "f:1: gpus: "},
        {"gpus: 8\nsm: 90\nnvlink: ring", "f:3: nvlink: "},
        {"gpus: 8\nsm: 90\nnvlink: switch", "f:3: nvlink: say how many `links`"},
        {"gpus: 8\nsm: 90\nlinks: 2", "f:3: links: say in `nvlink`"},
        {"gpus: 1\nsm: 90\nnvlink: switch\nlinks: 2", "f:3: nvlink: it needs two"},
        {"gpus: 3\nsm: 90\nnvlink: pairs\nlinks: 2", "f:3: nvlink: one GPU would have no pair"},
        {"gpus: 9\nsm: 90\nnvlink: direct\nlinks: 8", "f:3: nvlink: at most 8"},
        {"gpus: 4\nsm: 90\nnvlink: direct\nlinks: 4", "f:4: links: they do not divide"},
        {NVLS "p2p: false", "f:5: p2p: GPUs on NVLink always"},
        {NVLS "multicast_granularity: 6M", "f:5: multicast_granularity: it must be a power"},
        {"gpus: 8\nsm: 90\nnvls: true", "f:3: nvls: it needs `nvlink: switch`"},
        {"gpus: 8\nsm: 90\nsockets: 3", "f:3: sockets: "},
        {"gpus: 8\nsm: 90\nsockets: 2\ngpus_per_switch: 8", "f:4: gpus_per_switch: "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++)
        assert_refused(scenes[i][0], scenes[i][1]);
}

static void assert_too_many(const char *format, int times, const char *message)
{
    g_autoptr(GString) text = g_string_new(CPU GPU("ff", "/>"));
    for (int i = 0; i < times; i++) {
        g_autofree char *number = g_strdup_printf("%04x", i + 1);
        g_autoptr(GString) line = g_string_new(format);
        g_string_replace(line, "#", number, 0);
        g_string_append_printf(text, "%s\n", line->str);
    }
    g_string_append(text, END);
    assert_refused(text->str, message);
}

static void test_limits(void)
{
    assert_too_many("<pci busid=\"#:00:00.0\"><gpu sm=\"90\"/></pci>", 32,
                    "f:35: a node has at most 32");
    assert_too_many("<pci busid=\"#:00:00.0\"/>", 300, "f:250: NCCL reads no more than 250");
    assert_too_many("<pci busid=\"#:00:00.0\">", 20,
                    "f:18: it has over 4096 elements, or is over 16");
    assert_too_many("<other/>", 5000, "f:4096: it has over 4096 elements");
    g_autoptr(GError) error = NULL;
    g_assert_null(machine_find("/dev/zero", &error));
    assert_contains(error->message, "/dev/zero: it is over 1 MiB");
}

/* Whatever the YAML's own checks let through must be a node. */
static void test_any_description(void)
{
    static const char *const nvlinks[] = {"none\n#", "switch\n", "direct\n", "pairs\n"};
    g_autoptr(GRand) random = fixture_random();
    int accepted = 0;
    for (int i = 0; i < 300; i++) {
        int gpus = 1 << g_rand_int_range(random, 0, 5);
        int hcas = g_rand_int_range(random, 0, 17);
        g_autofree char *text = g_strdup_printf(
            "gpus: %d\nsm: 130\nhcas: %d\nsockets: %d\ngpus_per_switch: %d\nnvlink: %slinks: 21",
            gpus, hcas, g_rand_int_range(random, 1, 3), g_rand_int_range(random, 0, 3),
            nvlinks[g_rand_int_range(random, 0, 4)]);
        g_autoptr(GError) error = NULL;
        g_autoptr(Machine) machine = machine_parse(text, strlen(text), "f", &error);
        if (!machine) {
            g_assert_true(g_regex_match_simple("^f:[3-7]: [a-z_]+: ", error->message, 0, 0));
            continue;
        }
        g_assert_cmpint(machine->gpus, ==, gpus);
        g_assert_cmpint(machine->hcas, ==, hcas);
        accepted++;
    }
    g_assert_cmpint(accepted, >, 50);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/machine/shipped", test_shipped);
    g_test_add_func("/machine/description", test_description);
    g_test_add_func("/machine/dump", test_dump);
    g_test_add_func("/machine/what-a-dump-leaves-unsaid", test_what_a_dump_leaves_unsaid);
    g_test_add_func("/machine/digest", test_digest);
    g_test_add_func("/machine/refusals", test_refusals);
    g_test_add_func("/machine/limits", test_limits);
    g_test_add_func("/machine/any-description", test_any_description);
    return g_test_run();
}
