#version 450
// A vertex stage's work: positions and normals skinned to four bones, and projected.
layout(local_size_x = 64) in;
struct Vertex { vec4 position; vec4 normal; vec4 weights; };
layout(binding = 0) readonly buffer Mesh { mat4 projection; mat4 bones[4]; Vertex vertices[]; };
layout(binding = 1) writeonly buffer Screen { vec4 screen[]; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    Vertex vertex = vertices[index];
    vec4 w = vertex.weights;
    mat4 skin = w.x * bones[0] + w.y * bones[1] + w.z * bones[2] + w.w * bones[3];
    screen[2 * index] = projection * (skin * vec4(vertex.position.xyz, 1.0));
    screen[2 * index + 1] = vec4(normalize(mat3(skin) * vertex.normal.xyz), 0.0);
}
