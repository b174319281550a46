/* Preloaded into vkcube, this copies Xvfb's screen when the program starts to clean up. It first
 * waits for the frame to reach the screen's last pixel, since some drivers present on a thread. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>

int vkDeviceWaitIdle(void *device) {
    int (*wait_idle)(void *) = dlsym(RTLD_NEXT, "vkDeviceWaitIdle");
    unsetenv("LD_PRELOAD");
    if (system("timeout 60 sh -c 'until tail -c 4 Xvfb_screen0 | head -c 3 | tr -d \"\\000\" | grep -aq .;"
               "do sleep 0.05; done' && cp Xvfb_screen0 picture") != 0) exit(1);
    return wait_idle(device);
}
