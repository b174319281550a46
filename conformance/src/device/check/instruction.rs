//! One instruction under test: how it is written, and its right result.

use rspirv::spirv::{Capability, GlslStd450Op as Glsl, Op, Word};

use super::functions::Truth;
use super::interval::Interval;
use crate::device::arithmetic::{Host, float, flushed};
use crate::device::kernel::{FloatMode, KernelBuilder};
use crate::oracle::operation::{Operands, Operation, Type};

/// One SPIR-V instruction on scalars, or one of its results.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// Its name in SPIR-V or `GLSL.std.450`, and what sets this use of it apart.
    pub name: &'static str,
    pub(super) code: Code,
    pub(super) operands: &'static [Type],
    pub(super) result: Type,
    /// The operation whose hard cases suit it.
    pub(super) cases: Operation,
    pub(super) reference: Reference,
    pub(super) precision: Precision,
    /// The operands for which SPIR-V fixes a result. The pass fixes one for all.
    pub(super) defined: fn([f32; 3]) -> bool,
    /// The operands for which Vulkan limits the error of a result.
    pub(super) bounded: fn([f32; 3]) -> bool,
    /// The lists of Vulkan's SPIR-V appendix that it is on.
    pub(super) lists: Lists,
}

/// A set of [`P`], [`F`] and [`Z`].
pub(super) type Lists = u8;
/// Must obey `DenormPreserve`.
pub(super) const P: Lists = 1;
/// Must obey `DenormFlushToZero`.
pub(super) const F: Lists = 2;
/// Must obey `SignedZeroInfNanPreserve`.
pub(super) const Z: Lists = 4;

#[derive(Clone, Copy, Debug)]
pub(super) enum Code {
    Core(Op),
    Extended(Glsl),
    /// A member of the struct that an instruction returns, and the type of the second member.
    Member(Glsl, u32, Type),
    /// Code that reads its own operands, uses only 32-bit types, and gives the result's bits.
    Custom(fn(&mut KernelBuilder) -> Word),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Reference {
    Float(fn(Host, [f32; 3]) -> f32),
    Test(fn(f32, f32) -> bool),
    Bits(fn(Host, Operands) -> u64),
    /// The operation of its cases, which is an elementary function with this true value.
    Function(Truth),
}

/// The values that Vulkan permits for finite operands.
pub(super) type Bound = fn([Interval; 3]) -> Interval;

/// What Vulkan demands of a result.
#[derive(Clone, Copy, Debug)]
pub(super) enum Precision {
    /// The one right result, which needs no rounding.
    Exact,
    /// One of the operands.
    Selected,
    /// Correct rounding.
    Rounded,
    /// Only a bound, though IEEE 754 asks for correct rounding.
    Bounded(Bound),
    /// Only a bound, and IEEE 754 has no such operation.
    Formula(Bound),
}

impl Instruction {
    /// The instruction on floats that is exact, on every list, and always defined.
    pub(super) const fn new(
        name: &'static str,
        code: Code,
        cases: Operation,
        reference: Reference,
    ) -> Self {
        let result =
            if matches!(reference, Reference::Test(_)) { Type::Bool } else { cases.results()[0] };
        let (operands, precision) = (cases.operands(), Precision::Exact);
        Self {
            name,
            code,
            operands,
            result,
            cases,
            reference,
            precision,
            defined: |_| true,
            bounded: |_| true,
            lists: P | F | Z,
        }
    }

    pub(super) const fn on(self, lists: Lists) -> Self {
        Self { lists, ..self }
    }

    pub(super) const fn with(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    pub(super) const fn only_if(self, defined: fn([f32; 3]) -> bool) -> Self {
        Self { defined, ..self }
    }

    pub(super) const fn bounded_if(self, bounded: fn([f32; 3]) -> bool) -> Self {
        Self { bounded, ..self }
    }

    pub(super) const fn unary(self) -> Self {
        Self { operands: &[Type::F32], ..self }
    }

    pub(super) const fn giving(self, result: Type) -> Self {
        Self { result, ..self }
    }

    /// Whether it is `Exp`, `Sin` or one of their kin.
    pub fn is_function(&self) -> bool {
        matches!(self.reference, Reference::Function(_))
    }

    /// Whether the rounding mode can change its result.
    pub(super) fn rounds(&self) -> bool {
        !matches!(self.precision, Precision::Exact | Precision::Selected)
    }

    /// The right result in `host`'s mode.
    pub(super) fn expected(&self, host: Host, mut operands: Operands) -> u64 {
        let flush = |bits: u64, ty| {
            if host.flush && ty == Type::F32 { flushed(float(bits)).to_bits().into() } else { bits }
        };
        operands.iter_mut().zip(self.operands).for_each(|(bits, &ty)| *bits = flush(*bits, ty));
        let floats = operands.map(float);
        let result = match self.reference {
            Reference::Float(function) => function(host, floats).to_bits().into(),
            Reference::Test(test) => test(floats[0], floats[1]).into(),
            Reference::Bits(function) => function(host, operands),
            Reference::Function(_) => host.eval(self.cases, operands),
        };
        flush(result, self.result)
    }

    /// Whether two results are the same, NaN payloads aside.
    pub(super) fn same(&self, a: u64, b: u64) -> bool {
        a == b || self.result.format().is_some_and(|format| format.is_nan(a) && format.is_nan(b))
    }

    /// The types other than `bool` that its kernel computes with.
    pub(super) fn types(&self) -> impl Iterator<Item = Type> {
        let is_custom = matches!(self.code, Code::Custom(_));
        [self.operands[0], self.result]
            .into_iter()
            .filter(move |&ty| !is_custom && ty != Type::Bool)
    }

    /// Whether it is `OpFmaKHR`, which needs an extension.
    pub(super) fn is_fma_khr(&self) -> bool {
        matches!(self.code, Code::Core(Op::FmaKHR))
    }

    /// A compute shader that evaluates it once in each invocation.
    pub(super) fn kernel(&self, modes: &[FloatMode]) -> Vec<u32> {
        let mut k = KernelBuilder::new(modes);
        if self.is_fma_khr() {
            k.require(Capability::FMAKHR, Some("SPV_KHR_fma"));
        }
        let load = |k: &mut KernelBuilder, ty| {
            let operands = self.operands.iter().enumerate().map(|(at, &ty)| k.input(at, ty));
            (operands.collect::<Vec<_>>(), k.ty(ty))
        };
        let result = match self.code {
            Code::Core(opcode) => {
                let (operands, ty) = load(&mut k, self.result);
                k.op(opcode, ty, &operands)
            }
            Code::Extended(opcode) => {
                let (operands, ty) = load(&mut k, self.result);
                k.glsl(opcode, ty, &operands)
            }
            Code::Member(opcode, member, second) => {
                let (operands, second) = load(&mut k, second);
                let members = [k.ty(Type::F32), second];
                let ty = k.builder.type_struct(members);
                let both = k.glsl(opcode, ty, &operands);
                k.extract(members[member as usize], both, member)
            }
            Code::Custom(emit) => {
                let bits = emit(&mut k);
                return k.finish(&[bits]);
            }
        };
        if self.rounds() && [self.operands[0], self.result] == [Type::F32; 2] {
            k.precise(result);
        }
        let words = k.bits(result, self.result);
        k.finish(&words)
    }
}
