// Rounding toward zero never overflows, and drops a tiny term of the other sign.
// options: round=zero
// run: 3F800000 B0000000 3F800001 -> 3F7FFFFF 3F800001
// run: 7F7FFFFF 7F7FFFFF 3F000000 -> 7F7FFFFF 7EFFFFFF
void test(float a, float b, float c) {
    put(a + b); put(a * c);
}
