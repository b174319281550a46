//! What a driver reports of a device, and what programs are told in its place.

use ash::vk::{self, ShaderFloatControlsIndependence as VkIndependence};
use subnormal_lowering::Target;

use super::settings::Mode;

/// `VkPhysicalDeviceFloatControlsProperties`.
pub type Controls = vk::PhysicalDeviceFloatControlsProperties<'static>;

/// What a driver reports of a physical device.
#[derive(Default)]
pub struct Driver {
    /// `deviceName`.
    pub name: String,
    /// `driverName` and `driverInfo`, with a space between them.
    pub release: String,
    /// All false if this instance cannot use float controls on the device.
    pub controls: Controls,
    /// Whether it has `VK_KHR_shader_float_controls`.
    pub has_extension: bool,
}

impl Driver {
    /// The device, if the driver is taken at its word.
    pub fn target(&self) -> Target {
        Target::from_reported(&(&self.controls).into())
    }

    /// A measured target, less what the driver does not report to this instance. A profile that
    /// was taken under this very layer claims more than the driver does.
    pub fn narrow(&self, measured: Target) -> Target {
        let reported = self.target();
        Target {
            denorm_preserve: measured.denorm_preserve && reported.denorm_preserve,
            denorm_flush: measured.denorm_flush && reported.denorm_flush,
            denorm_flush_legal: measured.denorm_flush_legal && reported.denorm_flush,
            round_nearest: measured.round_nearest && reported.round_nearest,
            round_zero: measured.round_zero && reported.round_zero,
            signed_zero_inf_nan: measured.signed_zero_inf_nan && reported.signed_zero_inf_nan,
            independent_denorm: measured.independent_denorm && reported.independent_denorm,
            independent_rounding: measured.independent_rounding && reported.independent_rounding,
            ..measured
        }
    }

    /// The driver's controls with the `provided` modes added, or `None` if it reports them all.
    ///
    /// A mode that the layer adds is lowered, so it is independent of the other widths' modes. That
    /// is reported for denorm modes, because Direct3D translation uses none without it. For rounding
    /// it is reported only if the driver has no mode of its own for 32 bits: a shader that declared
    /// that one for 32 bits alone would have to be lowered, at great cost and for no gain.
    pub fn controls_with(&self, provided: &[Mode]) -> Option<Controls> {
        let mut told = self.controls;
        let add = |mode, field: &mut vk::Bool32| {
            provided.contains(&mode) && std::mem::replace(field, vk::TRUE) == vk::FALSE
        };
        let adds_preserve = add(Mode::Preserve, &mut told.shader_denorm_preserve_float32);
        let adds_flush = add(Mode::Flush, &mut told.shader_denorm_flush_to_zero_float32);
        let adds_zero = add(Mode::Zero, &mut told.shader_rounding_mode_rtz_float32);

        let untie = |independence: &mut VkIndependence| {
            if *independence == VkIndependence::NONE {
                *independence = VkIndependence::TYPE_32_ONLY;
            }
        };
        if adds_preserve || adds_flush {
            untie(&mut told.denorm_behavior_independence);
        }
        if adds_zero && told.shader_rounding_mode_rte_float32 == vk::FALSE {
            untie(&mut told.rounding_mode_independence);
        }
        (adds_preserve || adds_flush || adds_zero).then_some(told)
    }
}
