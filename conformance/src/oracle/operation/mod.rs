//! The operations: each one's TestFloat-style name, its types, and the code behind it.
//!
//! ```
//! use subnormal::Env;
//! use subnormal_conformance::oracle::operation::{Kind, Operation, Type};
//!
//! let fma = Operation::new(Kind::MulAdd, Type::F16);
//! assert_eq!(fma.name(), "f16_mulAdd");
//! assert_eq!(fma.eval(Env::default(), [0x3C01, 0x3E00, 0x8001]).bits, 0x3E01);
//! ```

pub mod binary32;
mod kind;
mod scalar;
pub(crate) mod types;

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

pub use kind::Kind;
pub(crate) use kind::for_each_kind;
use subnormal::Env;
pub use types::{Element, Format, FromBits, IntoBits, Type};

/// The operands of one case as bit patterns. Those that an operation lacks are zero.
pub type Operands = [u64; 3];

/// The words of one case in a shader: three operands, or the two halves of a 64-bit one.
pub(crate) const INPUT_WORDS: usize = 3;

/// A case as a shader or a template reads it.
pub(crate) fn input_words([a, b, c]: Operands) -> [u32; INPUT_WORDS] {
    [a as u32, (a >> 32 | b) as u32, c as u32]
}

/// What an operation gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Answer {
    /// The result's bit pattern.
    pub bits: u64,
    /// The second result of `frexp` or `modf`, and otherwise zero.
    pub second: u64,
    /// TestFloat's flag byte, with 0x20 for a denormal operand.
    pub flags: u8,
}

impl Answer {
    /// The outcome of an operation with one result.
    #[inline]
    pub const fn new(bits: u64, flags: u8) -> Self {
        Self { bits, second: 0, flags }
    }
}

/// The bits of [`Answer::flags`], each as in [`subnormal::Flags`].
pub mod flag {
    macro_rules! flags {
        ($($name:ident),*) => {$(
            #[doc = concat!("[`subnormal::Flags::", stringify!($name), "`]")]
            pub const $name: u8 = subnormal::Flags::$name.bits();
        )*};
    }

    flags!(INEXACT, UNDERFLOW, OVERFLOW, DIVIDE_BY_ZERO, INVALID, DENORMAL);
}

/// An operation of the `subnormal` crate: a [`Kind`] in one format, or a conversion.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Operation {
    kind: Kind,
    /// The format, or the type that a conversion takes.
    from: Type,
    /// The format that a conversion gives. For other kinds it is `from` again.
    to: Type,
}

/// Every kind but `Convert`, and a conversion from every type.
const ROOM_PER_FORMAT: usize = Kind::ALL.len() - 1 + Type::NUMBERS.len();
const ROOM: usize = Type::FLOATS.len() * ROOM_PER_FORMAT;

impl Operation {
    /// Every operation: for each format, its own kinds and then the conversions to it.
    pub const ALL: &[Self] = {
        const LISTED: ([Operation; ROOM], usize) = Operation::list();
        LISTED.0.split_at(LISTED.1).0
    };

    /// [`ALL`](Self::ALL) at the start of an array, and its length.
    const fn list() -> ([Self; ROOM], usize) {
        let (mut all, mut length, mut slot) = ([Self::Add; ROOM], 0, 0);
        while slot < ROOM {
            let (format, row) = (slot / ROOM_PER_FORMAT, slot % ROOM_PER_FORMAT);
            // Every list of formats or numbers starts as `FLOATS` does.
            let operation = match row.checked_sub(Kind::ALL.len() - 1) {
                None if format < Kind::ALL[row].formats().len() => {
                    Some(Self::new(Kind::ALL[row], Type::FLOATS[format]))
                }
                Some(source) if source != format => {
                    Some(Self::conversion(Type::NUMBERS[source], Type::FLOATS[format]))
                }
                _ => None,
            };
            if let Some(operation) = operation {
                all[length] = operation;
                length += 1;
            }
            slot += 1;
        }
        (all, length)
    }

    /// `kind` in one of its [formats](Kind::formats). For [`Kind::Convert`], use [`Self::conversion`].
    pub const fn new(kind: Kind, format: Type) -> Self {
        assert!(format.format().is_some() && !matches!(kind, Kind::Convert));
        Self { kind, from: format, to: format }
    }

    /// The conversion to one of [`Type::FLOATS`] from another of [`Type::NUMBERS`].
    pub const fn conversion(from: Type, to: Type) -> Self {
        assert!(to.format().is_some());
        Self { kind: Kind::Convert, from, to }
    }

    /// The operation with exactly this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|operation| operation.name() == name)
    }

    /// What it computes.
    #[inline]
    pub const fn kind(self) -> Kind {
        self.kind
    }

    /// The format that it belongs to: its first operand's, or else its result's.
    #[inline]
    pub const fn format(self) -> Type {
        if self.from.format().is_some() { self.from } else { self.to }
    }

    /// TestFloat's name for it, or one in the same style.
    pub fn name(self) -> &'static str {
        static NAMES: LazyLock<HashMap<Operation, String>> = LazyLock::new(|| {
            Operation::ALL.iter().map(|&operation| (operation, operation.spell())).collect()
        });
        &NAMES[&self]
    }

    fn spell(self) -> String {
        if self.kind == Kind::Convert || (self.converts_to_integer() && !self.kind.is_fixed_point())
        {
            format!("{}_to_{}", self.from.name(), self.results()[0].name())
        } else {
            format!("{}_{}", self.from.name(), self.kind.suffix())
        }
    }

    /// The types of its operands.
    #[inline]
    pub const fn operands(self) -> &'static [Type] {
        self.signature()[0]
    }

    /// The types of its results. Only `frexp` and `modf` have two.
    #[inline]
    pub const fn results(self) -> &'static [Type] {
        self.signature()[1]
    }

    const fn signature(self) -> [&'static [Type]; 2] {
        self.kind.signature(self.from, self.to)
    }

    /// The `subnormal` crate's result and flags for one case.
    #[inline]
    pub fn eval(self, env: Env, operands: Operands) -> Answer {
        let mut outcome = [Answer::default()];
        self.each(env, &[operands], &mut outcome);
        outcome[0]
    }

    /// Whether it rounds a number to an integer type.
    #[inline]
    pub const fn converts_to_integer(self) -> bool {
        matches!(self.results(), [Type::Signed(_) | Type::Unsigned(_)])
            && !matches!(self.kind, Kind::ClassMask)
    }

    /// Whether it has one result, and that and every operand fit in 32 bits.
    pub const fn fits_words(self) -> bool {
        // No later operand is wider than 32 bits unless the first is.
        matches!(self.results(), [result] if result.width() <= 32)
            && self.operands()[0].width() <= 32
    }
}

impl fmt::Debug for Operation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}
