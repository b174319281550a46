/* AArch64's instructions. The operands are in v0 to v2, and the first is in x9 too. */
#include "serve.h"

/* Runs code that leaves its result in x9, or in v0. */
#define INTEGER(code)                                                                              \
    __asm__ volatile("mov w9, %w2; msr fpcr, x9; msr fpsr, xzr\n"                                 \
                     "ldr x9, [%3]; ldp d0, d1, [%3]; ldr d2, [%3, 16]\n" code "\n"                \
                     "mov %0, x9; mrs %1, fpsr"                                                    \
                     : "=r"(out->bits), "=r"(out->status)                                          \
                     : "r"(in->control), "r"(in->operands)                                         \
                     : "x9", "x10", "x11", "p0", "v0", "v1", "v2", "cc", "memory");
#define FLOAT(code) INTEGER(code "; fmov x9, d0")

/* Only some instructions round ties away or to odd. Two bits above FPCR's own ask for them. */
#define AWAY (1ull << 32)
#define ODD (2ull << 32)

/* Conversions to integers take their rounding from the instruction. */
#define TO_INTEGER(RUN, rest)                                                                      \
    switch (in->control & AWAY ? 4 : in->control >> 22 & 3) {                                      \
    case 0: RUN("fcvtn" rest) break;                                                               \
    case 1: RUN("fcvtp" rest) break;                                                               \
    case 2: RUN("fcvtm" rest) break;                                                               \
    case 3: RUN("fcvtz" rest) break;                                                               \
    case 4: RUN("fcvta" rest) break;                                                               \
    }

/* Runs an instruction whose last operand is the constant in v1, from 1 to `most`, by jumping into
 * a table of all its forms. */
#define FIXED(code, most)                                                                          \
    "fmov w10, s1; adr x11, 1f - 8; add x11, x11, x10, lsl 3; br x11\n"                            \
    "1: .set bits, 1; .rept " #most "\n" code ", bits; b 2f; .set bits, bits + 1\n.endr; 2:"

/* 0 less, 1 equal, 2 greater, 3 unordered. */
#define ORDER "; cset x9, cs; cinc x9, x9, hi; cinc x9, x9, vs"

/* The instructions of the format `f`, whose operands are the registers `a`, `b` and `c`. SVE calls
 * its lanes `lane`, and `resize` makes the 32-bit integer in v1 as wide as they are. */
#define FORMAT(f, a, b, c, lane, resize)                                                           \
    ON(f "_add") FLOAT("fadd " a "," a "," b)                                                      \
    ON(f "_sub") FLOAT("fsub " a "," a "," b)                                                      \
    ON(f "_mul") FLOAT("fmul " a "," a "," b)                                                      \
    ON(f "_mulAdd") FLOAT("fmadd " a "," a "," b "," c)                                            \
    ON(f "_mulSub") FLOAT("fnmsub " a "," a "," b "," c)                                           \
    ON(f "_negMulAdd") FLOAT("fmsub " a "," a "," b "," c)                                         \
    ON(f "_negMulSub") FLOAT("fnmadd " a "," a "," b "," c)                                        \
    ON(f "_recipEstimate") FLOAT("frecpe " a "," a)                                                \
    ON(f "_rsqrtEstimate") FLOAT("frsqrte " a "," a)                                               \
    ON(f "_recipStep") FLOAT("frecps " a "," a "," b)                                              \
    ON(f "_rsqrtStep") FLOAT("frsqrts " a "," a "," b)                                             \
    ON(f "_toFixedI32") INTEGER(FIXED("fcvtzs w9," a, 32))                                         \
    ON(f "_toFixedU32") INTEGER(FIXED("fcvtzu w9," a, 32))                                         \
    ON(f "_toFixedI64") INTEGER(FIXED("fcvtzs x9," a, 64))                                         \
    ON(f "_toFixedU64") INTEGER(FIXED("fcvtzu x9," a, 64))                                         \
    ON(f "_fromFixedI64") FLOAT(FIXED("scvtf " a ", x9", 64))                                      \
    ON(f "_fromFixedU64") FLOAT(FIXED("ucvtf " a ", x9", 64))                                      \
    ON(f "_div") FLOAT("fdiv " a "," a "," b)                                                      \
    ON(f "_sqrt") FLOAT("fsqrt " a "," a)                                                          \
    ON(f "_roundToInt") {                                                                          \
        if (in->control & AWAY) FLOAT("frinta " a "," a) else FLOAT("frinti " a "," a)             \
    }                                                                                              \
    ON(f "_roundToIntExact") FLOAT("frintx " a "," a)                                              \
    ON(f "_neg") FLOAT("fneg " a "," a)                                                            \
    ON(f "_abs") FLOAT("fabs " a "," a)                                                            \
    ON(f "_min") FLOAT("fmin " a "," a "," b)                                                      \
    ON(f "_max") FLOAT("fmax " a "," a "," b)                                                      \
    ON(f "_minimum") FLOAT("fmin " a "," a "," b)                                                  \
    ON(f "_maximum") FLOAT("fmax " a "," a "," b)                                                  \
    ON(f "_minNum") FLOAT("fminnm " a "," a "," b)                                                 \
    ON(f "_maxNum") FLOAT("fmaxnm " a "," a "," b)                                                 \
    ON(f "_scalbn")                                                                                \
        FLOAT(resize "; ptrue p0." lane ", vl1; fscale z0." lane ", p0/m, z0." lane ", z1." lane)  \
    ON(f "_eq") INTEGER("fcmp " a "," b "; cset x9, eq")                                           \
    ON(f "_lt") INTEGER("fcmpe " a "," b "; cset x9, mi")                                          \
    ON(f "_le") INTEGER("fcmpe " a "," b "; cset x9, ls")                                          \
    ON(f "_eq_signaling") INTEGER("fcmpe " a "," b "; cset x9, eq")                                \
    ON(f "_lt_quiet") INTEGER("fcmp " a "," b "; cset x9, mi")                                     \
    ON(f "_le_quiet") INTEGER("fcmp " a "," b "; cset x9, ls")                                     \
    ON(f "_unordered") INTEGER("fcmp " a "," b "; cset x9, vs")                                    \
    ON(f "_compare_quiet") INTEGER("fcmp " a "," b ORDER)                                          \
    ON(f "_compare_signaling") INTEGER("fcmpe " a "," b ORDER)                                     \
    ON(f "_to_i32") TO_INTEGER(INTEGER, "s w9," a)                                                 \
    ON(f "_to_ui32") TO_INTEGER(INTEGER, "u w9," a)                                                \
    ON(f "_to_i64") TO_INTEGER(INTEGER, "s x9," a)                                                 \
    ON(f "_to_ui64") TO_INTEGER(INTEGER, "u x9," a)                                                \
    ON("i32_to_" f) FLOAT("scvtf " a ", w9")                                                       \
    ON("ui32_to_" f) FLOAT("ucvtf " a ", w9")                                                      \
    ON("i64_to_" f) FLOAT("scvtf " a ", x9")                                                       \
    ON("ui64_to_" f) FLOAT("ucvtf " a ", x9")

static void serve(const char *operation) {
    FORMAT("f16", "h0", "h1", "h2", "h", "sqxtn h1, s1")
    FORMAT("f32", "s0", "s1", "s2", "s", "")
    FORMAT("f64", "d0", "d1", "d2", "d", "sxtl v1.2d, v1.2s")
    ON("f16_to_i16") TO_INTEGER(FLOAT, "s h0, h0")
    ON("f16_to_ui16") TO_INTEGER(FLOAT, "u h0, h0")
    ON("f16_toFixedI16") FLOAT(FIXED("fcvtzs h0, h0", 16))
    ON("f16_toFixedU16") FLOAT(FIXED("fcvtzu h0, h0", 16))
    ON("i16_to_f16") FLOAT("scvtf h0, h0")
    ON("ui16_to_f16") FLOAT("ucvtf h0, h0")
    ON("f16_to_f32") FLOAT("fcvt s0, h0")
    ON("f16_to_f64") FLOAT("fcvt d0, h0")
    ON("f32_to_f16") FLOAT("fcvt h0, s0")
    ON("f32_to_bf16") FLOAT("bfcvt h0, s0")
    ON("f32_to_f64") FLOAT("fcvt d0, s0")
    ON("f64_to_f16") FLOAT("fcvt h0, d0")
    ON("f64_to_f32") {
        if (in->control & ODD) FLOAT("fcvtxn s0, d0") else FLOAT("fcvt s0, d0")
    }
}
