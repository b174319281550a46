#version 450
// Lets each sample die away, as the tail of an echo does. A device that flushes subnormals cuts the
// tail off at 1.2e-38; IEEE 754 carries it on to 1.4e-45.
//
// decay.spv is this file after: glslangValidator -V decay.comp -o decay.spv
layout(local_size_x = 64) in;
layout(binding = 0) buffer Samples { float samples[]; };

void main() {
    float level = samples[gl_GlobalInvocationID.x];
    float echo = 0.0;
    for (int step = 0; step < 320; step++) {
        level *= 0.75;
        echo = 0.5 * echo + level;
    }
    samples[gl_GlobalInvocationID.x] = echo;
}
