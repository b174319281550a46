#version 450
// One step of 1,024 bodies under gravity. Each has a position and mass, then a velocity.
layout(local_size_x = 64) in;
struct Body { vec4 position; vec4 velocity; };
layout(binding = 0) readonly buffer Before { Body before[]; };
layout(binding = 1) buffer After { Body after[]; };

const uint BODIES = 1024;
const float STEP = 0.01, SOFTENING = 0.05;

void main() {
    Body body = before[gl_GlobalInvocationID.x];
    vec3 acceleration = vec3(0.0);
    for (uint other = 0; other < BODIES; other++) {
        vec4 source = before[other].position;
        vec3 offset = source.xyz - body.position.xyz;
        float closeness = inversesqrt(dot(offset, offset) + SOFTENING);
        acceleration += offset * (source.w * closeness * closeness * closeness);
    }
    body.velocity.xyz += acceleration * STEP;
    body.position.xyz += body.velocity.xyz * STEP;
    after[gl_GlobalInvocationID.x] = body;
}
