//! Replacing `sin`, `pow` and their kin with calls to correctly rounded functions.
//!
//! `regions` [finds](Pending::of) these instructions, and schedules them like any other that it does
//! not lower. This pass then turns each into a call of a [wrapper](wrapper), which has the fast path
//! and the branch to the accurate path. Drivers inline the wrappers, and the module stays small.

mod wrapper;

use rustc_hash::FxHashMap;
use spirv::{GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl};
use subnormal_codegen::{Call, Elementary};

use super::Job;
use crate::binary::{Instruction, write};
use crate::builder::{Builder, Word};
use crate::expand::{OPENCL_NAMES, instruction_of};
use crate::ir::{Module, Scalar, Set};
use crate::plan::{Branching, Plan};
use crate::{Accuracy, Error};
use wrapper::{Wrapper, Wrappers};

/// An instruction that is to become a call.
#[derive(Clone, Copy)]
pub(super) struct Pending {
    call: Call,
    branching: Branching,
    /// Whether it is OpenCL's `sincos`, which stores the cosine through its second operand.
    stores_cosine: bool,
}

/// The instructions that are to become calls, by their result ids.
pub(super) type Calls = FxHashMap<u32, Pending>;

fn of_glsl(instruction: Glsl) -> Option<Elementary> {
    let is_it =
        |function: &&Elementary| function.approximation().map(instruction_of) == Some(instruction);
    Elementary::ALL.iter().find(is_it).copied()
}

fn of_opencl(instruction: Cl) -> Option<Elementary> {
    Some(match instruction {
        Cl::exp10 | Cl::native_exp10 | Cl::half_exp10 => Elementary::Exp10,
        Cl::log10 | Cl::native_log10 | Cl::half_log10 => Elementary::Log10,
        Cl::expm1 => Elementary::Expm1,
        Cl::log1p => Elementary::Log1p,
        Cl::cbrt => Elementary::Cbrt,
        Cl::hypot => Elementary::Hypot,
        Cl::sincos => Elementary::Sin,
        _ => of_glsl(OPENCL_NAMES.iter().find(|(_, names)| names.contains(&instruction))?.0)?,
    })
}

impl Pending {
    /// The call that an instruction becomes under its plan, if it is an elementary function.
    pub fn of(module: &Module, instruction: &Instruction, plan: &Plan) -> Option<Self> {
        let (function, opencl) = match module.extended(instruction)? {
            _ if plan.accuracy != Accuracy::Exact => return None,
            (Set::Glsl, number) => (of_glsl(Glsl::from_u32(number)?)?, None),
            (Set::OpenCl, number) => (of_opencl(Cl::from_u32(number)?)?, Cl::from_u32(number)),
            _ => return None,
        };
        let is_powr = matches!(opencl, Some(Cl::powr | Cl::native_powr | Cl::half_powr));
        let stores_cosine = opencl == Some(Cl::sincos);
        let type_id = instruction.result_type()?;
        let shape = module.shape(type_id)?;
        let operands = &instruction.operands()[2..];
        let fits = matches!(shape.scalar, Scalar::Single | Scalar::Narrow(_))
            && shape.columns == 1
            && operands.len() == function.arity() + usize::from(stores_cosine)
            && operands[..function.arity()].iter().all(|&id| module.type_of(id) == Some(type_id));
        let call = Call { function, is_powr, method: plan.method };
        fits.then_some(Self { call, branching: plan.branching, stores_cosine })
    }
}

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    if job.calls.is_empty() {
        return Ok(());
    }
    let mut caller =
        Caller { module, builder: Builder::new(module), wrappers: Wrappers::default() };
    let pending = |instruction: &Instruction| job.calls.get(&instruction.result()?).copied();
    let mut new_bodies = Vec::new();
    for (index, function) in module.functions.iter().enumerate() {
        for (place, block) in function.blocks.iter().enumerate() {
            if block.body.instructions().any(|instruction| pending(&instruction).is_some()) {
                for instruction in block.body.instructions() {
                    match pending(&instruction) {
                        Some(pending) => caller.replace(&instruction, pending)?,
                        None => caller.builder.code.extend_from_slice(instruction.words),
                    }
                }
                new_bodies.push((
                    index,
                    place,
                    module.keep(std::mem::take(&mut caller.builder.code))?,
                ));
            }
        }
    }
    let Caller { mut builder, wrappers, .. } = caller;
    for (index, place, body) in new_bodies {
        module.functions[index].blocks[place].body = body;
    }
    job.changed_code = true;
    let functions = wrappers.write(module, &mut builder)?;
    builder.finish(module, functions)
}

struct Caller<'a, 'm> {
    module: &'a Module<'m>,
    builder: Builder,
    wrappers: Wrappers,
}

impl Caller<'_, '_> {
    fn replace(&mut self, instruction: &Instruction, pending: Pending) -> Result<(), Error> {
        let Pending { call, branching, stores_cosine } = pending;
        let (type_id, id) = (instruction.words[1], instruction.words[2]);
        let (operands, rest) = instruction.operands()[2..].split_at(call.function.arity());
        let wrapper = Wrapper { call, branching, type_id };
        self.define(id, wrapper, operands);
        self.builder.replace(id);
        if stores_cosine {
            let (cosine, call) = (self.builder.fresh(), Call { function: Elementary::Cos, ..call });
            self.define(cosine, Wrapper { call, ..wrapper }, operands);
            self.builder.statement(Op::Store, &[rest[0], cosine]);
        }
        self.builder.check_limits(self.module)
    }

    /// Defines `id` as the function's result: a constant if it can be, and otherwise a call.
    fn define(&mut self, id: u32, wrapper: Wrapper, operands: &[u32]) {
        let (module, type_id) = (self.module, wrapper.type_id);
        let shape = wrapper.shape(module);
        let folded = |component| {
            let constant = |&id: &u32| Some(module.constant(id, &shape.path(component))? as u32);
            let constants: Vec<u32> = operands.iter().map(constant).collect::<Option<_>>()?;
            wrapper.call.accurate_path().evaluate(&constants).map(Word::Constant)
        };
        match (0..shape.rows).map(folded).collect::<Option<Vec<_>>>() {
            Some(words) => self.builder.put_together(id, type_id, &[(type_id, shape)], &words),
            None => {
                let function = self.wrappers.id(&mut self.builder, wrapper);
                write(
                    &mut self.builder.code,
                    Op::FunctionCall,
                    &[&[type_id, id, function], operands],
                );
            }
        }
    }
}
