/* RISC-V's instructions. The operands are in ft0 to ft2, and the first is in t0 too. */
#include "serve.h"

/* Runs code that leaves its result in t0, or in ft0. A narrow operand must be NaN-boxed, so `load`
 * is the instruction for its format. */
#define INTEGER(load, code)                                                                        \
    __asm__ volatile("fscsr %2; ld t0, (%3)\n"                                                     \
                     load " ft0, (%3); " load " ft1, 8(%3); " load " ft2, 16(%3)\n" code "\n"      \
                     "mv %0, t0; frflags %1"                                                       \
                     : "=r"(out->bits), "=r"(out->status)                                          \
                     : "r"(in->control), "r"(in->operands)                                         \
                     : "t0", "ft0", "ft1", "ft2", "memory");
#define FLOAT(load, code) INTEGER(load, code "; fmv.x.d t0, ft0")

/* Runs a vector instruction on one element of `width` bits. */
#define VECTOR(name, width)                                                                        \
    "vsetivli zero, 1, e" width ", m1, ta, ma; vfmv.s.f v1, ft0; " name " v1, v1; vfmv.f.s ft0, v1"

/* The instructions of the format `f`, which end in `x`. */
#define FORMAT(f, x, load, width)                                                                  \
    ON(f "_add") FLOAT(load, "fadd." x " ft0, ft0, ft1")                                           \
    ON(f "_sub") FLOAT(load, "fsub." x " ft0, ft0, ft1")                                           \
    ON(f "_mul") FLOAT(load, "fmul." x " ft0, ft0, ft1")                                           \
    ON(f "_mulAdd") FLOAT(load, "fmadd." x " ft0, ft0, ft1, ft2")                                  \
    ON(f "_mulSub") FLOAT(load, "fmsub." x " ft0, ft0, ft1, ft2")                                  \
    ON(f "_negMulAdd") FLOAT(load, "fnmsub." x " ft0, ft0, ft1, ft2")                              \
    ON(f "_negMulSub") FLOAT(load, "fnmadd." x " ft0, ft0, ft1, ft2")                              \
    ON(f "_recipEstimate7") FLOAT(load, VECTOR("vfrec7.v", width))                                 \
    ON(f "_rsqrtEstimate7") FLOAT(load, VECTOR("vfrsqrt7.v", width))                               \
    ON(f "_classMask") INTEGER(load, "fclass." x " t0, ft0")                                       \
    ON(f "_div") FLOAT(load, "fdiv." x " ft0, ft0, ft1")                                           \
    ON(f "_sqrt") FLOAT(load, "fsqrt." x " ft0, ft0")                                              \
    ON(f "_neg") FLOAT(load, "fneg." x " ft0, ft0")                                                \
    ON(f "_abs") FLOAT(load, "fabs." x " ft0, ft0")                                                \
    ON(f "_copySign") FLOAT(load, "fsgnj." x " ft0, ft0, ft1")                                     \
    ON(f "_min") FLOAT(load, "fmin." x " ft0, ft0, ft1")                                           \
    ON(f "_max") FLOAT(load, "fmax." x " ft0, ft0, ft1")                                           \
    ON(f "_minimumNumber") FLOAT(load, "fmin." x " ft0, ft0, ft1")                                 \
    ON(f "_maximumNumber") FLOAT(load, "fmax." x " ft0, ft0, ft1")                                 \
    ON(f "_eq") INTEGER(load, "feq." x " t0, ft0, ft1")                                            \
    ON(f "_lt") INTEGER(load, "flt." x " t0, ft0, ft1")                                            \
    ON(f "_le") INTEGER(load, "fle." x " t0, ft0, ft1")                                            \
    ON(f "_to_i32") INTEGER(load, "fcvt.w." x " t0, ft0")                                          \
    ON(f "_to_ui32") INTEGER(load, "fcvt.wu." x " t0, ft0")                                        \
    ON(f "_to_i64") INTEGER(load, "fcvt.l." x " t0, ft0")                                          \
    ON(f "_to_ui64") INTEGER(load, "fcvt.lu." x " t0, ft0")                                        \
    ON("i32_to_" f) FLOAT(load, "fcvt." x ".w ft0, t0")                                            \
    ON("ui32_to_" f) FLOAT(load, "fcvt." x ".wu ft0, t0")                                          \
    ON("i64_to_" f) FLOAT(load, "fcvt." x ".l ft0, t0")                                            \
    ON("ui64_to_" f) FLOAT(load, "fcvt." x ".lu ft0, t0")

static void serve(const char *operation) {
    FORMAT("f16", "h", "flh", "16")
    FORMAT("f32", "s", "flw", "32")
    FORMAT("f64", "d", "fld", "64")
    ON("f16_to_f32") FLOAT("flh", "fcvt.s.h ft0, ft0")
    ON("f16_to_f64") FLOAT("flh", "fcvt.d.h ft0, ft0")
    ON("f32_to_f16") FLOAT("flw", "fcvt.h.s ft0, ft0")
    ON("f32_to_f64") FLOAT("flw", "fcvt.d.s ft0, ft0")
    ON("f64_to_f16") FLOAT("fld", "fcvt.h.d ft0, ft0")
    ON("f64_to_f32") FLOAT("fld", "fcvt.s.d ft0, ft0")
}
