/* The library's variables. Stable Rust can export neither thread-local nor weak symbols. */

#include "softfloat.h"

_Static_assert(sizeof(uint_fast8_t) == 1, "state.rs reads each variable as one byte");

/* Defines a variable of each thread, and the function by which state.rs may find it. */
#define OF_EACH_THREAD(name, initial)                        \
    SUBNORMAL_THREAD_LOCAL uint_fast8_t name = initial;      \
    __attribute__((visibility("hidden"))) uint_fast8_t *subnormal_address_of_##name(void) { return &name; }

OF_EACH_THREAD(softfloat_roundingMode, softfloat_round_near_even)
OF_EACH_THREAD(softfloat_detectTininess, subnormal_softfloat_tininess_ofArch)
OF_EACH_THREAD(softfloat_exceptionFlags, 0)
OF_EACH_THREAD(subnormal_softfloat_arch, subnormal_softfloat_default)

/* Nothing here uses it. But Berkeley's library defines it in one object with the first three above,
   which would be defined twice in a program that keeps that library for the 80-bit format. */
SUBNORMAL_THREAD_LOCAL uint_fast8_t extF80_roundingPrecision = 80;

/* A program may define any of these itself. */
__attribute__((weak)) uint_fast8_t subnormal_softfloat_defaultArch = subnormal_softfloat_8086SSE;
__attribute__((weak)) bool subnormal_softfloat_hostFpu = false;
__attribute__((weak)) void softfloat_raiseFlags(uint_fast8_t flags) { softfloat_exceptionFlags |= flags; }
