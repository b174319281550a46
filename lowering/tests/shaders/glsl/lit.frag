#version 450
// A little of everything that fragment shaders do.
layout(constant_id = 0) const float GAIN = 1.5;
layout(binding = 0) uniform texture2D albedo;
layout(binding = 1) uniform sampler filtering;
layout(binding = 2) uniform Scene { mat4 view; vec4 lights[2]; int count; };
layout(location = 0) in vec3 position;
layout(location = 1) in mediump vec2 uv;
layout(location = 0) out vec4 color;

float shine(vec3 normal, vec3 light, out float whole) {
    return modf(pow(max(dot(normal, normalize(light)), 0.0), 8.0) * GAIN, whole);
}

void main() {
    vec3 normal = cross(dFdx(position * 2.0), dFdy(position + 1.0));
    color = texture(sampler2D(albedo, filtering), uv * 0.5 + fwidth(uv));
    for (int i = 0; i < count; i++) {
        float whole;
        color.rgb += shine(normal, (view * lights[i]).xyz - position, whole);
        switch (int(whole)) {
            case 0: continue;
            case 7: discard;
            default: color.a = smoothstep(0.1, 0.9, color.a / whole);
        }
    }
}
