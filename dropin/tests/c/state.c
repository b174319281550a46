/* The variables: their initial values, their threads, and a program's own definitions. */

#include <assert.h>
#include <fenv.h>
#include <pthread.h>
#include <stddef.h>

#include "softfloat.h"

uint_fast8_t subnormal_softfloat_defaultArch = subnormal_softfloat_arm;

static unsigned trapped;

void softfloat_raiseFlags(uint_fast8_t flags) { trapped |= flags; }

static float32_t f32(uint32_t bits) {
    float32_t number = {bits};
    return number;
}

/* Whether a product that is tiny only before rounding raises underflow. */
static bool underflows_early(void) {
    trapped = 0;
    assert(f32_mul(f32(0x3F7FFFFE), f32(0x00800001)).v == 0x00800000);
    return trapped == softfloat_flag_underflow;
}

static uint32_t default_nan(void) { return f32_sqrt(f32(0xBF800000)).v; }

static uint32_t third(void) { return f32_div(f32(0x3F800000), f32(0x40400000)).v; }

static void *new_thread(void *unused) {
    assert(softfloat_roundingMode == softfloat_round_near_even && softfloat_exceptionFlags == 0);
    assert(third() == 0x3EAAAAAB && softfloat_exceptionFlags == softfloat_flag_inexact);
    assert(default_nan() == 0x7FC00000 && underflows_early());
    return unused;
}

int main(void) {
    pthread_t thread;
    subnormal_softfloat_arch = subnormal_softfloat_x86;
    assert(default_nan() == 0xFFC00000 && trapped == softfloat_flag_invalid && !underflows_early());
    softfloat_detectTininess = softfloat_tininess_beforeRounding;
    assert(underflows_early());

    softfloat_roundingMode = softfloat_round_minMag;
    softfloat_exceptionFlags = 0;
    assert(pthread_create(&thread, NULL, new_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
    assert(softfloat_exceptionFlags == 0 && third() == 0x3EAAAAAA);

    /* Results fill the types that are wider than 32 bits. */
    assert(f32_to_i32(f32(0xC0200000), softfloat_round_min, false) == -3);
    assert(f32_to_ui32_r_minMag(f32(0x4F7FFFFF), true) == 0xFFFFFF00u);

    /* Berkeley's default build and a real x86 differ only here. */
    trapped = 0;
    assert(f32_mulAdd(f32(0), f32(0x7F800000), f32(0x7FC00003)).v == 0x7FC00003 && trapped == 0);
    subnormal_softfloat_arch = subnormal_softfloat_8086SSE;
    assert(f32_mulAdd(f32(0), f32(0x7F800000), f32(0x7FC00003)).v == 0xFFC00000);
    assert(trapped == softfloat_flag_invalid);

    /* The host's FPU is used if it is asked for, and only then. */
    softfloat_roundingMode = softfloat_round_near_even;
    feclearexcept(FE_INEXACT);
    assert(third() == 0x3EAAAAAB && !fetestexcept(FE_INEXACT));
    subnormal_softfloat_hostFpu = true;
    assert(third() == 0x3EAAAAAB && fetestexcept(FE_INEXACT));
    return 0;
}
