//! Flushing to zero as Vulkan defines it, on the device's own arithmetic.
//!
//! Vulkan demands only that the instructions on one [list](crate::MustFlush) give no subnormal *result*.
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
mod functions;
mod need;

use spirv::Op;

use super::Job;
use crate::binary::{Instruction, write};
use crate::builder::Builder;
use crate::expand::{Entry, OPAQUE};
use crate::ir::{Block, Module, Scalar, Shape};
use crate::ledger::{Ledger, Located};
use crate::plan::Plan;
use crate::{Error, Treatment};
use functions::Functions;
use need::{Mask, Masks};

/// The place of an instruction's result id, which follows its opcode and its type.
const RESULT: usize = 2;

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    let plan_of = |function| job.plans.of(function).filter(|plan| plan.masks.is_some());
    let Some(masks) = Masks::find(module, |function| plan_of(function)?.masks) else {
        return Ok(());
    };
    let (builder, functions) = (Builder::new(module), Functions::default());
    let mut masker = Masker { masks, builder, functions, ledger: &mut job.ledger };
    let mut new_bodies = Vec::new();
    for (index, function) in module.functions.iter().enumerate() {
        let Some(plan) = plan_of(function.id) else { continue };
        for (place, block) in function.blocks.iter().enumerate() {
            if let Some(body) = masker.body(module, block, &plan)? {
                new_bodies.push((index, place, module.keep(body)?));
            }
        }
    }
    let Masker { mut builder, functions, .. } = masker;
    job.changed_code |= !new_bodies.is_empty();
    for (index, place, body) in new_bodies {
        module.functions[index].blocks[place].body = body;
    }
    let functions = functions.write(module, &mut builder)?;
    builder.finish(module, functions)
}

struct Masker<'a, 'm> {
    masks: Masks<'a, 'm>,
    builder: Builder,
    functions: Functions,
    ledger: &'a mut Ledger,
}

/// The mask of an instruction's result, and the places of the operands that get a plain one.
type Needed = (Option<Mask>, Vec<usize>);

impl Masker<'_, '_> {
    /// A block's body with its masks, or `None` if it needs none.
    fn body<'m>(
        &mut self,
        module: &Module<'m>,
        block: &Block<'m>,
        plan: &Plan,
    ) -> Result<Option<Vec<u32>>, Error> {
        let (mut copied, mut end) = (0, 0);
        for located in Located::within(module, block) {
            let start = end;
            end += located.instruction.words.len();
            if let Some(needed) = self.admit(located, plan)? {
                self.builder.code.extend_from_slice(&block.body.0[copied..start]);
                self.write(module, located.instruction, needed)?;
                copied = end;
            }
        }
        Ok((copied > 0).then(|| {
            self.builder.code.extend_from_slice(&block.body.0[copied..]);
            std::mem::take(&mut self.builder.code)
        }))
    }

    /// Accounts for an instruction, and says which masks it needs and can have, if any.
    fn admit(&mut self, located: Located, plan: &Plan) -> Result<Option<Needed>, Error> {
        let Located { module, instruction, .. } = located;
        let type_at = |place: usize| module.type_of(instruction.words[place]).unwrap_or_default();
        if let Some((entry, _)) = Entry::of(module, &instruction)
            && plan.for_instruction(module, &instruction).is_some_and(|own| own.masks.is_some())
            && self.ledger.admit(located, entry, plan)?
        {
            let needed = (self.masks.follows(&instruction), self.masks.precede(&instruction));
            let is_f32 = |&(_, shape): &(u32, Shape)| shape.scalar == Scalar::Single;
            let can_mask =
                |place| module.parts(type_at(place)).is_some_and(|parts| parts.iter().all(is_f32));
            if needed.1.iter().copied().chain(needed.0.map(|_| RESULT)).all(can_mask) {
                self.ledger.note(located, Treatment::SubnormalSafe);
                return Ok((needed.0.is_some() || !needed.1.is_empty()).then_some(needed));
            }
            self.ledger.refuse(located, OPAQUE)?;
        }
        Ok(None)
    }

    /// Writes an instruction with its masks.
    fn write(
        &mut self,
        module: &Module,
        instruction: Instruction,
        (follows, operands): Needed,
    ) -> Result<(), Error> {
        let type_at = |place: usize| module.type_of(instruction.words[place]).unwrap_or_default();
        let (builder, mut words) = (&mut self.builder, std::borrow::Cow::from(instruction.words));
        for place in operands {
            let call = [self.functions.id(builder, type_at(place), Mask::Plain), words[place]];
            words.to_mut()[place] = builder.value(Op::FunctionCall, type_at(place), &call);
        }
        if follows.is_some() {
            words.to_mut()[RESULT] = builder.rename(words[RESULT]);
        }
        builder.code.extend_from_slice(&words);
        if let Some(mask) = follows {
            // The functions whose masks take an operand have only one, which is their last word.
            let call = [
                self.functions.id(builder, type_at(RESULT), mask),
                words[RESULT],
                words[words.len() - 1],
            ];
            write(
                &mut builder.code,
                Op::FunctionCall,
                &[&instruction.words[1..=RESULT], &call[..=mask.arity()]],
            );
        }
        builder.check_limits(module)
    }
}
