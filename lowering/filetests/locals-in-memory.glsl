// A variable that is indexed at run time, or passed by reference, stays in memory.
// run: 00000006 00000008 3F000000 -> 00000006 00000004 0000000B
// run: 00000008 00000006 3F000000 -> 00000004 00000006 0000000A
void add(inout float x, float y) { x += y; }

void test(float a, float b, float c) {
    vec2 v = vec2(a, b);
    v[int(a < b)] *= c;
    float x = a * c;
    add(x, b);
    put(v); put(x);
}
