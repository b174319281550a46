// Variables live through nested loops, a continue, a break and a switch.
// run: 00000100 00000028 3F000000 -> 00000030
// run: 40400000 3F000000 3F000000 -> 3F200000
void test(float a, float b, float c) {
    float s = 0.0;
    for (int i = 0; i < 4; i++) {
        float t = a;
        for (int j = 0; j <= i; j++) {
            if (j == 1) continue;
            t *= c;
            if (t < b) break;
        }
        switch (i) { case 1: s += t; case 2: s += b; break; default: s -= t; }
    }
    put(s);
}
