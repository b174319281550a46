//! What a region knows of memory, so that loads and stores need not end it.
//!
//! Variables that were not promoted are still in memory. A store of a result that is
//! not written yet has to wait, and so has every later access that may touch the same place. But a
//! load of what was just stored can use the stored words.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{MemoryAccess, Op, StorageClass};
use subnormal_codegen::graph::Term;

use crate::binary::Instruction;
use crate::ir::Module;

/// The longest chain of access chains that is followed.
const DEEPEST_CHAIN: usize = 8;

/// Accesses in different spaces never touch the same memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Space {
    Local(u32),
    Class(StorageClass),
}

/// Where a load or a store goes.
pub(super) struct Access {
    space: Space,
    /// The variable and its components, if it is a float, vector or matrix of this invocation's own.
    cells: Option<(u32, Range<usize>)>,
}

impl Access {
    /// `None` if the instruction may touch anything, or must keep its place.
    pub fn of(module: &Module, instruction: &Instruction) -> Option<Self> {
        let operands = instruction.operands();
        let mask =
            operands.get(if instruction.is(Op::Store) { 2 } else { 1 }).copied().unwrap_or(0);
        let pointer_type = module
            .definition(module.type_of(operands[0])?)
            .filter(|pointer| pointer.is(Op::TypePointer))?;
        if mask & !MemoryAccess::ALIGNED.bits() != 0 {
            return None;
        }

        let (mut root, mut indices) = (module.definition(operands[0])?, Some(Vec::new()));
        for _ in 0..DEEPEST_CHAIN {
            if matches!(root.op, Some(Op::AccessChain | Op::InBoundsAccessChain)) {
                // A third index is one more than a matrix takes, and so enough to rule cells out.
                let outer: Option<Vec<u32>> =
                    root.words[4..].iter().take(3).map(|&index| module.literal(index)).collect();
                indices = outer.zip(indices).map(|(outer, inner)| [outer, inner].concat());
                root = module.definition(root.words[3])?;
            }
        }

        use StorageClass::*;
        let class = StorageClass::from_u32(pointer_type.words[2])?;
        let space = match (class, root.op?) {
            (Function, Op::Variable) => Space::Local(root.result()?),
            (Function, Op::FunctionParameter)
            | (Private | Input | Output | Workgroup | PushConstant | UniformConstant, _) => {
                Space::Class(class)
            }
            (Uniform | StorageBuffer | PhysicalStorageBuffer, _) => Space::Class(StorageBuffer),
            _ => return None,
        };
        let cells = || {
            let shape = module
                .shape(module.pointee(root.result_type()?)?)
                .filter(|shape| shape.scalar.format().is_some())?;
            matches!(class, Function | Private | Input)
                .then_some((root.result()?, shape.span(&indices?)?))
        };
        Some(Self { space, cells: cells() })
    }
}

#[derive(Default)]
pub(super) struct Memory {
    /// The spaces that a waiting instruction touches.
    held: FxHashSet<Space>,
    /// The known words of each space, by variable and component.
    known: FxHashMap<Space, FxHashMap<(u32, usize), Term>>,
}

impl Memory {
    pub fn clear(&mut self) {
        self.held.clear();
        self.known.clear();
    }

    pub fn is_held(&self, access: &Access) -> bool {
        self.held.contains(&access.space)
    }

    pub fn hold(&mut self, access: &Access) {
        self.held.insert(access.space);
    }

    pub fn read(&self, access: &Access) -> Option<Vec<Term>> {
        let ((root, span), known) = (access.cells.clone()?, self.known.get(&access.space)?);
        span.map(|component| known.get(&(root, component)).copied()).collect()
    }

    /// Notes the words that a place has, if it is one that is tracked and `words` gives them.
    pub fn learn(&mut self, access: &Access, words: Option<Vec<Term>>) {
        if let Some(((root, span), words)) = access.cells.clone().zip(words) {
            self.known
                .entry(access.space)
                .or_default()
                .extend(span.map(|component| (root, component)).zip(words));
        }
    }

    /// Notes a store. Only a local variable is sure to have no other name.
    pub fn write(&mut self, access: &Access, words: Option<Vec<Term>>) {
        if !(matches!(access.space, Space::Local(_)) && access.cells.is_some() && words.is_some()) {
            self.known.remove(&access.space);
        }
        self.learn(access, words);
    }

    pub fn tracks(access: &Access) -> bool {
        access.cells.is_some()
    }
}
