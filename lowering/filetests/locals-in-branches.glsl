// Variables that each side of a branch stores meet again in phis.
// run: 00000006 00000008 3F000000 -> 00000003 00000008
// run: 00000008 00000006 3F000000 -> 0000000B 00000003
void test(float a, float b, float c) {
    float x = a, y = b;
    if (a < b) { x *= c; } else { y *= c; x += y; }
    put(x); put(y);
}
