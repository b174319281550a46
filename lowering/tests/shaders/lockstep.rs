//! The lockstep example: the same bits on the CPU, on every device and in a browser.

#[path = "../../../cli/examples/lockstep/twin.rs"]
mod twin;

use subnormal::F32;
use subnormal_lowering::{Options, words_from_bytes};
use subnormal_testkit::{compile, flushing_devices};

use crate::support::{GROUP, every_device, lowered};

const SOURCE: &str = include_str!("../../../cli/examples/lockstep/shader.comp");
const BINARY: &[u8] = include_bytes!("../../../cli/examples/lockstep/shader.spv");
const PROJECTILES: usize = 512;

/// The launches, and the states that they end in on the CPU.
fn on_the_cpu() -> [Vec<u32>; 2] {
    let launches = twin::launches(PROJECTILES as u32);
    let states: Vec<F32> = launches.iter().copied().flat_map(twin::simulate).collect();
    [launches.concat(), states].map(|numbers| numbers.into_iter().map(F32::to_bits).collect())
}

fn exactly() -> Options {
    Options { require_exact: true, ..Options::default() }
}

#[test]
fn every_device_ends_where_the_cpu_does() {
    let ([launches, states], shipped) = (on_the_cpu(), words_from_bytes(BINARY).unwrap());
    let (buffers, groups) = ([&launches[..], &vec![0; states.len()]], (PROJECTILES / GROUP) as u32);
    let portable = lowered(&shipped, &exactly());
    for device in every_device() {
        assert!(device.run(&shipped, &buffers, groups).unwrap() != states, "{:?}", device.driver);
        assert!(device.run(&portable, &buffers, groups).unwrap() == states, "{:?}", device.driver);
    }
    // This run also shows that the source is still that of the binary.
    let device = flushing_devices()[0];
    let targeted =
        lowered(&compile(SOURCE), &Options { target: Some(device.profile().target), ..exactly() });
    assert!(device.run(&targeted, &buffers, groups).unwrap() == states);
}

#[cfg(unix)]
#[test]
fn so_does_webgpu() {
    let [launches, states] = on_the_cpu();
    let source = crate::translators::to_wgsl(&lowered(&compile(SOURCE), &exactly()));
    let (outputs, groups) = (states.len(), PROJECTILES / GROUP);
    let job = serde_json::json!({ "source": source, "inputs": launches, "outputs": outputs, "groups": groups });
    assert!(crate::browser::run_in_browser([job]) == [states]);
}
