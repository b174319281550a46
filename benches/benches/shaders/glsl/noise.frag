#version 450
// Clouds on a 256 x 256 sky: five octaves of value noise.
layout(binding = 0) readonly buffer Scene { vec4 wind; };
layout(location = 0) out uvec4 pixel;

float lattice(vec2 corner) {
    uvec2 cell = uvec2(ivec2(corner)) * uvec2(2654435761u, 2246822519u);
    return float((cell.x ^ cell.y) * 3266489917u >> 8) / 16777216.0;
}

float noise(vec2 at) {
    vec2 corner = floor(at), blend = smoothstep(0.0, 1.0, fract(at));
    float below = mix(lattice(corner), lattice(corner + vec2(1.0, 0.0)), blend.x);
    float above = mix(lattice(corner + vec2(0.0, 1.0)), lattice(corner + 1.0), blend.x);
    return mix(below, above, blend.y);
}

void main() {
    vec2 at = gl_FragCoord.xy / 37.0 + wind.xy;
    float density = 0.0, weight = 0.5;
    for (int octave = 0; octave < 5; octave++) {
        density += weight * noise(at);
        at = at * 2.03 + wind.zw;
        weight *= 0.5;
    }
    vec3 color = mix(vec3(0.3, 0.5, 0.9), vec3(1.0), clamp(density * 2.0 - 0.6, 0.0, 1.0));
    pixel = floatBitsToUint(vec4(color, 1.0));
}
