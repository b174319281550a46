/* The main loop of a guest program, which runs real instructions for the tests.
 *
 * Usage: GUEST OPERATION. Standard input is a file of cases, each four 64-bit words: three operands,
 * and the value of the floating-point control register. It gives a 64-bit result and a 64-bit status
 * register on standard output. The exit status is 2 if the CPU has no such operation. */
#include <stddef.h>
#include <stdint.h>
#if __STDC_HOSTED__
#include <string.h>
#include <unistd.h>
#endif

enum { BLOCK = 4096 };
static struct { uint64_t operands[3], control; } cases[BLOCK], *in;
static struct { uint64_t bits, status; } outcomes[BLOCK], *out;

/* Points `in` and `out` at the next case. It exits when there is none. */
static int next(void) {
    static size_t done, count;
    if (done == count) {
        if (write(1, outcomes, count * sizeof *out) != (long)(count * sizeof *out)) _exit(1);
        done = 0;
        if (!(count = read(0, cases, sizeof cases) / sizeof *in)) _exit(0);
    }
    in = &cases[done];
    out = &outcomes[done++];
    return 1;
}

/* If `name` is the operation asked for, runs the statement that follows on every case. */
#define ON(name) if (!strcmp(operation, name)) while (next())

/* The including file defines this, as a list of `ON` statements. */
static void serve(const char *operation);

int main(int argc, char **argv) {
    if (argc == 2) serve(argv[1]);
    return 2;
}
