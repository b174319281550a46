//! Writing a graph of code as SPIR-V instructions.

use spirv::{GlslStd450Op as Glsl, Op as Spirv, OpenclStd100Op as Cl};
use subnormal::format::Format;
use subnormal_codegen::graph::{Node, Op, Term};
use subnormal_codegen::{Fpu, Method, Operation, Sort, Template};

use super::{Builder, Held, Kind, Leaf, Word};
use crate::Error;
use crate::expand::{COMPARISONS, OPENCL_NAMES, instruction_of};
use crate::ir::{Function, Module};

/// The operands that a derivative or subgroup instruction has before and after its value.
pub(crate) type Around<'a> = [&'a [u32]; 2];

/// The ids of a written node: its own, and its casts to other kinds. 0 is none.
#[derive(Clone, Copy)]
struct Ids {
    own: Kind,
    by_kind: [u32; Kind::COUNT],
}

/// Writes nodes as they come to be needed, each once.
pub(crate) struct Emitter<'a> {
    pub builder: &'a mut Builder,
    nodes: &'a [Node],
    leaves: &'a [Leaf],
    method: Method,
    around: Around<'a>,
    written: Vec<Option<Ids>>,
}

impl<'a> Emitter<'a> {
    pub fn new(
        builder: &'a mut Builder,
        nodes: &'a [Node],
        leaves: &'a [Leaf],
        method: Method,
        around: Around<'a>,
    ) -> Self {
        Self { builder, nodes, leaves, method, around, written: vec![None; nodes.len()] }
    }

    /// Writes what the roots need and lack. Code that is made of `routines` is interleaved, while
    /// native arithmetic keeps the order that its author gave it.
    pub fn emit(&mut self, roots: impl IntoIterator<Item = Term>, routines: bool) {
        let live = subnormal_codegen::graph::live(self.nodes, roots);
        let mut needed: Vec<usize> =
            (0..live.len()).filter(|&index| live[index] && self.written[index].is_none()).collect();
        if routines {
            interleave(self.nodes, &mut needed, self.method);
        }
        for index in needed {
            let Held { id, kind } = self.node(&self.nodes[index]);
            let mut by_kind = [0; Kind::COUNT];
            by_kind[kind as usize] = id;
            self.written[index] = Some(Ids { own: kind, by_kind });
        }
    }

    /// A term that has been written, in its own kind.
    pub fn word(&self, term: Term) -> Word {
        match term.index().and_then(|index| self.written[index]) {
            Some(Ids { own, by_kind }) => Word::Held(Held { id: by_kind[own as usize], kind: own }),
            None => Word::Constant(term.constant().unwrap_or_default()),
        }
    }

    /// The id of a term that has been written, cast to a kind.
    pub fn get(&mut self, term: Term, kind: Kind) -> u32 {
        let word = self.word(term);
        let Some(ids) = term.index().and_then(|index| self.written[index].as_mut()) else {
            return self.builder.word(word, kind);
        };
        if ids.by_kind[kind as usize] == 0 {
            ids.by_kind[kind as usize] = self.builder.word(word, kind);
        }
        ids.by_kind[kind as usize]
    }

    fn operands(&mut self, node: &Node, kind: Kind) -> ([u32; 3], usize) {
        let mut ids = [0; 3];
        for (index, &term) in node.operands().iter().enumerate() {
            ids[index] = self.get(term, if node.op.takes_truth(index) { Kind::Bool } else { kind });
        }
        (ids, node.op.arity())
    }

    fn core(&mut self, op: Spirv, node: &Node, kind: Kind) -> Held {
        let (ids, count) = self.operands(node, kind);
        self.builder.compute(
            op,
            if node.op.gives_truth() { Kind::Bool } else { kind },
            &ids[..count],
        )
    }

    fn float(&mut self, op: Spirv, node: &Node) -> Held {
        let result = self.core(op, node, self.float_kind());
        self.builder.make_strict(result)
    }

    fn float_function(&mut self, glsl: Glsl, opencl: Cl, node: &Node) -> Held {
        let result = self.extended(glsl, opencl, node, self.float_kind());
        self.builder.make_strict(result)
    }

    /// The kind that the device's float instructions work on.
    fn float_kind(&self) -> Kind {
        match self.method.format {
            Format::HALF => Kind::Half,
            Format::DOUBLE => Kind::Double,
            _ => Kind::Float,
        }
    }

    /// The same instruction as for binary32, on another kind.
    fn on_device(&mut self, operation: Operation, node: &Node) -> Held {
        let op = match operation {
            Operation::Abs => return self.float_function(Glsl::FAbs, Cl::fabs, node),
            Operation::Neg => Op::FNeg,
            Operation::Add => Op::FAdd,
            Operation::Sub => Op::FSub,
            Operation::Mul => Op::FMul,
            Operation::Fma => Op::FFma,
            Operation::Div => Op::FDiv,
            Operation::Compare(relation) => Op::FCompare(relation),
            Operation::Approximate(function) => Op::Function(function),
            Operation::FromInteger(from, _) if from.signed => Op::SToF,
            Operation::FromInteger(..) => Op::UToF,
            _ => unreachable!("no recipe asks the device for {operation:?}"),
        };
        self.node(&Node { op, ..*node })
    }

    fn extended(&mut self, glsl: Glsl, opencl: Cl, node: &Node, kind: Kind) -> Held {
        let (ids, count) = self.operands(node, kind);
        self.builder.extended(
            if self.builder.is_kernel { opencl as u32 } else { glsl as u32 },
            kind,
            &ids[..count],
        )
    }

    fn node(&mut self, node: &Node) -> Held {
        let (signed, [a, b, c]) = (self.builder.signed(), node.args);
        match node.op {
            Op::Input(index) => self.builder.take_apart(self.leaves[index as usize]),
            Op::Add => self.core(Spirv::IAdd, node, Kind::Uint),
            Op::Sub => self.core(Spirv::ISub, node, Kind::Uint),
            Op::Mul => self.core(Spirv::IMul, node, Kind::Uint),
            Op::And => self.core(Spirv::BitwiseAnd, node, Kind::Uint),
            Op::Or => self.core(Spirv::BitwiseOr, node, Kind::Uint),
            Op::Xor => self.core(Spirv::BitwiseXor, node, Kind::Uint),
            Op::Shl => self.core(Spirv::ShiftLeftLogical, node, Kind::Uint),
            Op::Shr => self.core(Spirv::ShiftRightLogical, node, Kind::Uint),
            Op::Sar => {
                let operands = [self.get(a, signed), self.get(b, Kind::Uint)];
                self.builder.compute(Spirv::ShiftRightArithmetic, signed, &operands)
            }
            Op::UMin => self.extended(Glsl::UMin, Cl::u_min, node, Kind::Uint),
            Op::UMax => self.extended(Glsl::UMax, Cl::u_max, node, Kind::Uint),
            Op::SMin => self.extended(Glsl::SMin, Cl::s_min, node, signed),
            Op::SMax => self.extended(Glsl::SMax, Cl::s_max, node, signed),
            // The rules leave a dialect only the one of these two that it has.
            Op::Clz | Op::Msb => self.extended(Glsl::FindUMsb, Cl::clz, node, Kind::Uint),
            Op::Signum => self.extended(Glsl::SSign, Cl::sign, node, signed),
            Op::MulHigh => self.high_product(node),

            Op::Eq => self.core(Spirv::IEqual, node, Kind::Uint),
            Op::Ne => self.core(Spirv::INotEqual, node, Kind::Uint),
            Op::ULt => self.core(Spirv::ULessThan, node, Kind::Uint),
            Op::ULe => self.core(Spirv::ULessThanEqual, node, Kind::Uint),
            Op::SLt => self.core(Spirv::SLessThan, node, signed),
            Op::SLe => self.core(Spirv::SLessThanEqual, node, signed),
            // naga turns the logical instructions into `&&` and `||`, which branch. Thousands of
            // those branches take a WebGPU compiler minutes and gigabytes.
            Op::Both | Op::Either if !self.method.dialect.wide_multiply => {
                let (yes, no) =
                    if node.op == Op::Both { (b, Term::FALSE) } else { (Term::TRUE, b) };
                let operands = [a, yes, no].map(|term| self.get(term, Kind::Bool));
                self.builder.compute(Spirv::Select, Kind::Bool, &operands)
            }
            Op::Both => self.core(Spirv::LogicalAnd, node, Kind::Bool),
            Op::Either => self.core(Spirv::LogicalOr, node, Kind::Bool),
            Op::Not => self.core(Spirv::LogicalNot, node, Kind::Bool),
            Op::Select => {
                // Only a driver that keeps signed zeros and NaNs may choose between floats.
                let is_float =
                    |term| matches!(self.word(term), Word::Held(Held { kind: Kind::Float, .. }));
                let trusts_floats = self.method.is_single() && self.method.fpu != Fpu::Untrusted;
                let floats = trusts_floats && is_float(b) && is_float(c);
                self.core(Spirv::Select, node, if floats { Kind::Float } else { Kind::Uint })
            }

            Op::Join => {
                let words = [a, b].map(|word| self.get(word, Kind::Uint));
                self.builder.compute(Spirv::CompositeConstruct, Kind::Pair, &words)
            }
            Op::Part(part) => {
                let operands = [self.get(a, Kind::Pair), part as u32];
                self.builder.compute(Spirv::CompositeExtract, Kind::Uint, &operands)
            }

            Op::Device(operation) => self.on_device(operation, node),
            Op::FNeg => self.float(Spirv::FNegate, node),
            Op::FAdd => self.float(Spirv::FAdd, node),
            Op::FSub => self.float(Spirv::FSub, node),
            Op::FMul => self.float(Spirv::FMul, node),
            Op::FDiv => self.float(Spirv::FDiv, node),
            Op::FFma => self.float_function(Glsl::Fma, Cl::fma, node),
            Op::FCompare(relation) => {
                let known = COMPARISONS.iter().find(|(_, known)| *known == relation);
                self.float(known.expect("a relation that came from an instruction").0, node)
            }
            Op::SToF | Op::UToF => {
                let (op, kind) = if node.op == Op::SToF {
                    (Spirv::ConvertSToF, signed)
                } else {
                    (Spirv::ConvertUToF, Kind::Uint)
                };
                let operand = self.get(a, kind);
                self.builder.compute(op, self.float_kind(), &[operand])
            }
            Op::Function(function) => {
                let function = instruction_of(function);
                let names = OPENCL_NAMES.iter().find(|(known, _)| *known == function);
                let opencl = names.expect("a function of both sets").1[0];
                // Otherwise `exp2(log2(x))` could become `x`, and on only one side of a guard.
                self.float_function(function, opencl, node)
            }
            Op::Across { instruction, .. } => self.across(
                Spirv::from_u32(instruction.into()).expect("an opcode that was expanded"),
                node,
            ),
            Op::Routine(operation) => {
                let kinds = signature(operation, self.method);
                let mut operands = vec![0];
                operands.extend(
                    node.args.iter().zip(&kinds[1..]).map(|(&term, &kind)| self.get(term, kind)),
                );
                operands[0] = self.builder.routine(operation, self.method);
                self.builder.compute(Spirv::FunctionCall, kinds[0], &operands)
            }
        }
    }

    fn high_product(&mut self, node: &Node) -> Held {
        let (ids, uint) = (self.operands(node, Kind::Uint).0, self.builder.type_id(Kind::Uint));
        if self.builder.is_kernel {
            return self.builder.extended(Cl::u_mul_hi as u32, Kind::Uint, &ids[..2]);
        }
        let pair_type = self.builder.declare(Spirv::TypeStruct, &[uint, uint]);
        let pair = self.builder.value(Spirv::UMulExtended, pair_type, &ids[..2]);
        self.builder.compute(Spirv::CompositeExtract, Kind::Uint, &[pair, 1])
    }

    fn across(&mut self, op: Spirv, node: &Node) -> Held {
        let on_bits = matches!(
            op,
            Spirv::GroupNonUniformIAdd | Spirv::GroupNonUniformUMin | Spirv::GroupNonUniformUMax
        );
        let (operand_kind, kind) = match (node.op.gives_truth(), on_bits) {
            (true, _) => (Kind::Uint, Kind::Bool),
            (false, true) => (Kind::Uint, Kind::Uint),
            (false, false) => (Kind::Float, Kind::Float),
        };
        let value = [self.get(node.args[0], operand_kind)];
        self.builder.has_fine_derivatives |= matches!(op, Spirv::DPdxFine | Spirv::DPdyFine);
        let result =
            self.builder.compute(op, kind, &[self.around[0], &value, self.around[1]].concat());
        if kind == Kind::Float { self.builder.make_strict(result) } else { result }
    }
}

/// Mixes the steps of neighbouring routines. Each integer routine is one long chain, which would
/// leave a device waiting for every step. The window bounds how many values are live at once.
fn interleave(nodes: &[Node], order: &mut [usize], method: Method) {
    // A double takes two registers, and its digits four where there is no wide multiply.
    let size = match method.format {
        Format::DOUBLE if method.dialect.wide_multiply => 192,
        Format::DOUBLE => 96,
        _ => 256,
    };
    let mut depths = vec![0; nodes.len()];
    for window in order.chunks_mut(size) {
        for &index in &*window {
            let operands = nodes[index].args.into_iter().filter_map(Term::index);
            let within = operands.filter(|&operand| operand >= window[0]);
            depths[index] = 1 + within.map(|operand| depths[operand]).max().unwrap_or(0);
        }
        window.sort_by_key(|&index| depths[index]);
    }
}

/// The kinds of a routine's result and operands.
fn signature(operation: Operation, method: Method) -> Vec<Kind> {
    let kind = |sort| match sort {
        Sort::Word => Kind::Uint,
        Sort::Pair => Kind::Pair,
        Sort::Truth => Kind::Bool,
    };
    operation.signature(method.format).into_iter().map(kind).collect()
}

/// Writes the function of a routine that is called.
pub(super) fn write_routine<'m>(
    builder: &mut Builder,
    module: &Module<'m>,
    operation: Operation,
    method: Method,
    id: u32,
) -> Result<Function<'m>, Error> {
    let kinds = signature(operation, method);
    let types: Vec<u32> = kinds.iter().map(|&kind| builder.type_id(kind)).collect();
    builder.function(module, id, &types, |builder, parameters| {
        let parameters = parameters.iter().zip(&kinds[1..]);
        let leaves: Vec<_> = parameters.map(|(&id, &kind)| Leaf::Held(Held { id, kind })).collect();
        let template = Template::exact(operation, method);
        let mut emitter =
            Emitter::new(builder, &template.nodes, &leaves, method, Around::default());
        emitter.emit([template.value], false);
        emitter.get(template.value, kinds[0])
    })
}
