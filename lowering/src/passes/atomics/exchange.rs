//! Writing the loops.

use rustc_hash::FxHashMap;
use spirv::{
    BuiltIn, Capability, Decoration, GlslStd450Op as Glsl, LoopControl, MemorySemantics, Op,
    StorageClass,
};

use super::Atomic;
use crate::Error;
use crate::binary::write;
use crate::builder::{Builder, Kind};
use crate::ir::{Block, Function, Module};
use crate::ledger::{Ledger, Located};
use crate::passes::regions::Pieces;

pub(super) struct Writer<'a, 'm> {
    pub module: &'a Module<'m>,
    pub builder: Builder,
    pub ledger: &'a mut Ledger,
    pub atomics: FxHashMap<u32, Atomic>,
    /// The id of `GLSL.std.450`, if a minimum or a maximum needs it.
    pub glsl: u32,
    /// The `HelperInvocation` variable once it is used, and its declaration unless the module has one.
    pub helper: Option<(u32, Vec<u32>)>,
}

impl<'m> Writer<'_, 'm> {
    pub fn function(&mut self, function: &Function<'m>) -> Result<Vec<Block<'m>>, Error> {
        let (mut last_pieces, mut phi_parents) = (FxHashMap::default(), Vec::new());
        for block in &function.blocks {
            let mut pieces = Pieces::begin(self.module, &mut self.builder, block, true);
            for located in Located::within(self.module, block) {
                let instruction = located.instruction;
                let atomic = instruction.result().and_then(|id| self.atomics.get(&id)).copied();
                match atomic.filter(|_| pieces.can_split()) {
                    Some(atomic) => {
                        pieces.prepare_split(&mut self.builder);
                        self.write_loop(&mut pieces, located, atomic);
                    }
                    None => pieces.copy(self.module, &mut self.builder, instruction),
                }
                if instruction.is(Op::Phi) {
                    let end = self.builder.code.len();
                    phi_parents.extend((end - instruction.operands().len() + 1..end).step_by(2));
                }
                self.builder.check_limits(self.module)?;
            }
            last_pieces.extend(pieces.finish(&mut self.builder, block));
        }
        for place in phi_parents {
            let parent = &mut self.builder.code[place];
            *parent = last_pieces.get(parent).copied().unwrap_or(*parent);
        }
        self.builder.take_blocks(self.module)
    }

    fn write_loop(&mut self, pieces: &mut Pieces<'m>, located: Located<'_, 'm>, atomic: Atomic) {
        let Located { instruction, markers, .. } = located;
        let &[_, float, result, mut pointer, scope, _, value, ..] = instruction.words else {
            return;
        };
        let is_helper = atomic.has_helpers.then(|| self.is_helper());
        let integer = self.builder.declare(Op::TypeInt, &[atomic.width, 0]);
        if atomic.class == StorageClass::PhysicalStorageBuffer as u32 {
            pointer = self.cast(pointer, integer);
        }
        let builder = &mut self.builder;
        let volatile = atomic.semantics & MemorySemantics::VOLATILE;
        let relaxed = builder.constant(Kind::Uint, volatile.bits());
        barrier(builder, scope, &atomic, MemorySemantics::RELEASE, MemorySemantics::MAKE_AVAILABLE);
        let first = builder.value(Op::AtomicLoad, integer, &[pointer, scope, relaxed]);

        let before = pieces.piece;
        let [header, body, latch, merge, seen] = [(); 5].map(|()| builder.fresh());
        builder.exit(Op::Branch, &[header]);
        pieces.begin_piece(builder, header);
        let expected = builder.value(Op::Phi, integer, &[first, before, seen, latch]);
        builder.exit(Op::LoopMerge, &[merge, latch, LoopControl::NONE.bits()]);
        builder.exit(Op::Branch, &[body]);

        pieces.begin_piece(builder, body);
        pieces.sync(builder, markers);
        let old = builder.value(Op::Bitcast, float, &[expected]);
        let new = match instruction.op {
            Some(Op::AtomicFAddEXT) => builder.value(Op::FAdd, float, &[old, value]),
            op => {
                let choice = if op == Some(Op::AtomicFMinEXT) { Glsl::NMin } else { Glsl::NMax };
                builder.value(Op::ExtInst, float, &[self.glsl, choice as u32, old, value])
            }
        };
        self.ledger.stand_in(located, atomic.treatment, new);
        let new = builder.value(Op::Bitcast, integer, &[new]);
        let exchange = [integer, seen, pointer, scope, relaxed, relaxed, new, expected];
        builder.statement(Op::AtomicCompareExchange, &exchange);
        let mut is_done = builder.compute(Op::IEqual, Kind::Bool, &[seen, expected]).id;
        // A helper invocation's atomics do nothing and give any value, so it might never succeed.
        if let Some(is_helper) = is_helper {
            let yes = builder.constant(Kind::Bool, 1);
            is_done = builder.compute(Op::Select, Kind::Bool, &[is_helper, yes, is_done]).id;
        }
        builder.exit(Op::BranchConditional, &[is_done, merge, latch]);
        pieces.begin_piece(builder, latch);
        builder.exit(Op::Branch, &[header]);

        pieces.begin_piece(builder, merge);
        pieces.sync(builder, markers);
        barrier(builder, scope, &atomic, MemorySemantics::ACQUIRE, MemorySemantics::MAKE_VISIBLE);
        // `seen` is the same, but SwiftShader overwrites that while other invocations go on looping.
        builder.statement(Op::Bitcast, &[float, result, expected]);
        builder.replace(result);
    }

    /// A buffer reference to the same address, as one to an integer.
    fn cast(&mut self, mut pointer: u32, integer: u32) -> u32 {
        /// The version that made `SPV_KHR_physical_storage_buffer` part of the core.
        const CORE: u32 = 0x0001_0500;
        let (module, builder) = (self.module, &mut self.builder);
        // SwiftShader crashes on a cast from one pointer type to another, so it goes by the address
        // where that is allowed. The older `EXT` extension has only the direct cast.
        if module.header()[1] >= CORE
            || module.preamble.has_extension("SPV_KHR_physical_storage_buffer")
        {
            let word = builder.type_id(Kind::Uint);
            let pair = builder.declare(Op::TypeVector, &[word, 2]);
            pointer = builder.value(Op::Bitcast, pair, &[pointer]);
        }
        let type_id = builder
            .declare(Op::TypePointer, &[StorageClass::PhysicalStorageBuffer as u32, integer]);
        builder.value(Op::Bitcast, type_id, &[pointer])
    }

    /// Whether this invocation of a fragment shader runs only for its neighbours' derivatives.
    fn is_helper(&mut self) -> u32 {
        let (module, builder) = (self.module, &mut self.builder);
        if module.preamble.has(Capability::DemoteToHelperInvocation) {
            return builder.compute(Op::IsHelperInvocationEXT, Kind::Bool, &[]).id;
        }
        let &mut (variable, _) = self.helper.get_or_insert_with(|| {
            let built_in = [Decoration::BuiltIn as u32, BuiltIn::HelperInvocation as u32];
            let mut annotations = module.annotations[0].instructions();
            let own = annotations.find(|next| next.is(Op::Decorate) && next.words[2..] == built_in);
            let mut declaration = Vec::new();
            let variable = own.map(|own| own.words[1]).unwrap_or_else(|| {
                let (class, boolean) = (StorageClass::Input as u32, builder.type_id(Kind::Bool));
                let head = [builder.declare(Op::TypePointer, &[class, boolean]), builder.fresh()];
                write(&mut declaration, Op::Variable, &[&head, &[class]]);
                builder.decorate(head[1], &built_in);
                head[1]
            });
            (variable, declaration)
        });
        builder.compute(Op::Load, Kind::Bool, &[variable]).id
    }
}

/// Writes the barrier for one side of an atomic's ordering, if it has that side: a release with its
/// availability, or an acquire with its visibility.
///
/// A barrier and a relaxed atomic order what the atomic alone did, provided that the barrier covers
/// the atomic's own memory too. So no turn of the loop need pay for one, and lavapipe 22, which loses
/// invocations at a barrier in a loop, stays right.
fn barrier(
    builder: &mut Builder,
    scope: u32,
    atomic: &Atomic,
    side: MemorySemantics,
    its_own: MemorySemantics,
) {
    use MemorySemantics as Bits;
    let both = Bits::ACQUIRE_RELEASE | Bits::SEQUENTIALLY_CONSISTENT;
    if !atomic.semantics.intersects(side | both) {
        return;
    }
    let memories =
        Bits::UNIFORM_MEMORY | Bits::WORKGROUP_MEMORY | Bits::IMAGE_MEMORY | Bits::OUTPUT_MEMORY;
    let is_shared = atomic.class == StorageClass::Workgroup as u32;
    let own_memory = if is_shared { Bits::WORKGROUP_MEMORY } else { Bits::UNIFORM_MEMORY };
    let semantics = side | own_memory | (atomic.semantics & (memories | its_own));
    let semantics = builder.constant(Kind::Uint, semantics.bits());
    builder.statement(Op::MemoryBarrier, &[scope, semantics]);
}
