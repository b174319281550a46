// Subnormal: a SPIR-V pass for exact binary32 on any GPU, and the same arithmetic for the CPU.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// No call affects another, and any thread may call any function. A pointer must be null or
// valid for what its function says; a null one gives SUBNORMAL_ERROR_POINTER. Floats are passed as
// their bits, which no calling convention can disturb.
//
// subnormal_NAME computes in binary32. subnormal_f16_NAME, subnormal_bf16_NAME and
// subnormal_f64_NAME do the same in binary16, bfloat16 and binary64.
//
// subnormal_fast_NAME returns the result of subnormal_NAME, and is the one kind of function that checks
// nothing: its pointers must be valid, and an unknown value in a field counts as the default.
// subnormal_fast_f32x4_NAME and subnormal_fast_f64x4_NAME do the same for arrays of four lanes, whose
// results may replace an operand.
//
// subnormal_batch_NAME does subnormal_NAME for `count` elements, and adds all their flags. Its
// results may replace an operand of the same width, but must not otherwise overlap one.

#ifndef SUBNORMAL_H
#define SUBNORMAL_H

// Made by cbindgen. To renew it: UPDATE_HEADER=1 cargo test -p subnormal-capi header

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct VkPhysicalDeviceFloatControlsProperties;

// The defaults. Zero means the default in every field but `size`.
#define SUBNORMAL_OPTIONS_INIT {sizeof(SubnormalOptions), 0, 0, 0, 0, 0, 0, 0, 0}
#define SUBNORMAL_ENV_INIT {sizeof(SubnormalEnv), 0, 0, 0, 0, 0, 0}

// Leave alone each entry point that has no mode which the target lacks.
#define SUBNORMAL_DECLARED_ONLY (1 << 0)

// Keep the f32 operations that cannot be lowered, instead of refusing the module.
#define SUBNORMAL_ALLOW_NATIVE (1 << 1)

// Refuse a module that has any operation whose bits may differ between devices.
#define SUBNORMAL_REQUIRE_EXACT (1 << 2)

// Where doubles are removed, make the double specialization constant N two of 32 bits: 32768 + 2N,
// its low word, and 32769 + 2N. Otherwise it becomes a 64-bit integer, which needs `shaderInt64`.
#define SUBNORMAL_SPLIT_CONSTANTS (1 << 3)

// Subnormals keep their values.
#define SUBNORMAL_DENORM_PRESERVE 1

// Subnormal operands and results become zeros of the same sign.
#define SUBNORMAL_DENORM_FLUSH 2

// To nearest, ties to even.
#define SUBNORMAL_ROUND_NEAREST 1

// Toward zero.
#define SUBNORMAL_ROUND_ZERO 2

// Toward negative infinity. This and those below are for `SubnormalEnv` only.
#define SUBNORMAL_ROUND_DOWN 3

// Toward positive infinity.
#define SUBNORMAL_ROUND_UP 4

// To nearest, ties away from zero.
#define SUBNORMAL_ROUND_AWAY 5

// To the odd neighbour, if inexact.
#define SUBNORMAL_ROUND_ODD 6

// 32-bit integer code only.
#define SUBNORMAL_STRATEGY_INTEGER 1

// Native arithmetic on operands scaled clear of the subnormal range.
#define SUBNORMAL_STRATEGY_SCALED 2

// Native arithmetic, one cheap test per region, and a rarely taken exact path.
#define SUBNORMAL_STRATEGY_GUARDED 3

// The same bits on every device.
#define SUBNORMAL_ACCURACY_EXACT 0

// Only what Vulkan demands, which is faster.
#define SUBNORMAL_ACCURACY_VULKAN 1

// Copy each routine to where it is used.
#define SUBNORMAL_INLINE_ALWAYS 1

// Make routines into functions.
#define SUBNORMAL_INLINE_NEVER 2

// WebAssembly's deterministic profile.
#define SUBNORMAL_ARCH_WASM 0

// x86's SSE and AVX.
#define SUBNORMAL_ARCH_X86 1

// Arm, propagating NaNs.
#define SUBNORMAL_ARCH_ARM 2

// Arm with FPCR.DN set.
#define SUBNORMAL_ARCH_ARM_DEFAULT_NAN 3

// RISC-V.
#define SUBNORMAL_ARCH_RISCV 4

// Arm with FPCR.AH set. Flushing inputs is then FPCR.FIZ, and flushing outputs is FPCR.FZ.
#define SUBNORMAL_ARCH_ARM_ALTERNATE 5

// Arm with FPCR.AH and FPCR.DN set.
#define SUBNORMAL_ARCH_ARM_ALTERNATE_DEFAULT_NAN 6

// PowerPC.
#define SUBNORMAL_ARCH_POWERPC 7

// MIPS with FCSR.NAN2008 set, as it always is from Release 6 on.
#define SUBNORMAL_ARCH_MIPS 8

// MIPS with FCSR.NAN2008 clear, whose quiet bit is inverted.
#define SUBNORMAL_ARCH_MIPS_LEGACY 9

// A result is tiny if its exact value is below the smallest normal number.
#define SUBNORMAL_TININESS_BEFORE_ROUNDING 1

// A result is tiny if it is still below when rounded with an unbounded exponent.
#define SUBNORMAL_TININESS_AFTER_ROUNDING 2

// Read subnormal operands as zeros: x86's DAZ, and half of Arm's FZ.
#define SUBNORMAL_FLUSH_INPUTS (1 << 0)

// Replace tiny results with zeros: x86's FTZ, and half of Arm's FZ.
#define SUBNORMAL_FLUSH_OUTPUTS (1 << 1)

// Flush binary16 operands and results, which the two above leave alone: Arm's FZ16.
#define SUBNORMAL_FLUSH_HALF (1 << 2)

// The result was rounded.
#define SUBNORMAL_FLAG_INEXACT (1 << 0)

// The result is tiny, and was rounded or flushed.
#define SUBNORMAL_FLAG_UNDERFLOW (1 << 1)

// The rounded result would exceed the largest finite number.
#define SUBNORMAL_FLAG_OVERFLOW (1 << 2)

// Finite operands gave an exact infinity.
#define SUBNORMAL_FLAG_DIVIDE_BY_ZERO (1 << 3)

// The operation has no meaningful result, or an operand is a signalling NaN.
#define SUBNORMAL_FLAG_INVALID (1 << 4)

// A subnormal operand was used (x86's D flag) or flushed (Arm's IDC flag).
#define SUBNORMAL_FLAG_DENORMAL (1 << 5)

// What a comparison gives for a NaN. Otherwise it gives -1, 0 or 1 for less, equal or greater.
#define SUBNORMAL_UNORDERED 2

// What a call came to: `SUBNORMAL_OK`, or one of the errors.
typedef int32_t SubnormalStatus;

// What a device is known to do: a set of the `SUBNORMAL_TARGET_` bits. One that names no width is
// about 32-bit floats. Leaving a bit out is always safe.
typedef uint32_t SubnormalTarget;

// Settings for the pass. Start from `SUBNORMAL_OPTIONS_INIT`, which is right on every device.
typedef struct SubnormalOptions {
  // `sizeof(SubnormalOptions)`, so that later versions can add fields.
  uint32_t size;
  // `SUBNORMAL_DECLARED_ONLY` and the three flags after it.
  uint32_t flags;
  // What the device is known to do. With 0, nothing is assumed.
  SubnormalTarget target;
  // A `SUBNORMAL_DENORM_` value, or 0 to follow the module.
  uint32_t denorm;
  // `SUBNORMAL_ROUND_NEAREST`, `SUBNORMAL_ROUND_ZERO`, or 0 to follow the module.
  uint32_t round;
  // A `SUBNORMAL_STRATEGY_` value, or 0 for the fastest that is right on the target.
  uint32_t strategy;
  // A `SUBNORMAL_ACCURACY_` value.
  uint32_t accuracy;
  // A `SUBNORMAL_INLINE_` value, or 0 to inline until the module has grown by a fixed budget.
  uint32_t inlining;
  // How PackHalf2x16 rounds: `SUBNORMAL_ROUND_NEAREST`, `SUBNORMAL_ROUND_ZERO`, or 0 for to
  // nearest with `SUBNORMAL_ACCURACY_EXACT` and the device's own way otherwise.
  uint32_t pack_half;
} SubnormalOptions;

// What `subnormal_lower` made. The library allocates it, and later versions may add fields.
typedef struct SubnormalResult {
  // The lowered module, or null after an error.
  const uint32_t *words;
  // Its length in words.
  size_t word_count;
  // For a person: a summary of the report, or one line on the error.
  const char *message;
  // The report as JSON, as `subnormal lower --report` writes it, or null after an error.
  const char *report_json;
  // How many f32 instructions give the same bits on every device.
  size_t exact;
  // How many stay within Vulkan's error bound, for subnormals too.
  size_t subnormal_safe;
  // How many were left to the device, which may flush.
  size_t native;
  // Whether the module differs from the input.
  bool changed;
} SubnormalResult;

// The modes that operations follow, and the flags that they have raised. The caller owns it, and
// may change any field between calls. Start from `SUBNORMAL_ENV_INIT`.
typedef struct SubnormalEnv {
  // `sizeof(SubnormalEnv)`, so that later versions can add fields.
  uint32_t size;
  // A `SUBNORMAL_ARCH_` value. It decides NaN results, invalid conversions and the like.
  uint32_t arch;
  // A `SUBNORMAL_ROUND_` value, or 0 for nearest.
  uint32_t round;
  // A `SUBNORMAL_TININESS_` value, or 0 for the architecture's.
  uint32_t tininess;
  // `SUBNORMAL_FLUSH_` bits.
  uint32_t flush;
  // `SUBNORMAL_FLAG_` bits. Operations only ever add to them.
  uint32_t flags;
  // 1 lets the host's FPU do the arithmetic wherever it gives the same bits and flags, which is
  // faster. The host must then round to nearest and trap nothing.
  uint32_t host_fpu;
} SubnormalEnv;

// The call did its work.
#define SUBNORMAL_OK 0

// A pointer is null or misaligned, or an output partly overlaps an input.
#define SUBNORMAL_ERROR_POINTER 1

// A count or a structure's `size` is impossible.
#define SUBNORMAL_ERROR_SIZE 2

// A field holds a value, or sets an option, that this version does not know.
#define SUBNORMAL_ERROR_VALUE 3

// The input is not SPIR-V, or is damaged.
#define SUBNORMAL_ERROR_INVALID_MODULE 4

// The module is past the limit on size or on ids.
#define SUBNORMAL_ERROR_LIMIT 5

// The module has an f32 operation that cannot be lowered.
#define SUBNORMAL_ERROR_UNSUPPORTED 6

// The strategy that was forced would be wrong on the target.
#define SUBNORMAL_ERROR_STRATEGY 7

// The library is at fault.
#define SUBNORMAL_ERROR_INTERNAL 8

// The DenormPreserve execution mode works.
#define SUBNORMAL_TARGET_DENORM_PRESERVE (1 << 0)

// The DenormFlushToZero execution mode works, and gives the bits of x86's FTZ and DAZ.
#define SUBNORMAL_TARGET_DENORM_FLUSH (1 << 1)

// The RoundingModeRTE execution mode works.
#define SUBNORMAL_TARGET_ROUND_NEAREST (1 << 2)

// The RoundingModeRTZ execution mode works.
#define SUBNORMAL_TARGET_ROUND_ZERO (1 << 3)

// The SignedZeroInfNanPreserve execution mode works, and so does NoContraction.
#define SUBNORMAL_TARGET_SIGNED_ZERO_INF_NAN (1 << 4)

// The 32-bit denorm mode may differ from that of other widths.
#define SUBNORMAL_TARGET_INDEPENDENT_DENORM (1 << 5)

// The 32-bit rounding mode may differ from that of other widths.
#define SUBNORMAL_TARGET_INDEPENDENT_ROUNDING (1 << 6)

// Fma, decorated NoContraction, rounds once.
#define SUBNORMAL_TARGET_FUSED_FMA (1 << 7)

// A branch that no invocation takes costs next to nothing.
#define SUBNORMAL_TARGET_SKIPS_UNTAKEN_BRANCHES (1 << 8)

// The module's consumer takes OpUMulExtended.
#define SUBNORMAL_TARGET_WIDE_MULTIPLY (1 << 9)

// FindUMsb is missing or slow.
#define SUBNORMAL_TARGET_AVOID_FIND_MSB (1 << 10)

// DenormFlushToZero does what Vulkan demands, if not with x86's bits. That is enough for
// `SUBNORMAL_ACCURACY_VULKAN`.
#define SUBNORMAL_TARGET_DENORM_FLUSH_LEGAL (1 << 11)

// With no denorm mode declared, sums, differences, products, quotients and Fma have no subnormal
// result, for vectors and matrices too. For `SUBNORMAL_ACCURACY_VULKAN` they then need no code to
// flush them.
#define SUBNORMAL_TARGET_FLUSHES_ARITHMETIC (1 << 12)

// The same goes for every other instruction that Vulkan says must obey DenormFlushToZero, among
// them OpFNegate, FAbs, FMin and FMax.
#define SUBNORMAL_TARGET_FLUSHES_OTHERS (1 << 13)

// The device has shaderFloat64. Without it, doubles become pairs of 32-bit integers.
#define SUBNORMAL_TARGET_FLOAT64 (1 << 14)

// The 16-bit and the 64-bit denorm mode may differ from each other too.
#define SUBNORMAL_TARGET_FULLY_INDEPENDENT_DENORM (1 << 15)

// The 16-bit and the 64-bit rounding mode may differ from each other too.
#define SUBNORMAL_TARGET_FULLY_INDEPENDENT_ROUNDING (1 << 16)

// DenormPreserve works for 16 bits.
#define SUBNORMAL_TARGET_HALF_DENORM_PRESERVE (1 << 17)

// DenormFlushToZero works for 16 bits.
#define SUBNORMAL_TARGET_HALF_DENORM_FLUSH (1 << 18)

// RoundingModeRTE works for 16 bits.
#define SUBNORMAL_TARGET_HALF_ROUND_NEAREST (1 << 19)

// RoundingModeRTZ works for 16 bits.
#define SUBNORMAL_TARGET_HALF_ROUND_ZERO (1 << 20)

// SignedZeroInfNanPreserve and NoContraction work for 16 bits.
#define SUBNORMAL_TARGET_HALF_SIGNED_ZERO_INF_NAN (1 << 21)

// Fma, decorated NoContraction, rounds once for 16 bits.
#define SUBNORMAL_TARGET_FUSED_HALF_FMA (1 << 22)

// DenormPreserve works for 64 bits.
#define SUBNORMAL_TARGET_DOUBLE_DENORM_PRESERVE (1 << 23)

// DenormFlushToZero works for 64 bits.
#define SUBNORMAL_TARGET_DOUBLE_DENORM_FLUSH (1 << 24)

// RoundingModeRTE works for 64 bits.
#define SUBNORMAL_TARGET_DOUBLE_ROUND_NEAREST (1 << 25)

// RoundingModeRTZ works for 64 bits.
#define SUBNORMAL_TARGET_DOUBLE_ROUND_ZERO (1 << 26)

// SignedZeroInfNanPreserve and NoContraction work for 64 bits.
#define SUBNORMAL_TARGET_DOUBLE_SIGNED_ZERO_INF_NAN (1 << 27)

// Fma, decorated NoContraction, rounds once for 64 bits.
#define SUBNORMAL_TARGET_FUSED_DOUBLE_FMA (1 << 28)

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// A status in a few words. The text is static.
const char *subnormal_status_text(SubnormalStatus status);

// The library's version, such as "1.2.3". The text is static.
const char *subnormal_version(void);

// Sets `*target` from what a Vulkan driver reports. The structure's `sType` must be set.
//
// No property tells of a fused Fma, of the cost of branches, or of what flushes by itself. Add
// those bits where you know them to be true: they make the code faster. Nor does any tell of
// shaderFloat64: clear `SUBNORMAL_TARGET_FLOAT64` for a driver that lacks it.
//
// # Safety
// Each pointer is null or valid.
SubnormalStatus subnormal_target_from_vulkan(const struct VkPhysicalDeviceFloatControlsProperties *properties,
                                             SubnormalTarget *target);

// Rewrites a module's f32 arithmetic so that it obeys its float modes on any device.
//
// `*result` becomes null if the arguments are wrong. Otherwise it becomes a result, also when the
// module is refused. In either case, give it to `subnormal_result_free`.
//
// # Safety
// Each pointer is null or valid, `words` for `word_count` words.
SubnormalStatus subnormal_lower(const uint32_t *words,
                                size_t word_count,
                                const struct SubnormalOptions *options,
                                struct SubnormalResult **result);

// Sets `*needed` to whether `subnormal_lower` has anything to do. It reads only the preamble, so
// it is cheap enough to call on every shader.
//
// # Safety
// Each pointer is null or valid, `words` for `word_count` words.
SubnormalStatus subnormal_needs_lowering(const uint32_t *words,
                                         size_t word_count,
                                         const struct SubnormalOptions *options,
                                         bool *needed);

// Frees a result and all that it points to.
//
// # Safety
// `result` is null, or came from `subnormal_lower` and has not been freed.
void subnormal_result_free(struct SubnormalResult *result);

// Checks an environment, as the functions that are not called `fast` do on every call.
//
// # Safety
// `env` is null or points to as many bytes as its `size` says.
SubnormalStatus subnormal_env_check(const struct SubnormalEnv *env);

// Sets the architecture, the modes and the flags from x86's MXCSR.
//
// # Safety
// `env` is null or valid.
SubnormalStatus subnormal_env_from_mxcsr(struct SubnormalEnv *env, uint32_t mxcsr);

// Sets the architecture, the modes and the flags from AArch64's FPCR and FPSR. AHP, and FIZ with
// neither AH nor FZ, are not modelled and give `SUBNORMAL_ERROR_VALUE`.
//
// # Safety
// `env` is null or valid.
SubnormalStatus subnormal_env_from_fpcr(struct SubnormalEnv *env, uint32_t fpcr, uint32_t fpsr);

// Sets the architecture, the mode and the flags from RISC-V's `fcsr`. A reserved rounding mode
// gives `SUBNORMAL_ERROR_VALUE`.
//
// # Safety
// `env` is null or valid.
SubnormalStatus subnormal_env_from_fcsr(struct SubnormalEnv *env, uint32_t fcsr);

// Gives the MXCSR that holds these modes and flags and masks every exception, or
// `SUBNORMAL_ERROR_VALUE` if none does.
//
// # Safety
// Each pointer is null or valid.
SubnormalStatus subnormal_env_to_mxcsr(const struct SubnormalEnv *env, uint32_t *mxcsr);

// Gives the FPCR and the FPSR that hold these modes and flags, or `SUBNORMAL_ERROR_VALUE` if none do.
//
// # Safety
// Each pointer is null or valid.
SubnormalStatus subnormal_env_to_fpcr(const struct SubnormalEnv *env,
                                      uint32_t *fpcr,
                                      uint32_t *fpsr);

// Gives the `fcsr` that holds this mode and these flags, or `SUBNORMAL_ERROR_VALUE` if none does.
//
// # Safety
// Each pointer is null or valid.
SubnormalStatus subnormal_env_to_fcsr(const struct SubnormalEnv *env, uint32_t *fcsr);

// `a + b`.
SubnormalStatus subnormal_add(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t *result);

uint32_t subnormal_fast_add(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_add(struct SubnormalEnv *env,
                                    const uint32_t *a,
                                    const uint32_t *b,
                                    uint32_t *results,
                                    size_t count);

// `a - b`.
SubnormalStatus subnormal_sub(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t *result);

uint32_t subnormal_fast_sub(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_sub(struct SubnormalEnv *env,
                                    const uint32_t *a,
                                    const uint32_t *b,
                                    uint32_t *results,
                                    size_t count);

// `a * b`.
SubnormalStatus subnormal_mul(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t *result);

uint32_t subnormal_fast_mul(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_mul(struct SubnormalEnv *env,
                                    const uint32_t *a,
                                    const uint32_t *b,
                                    uint32_t *results,
                                    size_t count);

// `a / b`.
SubnormalStatus subnormal_div(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t *result);

uint32_t subnormal_fast_div(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_div(struct SubnormalEnv *env,
                                    const uint32_t *a,
                                    const uint32_t *b,
                                    uint32_t *results,
                                    size_t count);

// `a * b + c`, rounded once.
SubnormalStatus subnormal_mul_add(struct SubnormalEnv *env,
                                  uint32_t a,
                                  uint32_t b,
                                  uint32_t c,
                                  uint32_t *result);

uint32_t subnormal_fast_mul_add(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t c);

SubnormalStatus subnormal_batch_mul_add(struct SubnormalEnv *env,
                                        const uint32_t *a,
                                        const uint32_t *b,
                                        const uint32_t *c,
                                        uint32_t *results,
                                        size_t count);

// The square root.
SubnormalStatus subnormal_sqrt(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_sqrt(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_sqrt(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *results,
                                     size_t count);

// IEEE 754's remainder: `a - n * b` for the integer `n` nearest to `a / b`.
SubnormalStatus subnormal_remainder(struct SubnormalEnv *env,
                                    uint32_t a,
                                    uint32_t b,
                                    uint32_t *result);

uint32_t subnormal_fast_remainder(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_remainder(struct SubnormalEnv *env,
                                          const uint32_t *a,
                                          const uint32_t *b,
                                          uint32_t *results,
                                          size_t count);

// C's `fmod`: the remainder with the sign of `a`.
SubnormalStatus subnormal_fmod(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t *result);

uint32_t subnormal_fast_fmod(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_fmod(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     const uint32_t *b,
                                     uint32_t *results,
                                     size_t count);

// Rounds to an integral value in the current mode. It never raises inexact.
SubnormalStatus subnormal_round_to_integral(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_round_to_integral(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_round_to_integral(struct SubnormalEnv *env,
                                                  const uint32_t *a,
                                                  uint32_t *results,
                                                  size_t count);

// Rounds to an integral value in the current mode, and raises inexact if that changes it.
SubnormalStatus subnormal_round_to_integral_exact(struct SubnormalEnv *env,
                                                  uint32_t a,
                                                  uint32_t *result);

uint32_t subnormal_fast_round_to_integral_exact(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_round_to_integral_exact(struct SubnormalEnv *env,
                                                        const uint32_t *a,
                                                        uint32_t *results,
                                                        size_t count);

// `a * 2^n`, rounded once.
SubnormalStatus subnormal_scalbn(struct SubnormalEnv *env, uint32_t a, int32_t n, uint32_t *result);

uint32_t subnormal_fast_scalbn(struct SubnormalEnv *env, uint32_t a, int32_t n);

SubnormalStatus subnormal_batch_scalbn(struct SubnormalEnv *env,
                                       const uint32_t *a,
                                       const int32_t *n,
                                       uint32_t *results,
                                       size_t count);

// `floor(log2 |a|)`. Zero gives negative infinity and raises divide-by-zero.
SubnormalStatus subnormal_logb(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_logb(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_logb(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *results,
                                     size_t count);

// The least number above `a`. It is never flushed.
SubnormalStatus subnormal_next_up(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_next_up(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_next_up(struct SubnormalEnv *env,
                                        const uint32_t *a,
                                        uint32_t *results,
                                        size_t count);

// The greatest number below `a`. It is never flushed.
SubnormalStatus subnormal_next_down(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_next_down(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_next_down(struct SubnormalEnv *env,
                                          const uint32_t *a,
                                          uint32_t *results,
                                          size_t count);

// A shader's `sign`: 1 or -1, and +0 for either zero or a NaN.
SubnormalStatus subnormal_sign(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_sign(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_sign(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *results,
                                     size_t count);

// A shader's `saturate`: `a` held to [+0, 1], and +0 for a NaN.
SubnormalStatus subnormal_saturate(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_saturate(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_saturate(struct SubnormalEnv *env,
                                         const uint32_t *a,
                                         uint32_t *results,
                                         size_t count);

// `a == b`. Only a signalling NaN is invalid.
SubnormalStatus subnormal_eq(struct SubnormalEnv *env, uint32_t a, uint32_t b, bool *result);

bool subnormal_fast_eq(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_eq(struct SubnormalEnv *env,
                                   const uint32_t *a,
                                   const uint32_t *b,
                                   bool *results,
                                   size_t count);

// `a < b`. Any NaN is invalid.
SubnormalStatus subnormal_lt(struct SubnormalEnv *env, uint32_t a, uint32_t b, bool *result);

bool subnormal_fast_lt(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_lt(struct SubnormalEnv *env,
                                   const uint32_t *a,
                                   const uint32_t *b,
                                   bool *results,
                                   size_t count);

// `a <= b`. Any NaN is invalid.
SubnormalStatus subnormal_le(struct SubnormalEnv *env, uint32_t a, uint32_t b, bool *result);

bool subnormal_fast_le(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_le(struct SubnormalEnv *env,
                                   const uint32_t *a,
                                   const uint32_t *b,
                                   bool *results,
                                   size_t count);

// `a == b`. Any NaN is invalid.
SubnormalStatus subnormal_eq_signaling(struct SubnormalEnv *env,
                                       uint32_t a,
                                       uint32_t b,
                                       bool *result);

bool subnormal_fast_eq_signaling(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_eq_signaling(struct SubnormalEnv *env,
                                             const uint32_t *a,
                                             const uint32_t *b,
                                             bool *results,
                                             size_t count);

// `a < b`. Only a signalling NaN is invalid.
SubnormalStatus subnormal_lt_quiet(struct SubnormalEnv *env, uint32_t a, uint32_t b, bool *result);

bool subnormal_fast_lt_quiet(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_lt_quiet(struct SubnormalEnv *env,
                                         const uint32_t *a,
                                         const uint32_t *b,
                                         bool *results,
                                         size_t count);

// `a <= b`. Only a signalling NaN is invalid.
SubnormalStatus subnormal_le_quiet(struct SubnormalEnv *env, uint32_t a, uint32_t b, bool *result);

bool subnormal_fast_le_quiet(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_le_quiet(struct SubnormalEnv *env,
                                         const uint32_t *a,
                                         const uint32_t *b,
                                         bool *results,
                                         size_t count);

// Whether either is a NaN. Only a signalling one is invalid.
SubnormalStatus subnormal_unordered(struct SubnormalEnv *env, uint32_t a, uint32_t b, bool *result);

bool subnormal_fast_unordered(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_unordered(struct SubnormalEnv *env,
                                          const uint32_t *a,
                                          const uint32_t *b,
                                          bool *results,
                                          size_t count);

// The architecture's instruction, such as x86's `minss`, Arm's `fmin` or RISC-V's `fmin.s`.
SubnormalStatus subnormal_min(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t *result);

uint32_t subnormal_fast_min(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_min(struct SubnormalEnv *env,
                                    const uint32_t *a,
                                    const uint32_t *b,
                                    uint32_t *results,
                                    size_t count);

// The architecture's instruction, such as x86's `maxss`, Arm's `fmax` or RISC-V's `fmax.s`.
SubnormalStatus subnormal_max(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t *result);

uint32_t subnormal_fast_max(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_max(struct SubnormalEnv *env,
                                    const uint32_t *a,
                                    const uint32_t *b,
                                    uint32_t *results,
                                    size_t count);

// IEEE 754-2019's `minimum`: any NaN gives a NaN.
SubnormalStatus subnormal_minimum(struct SubnormalEnv *env,
                                  uint32_t a,
                                  uint32_t b,
                                  uint32_t *result);

uint32_t subnormal_fast_minimum(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_minimum(struct SubnormalEnv *env,
                                        const uint32_t *a,
                                        const uint32_t *b,
                                        uint32_t *results,
                                        size_t count);

// IEEE 754-2019's `maximum`: any NaN gives a NaN.
SubnormalStatus subnormal_maximum(struct SubnormalEnv *env,
                                  uint32_t a,
                                  uint32_t b,
                                  uint32_t *result);

uint32_t subnormal_fast_maximum(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_maximum(struct SubnormalEnv *env,
                                        const uint32_t *a,
                                        const uint32_t *b,
                                        uint32_t *results,
                                        size_t count);

// IEEE 754-2019's `minimumMagnitude`.
SubnormalStatus subnormal_minimum_magnitude(struct SubnormalEnv *env,
                                            uint32_t a,
                                            uint32_t b,
                                            uint32_t *result);

uint32_t subnormal_fast_minimum_magnitude(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_minimum_magnitude(struct SubnormalEnv *env,
                                                  const uint32_t *a,
                                                  const uint32_t *b,
                                                  uint32_t *results,
                                                  size_t count);

// IEEE 754-2019's `maximumMagnitude`.
SubnormalStatus subnormal_maximum_magnitude(struct SubnormalEnv *env,
                                            uint32_t a,
                                            uint32_t b,
                                            uint32_t *result);

uint32_t subnormal_fast_maximum_magnitude(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_maximum_magnitude(struct SubnormalEnv *env,
                                                  const uint32_t *a,
                                                  const uint32_t *b,
                                                  uint32_t *results,
                                                  size_t count);

// IEEE 754-2019's `minimumNumber`: a number wins over any NaN.
SubnormalStatus subnormal_minimum_number(struct SubnormalEnv *env,
                                         uint32_t a,
                                         uint32_t b,
                                         uint32_t *result);

uint32_t subnormal_fast_minimum_number(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_minimum_number(struct SubnormalEnv *env,
                                               const uint32_t *a,
                                               const uint32_t *b,
                                               uint32_t *results,
                                               size_t count);

// IEEE 754-2019's `maximumNumber`: a number wins over any NaN.
SubnormalStatus subnormal_maximum_number(struct SubnormalEnv *env,
                                         uint32_t a,
                                         uint32_t b,
                                         uint32_t *result);

uint32_t subnormal_fast_maximum_number(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_maximum_number(struct SubnormalEnv *env,
                                               const uint32_t *a,
                                               const uint32_t *b,
                                               uint32_t *results,
                                               size_t count);

// IEEE 754-2019's `minimumMagnitudeNumber`.
SubnormalStatus subnormal_minimum_number_magnitude(struct SubnormalEnv *env,
                                                   uint32_t a,
                                                   uint32_t b,
                                                   uint32_t *result);

uint32_t subnormal_fast_minimum_number_magnitude(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_minimum_number_magnitude(struct SubnormalEnv *env,
                                                         const uint32_t *a,
                                                         const uint32_t *b,
                                                         uint32_t *results,
                                                         size_t count);

// IEEE 754-2019's `maximumMagnitudeNumber`.
SubnormalStatus subnormal_maximum_number_magnitude(struct SubnormalEnv *env,
                                                   uint32_t a,
                                                   uint32_t b,
                                                   uint32_t *result);

uint32_t subnormal_fast_maximum_number_magnitude(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_maximum_number_magnitude(struct SubnormalEnv *env,
                                                         const uint32_t *a,
                                                         const uint32_t *b,
                                                         uint32_t *results,
                                                         size_t count);

// IEEE 754-2008's `minNum`, and Arm's `fminnm`: a number wins over a quiet NaN.
SubnormalStatus subnormal_min_num(struct SubnormalEnv *env,
                                  uint32_t a,
                                  uint32_t b,
                                  uint32_t *result);

uint32_t subnormal_fast_min_num(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_min_num(struct SubnormalEnv *env,
                                        const uint32_t *a,
                                        const uint32_t *b,
                                        uint32_t *results,
                                        size_t count);

// IEEE 754-2008's `maxNum`, and Arm's `fmaxnm`: a number wins over a quiet NaN.
SubnormalStatus subnormal_max_num(struct SubnormalEnv *env,
                                  uint32_t a,
                                  uint32_t b,
                                  uint32_t *result);

uint32_t subnormal_fast_max_num(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_max_num(struct SubnormalEnv *env,
                                        const uint32_t *a,
                                        const uint32_t *b,
                                        uint32_t *results,
                                        size_t count);

// IEEE 754-2008's `minNumMag`.
SubnormalStatus subnormal_min_num_magnitude(struct SubnormalEnv *env,
                                            uint32_t a,
                                            uint32_t b,
                                            uint32_t *result);

uint32_t subnormal_fast_min_num_magnitude(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_min_num_magnitude(struct SubnormalEnv *env,
                                                  const uint32_t *a,
                                                  const uint32_t *b,
                                                  uint32_t *results,
                                                  size_t count);

// IEEE 754-2008's `maxNumMag`.
SubnormalStatus subnormal_max_num_magnitude(struct SubnormalEnv *env,
                                            uint32_t a,
                                            uint32_t b,
                                            uint32_t *result);

uint32_t subnormal_fast_max_num_magnitude(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_max_num_magnitude(struct SubnormalEnv *env,
                                                  const uint32_t *a,
                                                  const uint32_t *b,
                                                  uint32_t *results,
                                                  size_t count);

// Rounds to an `i16` in the current mode. Out of range is invalid.
SubnormalStatus subnormal_to_i16(struct SubnormalEnv *env, uint32_t a, int16_t *result);

int16_t subnormal_fast_to_i16(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_to_i16(struct SubnormalEnv *env,
                                       const uint32_t *a,
                                       int16_t *results,
                                       size_t count);

// Rounds to a `u16` in the current mode. Out of range is invalid.
SubnormalStatus subnormal_to_u16(struct SubnormalEnv *env, uint32_t a, uint16_t *result);

uint16_t subnormal_fast_to_u16(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_to_u16(struct SubnormalEnv *env,
                                       const uint32_t *a,
                                       uint16_t *results,
                                       size_t count);

// Rounds to an `i32` in the current mode. Out of range is invalid.
SubnormalStatus subnormal_to_i32(struct SubnormalEnv *env, uint32_t a, int32_t *result);

int32_t subnormal_fast_to_i32(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_to_i32(struct SubnormalEnv *env,
                                       const uint32_t *a,
                                       int32_t *results,
                                       size_t count);

// Rounds to a `u32` in the current mode. Out of range is invalid.
SubnormalStatus subnormal_to_u32(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_to_u32(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_to_u32(struct SubnormalEnv *env,
                                       const uint32_t *a,
                                       uint32_t *results,
                                       size_t count);

// Rounds to an `i64` in the current mode. Out of range is invalid.
SubnormalStatus subnormal_to_i64(struct SubnormalEnv *env, uint32_t a, int64_t *result);

int64_t subnormal_fast_to_i64(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_to_i64(struct SubnormalEnv *env,
                                       const uint32_t *a,
                                       int64_t *results,
                                       size_t count);

// Rounds to a `u64` in the current mode. Out of range is invalid.
SubnormalStatus subnormal_to_u64(struct SubnormalEnv *env, uint32_t a, uint64_t *result);

uint64_t subnormal_fast_to_u64(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_to_u64(struct SubnormalEnv *env,
                                       const uint32_t *a,
                                       uint64_t *results,
                                       size_t count);

// `a * b - c`, rounded once, as the architecture's instruction computes it.
SubnormalStatus subnormal_mul_sub(struct SubnormalEnv *env,
                                  uint32_t a,
                                  uint32_t b,
                                  uint32_t c,
                                  uint32_t *result);

uint32_t subnormal_fast_mul_sub(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t c);

SubnormalStatus subnormal_batch_mul_sub(struct SubnormalEnv *env,
                                        const uint32_t *a,
                                        const uint32_t *b,
                                        const uint32_t *c,
                                        uint32_t *results,
                                        size_t count);

// `-(a * b) + c`, rounded once, as the architecture's instruction computes it.
SubnormalStatus subnormal_neg_mul_add(struct SubnormalEnv *env,
                                      uint32_t a,
                                      uint32_t b,
                                      uint32_t c,
                                      uint32_t *result);

uint32_t subnormal_fast_neg_mul_add(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t c);

SubnormalStatus subnormal_batch_neg_mul_add(struct SubnormalEnv *env,
                                            const uint32_t *a,
                                            const uint32_t *b,
                                            const uint32_t *c,
                                            uint32_t *results,
                                            size_t count);

// `-(a * b) - c`, rounded once, as the architecture's instruction computes it.
SubnormalStatus subnormal_neg_mul_sub(struct SubnormalEnv *env,
                                      uint32_t a,
                                      uint32_t b,
                                      uint32_t c,
                                      uint32_t *result);

uint32_t subnormal_fast_neg_mul_sub(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t c);

SubnormalStatus subnormal_batch_neg_mul_sub(struct SubnormalEnv *env,
                                            const uint32_t *a,
                                            const uint32_t *b,
                                            const uint32_t *c,
                                            uint32_t *results,
                                            size_t count);

// RISC-V's `fclass`: one of ten bits, from 1 for negative infinity to 0x200 for a quiet NaN.
SubnormalStatus subnormal_class_mask(struct SubnormalEnv *env, uint32_t a, uint16_t *result);

uint16_t subnormal_fast_class_mask(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_class_mask(struct SubnormalEnv *env,
                                           const uint32_t *a,
                                           uint16_t *results,
                                           size_t count);

// Arm's `frecpe`: `1 / a` to 8 bits.
SubnormalStatus subnormal_recip_estimate(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_recip_estimate(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_recip_estimate(struct SubnormalEnv *env,
                                               const uint32_t *a,
                                               uint32_t *results,
                                               size_t count);

// Arm's `frsqrte`: `1 / sqrt(a)` to 8 bits.
SubnormalStatus subnormal_rsqrt_estimate(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_rsqrt_estimate(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_rsqrt_estimate(struct SubnormalEnv *env,
                                               const uint32_t *a,
                                               uint32_t *results,
                                               size_t count);

// Arm's `frecps`: `2 - a * b`, rounded once. Zero times infinity gives 2.
SubnormalStatus subnormal_recip_step(struct SubnormalEnv *env,
                                     uint32_t a,
                                     uint32_t b,
                                     uint32_t *result);

uint32_t subnormal_fast_recip_step(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_recip_step(struct SubnormalEnv *env,
                                           const uint32_t *a,
                                           const uint32_t *b,
                                           uint32_t *results,
                                           size_t count);

// Arm's `frsqrts`: `(3 - a * b) / 2`, rounded once. Zero times infinity gives 1.5.
SubnormalStatus subnormal_rsqrt_step(struct SubnormalEnv *env,
                                     uint32_t a,
                                     uint32_t b,
                                     uint32_t *result);

uint32_t subnormal_fast_rsqrt_step(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_rsqrt_step(struct SubnormalEnv *env,
                                           const uint32_t *a,
                                           const uint32_t *b,
                                           uint32_t *results,
                                           size_t count);

// RISC-V's `vfrec7`: `1 / a` to 7 bits.
SubnormalStatus subnormal_recip_estimate7(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_recip_estimate7(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_recip_estimate7(struct SubnormalEnv *env,
                                                const uint32_t *a,
                                                uint32_t *results,
                                                size_t count);

// RISC-V's `vfrsqrt7`: `1 / sqrt(a)` to 7 bits.
SubnormalStatus subnormal_rsqrt_estimate7(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_rsqrt_estimate7(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_rsqrt_estimate7(struct SubnormalEnv *env,
                                                const uint32_t *a,
                                                uint32_t *results,
                                                size_t count);

// Rounds `a * 2^fraction_bits` to an `i16` in the current mode. Out of range is invalid.
SubnormalStatus subnormal_to_fixed_i16(struct SubnormalEnv *env,
                                       uint32_t a,
                                       int32_t fraction_bits,
                                       int16_t *result);

int16_t subnormal_fast_to_fixed_i16(struct SubnormalEnv *env, uint32_t a, int32_t fraction_bits);

SubnormalStatus subnormal_batch_to_fixed_i16(struct SubnormalEnv *env,
                                             const uint32_t *a,
                                             const int32_t *fraction_bits,
                                             int16_t *results,
                                             size_t count);

// Rounds `a * 2^fraction_bits` to a `u16` in the current mode. Out of range is invalid.
SubnormalStatus subnormal_to_fixed_u16(struct SubnormalEnv *env,
                                       uint32_t a,
                                       int32_t fraction_bits,
                                       uint16_t *result);

uint16_t subnormal_fast_to_fixed_u16(struct SubnormalEnv *env, uint32_t a, int32_t fraction_bits);

SubnormalStatus subnormal_batch_to_fixed_u16(struct SubnormalEnv *env,
                                             const uint32_t *a,
                                             const int32_t *fraction_bits,
                                             uint16_t *results,
                                             size_t count);

// Rounds `a * 2^fraction_bits` to an `i32` in the current mode. Out of range is invalid.
SubnormalStatus subnormal_to_fixed_i32(struct SubnormalEnv *env,
                                       uint32_t a,
                                       int32_t fraction_bits,
                                       int32_t *result);

int32_t subnormal_fast_to_fixed_i32(struct SubnormalEnv *env, uint32_t a, int32_t fraction_bits);

SubnormalStatus subnormal_batch_to_fixed_i32(struct SubnormalEnv *env,
                                             const uint32_t *a,
                                             const int32_t *fraction_bits,
                                             int32_t *results,
                                             size_t count);

// Rounds `a * 2^fraction_bits` to a `u32` in the current mode. Out of range is invalid.
SubnormalStatus subnormal_to_fixed_u32(struct SubnormalEnv *env,
                                       uint32_t a,
                                       int32_t fraction_bits,
                                       uint32_t *result);

uint32_t subnormal_fast_to_fixed_u32(struct SubnormalEnv *env, uint32_t a, int32_t fraction_bits);

SubnormalStatus subnormal_batch_to_fixed_u32(struct SubnormalEnv *env,
                                             const uint32_t *a,
                                             const int32_t *fraction_bits,
                                             uint32_t *results,
                                             size_t count);

// Rounds `a * 2^fraction_bits` to an `i64` in the current mode. Out of range is invalid.
SubnormalStatus subnormal_to_fixed_i64(struct SubnormalEnv *env,
                                       uint32_t a,
                                       int32_t fraction_bits,
                                       int64_t *result);

int64_t subnormal_fast_to_fixed_i64(struct SubnormalEnv *env, uint32_t a, int32_t fraction_bits);

SubnormalStatus subnormal_batch_to_fixed_i64(struct SubnormalEnv *env,
                                             const uint32_t *a,
                                             const int32_t *fraction_bits,
                                             int64_t *results,
                                             size_t count);

// Rounds `a * 2^fraction_bits` to a `u64` in the current mode. Out of range is invalid.
SubnormalStatus subnormal_to_fixed_u64(struct SubnormalEnv *env,
                                       uint32_t a,
                                       int32_t fraction_bits,
                                       uint64_t *result);

uint64_t subnormal_fast_to_fixed_u64(struct SubnormalEnv *env, uint32_t a, int32_t fraction_bits);

SubnormalStatus subnormal_batch_to_fixed_u64(struct SubnormalEnv *env,
                                             const uint32_t *a,
                                             const int32_t *fraction_bits,
                                             uint64_t *results,
                                             size_t count);

// `n / 2^fraction_bits`, rounded once. It serves the narrower signed types too.
SubnormalStatus subnormal_from_fixed_i64(struct SubnormalEnv *env,
                                         int64_t n,
                                         int32_t fraction_bits,
                                         uint32_t *result);

uint32_t subnormal_fast_from_fixed_i64(struct SubnormalEnv *env, int64_t n, int32_t fraction_bits);

SubnormalStatus subnormal_batch_from_fixed_i64(struct SubnormalEnv *env,
                                               const int64_t *n,
                                               const int32_t *fraction_bits,
                                               uint32_t *results,
                                               size_t count);

// `n / 2^fraction_bits`, rounded once. It serves the narrower unsigned types too.
SubnormalStatus subnormal_from_fixed_u64(struct SubnormalEnv *env,
                                         uint64_t n,
                                         int32_t fraction_bits,
                                         uint32_t *result);

uint32_t subnormal_fast_from_fixed_u64(struct SubnormalEnv *env, uint64_t n, int32_t fraction_bits);

SubnormalStatus subnormal_batch_from_fixed_u64(struct SubnormalEnv *env,
                                               const uint64_t *n,
                                               const int32_t *fraction_bits,
                                               uint32_t *results,
                                               size_t count);

// `e^a`, correctly rounded.
SubnormalStatus subnormal_exp(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_exp(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_exp(struct SubnormalEnv *env,
                                    const uint32_t *a,
                                    uint32_t *results,
                                    size_t count);

// `2^a`, correctly rounded.
SubnormalStatus subnormal_exp2(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_exp2(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_exp2(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *results,
                                     size_t count);

// `10^a`, correctly rounded.
SubnormalStatus subnormal_exp10(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_exp10(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_exp10(struct SubnormalEnv *env,
                                      const uint32_t *a,
                                      uint32_t *results,
                                      size_t count);

// `e^a - 1`, correctly rounded.
SubnormalStatus subnormal_exp_m1(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_exp_m1(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_exp_m1(struct SubnormalEnv *env,
                                       const uint32_t *a,
                                       uint32_t *results,
                                       size_t count);

// The natural logarithm, correctly rounded.
SubnormalStatus subnormal_ln(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_ln(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_ln(struct SubnormalEnv *env,
                                   const uint32_t *a,
                                   uint32_t *results,
                                   size_t count);

// The logarithm to base 2, correctly rounded.
SubnormalStatus subnormal_log2(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_log2(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_log2(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *results,
                                     size_t count);

// The logarithm to base 10, correctly rounded.
SubnormalStatus subnormal_log10(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_log10(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_log10(struct SubnormalEnv *env,
                                      const uint32_t *a,
                                      uint32_t *results,
                                      size_t count);

// `ln(1 + a)`, correctly rounded.
SubnormalStatus subnormal_ln_1p(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_ln_1p(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_ln_1p(struct SubnormalEnv *env,
                                      const uint32_t *a,
                                      uint32_t *results,
                                      size_t count);

// The sine of an angle in radians, correctly rounded.
SubnormalStatus subnormal_sin(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_sin(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_sin(struct SubnormalEnv *env,
                                    const uint32_t *a,
                                    uint32_t *results,
                                    size_t count);

// The cosine of an angle in radians, correctly rounded.
SubnormalStatus subnormal_cos(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_cos(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_cos(struct SubnormalEnv *env,
                                    const uint32_t *a,
                                    uint32_t *results,
                                    size_t count);

// The tangent of an angle in radians, correctly rounded.
SubnormalStatus subnormal_tan(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_tan(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_tan(struct SubnormalEnv *env,
                                    const uint32_t *a,
                                    uint32_t *results,
                                    size_t count);

// The arcsine, correctly rounded.
SubnormalStatus subnormal_asin(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_asin(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_asin(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *results,
                                     size_t count);

// The arccosine, correctly rounded.
SubnormalStatus subnormal_acos(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_acos(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_acos(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *results,
                                     size_t count);

// The arctangent, correctly rounded.
SubnormalStatus subnormal_atan(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_atan(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_atan(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *results,
                                     size_t count);

// The angle of the point `(b, a)`, from -pi to pi, correctly rounded.
SubnormalStatus subnormal_atan2(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t *result);

uint32_t subnormal_fast_atan2(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_atan2(struct SubnormalEnv *env,
                                      const uint32_t *a,
                                      const uint32_t *b,
                                      uint32_t *results,
                                      size_t count);

// The hyperbolic sine, correctly rounded.
SubnormalStatus subnormal_sinh(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_sinh(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_sinh(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *results,
                                     size_t count);

// The hyperbolic cosine, correctly rounded.
SubnormalStatus subnormal_cosh(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_cosh(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_cosh(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *results,
                                     size_t count);

// The hyperbolic tangent, correctly rounded.
SubnormalStatus subnormal_tanh(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_tanh(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_tanh(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *results,
                                     size_t count);

// The inverse hyperbolic sine, correctly rounded.
SubnormalStatus subnormal_asinh(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_asinh(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_asinh(struct SubnormalEnv *env,
                                      const uint32_t *a,
                                      uint32_t *results,
                                      size_t count);

// The inverse hyperbolic cosine, correctly rounded.
SubnormalStatus subnormal_acosh(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_acosh(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_acosh(struct SubnormalEnv *env,
                                      const uint32_t *a,
                                      uint32_t *results,
                                      size_t count);

// The inverse hyperbolic tangent, correctly rounded.
SubnormalStatus subnormal_atanh(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_atanh(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_atanh(struct SubnormalEnv *env,
                                      const uint32_t *a,
                                      uint32_t *results,
                                      size_t count);

// `a^b`, with the special cases of C's `pow`, correctly rounded.
SubnormalStatus subnormal_powf(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t *result);

uint32_t subnormal_fast_powf(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_powf(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     const uint32_t *b,
                                     uint32_t *results,
                                     size_t count);

// `1 / sqrt(a)`, correctly rounded.
SubnormalStatus subnormal_rsqrt(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_rsqrt(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_rsqrt(struct SubnormalEnv *env,
                                      const uint32_t *a,
                                      uint32_t *results,
                                      size_t count);

// The cube root, correctly rounded.
SubnormalStatus subnormal_cbrt(struct SubnormalEnv *env, uint32_t a, uint32_t *result);

uint32_t subnormal_fast_cbrt(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_cbrt(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *results,
                                     size_t count);

// `sqrt(a^2 + b^2)`, correctly rounded.
SubnormalStatus subnormal_hypot(struct SubnormalEnv *env, uint32_t a, uint32_t b, uint32_t *result);

uint32_t subnormal_fast_hypot(struct SubnormalEnv *env, uint32_t a, uint32_t b);

SubnormalStatus subnormal_batch_hypot(struct SubnormalEnv *env,
                                      const uint32_t *a,
                                      const uint32_t *b,
                                      uint32_t *results,
                                      size_t count);

// Rounds to the bits of a binary16.
SubnormalStatus subnormal_to_f16(struct SubnormalEnv *env, uint32_t a, uint16_t *result);

uint16_t subnormal_fast_to_f16(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_to_f16(struct SubnormalEnv *env,
                                       const uint32_t *a,
                                       uint16_t *results,
                                       size_t count);

// Rounds to the bits of a bfloat16.
SubnormalStatus subnormal_to_bf16(struct SubnormalEnv *env, uint32_t a, uint16_t *result);

uint16_t subnormal_fast_to_bf16(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_to_bf16(struct SubnormalEnv *env,
                                        const uint32_t *a,
                                        uint16_t *results,
                                        size_t count);

// Converts to the bits of a binary64, exactly.
SubnormalStatus subnormal_to_f64(struct SubnormalEnv *env, uint32_t a, uint64_t *result);

uint64_t subnormal_fast_to_f64(struct SubnormalEnv *env, uint32_t a);

SubnormalStatus subnormal_batch_to_f64(struct SubnormalEnv *env,
                                       const uint32_t *a,
                                       uint64_t *results,
                                       size_t count);

// Converts the bits of a binary16, exactly.
SubnormalStatus subnormal_from_f16(struct SubnormalEnv *env, uint16_t bits, uint32_t *result);

uint32_t subnormal_fast_from_f16(struct SubnormalEnv *env, uint16_t bits);

SubnormalStatus subnormal_batch_from_f16(struct SubnormalEnv *env,
                                         const uint16_t *bits,
                                         uint32_t *results,
                                         size_t count);

// Converts the bits of a bfloat16, exactly.
SubnormalStatus subnormal_from_bf16(struct SubnormalEnv *env, uint16_t bits, uint32_t *result);

uint32_t subnormal_fast_from_bf16(struct SubnormalEnv *env, uint16_t bits);

SubnormalStatus subnormal_batch_from_bf16(struct SubnormalEnv *env,
                                          const uint16_t *bits,
                                          uint32_t *results,
                                          size_t count);

// Rounds the bits of a binary64.
SubnormalStatus subnormal_from_f64(struct SubnormalEnv *env, uint64_t bits, uint32_t *result);

uint32_t subnormal_fast_from_f64(struct SubnormalEnv *env, uint64_t bits);

SubnormalStatus subnormal_batch_from_f64(struct SubnormalEnv *env,
                                         const uint64_t *bits,
                                         uint32_t *results,
                                         size_t count);

// Converts an `i16`, exactly.
SubnormalStatus subnormal_from_i16(struct SubnormalEnv *env, int16_t n, uint32_t *result);

uint32_t subnormal_fast_from_i16(struct SubnormalEnv *env, int16_t n);

SubnormalStatus subnormal_batch_from_i16(struct SubnormalEnv *env,
                                         const int16_t *n,
                                         uint32_t *results,
                                         size_t count);

// Converts a `u16`, exactly.
SubnormalStatus subnormal_from_u16(struct SubnormalEnv *env, uint16_t n, uint32_t *result);

uint32_t subnormal_fast_from_u16(struct SubnormalEnv *env, uint16_t n);

SubnormalStatus subnormal_batch_from_u16(struct SubnormalEnv *env,
                                         const uint16_t *n,
                                         uint32_t *results,
                                         size_t count);

// Rounds an `i32`.
SubnormalStatus subnormal_from_i32(struct SubnormalEnv *env, int32_t n, uint32_t *result);

uint32_t subnormal_fast_from_i32(struct SubnormalEnv *env, int32_t n);

SubnormalStatus subnormal_batch_from_i32(struct SubnormalEnv *env,
                                         const int32_t *n,
                                         uint32_t *results,
                                         size_t count);

// Rounds a `u32`.
SubnormalStatus subnormal_from_u32(struct SubnormalEnv *env, uint32_t n, uint32_t *result);

uint32_t subnormal_fast_from_u32(struct SubnormalEnv *env, uint32_t n);

SubnormalStatus subnormal_batch_from_u32(struct SubnormalEnv *env,
                                         const uint32_t *n,
                                         uint32_t *results,
                                         size_t count);

// Rounds an `i64`.
SubnormalStatus subnormal_from_i64(struct SubnormalEnv *env, int64_t n, uint32_t *result);

uint32_t subnormal_fast_from_i64(struct SubnormalEnv *env, int64_t n);

SubnormalStatus subnormal_batch_from_i64(struct SubnormalEnv *env,
                                         const int64_t *n,
                                         uint32_t *results,
                                         size_t count);

// Rounds a `u64`.
SubnormalStatus subnormal_from_u64(struct SubnormalEnv *env, uint64_t n, uint32_t *result);

uint32_t subnormal_fast_from_u64(struct SubnormalEnv *env, uint64_t n);

SubnormalStatus subnormal_batch_from_u64(struct SubnormalEnv *env,
                                         const uint64_t *n,
                                         uint32_t *results,
                                         size_t count);

// Rounds an `i32` straight to the bits of a binary16.
SubnormalStatus subnormal_i32_to_f16(struct SubnormalEnv *env, int32_t n, uint16_t *result);

uint16_t subnormal_fast_i32_to_f16(struct SubnormalEnv *env, int32_t n);

SubnormalStatus subnormal_batch_i32_to_f16(struct SubnormalEnv *env,
                                           const int32_t *n,
                                           uint16_t *results,
                                           size_t count);

// Rounds a `u32` straight to the bits of a binary16.
SubnormalStatus subnormal_u32_to_f16(struct SubnormalEnv *env, uint32_t n, uint16_t *result);

uint16_t subnormal_fast_u32_to_f16(struct SubnormalEnv *env, uint32_t n);

SubnormalStatus subnormal_batch_u32_to_f16(struct SubnormalEnv *env,
                                           const uint32_t *n,
                                           uint16_t *results,
                                           size_t count);

// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Only a signalling NaN is invalid.
SubnormalStatus subnormal_compare_quiet(struct SubnormalEnv *env,
                                        uint32_t a,
                                        uint32_t b,
                                        int32_t *order);

int32_t subnormal_fast_compare_quiet(struct SubnormalEnv *env, uint32_t a, uint32_t b);

// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Any NaN is invalid.
SubnormalStatus subnormal_compare_signaling(struct SubnormalEnv *env,
                                            uint32_t a,
                                            uint32_t b,
                                            int32_t *order);

int32_t subnormal_fast_compare_signaling(struct SubnormalEnv *env, uint32_t a, uint32_t b);

// Rounds a decimal or a hex float, as a compiler folds a constant. Other text gives
// `SUBNORMAL_ERROR_VALUE`.
SubnormalStatus subnormal_parse(struct SubnormalEnv *env, const char *text, uint32_t *result);

// Splits a number into a fraction of magnitude in [1/2, 1) and a power of two.
SubnormalStatus subnormal_frexp(struct SubnormalEnv *env,
                                uint32_t a,
                                uint32_t *fraction,
                                int32_t *power);

// Splits a number into its fractional and its integral part.
SubnormalStatus subnormal_modf(struct SubnormalEnv *env,
                               uint32_t a,
                               uint32_t *fraction,
                               uint32_t *whole);

// The three arrays must not overlap.
SubnormalStatus subnormal_batch_frexp(struct SubnormalEnv *env,
                                      const uint32_t *a,
                                      uint32_t *fractions,
                                      int32_t *powers,
                                      size_t count);

// The three arrays must not overlap.
SubnormalStatus subnormal_batch_modf(struct SubnormalEnv *env,
                                     const uint32_t *a,
                                     uint32_t *fractions,
                                     uint32_t *wholes,
                                     size_t count);

void subnormal_fast_f32x4_add(struct SubnormalEnv *env,
                              const uint32_t *a,
                              const uint32_t *b,
                              uint32_t *results);

void subnormal_fast_f32x4_sub(struct SubnormalEnv *env,
                              const uint32_t *a,
                              const uint32_t *b,
                              uint32_t *results);

void subnormal_fast_f32x4_mul(struct SubnormalEnv *env,
                              const uint32_t *a,
                              const uint32_t *b,
                              uint32_t *results);

void subnormal_fast_f32x4_div(struct SubnormalEnv *env,
                              const uint32_t *a,
                              const uint32_t *b,
                              uint32_t *results);

void subnormal_fast_f32x4_mul_add(struct SubnormalEnv *env,
                                  const uint32_t *a,
                                  const uint32_t *b,
                                  const uint32_t *c,
                                  uint32_t *results);

void subnormal_fast_f32x4_sqrt(struct SubnormalEnv *env, const uint32_t *a, uint32_t *results);

void subnormal_fast_f32x4_min(struct SubnormalEnv *env,
                              const uint32_t *a,
                              const uint32_t *b,
                              uint32_t *results);

void subnormal_fast_f32x4_max(struct SubnormalEnv *env,
                              const uint32_t *a,
                              const uint32_t *b,
                              uint32_t *results);

SubnormalStatus subnormal_f16_add(struct SubnormalEnv *env,
                                  uint16_t a,
                                  uint16_t b,
                                  uint16_t *result);

uint16_t subnormal_fast_f16_add(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_add(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        const uint16_t *b,
                                        uint16_t *results,
                                        size_t count);

SubnormalStatus subnormal_f16_sub(struct SubnormalEnv *env,
                                  uint16_t a,
                                  uint16_t b,
                                  uint16_t *result);

uint16_t subnormal_fast_f16_sub(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_sub(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        const uint16_t *b,
                                        uint16_t *results,
                                        size_t count);

SubnormalStatus subnormal_f16_mul(struct SubnormalEnv *env,
                                  uint16_t a,
                                  uint16_t b,
                                  uint16_t *result);

uint16_t subnormal_fast_f16_mul(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_mul(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        const uint16_t *b,
                                        uint16_t *results,
                                        size_t count);

SubnormalStatus subnormal_f16_div(struct SubnormalEnv *env,
                                  uint16_t a,
                                  uint16_t b,
                                  uint16_t *result);

uint16_t subnormal_fast_f16_div(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_div(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        const uint16_t *b,
                                        uint16_t *results,
                                        size_t count);

SubnormalStatus subnormal_f16_mul_add(struct SubnormalEnv *env,
                                      uint16_t a,
                                      uint16_t b,
                                      uint16_t c,
                                      uint16_t *result);

uint16_t subnormal_fast_f16_mul_add(struct SubnormalEnv *env, uint16_t a, uint16_t b, uint16_t c);

SubnormalStatus subnormal_batch_f16_mul_add(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            const uint16_t *b,
                                            const uint16_t *c,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_f16_sqrt(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_sqrt(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_sqrt(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_remainder(struct SubnormalEnv *env,
                                        uint16_t a,
                                        uint16_t b,
                                        uint16_t *result);

uint16_t subnormal_fast_f16_remainder(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_remainder(struct SubnormalEnv *env,
                                              const uint16_t *a,
                                              const uint16_t *b,
                                              uint16_t *results,
                                              size_t count);

SubnormalStatus subnormal_f16_fmod(struct SubnormalEnv *env,
                                   uint16_t a,
                                   uint16_t b,
                                   uint16_t *result);

uint16_t subnormal_fast_f16_fmod(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_fmod(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         const uint16_t *b,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_round_to_integral(struct SubnormalEnv *env,
                                                uint16_t a,
                                                uint16_t *result);

uint16_t subnormal_fast_f16_round_to_integral(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_round_to_integral(struct SubnormalEnv *env,
                                                      const uint16_t *a,
                                                      uint16_t *results,
                                                      size_t count);

SubnormalStatus subnormal_f16_round_to_integral_exact(struct SubnormalEnv *env,
                                                      uint16_t a,
                                                      uint16_t *result);

uint16_t subnormal_fast_f16_round_to_integral_exact(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_round_to_integral_exact(struct SubnormalEnv *env,
                                                            const uint16_t *a,
                                                            uint16_t *results,
                                                            size_t count);

SubnormalStatus subnormal_f16_scalbn(struct SubnormalEnv *env,
                                     uint16_t a,
                                     int32_t n,
                                     uint16_t *result);

uint16_t subnormal_fast_f16_scalbn(struct SubnormalEnv *env, uint16_t a, int32_t n);

SubnormalStatus subnormal_batch_f16_scalbn(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           const int32_t *n,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_f16_logb(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_logb(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_logb(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_next_up(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_next_up(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_next_up(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_f16_next_down(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_next_down(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_next_down(struct SubnormalEnv *env,
                                              const uint16_t *a,
                                              uint16_t *results,
                                              size_t count);

SubnormalStatus subnormal_f16_sign(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_sign(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_sign(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_saturate(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_saturate(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_saturate(struct SubnormalEnv *env,
                                             const uint16_t *a,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_f16_eq(struct SubnormalEnv *env, uint16_t a, uint16_t b, bool *result);

bool subnormal_fast_f16_eq(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_eq(struct SubnormalEnv *env,
                                       const uint16_t *a,
                                       const uint16_t *b,
                                       bool *results,
                                       size_t count);

SubnormalStatus subnormal_f16_lt(struct SubnormalEnv *env, uint16_t a, uint16_t b, bool *result);

bool subnormal_fast_f16_lt(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_lt(struct SubnormalEnv *env,
                                       const uint16_t *a,
                                       const uint16_t *b,
                                       bool *results,
                                       size_t count);

SubnormalStatus subnormal_f16_le(struct SubnormalEnv *env, uint16_t a, uint16_t b, bool *result);

bool subnormal_fast_f16_le(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_le(struct SubnormalEnv *env,
                                       const uint16_t *a,
                                       const uint16_t *b,
                                       bool *results,
                                       size_t count);

SubnormalStatus subnormal_f16_eq_signaling(struct SubnormalEnv *env,
                                           uint16_t a,
                                           uint16_t b,
                                           bool *result);

bool subnormal_fast_f16_eq_signaling(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_eq_signaling(struct SubnormalEnv *env,
                                                 const uint16_t *a,
                                                 const uint16_t *b,
                                                 bool *results,
                                                 size_t count);

SubnormalStatus subnormal_f16_lt_quiet(struct SubnormalEnv *env,
                                       uint16_t a,
                                       uint16_t b,
                                       bool *result);

bool subnormal_fast_f16_lt_quiet(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_lt_quiet(struct SubnormalEnv *env,
                                             const uint16_t *a,
                                             const uint16_t *b,
                                             bool *results,
                                             size_t count);

SubnormalStatus subnormal_f16_le_quiet(struct SubnormalEnv *env,
                                       uint16_t a,
                                       uint16_t b,
                                       bool *result);

bool subnormal_fast_f16_le_quiet(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_le_quiet(struct SubnormalEnv *env,
                                             const uint16_t *a,
                                             const uint16_t *b,
                                             bool *results,
                                             size_t count);

SubnormalStatus subnormal_f16_unordered(struct SubnormalEnv *env,
                                        uint16_t a,
                                        uint16_t b,
                                        bool *result);

bool subnormal_fast_f16_unordered(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_unordered(struct SubnormalEnv *env,
                                              const uint16_t *a,
                                              const uint16_t *b,
                                              bool *results,
                                              size_t count);

SubnormalStatus subnormal_f16_min(struct SubnormalEnv *env,
                                  uint16_t a,
                                  uint16_t b,
                                  uint16_t *result);

uint16_t subnormal_fast_f16_min(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_min(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        const uint16_t *b,
                                        uint16_t *results,
                                        size_t count);

SubnormalStatus subnormal_f16_max(struct SubnormalEnv *env,
                                  uint16_t a,
                                  uint16_t b,
                                  uint16_t *result);

uint16_t subnormal_fast_f16_max(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_max(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        const uint16_t *b,
                                        uint16_t *results,
                                        size_t count);

SubnormalStatus subnormal_f16_minimum(struct SubnormalEnv *env,
                                      uint16_t a,
                                      uint16_t b,
                                      uint16_t *result);

uint16_t subnormal_fast_f16_minimum(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_minimum(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            const uint16_t *b,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_f16_maximum(struct SubnormalEnv *env,
                                      uint16_t a,
                                      uint16_t b,
                                      uint16_t *result);

uint16_t subnormal_fast_f16_maximum(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_maximum(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            const uint16_t *b,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_f16_minimum_magnitude(struct SubnormalEnv *env,
                                                uint16_t a,
                                                uint16_t b,
                                                uint16_t *result);

uint16_t subnormal_fast_f16_minimum_magnitude(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_minimum_magnitude(struct SubnormalEnv *env,
                                                      const uint16_t *a,
                                                      const uint16_t *b,
                                                      uint16_t *results,
                                                      size_t count);

SubnormalStatus subnormal_f16_maximum_magnitude(struct SubnormalEnv *env,
                                                uint16_t a,
                                                uint16_t b,
                                                uint16_t *result);

uint16_t subnormal_fast_f16_maximum_magnitude(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_maximum_magnitude(struct SubnormalEnv *env,
                                                      const uint16_t *a,
                                                      const uint16_t *b,
                                                      uint16_t *results,
                                                      size_t count);

SubnormalStatus subnormal_f16_minimum_number(struct SubnormalEnv *env,
                                             uint16_t a,
                                             uint16_t b,
                                             uint16_t *result);

uint16_t subnormal_fast_f16_minimum_number(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_minimum_number(struct SubnormalEnv *env,
                                                   const uint16_t *a,
                                                   const uint16_t *b,
                                                   uint16_t *results,
                                                   size_t count);

SubnormalStatus subnormal_f16_maximum_number(struct SubnormalEnv *env,
                                             uint16_t a,
                                             uint16_t b,
                                             uint16_t *result);

uint16_t subnormal_fast_f16_maximum_number(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_maximum_number(struct SubnormalEnv *env,
                                                   const uint16_t *a,
                                                   const uint16_t *b,
                                                   uint16_t *results,
                                                   size_t count);

SubnormalStatus subnormal_f16_minimum_number_magnitude(struct SubnormalEnv *env,
                                                       uint16_t a,
                                                       uint16_t b,
                                                       uint16_t *result);

uint16_t subnormal_fast_f16_minimum_number_magnitude(struct SubnormalEnv *env,
                                                     uint16_t a,
                                                     uint16_t b);

SubnormalStatus subnormal_batch_f16_minimum_number_magnitude(struct SubnormalEnv *env,
                                                             const uint16_t *a,
                                                             const uint16_t *b,
                                                             uint16_t *results,
                                                             size_t count);

SubnormalStatus subnormal_f16_maximum_number_magnitude(struct SubnormalEnv *env,
                                                       uint16_t a,
                                                       uint16_t b,
                                                       uint16_t *result);

uint16_t subnormal_fast_f16_maximum_number_magnitude(struct SubnormalEnv *env,
                                                     uint16_t a,
                                                     uint16_t b);

SubnormalStatus subnormal_batch_f16_maximum_number_magnitude(struct SubnormalEnv *env,
                                                             const uint16_t *a,
                                                             const uint16_t *b,
                                                             uint16_t *results,
                                                             size_t count);

SubnormalStatus subnormal_f16_min_num(struct SubnormalEnv *env,
                                      uint16_t a,
                                      uint16_t b,
                                      uint16_t *result);

uint16_t subnormal_fast_f16_min_num(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_min_num(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            const uint16_t *b,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_f16_max_num(struct SubnormalEnv *env,
                                      uint16_t a,
                                      uint16_t b,
                                      uint16_t *result);

uint16_t subnormal_fast_f16_max_num(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_max_num(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            const uint16_t *b,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_f16_min_num_magnitude(struct SubnormalEnv *env,
                                                uint16_t a,
                                                uint16_t b,
                                                uint16_t *result);

uint16_t subnormal_fast_f16_min_num_magnitude(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_min_num_magnitude(struct SubnormalEnv *env,
                                                      const uint16_t *a,
                                                      const uint16_t *b,
                                                      uint16_t *results,
                                                      size_t count);

SubnormalStatus subnormal_f16_max_num_magnitude(struct SubnormalEnv *env,
                                                uint16_t a,
                                                uint16_t b,
                                                uint16_t *result);

uint16_t subnormal_fast_f16_max_num_magnitude(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_max_num_magnitude(struct SubnormalEnv *env,
                                                      const uint16_t *a,
                                                      const uint16_t *b,
                                                      uint16_t *results,
                                                      size_t count);

SubnormalStatus subnormal_f16_to_i16(struct SubnormalEnv *env, uint16_t a, int16_t *result);

int16_t subnormal_fast_f16_to_i16(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_to_i16(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           int16_t *results,
                                           size_t count);

SubnormalStatus subnormal_f16_to_u16(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_to_u16(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_to_u16(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_f16_to_i32(struct SubnormalEnv *env, uint16_t a, int32_t *result);

int32_t subnormal_fast_f16_to_i32(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_to_i32(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           int32_t *results,
                                           size_t count);

SubnormalStatus subnormal_f16_to_u32(struct SubnormalEnv *env, uint16_t a, uint32_t *result);

uint32_t subnormal_fast_f16_to_u32(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_to_u32(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint32_t *results,
                                           size_t count);

SubnormalStatus subnormal_f16_to_i64(struct SubnormalEnv *env, uint16_t a, int64_t *result);

int64_t subnormal_fast_f16_to_i64(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_to_i64(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           int64_t *results,
                                           size_t count);

SubnormalStatus subnormal_f16_to_u64(struct SubnormalEnv *env, uint16_t a, uint64_t *result);

uint64_t subnormal_fast_f16_to_u64(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_to_u64(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint64_t *results,
                                           size_t count);

SubnormalStatus subnormal_f16_mul_sub(struct SubnormalEnv *env,
                                      uint16_t a,
                                      uint16_t b,
                                      uint16_t c,
                                      uint16_t *result);

uint16_t subnormal_fast_f16_mul_sub(struct SubnormalEnv *env, uint16_t a, uint16_t b, uint16_t c);

SubnormalStatus subnormal_batch_f16_mul_sub(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            const uint16_t *b,
                                            const uint16_t *c,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_f16_neg_mul_add(struct SubnormalEnv *env,
                                          uint16_t a,
                                          uint16_t b,
                                          uint16_t c,
                                          uint16_t *result);

uint16_t subnormal_fast_f16_neg_mul_add(struct SubnormalEnv *env,
                                        uint16_t a,
                                        uint16_t b,
                                        uint16_t c);

SubnormalStatus subnormal_batch_f16_neg_mul_add(struct SubnormalEnv *env,
                                                const uint16_t *a,
                                                const uint16_t *b,
                                                const uint16_t *c,
                                                uint16_t *results,
                                                size_t count);

SubnormalStatus subnormal_f16_neg_mul_sub(struct SubnormalEnv *env,
                                          uint16_t a,
                                          uint16_t b,
                                          uint16_t c,
                                          uint16_t *result);

uint16_t subnormal_fast_f16_neg_mul_sub(struct SubnormalEnv *env,
                                        uint16_t a,
                                        uint16_t b,
                                        uint16_t c);

SubnormalStatus subnormal_batch_f16_neg_mul_sub(struct SubnormalEnv *env,
                                                const uint16_t *a,
                                                const uint16_t *b,
                                                const uint16_t *c,
                                                uint16_t *results,
                                                size_t count);

SubnormalStatus subnormal_f16_class_mask(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_class_mask(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_class_mask(struct SubnormalEnv *env,
                                               const uint16_t *a,
                                               uint16_t *results,
                                               size_t count);

SubnormalStatus subnormal_f16_recip_estimate(struct SubnormalEnv *env,
                                             uint16_t a,
                                             uint16_t *result);

uint16_t subnormal_fast_f16_recip_estimate(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_recip_estimate(struct SubnormalEnv *env,
                                                   const uint16_t *a,
                                                   uint16_t *results,
                                                   size_t count);

SubnormalStatus subnormal_f16_rsqrt_estimate(struct SubnormalEnv *env,
                                             uint16_t a,
                                             uint16_t *result);

uint16_t subnormal_fast_f16_rsqrt_estimate(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_rsqrt_estimate(struct SubnormalEnv *env,
                                                   const uint16_t *a,
                                                   uint16_t *results,
                                                   size_t count);

SubnormalStatus subnormal_f16_recip_step(struct SubnormalEnv *env,
                                         uint16_t a,
                                         uint16_t b,
                                         uint16_t *result);

uint16_t subnormal_fast_f16_recip_step(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_recip_step(struct SubnormalEnv *env,
                                               const uint16_t *a,
                                               const uint16_t *b,
                                               uint16_t *results,
                                               size_t count);

SubnormalStatus subnormal_f16_rsqrt_step(struct SubnormalEnv *env,
                                         uint16_t a,
                                         uint16_t b,
                                         uint16_t *result);

uint16_t subnormal_fast_f16_rsqrt_step(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_rsqrt_step(struct SubnormalEnv *env,
                                               const uint16_t *a,
                                               const uint16_t *b,
                                               uint16_t *results,
                                               size_t count);

SubnormalStatus subnormal_f16_recip_estimate7(struct SubnormalEnv *env,
                                              uint16_t a,
                                              uint16_t *result);

uint16_t subnormal_fast_f16_recip_estimate7(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_recip_estimate7(struct SubnormalEnv *env,
                                                    const uint16_t *a,
                                                    uint16_t *results,
                                                    size_t count);

SubnormalStatus subnormal_f16_rsqrt_estimate7(struct SubnormalEnv *env,
                                              uint16_t a,
                                              uint16_t *result);

uint16_t subnormal_fast_f16_rsqrt_estimate7(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_rsqrt_estimate7(struct SubnormalEnv *env,
                                                    const uint16_t *a,
                                                    uint16_t *results,
                                                    size_t count);

SubnormalStatus subnormal_f16_to_fixed_i16(struct SubnormalEnv *env,
                                           uint16_t a,
                                           int32_t fraction_bits,
                                           int16_t *result);

int16_t subnormal_fast_f16_to_fixed_i16(struct SubnormalEnv *env,
                                        uint16_t a,
                                        int32_t fraction_bits);

SubnormalStatus subnormal_batch_f16_to_fixed_i16(struct SubnormalEnv *env,
                                                 const uint16_t *a,
                                                 const int32_t *fraction_bits,
                                                 int16_t *results,
                                                 size_t count);

SubnormalStatus subnormal_f16_to_fixed_u16(struct SubnormalEnv *env,
                                           uint16_t a,
                                           int32_t fraction_bits,
                                           uint16_t *result);

uint16_t subnormal_fast_f16_to_fixed_u16(struct SubnormalEnv *env,
                                         uint16_t a,
                                         int32_t fraction_bits);

SubnormalStatus subnormal_batch_f16_to_fixed_u16(struct SubnormalEnv *env,
                                                 const uint16_t *a,
                                                 const int32_t *fraction_bits,
                                                 uint16_t *results,
                                                 size_t count);

SubnormalStatus subnormal_f16_to_fixed_i32(struct SubnormalEnv *env,
                                           uint16_t a,
                                           int32_t fraction_bits,
                                           int32_t *result);

int32_t subnormal_fast_f16_to_fixed_i32(struct SubnormalEnv *env,
                                        uint16_t a,
                                        int32_t fraction_bits);

SubnormalStatus subnormal_batch_f16_to_fixed_i32(struct SubnormalEnv *env,
                                                 const uint16_t *a,
                                                 const int32_t *fraction_bits,
                                                 int32_t *results,
                                                 size_t count);

SubnormalStatus subnormal_f16_to_fixed_u32(struct SubnormalEnv *env,
                                           uint16_t a,
                                           int32_t fraction_bits,
                                           uint32_t *result);

uint32_t subnormal_fast_f16_to_fixed_u32(struct SubnormalEnv *env,
                                         uint16_t a,
                                         int32_t fraction_bits);

SubnormalStatus subnormal_batch_f16_to_fixed_u32(struct SubnormalEnv *env,
                                                 const uint16_t *a,
                                                 const int32_t *fraction_bits,
                                                 uint32_t *results,
                                                 size_t count);

SubnormalStatus subnormal_f16_to_fixed_i64(struct SubnormalEnv *env,
                                           uint16_t a,
                                           int32_t fraction_bits,
                                           int64_t *result);

int64_t subnormal_fast_f16_to_fixed_i64(struct SubnormalEnv *env,
                                        uint16_t a,
                                        int32_t fraction_bits);

SubnormalStatus subnormal_batch_f16_to_fixed_i64(struct SubnormalEnv *env,
                                                 const uint16_t *a,
                                                 const int32_t *fraction_bits,
                                                 int64_t *results,
                                                 size_t count);

SubnormalStatus subnormal_f16_to_fixed_u64(struct SubnormalEnv *env,
                                           uint16_t a,
                                           int32_t fraction_bits,
                                           uint64_t *result);

uint64_t subnormal_fast_f16_to_fixed_u64(struct SubnormalEnv *env,
                                         uint16_t a,
                                         int32_t fraction_bits);

SubnormalStatus subnormal_batch_f16_to_fixed_u64(struct SubnormalEnv *env,
                                                 const uint16_t *a,
                                                 const int32_t *fraction_bits,
                                                 uint64_t *results,
                                                 size_t count);

SubnormalStatus subnormal_f16_from_fixed_i64(struct SubnormalEnv *env,
                                             int64_t n,
                                             int32_t fraction_bits,
                                             uint16_t *result);

uint16_t subnormal_fast_f16_from_fixed_i64(struct SubnormalEnv *env,
                                           int64_t n,
                                           int32_t fraction_bits);

SubnormalStatus subnormal_batch_f16_from_fixed_i64(struct SubnormalEnv *env,
                                                   const int64_t *n,
                                                   const int32_t *fraction_bits,
                                                   uint16_t *results,
                                                   size_t count);

SubnormalStatus subnormal_f16_from_fixed_u64(struct SubnormalEnv *env,
                                             uint64_t n,
                                             int32_t fraction_bits,
                                             uint16_t *result);

uint16_t subnormal_fast_f16_from_fixed_u64(struct SubnormalEnv *env,
                                           uint64_t n,
                                           int32_t fraction_bits);

SubnormalStatus subnormal_batch_f16_from_fixed_u64(struct SubnormalEnv *env,
                                                   const uint64_t *n,
                                                   const int32_t *fraction_bits,
                                                   uint16_t *results,
                                                   size_t count);

SubnormalStatus subnormal_f16_exp(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_exp(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_exp(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        uint16_t *results,
                                        size_t count);

SubnormalStatus subnormal_f16_exp2(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_exp2(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_exp2(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_exp10(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_exp10(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_exp10(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_f16_exp_m1(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_exp_m1(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_exp_m1(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_f16_ln(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_ln(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_ln(struct SubnormalEnv *env,
                                       const uint16_t *a,
                                       uint16_t *results,
                                       size_t count);

SubnormalStatus subnormal_f16_log2(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_log2(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_log2(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_log10(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_log10(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_log10(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_f16_ln_1p(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_ln_1p(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_ln_1p(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_f16_sin(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_sin(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_sin(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        uint16_t *results,
                                        size_t count);

SubnormalStatus subnormal_f16_cos(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_cos(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_cos(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        uint16_t *results,
                                        size_t count);

SubnormalStatus subnormal_f16_tan(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_tan(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_tan(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        uint16_t *results,
                                        size_t count);

SubnormalStatus subnormal_f16_asin(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_asin(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_asin(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_acos(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_acos(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_acos(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_atan(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_atan(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_atan(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_atan2(struct SubnormalEnv *env,
                                    uint16_t a,
                                    uint16_t b,
                                    uint16_t *result);

uint16_t subnormal_fast_f16_atan2(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_atan2(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          const uint16_t *b,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_f16_sinh(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_sinh(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_sinh(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_cosh(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_cosh(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_cosh(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_tanh(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_tanh(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_tanh(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_asinh(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_asinh(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_asinh(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_f16_acosh(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_acosh(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_acosh(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_f16_atanh(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_atanh(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_atanh(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_f16_powf(struct SubnormalEnv *env,
                                   uint16_t a,
                                   uint16_t b,
                                   uint16_t *result);

uint16_t subnormal_fast_f16_powf(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_powf(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         const uint16_t *b,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_rsqrt(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_rsqrt(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_rsqrt(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_f16_cbrt(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_cbrt(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_cbrt(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_f16_hypot(struct SubnormalEnv *env,
                                    uint16_t a,
                                    uint16_t b,
                                    uint16_t *result);

uint16_t subnormal_fast_f16_hypot(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_f16_hypot(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          const uint16_t *b,
                                          uint16_t *results,
                                          size_t count);

// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Only a signalling NaN is invalid.
SubnormalStatus subnormal_f16_compare_quiet(struct SubnormalEnv *env,
                                            uint16_t a,
                                            uint16_t b,
                                            int32_t *order);

int32_t subnormal_fast_f16_compare_quiet(struct SubnormalEnv *env, uint16_t a, uint16_t b);

// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Any NaN is invalid.
SubnormalStatus subnormal_f16_compare_signaling(struct SubnormalEnv *env,
                                                uint16_t a,
                                                uint16_t b,
                                                int32_t *order);

int32_t subnormal_fast_f16_compare_signaling(struct SubnormalEnv *env, uint16_t a, uint16_t b);

// Rounds a decimal or a hex float, as a compiler folds a constant. Other text gives
// `SUBNORMAL_ERROR_VALUE`.
SubnormalStatus subnormal_f16_parse(struct SubnormalEnv *env, const char *text, uint16_t *result);

// Splits a number into a fraction of magnitude in [1/2, 1) and a power of two.
SubnormalStatus subnormal_f16_frexp(struct SubnormalEnv *env,
                                    uint16_t a,
                                    uint16_t *fraction,
                                    int32_t *power);

// Splits a number into its fractional and its integral part.
SubnormalStatus subnormal_f16_modf(struct SubnormalEnv *env,
                                   uint16_t a,
                                   uint16_t *fraction,
                                   uint16_t *whole);

// The three arrays must not overlap.
SubnormalStatus subnormal_batch_f16_frexp(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *fractions,
                                          int32_t *powers,
                                          size_t count);

// The three arrays must not overlap.
SubnormalStatus subnormal_batch_f16_modf(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *fractions,
                                         uint16_t *wholes,
                                         size_t count);

SubnormalStatus subnormal_f16_from_i16(struct SubnormalEnv *env, int16_t n, uint16_t *result);

uint16_t subnormal_fast_f16_from_i16(struct SubnormalEnv *env, int16_t n);

SubnormalStatus subnormal_batch_f16_from_i16(struct SubnormalEnv *env,
                                             const int16_t *n,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_f16_from_u16(struct SubnormalEnv *env, uint16_t n, uint16_t *result);

uint16_t subnormal_fast_f16_from_u16(struct SubnormalEnv *env, uint16_t n);

SubnormalStatus subnormal_batch_f16_from_u16(struct SubnormalEnv *env,
                                             const uint16_t *n,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_f16_from_i32(struct SubnormalEnv *env, int32_t n, uint16_t *result);

uint16_t subnormal_fast_f16_from_i32(struct SubnormalEnv *env, int32_t n);

SubnormalStatus subnormal_batch_f16_from_i32(struct SubnormalEnv *env,
                                             const int32_t *n,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_f16_from_u32(struct SubnormalEnv *env, uint32_t n, uint16_t *result);

uint16_t subnormal_fast_f16_from_u32(struct SubnormalEnv *env, uint32_t n);

SubnormalStatus subnormal_batch_f16_from_u32(struct SubnormalEnv *env,
                                             const uint32_t *n,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_f16_from_i64(struct SubnormalEnv *env, int64_t n, uint16_t *result);

uint16_t subnormal_fast_f16_from_i64(struct SubnormalEnv *env, int64_t n);

SubnormalStatus subnormal_batch_f16_from_i64(struct SubnormalEnv *env,
                                             const int64_t *n,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_f16_from_u64(struct SubnormalEnv *env, uint64_t n, uint16_t *result);

uint16_t subnormal_fast_f16_from_u64(struct SubnormalEnv *env, uint64_t n);

SubnormalStatus subnormal_batch_f16_from_u64(struct SubnormalEnv *env,
                                             const uint64_t *n,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_f16_to_bf16(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_f16_to_bf16(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_to_bf16(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_f16_to_f32(struct SubnormalEnv *env, uint16_t a, uint32_t *result);

uint32_t subnormal_fast_f16_to_f32(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_to_f32(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint32_t *results,
                                           size_t count);

SubnormalStatus subnormal_f16_to_f64(struct SubnormalEnv *env, uint16_t a, uint64_t *result);

uint64_t subnormal_fast_f16_to_f64(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_f16_to_f64(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint64_t *results,
                                           size_t count);

SubnormalStatus subnormal_bf16_add(struct SubnormalEnv *env,
                                   uint16_t a,
                                   uint16_t b,
                                   uint16_t *result);

uint16_t subnormal_fast_bf16_add(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_add(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         const uint16_t *b,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_bf16_sub(struct SubnormalEnv *env,
                                   uint16_t a,
                                   uint16_t b,
                                   uint16_t *result);

uint16_t subnormal_fast_bf16_sub(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_sub(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         const uint16_t *b,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_bf16_mul(struct SubnormalEnv *env,
                                   uint16_t a,
                                   uint16_t b,
                                   uint16_t *result);

uint16_t subnormal_fast_bf16_mul(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_mul(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         const uint16_t *b,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_bf16_div(struct SubnormalEnv *env,
                                   uint16_t a,
                                   uint16_t b,
                                   uint16_t *result);

uint16_t subnormal_fast_bf16_div(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_div(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         const uint16_t *b,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_bf16_mul_add(struct SubnormalEnv *env,
                                       uint16_t a,
                                       uint16_t b,
                                       uint16_t c,
                                       uint16_t *result);

uint16_t subnormal_fast_bf16_mul_add(struct SubnormalEnv *env, uint16_t a, uint16_t b, uint16_t c);

SubnormalStatus subnormal_batch_bf16_mul_add(struct SubnormalEnv *env,
                                             const uint16_t *a,
                                             const uint16_t *b,
                                             const uint16_t *c,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_bf16_sqrt(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_sqrt(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_sqrt(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_remainder(struct SubnormalEnv *env,
                                         uint16_t a,
                                         uint16_t b,
                                         uint16_t *result);

uint16_t subnormal_fast_bf16_remainder(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_remainder(struct SubnormalEnv *env,
                                               const uint16_t *a,
                                               const uint16_t *b,
                                               uint16_t *results,
                                               size_t count);

SubnormalStatus subnormal_bf16_fmod(struct SubnormalEnv *env,
                                    uint16_t a,
                                    uint16_t b,
                                    uint16_t *result);

uint16_t subnormal_fast_bf16_fmod(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_fmod(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          const uint16_t *b,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_round_to_integral(struct SubnormalEnv *env,
                                                 uint16_t a,
                                                 uint16_t *result);

uint16_t subnormal_fast_bf16_round_to_integral(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_round_to_integral(struct SubnormalEnv *env,
                                                       const uint16_t *a,
                                                       uint16_t *results,
                                                       size_t count);

SubnormalStatus subnormal_bf16_round_to_integral_exact(struct SubnormalEnv *env,
                                                       uint16_t a,
                                                       uint16_t *result);

uint16_t subnormal_fast_bf16_round_to_integral_exact(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_round_to_integral_exact(struct SubnormalEnv *env,
                                                             const uint16_t *a,
                                                             uint16_t *results,
                                                             size_t count);

SubnormalStatus subnormal_bf16_scalbn(struct SubnormalEnv *env,
                                      uint16_t a,
                                      int32_t n,
                                      uint16_t *result);

uint16_t subnormal_fast_bf16_scalbn(struct SubnormalEnv *env, uint16_t a, int32_t n);

SubnormalStatus subnormal_batch_bf16_scalbn(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            const int32_t *n,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_bf16_logb(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_logb(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_logb(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_next_up(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_next_up(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_next_up(struct SubnormalEnv *env,
                                             const uint16_t *a,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_bf16_next_down(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_next_down(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_next_down(struct SubnormalEnv *env,
                                               const uint16_t *a,
                                               uint16_t *results,
                                               size_t count);

SubnormalStatus subnormal_bf16_sign(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_sign(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_sign(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_saturate(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_saturate(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_saturate(struct SubnormalEnv *env,
                                              const uint16_t *a,
                                              uint16_t *results,
                                              size_t count);

SubnormalStatus subnormal_bf16_eq(struct SubnormalEnv *env, uint16_t a, uint16_t b, bool *result);

bool subnormal_fast_bf16_eq(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_eq(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        const uint16_t *b,
                                        bool *results,
                                        size_t count);

SubnormalStatus subnormal_bf16_lt(struct SubnormalEnv *env, uint16_t a, uint16_t b, bool *result);

bool subnormal_fast_bf16_lt(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_lt(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        const uint16_t *b,
                                        bool *results,
                                        size_t count);

SubnormalStatus subnormal_bf16_le(struct SubnormalEnv *env, uint16_t a, uint16_t b, bool *result);

bool subnormal_fast_bf16_le(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_le(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        const uint16_t *b,
                                        bool *results,
                                        size_t count);

SubnormalStatus subnormal_bf16_eq_signaling(struct SubnormalEnv *env,
                                            uint16_t a,
                                            uint16_t b,
                                            bool *result);

bool subnormal_fast_bf16_eq_signaling(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_eq_signaling(struct SubnormalEnv *env,
                                                  const uint16_t *a,
                                                  const uint16_t *b,
                                                  bool *results,
                                                  size_t count);

SubnormalStatus subnormal_bf16_lt_quiet(struct SubnormalEnv *env,
                                        uint16_t a,
                                        uint16_t b,
                                        bool *result);

bool subnormal_fast_bf16_lt_quiet(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_lt_quiet(struct SubnormalEnv *env,
                                              const uint16_t *a,
                                              const uint16_t *b,
                                              bool *results,
                                              size_t count);

SubnormalStatus subnormal_bf16_le_quiet(struct SubnormalEnv *env,
                                        uint16_t a,
                                        uint16_t b,
                                        bool *result);

bool subnormal_fast_bf16_le_quiet(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_le_quiet(struct SubnormalEnv *env,
                                              const uint16_t *a,
                                              const uint16_t *b,
                                              bool *results,
                                              size_t count);

SubnormalStatus subnormal_bf16_unordered(struct SubnormalEnv *env,
                                         uint16_t a,
                                         uint16_t b,
                                         bool *result);

bool subnormal_fast_bf16_unordered(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_unordered(struct SubnormalEnv *env,
                                               const uint16_t *a,
                                               const uint16_t *b,
                                               bool *results,
                                               size_t count);

SubnormalStatus subnormal_bf16_min(struct SubnormalEnv *env,
                                   uint16_t a,
                                   uint16_t b,
                                   uint16_t *result);

uint16_t subnormal_fast_bf16_min(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_min(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         const uint16_t *b,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_bf16_max(struct SubnormalEnv *env,
                                   uint16_t a,
                                   uint16_t b,
                                   uint16_t *result);

uint16_t subnormal_fast_bf16_max(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_max(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         const uint16_t *b,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_bf16_minimum(struct SubnormalEnv *env,
                                       uint16_t a,
                                       uint16_t b,
                                       uint16_t *result);

uint16_t subnormal_fast_bf16_minimum(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_minimum(struct SubnormalEnv *env,
                                             const uint16_t *a,
                                             const uint16_t *b,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_bf16_maximum(struct SubnormalEnv *env,
                                       uint16_t a,
                                       uint16_t b,
                                       uint16_t *result);

uint16_t subnormal_fast_bf16_maximum(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_maximum(struct SubnormalEnv *env,
                                             const uint16_t *a,
                                             const uint16_t *b,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_bf16_minimum_magnitude(struct SubnormalEnv *env,
                                                 uint16_t a,
                                                 uint16_t b,
                                                 uint16_t *result);

uint16_t subnormal_fast_bf16_minimum_magnitude(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_minimum_magnitude(struct SubnormalEnv *env,
                                                       const uint16_t *a,
                                                       const uint16_t *b,
                                                       uint16_t *results,
                                                       size_t count);

SubnormalStatus subnormal_bf16_maximum_magnitude(struct SubnormalEnv *env,
                                                 uint16_t a,
                                                 uint16_t b,
                                                 uint16_t *result);

uint16_t subnormal_fast_bf16_maximum_magnitude(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_maximum_magnitude(struct SubnormalEnv *env,
                                                       const uint16_t *a,
                                                       const uint16_t *b,
                                                       uint16_t *results,
                                                       size_t count);

SubnormalStatus subnormal_bf16_minimum_number(struct SubnormalEnv *env,
                                              uint16_t a,
                                              uint16_t b,
                                              uint16_t *result);

uint16_t subnormal_fast_bf16_minimum_number(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_minimum_number(struct SubnormalEnv *env,
                                                    const uint16_t *a,
                                                    const uint16_t *b,
                                                    uint16_t *results,
                                                    size_t count);

SubnormalStatus subnormal_bf16_maximum_number(struct SubnormalEnv *env,
                                              uint16_t a,
                                              uint16_t b,
                                              uint16_t *result);

uint16_t subnormal_fast_bf16_maximum_number(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_maximum_number(struct SubnormalEnv *env,
                                                    const uint16_t *a,
                                                    const uint16_t *b,
                                                    uint16_t *results,
                                                    size_t count);

SubnormalStatus subnormal_bf16_minimum_number_magnitude(struct SubnormalEnv *env,
                                                        uint16_t a,
                                                        uint16_t b,
                                                        uint16_t *result);

uint16_t subnormal_fast_bf16_minimum_number_magnitude(struct SubnormalEnv *env,
                                                      uint16_t a,
                                                      uint16_t b);

SubnormalStatus subnormal_batch_bf16_minimum_number_magnitude(struct SubnormalEnv *env,
                                                              const uint16_t *a,
                                                              const uint16_t *b,
                                                              uint16_t *results,
                                                              size_t count);

SubnormalStatus subnormal_bf16_maximum_number_magnitude(struct SubnormalEnv *env,
                                                        uint16_t a,
                                                        uint16_t b,
                                                        uint16_t *result);

uint16_t subnormal_fast_bf16_maximum_number_magnitude(struct SubnormalEnv *env,
                                                      uint16_t a,
                                                      uint16_t b);

SubnormalStatus subnormal_batch_bf16_maximum_number_magnitude(struct SubnormalEnv *env,
                                                              const uint16_t *a,
                                                              const uint16_t *b,
                                                              uint16_t *results,
                                                              size_t count);

SubnormalStatus subnormal_bf16_min_num(struct SubnormalEnv *env,
                                       uint16_t a,
                                       uint16_t b,
                                       uint16_t *result);

uint16_t subnormal_fast_bf16_min_num(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_min_num(struct SubnormalEnv *env,
                                             const uint16_t *a,
                                             const uint16_t *b,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_bf16_max_num(struct SubnormalEnv *env,
                                       uint16_t a,
                                       uint16_t b,
                                       uint16_t *result);

uint16_t subnormal_fast_bf16_max_num(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_max_num(struct SubnormalEnv *env,
                                             const uint16_t *a,
                                             const uint16_t *b,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_bf16_min_num_magnitude(struct SubnormalEnv *env,
                                                 uint16_t a,
                                                 uint16_t b,
                                                 uint16_t *result);

uint16_t subnormal_fast_bf16_min_num_magnitude(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_min_num_magnitude(struct SubnormalEnv *env,
                                                       const uint16_t *a,
                                                       const uint16_t *b,
                                                       uint16_t *results,
                                                       size_t count);

SubnormalStatus subnormal_bf16_max_num_magnitude(struct SubnormalEnv *env,
                                                 uint16_t a,
                                                 uint16_t b,
                                                 uint16_t *result);

uint16_t subnormal_fast_bf16_max_num_magnitude(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_max_num_magnitude(struct SubnormalEnv *env,
                                                       const uint16_t *a,
                                                       const uint16_t *b,
                                                       uint16_t *results,
                                                       size_t count);

SubnormalStatus subnormal_bf16_to_i16(struct SubnormalEnv *env, uint16_t a, int16_t *result);

int16_t subnormal_fast_bf16_to_i16(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_to_i16(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            int16_t *results,
                                            size_t count);

SubnormalStatus subnormal_bf16_to_u16(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_to_u16(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_to_u16(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_bf16_to_i32(struct SubnormalEnv *env, uint16_t a, int32_t *result);

int32_t subnormal_fast_bf16_to_i32(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_to_i32(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            int32_t *results,
                                            size_t count);

SubnormalStatus subnormal_bf16_to_u32(struct SubnormalEnv *env, uint16_t a, uint32_t *result);

uint32_t subnormal_fast_bf16_to_u32(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_to_u32(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            uint32_t *results,
                                            size_t count);

SubnormalStatus subnormal_bf16_to_i64(struct SubnormalEnv *env, uint16_t a, int64_t *result);

int64_t subnormal_fast_bf16_to_i64(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_to_i64(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            int64_t *results,
                                            size_t count);

SubnormalStatus subnormal_bf16_to_u64(struct SubnormalEnv *env, uint16_t a, uint64_t *result);

uint64_t subnormal_fast_bf16_to_u64(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_to_u64(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            uint64_t *results,
                                            size_t count);

SubnormalStatus subnormal_bf16_mul_sub(struct SubnormalEnv *env,
                                       uint16_t a,
                                       uint16_t b,
                                       uint16_t c,
                                       uint16_t *result);

uint16_t subnormal_fast_bf16_mul_sub(struct SubnormalEnv *env, uint16_t a, uint16_t b, uint16_t c);

SubnormalStatus subnormal_batch_bf16_mul_sub(struct SubnormalEnv *env,
                                             const uint16_t *a,
                                             const uint16_t *b,
                                             const uint16_t *c,
                                             uint16_t *results,
                                             size_t count);

SubnormalStatus subnormal_bf16_neg_mul_add(struct SubnormalEnv *env,
                                           uint16_t a,
                                           uint16_t b,
                                           uint16_t c,
                                           uint16_t *result);

uint16_t subnormal_fast_bf16_neg_mul_add(struct SubnormalEnv *env,
                                         uint16_t a,
                                         uint16_t b,
                                         uint16_t c);

SubnormalStatus subnormal_batch_bf16_neg_mul_add(struct SubnormalEnv *env,
                                                 const uint16_t *a,
                                                 const uint16_t *b,
                                                 const uint16_t *c,
                                                 uint16_t *results,
                                                 size_t count);

SubnormalStatus subnormal_bf16_neg_mul_sub(struct SubnormalEnv *env,
                                           uint16_t a,
                                           uint16_t b,
                                           uint16_t c,
                                           uint16_t *result);

uint16_t subnormal_fast_bf16_neg_mul_sub(struct SubnormalEnv *env,
                                         uint16_t a,
                                         uint16_t b,
                                         uint16_t c);

SubnormalStatus subnormal_batch_bf16_neg_mul_sub(struct SubnormalEnv *env,
                                                 const uint16_t *a,
                                                 const uint16_t *b,
                                                 const uint16_t *c,
                                                 uint16_t *results,
                                                 size_t count);

SubnormalStatus subnormal_bf16_class_mask(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_class_mask(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_class_mask(struct SubnormalEnv *env,
                                                const uint16_t *a,
                                                uint16_t *results,
                                                size_t count);

SubnormalStatus subnormal_bf16_recip_estimate(struct SubnormalEnv *env,
                                              uint16_t a,
                                              uint16_t *result);

uint16_t subnormal_fast_bf16_recip_estimate(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_recip_estimate(struct SubnormalEnv *env,
                                                    const uint16_t *a,
                                                    uint16_t *results,
                                                    size_t count);

SubnormalStatus subnormal_bf16_rsqrt_estimate(struct SubnormalEnv *env,
                                              uint16_t a,
                                              uint16_t *result);

uint16_t subnormal_fast_bf16_rsqrt_estimate(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_rsqrt_estimate(struct SubnormalEnv *env,
                                                    const uint16_t *a,
                                                    uint16_t *results,
                                                    size_t count);

SubnormalStatus subnormal_bf16_recip_step(struct SubnormalEnv *env,
                                          uint16_t a,
                                          uint16_t b,
                                          uint16_t *result);

uint16_t subnormal_fast_bf16_recip_step(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_recip_step(struct SubnormalEnv *env,
                                                const uint16_t *a,
                                                const uint16_t *b,
                                                uint16_t *results,
                                                size_t count);

SubnormalStatus subnormal_bf16_rsqrt_step(struct SubnormalEnv *env,
                                          uint16_t a,
                                          uint16_t b,
                                          uint16_t *result);

uint16_t subnormal_fast_bf16_rsqrt_step(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_rsqrt_step(struct SubnormalEnv *env,
                                                const uint16_t *a,
                                                const uint16_t *b,
                                                uint16_t *results,
                                                size_t count);

SubnormalStatus subnormal_bf16_recip_estimate7(struct SubnormalEnv *env,
                                               uint16_t a,
                                               uint16_t *result);

uint16_t subnormal_fast_bf16_recip_estimate7(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_recip_estimate7(struct SubnormalEnv *env,
                                                     const uint16_t *a,
                                                     uint16_t *results,
                                                     size_t count);

SubnormalStatus subnormal_bf16_rsqrt_estimate7(struct SubnormalEnv *env,
                                               uint16_t a,
                                               uint16_t *result);

uint16_t subnormal_fast_bf16_rsqrt_estimate7(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_rsqrt_estimate7(struct SubnormalEnv *env,
                                                     const uint16_t *a,
                                                     uint16_t *results,
                                                     size_t count);

SubnormalStatus subnormal_bf16_to_fixed_i16(struct SubnormalEnv *env,
                                            uint16_t a,
                                            int32_t fraction_bits,
                                            int16_t *result);

int16_t subnormal_fast_bf16_to_fixed_i16(struct SubnormalEnv *env,
                                         uint16_t a,
                                         int32_t fraction_bits);

SubnormalStatus subnormal_batch_bf16_to_fixed_i16(struct SubnormalEnv *env,
                                                  const uint16_t *a,
                                                  const int32_t *fraction_bits,
                                                  int16_t *results,
                                                  size_t count);

SubnormalStatus subnormal_bf16_to_fixed_u16(struct SubnormalEnv *env,
                                            uint16_t a,
                                            int32_t fraction_bits,
                                            uint16_t *result);

uint16_t subnormal_fast_bf16_to_fixed_u16(struct SubnormalEnv *env,
                                          uint16_t a,
                                          int32_t fraction_bits);

SubnormalStatus subnormal_batch_bf16_to_fixed_u16(struct SubnormalEnv *env,
                                                  const uint16_t *a,
                                                  const int32_t *fraction_bits,
                                                  uint16_t *results,
                                                  size_t count);

SubnormalStatus subnormal_bf16_to_fixed_i32(struct SubnormalEnv *env,
                                            uint16_t a,
                                            int32_t fraction_bits,
                                            int32_t *result);

int32_t subnormal_fast_bf16_to_fixed_i32(struct SubnormalEnv *env,
                                         uint16_t a,
                                         int32_t fraction_bits);

SubnormalStatus subnormal_batch_bf16_to_fixed_i32(struct SubnormalEnv *env,
                                                  const uint16_t *a,
                                                  const int32_t *fraction_bits,
                                                  int32_t *results,
                                                  size_t count);

SubnormalStatus subnormal_bf16_to_fixed_u32(struct SubnormalEnv *env,
                                            uint16_t a,
                                            int32_t fraction_bits,
                                            uint32_t *result);

uint32_t subnormal_fast_bf16_to_fixed_u32(struct SubnormalEnv *env,
                                          uint16_t a,
                                          int32_t fraction_bits);

SubnormalStatus subnormal_batch_bf16_to_fixed_u32(struct SubnormalEnv *env,
                                                  const uint16_t *a,
                                                  const int32_t *fraction_bits,
                                                  uint32_t *results,
                                                  size_t count);

SubnormalStatus subnormal_bf16_to_fixed_i64(struct SubnormalEnv *env,
                                            uint16_t a,
                                            int32_t fraction_bits,
                                            int64_t *result);

int64_t subnormal_fast_bf16_to_fixed_i64(struct SubnormalEnv *env,
                                         uint16_t a,
                                         int32_t fraction_bits);

SubnormalStatus subnormal_batch_bf16_to_fixed_i64(struct SubnormalEnv *env,
                                                  const uint16_t *a,
                                                  const int32_t *fraction_bits,
                                                  int64_t *results,
                                                  size_t count);

SubnormalStatus subnormal_bf16_to_fixed_u64(struct SubnormalEnv *env,
                                            uint16_t a,
                                            int32_t fraction_bits,
                                            uint64_t *result);

uint64_t subnormal_fast_bf16_to_fixed_u64(struct SubnormalEnv *env,
                                          uint16_t a,
                                          int32_t fraction_bits);

SubnormalStatus subnormal_batch_bf16_to_fixed_u64(struct SubnormalEnv *env,
                                                  const uint16_t *a,
                                                  const int32_t *fraction_bits,
                                                  uint64_t *results,
                                                  size_t count);

SubnormalStatus subnormal_bf16_from_fixed_i64(struct SubnormalEnv *env,
                                              int64_t n,
                                              int32_t fraction_bits,
                                              uint16_t *result);

uint16_t subnormal_fast_bf16_from_fixed_i64(struct SubnormalEnv *env,
                                            int64_t n,
                                            int32_t fraction_bits);

SubnormalStatus subnormal_batch_bf16_from_fixed_i64(struct SubnormalEnv *env,
                                                    const int64_t *n,
                                                    const int32_t *fraction_bits,
                                                    uint16_t *results,
                                                    size_t count);

SubnormalStatus subnormal_bf16_from_fixed_u64(struct SubnormalEnv *env,
                                              uint64_t n,
                                              int32_t fraction_bits,
                                              uint16_t *result);

uint16_t subnormal_fast_bf16_from_fixed_u64(struct SubnormalEnv *env,
                                            uint64_t n,
                                            int32_t fraction_bits);

SubnormalStatus subnormal_batch_bf16_from_fixed_u64(struct SubnormalEnv *env,
                                                    const uint64_t *n,
                                                    const int32_t *fraction_bits,
                                                    uint16_t *results,
                                                    size_t count);

SubnormalStatus subnormal_bf16_exp(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_exp(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_exp(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_bf16_exp2(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_exp2(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_exp2(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_exp10(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_exp10(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_exp10(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_bf16_exp_m1(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_exp_m1(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_exp_m1(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_bf16_ln(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_ln(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_ln(struct SubnormalEnv *env,
                                        const uint16_t *a,
                                        uint16_t *results,
                                        size_t count);

SubnormalStatus subnormal_bf16_log2(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_log2(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_log2(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_log10(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_log10(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_log10(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_bf16_ln_1p(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_ln_1p(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_ln_1p(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_bf16_sin(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_sin(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_sin(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_bf16_cos(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_cos(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_cos(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_bf16_tan(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_tan(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_tan(struct SubnormalEnv *env,
                                         const uint16_t *a,
                                         uint16_t *results,
                                         size_t count);

SubnormalStatus subnormal_bf16_asin(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_asin(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_asin(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_acos(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_acos(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_acos(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_atan(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_atan(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_atan(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_atan2(struct SubnormalEnv *env,
                                     uint16_t a,
                                     uint16_t b,
                                     uint16_t *result);

uint16_t subnormal_fast_bf16_atan2(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_atan2(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           const uint16_t *b,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_bf16_sinh(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_sinh(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_sinh(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_cosh(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_cosh(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_cosh(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_tanh(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_tanh(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_tanh(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_asinh(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_asinh(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_asinh(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_bf16_acosh(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_acosh(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_acosh(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_bf16_atanh(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_atanh(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_atanh(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_bf16_powf(struct SubnormalEnv *env,
                                    uint16_t a,
                                    uint16_t b,
                                    uint16_t *result);

uint16_t subnormal_fast_bf16_powf(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_powf(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          const uint16_t *b,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_rsqrt(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_rsqrt(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_rsqrt(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_bf16_cbrt(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_cbrt(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_cbrt(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *results,
                                          size_t count);

SubnormalStatus subnormal_bf16_hypot(struct SubnormalEnv *env,
                                     uint16_t a,
                                     uint16_t b,
                                     uint16_t *result);

uint16_t subnormal_fast_bf16_hypot(struct SubnormalEnv *env, uint16_t a, uint16_t b);

SubnormalStatus subnormal_batch_bf16_hypot(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           const uint16_t *b,
                                           uint16_t *results,
                                           size_t count);

// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Only a signalling NaN is invalid.
SubnormalStatus subnormal_bf16_compare_quiet(struct SubnormalEnv *env,
                                             uint16_t a,
                                             uint16_t b,
                                             int32_t *order);

int32_t subnormal_fast_bf16_compare_quiet(struct SubnormalEnv *env, uint16_t a, uint16_t b);

// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Any NaN is invalid.
SubnormalStatus subnormal_bf16_compare_signaling(struct SubnormalEnv *env,
                                                 uint16_t a,
                                                 uint16_t b,
                                                 int32_t *order);

int32_t subnormal_fast_bf16_compare_signaling(struct SubnormalEnv *env, uint16_t a, uint16_t b);

// Rounds a decimal or a hex float, as a compiler folds a constant. Other text gives
// `SUBNORMAL_ERROR_VALUE`.
SubnormalStatus subnormal_bf16_parse(struct SubnormalEnv *env, const char *text, uint16_t *result);

// Splits a number into a fraction of magnitude in [1/2, 1) and a power of two.
SubnormalStatus subnormal_bf16_frexp(struct SubnormalEnv *env,
                                     uint16_t a,
                                     uint16_t *fraction,
                                     int32_t *power);

// Splits a number into its fractional and its integral part.
SubnormalStatus subnormal_bf16_modf(struct SubnormalEnv *env,
                                    uint16_t a,
                                    uint16_t *fraction,
                                    uint16_t *whole);

// The three arrays must not overlap.
SubnormalStatus subnormal_batch_bf16_frexp(struct SubnormalEnv *env,
                                           const uint16_t *a,
                                           uint16_t *fractions,
                                           int32_t *powers,
                                           size_t count);

// The three arrays must not overlap.
SubnormalStatus subnormal_batch_bf16_modf(struct SubnormalEnv *env,
                                          const uint16_t *a,
                                          uint16_t *fractions,
                                          uint16_t *wholes,
                                          size_t count);

SubnormalStatus subnormal_bf16_from_i16(struct SubnormalEnv *env, int16_t n, uint16_t *result);

uint16_t subnormal_fast_bf16_from_i16(struct SubnormalEnv *env, int16_t n);

SubnormalStatus subnormal_batch_bf16_from_i16(struct SubnormalEnv *env,
                                              const int16_t *n,
                                              uint16_t *results,
                                              size_t count);

SubnormalStatus subnormal_bf16_from_u16(struct SubnormalEnv *env, uint16_t n, uint16_t *result);

uint16_t subnormal_fast_bf16_from_u16(struct SubnormalEnv *env, uint16_t n);

SubnormalStatus subnormal_batch_bf16_from_u16(struct SubnormalEnv *env,
                                              const uint16_t *n,
                                              uint16_t *results,
                                              size_t count);

SubnormalStatus subnormal_bf16_from_i32(struct SubnormalEnv *env, int32_t n, uint16_t *result);

uint16_t subnormal_fast_bf16_from_i32(struct SubnormalEnv *env, int32_t n);

SubnormalStatus subnormal_batch_bf16_from_i32(struct SubnormalEnv *env,
                                              const int32_t *n,
                                              uint16_t *results,
                                              size_t count);

SubnormalStatus subnormal_bf16_from_u32(struct SubnormalEnv *env, uint32_t n, uint16_t *result);

uint16_t subnormal_fast_bf16_from_u32(struct SubnormalEnv *env, uint32_t n);

SubnormalStatus subnormal_batch_bf16_from_u32(struct SubnormalEnv *env,
                                              const uint32_t *n,
                                              uint16_t *results,
                                              size_t count);

SubnormalStatus subnormal_bf16_from_i64(struct SubnormalEnv *env, int64_t n, uint16_t *result);

uint16_t subnormal_fast_bf16_from_i64(struct SubnormalEnv *env, int64_t n);

SubnormalStatus subnormal_batch_bf16_from_i64(struct SubnormalEnv *env,
                                              const int64_t *n,
                                              uint16_t *results,
                                              size_t count);

SubnormalStatus subnormal_bf16_from_u64(struct SubnormalEnv *env, uint64_t n, uint16_t *result);

uint16_t subnormal_fast_bf16_from_u64(struct SubnormalEnv *env, uint64_t n);

SubnormalStatus subnormal_batch_bf16_from_u64(struct SubnormalEnv *env,
                                              const uint64_t *n,
                                              uint16_t *results,
                                              size_t count);

SubnormalStatus subnormal_bf16_to_f16(struct SubnormalEnv *env, uint16_t a, uint16_t *result);

uint16_t subnormal_fast_bf16_to_f16(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_to_f16(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_bf16_to_f32(struct SubnormalEnv *env, uint16_t a, uint32_t *result);

uint32_t subnormal_fast_bf16_to_f32(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_to_f32(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            uint32_t *results,
                                            size_t count);

SubnormalStatus subnormal_bf16_to_f64(struct SubnormalEnv *env, uint16_t a, uint64_t *result);

uint64_t subnormal_fast_bf16_to_f64(struct SubnormalEnv *env, uint16_t a);

SubnormalStatus subnormal_batch_bf16_to_f64(struct SubnormalEnv *env,
                                            const uint16_t *a,
                                            uint64_t *results,
                                            size_t count);

SubnormalStatus subnormal_f64_add(struct SubnormalEnv *env,
                                  uint64_t a,
                                  uint64_t b,
                                  uint64_t *result);

uint64_t subnormal_fast_f64_add(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_add(struct SubnormalEnv *env,
                                        const uint64_t *a,
                                        const uint64_t *b,
                                        uint64_t *results,
                                        size_t count);

SubnormalStatus subnormal_f64_sub(struct SubnormalEnv *env,
                                  uint64_t a,
                                  uint64_t b,
                                  uint64_t *result);

uint64_t subnormal_fast_f64_sub(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_sub(struct SubnormalEnv *env,
                                        const uint64_t *a,
                                        const uint64_t *b,
                                        uint64_t *results,
                                        size_t count);

SubnormalStatus subnormal_f64_mul(struct SubnormalEnv *env,
                                  uint64_t a,
                                  uint64_t b,
                                  uint64_t *result);

uint64_t subnormal_fast_f64_mul(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_mul(struct SubnormalEnv *env,
                                        const uint64_t *a,
                                        const uint64_t *b,
                                        uint64_t *results,
                                        size_t count);

SubnormalStatus subnormal_f64_div(struct SubnormalEnv *env,
                                  uint64_t a,
                                  uint64_t b,
                                  uint64_t *result);

uint64_t subnormal_fast_f64_div(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_div(struct SubnormalEnv *env,
                                        const uint64_t *a,
                                        const uint64_t *b,
                                        uint64_t *results,
                                        size_t count);

SubnormalStatus subnormal_f64_mul_add(struct SubnormalEnv *env,
                                      uint64_t a,
                                      uint64_t b,
                                      uint64_t c,
                                      uint64_t *result);

uint64_t subnormal_fast_f64_mul_add(struct SubnormalEnv *env, uint64_t a, uint64_t b, uint64_t c);

SubnormalStatus subnormal_batch_f64_mul_add(struct SubnormalEnv *env,
                                            const uint64_t *a,
                                            const uint64_t *b,
                                            const uint64_t *c,
                                            uint64_t *results,
                                            size_t count);

SubnormalStatus subnormal_f64_sqrt(struct SubnormalEnv *env, uint64_t a, uint64_t *result);

uint64_t subnormal_fast_f64_sqrt(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_sqrt(struct SubnormalEnv *env,
                                         const uint64_t *a,
                                         uint64_t *results,
                                         size_t count);

SubnormalStatus subnormal_f64_remainder(struct SubnormalEnv *env,
                                        uint64_t a,
                                        uint64_t b,
                                        uint64_t *result);

uint64_t subnormal_fast_f64_remainder(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_remainder(struct SubnormalEnv *env,
                                              const uint64_t *a,
                                              const uint64_t *b,
                                              uint64_t *results,
                                              size_t count);

SubnormalStatus subnormal_f64_fmod(struct SubnormalEnv *env,
                                   uint64_t a,
                                   uint64_t b,
                                   uint64_t *result);

uint64_t subnormal_fast_f64_fmod(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_fmod(struct SubnormalEnv *env,
                                         const uint64_t *a,
                                         const uint64_t *b,
                                         uint64_t *results,
                                         size_t count);

SubnormalStatus subnormal_f64_round_to_integral(struct SubnormalEnv *env,
                                                uint64_t a,
                                                uint64_t *result);

uint64_t subnormal_fast_f64_round_to_integral(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_round_to_integral(struct SubnormalEnv *env,
                                                      const uint64_t *a,
                                                      uint64_t *results,
                                                      size_t count);

SubnormalStatus subnormal_f64_round_to_integral_exact(struct SubnormalEnv *env,
                                                      uint64_t a,
                                                      uint64_t *result);

uint64_t subnormal_fast_f64_round_to_integral_exact(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_round_to_integral_exact(struct SubnormalEnv *env,
                                                            const uint64_t *a,
                                                            uint64_t *results,
                                                            size_t count);

SubnormalStatus subnormal_f64_scalbn(struct SubnormalEnv *env,
                                     uint64_t a,
                                     int32_t n,
                                     uint64_t *result);

uint64_t subnormal_fast_f64_scalbn(struct SubnormalEnv *env, uint64_t a, int32_t n);

SubnormalStatus subnormal_batch_f64_scalbn(struct SubnormalEnv *env,
                                           const uint64_t *a,
                                           const int32_t *n,
                                           uint64_t *results,
                                           size_t count);

SubnormalStatus subnormal_f64_logb(struct SubnormalEnv *env, uint64_t a, uint64_t *result);

uint64_t subnormal_fast_f64_logb(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_logb(struct SubnormalEnv *env,
                                         const uint64_t *a,
                                         uint64_t *results,
                                         size_t count);

SubnormalStatus subnormal_f64_next_up(struct SubnormalEnv *env, uint64_t a, uint64_t *result);

uint64_t subnormal_fast_f64_next_up(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_next_up(struct SubnormalEnv *env,
                                            const uint64_t *a,
                                            uint64_t *results,
                                            size_t count);

SubnormalStatus subnormal_f64_next_down(struct SubnormalEnv *env, uint64_t a, uint64_t *result);

uint64_t subnormal_fast_f64_next_down(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_next_down(struct SubnormalEnv *env,
                                              const uint64_t *a,
                                              uint64_t *results,
                                              size_t count);

SubnormalStatus subnormal_f64_sign(struct SubnormalEnv *env, uint64_t a, uint64_t *result);

uint64_t subnormal_fast_f64_sign(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_sign(struct SubnormalEnv *env,
                                         const uint64_t *a,
                                         uint64_t *results,
                                         size_t count);

SubnormalStatus subnormal_f64_saturate(struct SubnormalEnv *env, uint64_t a, uint64_t *result);

uint64_t subnormal_fast_f64_saturate(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_saturate(struct SubnormalEnv *env,
                                             const uint64_t *a,
                                             uint64_t *results,
                                             size_t count);

SubnormalStatus subnormal_f64_eq(struct SubnormalEnv *env, uint64_t a, uint64_t b, bool *result);

bool subnormal_fast_f64_eq(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_eq(struct SubnormalEnv *env,
                                       const uint64_t *a,
                                       const uint64_t *b,
                                       bool *results,
                                       size_t count);

SubnormalStatus subnormal_f64_lt(struct SubnormalEnv *env, uint64_t a, uint64_t b, bool *result);

bool subnormal_fast_f64_lt(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_lt(struct SubnormalEnv *env,
                                       const uint64_t *a,
                                       const uint64_t *b,
                                       bool *results,
                                       size_t count);

SubnormalStatus subnormal_f64_le(struct SubnormalEnv *env, uint64_t a, uint64_t b, bool *result);

bool subnormal_fast_f64_le(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_le(struct SubnormalEnv *env,
                                       const uint64_t *a,
                                       const uint64_t *b,
                                       bool *results,
                                       size_t count);

SubnormalStatus subnormal_f64_eq_signaling(struct SubnormalEnv *env,
                                           uint64_t a,
                                           uint64_t b,
                                           bool *result);

bool subnormal_fast_f64_eq_signaling(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_eq_signaling(struct SubnormalEnv *env,
                                                 const uint64_t *a,
                                                 const uint64_t *b,
                                                 bool *results,
                                                 size_t count);

SubnormalStatus subnormal_f64_lt_quiet(struct SubnormalEnv *env,
                                       uint64_t a,
                                       uint64_t b,
                                       bool *result);

bool subnormal_fast_f64_lt_quiet(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_lt_quiet(struct SubnormalEnv *env,
                                             const uint64_t *a,
                                             const uint64_t *b,
                                             bool *results,
                                             size_t count);

SubnormalStatus subnormal_f64_le_quiet(struct SubnormalEnv *env,
                                       uint64_t a,
                                       uint64_t b,
                                       bool *result);

bool subnormal_fast_f64_le_quiet(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_le_quiet(struct SubnormalEnv *env,
                                             const uint64_t *a,
                                             const uint64_t *b,
                                             bool *results,
                                             size_t count);

SubnormalStatus subnormal_f64_unordered(struct SubnormalEnv *env,
                                        uint64_t a,
                                        uint64_t b,
                                        bool *result);

bool subnormal_fast_f64_unordered(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_unordered(struct SubnormalEnv *env,
                                              const uint64_t *a,
                                              const uint64_t *b,
                                              bool *results,
                                              size_t count);

SubnormalStatus subnormal_f64_min(struct SubnormalEnv *env,
                                  uint64_t a,
                                  uint64_t b,
                                  uint64_t *result);

uint64_t subnormal_fast_f64_min(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_min(struct SubnormalEnv *env,
                                        const uint64_t *a,
                                        const uint64_t *b,
                                        uint64_t *results,
                                        size_t count);

SubnormalStatus subnormal_f64_max(struct SubnormalEnv *env,
                                  uint64_t a,
                                  uint64_t b,
                                  uint64_t *result);

uint64_t subnormal_fast_f64_max(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_max(struct SubnormalEnv *env,
                                        const uint64_t *a,
                                        const uint64_t *b,
                                        uint64_t *results,
                                        size_t count);

SubnormalStatus subnormal_f64_minimum(struct SubnormalEnv *env,
                                      uint64_t a,
                                      uint64_t b,
                                      uint64_t *result);

uint64_t subnormal_fast_f64_minimum(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_minimum(struct SubnormalEnv *env,
                                            const uint64_t *a,
                                            const uint64_t *b,
                                            uint64_t *results,
                                            size_t count);

SubnormalStatus subnormal_f64_maximum(struct SubnormalEnv *env,
                                      uint64_t a,
                                      uint64_t b,
                                      uint64_t *result);

uint64_t subnormal_fast_f64_maximum(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_maximum(struct SubnormalEnv *env,
                                            const uint64_t *a,
                                            const uint64_t *b,
                                            uint64_t *results,
                                            size_t count);

SubnormalStatus subnormal_f64_minimum_magnitude(struct SubnormalEnv *env,
                                                uint64_t a,
                                                uint64_t b,
                                                uint64_t *result);

uint64_t subnormal_fast_f64_minimum_magnitude(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_minimum_magnitude(struct SubnormalEnv *env,
                                                      const uint64_t *a,
                                                      const uint64_t *b,
                                                      uint64_t *results,
                                                      size_t count);

SubnormalStatus subnormal_f64_maximum_magnitude(struct SubnormalEnv *env,
                                                uint64_t a,
                                                uint64_t b,
                                                uint64_t *result);

uint64_t subnormal_fast_f64_maximum_magnitude(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_maximum_magnitude(struct SubnormalEnv *env,
                                                      const uint64_t *a,
                                                      const uint64_t *b,
                                                      uint64_t *results,
                                                      size_t count);

SubnormalStatus subnormal_f64_minimum_number(struct SubnormalEnv *env,
                                             uint64_t a,
                                             uint64_t b,
                                             uint64_t *result);

uint64_t subnormal_fast_f64_minimum_number(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_minimum_number(struct SubnormalEnv *env,
                                                   const uint64_t *a,
                                                   const uint64_t *b,
                                                   uint64_t *results,
                                                   size_t count);

SubnormalStatus subnormal_f64_maximum_number(struct SubnormalEnv *env,
                                             uint64_t a,
                                             uint64_t b,
                                             uint64_t *result);

uint64_t subnormal_fast_f64_maximum_number(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_maximum_number(struct SubnormalEnv *env,
                                                   const uint64_t *a,
                                                   const uint64_t *b,
                                                   uint64_t *results,
                                                   size_t count);

SubnormalStatus subnormal_f64_minimum_number_magnitude(struct SubnormalEnv *env,
                                                       uint64_t a,
                                                       uint64_t b,
                                                       uint64_t *result);

uint64_t subnormal_fast_f64_minimum_number_magnitude(struct SubnormalEnv *env,
                                                     uint64_t a,
                                                     uint64_t b);

SubnormalStatus subnormal_batch_f64_minimum_number_magnitude(struct SubnormalEnv *env,
                                                             const uint64_t *a,
                                                             const uint64_t *b,
                                                             uint64_t *results,
                                                             size_t count);

SubnormalStatus subnormal_f64_maximum_number_magnitude(struct SubnormalEnv *env,
                                                       uint64_t a,
                                                       uint64_t b,
                                                       uint64_t *result);

uint64_t subnormal_fast_f64_maximum_number_magnitude(struct SubnormalEnv *env,
                                                     uint64_t a,
                                                     uint64_t b);

SubnormalStatus subnormal_batch_f64_maximum_number_magnitude(struct SubnormalEnv *env,
                                                             const uint64_t *a,
                                                             const uint64_t *b,
                                                             uint64_t *results,
                                                             size_t count);

SubnormalStatus subnormal_f64_min_num(struct SubnormalEnv *env,
                                      uint64_t a,
                                      uint64_t b,
                                      uint64_t *result);

uint64_t subnormal_fast_f64_min_num(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_min_num(struct SubnormalEnv *env,
                                            const uint64_t *a,
                                            const uint64_t *b,
                                            uint64_t *results,
                                            size_t count);

SubnormalStatus subnormal_f64_max_num(struct SubnormalEnv *env,
                                      uint64_t a,
                                      uint64_t b,
                                      uint64_t *result);

uint64_t subnormal_fast_f64_max_num(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_max_num(struct SubnormalEnv *env,
                                            const uint64_t *a,
                                            const uint64_t *b,
                                            uint64_t *results,
                                            size_t count);

SubnormalStatus subnormal_f64_min_num_magnitude(struct SubnormalEnv *env,
                                                uint64_t a,
                                                uint64_t b,
                                                uint64_t *result);

uint64_t subnormal_fast_f64_min_num_magnitude(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_min_num_magnitude(struct SubnormalEnv *env,
                                                      const uint64_t *a,
                                                      const uint64_t *b,
                                                      uint64_t *results,
                                                      size_t count);

SubnormalStatus subnormal_f64_max_num_magnitude(struct SubnormalEnv *env,
                                                uint64_t a,
                                                uint64_t b,
                                                uint64_t *result);

uint64_t subnormal_fast_f64_max_num_magnitude(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_max_num_magnitude(struct SubnormalEnv *env,
                                                      const uint64_t *a,
                                                      const uint64_t *b,
                                                      uint64_t *results,
                                                      size_t count);

SubnormalStatus subnormal_f64_to_i16(struct SubnormalEnv *env, uint64_t a, int16_t *result);

int16_t subnormal_fast_f64_to_i16(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_to_i16(struct SubnormalEnv *env,
                                           const uint64_t *a,
                                           int16_t *results,
                                           size_t count);

SubnormalStatus subnormal_f64_to_u16(struct SubnormalEnv *env, uint64_t a, uint16_t *result);

uint16_t subnormal_fast_f64_to_u16(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_to_u16(struct SubnormalEnv *env,
                                           const uint64_t *a,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_f64_to_i32(struct SubnormalEnv *env, uint64_t a, int32_t *result);

int32_t subnormal_fast_f64_to_i32(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_to_i32(struct SubnormalEnv *env,
                                           const uint64_t *a,
                                           int32_t *results,
                                           size_t count);

SubnormalStatus subnormal_f64_to_u32(struct SubnormalEnv *env, uint64_t a, uint32_t *result);

uint32_t subnormal_fast_f64_to_u32(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_to_u32(struct SubnormalEnv *env,
                                           const uint64_t *a,
                                           uint32_t *results,
                                           size_t count);

SubnormalStatus subnormal_f64_to_i64(struct SubnormalEnv *env, uint64_t a, int64_t *result);

int64_t subnormal_fast_f64_to_i64(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_to_i64(struct SubnormalEnv *env,
                                           const uint64_t *a,
                                           int64_t *results,
                                           size_t count);

SubnormalStatus subnormal_f64_to_u64(struct SubnormalEnv *env, uint64_t a, uint64_t *result);

uint64_t subnormal_fast_f64_to_u64(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_to_u64(struct SubnormalEnv *env,
                                           const uint64_t *a,
                                           uint64_t *results,
                                           size_t count);

SubnormalStatus subnormal_f64_mul_sub(struct SubnormalEnv *env,
                                      uint64_t a,
                                      uint64_t b,
                                      uint64_t c,
                                      uint64_t *result);

uint64_t subnormal_fast_f64_mul_sub(struct SubnormalEnv *env, uint64_t a, uint64_t b, uint64_t c);

SubnormalStatus subnormal_batch_f64_mul_sub(struct SubnormalEnv *env,
                                            const uint64_t *a,
                                            const uint64_t *b,
                                            const uint64_t *c,
                                            uint64_t *results,
                                            size_t count);

SubnormalStatus subnormal_f64_neg_mul_add(struct SubnormalEnv *env,
                                          uint64_t a,
                                          uint64_t b,
                                          uint64_t c,
                                          uint64_t *result);

uint64_t subnormal_fast_f64_neg_mul_add(struct SubnormalEnv *env,
                                        uint64_t a,
                                        uint64_t b,
                                        uint64_t c);

SubnormalStatus subnormal_batch_f64_neg_mul_add(struct SubnormalEnv *env,
                                                const uint64_t *a,
                                                const uint64_t *b,
                                                const uint64_t *c,
                                                uint64_t *results,
                                                size_t count);

SubnormalStatus subnormal_f64_neg_mul_sub(struct SubnormalEnv *env,
                                          uint64_t a,
                                          uint64_t b,
                                          uint64_t c,
                                          uint64_t *result);

uint64_t subnormal_fast_f64_neg_mul_sub(struct SubnormalEnv *env,
                                        uint64_t a,
                                        uint64_t b,
                                        uint64_t c);

SubnormalStatus subnormal_batch_f64_neg_mul_sub(struct SubnormalEnv *env,
                                                const uint64_t *a,
                                                const uint64_t *b,
                                                const uint64_t *c,
                                                uint64_t *results,
                                                size_t count);

SubnormalStatus subnormal_f64_class_mask(struct SubnormalEnv *env, uint64_t a, uint16_t *result);

uint16_t subnormal_fast_f64_class_mask(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_class_mask(struct SubnormalEnv *env,
                                               const uint64_t *a,
                                               uint16_t *results,
                                               size_t count);

SubnormalStatus subnormal_f64_recip_estimate(struct SubnormalEnv *env,
                                             uint64_t a,
                                             uint64_t *result);

uint64_t subnormal_fast_f64_recip_estimate(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_recip_estimate(struct SubnormalEnv *env,
                                                   const uint64_t *a,
                                                   uint64_t *results,
                                                   size_t count);

SubnormalStatus subnormal_f64_rsqrt_estimate(struct SubnormalEnv *env,
                                             uint64_t a,
                                             uint64_t *result);

uint64_t subnormal_fast_f64_rsqrt_estimate(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_rsqrt_estimate(struct SubnormalEnv *env,
                                                   const uint64_t *a,
                                                   uint64_t *results,
                                                   size_t count);

SubnormalStatus subnormal_f64_recip_step(struct SubnormalEnv *env,
                                         uint64_t a,
                                         uint64_t b,
                                         uint64_t *result);

uint64_t subnormal_fast_f64_recip_step(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_recip_step(struct SubnormalEnv *env,
                                               const uint64_t *a,
                                               const uint64_t *b,
                                               uint64_t *results,
                                               size_t count);

SubnormalStatus subnormal_f64_rsqrt_step(struct SubnormalEnv *env,
                                         uint64_t a,
                                         uint64_t b,
                                         uint64_t *result);

uint64_t subnormal_fast_f64_rsqrt_step(struct SubnormalEnv *env, uint64_t a, uint64_t b);

SubnormalStatus subnormal_batch_f64_rsqrt_step(struct SubnormalEnv *env,
                                               const uint64_t *a,
                                               const uint64_t *b,
                                               uint64_t *results,
                                               size_t count);

SubnormalStatus subnormal_f64_recip_estimate7(struct SubnormalEnv *env,
                                              uint64_t a,
                                              uint64_t *result);

uint64_t subnormal_fast_f64_recip_estimate7(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_recip_estimate7(struct SubnormalEnv *env,
                                                    const uint64_t *a,
                                                    uint64_t *results,
                                                    size_t count);

SubnormalStatus subnormal_f64_rsqrt_estimate7(struct SubnormalEnv *env,
                                              uint64_t a,
                                              uint64_t *result);

uint64_t subnormal_fast_f64_rsqrt_estimate7(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_rsqrt_estimate7(struct SubnormalEnv *env,
                                                    const uint64_t *a,
                                                    uint64_t *results,
                                                    size_t count);

SubnormalStatus subnormal_f64_to_fixed_i16(struct SubnormalEnv *env,
                                           uint64_t a,
                                           int32_t fraction_bits,
                                           int16_t *result);

int16_t subnormal_fast_f64_to_fixed_i16(struct SubnormalEnv *env,
                                        uint64_t a,
                                        int32_t fraction_bits);

SubnormalStatus subnormal_batch_f64_to_fixed_i16(struct SubnormalEnv *env,
                                                 const uint64_t *a,
                                                 const int32_t *fraction_bits,
                                                 int16_t *results,
                                                 size_t count);

SubnormalStatus subnormal_f64_to_fixed_u16(struct SubnormalEnv *env,
                                           uint64_t a,
                                           int32_t fraction_bits,
                                           uint16_t *result);

uint16_t subnormal_fast_f64_to_fixed_u16(struct SubnormalEnv *env,
                                         uint64_t a,
                                         int32_t fraction_bits);

SubnormalStatus subnormal_batch_f64_to_fixed_u16(struct SubnormalEnv *env,
                                                 const uint64_t *a,
                                                 const int32_t *fraction_bits,
                                                 uint16_t *results,
                                                 size_t count);

SubnormalStatus subnormal_f64_to_fixed_i32(struct SubnormalEnv *env,
                                           uint64_t a,
                                           int32_t fraction_bits,
                                           int32_t *result);

int32_t subnormal_fast_f64_to_fixed_i32(struct SubnormalEnv *env,
                                        uint64_t a,
                                        int32_t fraction_bits);

SubnormalStatus subnormal_batch_f64_to_fixed_i32(struct SubnormalEnv *env,
                                                 const uint64_t *a,
                                                 const int32_t *fraction_bits,
                                                 int32_t *results,
                                                 size_t count);

SubnormalStatus subnormal_f64_to_fixed_u32(struct SubnormalEnv *env,
                                           uint64_t a,
                                           int32_t fraction_bits,
                                           uint32_t *result);

uint32_t subnormal_fast_f64_to_fixed_u32(struct SubnormalEnv *env,
                                         uint64_t a,
                                         int32_t fraction_bits);

SubnormalStatus subnormal_batch_f64_to_fixed_u32(struct SubnormalEnv *env,
                                                 const uint64_t *a,
                                                 const int32_t *fraction_bits,
                                                 uint32_t *results,
                                                 size_t count);

SubnormalStatus subnormal_f64_to_fixed_i64(struct SubnormalEnv *env,
                                           uint64_t a,
                                           int32_t fraction_bits,
                                           int64_t *result);

int64_t subnormal_fast_f64_to_fixed_i64(struct SubnormalEnv *env,
                                        uint64_t a,
                                        int32_t fraction_bits);

SubnormalStatus subnormal_batch_f64_to_fixed_i64(struct SubnormalEnv *env,
                                                 const uint64_t *a,
                                                 const int32_t *fraction_bits,
                                                 int64_t *results,
                                                 size_t count);

SubnormalStatus subnormal_f64_to_fixed_u64(struct SubnormalEnv *env,
                                           uint64_t a,
                                           int32_t fraction_bits,
                                           uint64_t *result);

uint64_t subnormal_fast_f64_to_fixed_u64(struct SubnormalEnv *env,
                                         uint64_t a,
                                         int32_t fraction_bits);

SubnormalStatus subnormal_batch_f64_to_fixed_u64(struct SubnormalEnv *env,
                                                 const uint64_t *a,
                                                 const int32_t *fraction_bits,
                                                 uint64_t *results,
                                                 size_t count);

SubnormalStatus subnormal_f64_from_fixed_i64(struct SubnormalEnv *env,
                                             int64_t n,
                                             int32_t fraction_bits,
                                             uint64_t *result);

uint64_t subnormal_fast_f64_from_fixed_i64(struct SubnormalEnv *env,
                                           int64_t n,
                                           int32_t fraction_bits);

SubnormalStatus subnormal_batch_f64_from_fixed_i64(struct SubnormalEnv *env,
                                                   const int64_t *n,
                                                   const int32_t *fraction_bits,
                                                   uint64_t *results,
                                                   size_t count);

SubnormalStatus subnormal_f64_from_fixed_u64(struct SubnormalEnv *env,
                                             uint64_t n,
                                             int32_t fraction_bits,
                                             uint64_t *result);

uint64_t subnormal_fast_f64_from_fixed_u64(struct SubnormalEnv *env,
                                           uint64_t n,
                                           int32_t fraction_bits);

SubnormalStatus subnormal_batch_f64_from_fixed_u64(struct SubnormalEnv *env,
                                                   const uint64_t *n,
                                                   const int32_t *fraction_bits,
                                                   uint64_t *results,
                                                   size_t count);

// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Only a signalling NaN is invalid.
SubnormalStatus subnormal_f64_compare_quiet(struct SubnormalEnv *env,
                                            uint64_t a,
                                            uint64_t b,
                                            int32_t *order);

int32_t subnormal_fast_f64_compare_quiet(struct SubnormalEnv *env, uint64_t a, uint64_t b);

// Gives -1, 0, 1 or `SUBNORMAL_UNORDERED`. Any NaN is invalid.
SubnormalStatus subnormal_f64_compare_signaling(struct SubnormalEnv *env,
                                                uint64_t a,
                                                uint64_t b,
                                                int32_t *order);

int32_t subnormal_fast_f64_compare_signaling(struct SubnormalEnv *env, uint64_t a, uint64_t b);

// Rounds a decimal or a hex float, as a compiler folds a constant. Other text gives
// `SUBNORMAL_ERROR_VALUE`.
SubnormalStatus subnormal_f64_parse(struct SubnormalEnv *env, const char *text, uint64_t *result);

// Splits a number into a fraction of magnitude in [1/2, 1) and a power of two.
SubnormalStatus subnormal_f64_frexp(struct SubnormalEnv *env,
                                    uint64_t a,
                                    uint64_t *fraction,
                                    int32_t *power);

// Splits a number into its fractional and its integral part.
SubnormalStatus subnormal_f64_modf(struct SubnormalEnv *env,
                                   uint64_t a,
                                   uint64_t *fraction,
                                   uint64_t *whole);

// The three arrays must not overlap.
SubnormalStatus subnormal_batch_f64_frexp(struct SubnormalEnv *env,
                                          const uint64_t *a,
                                          uint64_t *fractions,
                                          int32_t *powers,
                                          size_t count);

// The three arrays must not overlap.
SubnormalStatus subnormal_batch_f64_modf(struct SubnormalEnv *env,
                                         const uint64_t *a,
                                         uint64_t *fractions,
                                         uint64_t *wholes,
                                         size_t count);

void subnormal_fast_f64x4_add(struct SubnormalEnv *env,
                              const uint64_t *a,
                              const uint64_t *b,
                              uint64_t *results);

void subnormal_fast_f64x4_sub(struct SubnormalEnv *env,
                              const uint64_t *a,
                              const uint64_t *b,
                              uint64_t *results);

void subnormal_fast_f64x4_mul(struct SubnormalEnv *env,
                              const uint64_t *a,
                              const uint64_t *b,
                              uint64_t *results);

void subnormal_fast_f64x4_div(struct SubnormalEnv *env,
                              const uint64_t *a,
                              const uint64_t *b,
                              uint64_t *results);

void subnormal_fast_f64x4_mul_add(struct SubnormalEnv *env,
                                  const uint64_t *a,
                                  const uint64_t *b,
                                  const uint64_t *c,
                                  uint64_t *results);

void subnormal_fast_f64x4_sqrt(struct SubnormalEnv *env, const uint64_t *a, uint64_t *results);

void subnormal_fast_f64x4_min(struct SubnormalEnv *env,
                              const uint64_t *a,
                              const uint64_t *b,
                              uint64_t *results);

void subnormal_fast_f64x4_max(struct SubnormalEnv *env,
                              const uint64_t *a,
                              const uint64_t *b,
                              uint64_t *results);

SubnormalStatus subnormal_f64_from_i16(struct SubnormalEnv *env, int16_t n, uint64_t *result);

uint64_t subnormal_fast_f64_from_i16(struct SubnormalEnv *env, int16_t n);

SubnormalStatus subnormal_batch_f64_from_i16(struct SubnormalEnv *env,
                                             const int16_t *n,
                                             uint64_t *results,
                                             size_t count);

SubnormalStatus subnormal_f64_from_u16(struct SubnormalEnv *env, uint16_t n, uint64_t *result);

uint64_t subnormal_fast_f64_from_u16(struct SubnormalEnv *env, uint16_t n);

SubnormalStatus subnormal_batch_f64_from_u16(struct SubnormalEnv *env,
                                             const uint16_t *n,
                                             uint64_t *results,
                                             size_t count);

SubnormalStatus subnormal_f64_from_i32(struct SubnormalEnv *env, int32_t n, uint64_t *result);

uint64_t subnormal_fast_f64_from_i32(struct SubnormalEnv *env, int32_t n);

SubnormalStatus subnormal_batch_f64_from_i32(struct SubnormalEnv *env,
                                             const int32_t *n,
                                             uint64_t *results,
                                             size_t count);

SubnormalStatus subnormal_f64_from_u32(struct SubnormalEnv *env, uint32_t n, uint64_t *result);

uint64_t subnormal_fast_f64_from_u32(struct SubnormalEnv *env, uint32_t n);

SubnormalStatus subnormal_batch_f64_from_u32(struct SubnormalEnv *env,
                                             const uint32_t *n,
                                             uint64_t *results,
                                             size_t count);

SubnormalStatus subnormal_f64_from_i64(struct SubnormalEnv *env, int64_t n, uint64_t *result);

uint64_t subnormal_fast_f64_from_i64(struct SubnormalEnv *env, int64_t n);

SubnormalStatus subnormal_batch_f64_from_i64(struct SubnormalEnv *env,
                                             const int64_t *n,
                                             uint64_t *results,
                                             size_t count);

SubnormalStatus subnormal_f64_from_u64(struct SubnormalEnv *env, uint64_t n, uint64_t *result);

uint64_t subnormal_fast_f64_from_u64(struct SubnormalEnv *env, uint64_t n);

SubnormalStatus subnormal_batch_f64_from_u64(struct SubnormalEnv *env,
                                             const uint64_t *n,
                                             uint64_t *results,
                                             size_t count);

SubnormalStatus subnormal_f64_to_f16(struct SubnormalEnv *env, uint64_t a, uint16_t *result);

uint16_t subnormal_fast_f64_to_f16(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_to_f16(struct SubnormalEnv *env,
                                           const uint64_t *a,
                                           uint16_t *results,
                                           size_t count);

SubnormalStatus subnormal_f64_to_bf16(struct SubnormalEnv *env, uint64_t a, uint16_t *result);

uint16_t subnormal_fast_f64_to_bf16(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_to_bf16(struct SubnormalEnv *env,
                                            const uint64_t *a,
                                            uint16_t *results,
                                            size_t count);

SubnormalStatus subnormal_f64_to_f32(struct SubnormalEnv *env, uint64_t a, uint32_t *result);

uint32_t subnormal_fast_f64_to_f32(struct SubnormalEnv *env, uint64_t a);

SubnormalStatus subnormal_batch_f64_to_f32(struct SubnormalEnv *env,
                                           const uint64_t *a,
                                           uint32_t *results,
                                           size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SUBNORMAL_H */
