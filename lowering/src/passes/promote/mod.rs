//! Turning local variables into plain values.
//!
//! A compiler that has not optimised keeps every variable in memory. To a guard, each store of an
//! intermediate result is then a use outside its region, which costs a phi. And a loop's counter is
//! out of sight. So in functions that may get guards:
//!
//! ```text
//!      OpStore %v %x                   (gone)
//! %y = OpLoad %v                  %y = OpCopyObject %x         or of a phi, where paths meet
//! %p = OpAccessChain %v 1              (gone)
//! %z = OpLoad %p                  %z = OpCompositeExtract %x 1
//!      OpStore %p %w              %n = OpCompositeInsert %w %x 1
//! ```
//!
//! Every load keeps its id, so nothing else changes. The variable stays too, unused, with its name.
//! One that is used in any other way, even by debug information, is left in memory.

mod locals;
mod ssa;

use rustc_hash::FxHashMap;
use spirv::Op;

use super::Job;
use crate::Error;
use crate::binary::write;
use crate::ir::{ControlFlow, Fate, Function, Module};
use locals::{Access, Locals};
use ssa::{Ssa, Value};

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    let mut zeros = Zeros::default();
    module.change_functions(|module, function| {
        let may_get_guards =
            job.plans.of(function.id).is_some_and(|plan| plan.fast_paths().next().is_some());
        if may_get_guards
            && let Some(locals) = Locals::find(module, function)
            && let Some(flow) = ControlFlow::of(module, function)
            && let Some(values) = Values::follow(module, function, &locals, &flow)?
        {
            values.rewrite(module, function, &locals, &mut zeros)?;
        }
        Ok(())
    })?;
    let declarations = module.adopt(zeros.declarations)?;
    module.globals.push(declarations);
    Ok(())
}

/// The constants that variables hold until they are first stored.
#[derive(Default)]
struct Zeros {
    by_type: FxHashMap<u32, u32>,
    declarations: Vec<u32>,
}

impl Zeros {
    fn of(&mut self, module: &mut Module, type_id: u32) -> Result<u32, Error> {
        if let Some(&id) = self.by_type.get(&type_id) {
            return Ok(id);
        }
        let id = module.fresh()?;
        write(&mut self.declarations, Op::ConstantNull, &[&[type_id, id]]);
        self.by_type.insert(type_id, id);
        Ok(id)
    }
}

/// What a function's variables hold at each of their accesses.
struct Values<'a> {
    ssa: Ssa<'a>,
    /// For each load, and each store of a part, in order: the whole that it finds, and the id of
    /// its result.
    reads: Vec<(Value, u32)>,
}

impl<'a> Values<'a> {
    /// `None` if the variables would need more phis than the function is worth.
    fn follow(
        module: &mut Module,
        function: &Function,
        locals: &Locals,
        flow: &'a ControlFlow,
    ) -> Result<Option<Self>, Error> {
        let (mut ssa, mut reads) = (Ssa::new(flow, function.words()), Vec::new());
        // A store of what was loaded takes the load's own source, so that copies form no chains.
        let mut loaded = FxHashMap::default();
        for (block, body) in function.blocks.iter().map(|block| block.body).enumerate() {
            for access in body.instructions().filter_map(|next| locals.access(&next)) {
                match access {
                    Access::Load { place, result } => {
                        let whole = ssa.read(block, place.variable);
                        loaded.extend(place.indices.is_empty().then_some((result, whole)));
                        reads.push((whole, result));
                    }
                    Access::Store { place, value } | Access::Initialize { place, value }
                        if place.indices.is_empty() =>
                    {
                        let value = loaded.get(&value).copied().unwrap_or(Value::Id(value));
                        ssa.write(block, place.variable, value);
                    }
                    Access::Store { place, .. } => {
                        let updated = module.fresh()?;
                        reads.push((ssa.read(block, place.variable), updated));
                        ssa.write(block, place.variable, Value::Id(updated));
                    }
                    Access::Initialize { .. } | Access::Chain { .. } => {}
                }
            }
        }
        Ok(ssa.connect().then_some(Self { ssa, reads }))
    }

    fn rewrite<'m>(
        mut self,
        module: &mut Module<'m>,
        function: &mut Function<'m>,
        locals: &Locals,
        zeros: &mut Zeros,
    ) -> Result<(), Error> {
        let phis = self.ssa.needed_phis();
        let mut phi_ids = FxHashMap::default();
        for &phi in &phis {
            phi_ids.insert(phi, module.fresh()?);
        }
        let mut id_of =
            |module: &mut Module, ssa: &mut Ssa, value, type_id| match ssa.resolve(value) {
                Value::Id(id) => Ok(id),
                Value::Phi(phi) => Ok(phi_ids[&phi]),
                Value::Unset => zeros.of(module, type_id),
            };

        let mut bodies = vec![Vec::new(); function.blocks.len()];
        for phi in phis {
            let (block, variable, incoming) = self.ssa.phi(phi);
            let type_id = locals.type_of(variable);
            let mut operands = vec![type_id, phi_ids[&phi]];
            for (predecessor, value) in incoming {
                let value = id_of(module, &mut self.ssa, value, type_id)?;
                operands.extend([value, function.blocks[predecessor].label]);
            }
            write(&mut bodies[block], Op::Phi, &[&operands]);
        }
        let mut reads = self.reads.into_iter();
        for (block, mut words) in function.blocks.iter_mut().zip(bodies) {
            for instruction in block.body.instructions() {
                let (place, stored) = match locals.access(&instruction) {
                    Some(Access::Load { place, .. }) => (place, None),
                    Some(Access::Store { place, value }) if !place.indices.is_empty() => {
                        (place, Some(value))
                    }
                    Some(Access::Store { .. }) => continue,
                    Some(Access::Chain { result }) => {
                        module.set_fate(result, Fate::Removed);
                        continue;
                    }
                    Some(Access::Initialize { .. }) | None => {
                        words.extend_from_slice(instruction.words);
                        continue;
                    }
                };
                let (whole, id) = reads.next().expect("the same accesses as were followed");
                let whole_type = locals.type_of(place.variable);
                let whole = id_of(module, &mut self.ssa, whole, whole_type)?;
                let (op, head) = match stored {
                    Some(part) => (Op::CompositeInsert, &[whole_type, id, part, whole][..]),
                    None if place.indices.is_empty() => {
                        (Op::CopyObject, &[whole_type, id, whole][..])
                    }
                    None => (Op::CompositeExtract, &[instruction.words[1], id, whole][..]),
                };
                write(&mut words, op, &[head, &place.indices]);
            }
            block.body = module.adopt(words)?;
        }
        Ok(())
    }
}
