#version 450
#extension GL_EXT_spirv_intrinsics : require

#ifdef PRESERVE
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4464], 4459, 64);
#endif

layout(constant_id = 3) const double SCALE = 1.0LF;
layout(binding = 0) buffer Numbers { double numbers[]; };

void main() {
    precise double x = numbers[gl_GlobalInvocationID.x];
    precise double result = x * SCALE + x;
    numbers[gl_GlobalInvocationID.x] = result;
}
