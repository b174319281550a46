#version 450
// One expression, evaluated over and over. Define one of ADD, MUL, FMA and BLOCK.
layout(local_size_x = 64) in;
// The fourth word is zero. The compiler cannot know that, so it cannot hoist the work.
layout(binding = 0) readonly buffer Inputs { uvec4 cases[]; };
layout(binding = 1) buffer Outputs { uvec4 digests[]; };

uint evaluate(uvec3 words) {
    float a = uintBitsToFloat(words.x), b = uintBitsToFloat(words.y), c = uintBitsToFloat(words.z);
#if defined(ADD)
    precise float result = a + c;
#elif defined(MUL)
    precise float result = a * b;
#elif defined(FMA)
    precise float result = fma(a, b, c);
#elif defined(BLOCK)
    precise float result =
        ((a * b + b * c) + (a * c + a * a)) + ((b * b + c * c) + ((a + b) * c + a * 0.75000006));
#endif
    return floatBitsToUint(result);
}

#define ONCE digest += evaluate(words.xyz); words.xyz += words.w;

void main() {
    uvec4 words = cases[gl_GlobalInvocationID.x];
    uint digest = 0u;
#ifdef BLOCK
    for (uint i = 0u; i < 128u + words.w; i++) { ONCE }
#else
    for (uint i = 0u; i < 256u + words.w; i++) { ONCE ONCE ONCE ONCE ONCE ONCE ONCE ONCE }
#endif
    digests[gl_GlobalInvocationID.x].x = digest;
}
