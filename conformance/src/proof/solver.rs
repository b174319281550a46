//! Bitwuzla, as a program or as its Python package.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// Makes the Python package answer for a file as the program does.
const DRIVER: &str = "import sys, bitwuzla as b
b.Parser(b.TermManager(), b.Options()).parse(sys.argv[1])";

/// How often a running solver is looked at.
const POLL: Duration = Duration::from_millis(2);

/// Why the solver gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is not installed.
    #[error(
        "Bitwuzla is not installed: put the `bitwuzla` program on PATH, or run `python3 -m pip install bitwuzla`"
    )]
    Missing,
    /// It could not be started, or its files could not be written.
    #[error("cannot run Bitwuzla")]
    Io(#[from] io::Error),
    /// It failed, with this as its last line.
    #[error("Bitwuzla failed: {0}")]
    Failed(String),
}

/// What the solver says of a script's checks taken together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Unsat,
    Sat { case: usize },
    Unknown,
}

/// An installed Bitwuzla.
#[derive(Clone, Debug)]
pub(super) struct Solver {
    program: OsString,
    arguments: &'static [&'static str],
}

impl Solver {
    /// The first that works of: `bitwuzla` on `PATH`, the package that `scripts/test` installs,
    /// and the package in `python3`.
    pub fn find() -> Result<Self, Error> {
        const PROBE: &str = "(set-logic QF_BV) (assert false) (check-sat)";
        let python =
            |program: PathBuf| Self { program: program.into(), arguments: &["-c", DRIVER] };
        let candidates = [
            Self { program: "bitwuzla".into(), arguments: &[] },
            python(crate::cache().join("bitwuzla/bin/python3")),
            python("python3".into()),
        ];
        let works = |solver: &Self| {
            solver.check(PROBE, 1, Duration::MAX).is_ok_and(|answer| answer == Answer::Unsat)
        };
        candidates.into_iter().find(works).ok_or(Error::Missing)
    }

    /// Runs a script that has `cases` checks. It is `Unsat` only if each of them is answered so.
    pub fn check(&self, script: &str, cases: usize, limit: Duration) -> Result<Answer, Error> {
        let output = self.run(script, limit, |output| output.lines().any(|line| line == "sat"))?;
        let answers: Vec<_> = output.lines().collect();
        Ok(match answers.iter().position(|&answer| answer == "sat") {
            Some(case) => Answer::Sat { case },
            None if answers == vec!["unsat"; cases] => Answer::Unsat,
            None => Answer::Unknown,
        })
    }

    /// The bits or truth values that `names` have in a script that is known to be satisfiable.
    pub fn values(&self, script: &str, names: &[&str]) -> Result<Vec<u64>, Error> {
        let script = format!(
            "(set-option :produce-models true)\n{script}(get-value ({}))\n",
            names.join(" ")
        );
        let output = self.run(&script, Duration::MAX, |_| false)?;
        let value = |name: &&str| {
            let (_, rest) = output.rsplit_once(&format!("({name} "))?;
            match rest.split(')').next()? {
                "false" => Some(0),
                "true" => Some(1),
                word => u64::from_str_radix(word.strip_prefix("#b")?, 2).ok(),
            }
        };
        let values: Option<_> = names.iter().map(value).collect();
        values.ok_or_else(|| Error::Failed("it gave no values for a counterexample".into()))
    }

    /// What the solver prints for a script within `limit`, or until that is `enough`.
    fn run(
        &self,
        script: &str,
        limit: Duration,
        enough: fn(&str) -> bool,
    ) -> Result<String, Error> {
        // Python imports from the working folder, so that is one with nothing else in it.
        let folder = tempfile::tempdir()?;
        let [path, log] = ["problem.smt2", "output"].map(|name| folder.path().join(name));
        fs::write(&path, script)?;
        let output = File::create(&log)?;
        let mut child = Command::new(&self.program)
            .args(self.arguments)
            .arg(&path)
            .current_dir(&folder)
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output)
            .spawn()?;
        let start = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break Some(status);
            }
            if start.elapsed() >= limit || fs::read_to_string(&log).is_ok_and(|text| enough(&text))
            {
                child.kill()?;
                child.wait()?;
                break None;
            }
            thread::sleep(POLL.max(start.elapsed() / 100));
        };
        let text = fs::read_to_string(&log)?;
        if let Some(status) = status.filter(|status| !status.success()) {
            return Err(Error::Failed(text.lines().last().map_or(status.to_string(), Into::into)));
        }
        Ok(text)
    }
}
