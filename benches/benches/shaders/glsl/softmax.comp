#version 450
// The softmax of 256 scores, one row for each invocation.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Scores { float scores[]; };
layout(binding = 1) buffer Weights { float weights[]; };

const uint WIDTH = 256;
const float SHARPNESS = 8.0;

void main() {
    uint start = gl_GlobalInvocationID.x * WIDTH;
    float top = scores[start];
    for (uint i = 1; i < WIDTH; i++) {
        top = max(top, scores[start + i]);
    }
    float total = 0.0;
    for (uint i = 0; i < WIDTH; i++) {
        float weight = exp((scores[start + i] - top) * SHARPNESS);
        weights[start + i] = weight;
        total += weight;
    }
    for (uint i = 0; i < WIDTH; i++) {
        weights[start + i] /= total;
    }
}
