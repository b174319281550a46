//! Bounded reads, and writes that either finish or leave the old file as it was.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

/// Reads a file of at most `limit` bytes. A longer one is refused unread, unless it is a pipe.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let bounded = || {
        let file = File::open(path)?;
        let mut bytes = Vec::new();
        let fits = file.metadata()?.len() <= limit as u64
            && file.take(limit as u64 + 1).read_to_end(&mut bytes)? <= limit;
        ensure!(fits, "it is larger than the limit of {limit} bytes");
        Ok(bytes)
    };
    bounded().with_context(|| format!("cannot read {path:?}"))
}

/// A file that is ready to be written, while its old contents are still in place.
enum Sink {
    /// A new file beside the destination, to be renamed over it.
    Beside(NamedTempFile, PathBuf),
    /// A device or pipe, such as `/dev/stdout`, which must not be replaced.
    Stream(File),
}

impl Sink {
    fn new(path: &Path) -> Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Self::Stream(File::options().write(true).open(path)?));
        }
        // A symbolic link stays a link to the new contents.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            bail!("it names no file")
        };
        let folder = fs::canonicalize(folder)?;
        let temporary = tempfile::Builder::new().make_in(&folder, |path| File::create_new(path))?;
        if let Some(metadata) = existing {
            temporary.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Self::Beside(temporary, folder.join(name)))
    }
}

/// Fails if `path` cannot be created, so that no work is spent first.
pub fn check_writable(path: &Path) -> Result<()> {
    // Opening and closing a pipe would end its reader.
    let is_stream = path.exists() && !path.is_file() && !path.is_dir();
    if is_stream { Ok(()) } else { Sink::new(path).map(drop).with_context(|| cannot_write(path)) }
}

/// Writes every file in full, and only then puts them in place.
pub fn write_all(files: &[(&Path, Vec<u8>)]) -> Result<()> {
    let mut staged: Vec<(NamedTempFile, PathBuf)> = Vec::new();
    for (path, contents) in files {
        let mut write = || -> Result<()> {
            match Sink::new(path)? {
                Sink::Stream(mut file) => file.write_all(contents)?,
                Sink::Beside(mut temporary, destination) => {
                    ensure!(
                        staged.iter().all(|(_, other)| *other != destination),
                        "it is named for two outputs"
                    );
                    temporary.as_file_mut().write_all(contents)?;
                    staged.push((temporary, destination));
                }
            }
            Ok(())
        };
        write().with_context(|| cannot_write(path))?;
    }
    staged.into_iter().try_for_each(|(temporary, destination)| {
        let moved = temporary.persist(&destination).map(drop).map_err(io::Error::from);
        moved.with_context(|| cannot_write(&destination))
    })
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {path:?}")
}

/// Prints a line or more. A reader that has gone, as `head` does, is no error.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(io::stdout().lock(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write standard output")
        }
        _ => Ok(()),
    }
}
