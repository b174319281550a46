// A compensated sum keeps the term that a plain one loses, subnormal or not.
// run: 3F800000 30800000 00000000 -> 3F800000 30800000
// run: 3F800000 00000007 00000000 -> 3F800000 00000007
void test(float a, float b, float c) {
    float sum = a + b;
    put(sum); put(b - (sum - a));
}
