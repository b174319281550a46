//! Which results and operands need a mask.

use spirv::{ExecutionMode, GlslStd450Op as Glsl, Op};
use subnormal::format::{INFINITY, ONE, SIGN, power_of_two};

use super::flow::{Fact, Flow};
use crate::binary::Instruction;
use crate::ir::{Function, Module, Set};
use crate::{Flushes, MustFlush};

/// Where a module needs masks.
pub(super) struct Masks<'a, 'm> {
    module: &'a Module<'m>,
    flow: Flow,
    flushes: Flushes,
    /// Whether fast-math defaults may forbid rearranging any instruction.
    all_strict: bool,
}

/// What a mask does. Each turns a subnormal into a zero of the same sign.
///
/// Devices are careless with some functions at zero and below the normal range: one gives -127 for
/// `log2` there, and another -0 for `atanh(+0)`. Those masks take the function's operand too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mask {
    /// Nothing more.
    Plain,
    /// Where the operand flushes to zero, the result is that zero.
    Odd,
    /// Where the operand flushes to zero, the result is minus infinity.
    Logarithm,
}

/// What an instruction's result can be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Results {
    /// Never subnormal, whatever the operands.
    Clear,
    /// One of its operands, perhaps with another sign.
    Chosen,
    /// Any number.
    Any,
}

/// How a must-flush instruction is kept from giving a subnormal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Remedy {
    /// It gives none.
    Needless,
    Mask,
    /// The arithmetic that reads it takes the blame for its result.
    Deferred,
}

impl<'a, 'm> Masks<'a, 'm> {
    /// Analyses the functions for which `flushes_of` says what the device flushes by itself.
    /// `None` if there are none.
    pub fn find(
        module: &'a Module<'m>,
        flushes_of: impl Fn(u32) -> Option<Flushes>,
    ) -> Option<Self> {
        let (functions, sets): (Vec<&Function>, Vec<Flushes>) = (module.functions.iter())
            .filter_map(|function| Some((function, flushes_of(function.id)?)))
            .unzip();
        let flushes = sets.into_iter().reduce(Flushes::intersection)?;
        let mut modes = module.preamble.modes.iter();
        let all_strict = modes.any(|declared| declared.mode == ExecutionMode::FPFastMathDefault);
        let mut masks = Self { module, flow: Flow::trace(module, &functions), flushes, all_strict };
        while let Some(instruction) = masks.flow.next_to_judge(module) {
            if masks.remedy(&instruction) == Remedy::Deferred {
                masks.flow.establish(instruction.words[2], Fact::Subnormal);
            }
        }
        Some(masks)
    }

    /// The mask that an instruction's result needs.
    pub fn follows(&self, instruction: &Instruction) -> Option<Mask> {
        use Glsl::*;
        let (name, _) = must_flush(self.module, instruction)?;
        (self.remedy(instruction) == Remedy::Mask).then_some(match name {
            MustFlush::Glsl(Sin | Tan | Asin | Atan | Sinh | Tanh | Asinh | Atanh) => Mask::Odd,
            MustFlush::Glsl(Log | Log2) => Mask::Logarithm,
            _ => Mask::Plain,
        })
    }

    /// The places of the words that name operands which need a plain mask.
    pub fn precede(&self, instruction: &Instruction) -> Vec<usize> {
        use Glsl::*;
        let (module, words) = (self.module, instruction.words);
        let first = match must_flush(module, instruction) {
            // Some devices neither keep nor flush a subnormal here, but misread its exponent.
            Some((name @ MustFlush::Glsl(Pow | Sqrt | InverseSqrt), operands))
                if !self.flushes.contains(name) =>
            {
                words.len() - operands.len()
            }
            // A conversion goes by the mode of the width that it converts from, and binary64 and
            // bfloat16 can hold an f32 subnormal.
            None if instruction.is(Op::FConvert)
                && module.shape(words[1]).is_some_and(|to| !to.scalar.is_half()) =>
            {
                3
            }
            _ => words.len(),
        };
        let may_be_subnormal = |&place: &usize| self.flow.facts(words[place]).has(Fact::Subnormal);
        (first..words.len()).filter(may_be_subnormal).collect()
    }

    fn remedy(&self, instruction: &Instruction) -> Remedy {
        let Some((name, operands)) = must_flush(self.module, instruction) else {
            return Remedy::Needless;
        };
        let reads_subnormal = operands.iter().any(|&id| self.flow.facts(id).has(Fact::Subnormal));
        let results = results(self.module, name, operands);
        if results == Results::Clear || (results == Results::Chosen && !reads_subnormal) {
            return Remedy::Needless;
        }
        if !self.flushes.contains(name) {
            return Remedy::Mask;
        }
        // `min(x, x)` and `-(-x)` fold to `x` with no constant in sight.
        let passes_an_operand = results == Results::Chosen
            || operands.iter().any(|&operand| self.may_be_neutral(name, operand));
        let id = instruction.words[2];
        let folds =
            self.flow.facts(id).has(Fact::Foldable) || (reads_subnormal && passes_an_operand);
        let is_strict = self.all_strict || self.module.marks(id).strict;
        match folds {
            false => Remedy::Needless,
            true if is_strict || self.flow.facts(id).has(Fact::Observed) => Remedy::Mask,
            true => Remedy::Deferred,
        }
    }

    /// Whether a compiler may find that an operand leaves another as it is: `x + 0`, `x * 1`.
    fn may_be_neutral(&self, name: MustFlush, operand: u32) -> bool {
        let is_sum = matches!(name, MustFlush::Core(Op::FAdd | Op::FSub));
        let is_neutral = |bits: u64| match bits as u32 & !SIGN {
            0 => true,
            magnitude => !is_sum && (magnitude == ONE || magnitude >= INFINITY),
        };
        self.flow.facts(operand).has(Fact::Foldable)
            && literals(self.module, operand).any(|literal| literal.is_none_or(is_neutral))
    }
}

/// The bits of each of a value's components, or `None` for one that is not a plain constant.
fn literals(module: &Module, id: u32) -> impl Iterator<Item = Option<u64>> {
    let shape = module.shape_of(id);
    let components = 0..shape.map_or(1, |shape| shape.components());
    components.map(move |index| module.constant(id, &shape?.path(index)))
}

/// The instruction's name on Vulkan's list and its value operands, if it computes an f32.
pub(super) fn must_flush<'m>(
    module: &Module,
    instruction: &Instruction<'m>,
) -> Option<(MustFlush, &'m [u32])> {
    /// No instruction on the list has more values, so a damaged one cannot make work.
    const MOST_VALUES: usize = 3;
    let (type_id, operands) = (instruction.result_type()?, instruction.operands());
    let (name, values) = match (module.extended(instruction), instruction.op?) {
        // `Modf` stores through its second operand, which makes it no mere value.
        (Some((Set::Glsl, number)), _) if number == Glsl::Modf as u32 => {
            (MustFlush::Glsl(Glsl::Modf), operands.get(2..3)?)
        }
        (Some((Set::Glsl, number)), _) => {
            (MustFlush::Glsl(Glsl::from_u32(number)?), &operands[2..])
        }
        (_, op @ (Op::GroupNonUniformFMin | Op::GroupNonUniformFMax)) => {
            (MustFlush::Core(op), &operands[2..3])
        }
        // Memory holds their results, out of a mask's reach.
        (_, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT) => return None,
        (_, op) => (MustFlush::Core(op), operands),
    };
    let type_id = match name {
        MustFlush::Glsl(Glsl::ModfStruct) => module.type_of(*values.first()?)?,
        _ => type_id,
    };
    (module.holds_f32(type_id) && Flushes::ALL.contains(name))
        .then(|| (name, &values[..values.len().min(MOST_VALUES)]))
}

fn results(module: &Module, name: MustFlush, operands: &[u32]) -> Results {
    use Glsl::*;
    let is_half = |&id: &u32| module.shape_of(id).is_some_and(|shape| shape.scalar.is_half());
    // The last place of such a term is at least 2^-125, and that of any other term over half its
    // size is at least 2^-126. Their sum is a multiple of that. A smaller term cancels too little.
    let is_large = |&id: &u32| {
        let is_large = |bits: u64| bits as u32 & !SIGN >= power_of_two(-102);
        literals(module, id).all(|literal| literal.is_some_and(is_large))
    };
    match name {
        MustFlush::Core(Op::FAdd | Op::FSub) if operands.iter().any(is_large) => Results::Clear,
        MustFlush::Core(Op::FConvert) if operands.iter().all(is_half) => Results::Clear,
        // The least of these is the root of the least subnormal, about 2^-75.
        MustFlush::Glsl(
            Round | RoundEven | Trunc | Floor | Ceil | Step | UnpackHalf2x16 | Sqrt | InverseSqrt,
        ) => Results::Clear,
        MustFlush::Core(Op::FNegate | Op::GroupNonUniformFMin | Op::GroupNonUniformFMax)
        | MustFlush::Glsl(FAbs | FMin | FMax | FClamp | NMin | NMax | NClamp | FaceForward) => {
            Results::Chosen
        }
        _ => Results::Any,
    }
}
