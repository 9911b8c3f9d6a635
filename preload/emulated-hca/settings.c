/* Reads the emulation's settings from the environment, once. */
#include "hca.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Unicast LIDs end at 0xBFFF. */
#define MAX_NODES (0xBFFF / EMULATED_HCAS)

enum { SPEED_EDR = 32, SPEED_HDR = 64, SPEED_NDR = 128 };
enum { WIDTH_1X = 1, WIDTH_4X = 2, WIDTH_8X = 4 };

static const struct {
    const char *gbps;
    uint8_t speed, width;
} rates[] = {
    {"25", SPEED_EDR, WIDTH_1X},  {"50", SPEED_HDR, WIDTH_1X},  {"100", SPEED_EDR, WIDTH_4X},
    {"200", SPEED_HDR, WIDTH_4X}, {"400", SPEED_NDR, WIDTH_4X}, {"800", SPEED_NDR, WIDTH_8X},
};

static Settings loaded;

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static void load(void)
{
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
        if (strcmp(variable(EMULATION_LINK_RATE), rates[i].gbps) == 0) {
            loaded.speed = rates[i].speed;
            loaded.width = rates[i].width;
        }
    }
    loaded.gpudirect = strcmp(variable(EMULATION_GPUDIRECT), "on") == 0;
    long node = strtol(variable(EMULATION_NODE), NULL, 10);
    if (!loaded.speed || node < 0 || node >= MAX_NODES)
        return;
    loaded.node = (int)node;
    snprintf(loaded.fabric, sizeof loaded.fabric, "%s", variable(EMULATION_FABRIC));
}

const Settings *settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return &loaded;
}
