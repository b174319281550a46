// Flushing replaces subnormal operands and results with zeros of the same sign.
// options: denorm=flush
// run: 00800001 80800000 80000005 -> 00000000 80000000 00000000
void test(float a, float b, float c) {
    put(a + b); put(b * 0.5); put(-c);
}
