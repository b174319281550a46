#version 450
// Rays marched through a 256 x 256 view of a sphere, a box and a floor, each until it arrives.
layout(binding = 0) readonly buffer Scene { vec4 sphere; vec4 box; };
layout(location = 0) out uvec4 pixel;

const float ARRIVED = 1e-5, HORIZON = 20.0;

void main() {
    vec3 ray = normalize(vec3(gl_FragCoord.xy / 128.0 - 1.0, 1.5));
    float travelled = 0.0;
    for (int i = 0; i < 32; i++) {
        vec3 at = vec3(0.0, 0.0, -4.0) + ray * travelled;
        float toSphere = length(at - sphere.xyz) - 0.8;
        float toBox = length(max(abs(at - box.xyz) - 0.5, 0.0));
        float gap = min(min(toSphere, toBox), at.y + 2.0);
        if (gap < ARRIVED || travelled > HORIZON) {
            break;
        }
        travelled += gap;
    }
    pixel = floatBitsToUint(vec4(vec3(min(travelled / HORIZON, 1.0)), 1.0));
}
