#version 450
// A filter over 4,096 samples. Its length is known only at run time, so its loop cannot be unrolled.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Signal { float samples[]; };
layout(binding = 1) buffer Filtered { float filtered[]; };

const uint OUTPUTS = 4096;

void main() {
    uint at = gl_GlobalInvocationID.x, taps = (samples.length() - OUTPUTS) / 2;
    float sum = 0.0;
    for (uint tap = 0; tap < taps; tap++) {
        sum += samples[at + tap] * samples[OUTPUTS + taps + tap];
    }
    filtered[at] = sum;
}
