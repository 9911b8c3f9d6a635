/* The worker's readings of the host, taken on this process. */
#include "sensors/host.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

static void test_segment_mapped_twice_counts_once(void)
{
    char path[] = "/dev/shm/ncclmem-test-XXXXXX";
    int fd = g_mkstemp(path);
    unlink(path);
    g_assert_cmpint(ftruncate(fd, 8 * MIB), ==, 0);

    Sample before;
    Sample after;
    host_sample(&before);
    for (int i = 0; i < 2; i++) {
        g_assert_true(mmap(NULL, 8 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) != MAP_FAILED);
        g_assert_true(mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) !=
                      MAP_FAILED);
    }
    host_sample(&after);
    g_assert_cmpint(after.host.host_pinned_bytes - before.host.host_pinned_bytes, ==, 10 * MIB);
}

static gpointer sample_from_thread(gpointer sample)
{
    host_sample(sample);
    return NULL;
}

static void test_descriptors_and_threads(void)
{
    Sample before;
    Sample after;
    host_sample(&before);
    int fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    g_thread_join(g_thread_new("sampler", sample_from_thread, &after));
    g_assert_cmpint(after.host.fds - before.host.fds, ==, 1);
    g_assert_cmpint(after.host.threads - before.host.threads, ==, 1);
    host_close_descriptors(fd);
    g_assert_cmpint(fcntl(fd, F_GETFD), ==, -1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/host/segment-mapped-twice-counts-once",
                    test_segment_mapped_twice_counts_once);
    g_test_add_func("/host/descriptors-and-threads", test_descriptors_and_threads);
    return g_test_run();
}
