//! Every kind of options, picked by the bits of a word. The fuzz target shares this file.

use subnormal_lowering::{
    Accuracy, Denorm, Flushes, Inline, Modes, Options, Round, Strategy, Target,
};

/// The options that a word stands for. Any word will do.
pub fn any_options(word: u32) -> Options {
    let flag = |place: u32| word >> place & 1 == 1;
    let choice = |place: u32| (word >> place & 3) as usize;
    let modes = Modes {
        denorm_preserve: flag(29),
        denorm_flush: flag(17),
        round_nearest: !flag(30),
        round_zero: flag(19),
        signed_zero_inf_nan: !flag(30),
    };
    let target = Target {
        denorm_preserve: flag(16),
        denorm_flush: flag(17),
        round_nearest: !flag(18),
        round_zero: flag(19),
        signed_zero_inf_nan: !flag(20),
        independent_denorm: flag(21),
        independent_rounding: flag(22),
        fused_fma: flag(23),
        skips_untaken_branches: flag(24),
        wide_multiply: flag(25),
        avoid_find_msb: flag(26),
        denorm_flush_legal: flag(27),
        flushes: if flag(28) { Flushes::ALL } else { Flushes::NONE },
        float64: flag(14),
        half: modes,
        double: modes,
        fused_half_fma: flag(15),
        fused_double_fma: flag(15),
        fully_independent_denorm: flag(21) && flag(31),
        fully_independent_rounding: flag(22) && flag(31),
    };
    Options {
        denorm: [None, None, Some(Denorm::Preserve), Some(Denorm::Flush)][choice(0)],
        round: [None, None, Some(Round::Nearest), Some(Round::Zero)][choice(2)],
        strategy: [None, Some(Strategy::Integer), Some(Strategy::Scaled), Some(Strategy::Guarded)]
            [choice(4)],
        inline: [Inline::Auto, Inline::Always, Inline::Never, Inline::Never][choice(6)],
        accuracy: if flag(8) { Accuracy::Vulkan } else { Accuracy::Exact },
        pack_half: flag(9).then_some(Round::Zero),
        declared_only: flag(10) && flag(11),
        allow_native: flag(12),
        require_exact: false,
        split_constants: false,
        target: flag(13).then_some(target),
    }
}
