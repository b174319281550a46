//! Finding the variables that can be promoted.

use rustc_hash::FxHashMap;
use spirv::{Op, StorageClass};
use subnormal::format::Format;
use subnormal::routines::Integer;

use crate::binary::Instruction;
use crate::ir::{Function, Module, Scalar};

/// A variable, or the part of it that constant indices pick.
pub(super) struct Place {
    pub variable: usize,
    pub indices: Vec<u32>,
}

/// An instruction that concerns a promoted variable.
pub(super) enum Access<'a> {
    /// Its `OpVariable`, where that has an initializer.
    Initialize {
        place: &'a Place,
        value: u32,
    },
    Load {
        place: &'a Place,
        result: u32,
    },
    Store {
        place: &'a Place,
        value: u32,
    },
    /// An access chain into it.
    Chain {
        result: u32,
    },
}

/// A function's scalar, vector and matrix variables that only plain loads and stores reach.
pub(super) struct Locals {
    types: Vec<u32>,
    /// By the id of a pointer to it.
    places: FxHashMap<u32, Place>,
}

impl Locals {
    /// `None` if there are none.
    pub fn find(module: &Module, function: &Function) -> Option<Self> {
        let mut locals = Self { types: Vec::new(), places: FxHashMap::default() };
        for instruction in function.blocks.iter().flat_map(|block| block.body.instructions()) {
            if let Some(place) = locals.place(module, &instruction) {
                locals.places.insert(instruction.words[2], place);
            }
        }
        (!locals.types.is_empty()).then_some(())?;

        let mut escapes = vec![false; locals.types.len()];
        for instruction in function.instructions() {
            // The first operand of an access is its pointer.
            let skipped = usize::from(locals.access(&instruction).is_some());
            let is_place = |id: &u32| locals.places.contains_key(id);
            if instruction.operands()[skipped..].iter().any(is_place) {
                // Any word of an unknown instruction may be an id.
                let (words, count) = (instruction.words, instruction.operands().len() - skipped);
                let ids =
                    module.id_places(&instruction).unwrap_or_else(|| (0..words.len()).collect());
                let used = ids.into_iter().filter(|&at| at >= words.len() - count);
                for place in used.filter_map(|at| locals.places.get(&words[at])) {
                    escapes[place.variable] = true;
                }
            }
        }
        locals.places.retain(|_, place| !escapes[place.variable]);
        (!locals.places.is_empty()).then_some(locals)
    }

    /// The place that an instruction's result points to, if it is a candidate.
    fn place(&mut self, module: &Module, instruction: &Instruction) -> Option<Place> {
        match (instruction.op?, instruction.operands()) {
            (Op::Variable, &[class, ..]) if class == StorageClass::Function as u32 => {
                let type_id = module.pointee(instruction.words[1])?;
                let scalar = module.shape(type_id)?.scalar;
                matches!(
                    scalar,
                    Scalar::Single
                        | Scalar::Double
                        | Scalar::Narrow(Format::HALF)
                        | Scalar::Bool
                        | Scalar::Int(Integer { bits: 32, .. })
                )
                .then(|| {
                    self.types.push(type_id);
                    Place { variable: self.types.len() - 1, indices: Vec::new() }
                })
            }
            (Op::AccessChain | Op::InBoundsAccessChain, [base, further @ ..]) => {
                let Place { variable, indices } = self.places.get(base)?;
                let further = further.iter().map(|&index| module.literal(index));
                let indices: Vec<u32> =
                    indices.iter().copied().map(Some).chain(further).collect::<Option<_>>()?;
                module.shape(self.types[*variable])?.span(&indices)?;
                Some(Place { variable: *variable, indices })
            }
            _ => None,
        }
    }

    pub fn type_of(&self, variable: usize) -> u32 {
        self.types[variable]
    }

    pub fn access(&self, instruction: &Instruction) -> Option<Access<'_>> {
        let place = |pointer| self.places.get(&pointer);
        Some(match (instruction.op?, instruction.words) {
            (Op::Variable, &[_, _, id, _, value]) => {
                Access::Initialize { place: place(id)?, value }
            }
            (Op::Load, &[_, _, result, pointer]) => Access::Load { place: place(pointer)?, result },
            (Op::Store, &[_, pointer, value]) => Access::Store { place: place(pointer)?, value },
            (Op::AccessChain | Op::InBoundsAccessChain, &[_, _, result, ..]) => {
                place(result).map(|_| Access::Chain { result })?
            }
            _ => return None,
        })
    }
}
