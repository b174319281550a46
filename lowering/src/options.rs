//! What the caller asks of the pass.

use serde::{Deserialize, Serialize};

use crate::Target;

/// Settings for [`lower`](crate::lower). The default is right on every device.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Overrides the denorm mode that each entry point declares for 32 bits.
    pub denorm: Option<Denorm>,
    /// Overrides the rounding mode that each entry point declares for 32 bits.
    pub round: Option<Round>,
    /// Leaves an entry point alone unless an override applies to it, or it declares a denorm mode
    /// or rounding toward zero that the target cannot give it. An entry point that is lowered and
    /// has no denorm mode gets [`Denorm::Preserve`].
    pub declared_only: bool,
    /// What the device is known to do. Without one, nothing is assumed.
    pub target: Option<Target>,
    /// Forces a strategy. Without one, the pass picks the fastest that is right on the target.
    pub strategy: Option<Strategy>,
    /// How much more than Vulkan demands is promised.
    pub accuracy: Accuracy,
    /// Whether routines are inlined or called.
    pub inline: Inline,
    /// Leaves f32 operations that cannot be lowered as they are, instead of refusing the module.
    pub allow_native: bool,
    /// Refuses a module that has any operation whose bits may differ between devices.
    pub require_exact: bool,
    /// How `PackHalf2x16` rounds. No execution mode controls it. Without a choice it rounds to
    /// nearest, or at [`Accuracy::Vulkan`] as the device does.
    pub pack_half: Option<Round>,
    /// Where doubles are removed, makes each `double` specialization constant two of 32 bits, with
    /// the ids of [`split_constant_ids`]. Otherwise it becomes a 64-bit integer with its own id, so
    /// the host's code stays as it is, but the device needs `shaderInt64`.
    pub split_constants: bool,
}

/// The ids of the low word and of the high word of the specialization constant `id`, under
/// [`Options::split_constants`]. `None` if they would not fit in 32 bits.
///
/// ```
/// assert_eq!(subnormal_lowering::split_constant_ids(3), Some([32774, 32775]));
/// ```
pub fn split_constant_ids(id: u32) -> Option<[u32; 2]> {
    /// Above the ids that people choose, and within Metal's limit of 65,535.
    const FIRST: u32 = 1 << 15;
    let low = id.checked_mul(2)?.checked_add(FIRST)?;
    Some([low, low + 1])
}

impl Options {
    /// Whether every NaN that an exact operation computes must be the default one.
    pub(crate) fn promises_nans(&self) -> bool {
        self.accuracy == Accuracy::Exact || self.require_exact
    }

    /// Whether `RelaxedPrecision` is removed. It would let a device ignore what was asked for: even
    /// a variable that has it may lose its subnormals and its last bits.
    pub(crate) fn overrules_relaxed(&self) -> bool {
        self.accuracy == Accuracy::Exact
            || self.denorm == Some(Denorm::Preserve)
            || self.round.is_some()
    }
}

/// What happens to subnormal operands and results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Denorm {
    /// They keep their values.
    Preserve,
    /// They become zeros of the same sign.
    Flush,
}

/// The rounding modes that SPIR-V entry points can declare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Round {
    /// To nearest, ties to even.
    #[default]
    Nearest,
    /// Toward zero.
    Zero,
}

/// The kind of code that replaces float arithmetic. All give the same bits, NaN payloads aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Strategy {
    /// 32-bit integer code only. Needs nothing of the device.
    Integer,
    /// Native arithmetic on operands scaled clear of the subnormal range.
    Scaled,
    /// Native arithmetic, one cheap test per region, and a rarely taken exact path.
    Guarded,
}

/// How much is promised about results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Accuracy {
    /// The same bits on every device.
    #[default]
    Exact,
    /// Only what Vulkan demands: `Fma` may be unfused, division and square root may be native,
    /// flushing leaves the arithmetic to the device, and what no float mode binds stays native.
    Vulkan,
}

/// Whether each routine is copied to where it is used, or becomes a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Inline {
    /// Inlines until the module has grown by a fixed budget, then calls.
    #[default]
    Auto,
    /// Always inlines.
    Always,
    /// Calls wherever a routine has one result, and unrolls no loop.
    Never,
}

/// Gives each enum the list of its names, and a test that the list is serde's own.
macro_rules! names {
    ($($choice:ident: $names:expr),* $(,)?) => {
        $(impl $choice {
            /// The name of each choice, as JSON, the command and the layer's settings have it.
            pub const NAMES: &[&str] = &$names;
        })*

        #[test]
        fn the_names_are_those_that_are_read() {
            $(
                let error = serde_json::from_value::<$choice>("?".into()).unwrap_err().to_string();
                let expected: Vec<&str> = error.split('`').skip(3).step_by(2).collect();
                assert_eq!($choice::NAMES, expected);
            )*
        }
    };
}

names! {
    Denorm: ["preserve", "flush"],
    Round: ["nearest", "zero"],
    Strategy: ["integer", "scaled", "guarded"],
    Accuracy: ["exact", "vulkan"],
    Inline: ["auto", "always", "never"],
}
