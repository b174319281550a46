//! Berkeley TestFloat's line format: the operands, the result and the flags, in hex.
//!
//! ```
//! use subnormal::{Arch, Env};
//! use subnormal_conformance::oracle::operation::Operation;
//! use subnormal_conformance::cpu::testfloat::Function;
//!
//! let mut lines = Vec::new();
//! Function::new(Operation::Add, Env::new(Arch::X86))
//!     .complete("3f800000 0xbfc00000".as_bytes(), &mut lines)?;
//! assert_eq!(lines, b"3F800000 BFC00000 BF000000 00\n");
//! # Ok::<(), subnormal_conformance::cpu::testfloat::Error>(())
//! ```

mod diagnose;
mod hex;
mod literal;
mod read;
mod value;
mod write;

use std::io::{self, Read, Write};
use std::ops::ControlFlow;

pub use diagnose::Alternative;
use diagnose::{Diagnosis, Difference};
pub use literal::{BadOperand, integer};
pub use read::MAX_LINE;
use read::{Reader, Row};
use subnormal::{Arch, Env};
pub use value::Value;
use write::Writer;

use crate::oracle::operation::{Answer, Kind, Operands, Operation, Type, flag};

/// The type of a line's last field.
const FLAGS: Type = Type::Unsigned(8);

/// Why a stream of lines could not be processed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A line is malformed.
    #[error("line {number}: {fault}")]
    Line {
        /// Counted from 1.
        number: u64,
        /// What is wrong with it.
        fault: Fault,
    },
    /// The input has no cases.
    #[error("the input has no cases")]
    Empty,
    /// Reading failed.
    #[error("cannot read the input")]
    Read(#[source] io::Error),
    /// Writing failed.
    #[error("cannot write the output")]
    Write(#[source] io::Error),
}

/// What is wrong with a line.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// It has too few or too many fields.
    #[error("expected {expected} hex fields, found {found}")]
    Count {
        /// How many the operation has.
        expected: usize,
        /// How many the line has.
        found: usize,
    },
    /// It has everything but the flags.
    #[error("the flags are missing; `--ignore flags` checks the results alone")]
    NoFlags,
    /// This field is not a hex number.
    #[error("`{0}` is not a hex number")]
    NotHex(String),
    /// This field is too long for a type of this many bits.
    #[error("`{0}` does not fit in {1} bits")]
    TooWide(String, u32),
    /// It holds NUL bytes.
    #[error("found NUL bytes, as in UTF-16 or a binary file; save it as UTF-8 text")]
    NotUtf8,
    /// It is longer than [`MAX_LINE`].
    #[error("longer than {MAX_LINE} bytes")]
    TooLong,
}

/// The differences that [`Function::verify`] lets pass.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    /// Any quiet NaN may stand for another.
    pub nans: bool,
    /// An invalid conversion may give any integer.
    pub invalid_integers: bool,
    /// Flags are not compared, and lines may lack them.
    pub flags: bool,
}

/// A line whose result or flags are wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The line's number, from 1.
    pub line: u64,
    /// Its operands.
    pub operands: Operands,
    /// What it says.
    pub found: Answer,
    /// What it should say.
    pub expected: Answer,
}

/// What [`Function::verify`] found, beside the mismatches.
#[derive(Clone, Copy, Debug, Default)]
pub struct Verified {
    /// The number of cases checked.
    pub cases: u64,
    /// If some were wrong, the nearest options under which none would be.
    pub alternative: Option<Alternative>,
}

/// An operation in an environment, as TestFloat's tools see it.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// The operation.
    pub operation: Operation,
    /// The architecture and modes.
    pub env: Env,
    /// Whether rounding to an integer raises inexact, as with TestFloat's `-exact`.
    pub exact: bool,
    /// Whether the flags include 0x20 for a denormal operand, which TestFloat lacks.
    pub denormal_flag: bool,
}

impl Function {
    /// With TestFloat's defaults.
    pub fn new(operation: Operation, env: Env) -> Self {
        Self { operation, env, exact: false, denormal_flag: false }
    }

    /// The result and flags of one case.
    pub fn eval(&self, operands: Operands) -> Answer {
        self.each(&[operands], &mut Vec::new())[0]
    }

    /// The outcome of each case. They are kept in `room`, which is reused from block to block.
    fn each<'a>(&self, cases: &[Operands], room: &'a mut Vec<Answer>) -> &'a [Answer] {
        let operation = match self.operation.kind() {
            Kind::RoundToIntegral if self.exact => {
                Operation::new(Kind::RoundToIntegralExact, self.operation.format())
            }
            _ => self.operation,
        };
        let mut hidden = if self.denormal_flag { 0 } else { flag::DENORMAL };
        if !self.exact && operation.converts_to_integer() {
            hidden |= flag::INEXACT;
        }
        room.resize(cases.len(), Answer::default());
        operation.each(self.env, cases, room);
        room.iter_mut().for_each(|outcome| outcome.flags &= !hidden);
        room
    }

    /// Writes a line for each case.
    pub fn generate(
        &self,
        mut cases: impl Iterator<Item = Operands>,
        output: impl Write,
    ) -> Result<(), Error> {
        const BLOCK: usize = 1024;
        let mut writer = Writer::new(output, self.operation);
        let (mut block, mut room) = (Vec::new(), Vec::new());
        loop {
            block.clear();
            block.extend(cases.by_ref().take(BLOCK));
            if block.is_empty() {
                return Ok(());
            }
            writer.lines(&block, self.each(&block, &mut room))?;
        }
    }

    /// Completes lines of operands with their results and flags.
    ///
    /// Every line before a bad one is answered, and answers are flushed before waiting for more
    /// input, so another program can hold a dialogue with it.
    pub fn complete(&self, input: impl Read, output: impl Write) -> Result<(), Error> {
        let mut writer = Writer::new(output, self.operation);
        self.read(
            Reader::new(input, self.operation.operands().into(), false),
            |_, cases, outcomes| writer.lines(cases, outcomes).map(ControlFlow::Continue),
        )
    }

    /// Checks whole lines, and hands each wrong one to `report`, which may stop the check.
    pub fn verify(
        &self,
        input: impl Read,
        tolerance: Tolerance,
        mut report: impl FnMut(Mismatch) -> ControlFlow<()>,
    ) -> Result<Verified, Error> {
        let (operands, results) = (self.operation.operands(), self.operation.results());
        let said = |Row { fields, .. }: &Row| {
            let fields = &fields[operands.len()..];
            let second = if results.len() == 2 { fields[1] } else { 0 };
            Answer { bits: fields[0], second, flags: fields[results.len()] as u8 }
        };
        let reader = Reader::new(input, [operands, results, &[FLAGS]].concat(), tolerance.flags);
        let mut checked = 0;
        let mut diagnosis = Diagnosis::new(*self, tolerance);
        self.read(reader, |rows, cases, expected| {
            let found = rows.iter().map(said).enumerate();
            let differences: Vec<_> = found.filter(|&(i, found)| found != expected[i]).collect();
            let is_wrong = |&&(i, found): &&Difference| {
                !tolerance.accepts(self.operation, self.env.arch, found, expected[i])
            };
            let mut wrong = differences.iter().filter(is_wrong).peekable();
            diagnosis.observe(cases, &differences, wrong.peek().is_some());
            let last = wrong.find(|&&(i, found)| {
                let (line, operands) = (rows[i].line, cases[i]);
                report(Mismatch { line, operands, found, expected: expected[i] }).is_break()
            });
            checked += last.map_or(rows.len(), |(i, _)| i + 1) as u64;
            Ok(last.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(())))
        })?;
        Ok(Verified { cases: checked, alternative: diagnosis.conclude() })
    }

    /// Reads lines that start with operands, and passes on each block with its right outcomes.
    fn read(
        &self,
        mut reader: Reader<impl Read>,
        mut block: impl FnMut(&[Row], &[Operands], &[Answer]) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let types = self.operation.operands();
        let masks = [0, 1, 2].map(|i| types.get(i).map_or(0, |ty| ty.mask()));
        let (mut rows, mut cases, mut room, mut empty) = (Vec::new(), Vec::new(), Vec::new(), true);
        while reader.fill()? {
            let parsed = reader.rows(&mut rows);
            let operands = |row: &Row| std::array::from_fn(|i| row.fields[i] & masks[i]);
            cases.clear();
            cases.extend(rows.iter().map(operands));
            empty &= cases.is_empty();
            if block(&rows, &cases, self.each(&cases, &mut room))?.is_break() {
                break;
            }
            parsed?;
        }
        if empty { Err(Error::Empty) } else { Ok(()) }
    }
}

impl Tolerance {
    /// Whether `found` is near enough to `expected`.
    pub fn accepts(
        self,
        operation: Operation,
        arch: Arch,
        found: Answer,
        expected: Answer,
    ) -> bool {
        let any_integer = self.invalid_integers
            && operation.converts_to_integer()
            && expected.flags & flag::INVALID != 0;
        let alike = |(found, expected): (Value, Value)| {
            found == expected
                || (self.nans && found.is_quiet_nan(arch) && expected.is_quiet_nan(arch))
        };
        let [ours, theirs] = [found, expected].map(|side| Value::results(operation, side));
        (self.flags || found.flags == expected.flags)
            && (any_integer || ours.zip(theirs).all(alike))
    }
}

/// The operands as they stand on a line.
pub fn operands_text(operation: Operation, operands: Operands) -> String {
    let fields: Vec<_> = Value::operands(operation, operands).map(Value::hex).collect();
    fields.join(" ")
}

/// The operands as arguments of `subnormal eval`.
pub fn arguments_text(operation: Operation, operands: Operands) -> String {
    let fields: Vec<_> = Value::operands(operation, operands).map(Value::argument).collect();
    fields.join(" ")
}

/// The result and flags as they stand on a line.
pub fn outcome_text(operation: Operation, outcome: Answer) -> String {
    let fields: Vec<_> = Value::results(operation, outcome).map(Value::hex).collect();
    format!("{} {:02X}", fields.join(" "), outcome.flags)
}
