//! Which float instructions a plan must lower, which it may leave to the device, and which it refuses.
//!
//! At `exact` accuracy it is all or nothing. At `vulkan` accuracy an instruction matters only if
//! Vulkan lists it as bound by a float mode, or gives it a precision.
//!
//! What cannot be lowered in another format than binary32 is left to the device and reported,
//! unless the device has no such floats.

use spirv::{Capability, GlslStd450Op as Glsl, Op};
use subnormal_codegen::Fpu;

use super::table::UNKNOWN_FUNCTION;
use super::{Entry, OPAQUE};
use crate::binary::Instruction;
use crate::ir::{Module, Scalar, Set};
use crate::plan::{Plan, float_types};
use crate::{Accuracy, Flushes, MustFlush, Treatment};

/// What becomes of a float instruction.
pub(crate) enum Demand {
    /// It is expanded or, in a plan with masks, masked if it needs that.
    Lower,
    /// It stays as it is.
    Leave(Treatment),
    /// It cannot be given its modes, for this reason.
    Refuse(&'static str),
}

impl Demand {
    pub fn of(module: &Module, instruction: &Instruction, entry: Entry, plan: &Plan) -> Self {
        let site = Site::new(module, instruction);
        let marks = module.marks(instruction.result().unwrap_or_default());
        let lax = plan.accuracy == Accuracy::Vulkan;
        let cannot = |reason| {
            let lacks_them = plan.removes_doubles && site.has_width(64);
            if lacks_them { Self::Refuse(reason) } else { Self::Leave(Treatment::Native) }
        };
        match entry {
            Entry::Refused(reason) if site.is_atomic() && site.has_width(64) => {
                if plan.removes_doubles || module.preamble.has(Capability::Int64Atomics) {
                    Self::Refuse(reason)
                } else {
                    cannot(reason)
                }
            }
            Entry::Refused(reason) if !site.has_width(32) => cannot(reason),
            Entry::Unknown if !site.has_width(32) => cannot(UNKNOWN_FUNCTION),
            // An earlier pass has turned those into loops where it could.
            Entry::Across(..) if site.has_width(64) && !site.gives_truth() => {
                cannot(UNKNOWN_FUNCTION)
            }
            _ if site.is_opaque() && !site.has_width(32) => cannot(OPAQUE),
            // The pass knows no 8-bit float.
            _ if site.has_width(8) && !site.has_width(32) => cannot(UNKNOWN_FUNCTION),
            _ if !site.has_width(32) && !plan.method.is_single() => Self::Lower,
            _ if marks.relaxed && plan.keeps_relaxed => Self::Leave(Treatment::Native),
            Entry::Refused(reason) if !lax || site.is_an_atomic_that_lacks_a_mode(plan) => {
                Self::Refuse(reason)
            }
            Entry::Refused(_) | Entry::Unknown => Self::Leave(Treatment::Native),
            _ if site.is_harmless_conversion(plan) => Self::Leave(Treatment::SubnormalSafe),
            _ if lax && marks.rounding.is_none() && site.is_free_of_modes(plan) => {
                Self::Leave(Treatment::SubnormalSafe)
            }
            _ if lax && site.is_on_no_list(plan) => Self::Leave(Treatment::Native),
            // A long vector is bound by the modes as any other vector is. Cooperative types are not.
            _ if site.is_opaque() && lax && !module.preamble.has(Capability::LongVectorEXT) => {
                Self::Leave(Treatment::Native)
            }
            _ if site.is_opaque() && plan.masks.is_none() => Self::Refuse(OPAQUE),
            _ => Self::Lower,
        }
    }
}

/// An instruction, seen through `OpExtInst` and `OpSpecConstantOp`.
struct Site<'a> {
    module: &'a Module<'a>,
    op: Option<Op>,
    function: Option<Glsl>,
    result_type: u32,
    operand_type: u32,
    /// The widths of the floats in its result and in its first operand that has any.
    widths: [Option<u32>; 2],
}

impl<'a> Site<'a> {
    fn new(module: &'a Module<'a>, instruction: &Instruction) -> Self {
        let operands = instruction.operands();
        let (op, function, first) = match (module.extended(instruction), instruction.op) {
            (Some((Set::Glsl, number)), _) => (None, Glsl::from_u32(number), 2),
            (Some(_), _) => (None, None, 2),
            (None, Some(Op::SpecConstantOp)) => (Op::from_u32(operands[0]), None, 1),
            (None, op) => (op, None, 0),
        };
        let operand_type = operands.get(first).and_then(|&id| module.type_of(id));
        let [result_type, operand_type] =
            [instruction.result_type(), operand_type].map(Option::unwrap_or_default);
        let widths = float_types(module, instruction).map(|id| module.float_width(id?));
        Self { module, op, function, result_type, operand_type, widths }
    }

    fn types(&self) -> impl Iterator<Item = u32> {
        [self.result_type, self.operand_type].into_iter()
    }

    /// Whether its result or an operand has floats of this width.
    fn has_width(&self, width: u32) -> bool {
        self.widths.contains(&Some(width))
    }

    fn gives_truth(&self) -> bool {
        self.module.shape(self.result_type).is_some_and(|shape| shape.scalar == Scalar::Bool)
    }

    fn is_atomic(&self) -> bool {
        matches!(self.op, Some(Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT))
    }

    /// Whether it computes on floats that are in no scalar, vector or matrix that the pass knows.
    fn is_opaque(&self) -> bool {
        let is_opaque =
            |id| self.module.float_width(id).is_some() && self.module.shape(id).is_none();
        self.types().any(is_opaque)
    }

    fn is_an_atomic_that_lacks_a_mode(&self, plan: &Plan) -> bool {
        let Some(op @ (Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)) = self.op else {
            return false;
        };
        let flushes = plan.masks.is_some_and(|flushes| flushes.contains(MustFlush::Core(op)));
        (plan.owes_denorm && !flushes) || (plan.owes_rounding && op == Op::AtomicFAddEXT)
    }

    /// Whether it converts to or from a float so narrow that f32 subnormals are nothing to it, and
    /// either the pass cannot reach that float's bits or has no rounding to do.
    fn is_harmless_conversion(&self, plan: &Plan) -> bool {
        let scalar = |id| self.module.shape(id).map(|shape| shape.scalar);
        self.op == Some(Op::FConvert)
            && ((scalar(self.operand_type) == Some(Scalar::StoredHalf) && self.has_width(32))
                || self.types().any(|id| self.module.float_width(id) == Some(8))
                || (plan.masks.is_some() && self.types().filter_map(scalar).any(Scalar::is_half)))
    }

    /// Whether the device's own result is right under the plan's modes, even if the device flushes.
    fn is_free_of_modes(&self, plan: &Plan) -> bool {
        use Glsl::*;
        match (self.op, self.function) {
            (Some(Op::ConvertFToS | Op::ConvertFToU | Op::QuantizeToF16), _) => true,
            // Where the FPU is trusted, lowering gives the same instruction and keeps a region whole.
            (Some(Op::ConvertSToF | Op::ConvertUToF), _) => {
                !plan.owes_rounding && plan.method.fpu == Fpu::Untrusted
            }
            (_, Some(PackHalf2x16)) => {
                plan.pack_rounding.is_none() && (plan.method.flush || !plan.owes_denorm)
            }
            (_, Some(PackSnorm4x8 | PackSnorm2x16 | PackUnorm4x8 | PackUnorm2x16)) => true,
            (_, Some(UnpackSnorm4x8 | UnpackSnorm2x16 | UnpackUnorm4x8 | UnpackUnorm2x16)) => true,
            _ => false,
        }
    }

    /// Whether no mode of the plan binds it, though it can meet subnormals.
    fn is_on_no_list(&self, plan: &Plan) -> bool {
        let name = self.op.map(MustFlush::Core).or(self.function.map(MustFlush::Glsl));
        let may_be_subnormal = self.module.holds_f32(self.result_type);
        matches!(self.op, Some(Op::GroupNonUniformFAdd | Op::GroupNonUniformFMul))
            || (plan.masks.is_some()
                && may_be_subnormal
                && !name.is_some_and(|name| Flushes::ALL.contains(name)))
    }
}
