/* The arithmetic through the header: against the FPU, and with every kind of bad argument. */
#include <assert.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <subnormal.h>

#define OK(call) assert((call) == SUBNORMAL_OK)
#define FAILS(error, call) assert((call) == SUBNORMAL_ERROR_##error)

enum { ONE = 0x3F800000, TWO = 0x40000000, QUIET_NAN = 0x7FC00000, COUNT = 2500 };

static float value(uint32_t bits) { return (union { uint32_t bits; float value; }){bits}.value; }
static uint32_t bits_of(float value) { return (union { float value; uint32_t bits; }){value}.bits; }

/* Finite numbers, half of them near the subnormal range. */
static uint32_t draw(void) {
    uint32_t bits = (uint32_t)rand() << 16 ^ (uint32_t)rand();
    return bits & (rand() % 2 ? 0x81FFFFFF : 0xBFFFFFFF);
}

/* The arrays are on the heap, where valgrind sees one byte too many. */
static void match_the_fpu(uint32_t round, int fpu_round) {
    uint32_t *a = malloc(4 * COUNT), *b = malloc(4 * COUNT), *sums = malloc(4 * COUNT), *products = malloc(4 * COUNT);
    for (int i = 0; i < COUNT; i++) products[i] = a[i] = draw(), b[i] = draw();
    SubnormalEnv batch = SUBNORMAL_ENV_INIT;
    batch.round = round;
    SubnormalEnv scalar = batch;
    OK(subnormal_batch_add(&batch, a, b, sums, COUNT));
    OK(subnormal_batch_mul(&batch, products, b, products, COUNT));
    fesetround(fpu_round);
    for (int i = 0; i < COUNT; i++) {
        uint32_t sum, product;
        OK(subnormal_add(&scalar, a[i], b[i], &sum));
        OK(subnormal_mul(&scalar, a[i], b[i], &product));
        assert(sum == bits_of(value(a[i]) + value(b[i])) && sums[i] == sum);
        assert(product == bits_of(value(a[i]) * value(b[i])) && products[i] == product);
    }
    assert(batch.flags == (SUBNORMAL_FLAG_INEXACT | SUBNORMAL_FLAG_UNDERFLOW) && scalar.flags == batch.flags);
    free(a), free(b), free(sums), free(products);
}

/* Expects a result and flags of an operation, under the fields that follow. */
#define GIVES(operation, a, b, result, raised, ...)              \
    do {                                                         \
        SubnormalEnv env = {.size = sizeof env, __VA_ARGS__};    \
        uint32_t bits;                                           \
        OK(subnormal_##operation(&env, a, b, &bits));            \
        assert(bits == (result) && env.flags == (raised));       \
        env = (SubnormalEnv){.size = sizeof env, __VA_ARGS__};   \
        env.host_fpu = 1;                                        \
        bits = subnormal_fast_##operation(&env, a, b);           \
        assert(bits == (result) && env.flags == (raised));       \
    } while (0)

static void each_field_takes_effect(void) {
    enum { ROUNDED = SUBNORMAL_FLAG_INEXACT, TINY = ROUNDED | SUBNORMAL_FLAG_UNDERFLOW, HALF_ULP = 0x33800000 };
    GIVES(add, ONE, HALF_ULP, ONE, ROUNDED, .round = 0);
    GIVES(add, ONE, HALF_ULP, ONE + 1, ROUNDED, .round = SUBNORMAL_ROUND_AWAY);
    GIVES(add, ONE + 1, HALF_ULP, ONE + 1, ROUNDED, .round = SUBNORMAL_ROUND_ODD);
    GIVES(add, ONE, 1, ONE + 1, ROUNDED, .round = SUBNORMAL_ROUND_ODD);
    GIVES(add, 0x7FC00001, 0x7F800002, 0x7FC00001, SUBNORMAL_FLAG_INVALID, .arch = SUBNORMAL_ARCH_X86);
    GIVES(add, 0x7FC00001, 0x7F800002, 0x7FC00002, SUBNORMAL_FLAG_INVALID, .arch = SUBNORMAL_ARCH_ARM);
    GIVES(add, 0x7FC00001, ONE, QUIET_NAN, 0, .arch = SUBNORMAL_ARCH_ARM_DEFAULT_NAN);
    GIVES(add, 0x7F800000, 0xFF800000, 0xFFC00000, SUBNORMAL_FLAG_INVALID, .arch = SUBNORMAL_ARCH_ARM_ALTERNATE);
    GIVES(add, 0x7FC00001, ONE, 0xFFC00000, 0, .arch = SUBNORMAL_ARCH_ARM_ALTERNATE_DEFAULT_NAN);
    GIVES(min, 0x7FC00001, 0x7F800002, 0x7FC00001, SUBNORMAL_FLAG_INVALID, .arch = SUBNORMAL_ARCH_POWERPC);
    GIVES(min, 0x7FC00001, 0x7F800002, 0x7FC00002, SUBNORMAL_FLAG_INVALID, .arch = SUBNORMAL_ARCH_MIPS);
    GIVES(add, QUIET_NAN, ONE, 0x7FBFFFFF, SUBNORMAL_FLAG_INVALID, .arch = SUBNORMAL_ARCH_MIPS_LEGACY);
    GIVES(powf, 0x40C80000, 0x3FC00000, 0x417A0000, 0, .arch = SUBNORMAL_ARCH_X86);
    GIVES(atan2, 0x80000000, 0x80000000, 0xC0490FDA, SUBNORMAL_FLAG_INEXACT, .round = SUBNORMAL_ROUND_UP);
    GIVES(min, QUIET_NAN, ONE, ONE, 0, .arch = SUBNORMAL_ARCH_RISCV);
    GIVES(min, QUIET_NAN, ONE, QUIET_NAN, 0, .arch = SUBNORMAL_ARCH_WASM);
    GIVES(mul, 0x3F7FFFFE, 0x00800001, 0x00800000, TINY, .tininess = SUBNORMAL_TININESS_BEFORE_ROUNDING);
    GIVES(mul, 0x3F7FFFFE, 0x00800001, 0x00800000, ROUNDED, .arch = SUBNORMAL_ARCH_ARM, .tininess = SUBNORMAL_TININESS_AFTER_ROUNDING);
    GIVES(add, 1, 1, 2, SUBNORMAL_FLAG_DENORMAL, .arch = SUBNORMAL_ARCH_X86);
    GIVES(add, 1, 1, 0, 0, .arch = SUBNORMAL_ARCH_X86, .flush = SUBNORMAL_FLUSH_INPUTS);
    GIVES(mul, 0x3F000000, 0x00800000, 0, TINY, .arch = SUBNORMAL_ARCH_X86, .flush = SUBNORMAL_FLUSH_OUTPUTS);
    GIVES(div, ONE, 0, 0x7F800000, SUBNORMAL_FLAG_DIVIDE_BY_ZERO | SUBNORMAL_FLAG_OVERFLOW, .flags = SUBNORMAL_FLAG_OVERFLOW);
    GIVES(add, 0x7F7FFFFF, 0x7F7FFFFF, 0x7F800000, ROUNDED | SUBNORMAL_FLAG_OVERFLOW, .round = 0);
}

static void each_shape_of_function_works(void) {
    SubnormalEnv env = SUBNORMAL_ENV_INIT;
    uint32_t bits, whole, pair[2] = {ONE, bits_of(-12.5f)}, fractions[2], wholes[2];
    int32_t number, powers[2];
    int64_t wide;
    uint16_t halves[2];
    bool truths[2];
    OK(subnormal_mul_add(&env, 0x3F800001, 0x3F800001, 0xBF800002, &bits));
    assert(bits == 0x28800000);
    OK(subnormal_scalbn(&env, ONE, -149, &bits));
    assert(bits == 1);
    OK(subnormal_from_i16(&env, -3, &bits));
    assert(value(bits) == -3);
    OK(subnormal_to_i64(&env, bits_of(-1e12f), &wide));
    assert(wide == (int64_t)-1e12f);
    OK(subnormal_compare_quiet(&env, ONE, TWO, &number));
    assert(number == -1);
    OK(subnormal_compare_signaling(&env, ONE, QUIET_NAN, &number));
    assert(number == SUBNORMAL_UNORDERED && env.flags == SUBNORMAL_FLAG_INVALID);
    OK(subnormal_frexp(&env, pair[1], &bits, &number));
    OK(subnormal_batch_frexp(&env, pair, fractions, powers, 2));
    assert(value(bits) == -12.5f / 16 && number == 4 && fractions[1] == bits && powers[1] == 4);
    OK(subnormal_modf(&env, pair[1], &bits, &whole));
    OK(subnormal_batch_modf(&env, pair, fractions, wholes, 2));
    assert(value(bits) == -0.5f && value(whole) == -12 && fractions[1] == bits && wholes[1] == whole);
    OK(subnormal_batch_to_f16(&env, pair, halves, 2));
    assert(halves[0] == 0x3C00 && halves[1] == 0xCA40);
    OK(subnormal_batch_lt(&env, pair, wholes, truths, 2));
    assert(!truths[0] && truths[1]);
}

static double double_value(uint64_t bits) { return (union { uint64_t bits; double value; }){bits}.value; }
static uint64_t double_bits(double value) { return (union { double value; uint64_t bits; }){value}.bits; }

static void binary64_matches_the_fpu(void) {
    uint64_t *a = malloc(8 * COUNT), *b = malloc(8 * COUNT), *quotients = malloc(8 * COUNT);
    int64_t *integers = malloc(8 * COUNT);
    for (int i = 0; i < COUNT; i++) {
        quotients[i] = a[i] = (uint64_t)draw() << 32 | draw();
        b[i] = double_bits(1 + rand() / 7.0);
    }
    SubnormalEnv env = SUBNORMAL_ENV_INIT;
    OK(subnormal_batch_f64_div(&env, quotients, b, quotients, COUNT));
    OK(subnormal_batch_f64_to_i64(&env, b, integers, COUNT));
    for (int i = 0; i < COUNT; i++) {
        uint64_t product, root;
        uint32_t narrowed;
        double x = double_value(a[i]), y = double_value(b[i]);
        OK(subnormal_f64_mul(&env, a[i], b[i], &product));
        OK(subnormal_f64_sqrt(&env, b[i], &root));
        OK(subnormal_f64_to_f32(&env, a[i], &narrowed));
        assert(product == double_bits(x * y) && root == double_bits(sqrt(y)) && narrowed == bits_of((float)x));
        assert(quotients[i] == double_bits(x / y) && integers[i] == llrint(y));
    }
    free(a), free(b), free(quotients), free(integers);
}

static void the_short_formats_have_their_own_functions(void) {
    SubnormalEnv env = SUBNORMAL_ENV_INIT;
    uint16_t bits, lanes[2] = {0x3C00, 0x0001};
    uint64_t wide[2];
    int32_t power;
    OK(subnormal_f16_mul_add(&env, 0x3C01, 0x3E00, 0x8001, &bits));
    assert(bits == 0x3E01);
    OK(subnormal_bf16_div(&env, 0x3F80, 0x4040, &bits));
    assert(bits == 0x3EAB);
    OK(subnormal_bf16_to_f16(&env, 0x3FC0, &bits));
    assert(bits == 0x3E00);
    OK(subnormal_bf16_from_u64(&env, UINT64_MAX, &bits));
    assert(bits == 0x5F80);
    OK(subnormal_f16_frexp(&env, 0x0001, &bits, &power));
    assert(bits == 0x3800 && power == -23);
    OK(subnormal_batch_f16_to_f64(&env, lanes, wide, 2));
    assert(double_value(wide[0]) == 1 && double_value(wide[1]) == 0x1p-24);
    env.flush = SUBNORMAL_FLUSH_INPUTS | SUBNORMAL_FLUSH_OUTPUTS;
    OK(subnormal_batch_f16_add(&env, lanes, lanes, lanes, 2));
    assert(lanes[0] == 0x4000 && lanes[1] == 2);
    env.flush = SUBNORMAL_FLUSH_HALF;
    OK(subnormal_batch_f16_add(&env, lanes, lanes, lanes, 2));
    assert(lanes[0] == 0x4400 && lanes[1] == 0);
}

static void the_fast_forms_return_their_results(void) {
    SubnormalEnv env = SUBNORMAL_ENV_INIT;
    assert(subnormal_fast_f64_sqrt(&env, double_bits(2.25)) == double_bits(1.5));
    assert(subnormal_fast_f16_from_i32(&env, -2) == 0xC000 && subnormal_fast_to_i16(&env, bits_of(-3)) == -3);
    assert(subnormal_fast_lt(&env, ONE, TWO) && subnormal_fast_compare_quiet(&env, TWO, ONE) == 1);
    assert(env.flags == 0);

    uint32_t singles[4] = {ONE, TWO, 2, bits_of(-6)}, divisors[4] = {TWO, 0, TWO, bits_of(3)};
    subnormal_fast_f32x4_div(&env, singles, divisors, singles);
    assert(memcmp(singles, (uint32_t[]){bits_of(0.5f), 0x7F800000, 1, bits_of(-2)}, sizeof singles) == 0);
    assert(env.flags == SUBNORMAL_FLAG_DIVIDE_BY_ZERO);
    uint64_t doubles[4] = {double_bits(1), double_bits(2), double_bits(3), double_bits(4)}, out[4];
    subnormal_fast_f64x4_mul_add(&env, doubles, doubles, doubles, out);
    for (int i = 0; i < 4; i++) assert(double_value(out[i]) == (i + 1) * (i + 2));

    env = (SubnormalEnv){.size = sizeof env, .arch = 99, .round = 99, .tininess = 99, .host_fpu = 99};
    FAILS(VALUE, subnormal_env_check(&env));
    assert(subnormal_fast_div(&env, ONE, bits_of(3)) == 0x3EAAAAAB && subnormal_fast_div(&env, 0, 0) == QUIET_NAN);
}

static void registers_and_text_are_read(void) {
    SubnormalEnv env = SUBNORMAL_ENV_INIT;
    uint32_t control, flags, bits;
    env.host_fpu = 1;
    OK(subnormal_env_from_mxcsr(&env, 0xFF81));
    assert(env.arch == SUBNORMAL_ARCH_X86 && env.round == SUBNORMAL_ROUND_ZERO && env.host_fpu == 1);
    assert(env.flush == SUBNORMAL_FLUSH_OUTPUTS && env.flags == SUBNORMAL_FLAG_INVALID);
    OK(subnormal_parse(&env, "0.1", &bits));
    OK(subnormal_env_to_mxcsr(&env, &control));
    assert(bits == 0x3DCCCCCC && control == 0xFFA1);
    FAILS(VALUE, subnormal_parse(&env, "0.1 or so", &bits));
    FAILS(POINTER, subnormal_parse(&env, NULL, &bits));
    FAILS(VALUE, subnormal_env_to_fcsr(&env, &control));

    OK(subnormal_env_from_fpcr(&env, 0x03480000, 0x80));
    assert(env.arch == SUBNORMAL_ARCH_ARM_DEFAULT_NAN && env.round == SUBNORMAL_ROUND_UP && env.flush == 7);
    OK(subnormal_env_to_fpcr(&env, &control, &flags));
    assert(control == 0x03480000 && flags == 0x80 && env.flags == SUBNORMAL_FLAG_DENORMAL);
    FAILS(POINTER, subnormal_env_to_fpcr(&env, &control, NULL));

    OK(subnormal_env_from_fcsr(&env, 0x81));
    FAILS(VALUE, subnormal_env_from_fcsr(&env, 0xA0));
    OK(subnormal_env_to_fcsr(&env, &control));
    assert(env.arch == SUBNORMAL_ARCH_RISCV && env.round == SUBNORMAL_ROUND_AWAY && control == 0x81);
}

/* It ends before `host_fpu`. On the heap, valgrind sees any access beyond that. */
static void an_environment_of_the_first_header_still_works(void) {
    uint32_t *env = calloc(6, sizeof *env), bits;
    env[0] = 6 * sizeof *env;
    env[2] = SUBNORMAL_ROUND_ZERO;
    OK(subnormal_div((SubnormalEnv *)env, ONE, bits_of(3), &bits));
    assert(bits == 0x3EAAAAAA && env[5] == SUBNORMAL_FLAG_INEXACT);
    free(env);
}

static void bad_arguments_give_codes_and_change_nothing(void) {
    SubnormalEnv env = SUBNORMAL_ENV_INIT;
    uint32_t a[4] = {ONE, ONE, ONE, ONE}, out[4] = {7, 7, 7, 7};
    FAILS(POINTER, subnormal_div(NULL, ONE, 0, out));
    FAILS(POINTER, subnormal_div(&env, ONE, 0, NULL));
    FAILS(POINTER, subnormal_compare_signaling(&env, QUIET_NAN, 0, NULL));
    FAILS(POINTER, subnormal_frexp(&env, 0x7F800001, out, NULL));
    FAILS(POINTER, subnormal_batch_add(NULL, a, a, out, 4));
    FAILS(POINTER, subnormal_batch_add(&env, a, NULL, out, 4));
    FAILS(POINTER, subnormal_batch_add(&env, a, a, NULL, 4));
    FAILS(POINTER, subnormal_batch_add(&env, a, (uint32_t *)((char *)a + 1), out, 2));
    FAILS(POINTER, subnormal_batch_add(&env, a, out, out + 1, 3));
    FAILS(POINTER, subnormal_batch_to_f16(&env, out, (uint16_t *)out, 4));
    FAILS(POINTER, subnormal_batch_modf(&env, a, out, out, 4));
    FAILS(SIZE, subnormal_batch_add(&env, a, a, out, (size_t)-1));
    OK(subnormal_batch_add(&env, NULL, NULL, NULL, 0));
    OK(subnormal_batch_modf(&env, NULL, NULL, NULL, 0));
    FAILS(SIZE, subnormal_sqrt(&(SubnormalEnv){.size = 0}, ONE, out));
    FAILS(SIZE, subnormal_sqrt(&(SubnormalEnv){.size = 0xDEADBEEF}, ONE, out));
    FAILS(VALUE, subnormal_sqrt(&(SubnormalEnv){.size = sizeof env, .arch = SUBNORMAL_ARCH_MIPS_LEGACY + 1}, ONE, out));
    FAILS(VALUE, subnormal_sqrt(&(SubnormalEnv){.size = sizeof env, .round = 7}, ONE, out));
    FAILS(VALUE, subnormal_sqrt(&(SubnormalEnv){.size = sizeof env, .tininess = 3}, ONE, out));
    FAILS(VALUE, subnormal_sqrt(&(SubnormalEnv){.size = sizeof env, .flush = 8}, ONE, out));
    FAILS(VALUE, subnormal_sqrt(&(SubnormalEnv){.size = sizeof env, .host_fpu = 2}, ONE, out));
    FAILS(POINTER, subnormal_env_check(NULL));
    OK(subnormal_env_check(&env));
    assert(env.flags == 0 && memcmp(out, (uint32_t[]){7, 7, 7, 7}, sizeof out) == 0);
}

/* valgrind's FPU ignores the directed modes, so they are compared only when there is an argument. */
int main(int argc, char **argv) {
    (void)argv;
    each_field_takes_effect();
    each_shape_of_function_works();
    the_short_formats_have_their_own_functions();
    binary64_matches_the_fpu();
    the_fast_forms_return_their_results();
    an_environment_of_the_first_header_still_works();
    registers_and_text_are_read();
    bad_arguments_give_codes_and_change_nothing();
    match_the_fpu(SUBNORMAL_ROUND_NEAREST, FE_TONEAREST);
    if (argc > 1) {
        match_the_fpu(SUBNORMAL_ROUND_ZERO, FE_TOWARDZERO);
        match_the_fpu(SUBNORMAL_ROUND_DOWN, FE_DOWNWARD);
        match_the_fpu(SUBNORMAL_ROUND_UP, FE_UPWARD);
    }
    return 0;
}
