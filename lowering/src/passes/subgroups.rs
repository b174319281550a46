//! Turning a subgroup's sums, products, minima and maxima of doubles into loops.
//!
//! The device cannot combine values that it has no exact arithmetic for, but it can pass their bits
//! around. So each such instruction calls a function like this, whose arithmetic later passes lower:
//!
//! ```text
//! rank = the number of active invocations before this one
//! total = identity
//! for turn in 0..the number of active invocations {
//!     value = subgroupOr(rank == turn ? bits of x : 0)
//!     if turn is in this invocation's scan or cluster { total = total + value }
//! }
//! ```
//!
//! It needs no ballot and no shuffle, and combines the values in the order of their invocations.

use rustc_hash::FxHashMap;
use spirv::{
    Capability, FunctionControl, GlslStd450Op as Glsl, GroupOperation, LoopControl, Op, Scope,
};
use subnormal::format::Format;

use super::Job;
use crate::binary::{Instruction, write};
use crate::builder::{Builder, Kind};
use crate::ir::{Module, Shape};
use crate::ledger::Located;
use crate::plan::Plan;
use crate::{Error, Treatment};

/// What one function computes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Reduction {
    op: Op,
    /// The id of the scope.
    scope: u32,
    group: GroupOperation,
    /// The id of a cluster's size.
    cluster: Option<u32>,
}

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    let capabilities =
        [Capability::GroupNonUniformArithmetic, Capability::GroupNonUniformClustered];
    let has = |capability| module.preamble.has(capability);
    if !has(Capability::Float64)
        || !capabilities.into_iter().any(has)
        || module.preamble.is_kernel()
    {
        return Ok(());
    }
    let (mut builder, mut bodies) = (Builder::new(module), Vec::new());
    let (mut ids, mut needed) = (FxHashMap::default(), Vec::<(Reduction, Plan, u32)>::new());
    for (index, function) in module.functions.iter().enumerate() {
        let Some(plan) = job.plans.of(function.id) else { continue };
        for (place, block) in function.blocks.iter().enumerate() {
            let mut has_calls = false;
            for located @ Located { instruction, .. } in Located::within(module, block) {
                let Some((reduction, shape)) = Reduction::of(module, &instruction, &plan) else {
                    builder.code.extend_from_slice(instruction.words);
                    continue;
                };
                let id = *ids.entry((reduction, plan)).or_insert_with(|| {
                    needed.push((reduction, plan, builder.fresh()));
                    needed[needed.len() - 1].2
                });
                call(&mut builder, id, &instruction, shape);
                job.ledger.note(located, reduction.treatment());
                has_calls = true;
            }
            let body = std::mem::take(&mut builder.code);
            if has_calls {
                bodies.push((index, place, module.keep(body)?));
            }
            builder.check_limits(module)?;
        }
    }
    if needed.is_empty() {
        return Ok(());
    }
    bodies
        .into_iter()
        .for_each(|(index, place, body)| module.functions[index].blocks[place].body = body);
    builder.finish(module, Vec::new())?;

    let glsl = module.import_glsl()?;
    let (mut builder, mut functions) = (Builder::new(module), Vec::new());
    for (reduction, plan, id) in needed {
        let signature = [builder.type_id(Kind::Double); 2];
        let body = |builder: &mut Builder, x: &[u32]| reduction.write(builder, glsl, x[0]);
        functions.push(builder.function_with(
            FunctionControl::NONE,
            module,
            id,
            &signature,
            body,
        )?);
        job.plans.reached.insert(id, Some(plan));
    }
    builder.finish(module, functions)?;
    module.define_all();
    module.needed.push(Capability::GroupNonUniformArithmetic);
    job.changed_code = true;
    Ok(())
}

/// Computes an instruction's result by a call for each component.
fn call(builder: &mut Builder, function: u32, instruction: &Instruction, shape: Shape) {
    let (head, value) = (&instruction.words[1..3], instruction.words[5]);
    builder.replace(head[1]);
    if shape.rows == 1 {
        return write(&mut builder.code, Op::FunctionCall, &[head, &[function, value]]);
    }
    let component = |index| {
        let operand = builder.value(Op::CompositeExtract, shape.scalar_type, &[value, index]);
        builder.value(Op::FunctionCall, shape.scalar_type, &[function, operand])
    };
    let components: Vec<u32> = (0..shape.rows as u32).map(component).collect();
    write(&mut builder.code, Op::CompositeConstruct, &[head, &components]);
}

impl Reduction {
    /// What an instruction computes and the shape of its doubles, if it is to become calls.
    fn of(module: &Module, instruction: &Instruction, plan: &Plan) -> Option<(Self, Shape)> {
        use GroupOperation::{ClusteredReduce, ExclusiveScan, InclusiveScan, Reduce};
        use Op::{
            GroupNonUniformFAdd, GroupNonUniformFMax, GroupNonUniformFMin, GroupNonUniformFMul,
        };
        let op = instruction.op.filter(|op| {
            matches!(
                op,
                GroupNonUniformFAdd
                    | GroupNonUniformFMul
                    | GroupNonUniformFMin
                    | GroupNonUniformFMax
            )
        })?;
        let &[scope, group, value, ref rest @ ..] = instruction.operands() else { return None };
        let (group, shape) =
            (GroupOperation::from_u32(group)?, module.shape(instruction.words[1])?);
        let cluster = match group {
            Reduce | InclusiveScan | ExclusiveScan => None,
            ClusteredReduce => Some(*rest.first()?),
            _ => return None,
        };
        let is_fit = plan.for_instruction(module, instruction)?.method.format == Format::DOUBLE
            && module.literal(scope) == Some(Scope::Subgroup as u32)
            && module.type_of(value) == Some(instruction.words[1])
            && shape.columns == 1;
        // Another function cannot name a copy of a constant.
        let (scope, cluster) = (module.source(scope), cluster.map(|size| module.source(size)));
        is_fit.then_some((Self { op, scope, group, cluster }, shape))
    }

    /// A sum or a product still depends on which invocations the device puts in a subgroup.
    fn treatment(self) -> Treatment {
        let rounds = matches!(self.op, Op::GroupNonUniformFAdd | Op::GroupNonUniformFMul);
        if rounds { Treatment::SubnormalSafe } else { Treatment::Exact }
    }

    /// An integer subgroup instruction on a word.
    fn across(self, builder: &mut Builder, op: Op, group: GroupOperation, word: u32) -> u32 {
        let cluster = self.cluster.filter(|_| group == GroupOperation::ClusteredReduce);
        let operands = Vec::from_iter([self.scope, group as u32, word].into_iter().chain(cluster));
        builder.compute(op, Kind::Uint, &operands).id
    }

    /// Writes the function's body, and gives its result.
    fn write(self, builder: &mut Builder, glsl: u32, x: u32) -> u32 {
        use GroupOperation::{ClusteredReduce, ExclusiveScan, InclusiveScan, Reduce};
        let [zero, one] = [0, 1].map(|value| builder.constant(Kind::Uint, value));
        let [rank, count] = [ExclusiveScan, Reduce]
            .map(|group| self.across(builder, Op::GroupNonUniformIAdd, group, one));
        // This invocation takes `length` values, from that of the rank `first` on.
        let [first, length] = match self.group {
            ClusteredReduce => [(Op::GroupNonUniformUMin, rank), (Op::GroupNonUniformIAdd, one)]
                .map(|(op, word)| self.across(builder, op, ClusteredReduce, word)),
            InclusiveScan => [zero, builder.compute(Op::IAdd, Kind::Uint, &[rank, one]).id],
            ExclusiveScan => [zero, rank],
            _ => [zero, count],
        };
        let identity = self.identity(builder, length);
        let pair = builder.compute(Op::Bitcast, Kind::Pair, &[x]).id;
        let words =
            [0, 1].map(|part| builder.compute(Op::CompositeExtract, Kind::Uint, &[pair, part]).id);

        let [before, header, body, latch, merge, next_turn, next_total] =
            [(); 7].map(|()| builder.fresh());
        let enter = |builder: &mut Builder, label| {
            builder.exit(Op::Branch, &[label]);
            builder.begin_block(label);
        };
        enter(builder, before);
        enter(builder, header);
        let turn = builder.compute(Op::Phi, Kind::Uint, &[zero, before, next_turn, latch]).id;
        let total =
            builder.compute(Op::Phi, Kind::Double, &[identity, before, next_total, latch]).id;
        builder.exit(Op::LoopMerge, &[merge, latch, LoopControl::DONT_UNROLL.bits()]);
        enter(builder, body);

        let is_own = builder.compute(Op::IEqual, Kind::Bool, &[rank, turn]).id;
        let value = words.map(|word| {
            let offered = builder.compute(Op::Select, Kind::Uint, &[is_own, word, zero]).id;
            self.across(builder, Op::GroupNonUniformBitwiseOr, Reduce, offered)
        });
        let value = double(builder, value);
        let combined = match self.op {
            Op::GroupNonUniformFAdd => builder.compute(Op::FAdd, Kind::Double, &[total, value]),
            Op::GroupNonUniformFMul => builder.compute(Op::FMul, Kind::Double, &[total, value]),
            extremum => {
                let function =
                    if extremum == Op::GroupNonUniformFMin { Glsl::NMin } else { Glsl::NMax };
                builder.compute(Op::ExtInst, Kind::Double, &[glsl, function as u32, total, value])
            }
        };
        let offset = builder.compute(Op::ISub, Kind::Uint, &[turn, first]).id;
        let counts = builder.compute(Op::ULessThan, Kind::Bool, &[offset, length]).id;
        let [double, uint] = [Kind::Double, Kind::Uint].map(|kind| builder.type_id(kind));
        builder.statement(Op::Select, &[double, next_total, counts, combined.id, total]);
        enter(builder, latch);

        builder.statement(Op::IAdd, &[uint, next_turn, turn, one]);
        let goes_on = builder.compute(Op::ULessThan, Kind::Bool, &[next_turn, count]).id;
        builder.exit(Op::BranchConditional, &[goes_on, header, merge]);
        builder.begin_block(merge);
        next_total
    }

    /// The value that leaves any other as it is. For a sum that is -0, but a sum of nothing is +0.
    fn identity(self, builder: &mut Builder, length: u32) -> u32 {
        let values = match self.op {
            Op::GroupNonUniformFAdd => [0.0, -0.0],
            Op::GroupNonUniformFMul => [1.0; 2],
            Op::GroupNonUniformFMin => [f64::INFINITY; 2],
            _ => [f64::NEG_INFINITY; 2],
        };
        let [alone, beside_others] =
            values.map(|x| builder.constant(Kind::Uint, (x.to_bits() >> 32) as u32));
        let zero = builder.constant(Kind::Uint, 0);
        let is_empty = builder.compute(Op::IEqual, Kind::Bool, &[length, zero]).id;
        let high = builder.compute(Op::Select, Kind::Uint, &[is_empty, alone, beside_others]).id;
        double(builder, [zero, high])
    }
}

/// The double with a low and a high word.
fn double(builder: &mut Builder, words: [u32; 2]) -> u32 {
    let pair = builder.compute(Op::CompositeConstruct, Kind::Pair, &words);
    builder.convert(pair, Kind::Double)
}
