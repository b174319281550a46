// Square roots are correctly rounded, of subnormals too.
// run: 00000002 007FFFFF 40000000 -> 1A800000 1FFFFFFF 3FB504F3
void test(float a, float b, float c) {
    put(sqrt(vec3(a, b, c)));
}
