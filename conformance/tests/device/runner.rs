//! The runner itself, and the test devices.

use subnormal_testkit::{Driver, compile, compile_with, flushing_devices, optimize, validate};
use subnormal_vulkan::{Device, Shader};

const SUM: &str = "#version 450
    layout(constant_id = 7) const uint OFFSET = 0;
    layout(binding = 0) readonly buffer Inputs { vec2 pairs[]; };
    layout(binding = 1) buffer Outputs { uint sums[]; };
    void main() {
        uint i = gl_GlobalInvocationID.x;
        sums[i] = floatBitsToUint(pairs[i].x + pairs[i].y) + OFFSET;
    }";

const ONE: u32 = 1f32.to_bits();
const TWO: u32 = 2f32.to_bits();

#[test]
fn test_devices_flush_and_the_plain_lavapipe_still_runs_beside_them() {
    let module = optimize(&compile(SUM));
    let sums = |device: &Device| device.run(&module, &[&[ONE, ONE, 1, 2], &[9; 2]], 2).unwrap();
    for device in flushing_devices() {
        assert_eq!(sums(device), [TWO, 0], "{:?}", device.driver);
    }
    let plain = Driver::SystemLavapipe.device().expect("install mesa-vulkan-drivers");
    let keeps_subnormals = plain.info().driver.contains("Mesa 22");
    assert_eq!(sums(plain)[0], TWO);
    assert!(!keeps_subnormals || sums(plain)[1] == 3);
}

#[test]
fn a_job_is_specialized_and_dispatched_again_on_new_inputs() {
    let module = compile(SUM);
    for device in flushing_devices() {
        let shader = Shader { constants: &[(7, 5)], ..Shader::from(&module) };
        let mut job = device.prepare(shader, &[&[ONE, ONE], &[0]]).unwrap();
        job.dispatch(1).unwrap();
        assert_eq!(job.read(1), [TWO + 5]);
        job.write(0)[1] = 0;
        job.dispatch(1).unwrap();
        assert_eq!(job.read(1), [ONE + 5]);
    }
}

#[test]
fn a_fragment_shader_covers_its_target_and_has_derivatives() {
    let source = "#version 450
        layout(binding = 0) readonly buffer Inputs { float values[]; };
        layout(location = 0) out uvec4 color;
        void main() {
            uvec2 at = uvec2(gl_FragCoord.xy);
            float value = values[at.y * 4 + at.x];
            color = uvec4(at, dFdxFine(value), dFdyFine(value));
        }";
    let module = compile_with("frag", source, &[]);
    let values: Vec<_> = (0..8).map(|i| ((i * i) as f32).to_bits()).collect();
    for device in flushing_devices() {
        let mut canvas = device.prepare_fragment(&module, &[&values], [4, 2]).unwrap();
        canvas.draw().unwrap();
        let top = [[0, 0, 1, 16], [1, 0, 1, 24], [2, 0, 5, 32], [3, 0, 5, 40]];
        let bottom = [[0, 1, 9, 16], [1, 1, 9, 24], [2, 1, 13, 32], [3, 1, 13, 40]];
        assert_eq!(canvas.pixels(), [top, bottom].concat(), "{:?}", device.driver);
    }
}

#[test]
fn the_validator_can_fail() {
    let module = compile(SUM);
    assert_eq!(validate(&module), Ok(()));
    assert!(validate(&module[..module.len() - 1]).is_err());
}
