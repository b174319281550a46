// Components of vector and matrix variables are stored one at a time.
// run: 0000000C 00000008 3F000000 -> 00000010 00000004 3F000000 00000008 0000000C
// run: 00000004 00000008 3F000000 -> 00000004 00000004 3F000000 00000002 00000004
void test(float a, float b, float c) {
    vec3 v;
    v.x = a; v.z = c; v.y = b * v.z;
    if (a > b) v.x += v.y;
    mat2 m = mat2(a, b, b, a);
    m[1][0] = v.x * c;
    put(v); put(m[1]);
}
