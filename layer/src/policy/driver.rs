//! What a driver reports of a device, and what programs are told in its place.

use ash::vk::{self, ShaderFloatControlsIndependence as VkIndependence};
use subnormal_lowering::profile::Profile;
use subnormal_lowering::{Modes, Target};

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
    /// `shaderFloat16`.
    pub float16: bool,
    /// `shaderFloat64`.
    pub float64: bool,
}

/// The property that reports a mode for floats of one width.
fn property(controls: &mut Controls, mode: Mode, width: u32) -> &mut vk::Bool32 {
    match (mode, width) {
        (Mode::Preserve, 16) => &mut controls.shader_denorm_preserve_float16,
        (Mode::Preserve, 32) => &mut controls.shader_denorm_preserve_float32,
        (Mode::Preserve, _) => &mut controls.shader_denorm_preserve_float64,
        (Mode::Flush, 16) => &mut controls.shader_denorm_flush_to_zero_float16,
        (Mode::Flush, 32) => &mut controls.shader_denorm_flush_to_zero_float32,
        (Mode::Flush, _) => &mut controls.shader_denorm_flush_to_zero_float64,
        (Mode::Zero, 16) => &mut controls.shader_rounding_mode_rtz_float16,
        (Mode::Zero, 32) => &mut controls.shader_rounding_mode_rtz_float32,
        (Mode::Zero, _) => &mut controls.shader_rounding_mode_rtz_float64,
    }
}

/// The reported modes of a width, less those that were measured and did not work.
fn working(reported: Modes, measured: Option<Modes>) -> Modes {
    let measured = measured.unwrap_or(reported);
    Modes {
        denorm_preserve: measured.denorm_preserve && reported.denorm_preserve,
        denorm_flush: measured.denorm_flush && reported.denorm_flush,
        round_nearest: measured.round_nearest && reported.round_nearest,
        round_zero: measured.round_zero && reported.round_zero,
        signed_zero_inf_nan: measured.signed_zero_inf_nan && reported.signed_zero_inf_nan,
    }
}

impl Driver {
    /// The device, if the driver is taken at its word.
    pub fn target(&self) -> Target {
        Target::from_reported(&(&self.controls).into())
    }

    /// The widths of the floats that programs can compute with.
    pub fn widths(&self, emulates_doubles: bool) -> Vec<u32> {
        let widths = [(16, self.float16), (32, true), (64, self.float64 || emulates_doubles)];
        widths.into_iter().filter_map(|(width, exists)| exists.then_some(width)).collect()
    }

    /// A measured target, less what the driver does not report to this instance. A profile that
    /// was taken under this very layer claims more than the driver does.
    pub fn narrow(&self, profile: &Profile) -> Target {
        let (measured, reported) = (profile.target, self.target());
        Target {
            denorm_preserve: measured.denorm_preserve && reported.denorm_preserve,
            denorm_flush: measured.denorm_flush && reported.denorm_flush,
            denorm_flush_legal: measured.denorm_flush_legal && reported.denorm_flush,
            round_nearest: measured.round_nearest && reported.round_nearest,
            round_zero: measured.round_zero && reported.round_zero,
            signed_zero_inf_nan: measured.signed_zero_inf_nan && reported.signed_zero_inf_nan,
            independent_denorm: measured.independent_denorm && reported.independent_denorm,
            independent_rounding: measured.independent_rounding && reported.independent_rounding,
            // A profile of format 1 has not measured these widths.
            half: working(reported.half, profile.measured_half.map(|_| measured.half)),
            double: working(reported.double, profile.measured_double.map(|_| measured.double)),
            fully_independent_denorm: reported.fully_independent_denorm,
            fully_independent_rounding: reported.fully_independent_rounding,
            float64: reported.float64,
            ..measured
        }
    }

    /// The driver's controls with the `provided` modes added, or `None` if it reports them all.
    ///
    /// A 32-bit mode that the layer adds is lowered, so it is independent of the other widths' modes. That
    /// is reported for denorm modes, because Direct3D translation uses none without it. For rounding
    /// it is reported only if the driver has no mode of its own for 32 bits: a shader that declared
    /// that one for 32 bits alone would have to be lowered, at great cost and for no gain.
    pub fn controls_with(&self, provided: &[Mode], emulates_doubles: bool) -> Option<Controls> {
        let (mut told, mut added) = (self.controls, Vec::new());
        for width in self.widths(emulates_doubles) {
            for &mode in provided {
                if std::mem::replace(property(&mut told, mode, width), vk::TRUE) == vk::FALSE {
                    added.push((mode, width));
                }
            }
        }
        if emulates_doubles {
            // Integer code has these whether it is asked for them or not.
            told.shader_rounding_mode_rte_float64 = vk::TRUE;
            told.shader_signed_zero_inf_nan_preserve_float64 = vk::TRUE;
        }
        let [adds_preserve, adds_flush, adds_zero] =
            Mode::ALL.map(|mode| added.contains(&(mode, 32)));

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
        (emulates_doubles || !added.is_empty()).then_some(told)
    }
}
