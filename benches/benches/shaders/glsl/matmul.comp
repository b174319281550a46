#version 450
// The product of two 128 x 128 matrices, one element for each invocation.
layout(local_size_x = 64) in;
const uint SIDE = 128;
layout(binding = 0) readonly buffer Factors { float left[SIDE * SIDE]; float right[SIDE * SIDE]; };
layout(binding = 1) buffer Product { float product[]; };

void main() {
    uint row = gl_GlobalInvocationID.x / SIDE, column = gl_GlobalInvocationID.x % SIDE;
    float sum = 0.0;
    for (uint k = 0; k < SIDE; k++) {
        sum += left[row * SIDE + k] * right[k * SIDE + column];
    }
    product[gl_GlobalInvocationID.x] = sum;
}
