/* Who holds how much of each GPU, across processes. */
#include "standin.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

typedef struct {
    atomic_int opened, stirs;
    Account accounts[MAX_ACCOUNTS];
} Books;

void *standin_map(const char *name, size_t size)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", standin_text("STANDIN_DIR", "/STANDIN_DIR-is-not-set"),
             name);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *memory = fd >= 0 && ftruncate(fd, (off_t)size) == 0
                       ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) {
        perror(path);
        abort();
    }
    close(fd);
    return memory;
}

static Books *books(void)
{
    static Books *mapped;
    if (!mapped)
        mapped = standin_map("books", sizeof *mapped);
    return mapped;
}

/* It holds still, or allocates: `once`, a little at first (`creeping`), or ever more (`restless`).
 */
static int64_t neighbour_bytes(void)
{
    const char *kind = standin_text("STANDIN_NEIGHBOUR", "");
    int64_t stirs = books()->stirs;
    if (strcmp(kind, "restless") == 0)
        return (100 + 4 * stirs * stirs) * MIB;
    if (strcmp(kind, "creeping") == 0)
        return (100 + 2 * MIN(stirs, 40)) * MIB;
    if (strcmp(kind, "once") == 0)
        return (stirs < 3 ? 100 : 400) * MIB;
    return *kind ? 100 * MIB : 0;
}

void books_stir(void)
{
    books()->stirs++;
}

int books_list(const char uuid[16], Account *accounts)
{
    int count = 0;
    if (neighbour_bytes())
        accounts[count++] = (Account){.pid = NEIGHBOUR_PID, .bytes = neighbour_bytes()};
    for (int i = 0; i < books()->opened; i++) {
        const Account *account = &books()->accounts[i];
        if (memcmp(account->uuid, uuid, sizeof account->uuid) == 0 && kill(account->pid, 0) == 0)
            accounts[count++] = *account;
    }
    return count;
}

int64_t books_total(void)
{
    return standin_number("STANDIN_GPU_MIB", 1000000) * MIB;
}

int64_t books_used(const char uuid[16])
{
    Account accounts[MAX_ACCOUNTS + 1];
    int64_t used = 0;
    for (int i = books_list(uuid, accounts); i-- > 0;)
        used += accounts[i].bytes + accounts[i].managed_bytes;
    return used;
}

void books_charge(const char uuid[16], int64_t bytes, int64_t managed_bytes)
{
    static Account *own;
    if (!own || own->pid != getpid()) {
        own = &books()->accounts[books()->opened++];
        own->pid = getpid();
        memcpy(own->uuid, uuid, sizeof own->uuid);
    }
    own->bytes += bytes;
    own->managed_bytes += managed_bytes;
}
