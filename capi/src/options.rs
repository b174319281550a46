//! The pass's options and target in their C form.

use ash::vk::{self, TaggedStructure};
use spirv::{GlslStd450Op, Op};
use subnormal_lowering::{
    Accuracy, Denorm, Flushes, Inline, MustFlush, Options, Round, Strategy, Target,
};

use crate::status::{
    Checked, SUBNORMAL_ERROR_VALUE, SubnormalStatus, check, only, pick, read_sized, status,
};

/// What a device is known to do: a set of the `SUBNORMAL_TARGET_` bits. One that names no width is
/// about 32-bit floats. Leaving a bit out is always safe.
pub type SubnormalTarget = u32;
/// The DenormPreserve execution mode works.
pub const SUBNORMAL_TARGET_DENORM_PRESERVE: SubnormalTarget = 1 << 0;
/// The DenormFlushToZero execution mode works, and gives the bits of x86's FTZ and DAZ.
pub const SUBNORMAL_TARGET_DENORM_FLUSH: SubnormalTarget = 1 << 1;
/// The RoundingModeRTE execution mode works.
pub const SUBNORMAL_TARGET_ROUND_NEAREST: SubnormalTarget = 1 << 2;
/// The RoundingModeRTZ execution mode works.
pub const SUBNORMAL_TARGET_ROUND_ZERO: SubnormalTarget = 1 << 3;
/// The SignedZeroInfNanPreserve execution mode works, and so does NoContraction.
pub const SUBNORMAL_TARGET_SIGNED_ZERO_INF_NAN: SubnormalTarget = 1 << 4;
/// The 32-bit denorm mode may differ from that of other widths.
pub const SUBNORMAL_TARGET_INDEPENDENT_DENORM: SubnormalTarget = 1 << 5;
/// The 32-bit rounding mode may differ from that of other widths.
pub const SUBNORMAL_TARGET_INDEPENDENT_ROUNDING: SubnormalTarget = 1 << 6;
/// Fma, decorated NoContraction, rounds once.
pub const SUBNORMAL_TARGET_FUSED_FMA: SubnormalTarget = 1 << 7;
/// A branch that no invocation takes costs next to nothing.
pub const SUBNORMAL_TARGET_SKIPS_UNTAKEN_BRANCHES: SubnormalTarget = 1 << 8;
/// The module's consumer takes OpUMulExtended.
pub const SUBNORMAL_TARGET_WIDE_MULTIPLY: SubnormalTarget = 1 << 9;
/// FindUMsb is missing or slow.
pub const SUBNORMAL_TARGET_AVOID_FIND_MSB: SubnormalTarget = 1 << 10;
/// DenormFlushToZero does what Vulkan demands, if not with x86's bits. That is enough for
/// `SUBNORMAL_ACCURACY_VULKAN`.
pub const SUBNORMAL_TARGET_DENORM_FLUSH_LEGAL: SubnormalTarget = 1 << 11;
/// With no denorm mode declared, sums, differences, products, quotients and Fma have no subnormal
/// result, for vectors and matrices too. For `SUBNORMAL_ACCURACY_VULKAN` they then need no code to
/// flush them.
pub const SUBNORMAL_TARGET_FLUSHES_ARITHMETIC: SubnormalTarget = 1 << 12;
/// The same goes for every other instruction that Vulkan says must obey DenormFlushToZero, among
/// them OpFNegate, FAbs, FMin and FMax.
pub const SUBNORMAL_TARGET_FLUSHES_OTHERS: SubnormalTarget = 1 << 13;
/// The device has shaderFloat64. Without it, doubles become pairs of 32-bit integers.
pub const SUBNORMAL_TARGET_FLOAT64: SubnormalTarget = 1 << 14;
/// The 16-bit and the 64-bit denorm mode may differ from each other too.
pub const SUBNORMAL_TARGET_FULLY_INDEPENDENT_DENORM: SubnormalTarget = 1 << 15;
/// The 16-bit and the 64-bit rounding mode may differ from each other too.
pub const SUBNORMAL_TARGET_FULLY_INDEPENDENT_ROUNDING: SubnormalTarget = 1 << 16;
/// DenormPreserve works for 16 bits.
pub const SUBNORMAL_TARGET_HALF_DENORM_PRESERVE: SubnormalTarget = 1 << 17;
/// DenormFlushToZero works for 16 bits.
pub const SUBNORMAL_TARGET_HALF_DENORM_FLUSH: SubnormalTarget = 1 << 18;
/// RoundingModeRTE works for 16 bits.
pub const SUBNORMAL_TARGET_HALF_ROUND_NEAREST: SubnormalTarget = 1 << 19;
/// RoundingModeRTZ works for 16 bits.
pub const SUBNORMAL_TARGET_HALF_ROUND_ZERO: SubnormalTarget = 1 << 20;
/// SignedZeroInfNanPreserve and NoContraction work for 16 bits.
pub const SUBNORMAL_TARGET_HALF_SIGNED_ZERO_INF_NAN: SubnormalTarget = 1 << 21;
/// Fma, decorated NoContraction, rounds once for 16 bits.
pub const SUBNORMAL_TARGET_FUSED_HALF_FMA: SubnormalTarget = 1 << 22;
/// DenormPreserve works for 64 bits.
pub const SUBNORMAL_TARGET_DOUBLE_DENORM_PRESERVE: SubnormalTarget = 1 << 23;
/// DenormFlushToZero works for 64 bits.
pub const SUBNORMAL_TARGET_DOUBLE_DENORM_FLUSH: SubnormalTarget = 1 << 24;
/// RoundingModeRTE works for 64 bits.
pub const SUBNORMAL_TARGET_DOUBLE_ROUND_NEAREST: SubnormalTarget = 1 << 25;
/// RoundingModeRTZ works for 64 bits.
pub const SUBNORMAL_TARGET_DOUBLE_ROUND_ZERO: SubnormalTarget = 1 << 26;
/// SignedZeroInfNanPreserve and NoContraction work for 64 bits.
pub const SUBNORMAL_TARGET_DOUBLE_SIGNED_ZERO_INF_NAN: SubnormalTarget = 1 << 27;
/// Fma, decorated NoContraction, rounds once for 64 bits.
pub const SUBNORMAL_TARGET_FUSED_DOUBLE_FMA: SubnormalTarget = 1 << 28;

/// Leave alone each entry point that has no mode which the target lacks.
pub const SUBNORMAL_DECLARED_ONLY: u32 = 1 << 0;
/// Keep the f32 operations that cannot be lowered, instead of refusing the module.
pub const SUBNORMAL_ALLOW_NATIVE: u32 = 1 << 1;
/// Refuse a module that has any operation whose bits may differ between devices.
pub const SUBNORMAL_REQUIRE_EXACT: u32 = 1 << 2;
/// Where doubles are removed, make the double specialization constant N two of 32 bits: 32768 + 2N,
/// its low word, and 32769 + 2N. Otherwise it becomes a 64-bit integer, which needs `shaderInt64`.
pub const SUBNORMAL_SPLIT_CONSTANTS: u32 = 1 << 3;

/// Subnormals keep their values.
pub const SUBNORMAL_DENORM_PRESERVE: u32 = 1;
/// Subnormal operands and results become zeros of the same sign.
pub const SUBNORMAL_DENORM_FLUSH: u32 = 2;

/// To nearest, ties to even.
pub const SUBNORMAL_ROUND_NEAREST: u32 = 1;
/// Toward zero.
pub const SUBNORMAL_ROUND_ZERO: u32 = 2;
/// Toward negative infinity. This and those below are for `SubnormalEnv` only.
pub const SUBNORMAL_ROUND_DOWN: u32 = 3;
/// Toward positive infinity.
pub const SUBNORMAL_ROUND_UP: u32 = 4;
/// To nearest, ties away from zero.
pub const SUBNORMAL_ROUND_AWAY: u32 = 5;
/// To the odd neighbour, if inexact.
pub const SUBNORMAL_ROUND_ODD: u32 = 6;

/// 32-bit integer code only.
pub const SUBNORMAL_STRATEGY_INTEGER: u32 = 1;
/// Native arithmetic on operands scaled clear of the subnormal range.
pub const SUBNORMAL_STRATEGY_SCALED: u32 = 2;
/// Native arithmetic, one cheap test per region, and a rarely taken exact path.
pub const SUBNORMAL_STRATEGY_GUARDED: u32 = 3;

/// The same bits on every device.
pub const SUBNORMAL_ACCURACY_EXACT: u32 = 0;
/// Only what Vulkan demands, which is faster.
pub const SUBNORMAL_ACCURACY_VULKAN: u32 = 1;

/// Copy each routine to where it is used.
pub const SUBNORMAL_INLINE_ALWAYS: u32 = 1;
/// Make routines into functions.
pub const SUBNORMAL_INLINE_NEVER: u32 = 2;

/// Settings for the pass. Start from `SUBNORMAL_OPTIONS_INIT`, which is right on every device.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SubnormalOptions {
    /// `sizeof(SubnormalOptions)`, so that later versions can add fields.
    pub size: u32,
    /// `SUBNORMAL_DECLARED_ONLY` and the three flags after it.
    pub flags: u32,
    /// What the device is known to do. With 0, nothing is assumed.
    pub target: SubnormalTarget,
    /// A `SUBNORMAL_DENORM_` value, or 0 to follow the module.
    pub denorm: u32,
    /// `SUBNORMAL_ROUND_NEAREST`, `SUBNORMAL_ROUND_ZERO`, or 0 to follow the module.
    pub round: u32,
    /// A `SUBNORMAL_STRATEGY_` value, or 0 for the fastest that is right on the target.
    pub strategy: u32,
    /// A `SUBNORMAL_ACCURACY_` value.
    pub accuracy: u32,
    /// A `SUBNORMAL_INLINE_` value, or 0 to inline until the module has grown by a fixed budget.
    pub inlining: u32,
    /// How PackHalf2x16 rounds: `SUBNORMAL_ROUND_NEAREST`, `SUBNORMAL_ROUND_ZERO`, or 0 for to
    /// nearest with `SUBNORMAL_ACCURACY_EXACT` and the device's own way otherwise.
    pub pack_half: u32,
}

/// Each flag of a target beside its bit.
fn fields(target: &mut Target) -> impl Iterator<Item = (SubnormalTarget, &mut bool)> {
    [
        (SUBNORMAL_TARGET_DENORM_PRESERVE, &mut target.denorm_preserve),
        (SUBNORMAL_TARGET_DENORM_FLUSH, &mut target.denorm_flush),
        (SUBNORMAL_TARGET_DENORM_FLUSH_LEGAL, &mut target.denorm_flush_legal),
        (SUBNORMAL_TARGET_ROUND_NEAREST, &mut target.round_nearest),
        (SUBNORMAL_TARGET_ROUND_ZERO, &mut target.round_zero),
        (SUBNORMAL_TARGET_SIGNED_ZERO_INF_NAN, &mut target.signed_zero_inf_nan),
        (SUBNORMAL_TARGET_INDEPENDENT_DENORM, &mut target.independent_denorm),
        (SUBNORMAL_TARGET_INDEPENDENT_ROUNDING, &mut target.independent_rounding),
        (SUBNORMAL_TARGET_FUSED_FMA, &mut target.fused_fma),
        (SUBNORMAL_TARGET_SKIPS_UNTAKEN_BRANCHES, &mut target.skips_untaken_branches),
        (SUBNORMAL_TARGET_WIDE_MULTIPLY, &mut target.wide_multiply),
        (SUBNORMAL_TARGET_AVOID_FIND_MSB, &mut target.avoid_find_msb),
        (SUBNORMAL_TARGET_FLOAT64, &mut target.float64),
        (SUBNORMAL_TARGET_FULLY_INDEPENDENT_DENORM, &mut target.fully_independent_denorm),
        (SUBNORMAL_TARGET_FULLY_INDEPENDENT_ROUNDING, &mut target.fully_independent_rounding),
        (SUBNORMAL_TARGET_HALF_DENORM_PRESERVE, &mut target.half.denorm_preserve),
        (SUBNORMAL_TARGET_HALF_DENORM_FLUSH, &mut target.half.denorm_flush),
        (SUBNORMAL_TARGET_HALF_ROUND_NEAREST, &mut target.half.round_nearest),
        (SUBNORMAL_TARGET_HALF_ROUND_ZERO, &mut target.half.round_zero),
        (SUBNORMAL_TARGET_HALF_SIGNED_ZERO_INF_NAN, &mut target.half.signed_zero_inf_nan),
        (SUBNORMAL_TARGET_FUSED_HALF_FMA, &mut target.fused_half_fma),
        (SUBNORMAL_TARGET_DOUBLE_DENORM_PRESERVE, &mut target.double.denorm_preserve),
        (SUBNORMAL_TARGET_DOUBLE_DENORM_FLUSH, &mut target.double.denorm_flush),
        (SUBNORMAL_TARGET_DOUBLE_ROUND_NEAREST, &mut target.double.round_nearest),
        (SUBNORMAL_TARGET_DOUBLE_ROUND_ZERO, &mut target.double.round_zero),
        (SUBNORMAL_TARGET_DOUBLE_SIGNED_ZERO_INF_NAN, &mut target.double.signed_zero_inf_nan),
        (SUBNORMAL_TARGET_FUSED_DOUBLE_FMA, &mut target.fused_double_fma),
    ]
    .into_iter()
}

/// The bit that says that an instruction flushes by itself.
fn flush_bit(instruction: MustFlush) -> SubnormalTarget {
    use Op::*;
    match instruction {
        MustFlush::Core(FAdd | FSub | FMul | FDiv | FmaKHR | Dot | OuterProduct)
        | MustFlush::Core(VectorTimesScalar | MatrixTimesScalar)
        | MustFlush::Core(VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix)
        | MustFlush::Glsl(GlslStd450Op::Fma) => SUBNORMAL_TARGET_FLUSHES_ARITHMETIC,
        _ => SUBNORMAL_TARGET_FLUSHES_OTHERS,
    }
}

/// The bits of the flags that are set.
fn flag_bits(mut target: Target) -> SubnormalTarget {
    fields(&mut target).filter(|(_, field)| **field).map(|(bit, _)| bit).sum()
}

fn from_bits(bits: SubnormalTarget) -> Checked<Option<Target>> {
    let flushes = Flushes::ALL.iter().filter(|&listed| bits & flush_bit(listed) != 0).collect();
    let mut target = Target { flushes, ..Target::default() };
    fields(&mut target).for_each(|(bit, field)| *field = bits & bit != 0);
    let known =
        flag_bits(target) | SUBNORMAL_TARGET_FLUSHES_ARITHMETIC | SUBNORMAL_TARGET_FLUSHES_OTHERS;
    Ok((only(bits, known)? != 0).then_some(target))
}

/// Checks and converts the caller's options.
///
/// # Safety
/// `given` is null or points to as many bytes as its `size` says.
pub(crate) unsafe fn read(given: *const SubnormalOptions) -> Checked<Options> {
    use Strategy::{Guarded, Integer, Scaled};
    // SAFETY: the caller's promise.
    let given = unsafe { read_sized(given) }?;
    let flags = only(
        given.flags,
        SUBNORMAL_DECLARED_ONLY
            | SUBNORMAL_ALLOW_NATIVE
            | SUBNORMAL_REQUIRE_EXACT
            | SUBNORMAL_SPLIT_CONSTANTS,
    )?;
    let round = |field| pick(field, &[None, Some(Round::Nearest), Some(Round::Zero)]);
    Ok(Options {
        denorm: pick(given.denorm, &[None, Some(Denorm::Preserve), Some(Denorm::Flush)])?,
        round: round(given.round)?,
        declared_only: flags & SUBNORMAL_DECLARED_ONLY != 0,
        target: from_bits(given.target)?,
        strategy: pick(given.strategy, &[None, Some(Integer), Some(Scaled), Some(Guarded)])?,
        accuracy: pick(given.accuracy, &[Accuracy::Exact, Accuracy::Vulkan])?,
        inline: pick(given.inlining, &[Inline::Auto, Inline::Always, Inline::Never])?,
        allow_native: flags & SUBNORMAL_ALLOW_NATIVE != 0,
        require_exact: flags & SUBNORMAL_REQUIRE_EXACT != 0,
        split_constants: flags & SUBNORMAL_SPLIT_CONSTANTS != 0,
        pack_half: round(given.pack_half)?,
    })
}

/// Sets `*target` from what a Vulkan driver reports. The structure's `sType` must be set.
///
/// No property tells of a fused Fma, of the cost of branches, or of what flushes by itself. Add
/// those bits where you know them to be true: they make the code faster. Nor does any tell of
/// shaderFloat64: clear `SUBNORMAL_TARGET_FLOAT64` for a driver that lacks it.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn subnormal_target_from_vulkan(
    properties: *const vk::PhysicalDeviceFloatControlsProperties,
    target: *mut SubnormalTarget,
) -> SubnormalStatus {
    status(|| {
        check(properties, 1).and(check(target, 1))?;
        // SAFETY: the caller's promise.
        let given = unsafe { &*properties };
        if given.s_type != vk::PhysicalDeviceFloatControlsProperties::STRUCTURE_TYPE {
            return Err(SUBNORMAL_ERROR_VALUE);
        }
        let reported = Target::from_reported(&given.into());
        // SAFETY: the caller's promise.
        unsafe { target.write(flag_bits(reported)) };
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_constant_means_what_it_is_named() {
        let given = SubnormalOptions {
            size: size_of::<SubnormalOptions>() as u32,
            flags: SUBNORMAL_ALLOW_NATIVE | SUBNORMAL_REQUIRE_EXACT | SUBNORMAL_SPLIT_CONSTANTS,
            target: SUBNORMAL_TARGET_FUSED_FMA,
            denorm: SUBNORMAL_DENORM_FLUSH,
            round: SUBNORMAL_ROUND_NEAREST,
            strategy: SUBNORMAL_STRATEGY_SCALED,
            accuracy: SUBNORMAL_ACCURACY_VULKAN,
            inlining: SUBNORMAL_INLINE_NEVER,
            pack_half: SUBNORMAL_ROUND_ZERO,
        };
        let expected = Options {
            denorm: Some(Denorm::Flush),
            round: Some(Round::Nearest),
            declared_only: false,
            target: Some(Target { fused_fma: true, ..Target::default() }),
            strategy: Some(Strategy::Scaled),
            accuracy: Accuracy::Vulkan,
            inline: Inline::Never,
            allow_native: true,
            require_exact: true,
            split_constants: true,
            pack_half: Some(Round::Zero),
        };
        // SAFETY: the structure is whole.
        assert_eq!(unsafe { read(&given) }, Ok(expected));
    }

    #[test]
    fn every_field_of_a_target_has_a_bit() {
        let all = fields(&mut Target::default()).map(|(bit, _)| bit).sum();
        let json = serde_json::to_string(&from_bits(all).unwrap()).unwrap();
        assert!(json.contains("true") && !json.contains("false"), "{json}");
    }

    #[test]
    fn two_bits_divide_the_instructions_that_must_flush() {
        let flushes = |bits| from_bits(bits).unwrap().unwrap().flushes;
        let bits = [SUBNORMAL_TARGET_FLUSHES_ARITHMETIC, SUBNORMAL_TARGET_FLUSHES_OTHERS];
        let has = |op| bits.map(|bit| flushes(bit).contains(MustFlush::Core(op)));
        assert_eq!([has(Op::FMul), has(Op::FNegate)], [[true, false], [false, true]]);
        assert_eq!(flushes(bits[0] | bits[1]), Flushes::ALL);
        assert_eq!(flushes(SUBNORMAL_TARGET_DENORM_FLUSH), Flushes::NONE);
    }
}
