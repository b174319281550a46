//! The new words of a module: its rewritten functions, and the ids, types and constants they need.

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, FPFastMathMode, Op};

use crate::flush::Mask;
use crate::module::{Module, Set, write};
use crate::templates::{Method, Operation};

/// The SPIR-V type in which a graph's value is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Uint,
    Int,
    Float,
    Bool,
}

/// A value that has an id.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub id: u32,
    pub kind: Kind,
}

pub(super) struct Writer {
    /// The functions.
    pub code: Vec<u32>,
    /// New types and constants, which go after the module's own.
    pub globals: Vec<u32>,
    pub decorations: Vec<u32>,
    /// The routines that are called, each with its function's id.
    pub routines: Vec<(Operation, Method, u32)>,
    /// The masks whose functions are still to be written: the type, the kind and the function.
    pub unwritten_masks: Vec<(u32, Mask, u32)>,
    masks: FxHashMap<(u32, Mask), u32>,
    /// Whether new code needs the `DerivativeControl` capability.
    pub has_fine_derivatives: bool,
    /// The id of the extended instruction set, once it is known or needed.
    pub import: Option<u32>,
    pub next_id: u32,
    pub is_kernel: bool,
    has_fast_math_modes: bool,
    /// Most types may be declared only once, so the module's own are here too.
    types: FxHashMap<(Op, Vec<u32>), u32>,
    kinds: [u32; 4],
    constants: FxHashMap<(Kind, u32), u32>,
}

impl Writer {
    pub fn new(module: &Module) -> Self {
        let is_kernel = module.preamble.is_kernel();
        let types =
            module.instructions(module.globals.clone()).filter_map(|instruction| match instruction
                .op?
            {
                op @ (Op::TypeBool
                | Op::TypeInt
                | Op::TypeFloat
                | Op::TypeVector
                | Op::TypeFunction) => {
                    Some(((op, instruction.operands().to_vec()), instruction.words[1]))
                }
                _ => None,
            });
        Self {
            code: Vec::with_capacity(module.words.len() - module.globals.end),
            globals: Vec::new(),
            decorations: Vec::new(),
            routines: Vec::new(),
            unwritten_masks: Vec::new(),
            masks: FxHashMap::default(),
            has_fine_derivatives: false,
            import: module.import(if is_kernel { Set::OpenCl } else { Set::Glsl }),
            next_id: module.bound(),
            is_kernel,
            has_fast_math_modes: module.preamble.has(Capability::FloatControls2),
            types: types.collect(),
            kinds: [0; 4],
            constants: FxHashMap::default(),
        }
    }

    /// A new id. The rewriter checks the bound after each region, long before this could wrap.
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
        if kind == Kind::Float && !value.is_normal() && bits << 1 != 0 {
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
        if value.kind == kind { value.id } else { self.compute(Op::Bitcast, kind, &[value.id]).id }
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
        } else if !self.is_kernel && value.kind == Kind::Float {
            self.decorate(value.id, &[Decoration::NoContraction as u32]);
        }
        value
    }

    pub fn decorate(&mut self, id: u32, decoration: &[u32]) {
        write(&mut self.decorations, Op::Decorate, &[&[id], decoration]);
    }

    /// The function that masks a value of a type. It is written once all others have been.
    pub fn mask(&mut self, type_id: u32, mask: Mask) -> u32 {
        if !self.masks.contains_key(&(type_id, mask)) {
            let id = self.fresh();
            self.masks.insert((type_id, mask), id);
            self.unwritten_masks.push((type_id, mask, id));
        }
        self.masks[&(type_id, mask)]
    }

    /// The function that does an operation. It is written once all others have been.
    pub fn routine(&mut self, operation: Operation, method: Method) -> u32 {
        let known =
            self.routines.iter().find(|&&(known, by, _)| (known, by) == (operation, method));
        known.map(|&(.., id)| id).unwrap_or_else(|| {
            let id = self.fresh();
            self.routines.push((operation, method, id));
            id
        })
    }
}
