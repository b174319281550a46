/* Subnormal's arithmetic, with the interface of Berkeley SoftFloat 3.
   SPDX-License-Identifier: MIT OR Apache-2.0

   Names that start with subnormal_ are this library's own. It has no float128_t and no extFloat80_t:
   the manual's page for emulators says how to keep Berkeley's library for those. */

#ifndef SUBNORMAL_SOFTFLOAT_H
#define SUBNORMAL_SOFTFLOAT_H

#include <stdbool.h>
#include <stdint.h>

/* Unlike the standard keywords, this one is the same in C++ and in every version of C. */
#define SUBNORMAL_THREAD_LOCAL __thread

#ifdef __cplusplus
extern "C" {
#endif

/* A number is a structure around its bits. */
typedef struct { uint16_t v; } float16_t;
typedef struct { uint16_t v; } bfloat16_t;
typedef struct { uint32_t v; } float32_t;
typedef struct { uint64_t v; } float64_t;

/* How this thread rounds. It starts as softfloat_round_near_even. */
extern SUBNORMAL_THREAD_LOCAL uint_fast8_t softfloat_roundingMode;
enum {
    softfloat_round_near_even = 0,
    softfloat_round_minMag = 1,
    softfloat_round_min = 2,
    softfloat_round_max = 3,
    softfloat_round_near_maxMag = 4,
    softfloat_round_odd = 6
};

/* When this thread takes a result to be tiny. It starts as subnormal_softfloat_tininess_ofArch. */
extern SUBNORMAL_THREAD_LOCAL uint_fast8_t softfloat_detectTininess;
enum {
    softfloat_tininess_beforeRounding = 0,
    softfloat_tininess_afterRounding = 1,
    subnormal_softfloat_tininess_ofArch = 2
};

/* The flags that this thread has raised. Functions only ever add to them. */
extern SUBNORMAL_THREAD_LOCAL uint_fast8_t softfloat_exceptionFlags;
typedef enum {
    softfloat_flag_inexact = 1,
    softfloat_flag_underflow = 2,
    softfloat_flag_overflow = 4,
    softfloat_flag_infinite = 8,
    softfloat_flag_invalid = 16
} exceptionFlag_t;

/* Adds flags to this thread's. Every flag but inexact is raised by calling it, and a program may
   define its own. */
void softfloat_raiseFlags(uint_fast8_t flags);

/* The architecture decides NaN results, and those of invalid conversions to integers. */
enum {
    subnormal_softfloat_default = 0,
    /* Berkeley's default build. It is x86, but infinity times zero plus a NaN is invalid. */
    subnormal_softfloat_8086SSE = 1,
    subnormal_softfloat_x86 = 2,
    subnormal_softfloat_arm = 3,
    subnormal_softfloat_armDefaultNaN = 4,
    subnormal_softfloat_riscv = 5,
    subnormal_softfloat_wasm = 6,
    /* Arm with FPCR.AH set. */
    subnormal_softfloat_armAlternate = 7,
    subnormal_softfloat_armAlternateDefaultNaN = 8,
    subnormal_softfloat_powerpc = 9,
    subnormal_softfloat_mips = 10,
    /* MIPS with FCSR.NAN2008 clear. */
    subnormal_softfloat_mipsLegacy = 11
};

/* This thread's architecture. It starts as subnormal_softfloat_default. */
extern SUBNORMAL_THREAD_LOCAL uint_fast8_t subnormal_softfloat_arch;

/* The next two belong to the whole program. Assign to them while no other thread computes, or
   define them yourself with other initial values. */

/* What subnormal_softfloat_default stands for. It starts as subnormal_softfloat_8086SSE. */
extern uint_fast8_t subnormal_softfloat_defaultArch;

/* Lets the host's FPU do the arithmetic wherever it gives the same bits and flags, which is faster.
   The host must then round to nearest and trap nothing. It starts as false. */
extern bool subnormal_softfloat_hostFpu;

/* In every format:
   - mulAdd is a * b + c, rounded once, and rem is IEEE 754's remainder.
   - eq, le_quiet and lt_quiet are invalid only for a signalling NaN, and the others for any NaN.
   - A function with `exact` raises inexact only if that is true. It ignores softfloat_roundingMode.
   - r_minMag rounds toward zero. */

/* binary16 */
float16_t f16_add(float16_t a, float16_t b);
float16_t f16_sub(float16_t a, float16_t b);
float16_t f16_mul(float16_t a, float16_t b);
float16_t f16_div(float16_t a, float16_t b);
float16_t f16_rem(float16_t a, float16_t b);
float16_t f16_mulAdd(float16_t a, float16_t b, float16_t c);
float16_t f16_sqrt(float16_t a);
float16_t f16_roundToInt(float16_t a, uint_fast8_t roundingMode, bool exact);
bool f16_eq(float16_t a, float16_t b);
bool f16_le(float16_t a, float16_t b);
bool f16_lt(float16_t a, float16_t b);
bool f16_eq_signaling(float16_t a, float16_t b);
bool f16_le_quiet(float16_t a, float16_t b);
bool f16_lt_quiet(float16_t a, float16_t b);
bool f16_isSignalingNaN(float16_t a);
bfloat16_t f16_to_bf16(float16_t a);
float32_t f16_to_f32(float16_t a);
float64_t f16_to_f64(float16_t a);
float16_t i32_to_f16(int32_t n);
float16_t ui32_to_f16(uint32_t n);
float16_t i64_to_f16(int64_t n);
float16_t ui64_to_f16(uint64_t n);
int_fast32_t f16_to_i32(float16_t a, uint_fast8_t roundingMode, bool exact);
uint_fast32_t f16_to_ui32(float16_t a, uint_fast8_t roundingMode, bool exact);
int_fast64_t f16_to_i64(float16_t a, uint_fast8_t roundingMode, bool exact);
uint_fast64_t f16_to_ui64(float16_t a, uint_fast8_t roundingMode, bool exact);
int_fast32_t f16_to_i32_r_minMag(float16_t a, bool exact);
uint_fast32_t f16_to_ui32_r_minMag(float16_t a, bool exact);
int_fast64_t f16_to_i64_r_minMag(float16_t a, bool exact);
uint_fast64_t f16_to_ui64_r_minMag(float16_t a, bool exact);

/* bfloat16 */
bfloat16_t bf16_add(bfloat16_t a, bfloat16_t b);
bfloat16_t bf16_sub(bfloat16_t a, bfloat16_t b);
bfloat16_t bf16_mul(bfloat16_t a, bfloat16_t b);
bfloat16_t bf16_div(bfloat16_t a, bfloat16_t b);
bfloat16_t bf16_rem(bfloat16_t a, bfloat16_t b);
bfloat16_t bf16_mulAdd(bfloat16_t a, bfloat16_t b, bfloat16_t c);
bfloat16_t bf16_sqrt(bfloat16_t a);
bfloat16_t bf16_roundToInt(bfloat16_t a, uint_fast8_t roundingMode, bool exact);
bool bf16_eq(bfloat16_t a, bfloat16_t b);
bool bf16_le(bfloat16_t a, bfloat16_t b);
bool bf16_lt(bfloat16_t a, bfloat16_t b);
bool bf16_eq_signaling(bfloat16_t a, bfloat16_t b);
bool bf16_le_quiet(bfloat16_t a, bfloat16_t b);
bool bf16_lt_quiet(bfloat16_t a, bfloat16_t b);
bool bf16_isSignalingNaN(bfloat16_t a);
float16_t bf16_to_f16(bfloat16_t a);
float32_t bf16_to_f32(bfloat16_t a);
float64_t bf16_to_f64(bfloat16_t a);
bfloat16_t i32_to_bf16(int32_t n);
bfloat16_t ui32_to_bf16(uint32_t n);
bfloat16_t i64_to_bf16(int64_t n);
bfloat16_t ui64_to_bf16(uint64_t n);
int_fast32_t bf16_to_i32(bfloat16_t a, uint_fast8_t roundingMode, bool exact);
uint_fast32_t bf16_to_ui32(bfloat16_t a, uint_fast8_t roundingMode, bool exact);
int_fast64_t bf16_to_i64(bfloat16_t a, uint_fast8_t roundingMode, bool exact);
uint_fast64_t bf16_to_ui64(bfloat16_t a, uint_fast8_t roundingMode, bool exact);
int_fast32_t bf16_to_i32_r_minMag(bfloat16_t a, bool exact);
uint_fast32_t bf16_to_ui32_r_minMag(bfloat16_t a, bool exact);
int_fast64_t bf16_to_i64_r_minMag(bfloat16_t a, bool exact);
uint_fast64_t bf16_to_ui64_r_minMag(bfloat16_t a, bool exact);

/* binary32 */
float32_t f32_add(float32_t a, float32_t b);
float32_t f32_sub(float32_t a, float32_t b);
float32_t f32_mul(float32_t a, float32_t b);
float32_t f32_div(float32_t a, float32_t b);
float32_t f32_rem(float32_t a, float32_t b);
float32_t f32_mulAdd(float32_t a, float32_t b, float32_t c);
float32_t f32_sqrt(float32_t a);
float32_t f32_roundToInt(float32_t a, uint_fast8_t roundingMode, bool exact);
bool f32_eq(float32_t a, float32_t b);
bool f32_le(float32_t a, float32_t b);
bool f32_lt(float32_t a, float32_t b);
bool f32_eq_signaling(float32_t a, float32_t b);
bool f32_le_quiet(float32_t a, float32_t b);
bool f32_lt_quiet(float32_t a, float32_t b);
bool f32_isSignalingNaN(float32_t a);
float16_t f32_to_f16(float32_t a);
bfloat16_t f32_to_bf16(float32_t a);
float64_t f32_to_f64(float32_t a);
float32_t i32_to_f32(int32_t n);
float32_t ui32_to_f32(uint32_t n);
float32_t i64_to_f32(int64_t n);
float32_t ui64_to_f32(uint64_t n);
int_fast32_t f32_to_i32(float32_t a, uint_fast8_t roundingMode, bool exact);
uint_fast32_t f32_to_ui32(float32_t a, uint_fast8_t roundingMode, bool exact);
int_fast64_t f32_to_i64(float32_t a, uint_fast8_t roundingMode, bool exact);
uint_fast64_t f32_to_ui64(float32_t a, uint_fast8_t roundingMode, bool exact);
int_fast32_t f32_to_i32_r_minMag(float32_t a, bool exact);
uint_fast32_t f32_to_ui32_r_minMag(float32_t a, bool exact);
int_fast64_t f32_to_i64_r_minMag(float32_t a, bool exact);
uint_fast64_t f32_to_ui64_r_minMag(float32_t a, bool exact);

/* binary64 */
float64_t f64_add(float64_t a, float64_t b);
float64_t f64_sub(float64_t a, float64_t b);
float64_t f64_mul(float64_t a, float64_t b);
float64_t f64_div(float64_t a, float64_t b);
float64_t f64_rem(float64_t a, float64_t b);
float64_t f64_mulAdd(float64_t a, float64_t b, float64_t c);
float64_t f64_sqrt(float64_t a);
float64_t f64_roundToInt(float64_t a, uint_fast8_t roundingMode, bool exact);
bool f64_eq(float64_t a, float64_t b);
bool f64_le(float64_t a, float64_t b);
bool f64_lt(float64_t a, float64_t b);
bool f64_eq_signaling(float64_t a, float64_t b);
bool f64_le_quiet(float64_t a, float64_t b);
bool f64_lt_quiet(float64_t a, float64_t b);
bool f64_isSignalingNaN(float64_t a);
float16_t f64_to_f16(float64_t a);
bfloat16_t f64_to_bf16(float64_t a);
float32_t f64_to_f32(float64_t a);
float64_t i32_to_f64(int32_t n);
float64_t ui32_to_f64(uint32_t n);
float64_t i64_to_f64(int64_t n);
float64_t ui64_to_f64(uint64_t n);
int_fast32_t f64_to_i32(float64_t a, uint_fast8_t roundingMode, bool exact);
uint_fast32_t f64_to_ui32(float64_t a, uint_fast8_t roundingMode, bool exact);
int_fast64_t f64_to_i64(float64_t a, uint_fast8_t roundingMode, bool exact);
uint_fast64_t f64_to_ui64(float64_t a, uint_fast8_t roundingMode, bool exact);
int_fast32_t f64_to_i32_r_minMag(float64_t a, bool exact);
uint_fast32_t f64_to_ui32_r_minMag(float64_t a, bool exact);
int_fast64_t f64_to_i64_r_minMag(float64_t a, bool exact);
uint_fast64_t f64_to_ui64_r_minMag(float64_t a, bool exact);

#ifdef __cplusplus
}
#endif

#endif
