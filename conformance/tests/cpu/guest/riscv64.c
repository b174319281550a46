/* RISC-V's instructions. The operands are in ft0 to ft2, and the first is in t0 too. */
#include "serve.h"

#define INTEGER(name, code)                                                                        \
    if (IS(name)) {                                                                                \
        outcome out;                                                                               \
        __asm__ volatile("fscsr %2; ld t0, (%3)\n"                                                 \
                         "flw ft0, (%3); flw ft1, 8(%3); flw ft2, 16(%3)\n" code "\n"              \
                         "mv %0, t0; frflags %1"                                                   \
                         : "=r"(out.bits), "=r"(out.status)                                        \
                         : "r"(control), "r"(operands)                                             \
                         : "t0", "ft0", "ft1", "ft2", "memory");                                   \
        return out;                                                                                \
    }
#define FLOAT(name, code) INTEGER(name, code "; fmv.x.d t0, ft0")

static outcome run(const char *operation, uint64_t control, const uint64_t operands[3]) {
    FLOAT("f32_add", "fadd.s ft0, ft0, ft1")
    FLOAT("f32_sub", "fsub.s ft0, ft0, ft1")
    FLOAT("f32_mul", "fmul.s ft0, ft0, ft1")
    FLOAT("f32_mulAdd", "fmadd.s ft0, ft0, ft1, ft2")
    FLOAT("f32_div", "fdiv.s ft0, ft0, ft1")
    FLOAT("f32_sqrt", "fsqrt.s ft0, ft0")
    FLOAT("f32_neg", "fneg.s ft0, ft0")
    FLOAT("f32_abs", "fabs.s ft0, ft0")
    FLOAT("f32_copySign", "fsgnj.s ft0, ft0, ft1")
    FLOAT("f32_min", "fmin.s ft0, ft0, ft1")
    FLOAT("f32_max", "fmax.s ft0, ft0, ft1")
    FLOAT("f32_minimumNumber", "fmin.s ft0, ft0, ft1")
    FLOAT("f32_maximumNumber", "fmax.s ft0, ft0, ft1")
    INTEGER("f32_eq", "feq.s t0, ft0, ft1")
    INTEGER("f32_lt", "flt.s t0, ft0, ft1")
    INTEGER("f32_le", "fle.s t0, ft0, ft1")
    INTEGER("f32_to_i32", "fcvt.w.s t0, ft0")
    INTEGER("f32_to_ui32", "fcvt.wu.s t0, ft0")
    INTEGER("f32_to_i64", "fcvt.l.s t0, ft0")
    INTEGER("f32_to_ui64", "fcvt.lu.s t0, ft0")
    FLOAT("f32_to_f16", "fcvt.h.s ft0, ft0")
    FLOAT("f32_to_f64", "fcvt.d.s ft0, ft0")
    FLOAT("i32_to_f32", "fcvt.s.w ft0, t0")
    FLOAT("ui32_to_f32", "fcvt.s.wu ft0, t0")
    FLOAT("i64_to_f32", "fcvt.s.l ft0, t0")
    FLOAT("ui64_to_f32", "fcvt.s.lu ft0, t0")
    FLOAT("f16_to_f32", "fmv.h.x ft0, t0; fcvt.s.h ft0, ft0")
    FLOAT("f64_to_f32", "fmv.d.x ft0, t0; fcvt.s.d ft0, ft0")
    FLOAT("i32_to_f16", "fcvt.h.w ft0, t0")
    FLOAT("ui32_to_f16", "fcvt.h.wu ft0, t0")
    exit(2);
}
