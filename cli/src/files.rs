//! Bounded reads, and writes that either finish or leave the old file as it was.
//!
//! Wherever a command takes a file, `-` is standard input or standard output.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf, is_separator};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Opens a file to be read as a stream.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    static STDIN_TAKEN: AtomicBool = AtomicBool::new(false);
    if !is_dash(path) {
        return Ok(Box::new(File::open(path)?));
    }
    ensure!(!STDIN_TAKEN.swap(true, Ordering::Relaxed), "standard input is named for two inputs");
    Ok(Box::new(io::stdin().lock()))
}

/// Reads a file of at most `limit` bytes. A longer one is refused unread, unless it is a pipe.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let bounded = || {
        let file = open(path)?;
        let mut bytes = Vec::new();
        let fits = (is_dash(path) || fs::metadata(path)?.len() <= limit as u64)
            && file.take(limit as u64 + 1).read_to_end(&mut bytes)? <= limit;
        ensure!(fits, "it is larger than the limit of {limit} bytes");
        Ok(bytes)
    };
    bounded().with_context(|| format!("cannot read {path:?}"))
}

/// Parses an option that names a folder, for which no stream can stand in.
pub fn folder() -> impl clap::builder::TypedValueParser<Value = PathBuf> {
    use clap::builder::{PathBufValueParser, TypedValueParser};
    PathBufValueParser::new().try_map(|path| {
        ensure!(!is_dash(&path), "a folder is needed here; write ./- for one of that name");
        Ok(path)
    })
}

/// What the name of an output stands for.
#[derive(PartialEq)]
enum Destination {
    /// Our own standard output, wherever the shell has pointed it.
    Stdout,
    /// Likewise our standard error.
    Stderr,
    /// A device, a pipe or another inherited descriptor. It is appended to, and never replaced.
    Stream(PathBuf),
    /// A regular file, which need not exist yet, by its path with every link resolved.
    File(PathBuf),
}

impl Destination {
    /// Follows links one at a time. `fs::canonicalize` would fail on a dangling one, and would see
    /// through `/dev/stdout` to a log that the shell has opened for appending.
    fn of(path: &Path) -> Result<Self> {
        /// Linux's own limit.
        const MAX_LINKS: usize = 40;
        if is_dash(path) {
            return Ok(Self::Stdout);
        }
        let descriptors = fs::canonicalize("/dev/fd").ok();
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            // `Path` drops a final `/` or `/.`, so look at the text.
            let text = path.to_string_lossy();
            let ends_as_folder = matches!(text.rsplit(is_separator).next(), Some("" | "." | ".."));
            ensure!(!ends_as_folder && !path.is_dir(), "it names a folder, not a file");
            let absolute = std::path::absolute(&path)?;
            let (Some(folder), Some(name)) = (absolute.parent(), absolute.file_name()) else {
                bail!("it names no file")
            };
            let folder = fs::canonicalize(folder)?;
            path = folder.join(name);
            if descriptors.as_ref() == Some(&folder) {
                return Ok(match name.to_str() {
                    Some("1") => Self::Stdout,
                    Some("2") => Self::Stderr,
                    _ => Self::Stream(path),
                });
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder.join(target),
                Err(_) if path.exists() && !path.is_file() => return Ok(Self::Stream(path)),
                Err(_) => return Ok(Self::File(path)),
            }
        }
        bail!("its symbolic links form a loop")
    }

    /// The destinations of `paths`. Two outputs cannot share a file or standard output.
    fn of_each<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for path in paths {
            let next = Self::of(path).with_context(|| cannot_write(path))?;
            let clashes = matches!(next, Self::File(_) | Self::Stdout) && all.contains(&next);
            ensure!(!clashes, "{}: it is named for two outputs", cannot_write(path));
            all.push(next);
        }
        Ok(all)
    }
}

/// A new file beside `destination`, to be renamed over it.
fn stage(destination: &Path) -> Result<NamedTempFile> {
    let folder = destination.parent().context("it is in no folder")?;
    let temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(metadata) = fs::metadata(destination) {
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    Ok(temporary)
}

/// Whether an output is a regular file, so that it can be read back and written again.
pub fn is_regular(path: &Path) -> bool {
    matches!(Destination::of(path), Ok(Destination::File(_)))
}

/// Whether an output is standard output, which then has no room for anything else.
pub fn is_stdout(path: &Path) -> bool {
    matches!(Destination::of(path), Ok(Destination::Stdout))
}

/// Fails if the files cannot all be created, so that no work is spent first.
pub fn check_writable<'a>(paths: impl IntoIterator<Item = &'a Path> + Clone) -> Result<()> {
    for (destination, path) in Destination::of_each(paths.clone())?.iter().zip(paths) {
        // Streams are not tried: opening and closing a pipe would end its reader.
        if let Destination::File(file) = destination {
            stage(file).with_context(|| cannot_write(path))?;
        }
    }
    Ok(())
}

/// Fails if writing `output` would replace `input`.
pub fn check_spares(output: &Path, input: &Path) -> Result<()> {
    let source = fs::canonicalize(if is_dash(input) { Path::new("/dev/stdin") } else { input });
    let replaces = Destination::of(output).ok().zip(source.ok());
    let replaces = replaces.is_some_and(|(output, input)| output == Destination::File(input));
    ensure!(!replaces, "{}: it would replace the input {input:?}", cannot_write(output));
    Ok(())
}

/// Writes every file in full, then the streams, and only then puts the files in place.
pub fn write_all(files: &[(&Path, Vec<u8>)]) -> Result<()> {
    let destinations = Destination::of_each(files.iter().map(|&(path, _)| path))?;
    let mut outputs: Vec<_> = destinations.iter().zip(files).collect();
    outputs.sort_by_key(|(destination, _)| !matches!(destination, Destination::File(_)));
    let mut staged = Vec::new();
    for (destination, (path, contents)) in outputs {
        let mut write = || -> Result<()> {
            match destination {
                Destination::Stdout => send(io::stdout().lock(), contents)?,
                Destination::Stderr => send(io::stderr().lock(), contents)?,
                Destination::Stream(path) => {
                    send(File::options().append(true).open(path)?, contents)?
                }
                Destination::File(file) => {
                    let mut temporary = stage(file)?;
                    temporary.as_file_mut().write_all(contents)?;
                    staged.push((temporary, file));
                }
            }
            Ok(())
        };
        write().with_context(|| cannot_write(path))?;
    }
    staged.into_iter().try_for_each(|(temporary, file)| {
        let moved = temporary.persist(file).map(drop).map_err(io::Error::from);
        moved.with_context(|| cannot_write(file))
    })
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {path:?}")
}

/// Writes to a stream. A reader that has gone, as `head` does, is no error.
fn send(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Prints a line or more on standard output.
pub fn print(text: impl Display) -> Result<()> {
    let line = format!("{text}\n");
    send(io::stdout().lock(), line.as_bytes()).context("cannot write standard output")
}

/// Prints a line or more on standard error. Unlike `eprintln!`, it does not panic if that is full
/// or closed: there is nowhere left to complain, and the exit status still tells what happened.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{text}");
}

/// Prints a command's findings, on standard error if one of its `outputs` has standard output.
pub fn print_beside<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    text: impl Display,
) -> Result<()> {
    if !outputs.into_iter().any(is_stdout) {
        return print(text);
    }
    note(text);
    Ok(())
}
