#version 450
// Particles that fall through air, and bounce off a floor and two walls.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Before { vec4 before[]; };
layout(binding = 1) writeonly buffer After { vec4 after[]; };

const float STEP = 0.01, DRAG = 0.1, RESTITUTION = 0.7;

void main() {
    uint index = gl_GlobalInvocationID.x;
    vec2 position = before[index].xy, velocity = before[index].zw;
    for (int i = 0; i < 64; i++) {
        velocity += (vec2(0.0, -9.81) - DRAG * length(velocity) * velocity) * STEP;
        position += velocity * STEP;
        if (position.y < -1.0 && velocity.y < 0.0) {
            velocity.y *= -RESTITUTION;
        }
        if (abs(position.x) > 1.0) {
            velocity.x = -sign(position.x) * abs(velocity.x);
        }
    }
    after[index] = vec4(position, velocity);
}
