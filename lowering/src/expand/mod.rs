//! Expanding an instruction into scalar operations.

mod across;
mod convert;
mod demand;
mod formats;
mod linear;
mod number;
mod real;
mod scalar;
mod table;

pub(crate) use demand::Demand;
pub(crate) use real::{Formula, Real, logarithm_under_flush};
pub use table::COMPARISONS;
pub(crate) use table::{OPENCL_NAMES, UNKNOWN_FUNCTION, instruction_of};

use spirv::Op;
use subnormal::Rounding;
use subnormal_codegen::Operation;

use crate::binary::Instruction;
use crate::ir::{Module, Shape};
use crate::plan::Plan;

/// Why cooperative matrices and their kin are refused.
pub(crate) const OPAQUE: &str =
    "the components of its operands or its result are out of a shader's reach";

/// The words of a result, or `None` if the operands do not fit the instruction.
pub(crate) type Words<'g> = Option<Vec<Real<'g>>>;

/// How an instruction on floats is expanded.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    /// One operation for each component.
    Direct(Operation),
    /// A formula for each component. In these three, a scalar operand goes with every component.
    Unary(for<'g> fn(Real<'g>) -> Real<'g>),
    Binary(for<'g> fn(Real<'g>, Real<'g>) -> Real<'g>),
    Ternary(for<'g> fn(Real<'g>, Real<'g>, Real<'g>) -> Real<'g>),
    /// A formula over whole operands.
    Whole(for<'g> fn(&Site<'g>) -> Words<'g>),
    /// Two results for each component: as a struct, or the second through a pointer operand.
    Split(for<'g> fn(Real<'g>) -> [Real<'g>; 2]),
    /// A formula over other invocations' values too. The number is the place of the value operand.
    Across(usize, for<'g> fn(Op, Real<'g>) -> Real<'g>),
    /// It cannot be lowered, for this reason.
    Refused(&'static str),
    /// Nothing is known of it.
    Unknown,
}

/// An operand's components, column by column.
pub(crate) struct Operand<'g> {
    pub shape: Shape,
    pub words: Vec<Real<'g>>,
}

impl<'g> Operand<'g> {
    fn components(&self) -> impl Iterator<Item = &[Real<'g>]> {
        self.words.chunks(self.shape.scalar.words())
    }
}

/// An instruction that is being expanded.
pub(crate) struct Site<'g> {
    pub op: Op,
    pub operands: Vec<Operand<'g>>,
    /// `None` for a struct.
    pub result: Option<Shape>,
    /// Its `FPRoundingMode` decoration.
    pub rounding: Option<Rounding>,
    /// What the device's own instruction gave, where the expansion only mends that.
    pub native: Option<Real<'g>>,
    pub plan: &'g Plan,
}

impl<'g> Site<'g> {
    fn operands<const N: usize>(&self) -> Option<&[Operand<'g>; N]> {
        self.operands.as_slice().try_into().ok()
    }

    fn each(&self, arity: usize, formula: impl Fn(&[Real<'g>]) -> Real<'g>) -> Words<'g> {
        let count = self
            .operands
            .iter()
            .map(|operand| operand.words.len())
            .max()
            .filter(|_| self.operands.len() == arity)?;
        let component = |index: usize| {
            let word = |place: usize| &self.operands[place.min(arity - 1)].words;
            formula(&[0, 1, 2].map(|place| word(place)[index % word(place).len()])[..arity])
        };
        Some((0..count).map(component).collect())
    }
}

impl Entry {
    /// The entry of an instruction that computes on floats, with the operands that follow its name.
    pub fn of<'m>(module: &Module, instruction: &Instruction<'m>) -> Option<(Self, &'m [u32])> {
        let (entry, operands) = match (module.extended(instruction), instruction.op) {
            (Some((set, number)), _) => {
                (table::extended(set, number)?, &instruction.operands()[2..])
            }
            (None, Some(Op::SpecConstantOp)) => {
                (table::core(Op::from_u32(instruction.words[3])?)?, &instruction.operands()[1..])
            }
            (None, Some(op)) => (table::core(op)?, instruction.operands()),
            (None, None) => (Self::Unknown, instruction.operands()),
        };
        let values = match entry {
            Self::Across(place, _) => operands.get(place..=place)?,
            _ => operands,
        };
        let mut types = instruction
            .result_type()
            .into_iter()
            .chain(values.iter().filter_map(|&id| module.type_of(id)));
        types.any(|type_id| module.float_width(type_id).is_some()).then_some((entry, operands))
    }

    /// The result's words. Those of a second result follow those of the first.
    pub fn expand<'g>(self, site: &Site<'g>) -> Words<'g> {
        match self {
            Self::Direct(operation) => site.each(operation.arity(), |x| match operation {
                Operation::Approximate(function) => x[0].approximate(function, &x[1..]),
                _ => x[0].apply(operation, &x[1..]),
            }),
            Self::Unary(formula) => site.each(1, |x| formula(x[0])),
            Self::Binary(formula) => site.each(2, |x| formula(x[0], x[1])),
            Self::Ternary(formula) => site.each(3, |x| formula(x[0], x[1], x[2])),
            Self::Whole(formula) => formula(site),
            Self::Split(formula) => Some(
                [site.each(1, |x| formula(x[0])[0])?, site.each(1, |x| formula(x[0])[1])?].concat(),
            ),
            Self::Across(_, formula) => {
                let words = across::in_any_format(site, formula)?;
                // All-equal has one answer for a whole vector.
                let all =
                    |all: Real<'g>, next: Real<'g>| all.with_truth(all.truth() & next.truth());
                Some(if site.result?.rows == 1 {
                    words.into_iter().reduce(all).into_iter().collect()
                } else {
                    words
                })
            }
            Self::Refused(_) | Self::Unknown => None,
        }
    }
}
