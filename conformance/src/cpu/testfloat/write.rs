//! Writes lines of upper-case hex fields.

use std::io::Write;

use super::{Error, FLAGS, hex};
use crate::oracle::operation::{Answer, Operands, Operation, Type};

/// Writes the lines of one operation, a block of cases at a time.
pub(super) struct Writer<W> {
    output: W,
    operation: Operation,
    /// A line of zeros.
    blank: Vec<u8>,
    text: Vec<u8>,
}

impl<W: Write> Writer<W> {
    pub(super) fn new(output: W, operation: Operation) -> Self {
        let types = [operation.operands(), operation.results(), &[FLAGS]].concat();
        let fields: Vec<_> = types.iter().map(|ty| "0".repeat(ty.digits())).collect();
        Self { output, operation, blank: (fields.join(" ") + "\n").into(), text: Vec::new() }
    }

    /// Writes and flushes a line for each case. All lines are equally long, so each field is
    /// filled in for all of them in one tight loop.
    pub(super) fn lines(&mut self, cases: &[Operands], outcomes: &[Answer]) -> Result<(), Error> {
        let (stride, length) = (self.blank.len(), self.blank.len() * cases.len());
        while self.text.len() < length {
            self.text.extend(&self.blank);
        }
        let mut columns = Columns { text: &mut self.text[..length], stride, offset: 0 };
        for (i, &ty) in self.operation.operands().iter().enumerate() {
            columns.fill(ty, cases.iter().map(|case| case[i]));
        }
        let results = self.operation.results();
        columns.fill(results[0], outcomes.iter().map(|outcome| outcome.bits));
        if let Some(&ty) = results.get(1) {
            columns.fill(ty, outcomes.iter().map(|outcome| outcome.second));
        }
        columns.fill(FLAGS, outcomes.iter().map(|outcome| outcome.flags.into()));
        self.output.write_all(columns.text).and_then(|()| self.output.flush()).map_err(Error::Write)
    }
}

struct Columns<'a> {
    text: &'a mut [u8],
    stride: usize,
    offset: usize,
}

impl Columns<'_> {
    fn fill(&mut self, ty: Type, values: impl Iterator<Item = u64> + Clone) {
        match ty.digits() {
            1 => self.digits::<1>(values),
            2 => self.digits::<2>(values),
            4 => self.digits::<4>(values),
            8 => self.digits::<8>(values),
            _ => {
                self.digits::<8>(values.clone().map(|value| value >> 32));
                self.digits::<8>(values);
            }
        }
        self.offset += 1;
    }

    fn digits<const COUNT: usize>(&mut self, values: impl Iterator<Item = u64>) {
        for (line, value) in self.text.chunks_exact_mut(self.stride).zip(values) {
            let digits = hex::encode(value as u32).to_be_bytes();
            line[self.offset..][..COUNT].copy_from_slice(&digits[8 - COUNT..]);
        }
        self.offset += COUNT;
    }
}
