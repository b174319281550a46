// Under flush a subnormal constant is zero, so it is no lower bound for a maximum.
// options: denorm=flush
// run: 20725836 00000000 00000000 -> 20725836 00000000
// run: 00000000 00000000 00000005 -> 00000000 00000000
void test(float a, float b, float c) {
    put(sqrt(a * a + max(b, 1e-40)));
    put(max(b, 1e-40) + c);
}
