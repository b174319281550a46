// Two variables trade values in each turn of a loop that is unrolled.
// run: 00000040 00000080 3F000000 -> 00000178 000001EC
// run: 3F800000 40000000 3E99999A -> 4053222A 4085884D
void test(float a, float b, float c) {
    float x = a, y = b;
    for (int i = 0; i < 6; i++) { float t = x; x = y; y = t + y * c; }
    put(x); put(y);
}
