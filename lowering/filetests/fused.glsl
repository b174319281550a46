// A fused multiply-add rounds once. Through binary64, the first case would round twice.
// run: 97000800 1CFFF001 00010002 -> 00010001
// run: 3F800001 3F800001 BF800002 -> 28800000
void test(float a, float b, float c) {
    put(fma(a, b, c));
}
