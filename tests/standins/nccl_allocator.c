/* Under the recorder, the stand-in NCCL allocates as the real one does: by the driver, on a thread.
 */
#include "job_driver.h"
#include "nccl.h"

#include "model/recording.h"
#include "sensors/symbols.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    void **memory;
    size_t bytes;
    int result;
} Request;

static void *serve(void *data)
{
    Request *request = data;
    __typeof__(cuMemAlloc_v2) *allocate = NULL;
    symbol_bind(dlopen("libcuda.so.1", RTLD_NOW), "cuMemAlloc_v2", &allocate);
    request->result = allocate(request->memory, request->bytes);
    return NULL;
}

int nccl_allocate_by_driver(void **memory, size_t bytes)
{
    Request request = {memory, bytes, cudaErrorUnknown};
    pthread_t proxy;
    if (pthread_create(&proxy, NULL, serve, &request) == 0)
        pthread_join(proxy, NULL);
    return request.result;
}

bool nccl_is_recorded(const char *driver_function)
{
    return getenv(RECORDER_FOLDER) && driver_function && strncmp(driver_function, "cuMem", 5) == 0;
}

int nccl_free(void *memory)
{
    __typeof__(cuMemFree_v2) *release = NULL;
    return nccl_is_recorded("cuMemFree_v2") &&
                   symbol_bind(dlopen("libcuda.so.1", RTLD_NOW), "cuMemFree_v2", &release)
               ? release(memory)
               : (int)cudaFree(memory);
}
