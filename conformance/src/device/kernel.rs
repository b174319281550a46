//! Builds the small shaders of `probe` and `check`, so that neither needs a compiler.
//!
//! Each invocation reads its operands from binding 0, and writes its results to binding 1,
//! or in a fragment shader to its pixel.

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Instruction, Operand};
use rspirv::spirv::{
    self, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, GlslStd450Op, Op,
    StorageClass, Word,
};

use crate::oracle::operation::{INPUT_WORDS, Type};

/// The invocations in a workgroup.
pub(crate) const GROUP: usize = 64;

/// A float-controls execution mode, and the float width that it is for.
pub(crate) type FloatMode = (ExecutionMode, u32);

/// The kind of shader that a kernel is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Compute,
    /// Its invocations are numbered row by row, on a target this many pixels wide.
    Fragment {
        width: u32,
    },
}

/// A shader under construction, inside its `main`.
pub(crate) struct KernelBuilder {
    pub builder: Builder,
    pub uint: Word,
    pub boolean: Word,
    /// The words that each invocation has in binding 0.
    pub input_words: usize,
    glsl: Word,
    main: Word,
    index: Word,
    buffers: [Word; 2],
    /// A fragment shader's output.
    pixel: Option<Word>,
}

/// Why the builder's calls cannot fail.
pub(crate) const IN_BLOCK: &str = "a kernel is built inside one function, with a block open";

impl KernelBuilder {
    /// Starts a compute shader.
    pub fn new(modes: &[FloatMode]) -> Self {
        Self::in_stage(Stage::Compute, modes)
    }

    pub fn in_stage(stage: Stage, modes: &[FloatMode]) -> Self {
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

        let signature = b.type_function(void, []);
        let main =
            b.begin_function(void, None, spirv::FunctionControl::NONE, signature).expect(IN_BLOCK);
        b.begin_block(None).expect(IN_BLOCK);
        let mut kernel = Self {
            builder: b,
            uint,
            boolean,
            input_words: INPUT_WORDS,
            glsl,
            main,
            index: 0,
            buffers,
            pixel: None,
        };
        kernel.index = match stage {
            Stage::Compute => kernel.enter_compute(),
            Stage::Fragment { width } => kernel.enter_fragment(width),
        };
        modes.iter().for_each(|&mode| kernel.declare(mode));
        kernel
    }

    /// Declares the entry point, and returns the invocation's number.
    fn enter_compute(&mut self) -> Word {
        let uvec3 = self.builder.type_vector(self.uint, 3);
        let (input, position) = self.built_in(BuiltIn::GlobalInvocationId, uvec3);
        self.builder.entry_point(ExecutionModel::GLCompute, self.main, "main", [input]);
        self.builder.execution_mode(self.main, ExecutionMode::LocalSize, [GROUP as u32, 1, 1]);
        self.extract(self.uint, position, 0)
    }

    /// Declares the entry point and its output, and returns the pixel's number.
    fn enter_fragment(&mut self, width: u32) -> Word {
        let float = self.ty(Type::F32);
        let [vec4, uvec4] = [float, self.uint].map(|ty| self.builder.type_vector(ty, 4));
        let (input, position) = self.built_in(BuiltIn::FragCoord, vec4);
        let pixel = self.global(StorageClass::Output, uvec4);
        self.builder.decorate(pixel, Decoration::Location, [Operand::LiteralBit32(0)]);
        self.builder.entry_point(ExecutionModel::Fragment, self.main, "main", [input, pixel]);
        self.builder.execution_mode(self.main, ExecutionMode::OriginUpperLeft, []);
        self.pixel = Some(pixel);
        let [x, y] = [0, 1].map(|axis| {
            let centre = self.extract(float, position, axis);
            self.op(Op::ConvertFToU, self.uint, &[centre])
        });
        let row = self.with_word(Op::IMul, y, width);
        self.op(Op::IAdd, self.uint, &[row, x])
    }

    /// A built-in input variable, and its value.
    fn built_in(&mut self, name: BuiltIn, ty: Word) -> (Word, Word) {
        let variable = self.global(StorageClass::Input, ty);
        self.builder.decorate(variable, Decoration::BuiltIn, [Operand::BuiltIn(name)]);
        (variable, self.op(Op::Load, ty, &[variable]))
    }

    /// Declares a variable outside the function.
    pub fn global(&mut self, class: StorageClass, ty: Word) -> Word {
        let (pointer, id) = (self.builder.type_pointer(None, class, ty), self.builder.id());
        let variable = Instruction::new(Op::Variable, Some(pointer), Some(id), vec![class.into()]);
        self.builder.module_mut().types_global_values.push(variable);
        id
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
        self.constant(Type::F32, value.to_bits().into())
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Word {
        let id = self.ty(ty);
        match ty.width() {
            64 => self.builder.constant_bit64(id, bits),
            _ => self.builder.constant_bit32(id, bits as u32),
        }
    }

    /// Appends an instruction whose operands are all ids.
    pub fn op(&mut self, opcode: Op, ty: Word, operands: &[Word]) -> Word {
        self.instruction(opcode, ty, operands.iter().copied().map(Operand::IdRef).collect())
    }

    /// Appends an instruction on a word and a constant.
    pub fn with_word(&mut self, opcode: Op, word: Word, constant: u32) -> Word {
        let constant = self.word(constant);
        self.op(opcode, self.uint, &[word, constant])
    }

    /// Appends an instruction with any operands.
    pub fn instruction(&mut self, opcode: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.builder.id();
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

    /// A pointer to the word of a buffer whose index is `at`.
    fn pointer(&mut self, binding: usize, at: Word) -> Word {
        let pointer = self.builder.type_pointer(None, StorageClass::StorageBuffer, self.uint);
        let member = self.word(0);
        self.op(Op::AccessChain, pointer, &[self.buffers[binding], member, at])
    }

    /// A pointer to word `offset` of this invocation's `stride` words.
    fn slot(&mut self, binding: usize, stride: usize, offset: usize) -> Word {
        let start = self.with_word(Op::IMul, self.index, stride as u32);
        let at = self.with_word(Op::IAdd, start, offset as u32);
        self.pointer(binding, at)
    }

    /// Reads the same word of binding 0 in every invocation.
    pub fn shared_input(&mut self, at: usize) -> Word {
        let at = self.word(at as u32);
        let pointer = self.pointer(0, at);
        self.op(Op::Load, self.uint, &[pointer])
    }

    /// The float `even` in every other invocation, and `odd` in the rest.
    pub fn alternating(&mut self, even: Word, odd: Word) -> Word {
        let (parity, zero) = (self.with_word(Op::BitwiseAnd, self.index, 1), self.word(0));
        let (is_even, float) =
            (self.op(Op::IEqual, self.boolean, &[parity, zero]), self.ty(Type::F32));
        self.op(Op::Select, float, &[is_even, even, odd])
    }

    /// The value of a 64-bit type that has these two words.
    pub fn joined(&mut self, low: Word, high: Word, ty: Type) -> Word {
        let (words, ty) = (self.pair(Type::Unsigned(32)), self.ty(ty));
        let words = self.op(Op::CompositeConstruct, words, &[low, high]);
        self.op(Op::Bitcast, ty, &[words])
    }

    /// Reads the operand at `position` as a value of `ty`.
    pub fn input(&mut self, position: usize, ty: Type) -> Word {
        let slot = self.slot(0, self.input_words, position);
        let (word, id) = (self.op(Op::Load, self.uint, &[slot]), self.ty(ty));
        match ty.width() {
            _ if id == self.uint => word,
            16 => {
                let halves = self.pair(ty);
                let halves = self.op(Op::Bitcast, halves, &[word]);
                self.extract(id, halves, 0)
            }
            64 => {
                let high = self.input(position + 1, Type::Unsigned(32));
                self.joined(word, high, ty)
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

    /// Stores `results`, which are words, and returns the module. A pixel takes exactly four.
    pub fn finish(mut self, results: &[Word]) -> Vec<u32> {
        if let Some(pixel) = self.pixel {
            let uvec4 = self.builder.type_vector(self.uint, 4);
            let channels = self.op(Op::CompositeConstruct, uvec4, results);
            self.builder.store(pixel, channels, None, []).expect(IN_BLOCK);
        } else {
            for (offset, &result) in results.iter().enumerate() {
                let slot = self.slot(1, results.len(), offset);
                self.builder.store(slot, result, None, []).expect(IN_BLOCK);
            }
        }
        self.builder.ret().expect(IN_BLOCK);
        self.builder.end_function().expect(IN_BLOCK);
        self.builder.module().assemble()
    }
}
