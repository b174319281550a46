//! What the pass may assume of a device.

use serde::{Deserialize, Serialize};

/// What a device both reports and was measured to do with 32-bit floats.
///
/// The default promises nothing, and every `false` is safe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Target {
    /// The `DenormPreserve` execution mode works.
    pub denorm_preserve: bool,
    /// The `DenormFlushToZero` execution mode works.
    pub denorm_flush: bool,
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
    /// The module's consumer takes `OpUMulExtended`. Vulkan drivers do; naga and HLSL don't.
    pub wide_multiply: bool,
    /// `FindUMsb` is missing or slow, so shifts and selects replace it.
    pub avoid_find_msb: bool,
}
