//! One simulation on the CPU and on every Vulkan device, with a checksum of each final state.
//!
//! ```text
//! cargo run --release --example lockstep
//! ```
//!
//! As it is, the shader ends elsewhere on each device. Lowered, it ends exactly where the CPU does.

mod twin;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::ExitCode;

use subnormal::F32;
use subnormal_conformance::device::probe;
use subnormal_lowering::{Options, lower, words_from_bytes};
use subnormal_vulkan::{Device, Error};

const PROJECTILES: u32 = 16_384;
/// The shader's `local_size_x`.
const GROUP: u32 = 64;

fn checksum(words: &[u32]) -> u32 {
    let mut hasher = DefaultHasher::new();
    words.hash(&mut hasher);
    hasher.finish() as u32
}

fn main() -> anyhow::Result<ExitCode> {
    let launches = twin::launches(PROJECTILES);
    let inputs: Vec<u32> = launches.iter().flat_map(|launch| launch.map(F32::to_bits)).collect();
    let expected: Vec<u32> =
        launches.into_iter().flat_map(twin::simulate).map(F32::to_bits).collect();
    println!("{:08X}  the CPU", checksum(&expected));

    let shader = words_from_bytes(include_bytes!("shader.spv"))?;
    let mut all_agree = true;
    for number in 0.. {
        let device = match Device::open(Some(&number.to_string())) {
            Err(Error::NoMatch { .. }) => break,
            opened => opened?,
        };
        println!("\n{}", device.info());
        let portable = Options { require_exact: true, ..Options::default() };
        let targeted =
            Options { target: Some(probe::measure(&device)?.target), ..portable.clone() };
        for (name, module) in [
            ("native", shader.clone()),
            ("lowered", lower(&shader, &portable)?.words),
            ("lowered for this device", lower(&shader, &targeted)?.words),
        ] {
            let got =
                device.run(&module, &[&inputs, &vec![0; expected.len()]], PROJECTILES / GROUP)?;
            // A state starts with its position.
            let states = got.chunks(twin::STATE).zip(expected.chunks(twin::STATE));
            let astray = states.filter(|(got, expected)| got[..3] != expected[..3]).count();
            println!(
                "{:08X}  {name}: {astray} of {PROJECTILES} projectiles end elsewhere",
                checksum(&got)
            );
            all_agree &= got == expected || module == shader;
        }
    }
    Ok(if all_agree { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
