#version 450
// Kernels of binary64 arithmetic, chosen by a macro. The last word of each input is zero, which no
// compiler can know, so nothing moves out of the loop.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uvec4 inputs[]; };
layout(binding = 1) buffer Outputs { uvec4 outputs[]; };

// A double near a float, with its low word scrambled from another.
uvec2 widen(uint f, uint low) {
    return uvec2(low * 0x9E3779B9u, (f & 0x80000000u) + ((f & 0x7fffffffu) >> 3) + 0x38000000u);
}

void main() {
    uvec4 v = inputs[gl_GlobalInvocationID.x];
    uvec2 p = widen(v.x, v.y), q = widen(v.y, v.z), s = widen(v.z, v.x), digest = uvec2(0);
    for (uint i = 0u; i < 64u + v.w; i++) {
        precise double a = packDouble2x32(p), b = packDouble2x32(q), c = packDouble2x32(s), r;
#if defined(BLOCK)
        // Eight products and eight sums.
        r = ((a * b + b * c) + (a * c + a * a)) + ((b * b + c * c) + ((a + b) * c + a * 0.7500000000000001LF));
#elif defined(DIV)
        r = a / b / c / a / c;
#elif defined(SQRT)
        r = sqrt(sqrt(sqrt(sqrt(abs(a)))));
#elif defined(FMA)
        r = fma(fma(fma(fma(a, b, c), b, a), c, b), a, c);
#elif defined(NBODY)
        // One body's pull on another.
        precise dvec3 d = dvec3(a, b, c) - dvec3(0.3LF, -1.7LF, 2.9LF);
        precise double squared = d.x * d.x + d.y * d.y + d.z * d.z + 1e-3LF;
        precise dvec3 pull = d * (5.97LF / (squared * sqrt(squared)));
        r = pull.x + pull.y + pull.z;
#endif
        digest += unpackDouble2x32(r);
        p += v.w;
        q += v.w;
        s += v.w;
    }
    outputs[gl_GlobalInvocationID.x] = uvec4(digest, 0, 0);
}
