#version 450
// A low-pass biquad over 1,024 samples on each of 512 channels. Its poles have radius 0.9, so in
// silence its state falls into the subnormals after about 800 samples.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Dry { float dry[]; };
layout(binding = 1) buffer Wet { float wet[]; };

const uint CHANNELS = 512, SAMPLES = 1024;
const float B0 = 0.0275, B1 = 0.055, B2 = 0.0275, A1 = -1.7, A2 = 0.81;

void main() {
    float first = 0.0, second = 0.0;
    for (uint time = 0; time < SAMPLES; time++) {
        uint at = time * CHANNELS + gl_GlobalInvocationID.x;
        float x = dry[at];
        float y = B0 * x + first;
        first = B1 * x - A1 * y + second;
        second = B2 * x - A2 * y;
        wet[at] = y;
    }
}
