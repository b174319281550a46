//! `subnormal run`.

use std::env;
use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};
use clap::ValueHint;
use subnormal_conformance::probe::Profile;
use subnormal_layer::{MANIFEST_FILE, NAME, library_file, manifest, variables};

use crate::files;

/// More than any profile, and less than a variable can hold.
const MAX_PROFILE_BYTES: usize = 1 << 16;

/// The loader's list of layers to enable, with the nearest to the program first.
const LAYERS: &str = "VK_INSTANCE_LAYERS";

#[derive(clap::Args)]
pub struct Args {
    /// Give every shader this denorm mode [default: only those that declare one]
    #[arg(long, value_parser = ["preserve", "flush"])]
    denorm: Option<String>,
    /// Give every shader this rounding mode
    #[arg(long, value_parser = ["nearest", "zero"])]
    round: Option<String>,
    /// The same bits on every device, or only what Vulkan demands [default: vulkan]
    #[arg(long, value_parser = ["exact", "vulkan"])]
    accuracy: Option<String>,
    /// The kind of code to emit [default: the fastest that is right on the device]
    #[arg(long, value_parser = ["integer", "scaled", "guarded"])]
    strategy: Option<String>,
    /// What the device can do: a file from `subnormal probe --json`, auto to probe every device
    /// now, or reported to take each driver at its word [default: auto]
    #[arg(long, value_name = "PROFILE.json|auto|reported")]
    target: Option<PathBuf>,
    /// Write a line about each device and each module to standard error
    #[arg(long)]
    log: bool,
    /// Write each module, its lowered form and its report to this folder
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath, value_parser = files::folder())]
    dump: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    #[arg(value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The folder of a manifest for the layer that is beside this command, or else in its prefix.
fn find_layer(command: &Path) -> Result<PathBuf> {
    let beside = command.parent().context("this command is in no folder")?;
    let prefix = beside.parent().unwrap_or(beside);
    let (file, lib) = (library_file(), prefix.join("lib"));
    let installed = prefix.join("share/vulkan/explicit_layer.d");
    match [beside, &lib].into_iter().find(|folder| folder.join(&file).is_file()) {
        Some(folder) if folder == lib && installed.join(MANIFEST_FILE).is_file() => Ok(installed),
        Some(folder) => write_manifest(&folder.join(file)),
        None => bail!(
            "the layer {file} is in neither {beside:?} nor {lib:?}: use the release archive, or \
             run `cargo build --release -p subnormal-layer` in the source tree and copy \
             target/release/{file} to one of them"
        ),
    }
}

/// Gives a library that came without a manifest one in the user's cache, and returns its folder.
fn write_manifest(library: &Path) -> Result<PathBuf> {
    let cache = variable("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache = cache.context("no folder for the layer's manifest: set XDG_CACHE_HOME")?;
    let name = BuildHasherDefault::<DefaultHasher>::new().hash_one(library);
    let folder = std::path::absolute(cache.join(format!("subnormal/layers/{name:016x}")))?;
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {folder:?}"))?;
    let library = library.to_str().with_context(|| format!("{library:?} is not UTF-8"))?;
    files::write_all(&[(&folder.join(MANIFEST_FILE), manifest(library).into())])?;
    Ok(folder)
}

/// The profile of each device. They are measured in other processes, so that no driver's threads
/// or signal handlers are left in the one that becomes the program.
fn probe_all(command: &Path) -> String {
    let mut profiles = String::new();
    for device in 0_u32.. {
        let mut probe = Command::new(command);
        probe.args(["probe", "--json", "--device", &device.to_string()]).env_remove(LAYERS);
        match probe.output() {
            Ok(ran) if ran.status.success() => profiles += &String::from_utf8_lossy(&ran.stdout),
            _ => break,
        }
    }
    if profiles.is_empty() {
        files::note("subnormal: `subnormal probe` failed, so drivers are taken at their word");
    }
    profiles
}

/// Puts `first` at the front of the list in the variable `name`.
fn prepend(program: &mut Command, name: &str, first: &OsStr) -> Result<()> {
    let old = variable(name).unwrap_or_default();
    let rest = env::split_paths(&old).filter(|item| item != first && item != Path::new(""));
    let list = env::join_paths([first.into()].into_iter().chain(rest));
    program.env(name, list.with_context(|| format!("cannot put {first:?} in {name}"))?);
    Ok(())
}

pub fn run(args: Args) -> Result<ExitCode> {
    let command = env::current_exe().and_then(std::fs::canonicalize)?;
    let folder = find_layer(&command)?;
    let mut program = Command::new(&args.command[0]);
    program.args(&args.command[1..]);

    // The loader ignores the second of these when the first is set.
    let search = variable("VK_LAYER_PATH").map_or("VK_ADD_LAYER_PATH", |_| "VK_LAYER_PATH");
    prepend(&mut program, search, folder.as_os_str())?;
    prepend(&mut program, LAYERS, NAME.as_ref())?;

    match args.target.as_deref() {
        None if [variables::PROFILE, variables::PROFILE_JSON].map(variable) != [None, None] => {}
        target => {
            let profiles = match target.filter(|&path| path != "auto") {
                None => probe_all(&command),
                Some(path) if path == "reported" => String::new(),
                Some(path) => {
                    let profile = Profile::from_json(&files::read(path, MAX_PROFILE_BYTES)?);
                    serde_json::to_string(&profile.with_context(|| format!("{path:?}"))?)?
                }
            };
            program.env(variables::PROFILE_JSON, profiles).env_remove(variables::PROFILE);
        }
    }

    // The program may change its working directory.
    let dump = args.dump.map(std::path::absolute).transpose()?;
    let settings = [
        (variables::DENORM, args.denorm.map(OsString::from)),
        (variables::ROUND, args.round.map(OsString::from)),
        (variables::ACCURACY, args.accuracy.map(OsString::from)),
        (variables::STRATEGY, args.strategy.map(OsString::from)),
        (variables::LOG, args.log.then(|| "1".into())),
        (variables::DUMP, dump.map(OsString::from)),
    ];
    program.envs(settings.into_iter().filter_map(|(name, value)| Some((name, value?))));
    start(&mut program).with_context(|| format!("cannot run {:?}", args.command[0]))
}

/// Becomes the program, so that signals reach it and its exit status is this command's.
#[cfg(unix)]
fn start(program: &mut Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(program))
}

/// Waits for the program, and exits with its status, which may not fit an `ExitCode`.
#[cfg(not(unix))]
fn start(program: &mut Command) -> std::io::Result<ExitCode> {
    std::process::exit(program.status()?.code().unwrap_or(1))
}
