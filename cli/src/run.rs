//! `subnormal run`.

use std::env;
use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueHint;
use clap::builder::TypedValueParser;
use subnormal_layer::{MANIFEST_FILE, NAME, library_file, manifest, variables};
use subnormal_lowering::profile::Profile;
use subnormal_lowering::{Accuracy, Denorm, Round, Strategy};
use subnormal_vulkan::Error;

use crate::{files, spelling};

/// More than the profiles of any machine's devices, and less than a variable can hold.
const MAX_PROFILE_BYTES: usize = 1 << 16;

/// How many devices are probed at most. Any others are taken at their word.
const MAX_DEVICES: u32 = 16;

/// The loader's list of layers to enable, with the nearest to the program first.
const LAYERS: &str = "VK_INSTANCE_LAYERS";

/// Parses one of the layer's own words for a setting, or another spelling of it.
fn word(words: &'static [&'static str]) -> impl TypedValueParser<Value = &'static str> {
    spelling::named(words.iter().map(|&word| (word, word)))
}

#[derive(clap::Args)]
pub struct Args {
    /// The modes to report where the driver lacks them [default: preserve,flush,zero]
    #[arg(long, value_name = "MODES", value_delimiter = ',')]
    #[arg(value_parser = word(&["preserve", "flush", "zero", "none"]))]
    provide: Vec<&'static str>,
    /// Report shaderFloat64 where the driver lacks it, and lower doubles to integer code
    #[arg(long)]
    float64: bool,
    /// Give every shader this denorm mode [default: only those that declare one]
    #[arg(long, value_parser = word(Denorm::NAMES))]
    denorm: Option<&'static str>,
    /// Give every shader this rounding mode
    #[arg(long, value_parser = word(Round::NAMES))]
    round: Option<&'static str>,
    /// The same bits from every shader on every device, or only what Vulkan demands of those that
    /// declare a mode [default: vulkan]
    #[arg(long, value_parser = word(Accuracy::NAMES))]
    accuracy: Option<&'static str>,
    /// The kind of code to emit [default: the fastest that is right on the device]
    #[arg(long, value_parser = word(Strategy::NAMES))]
    strategy: Option<&'static str>,
    /// Leave what cannot be lowered to the device, which may flush, instead of refusing its module
    #[arg(long)]
    allow_native: bool,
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
    // Where `layer/install` puts the library and its manifest.
    let (library, installed) = if cfg!(windows) {
        (beside, beside.to_owned())
    } else {
        (&*lib, prefix.join("share/vulkan/explicit_layer.d"))
    };
    match [beside, &lib].into_iter().find(|folder| folder.join(&file).is_file()) {
        Some(folder) if folder == library && installed.join(MANIFEST_FILE).is_file() => {
            Ok(installed)
        }
        Some(folder) => write_manifest(&folder.join(file)),
        None => bail!(
            "the layer {file} is in neither {beside:?} nor {lib:?}: use the release archive, or \
             run `cargo build --release -p subnormal-layer` in the source tree and copy \
             target/release/{file} to one of them"
        ),
    }
}

/// The user's folder for files that can be made again.
fn cache_folder() -> Option<PathBuf> {
    let usual = || match env::consts::OS {
        "windows" => variable("LOCALAPPDATA").map(PathBuf::from),
        "macos" => Some(env::home_dir()?.join("Library/Caches")),
        _ => Some(env::home_dir()?.join(".cache")),
    };
    variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(usual)
}

/// Gives a library that came without a manifest one in the user's cache, and returns its folder.
fn write_manifest(library: &Path) -> Result<PathBuf> {
    let cache = cache_folder().context("no folder for the layer's manifest: set XDG_CACHE_HOME")?;
    let name = BuildHasherDefault::<DefaultHasher>::new().hash_one(library);
    let folder = std::path::absolute(cache.join(format!("subnormal/layers/{name:016x}")))?;
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {folder:?}"))?;
    let library = library.to_str().with_context(|| format!("{library:?} is not UTF-8"))?;
    files::write_all(&[(&folder.join(MANIFEST_FILE), manifest(library).into())])?;
    Ok(folder)
}

/// The profile of each device that can be measured. That is done in other processes, so that no
/// driver's threads, signal handlers or crashes affect the one that becomes the program.
fn probe_all(command: &Path) -> Result<Vec<Profile>> {
    let mut profiles = Vec::new();
    for device in (0..MAX_DEVICES).map(|number| number.to_string()) {
        let mut probe = Command::new(command);
        let ran = probe.args(["probe", "--json", "--device", &device]).env_remove(LAYERS).output();
        let ran = ran.with_context(|| format!("cannot run {command:?}"))?;
        if let Ok(profile) = Profile::from_json(&ran.stdout) {
            profiles.push(profile);
            continue;
        }
        let complaint = String::from_utf8_lossy(&ran.stderr);
        let says = |error: Error| complaint.contains(&error.to_string());
        if says(Error::NoMatch { wanted: device.clone(), available: String::new() }) {
            break;
        }
        let reason = complaint.lines().find_map(|line| line.strip_prefix("error: "));
        let reason = reason.map_or(ran.status.to_string(), str::to_owned);
        if says(Error::NoDevice) || reason.starts_with("cannot load Vulkan") {
            files::note(format_args!("subnormal: nothing was probed: {reason}"));
            break;
        }
        files::note(format_args!(
            "subnormal: probing device {device} failed ({reason}), so it is taken at its word"
        ));
    }
    Ok(profiles)
}

/// The text of the profiles that `--target` stands for.
fn profiles(target: &Path, command: &Path) -> Result<String> {
    let profiles = match target.to_str() {
        Some("auto") => probe_all(command)?,
        Some("reported") => Vec::new(),
        _ => Profile::read_all(&files::read(target, MAX_PROFILE_BYTES)?)
            .with_context(|| format!("{target:?}"))?,
    };
    Ok(profiles.iter().map(serde_json::to_string).collect::<Result<_, _>>()?)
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
    let provide = args.provide.join(",");
    ensure!(
        args.provide.len() < 2 || !args.provide.contains(&"none"),
        "--provide {provide}: none cannot go with a mode"
    );
    if cfg!(target_os = "android") {
        files::note(
            "subnormal: this reaches only programs on Khronos's loader, as in Termux. For apps, \
             see the section on Android in drivers.md",
        );
    }
    let mut command = env::current_exe()?;
    // On macOS that may be a link. On Windows this would make a `\\?\` path, within which the
    // loader could not follow a manifest's relative one.
    if cfg!(unix) {
        command = command.canonicalize()?;
    }
    let folder = find_layer(&command)?;
    let mut program = Command::new(&args.command[0]);
    program.args(&args.command[1..]);

    // The loader ignores the second of these when the first is set.
    let search = variable("VK_LAYER_PATH").map_or("VK_ADD_LAYER_PATH", |_| "VK_LAYER_PATH");
    prepend(&mut program, search, folder.as_os_str())?;
    prepend(&mut program, LAYERS, NAME.as_ref())?;

    let inherits = [variables::PROFILE, variables::PROFILE_JSON].map(variable) != [None, None];
    if let Some(target) = args.target.or((!inherits).then(|| "auto".into())) {
        program.env(variables::PROFILE_JSON, profiles(&target, &command)?);
        program.env_remove(variables::PROFILE);
    }

    // The program may change its working directory.
    let dump = args.dump.map(std::path::absolute).transpose()?;
    let settings = [
        (variables::PROVIDE, (!provide.is_empty()).then(|| provide.into())),
        (variables::FLOAT64, args.float64.then(|| "1".into())),
        (variables::DENORM, args.denorm.map(OsString::from)),
        (variables::ROUND, args.round.map(OsString::from)),
        (variables::ACCURACY, args.accuracy.map(OsString::from)),
        (variables::STRATEGY, args.strategy.map(OsString::from)),
        (variables::ALLOW_NATIVE, args.allow_native.then(|| "1".into())),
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
