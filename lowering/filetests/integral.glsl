// A subnormal rounds away from zero where the direction says so.
// run: 00000001 80000001 80000005 -> 3F800000 BF800000 3F800000
void test(float a, float b, float c) {
    put(ceil(a)); put(floor(b)); put(fract(c));
}
