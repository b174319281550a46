//! Writing new code: blocks and functions, and the ids, types and constants that they need.
//!
//! A pass makes a [`Builder`], writes with it while it reads the module, and then
//! [finishes](Builder::finish) it, which adds to the module what the new code relies on.

mod blocks;
mod emit;
mod values;
mod vote;

pub(crate) use emit::{Around, Emitter};
pub(crate) use values::{Leaf, Word};

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, FPFastMathMode, Op};
use subnormal_codegen::{Method, Operation};

use crate::Error;
use crate::binary::write;
use crate::ir::{Fate, Function, Module, Set};
use blocks::Draft;

/// The SPIR-V type in which a graph's value is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Uint,
    Int,
    Float,
    Bool,
    /// A vector of two `Uint`s.
    Pair,
    Double,
    Half,
}

impl Kind {
    const COUNT: usize = Self::Half as usize + 1;
}

/// A value that has an id.
#[derive(Clone, Copy)]
pub(crate) struct Held {
    pub id: u32,
    pub kind: Kind,
}

pub(crate) struct Builder {
    /// The bodies and exits of the blocks that are being written, one after another.
    pub code: Vec<u32>,
    drafts: Vec<Draft>,
    /// New types and constants, which go after the module's own.
    globals: Vec<u32>,
    decorations: Vec<u32>,
    /// The routines that are called, each with its function's id.
    routines: Vec<(Operation, Method, u32)>,
    /// What has become of the module's instructions, where they have not stayed as they were.
    fates: Vec<(u32, Fate)>,
    has_fine_derivatives: bool,
    /// The id of the set of math functions, once it is known or needed.
    import: Option<u32>,
    next_id: u32,
    is_kernel: bool,
    has_fast_math_modes: bool,
    /// Most types may be declared only once, so the module's own are here too.
    types: FxHashMap<(Op, Vec<u32>), u32>,
    kinds: [u32; Kind::COUNT],
    constants: FxHashMap<(Kind, u32), u32>,
}

impl Builder {
    pub fn new(module: &Module) -> Self {
        use Op::{TypeBool, TypeFloat, TypeFunction, TypeInt, TypeVector};
        let is_kernel = module.preamble.is_kernel();
        let types = module.global_instructions().filter_map(|instruction| {
            let op = instruction.op?;
            matches!(op, TypeBool | TypeInt | TypeFloat | TypeVector | TypeFunction)
                .then(|| ((op, instruction.operands().to_vec()), instruction.words[1]))
        });
        Self {
            code: Vec::new(),
            drafts: Vec::new(),
            globals: Vec::new(),
            decorations: Vec::new(),
            routines: Vec::new(),
            fates: Vec::new(),
            has_fine_derivatives: false,
            import: module
                .import(if is_kernel { Set::OpenCl } else { Set::Glsl })
                .or(module.new_import),
            next_id: module.bound(),
            is_kernel,
            has_fast_math_modes: module.preamble.has(Capability::FloatControls2),
            types: types.collect(),
            kinds: [0; Kind::COUNT],
            constants: FxHashMap::default(),
        }
    }

    /// Adds to the module the new `functions`, those of the routines that were called, and all that
    /// the new code declares.
    pub fn finish<'m>(
        mut self,
        module: &mut Module<'m>,
        functions: Vec<Function<'m>>,
    ) -> Result<(), Error> {
        module.functions.extend(functions);
        for (operation, method, id) in std::mem::take(&mut self.routines) {
            let function = emit::write_routine(&mut self, module, operation, method, id)?;
            module.functions.push(function);
        }
        module.new_import = module.new_import.or(self.import.filter(|&id| id >= module.bound()));
        module.needed.extend(self.has_fine_derivatives.then_some(Capability::DerivativeControl));
        module.raise_bound(self.next_id)?;
        self.fates.into_iter().for_each(|(id, fate)| module.set_fate(id, fate));
        let (decorations, globals) = (module.keep(self.decorations)?, module.keep(self.globals)?);
        module.annotations.push(decorations);
        module.globals.push(globals);
        Ok(())
    }

    /// Refuses to go on if the module has grown past its limits.
    pub fn check_limits(&self, module: &Module) -> Result<(), Error> {
        crate::check_bound(self.next_id).and(module.check_size(self.code.len()))
    }

    /// Notes that new code computes an id in place of its instruction.
    pub fn replace(&mut self, id: u32) {
        self.fates.push((id, Fate::Replaced));
    }

    /// A new id for an instruction that stays, so that its own can go to its mended result.
    pub fn rename(&mut self, id: u32) -> u32 {
        let new = self.fresh();
        self.fates.push((id, Fate::Renamed(new)));
        new
    }

    /// A new id. The limits are checked often, and so long before this could wrap.
    pub fn fresh(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn declare(&mut self, op: Op, operands: &[u32]) -> u32 {
        *self.types.entry((op, operands.to_vec())).or_insert_with(|| {
            write(&mut self.globals, op, &[&[self.next_id], operands]);
            self.next_id += 1;
            self.next_id - 1
        })
    }

    pub fn type_id(&mut self, kind: Kind) -> u32 {
        if self.kinds[kind as usize] == 0 {
            self.kinds[kind as usize] = match kind {
                Kind::Uint => self.declare(Op::TypeInt, &[32, 0]),
                Kind::Int => self.declare(Op::TypeInt, &[32, 1]),
                Kind::Float => self.declare(Op::TypeFloat, &[32]),
                Kind::Bool => self.declare(Op::TypeBool, &[]),
                Kind::Pair => {
                    let uint = self.type_id(Kind::Uint);
                    self.declare(Op::TypeVector, &[uint, 2])
                }
                Kind::Double => self.declare(Op::TypeFloat, &[64]),
                Kind::Half => self.declare(Op::TypeFloat, &[16]),
            };
        }
        self.kinds[kind as usize]
    }

    /// The kind that signed instructions take. OpenCL has no signed types, while naga and the
    /// languages behind SPIRV-Cross go by the type and not by the instruction.
    pub fn signed(&self) -> Kind {
        if self.is_kernel { Kind::Uint } else { Kind::Int }
    }

    pub fn constant(&mut self, kind: Kind, bits: u32) -> u32 {
        // Translators print floats as decimals, which their compilers may flush or reject.
        let value = f32::from_bits(bits);
        if kind == Kind::Half || (kind == Kind::Float && !value.is_normal() && bits << 1 != 0) {
            let id = self.constant(Kind::Uint, bits);
            return self.convert(Held { id, kind: Kind::Uint }, kind);
        }
        if let Some(&id) = self.constants.get(&(kind, bits)) {
            return id;
        }
        let head = [self.type_id(kind), self.fresh()];
        match kind {
            Kind::Bool => write(
                &mut self.globals,
                if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue },
                &[&head],
            ),
            _ => write(&mut self.globals, Op::Constant, &[&head, &[bits]]),
        }
        self.constants.insert((kind, bits), head[1]);
        head[1]
    }

    pub fn convert(&mut self, value: Held, kind: Kind) -> u32 {
        if value.kind == kind {
            return value.id;
        }
        let (op, operands) = self.conversion(value, kind);
        self.compute(op, kind, &operands).id
    }

    /// Writes an instruction with no result.
    pub fn statement(&mut self, op: Op, operands: &[u32]) {
        write(&mut self.code, op, &[operands]);
    }

    /// Writes an instruction with a new result id.
    pub fn value(&mut self, op: Op, type_id: u32, operands: &[u32]) -> u32 {
        let id = self.fresh();
        write(&mut self.code, op, &[&[type_id, id], operands]);
        id
    }

    pub fn compute(&mut self, op: Op, kind: Kind, operands: &[u32]) -> Held {
        let type_id = self.type_id(kind);
        Held { id: self.value(op, type_id, operands), kind }
    }

    /// Writes an instruction of `GLSL.std.450` or, in a kernel, of `OpenCL.std`.
    pub fn extended(&mut self, number: u32, kind: Kind, operands: &[u32]) -> Held {
        let set = self.import.unwrap_or_else(|| self.fresh());
        self.import = Some(set);
        let head = [self.type_id(kind), self.fresh(), set, number];
        write(&mut self.code, Op::ExtInst, &[&head, operands]);
        Held { id: head[1], kind }
    }

    /// Forbids the driver to take liberties with a float instruction.
    pub fn make_strict(&mut self, value: Held) -> Held {
        if self.has_fast_math_modes {
            self.decorate(
                value.id,
                &[Decoration::FPFastMathMode as u32, FPFastMathMode::NONE.bits()],
            );
        } else if !self.is_kernel && value.kind != Kind::Bool {
            self.decorate(value.id, &[Decoration::NoContraction as u32]);
        }
        value
    }

    pub fn decorate(&mut self, id: u32, decoration: &[u32]) {
        write(&mut self.decorations, Op::Decorate, &[&[id], decoration]);
    }

    /// The function that does an operation. It is written once all others have been.
    fn routine(&mut self, operation: Operation, method: Method) -> u32 {
        let known =
            self.routines.iter().find(|&&(known, by, _)| (known, by) == (operation, method));
        known.map(|&(.., id)| id).unwrap_or_else(|| {
            let id = self.fresh();
            self.routines.push((operation, method, id));
            id
        })
    }
}
