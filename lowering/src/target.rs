//! What the pass may assume of a device.

use serde::{Deserialize, Serialize};

use crate::Flushes;

/// What a device both reports and was measured to do with 32-bit floats.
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
}

/// What a driver says of 32-bit floats in `VkPhysicalDeviceFloatControlsProperties`.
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
        }
    }
}

impl Target {
    /// The target of a Vulkan driver that is taken at its word.
    ///
    /// No property tells of a fused `Fma` or of the cost of branches, so neither is promised.
    /// `subnormal probe` measures both, and withdraws each reported mode that does not work.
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
            ..Self::default()
        }
    }
}
