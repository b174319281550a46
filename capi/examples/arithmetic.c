/* An emulator's use of the arithmetic: one environment for each guest CPU.
 *
 *   cc arithmetic.c $(pkg-config --cflags --libs subnormal) -o arithmetic && ./arithmetic
 */
#include <inttypes.h>
#include <stdio.h>
#include <subnormal.h>

static void show(const char *what, uint32_t bits, SubnormalEnv *env) {
    printf("%s: %08" PRIX32 ", flags %02" PRIX32 "\n", what, bits, env->flags);
    env->flags = 0;
}

int main(void) {
    SubnormalEnv x86 = SUBNORMAL_ENV_INIT, arm = SUBNORMAL_ENV_INIT;
    x86.arch = SUBNORMAL_ARCH_X86;
    arm.arch = SUBNORMAL_ARCH_ARM;
    uint32_t bits;

    /* The same product is tiny on Arm but not on x86. */
    if (subnormal_mul(&x86, 0x3F7FFFFE, 0x00800001, &bits) != SUBNORMAL_OK) return 1;
    show("x86", bits, &x86);
    if (subnormal_mul(&arm, 0x3F7FFFFE, 0x00800001, &bits) != SUBNORMAL_OK) return 1;
    show("arm", bits, &arm);

    /* A vector instruction, in place: lanes += step, rounding up. */
    uint32_t lanes[4] = {0x00000001, 0x3F800000, 0x7F7FFFFF, 0x80000001};
    const uint32_t step[4] = {1, 1, 1, 1};
    arm.round = SUBNORMAL_ROUND_UP;
    if (subnormal_batch_add(&arm, lanes, step, lanes, 4) != SUBNORMAL_OK) return 1;
    printf("%08" PRIX32 " %08" PRIX32 " %08" PRIX32 " ", lanes[0], lanes[1], lanes[2]);
    show("and", lanes[3], &arm);
    return 0;
}
