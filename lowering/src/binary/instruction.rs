//! One instruction of a word stream, read with the help of rspirv's grammar.

use std::sync::LazyLock;

use rspirv::grammar::{self, LogicalOperand, OperandKind, OperandQuantifier};
use spirv::{MemoryAccess, Op};

use crate::Error;

/// What the grammar says of an opcode.
#[derive(Clone, Copy)]
struct Form {
    op: Op,
    grammar: &'static grammar::Instruction<'static>,
    least_words: usize,
    /// The index of the result id, or 0.
    result: u8,
}

#[inline]
fn form(opcode: u32) -> Option<&'static Form> {
    static FORMS: LazyLock<Vec<Option<Form>>> = LazyLock::new(|| {
        let mut forms = Vec::new();
        for grammar in grammar::INSTRUCTION_TABLE.iter() {
            let required = grammar
                .operands
                .iter()
                .filter(|operand| operand.quantifier == OperandQuantifier::One);
            let result =
                grammar.operands.iter().position(|operand| operand.kind == OperandKind::IdResult);
            let opcode = grammar.opcode as usize;
            forms.resize(forms.len().max(opcode + 1), None);
            forms[opcode] = Some(Form {
                op: grammar.opcode,
                grammar,
                least_words: 1 + required.count(),
                result: result.map_or(0, |index| index as u8 + 1),
            });
        }
        forms
    });
    FORMS.get(opcode as usize)?.as_ref()
}

fn least_words(form: Option<&Form>) -> usize {
    form.map_or(1, |form| form.least_words)
}

/// An instruction that is long enough for the operands that its opcode requires.
#[derive(Clone, Copy)]
pub(crate) struct Instruction<'m> {
    pub words: &'m [u32],
    /// `None` for an opcode that is newer than the grammar.
    pub op: Option<Op>,
    /// The index of the result id, or 0.
    result: u8,
}

impl<'m> Instruction<'m> {
    /// The instruction that the words start with, unless it is malformed.
    #[inline]
    fn first_of(words: &'m [u32]) -> Option<Self> {
        let head = *words.first()?;
        let (count, form) = ((head >> 16) as usize, form(head & 0xFFFF));
        let words = words.get(..count).filter(|_| count >= least_words(form))?;
        Some(Self {
            words,
            op: form.map(|form| form.op),
            result: form.map_or(0, |form| form.result),
        })
    }

    /// Reads the instruction at `offset`.
    #[inline]
    pub fn read(module: &'m [u32], offset: usize) -> Result<Self, Error> {
        Self::first_of(&module[offset..]).ok_or_else(|| malformed(&module[offset..], offset))
    }

    /// Whether the two are the same instruction of a module, and not just alike.
    pub fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(self.words, other.words)
    }

    pub fn is(&self, op: Op) -> bool {
        self.op == Some(op)
    }

    /// The opcode's name, without its `Op`.
    pub fn name(&self) -> Option<&'static str> {
        form(self.words[0] & 0xFFFF).map(|form| form.grammar.opname)
    }

    pub fn result(&self) -> Option<u32> {
        (self.result > 0).then(|| self.words[usize::from(self.result)])
    }

    pub fn result_type(&self) -> Option<u32> {
        (self.result == 2).then(|| self.words[1])
    }

    /// The words after the result id: ids and literals alike.
    pub fn operands(&self) -> &'m [u32] {
        &self.words[usize::from(self.result) + 1..]
    }

    /// The literal string that starts at a word.
    pub fn string(&self, start: usize) -> String {
        let bytes = self.words.iter().skip(start).flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>())
            .into_owned()
    }

    /// The variables that an `OpEntryPoint` lists after its name.
    pub fn interface(&self) -> &'m [u32] {
        const NAME: usize = 3;
        self.words.get(NAME + string_length(&self.words[NAME..])..).unwrap_or_default()
    }

    /// The error for an instruction at `offset` that breaks a rule.
    pub fn invalid(&self, offset: usize, cause: impl std::fmt::Display) -> Error {
        Error::Invalid { offset, cause: format!("{} {cause}", opcode_name(self.words[0] & 0xFFFF)) }
    }

    /// The indices of the words that may name an id of the enclosing function, or `None` if the
    /// opcode is unknown. `extended` has the operands of an extended instruction, where known, and
    /// `literal_words` is the width of an `OpSwitch`'s cases.
    pub fn id_places(
        &self,
        extended: Option<&'static [LogicalOperand]>,
        literal_words: usize,
    ) -> Option<Vec<usize>> {
        use OperandKind::*;
        const EXTENDED_START: usize = 4;
        let core = form(self.words[0] & 0xFFFF)?.grammar.operands;
        let operands = match extended {
            Some(extended) => core[..EXTENDED_START].iter().chain(extended),
            None => core.iter().chain(&[]),
        };
        let (mut places, mut at, end) = (Vec::new(), 1, self.words.len());
        for operand in operands {
            while at < end {
                let (ids, width) = match operand.kind {
                    IdResultType | IdResult | IdRef | IdScope | IdMemorySemantics => (0..1, 1),
                    PairIdRefIdRef => (0..2, 2),
                    PairLiteralIntegerIdRef => {
                        (literal_words..literal_words + 1, literal_words + 1)
                    }
                    ImageOperands | TensorOperands | TensorAddressingOperands => {
                        (1..end - at, end - at)
                    }
                    MemoryAccess => {
                        (0..0, 1 + (self.words[at] & !BARE_MEMORY_ACCESS).count_ones() as usize)
                    }
                    LiteralString => (0..0, string_length(&self.words[at..])),
                    _ => (0..0, 1),
                };
                places.extend(ids.map(|index| at + index).filter(|&place| place < end));
                at += width;
                if operand.quantifier != OperandQuantifier::ZeroOrMore {
                    break;
                }
            }
        }
        Some(places)
    }
}

/// The words of the literal string that these start with. Its last has a zero in the top byte.
fn string_length(words: &[u32]) -> usize {
    1 + words.iter().take_while(|word| *word >> 24 != 0).count()
}

/// The memory access bits that no further word follows.
const BARE_MEMORY_ACCESS: u32 = MemoryAccess::VOLATILE
    .union(MemoryAccess::NONTEMPORAL)
    .union(MemoryAccess::NON_PRIVATE_POINTER)
    .bits();

#[cold]
fn malformed(rest: &[u32], offset: usize) -> Error {
    let (count, opcode) = ((rest[0] >> 16) as usize, rest[0] & 0xFFFF);
    let (name, least) = (opcode_name(opcode), least_words(form(opcode)));
    let cause = if count > rest.len() {
        format!("the module is cut short: {name} has {count} words, but only {} remain", rest.len())
    } else {
        format!("{name} has {count} words, but needs at least {least}")
    };
    Error::Invalid { offset, cause }
}

pub(crate) fn opcode_name(opcode: u32) -> String {
    form(opcode)
        .map_or_else(|| format!("opcode {opcode}"), |form| format!("Op{}", form.grammar.opname))
}

/// A run of whole instructions.
#[derive(Clone, Copy, Default)]
pub(crate) struct Code<'m>(pub &'m [u32]);

impl<'m> Code<'m> {
    #[inline]
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'m>> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            Instruction::first_of(rest).inspect(|next| rest = &rest[next.words.len()..])
        })
    }
}

/// Appends an instruction.
#[inline]
pub(crate) fn write(out: &mut Vec<u32>, op: Op, parts: &[&[u32]]) {
    let count = 1 + parts.iter().map(|part| part.len()).sum::<usize>();
    out.push((count as u32) << 16 | op as u32);
    for part in parts {
        out.extend_from_slice(part);
    }
}

/// A literal string's words.
pub(crate) fn string_words(text: &str) -> Vec<u32> {
    let byte = |index: usize| text.as_bytes().get(index).copied().unwrap_or(0);
    (0..=text.len() / 4)
        .map(|word| u32::from_le_bytes(std::array::from_fn(|index| byte(4 * word + index))))
        .collect()
}
