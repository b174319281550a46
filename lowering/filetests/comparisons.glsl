// Subnormals compare as numbers, and the two zeros as equal.
// run: 00000001 00000002 00000000 -> 3F800000 00000000 3F800000
// run: 80000000 00000000 80000001 -> 00000000 3F800000 3F800000
void test(float a, float b, float c) {
    put(float(a < b)); put(float(a == b)); put(float(a > c));
}
