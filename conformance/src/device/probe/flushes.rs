//! Finds the instructions on Vulkan's must-flush list that never give a subnormal result.
//!
//! A kernel evaluates all the candidates on one case, and gives a bit for each that says whether
//! any of its results was subnormal. The cases are every triple of [`VALUES`].

use ash::vk::ShaderStageFlags;
use rspirv::spirv::{ExecutionMode, GlslStd450Op, Op};
use subnormal::format::{INFINITY, MIN_NORMAL, ONE, SIGN, power_of_two};
use subnormal_lowering::{Flushes, Independence, MustFlush};
use subnormal_vulkan::{Device, Error};

use super::forms::{Forms, Needs};
use crate::device::kernel::{GROUP, KernelBuilder, Stage};
use crate::oracle::operation::INPUT_WORDS;

/// The operands' magnitudes. Derivatives take the difference of the two in each of the first
/// three rows.
#[rustfmt::skip]
const MAGNITUDES: [u32; 16] = [
    0, 1,
    MIN_NORMAL / 3, MIN_NORMAL - 1,
    MIN_NORMAL, MIN_NORMAL + MIN_NORMAL / 2,
    // The square of the first is subnormal, and so is the reciprocal of the last.
    power_of_two(-70), power_of_two(-1), ONE, 3_f32.to_bits(), power_of_two(64), power_of_two(127),
    // e^-95 and 2^-135 are subnormal.
    95_f32.to_bits(), 135_f32.to_bits(),
    // `NMin` of a NaN, and `FMin` of an infinity, give the other operand.
    INFINITY, f32::NAN.to_bits(),
];

/// The number of values that an operand takes: each magnitude with each sign.
const VALUES: usize = 2 * MAGNITUDES.len();
const CASES: usize = VALUES.pow(INPUT_WORDS as u32);
/// The words that hold a bit for each candidate. A pixel has four.
const OUTPUT_WORDS: usize = 4;
/// The index of the input word, after all the cases, that holds the largest subnormal.
const LIMIT_AT: usize = CASES * INPUT_WORDS;
/// In a fragment shader, the last operand varies along a row and the others down the columns.
const FRAGMENT: Stage = Stage::Fragment { width: VALUES as u32 };

fn inputs() -> Vec<u32> {
    let values = || [0, SIGN].into_iter().flat_map(|sign| MAGNITUDES.map(|bits| sign | bits));
    let cases =
        values().flat_map(|a| values().flat_map(move |b| values().flat_map(move |c| [a, b, c])));
    cases.chain([MIN_NORMAL - 1]).collect()
}

/// Bit `n` of the kernel's output is set if `candidates[n]` gave a subnormal, or has no form.
fn kernel(stage: Stage, modes: &[ExecutionMode], candidates: &[MustFlush]) -> Vec<u32> {
    let mut k =
        KernelBuilder::in_stage(stage, &modes.iter().map(|&mode| (mode, 32)).collect::<Vec<_>>());
    // Shaders that declare modes tend to be those that forbid contraction.
    let mut forms = Forms::new(&mut k, !modes.is_empty());
    let results: Vec<_> = candidates.iter().map(|&candidate| forms.results(candidate)).collect();

    // The limit comes from memory, so that no compiler can take this for a test of a float's class,
    // and answer from what it believes of the device.
    let (limit, zero, uint) = (k.shared_input(LIMIT_AT), k.word(0), k.uint);
    let mut words = [zero; OUTPUT_WORDS];
    for (place, results) in results.into_iter().enumerate() {
        // One less than a magnitude is under the limit for subnormals alone: zero wraps around.
        let mut keys = Vec::new();
        for bits in results.unwrap_or_default() {
            let magnitude = k.with_word(Op::BitwiseAnd, bits, !SIGN);
            keys.push(k.with_word(Op::ISub, magnitude, 1));
        }
        let least = keys.into_iter().reduce(|x, y| k.glsl(GlslStd450Op::UMin, uint, &[x, y]));
        let is_subnormal = k.op(Op::ULessThan, k.boolean, &[least.unwrap_or(zero), limit]);
        let bit = k.word(1 << (place % 32));
        let bit = k.op(Op::Select, uint, &[is_subnormal, bit, zero]);
        words[place / 32] = k.op(Op::BitwiseOr, uint, &[words[place / 32], bit]);
    }
    k.finish(&words)
}

/// Whether the device can run an instruction in a stage.
fn can_run(device: &Device, stage: Stage, instruction: MustFlush) -> bool {
    let is_fragment = stage != Stage::Compute;
    let flag = if is_fragment { ShaderStageFlags::FRAGMENT } else { ShaderStageFlags::COMPUTE };
    let controls = device.info().float_controls;
    let has_what_it_needs = match Needs::of(instruction) {
        Needs::Nothing => true,
        Needs::FragmentShader => is_fragment,
        Needs::SubgroupArithmetic => device.subgroup_arithmetic.contains(flag),
        // Without independence, a kernel with doubles may not declare modes for 32 bits alone.
        Needs::Float64 => {
            device.info().features.float64
                && ![controls.denorm_independence, controls.rounding_independence]
                    .contains(&Independence::None)
        }
        Needs::TooMuch => false,
    };
    has_what_it_needs && (device.draws || !is_fragment)
}

/// The instructions that can be measured on the device.
pub(super) fn measurable(device: &Device) -> Flushes {
    let runs = |&instruction: &MustFlush| {
        [Stage::Compute, FRAGMENT].into_iter().any(|stage| can_run(device, stage, instruction))
    };
    Flushes::ALL.iter().filter(runs).collect()
}

/// Those of `candidates` that gave a subnormal in one stage.
fn keeping_in(
    device: &Device,
    stage: Stage,
    modes: &[ExecutionMode],
    candidates: Flushes,
) -> Result<Flushes, Error> {
    let runs = |&candidate: &MustFlush| can_run(device, stage, candidate);
    let candidates: Vec<_> = candidates.iter().filter(runs).collect();
    if candidates.is_empty() {
        return Ok(Flushes::NONE);
    }
    let (module, inputs) = (kernel(stage, modes, &candidates), inputs());
    let outputs = match stage {
        Stage::Compute => {
            let outputs = vec![0; CASES * OUTPUT_WORDS];
            device.run(&module, &[&inputs, &outputs], (CASES / GROUP) as u32)?
        }
        Stage::Fragment { width } => {
            let size = [width, CASES as u32 / width];
            let mut canvas = device.prepare_fragment(&module, &[&inputs], size)?;
            canvas.draw()?;
            canvas.pixels().as_flattened().to_vec()
        }
    };
    let mut seen = [0; OUTPUT_WORDS];
    outputs.iter().enumerate().for_each(|(at, word)| seen[at % OUTPUT_WORDS] |= word);
    let was_seen = |&(place, _): &(usize, _)| seen[place / 32] >> (place % 32) & 1 == 1;
    Ok(candidates.into_iter().enumerate().filter(was_seen).map(|(_, keeps)| keeps).collect())
}

/// Those of `candidates` that gave no subnormal under `modes`. They must be [`measurable`].
///
/// Stages can differ: lavapipe 22 flushes in fragment shaders, and not in compute shaders.
pub(super) fn among(
    device: &Device,
    modes: &[ExecutionMode],
    mut candidates: Flushes,
) -> Result<Flushes, Error> {
    for stage in [Stage::Compute, FRAGMENT] {
        let keeping = keeping_in(device, stage, modes, candidates)?;
        candidates = candidates.iter().filter(|&candidate| !keeping.contains(candidate)).collect();
    }
    Ok(candidates)
}

#[cfg(test)]
mod tests {
    use rspirv::spirv::ExecutionMode::{DenormFlushToZero, RoundingModeRTE};

    use super::*;
    use subnormal_testkit::{Driver, not_covered, validate};

    #[test]
    fn every_instruction_has_a_valid_form_or_a_reason_for_none() {
        assert!(MustFlush::ALL.len() <= 32 * OUTPUT_WORDS);
        for &instruction in MustFlush::ALL {
            let has_form =
                Forms::new(&mut KernelBuilder::new(&[]), false).results(instruction).is_some();
            assert_eq!(has_form, Needs::of(instruction) != Needs::TooMuch, "{instruction}");
        }
        validate(&kernel(FRAGMENT, &[DenormFlushToZero, RoundingModeRTE], MustFlush::ALL)).unwrap();
        let computable = |&instruction: &MustFlush| Needs::of(instruction) != Needs::FragmentShader;
        let computable: Vec<_> = Flushes::ALL.iter().filter(computable).collect();
        validate(&kernel(Stage::Compute, &[], &computable)).unwrap();
    }

    #[test]
    fn the_cases_draw_a_subnormal_from_whatever_can_give_one() {
        let device = Driver::SystemLavapipe.device().expect("install mesa-vulkan-drivers");
        if device.profile().measured.flushes_outputs {
            return not_covered("a device that keeps subnormals");
        }
        let computed = |&instruction: &MustFlush| can_run(device, Stage::Compute, instruction);
        let cannot = "Round RoundEven Trunc Floor Ceil Step Cos Acos Cosh Acosh Log Log2 Sqrt \
                      InverseSqrt UnpackHalf2x16";
        // This driver's formulas lose a tiny result to cancellation, to a square, or to a clamp.
        let do_not = "Asinh Atanh Length Distance Pow Exp Exp2";
        for instruction in device.profile().target.flushes.iter().filter(computed) {
            let name = instruction.to_string();
            assert!(
                cannot.split(' ').chain(do_not.split(' ')).any(|known| known == name),
                "{name}"
            );
        }
        let values = || inputs().into_iter().map(f32::from_bits);
        for function in [f32::exp, f32::exp2, |x| 0.5_f32.powf(x)] {
            assert!(values().any(|x| function(x).is_subnormal()));
        }
    }

    #[test]
    fn the_cases_give_each_derivative_a_subnormal_difference() {
        let inputs = inputs();
        let operand = |x: usize, y: usize, at: usize| {
            f32::from_bits(inputs[(y * VALUES + x) * INPUT_WORDS + at])
        };
        // In the quad at (4, 4), both operands are normal and their differences are not.
        for (at, (x, y)) in [(2, (5, 4)), (1, (4, 5))] {
            let (first, second) = (operand(4, 4, at), operand(x, y, at));
            assert!(first.is_normal() && second.is_normal() && (second - first).is_subnormal());
        }
    }
}
