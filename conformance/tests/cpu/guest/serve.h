/* The main loop of a guest program, which runs real instructions for the tests.
 *
 * Usage: GUEST OPERATION CONTROL. The including file defines `run`, and CONTROL is the value of
 * its floating-point control register. Each three 64-bit operands on standard input give a 64-bit
 * result and a 64-bit status register on standard output. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t bits, status;
} outcome;

/* Runs one case, and exits with status 2 if the operation is unknown. */
static outcome run(const char *operation, uint64_t control, const uint64_t operands[3]);

/* Comparing names for every case would take longer than the instructions. */
#define IS(name)                                                                                   \
    ({                                                                                             \
        static int known = -1;                                                                     \
        known < 0 ? known = !strcmp(operation, name) : known;                                      \
    })

int main(int argc, char **argv) {
    enum { BLOCK = 4096 };
    static uint64_t cases[BLOCK][3];
    static outcome outcomes[BLOCK];
    if (argc != 3) return 2;
    uint64_t control = strtoull(argv[2], NULL, 10);
    for (size_t count; (count = fread(cases, sizeof cases[0], BLOCK, stdin));) {
        for (size_t i = 0; i < count; i++) outcomes[i] = run(argv[1], control, cases[i]);
        fwrite(outcomes, sizeof outcomes[0], count, stdout);
    }
    return 0;
}
