//! Flushing to zero as Vulkan defines it, on the device's own arithmetic.
//!
//! Vulkan demands only that the instructions on one [list](MustFlush) give no subnormal *result*.
//! So the code stays as it is, and gains a *mask*, which turns a subnormal into a zero, after each
//! of those instructions that could still give one. There are two ways in which it could:
//!
//! - The target was not measured to flush it.
//! - It flushes when it runs, but the driver's compiler, which sees no denorm mode, may never let
//!   it run. The compiler may fold `1e-20 * 1e-20` to a subnormal constant, or `x * 1.0` to `x`.
//!
//! The second kind needs no mask if only more arithmetic reads its result. Vulkan lets a driver
//! rearrange such an expression, unless it is decorated, and so do without the step between.

mod flow;

use spirv::{ExecutionMode, GlslStd450Op as Glsl, Op};
use subnormal::format::{INFINITY, ONE, SIGN};

use crate::module::{Function, Instruction, Module, Scalar, Set};
use crate::{Flushes, MustFlush};
use flow::{Fact, Facts, Flow};

/// Where a module needs masks.
pub(crate) struct Masks<'a, 'm> {
    module: &'a Module<'m>,
    flow: Flow,
    flushes: Flushes,
    /// Whether fast-math defaults may forbid rearranging any instruction.
    all_strict: bool,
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

    /// Whether an instruction's result needs a mask.
    pub fn follows(&self, instruction: &Instruction) -> bool {
        self.remedy(instruction) == Remedy::Mask
    }

    /// Whether it is a conversion whose operand needs a mask. A conversion goes by the mode of the
    /// width that it converts from, and binary64 and bfloat16 can hold an f32 subnormal.
    pub fn precedes(&self, instruction: &Instruction) -> bool {
        let (module, &[_, type_id, _, operand]) = (self.module, instruction.words) else {
            return false;
        };
        instruction.is(Op::FConvert)
            && module.shape_of(operand).is_some_and(|from| from.scalar == Scalar::Single)
            && module.shape(type_id).is_some_and(|to| !to.scalar.is_half())
            && self.flow.facts(operand).has(Fact::Subnormal)
    }

    fn remedy(&self, instruction: &Instruction) -> Remedy {
        let Some((name, operands)) = must_flush(self.module, instruction) else {
            return Remedy::Needless;
        };
        let facts = || operands.iter().map(|&id| self.flow.facts(id));
        let reads_subnormal = facts().any(|facts| facts.has(Fact::Subnormal));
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
        let folds = facts().all(|facts: Facts| facts.has(Fact::Foldable))
            || (reads_subnormal && passes_an_operand);
        let id = instruction.words[2];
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
            && self.module.shape_of(operand).is_none_or(|shape| {
                let literal = |index| self.module.constant(operand, &shape.path(index));
                (0..shape.components()).any(|index| literal(index).is_none_or(is_neutral))
            })
    }
}

/// The instruction's name on Vulkan's list and its value operands, if it computes an f32.
fn must_flush<'m>(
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
    match name {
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
