//! What the pass may assume of a device.

use serde::{Deserialize, Serialize};

use crate::Flushes;

/// What a device both reports and was measured to do. A field that names no width is about 32 bits.
///
/// The default promises nothing, and every `false` is safe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    /// The `DenormPreserve` execution mode works.
    pub denorm_preserve: bool,
    /// The `DenormFlushToZero` execution mode works, and gives the bits of x86's FTZ and DAZ.
    pub denorm_flush: bool,
    /// That mode does what Vulkan demands, if not with those bits. This is enough for
    /// [`Accuracy::Vulkan`](crate::Accuracy::Vulkan), and `denorm_flush` implies it.
    pub denorm_flush_legal: bool,
    /// The instructions that give no subnormal result even with no denorm mode declared, as long
    /// as the driver's compiler does not know their operands.
    pub flushes: Flushes,
    /// The `RoundingModeRTE` execution mode works.
    pub round_nearest: bool,
    /// The `RoundingModeRTZ` execution mode works.
    pub round_zero: bool,
    /// The `SignedZeroInfNanPreserve` execution mode works, and so does `NoContraction`.
    pub signed_zero_inf_nan: bool,
    /// The 32-bit denorm mode may differ from that of other widths.
    pub independent_denorm: bool,
    /// The 32-bit rounding mode may differ from that of other widths.
    pub independent_rounding: bool,
    /// `Fma` from `GLSL.std.450`, decorated `NoContraction`, rounds once.
    pub fused_fma: bool,
    /// A branch that no invocation takes costs next to nothing. This affects speed only.
    pub skips_untaken_branches: bool,
    /// The module's consumer takes all integer instructions, `OpUMulExtended` and `SSign` among
    /// them. Vulkan drivers do; naga and HLSL don't.
    pub wide_multiply: bool,
    /// `FindUMsb` is missing or slow, so shifts and selects replace it.
    pub avoid_find_msb: bool,
    /// The device has `shaderFloat64`. Without it, doubles become pairs of 32-bit integers.
    pub float64: bool,
    /// The execution modes that work for binary16.
    pub half: Modes,
    /// The execution modes that work for binary64.
    pub double: Modes,
    /// As `fused_fma`, for binary16.
    pub fused_half_fma: bool,
    /// As `fused_fma`, for binary64.
    pub fused_double_fma: bool,
    /// The 16-bit and the 64-bit denorm mode may differ from each other too.
    pub fully_independent_denorm: bool,
    /// The 16-bit and the 64-bit rounding mode may differ from each other too.
    pub fully_independent_rounding: bool,
}

/// The float modes of binary16 or of binary64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Modes {
    /// `DenormPreserve`.
    pub denorm_preserve: bool,
    /// `DenormFlushToZero`, as Vulkan defines it. Exact code never relies on its bits.
    pub denorm_flush: bool,
    /// `RoundingModeRTE`.
    pub round_nearest: bool,
    /// `RoundingModeRTZ`.
    pub round_zero: bool,
    /// `SignedZeroInfNanPreserve`. In a [`Target`], `NoContraction` works too.
    pub signed_zero_inf_nan: bool,
}

impl Modes {
    /// None of them.
    pub const NONE: Self = Self {
        denorm_preserve: false,
        denorm_flush: false,
        round_nearest: false,
        round_zero: false,
        signed_zero_inf_nan: false,
    };
}

/// What a driver says in `VkPhysicalDeviceFloatControlsProperties`.
///
/// The default is a driver that has no float controls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FloatControls {
    /// `shaderDenormPreserveFloat32`.
    pub denorm_preserve: bool,
    /// `shaderDenormFlushToZeroFloat32`.
    pub denorm_flush: bool,
    /// `shaderRoundingModeRTEFloat32`.
    pub round_nearest: bool,
    /// `shaderRoundingModeRTZFloat32`.
    pub round_zero: bool,
    /// `shaderSignedZeroInfNanPreserveFloat32`.
    pub signed_zero_inf_nan: bool,
    /// `denormBehaviorIndependence`.
    pub denorm_independence: Independence,
    /// `roundingModeIndependence`.
    pub rounding_independence: Independence,
    /// The five properties that end in `Float16`.
    pub half: Modes,
    /// The five that end in `Float64`.
    pub double: Modes,
}

/// `VkShaderFloatControlsIndependence`: which float widths may have a mode of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Independence {
    /// 32 bits may differ from the other widths, which must agree.
    #[serde(rename = "32-bit-only")]
    Only32Bit,
    /// Every width may differ.
    All,
    /// All widths must agree.
    #[default]
    None,
}

impl Independence {
    /// Reads Vulkan's enumerant. An unknown one promises nothing.
    pub fn from_raw(value: i32) -> Self {
        match value {
            0 => Self::Only32Bit,
            1 => Self::All,
            _ => Self::None,
        }
    }
}

#[cfg(feature = "ash")]
impl From<&ash::vk::PhysicalDeviceFloatControlsProperties<'_>> for FloatControls {
    fn from(reported: &ash::vk::PhysicalDeviceFloatControlsProperties) -> Self {
        Self {
            denorm_preserve: reported.shader_denorm_preserve_float32 != 0,
            denorm_flush: reported.shader_denorm_flush_to_zero_float32 != 0,
            round_nearest: reported.shader_rounding_mode_rte_float32 != 0,
            round_zero: reported.shader_rounding_mode_rtz_float32 != 0,
            signed_zero_inf_nan: reported.shader_signed_zero_inf_nan_preserve_float32 != 0,
            denorm_independence: Independence::from_raw(
                reported.denorm_behavior_independence.as_raw(),
            ),
            rounding_independence: Independence::from_raw(
                reported.rounding_mode_independence.as_raw(),
            ),
            half: Modes {
                denorm_preserve: reported.shader_denorm_preserve_float16 != 0,
                denorm_flush: reported.shader_denorm_flush_to_zero_float16 != 0,
                round_nearest: reported.shader_rounding_mode_rte_float16 != 0,
                round_zero: reported.shader_rounding_mode_rtz_float16 != 0,
                signed_zero_inf_nan: reported.shader_signed_zero_inf_nan_preserve_float16 != 0,
            },
            double: Modes {
                denorm_preserve: reported.shader_denorm_preserve_float64 != 0,
                denorm_flush: reported.shader_denorm_flush_to_zero_float64 != 0,
                round_nearest: reported.shader_rounding_mode_rte_float64 != 0,
                round_zero: reported.shader_rounding_mode_rtz_float64 != 0,
                signed_zero_inf_nan: reported.shader_signed_zero_inf_nan_preserve_float64 != 0,
            },
        }
    }
}

impl Target {
    /// The target of a Vulkan driver that is taken at its word.
    ///
    /// No property tells of a fused `Fma` or of the cost of branches, so neither is promised.
    /// `subnormal probe` measures both, and withdraws each reported mode that does not work.
    ///
    /// These properties do not say whether there is `shaderFloat64`. A module with doubles is taken
    /// to be meant for a driver that has it, so clear [`float64`](Self::float64) for one that does not.
    pub fn from_reported(controls: &FloatControls) -> Self {
        Self {
            denorm_preserve: controls.denorm_preserve,
            denorm_flush: controls.denorm_flush,
            denorm_flush_legal: controls.denorm_flush,
            round_nearest: controls.round_nearest,
            round_zero: controls.round_zero,
            signed_zero_inf_nan: controls.signed_zero_inf_nan,
            independent_denorm: controls.denorm_independence != Independence::None,
            independent_rounding: controls.rounding_independence != Independence::None,
            wide_multiply: true,
            float64: true,
            half: controls.half,
            double: controls.double,
            fully_independent_denorm: controls.denorm_independence == Independence::All,
            fully_independent_rounding: controls.rounding_independence == Independence::All,
            ..Self::default()
        }
    }
}
