/* PowerPC's instructions. The operands are in f1 to f3, and the first is in r9 too. */
#include "serve.h"

/* Runs code that leaves its result in r9. Registers hold every number in binary64, so `x` is "s"
 * or "d", for the loads and stores that convert. The status is FPSCR from its XX bit up. */
#define INTEGER(x, code)                                                                           \
    __asm__ volatile("mtfprd 0, %2; mtfsf 0xFF, 0; ld 9, 0(%3)\n"                                  \
                     "lf" x " 1, 0(%3); lf" x " 2, 8(%3); lf" x " 3, 16(%3)\n" code "\n"           \
                     "mr %0, 9; mffs 0; mffprd %1, 0; srdi %1, %1, 25"                             \
                     : "=r"(out->bits), "=r"(out->status)                                          \
                     : "r"(in->control), "b"(in->operands)                                         \
                     : "r9", "fr0", "fr1", "fr2", "fr3", "cr0", "memory");
/* The same for code that leaves a number in f1, and for code that leaves bits there. */
#define FLOAT(x, code) INTEGER(x, code "; stf" x " 1, 0(%3); ld 9, 0(%3)")
#define BITS(x, code) INTEGER(x, code "; mffprd 9, 1")

/* 1 if the comparison set one of the bits of `mask`: 8 less, 4 greater, 2 equal, 1 unordered. */
#define HOLDS(mask) " 0, 1, 2; mfcr 9; srwi 9, 9, 28; andi. 9, 9, " #mask "; li 9, 0; beq 1f; li 9, 1; 1:"

/* `fnmadd` and `fnmsub` round, and then negate anything but a NaN. Debian 12's QEMU
 * negates first. That is the same unless the mode is up or down, and those take two steps here. */
#define NEGATED(x, name)                                                                           \
    {                                                                                              \
        if (in->control < 2) FLOAT(x, "fn" name " 1, 1, 2, 3")                                     \
        else FLOAT(x, "f" name " 1, 1, 2, 3; fcmpu 0, 1, 1; bun 1f; fneg 1, 1; 1:")                \
    }

/* The instructions of the format `f`, which end in `s`. */
#define FORMAT(f, x, s)                                                                            \
    ON(f "_add") FLOAT(x, "fadd" s " 1, 1, 2")                                                     \
    ON(f "_sub") FLOAT(x, "fsub" s " 1, 1, 2")                                                     \
    ON(f "_mul") FLOAT(x, "fmul" s " 1, 1, 2")                                                     \
    ON(f "_div") FLOAT(x, "fdiv" s " 1, 1, 2")                                                     \
    ON(f "_sqrt") FLOAT(x, "fsqrt" s " 1, 1")                                                      \
    ON(f "_mulAdd") FLOAT(x, "fmadd" s " 1, 1, 2, 3")                                              \
    ON(f "_mulSub") FLOAT(x, "fmsub" s " 1, 1, 2, 3")                                              \
    ON(f "_negMulAdd") NEGATED(x, "msub" s)                                                        \
    ON(f "_negMulSub") NEGATED(x, "madd" s)                                                        \
    ON(f "_roundToIntExact") FLOAT(x, "xsrdpic 1, 1")                                              \
    ON(f "_min") FLOAT(x, "xsmindp 1, 1, 2")                                                       \
    ON(f "_max") FLOAT(x, "xsmaxdp 1, 1, 2")                                                       \
    ON(f "_eq") INTEGER(x, "fcmpu" HOLDS(2))                                                       \
    ON(f "_lt") INTEGER(x, "fcmpo" HOLDS(8))                                                       \
    ON(f "_le") INTEGER(x, "fcmpo" HOLDS(10))                                                      \
    ON(f "_lt_quiet") INTEGER(x, "fcmpu" HOLDS(8))                                                 \
    ON(f "_unordered") INTEGER(x, "fcmpu" HOLDS(1))                                                \
    ON(f "_eq_signaling") INTEGER(x, "fcmpo" HOLDS(2))                                             \
    ON(f "_to_i32") BITS(x, "fctiw 1, 1")                                                          \
    ON(f "_to_ui32") BITS(x, "fctiwu 1, 1")                                                        \
    ON(f "_to_i64") BITS(x, "fctid 1, 1")                                                          \
    ON(f "_to_ui64") BITS(x, "fctidu 1, 1")                                                        \
    ON("i64_to_" f) FLOAT(x, "mtfprd 1, 9; fcfid" s " 1, 1")                                       \
    ON("ui64_to_" f) FLOAT(x, "mtfprd 1, 9; fcfidu" s " 1, 1")

static void serve(const char *operation) {
    FORMAT("f32", "s", "s")
    FORMAT("f64", "d", "")
    ON("f64_to_f32") FLOAT("s", "mtfprd 1, 9; frsp 1, 1")
    ON("f32_to_f64") BITS("s", "sldi 9, 9, 32; mtfprd 1, 9; xscvspdp 1, 1")
    ON("f64_to_f16") BITS("d", "xscvdphp 1, 1")
    ON("f16_to_f64") BITS("d", "xscvhpdp 1, 1")
}
