/* AArch64's instructions. The operands are in v0 to v2, and the first is in x9 too. */
#include "serve.h"

#define INTEGER(name, code)                                                                        \
    if (IS(name)) {                                                                                \
        outcome out;                                                                               \
        __asm__ volatile("bic x9, %2, 3; msr fpcr, x9; msr fpsr, xzr\n"                            \
                         "ldr x9, [%3]; ldp d0, d1, [%3]; ldr d2, [%3, 16]\n" code "\n"            \
                         "mov %0, x9; mrs %1, fpsr"                                                \
                         : "=r"(out.bits), "=r"(out.status)                                        \
                         : "r"(control), "r"(operands)                                             \
                         : "x9", "p0", "v0", "v1", "v2", "cc", "memory");                          \
        return out;                                                                                \
    }
#define FLOAT(name, code) INTEGER(name, code "; fmov x9, d0")

/* Only some instructions round ties away or to odd. Two bits beside FPCR's own ask for them. */
enum { AWAY = 1, ODD = 2 };

/* Conversions to integers take their rounding from the instruction. */
#define TO_INTEGER(name, sign, result)                                                             \
    switch (control & AWAY ? 4 : control >> 22 & 3) {                                              \
    case 0: INTEGER(name, "fcvtn" sign " " result ", s0") break;                                   \
    case 1: INTEGER(name, "fcvtp" sign " " result ", s0") break;                                   \
    case 2: INTEGER(name, "fcvtm" sign " " result ", s0") break;                                   \
    case 3: INTEGER(name, "fcvtz" sign " " result ", s0") break;                                   \
    case 4: INTEGER(name, "fcvta" sign " " result ", s0") break;                                   \
    }

/* 0 less, 1 equal, 2 greater, 3 unordered. */
#define ORDER " s0, s1; cset x9, cs; cinc x9, x9, hi; cinc x9, x9, vs"

static outcome run(const char *operation, uint64_t control, const uint64_t operands[3]) {
    FLOAT("f32_add", "fadd s0, s0, s1")
    FLOAT("f32_sub", "fsub s0, s0, s1")
    FLOAT("f32_mul", "fmul s0, s0, s1")
    FLOAT("f32_mulAdd", "fmadd s0, s0, s1, s2")
    FLOAT("f32_div", "fdiv s0, s0, s1")
    FLOAT("f32_sqrt", "fsqrt s0, s0")
    if (control & AWAY) FLOAT("f32_roundToInt", "frinta s0, s0")
    FLOAT("f32_roundToInt", "frinti s0, s0")
    FLOAT("f32_roundToIntExact", "frintx s0, s0")
    FLOAT("f32_neg", "fneg s0, s0")
    FLOAT("f32_abs", "fabs s0, s0")
    FLOAT("f32_min", "fmin s0, s0, s1")
    FLOAT("f32_max", "fmax s0, s0, s1")
    FLOAT("f32_minimum", "fmin s0, s0, s1")
    FLOAT("f32_maximum", "fmax s0, s0, s1")
    FLOAT("f32_minNum", "fminnm s0, s0, s1")
    FLOAT("f32_maxNum", "fmaxnm s0, s0, s1")
    FLOAT("f32_scalbn", "ptrue p0.s, vl1; fscale z0.s, p0/m, z0.s, z1.s; fmov s0, s0")
    INTEGER("f32_eq", "fcmp s0, s1; cset x9, eq")
    INTEGER("f32_lt", "fcmpe s0, s1; cset x9, mi")
    INTEGER("f32_le", "fcmpe s0, s1; cset x9, ls")
    INTEGER("f32_eq_signaling", "fcmpe s0, s1; cset x9, eq")
    INTEGER("f32_lt_quiet", "fcmp s0, s1; cset x9, mi")
    INTEGER("f32_le_quiet", "fcmp s0, s1; cset x9, ls")
    INTEGER("f32_unordered", "fcmp s0, s1; cset x9, vs")
    INTEGER("f32_compare_quiet", "fcmp" ORDER)
    INTEGER("f32_compare_signaling", "fcmpe" ORDER)
    TO_INTEGER("f32_to_i32", "s", "w9")
    TO_INTEGER("f32_to_ui32", "u", "w9")
    TO_INTEGER("f32_to_i64", "s", "x9")
    TO_INTEGER("f32_to_ui64", "u", "x9")
    FLOAT("f32_to_f16", "fcvt h0, s0")
    FLOAT("f32_to_bf16", "bfcvt h0, s0")
    FLOAT("f32_to_f64", "fcvt d0, s0")
    FLOAT("i32_to_f32", "scvtf s0, w9")
    FLOAT("ui32_to_f32", "ucvtf s0, w9")
    FLOAT("i64_to_f32", "scvtf s0, x9")
    FLOAT("ui64_to_f32", "ucvtf s0, x9")
    FLOAT("f16_to_f32", "fcvt s0, h0")
    if (control & ODD) FLOAT("f64_to_f32", "fcvtxn s0, d0")
    FLOAT("f64_to_f32", "fcvt s0, d0")
    FLOAT("i32_to_f16", "scvtf h0, w9")
    FLOAT("ui32_to_f16", "ucvtf h0, w9")
    exit(2);
}
