// Dot and cross products round each step, from left to right.
// run: 1E3CE508 1F000000 9E800001 -> 80028636 0000F394 800516C2 800979CA
void test(float a, float b, float c) {
    vec3 u = vec3(a, b, c), v = u.yzx;
    put(dot(u, v)); put(cross(u, v));
}
