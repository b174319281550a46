#version 450
// Projectiles in gusty air, bouncing on rolling ground. twin.rs is the same simulation in Rust.
// After a change: glslangValidator -V --target-env vulkan1.1 shader.comp -o shader.spv
layout(local_size_x = 64) in;
// For each projectile: the two angles and the speed of its launch.
layout(binding = 0) readonly buffer Launches { float launches[]; };
// For each: its position, its velocity and its heat.
layout(binding = 1) buffer States { float states[]; };

const int STEPS = 64;
const float DT = 0.25, GRAVITY = 9.8125;

void main() {
    uint n = gl_GlobalInvocationID.x;
    vec2 angles = vec2(launches[3 * n], launches[3 * n + 1]), sines = sin(angles), cosines = cos(angles);
    vec3 position = vec3(0.0, 2.0, 0.0);
    vec3 velocity = vec3(cosines.x * cosines.y, sines.y, sines.x * cosines.y) * launches[3 * n + 2];
    float heat = 1.0;

    for (int step = 0; step < STEPS; step++) {
        vec2 waves = sin(position.xz * 0.25);
        vec3 airflow = vec3(tanh(position.y) * 4.0, 0.0, waves.x) - velocity;
        float density = exp(position.y * -0.0078125);
        float drag = density * pow(length(airflow), 0.875) * 0.015625;
        velocity = velocity + (airflow * drag - vec3(0.0, GRAVITY, 0.0)) * DT;
        position = position + velocity * DT;

        vec3 normal = normalize(vec3(waves.x, 4.0, waves.y));
        if (position.y < 0.0 && dot(velocity, normal) < 0.0) velocity = reflect(velocity, normal);
        // This ends among the subnormal numbers.
        heat = heat * 0.21875;
    }

    states[7 * n] = position.x, states[7 * n + 1] = position.y, states[7 * n + 2] = position.z;
    states[7 * n + 3] = velocity.x, states[7 * n + 4] = velocity.y, states[7 * n + 5] = velocity.z;
    states[7 * n + 6] = heat;
}
