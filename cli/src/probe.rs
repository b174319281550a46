//! `subnormal probe`.

use std::process::ExitCode;

use anyhow::Result;
use subnormal_conformance::device::probe::{self, Profile};
use subnormal_vulkan::Device;

use crate::files;

/// The option of every command that opens a Vulkan device.
#[derive(clap::Args)]
pub struct DeviceChoice {
    /// The Vulkan device: its number, or part of its name [default: the first GPU]
    #[arg(long, value_name = "NUMBER|NAME")]
    device: Option<String>,
}

impl DeviceChoice {
    pub fn probe(&self) -> Result<(Device, Profile)> {
        let device = Device::open(self.device.as_deref())?;
        let profile = probe::measure(&device)?;
        Ok((device, profile))
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// Print the profile as JSON, for `subnormal lower --target`
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: DeviceChoice,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (_, profile) = args.device.probe()?;
    files::print(if args.json {
        serde_json::to_string_pretty(&profile)?
    } else {
        probe::Table(&profile).to_string()
    })?;
    Ok(ExitCode::SUCCESS)
}
