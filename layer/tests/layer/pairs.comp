#version 450
#extension GL_EXT_spirv_intrinsics : require
#extension GL_EXT_shader_atomic_float : enable

#ifdef MODE
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [CAPABILITY], MODE, 32);
#endif

#ifdef RELAXED
precision mediump float;
#endif

layout(binding = 0) buffer Numbers { float numbers[]; };
#ifdef IMAGE
layout(binding = 1, r32f) uniform image2D totals;
#endif

void main() {
    uint first = 2 * gl_GlobalInvocationID.x;
    float a = numbers[first], b = numbers[first + 1];
#ifdef SWAP
    numbers[first] = b;
    numbers[first + 1] = a;
#else
    numbers[first] = a + b;
    numbers[first + 1] = a * b;
#endif
#ifdef ATOMIC
    // The first word is this invocation's own, so no other can race for it.
    if (first == 0) atomicAdd(numbers[0], a);
#endif
#ifdef IMAGE
    imageAtomicAdd(totals, ivec2(0), a);
#endif
}
