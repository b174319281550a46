// The Mandelbrot set in doubles, which WebGPU does not have.
// `subnormal lower mandelbrot.wgsl -o lowered.wgsl` makes it a shader that any browser takes.
enable wgpu_f64;
alias real = f64;

struct View {
    centre: vec2<real>,
    // The distance between two pixels.
    step: real,
}

override width = 256u;
override height = 256u;
override most_turns = 1000u;

@group(0) @binding(0) var<uniform> view: View;
// For each pixel, how many turns its point takes to escape.
@group(0) @binding(1) var<storage, read_write> turns: array<u32>;

@compute @workgroup_size(64)
fn escape(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(vec2u(id.x % width, id.x / width)) - vec2i(vec2u(width, height) / 2);
    let c = view.centre + vec2<real>(pixel) * view.step;
    var z = c;
    var turn = 0u;
    for (; turn < most_turns; turn++) {
        let square = z * z;
        if square.x + square.y > 4.0 {
            break;
        }
        z = vec2(square.x - square.y, (z.x + z.x) * z.y) + c;
    }
    turns[id.x] = turn;
}
