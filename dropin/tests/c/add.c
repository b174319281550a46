/* Adds two numbers, unless it is built with NOTHING to measure what that costs. */

#include "softfloat.h"

int main(int count, char **arguments) {
    float32_t number = {(uint32_t)count};
    (void)arguments;
#ifndef NOTHING
    number = f32_add(number, number);
#endif
    return number.v != 2;
}
