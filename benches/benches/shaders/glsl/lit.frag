#version 450
// A rippled 256 x 256 surface under four point lights: Blinn-Phong, tone mapping and gamma.
struct Light { vec4 position; vec4 color; };
layout(binding = 0) readonly buffer Scene { vec4 albedo; Light lights[4]; };
layout(location = 0) out uvec4 pixel;

const vec3 EYE = vec3(0.0, 0.0, 3.0);
const float AMBIENT = 0.03, SHININESS = 32.0;

void main() {
    vec2 uv = gl_FragCoord.xy / 128.0 - 1.0;
    vec3 position = vec3(uv, 0.0);
    vec3 normal = normalize(vec3(0.3 * sin(uv * 9.0), 1.0));
    vec3 view = normalize(EYE - position);
    vec3 radiance = AMBIENT * abs(albedo.rgb);
    for (int i = 0; i < 4; i++) {
        vec3 toward = lights[i].position.xyz + vec3(0.0, 0.0, 2.0) - position;
        float range = length(toward);
        vec3 light = toward / range;
        float diffuse = max(dot(normal, light), 0.0);
        float specular = pow(max(dot(normal, normalize(light + view)), 0.0), SHININESS);
        float attenuation = 1.0 / (1.0 + 0.1 * range * range);
        radiance += (abs(albedo.rgb) * diffuse + specular) * abs(lights[i].color.rgb) * attenuation;
    }
    vec3 color = pow(radiance / (radiance + 1.0), vec3(1.0 / 2.2));
    pixel = floatBitsToUint(vec4(color, 1.0));
}
