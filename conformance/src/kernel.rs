//! Builds the small compute shaders of `probe` and `check`, so that neither needs a compiler.
//!
//! Each invocation reads [`INPUT_WORDS`] words from binding 0, and writes its results to binding 1.

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Instruction, Operand};
use rspirv::spirv::{
    self, BuiltIn, Capability, Decoration, ExecutionMode, GlslStd450Op, Op, StorageClass, Word,
};

use crate::operation::{Operands, Type};

/// The words of one case: three operands, or the two halves of a 64-bit one.
pub(crate) const INPUT_WORDS: usize = 3;

/// The invocations in a workgroup.
pub(crate) const GROUP: usize = 64;

/// A case as a kernel reads it.
pub(crate) fn input_words([a, b, c]: Operands) -> [u32; INPUT_WORDS] {
    [a as u32, (a >> 32 | b) as u32, c as u32]
}

/// A float-controls execution mode, and the float width that it is for.
pub(crate) type FloatMode = (ExecutionMode, u32);

/// A compute shader under construction, inside its `main`.
pub(crate) struct Kernel {
    pub builder: Builder,
    pub uint: Word,
    pub boolean: Word,
    glsl: Word,
    main: Word,
    index: Word,
    buffers: [Word; 2],
}

/// Why the builder's calls cannot fail.
pub(crate) const IN_BLOCK: &str = "a kernel is built inside one function, with a block open";

impl Kernel {
    pub fn new(modes: &[FloatMode]) -> Self {
        let mut b = Builder::new();
        b.set_version(1, 3);
        b.capability(Capability::Shader);
        let glsl = b.ext_inst_import("GLSL.std.450");
        b.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
        let (void, boolean, uint) = (b.type_void(), b.type_bool(), b.type_int(32, 0));

        let words = b.type_runtime_array(uint);
        b.decorate(words, Decoration::ArrayStride, [Operand::LiteralBit32(4)]);
        let block = b.type_struct([words]);
        b.decorate(block, Decoration::Block, []);
        b.member_decorate(block, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
        let pointer = b.type_pointer(None, StorageClass::StorageBuffer, block);
        let buffers = [0, 1].map(|binding| {
            let buffer = b.variable(pointer, None, StorageClass::StorageBuffer, None);
            b.decorate(buffer, Decoration::DescriptorSet, [Operand::LiteralBit32(0)]);
            b.decorate(buffer, Decoration::Binding, [Operand::LiteralBit32(binding)]);
            buffer
        });
        let uvec3 = b.type_vector(uint, 3);
        let pointer = b.type_pointer(None, StorageClass::Input, uvec3);
        let invocation = b.variable(pointer, None, StorageClass::Input, None);
        b.decorate(
            invocation,
            Decoration::BuiltIn,
            [Operand::BuiltIn(BuiltIn::GlobalInvocationId)],
        );

        let signature = b.type_function(void, []);
        let main =
            b.begin_function(void, None, spirv::FunctionControl::NONE, signature).expect(IN_BLOCK);
        b.begin_block(None).expect(IN_BLOCK);
        b.entry_point(spirv::ExecutionModel::GLCompute, main, "main", [invocation]);
        b.execution_mode(main, ExecutionMode::LocalSize, [GROUP as u32, 1, 1]);
        let mut kernel = Self { builder: b, uint, boolean, glsl, main, index: 0, buffers };
        let position = kernel.op(Op::Load, uvec3, &[invocation]);
        kernel.index = kernel.extract(uint, position, 0);
        modes.iter().for_each(|&mode| kernel.declare(mode));
        kernel
    }

    fn declare(&mut self, (mode, width): FloatMode) {
        let capability = match mode {
            ExecutionMode::DenormPreserve => Capability::DenormPreserve,
            ExecutionMode::DenormFlushToZero => Capability::DenormFlushToZero,
            ExecutionMode::RoundingModeRTE => Capability::RoundingModeRTE,
            ExecutionMode::RoundingModeRTZ => Capability::RoundingModeRTZ,
            _ => Capability::SignedZeroInfNanPreserve,
        };
        self.require(capability, Some("SPV_KHR_float_controls"));
        self.builder.execution_mode(self.main, mode, [width]);
    }

    /// Declares a capability and its extension, once each.
    pub fn require(&mut self, capability: Capability, extension: Option<&str>) {
        let holds =
            |list: &[Instruction], operand| list.iter().any(|known| known.operands[0] == operand);
        if !holds(&self.builder.module_ref().capabilities, Operand::Capability(capability)) {
            self.builder.capability(capability);
        }
        let declared = &self.builder.module_ref().extensions;
        if let Some(extension) = extension.filter(|&name| !holds(declared, name.into())) {
            self.builder.extension(extension);
        }
    }

    /// The id of a scalar type.
    pub fn ty(&mut self, ty: Type) -> Word {
        match (ty, ty.width()) {
            (Type::Bool, _) => return self.boolean,
            (_, 32) => {}
            (Type::F16, _) => self.require(Capability::Float16, None),
            (Type::F64, _) => self.require(Capability::Float64, None),
            (_, 16) => self.require(Capability::Int16, None),
            _ => self.require(Capability::Int64, None),
        }
        match ty {
            Type::Signed(width) => self.builder.type_int(width, 1),
            Type::Unsigned(width) => self.builder.type_int(width, 0),
            _ => self.builder.type_float(ty.width(), None),
        }
    }

    /// The id of the type of two values.
    pub fn pair(&mut self, ty: Type) -> Word {
        let component = self.ty(ty);
        self.builder.type_vector(component, 2)
    }

    pub fn word(&mut self, value: u32) -> Word {
        self.builder.constant_bit32(self.uint, value)
    }

    pub fn float(&mut self, value: f32) -> Word {
        let float = self.ty(Type::F32);
        self.builder.constant_bit32(float, value.to_bits())
    }

    /// Appends an instruction whose operands are all ids.
    pub fn op(&mut self, opcode: Op, ty: Word, operands: &[Word]) -> Word {
        let id = self.builder.id();
        let operands = operands.iter().copied().map(Operand::IdRef).collect();
        let instruction = Instruction::new(opcode, Some(ty), Some(id), operands);
        self.builder.insert_into_block(rspirv::dr::InsertPoint::End, instruction).expect(IN_BLOCK);
        id
    }

    /// Appends an instruction of `GLSL.std.450`.
    pub fn glsl(&mut self, opcode: GlslStd450Op, ty: Word, operands: &[Word]) -> Word {
        let operands = operands.iter().copied().map(Operand::IdRef);
        self.builder.ext_inst(ty, None, self.glsl, opcode as u32, operands).expect(IN_BLOCK)
    }

    pub fn extract(&mut self, ty: Word, composite: Word, member: u32) -> Word {
        self.builder.composite_extract(ty, None, composite, [member]).expect(IN_BLOCK)
    }

    /// Decorates a result `NoContraction`, as GLSL's `precise` does.
    pub fn precise(&mut self, id: Word) -> Word {
        self.builder.decorate(id, Decoration::NoContraction, []);
        id
    }

    /// A pointer to word `offset` of this invocation's `stride` words.
    fn slot(&mut self, binding: usize, stride: usize, offset: usize) -> Word {
        let [member, stride, offset] = [0, stride, offset].map(|value| self.word(value as u32));
        let start = self.op(Op::IMul, self.uint, &[self.index, stride]);
        let at = self.op(Op::IAdd, self.uint, &[start, offset]);
        let pointer = self.builder.type_pointer(None, StorageClass::StorageBuffer, self.uint);
        self.op(Op::AccessChain, pointer, &[self.buffers[binding], member, at])
    }

    /// Reads the operand at `position` as a value of `ty`.
    pub fn input(&mut self, position: usize, ty: Type) -> Word {
        let slot = self.slot(0, INPUT_WORDS, position);
        let (word, id) = (self.op(Op::Load, self.uint, &[slot]), self.ty(ty));
        match ty.width() {
            _ if id == self.uint => word,
            16 => {
                let halves = self.pair(ty);
                let halves = self.op(Op::Bitcast, halves, &[word]);
                self.extract(id, halves, 0)
            }
            64 => {
                let (high, words) =
                    (self.input(position + 1, Type::Unsigned(32)), self.pair(Type::Unsigned(32)));
                let words = self.op(Op::CompositeConstruct, words, &[word, high]);
                self.op(Op::Bitcast, id, &[words])
            }
            _ => self.op(Op::Bitcast, id, &[word]),
        }
    }

    /// The bits of a value as one word, or as two for 64 bits, the low one first.
    pub fn bits(&mut self, value: Word, ty: Type) -> Vec<Word> {
        match ty.width() {
            _ if self.ty(ty) == self.uint => vec![value],
            1 => {
                let [one, zero] = [1, 0].map(|bit| self.word(bit));
                vec![self.op(Op::Select, self.uint, &[value, one, zero])]
            }
            16 => {
                let (halves, low_half) = (self.pair(ty), self.word(0xFFFF));
                let twice = self.op(Op::CompositeConstruct, halves, &[value, value]);
                let word = self.op(Op::Bitcast, self.uint, &[twice]);
                vec![self.op(Op::BitwiseAnd, self.uint, &[word, low_half])]
            }
            64 => {
                let words = self.pair(Type::Unsigned(32));
                let words = self.op(Op::Bitcast, words, &[value]);
                vec![self.extract(self.uint, words, 0), self.extract(self.uint, words, 1)]
            }
            _ => vec![self.op(Op::Bitcast, self.uint, &[value])],
        }
    }

    /// Stores `results`, which are words, and returns the module.
    pub fn finish(mut self, results: &[Word]) -> Vec<u32> {
        for (offset, &result) in results.iter().enumerate() {
            let slot = self.slot(1, results.len(), offset);
            self.builder.store(slot, result, None, []).expect(IN_BLOCK);
        }
        self.builder.ret().expect(IN_BLOCK);
        self.builder.end_function().expect(IN_BLOCK);
        self.builder.module().assemble()
    }
}
