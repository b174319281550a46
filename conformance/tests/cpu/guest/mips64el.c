/* MIPS64's instructions, of Release 6 or before. The operands are in f0 to f2, and the first is in
 * register 12 too. The two releases need different C libraries, so this has the little that it uses. */

static long system_call(long number, long first, const void *second, long third) {
    register long v0 __asm__("$2") = number, a0 __asm__("$4") = first;
    register long a1 __asm__("$5") = (long)second, a2 __asm__("$6") = third;
    __asm__ volatile("syscall" : "+r"(v0) : "r"(a0), "r"(a1), "r"(a2) : "$3", "$7", "memory");
    return v0;
}
#define read(file, bytes, count) system_call(5000, file, bytes, count)
#define write(file, bytes, count) system_call(5001, file, bytes, count)
#define _exit(status) system_call(5058, status, 0, 0)

static int strcmp(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a - *b;
}

#include "serve.h"

/* The stack starts with the number of arguments, and then the arguments. */
void start(long *stack) { _exit(main(stack[0], (char **)(stack + 1))); }
__asm__(".text; .globl __start; __start: move $4, $sp; jal start; nop");

/* Runs code that leaves its result in register 12, or in f0. */
#define INTEGER(code)                                                                              \
    __asm__ volatile("ctc1 %2, $31; ld $12, 0(%3)\n"                                               \
                     "ldc1 $f0, 0(%3); ldc1 $f1, 8(%3); ldc1 $f2, 16(%3)\n" code "\n"              \
                     "move %0, $12; cfc1 %1, $31"                                                  \
                     : "=r"(out->bits), "=r"(out->status)                                          \
                     : "r"(in->control), "r"(in->operands)                                         \
                     : "$12", "$f0", "$f1", "$f2", "memory");
#define FLOAT(code) INTEGER(code "; dmfc1 $12, $f0")

#if __mips_isa_rev < 6
#define COMPARE(old, new, x) INTEGER("c." old "." x " $f0, $f1; li $12, 1; movf $12, $0, $fcc0")
#define RELEASE_6(f, x)
#else
#define COMPARE(old, new, x) INTEGER("cmp." new "." x " $f0, $f0, $f1; mfc1 $12, $f0; andi $12, 1")
#define RELEASE_6(f, x)                                                                            \
    ON(f "_mulAdd") FLOAT("maddf." x " $f2, $f0, $f1; mov.d $f0, $f2")                             \
    ON(f "_negMulAdd") FLOAT("msubf." x " $f2, $f0, $f1; mov.d $f0, $f2")                          \
    ON(f "_roundToIntExact") FLOAT("rint." x " $f0, $f0")                                          \
    ON(f "_min") FLOAT("min." x " $f0, $f0, $f1")                                                  \
    ON(f "_max") FLOAT("max." x " $f0, $f0, $f1")                                                  \
    ON(f "_minNum") FLOAT("min." x " $f0, $f0, $f1")                                               \
    ON(f "_maxNum") FLOAT("max." x " $f0, $f0, $f1")                                               \
    ON(f "_minNumMag") FLOAT("mina." x " $f0, $f0, $f1")                                           \
    ON(f "_maxNumMag") FLOAT("maxa." x " $f0, $f0, $f1")
#endif

/* The instructions of the format `f`, which end in `x`. */
#define FORMAT(f, x)                                                                               \
    ON(f "_add") FLOAT("add." x " $f0, $f0, $f1")                                                  \
    ON(f "_sub") FLOAT("sub." x " $f0, $f0, $f1")                                                  \
    ON(f "_mul") FLOAT("mul." x " $f0, $f0, $f1")                                                  \
    ON(f "_div") FLOAT("div." x " $f0, $f0, $f1")                                                  \
    ON(f "_sqrt") FLOAT("sqrt." x " $f0, $f0")                                                     \
    ON(f "_eq") COMPARE("eq", "eq", x)                                                             \
    ON(f "_lt") COMPARE("lt", "slt", x)                                                            \
    ON(f "_le") COMPARE("le", "sle", x)                                                            \
    ON(f "_eq_signaling") COMPARE("seq", "seq", x)                                                 \
    ON(f "_lt_quiet") COMPARE("olt", "lt", x)                                                      \
    ON(f "_le_quiet") COMPARE("ole", "le", x)                                                      \
    ON(f "_unordered") COMPARE("un", "un", x)                                                      \
    ON(f "_to_i32") FLOAT("cvt.w." x " $f0, $f0")                                                  \
    ON(f "_to_i64") FLOAT("cvt.l." x " $f0, $f0")                                                  \
    ON("i32_to_" f) FLOAT("cvt." x ".w $f0, $f0")                                                  \
    ON("i64_to_" f) FLOAT("cvt." x ".l $f0, $f0")                                                  \
    RELEASE_6(f, x)

static void serve(const char *operation) {
    FORMAT("f32", "s")
    FORMAT("f64", "d")
    ON("f32_to_f64") FLOAT("cvt.d.s $f0, $f0")
    ON("f64_to_f32") FLOAT("cvt.s.d $f0, $f0")
}
