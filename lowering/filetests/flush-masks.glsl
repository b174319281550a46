// At vulkan accuracy results flush, even where a compiler folds them, and moves do not.
// options: denorm=flush accuracy=vulkan
// run: 00000005 00800001 00800000 -> 00000000 00000000 00000000 00000005
void test(float a, float b, float c) {
    float one = 1.0;
    put(a * one); put(abs(a)); put(b - c); put(a);
}
