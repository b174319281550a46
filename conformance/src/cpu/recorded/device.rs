//! Runs templates on a model of a flushing device, one instruction at a time for many cases.
//!
//! The model shares no arithmetic with the `subnormal` crate: its floats are the host's. Whatever a
//! device is free to choose comes from a hash of the case's operands, so every run is the same.

use std::cmp::Ordering;

use subnormal::format::{MAGNITUDE, MIN_NORMAL, NAN, SIGN};
use subnormal_codegen::graph::{Op, Term};
use subnormal_codegen::{Function, Template};

/// The cases that go through each instruction together. A template's values then fit the cache.
const LANES: usize = 128;
type Lanes = [u32; LANES];

/// An odd multiplier that mixes well: 2^32 over the golden ratio.
const MIXER: u32 = 0x9E37_79B9;

/// A template, ready to run. Its registers are its constants, and then one for each node.
#[derive(Clone, Debug)]
pub struct Program {
    constants: Vec<u32>,
    steps: Vec<(Op, [usize; 3])>,
    value: usize,
    holds: usize,
}

impl Program {
    /// Prepares a template.
    pub fn new(template: &Template) -> Self {
        let terms = template.nodes.iter().flat_map(|node| node.args);
        let mut constants: Vec<_> = (terms.chain([template.value, template.holds]))
            .filter_map(|term| if let Term::Const(word) = term { Some(word) } else { None })
            .collect();
        constants.sort_unstable();
        constants.dedup();
        let register = |term| match term {
            Term::Const(word) => constants.partition_point(|&other| other < word),
            Term::Node(index) => constants.len() + index as usize,
        };
        let steps = template.nodes.iter().map(|node| (node.op, node.args.map(register))).collect();
        Self { steps, value: register(template.value), holds: register(template.holds), constants }
    }

    /// Writes the result of each case for which the template holds, from a column for each
    /// operand, and leaves the other results as they are. Says whether it held for all.
    ///
    /// # Panics
    /// If a column is missing or short, or the template has a function that only a real device knows.
    pub fn run(&self, columns: &[&[u32]], results: &mut [u32]) -> bool {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;

            #[target_feature(enable = "avx512f,fma")]
            fn avx512(program: &Program, columns: &[&[u32]], results: &mut [u32]) -> bool {
                program.run_inline(columns, results)
            }
            #[target_feature(enable = "avx2,fma")]
            fn avx2(program: &Program, columns: &[&[u32]], results: &mut [u32]) -> bool {
                program.run_inline(columns, results)
            }
            if has!("avx512f") && has!("fma") {
                // SAFETY: the CPU has the features that the function is compiled for.
                return unsafe { avx512(self, columns, results) };
            }
            if has!("avx2") && has!("fma") {
                // SAFETY: likewise.
                return unsafe { avx2(self, columns, results) };
            }
        }
        self.run_inline(columns, results)
    }

    #[inline(always)]
    fn run_inline(&self, columns: &[&[u32]], results: &mut [u32]) -> bool {
        let mut registers: Vec<Lanes> = self.constants.iter().map(|&word| [word; LANES]).collect();
        registers.resize(self.constants.len() + self.steps.len(), [0; LANES]);
        let mut all_hold = 1;
        for (start, results) in (0..).step_by(LANES).zip(results.chunks_mut(LANES)) {
            let cases = start..start + results.len();
            let mut hashes = [MIXER; LANES];
            for column in columns {
                for (hash, operand) in hashes.iter_mut().zip(&column[cases.clone()]) {
                    let mixed = (*hash ^ operand).wrapping_mul(MIXER);
                    *hash = mixed ^ mixed >> 16;
                }
            }
            let mut salt = MIXER;
            for (index, &(op, [a, b, c])) in (self.constants.len()..).zip(&self.steps) {
                let (earlier, later) = registers.split_at_mut(index);
                salt = salt.wrapping_mul(MIXER);
                if let Op::Input(column) = op {
                    let operands = &columns[column as usize][cases.clone()];
                    later[0][..operands.len()].copy_from_slice(operands);
                } else {
                    let operands = [&earlier[a], &earlier[b], &earlier[c]];
                    execute(op, operands, &hashes, salt, &mut later[0]);
                }
            }
            let found = registers[self.value].iter().zip(&registers[self.holds]);
            for (result, (&value, &holds)) in results.iter_mut().zip(found) {
                *result = if holds != 0 { value } else { *result };
                all_hold &= holds;
            }
        }
        all_hold != 0
    }
}

/// What the device chooses in one instruction of one case.
#[derive(Clone, Copy)]
struct Choices {
    /// Half of the cases meet a device that flushes everything, and the rest one that wavers.
    always_flushes: bool,
    random: u32,
}

impl Choices {
    /// The slot after those of three operands.
    const RESULT: u32 = 3;

    /// `bits`, or perhaps a zero of either sign if `tiny`. Each `slot` has its own two choices.
    #[inline(always)]
    fn flush(self, slot: u32, tiny: bool, bits: u32) -> u32 {
        let random = self.random << (2 * slot);
        if tiny & (self.always_flushes | (random & SIGN != 0)) { random << 1 & SIGN } else { bits }
    }

    #[inline(always)]
    fn read(self, slot: u32, bits: u32) -> f32 {
        f32::from_bits(self.flush(slot, is_subnormal(bits), bits))
    }

    /// Any quiet NaN may stand for another.
    #[inline(always)]
    fn write(self, tiny: bool, result: f32) -> u32 {
        let bits = if result.is_nan() { self.random | NAN } else { result.to_bits() };
        self.flush(Self::RESULT, tiny, bits)
    }

    /// The result of an instruction that is exact whenever it is tiny.
    #[inline(always)]
    fn write_exact(self, result: f32) -> u32 {
        self.write(is_subnormal(result.to_bits()), result)
    }

    /// A result may flush if it is tiny before rounding, even if it rounds to a normal number.
    #[inline(always)]
    fn write_rounded(self, unrounded: f64, result: f32) -> u32 {
        self.write((unrounded != 0.0) & (unrounded.abs() < f32::MIN_POSITIVE.into()), result)
    }

    /// The result of an instruction that Vulkan lets err by 2.5 last places.
    #[inline(always)]
    fn write_estimate(self, nearest: f32) -> u32 {
        let error = if nearest.is_normal() { (self.random >> 8) % 5 } else { 2 };
        self.write_exact(f32::from_bits(nearest.to_bits().wrapping_add(error).wrapping_sub(2)))
    }

    #[inline(always)]
    fn shifted(self, amount: u32, result: u32) -> u32 {
        if amount < u32::BITS { result } else { self.random }
    }
}

#[inline(always)]
fn is_subnormal(bits: u32) -> bool {
    (bits & MAGNITUDE).wrapping_sub(1) < MIN_NORMAL - 1
}

/// One instruction in every lane. Each has a loop of its own, which the compiler vectorises.
#[inline(always)]
fn execute(op: Op, operands: [&Lanes; 3], hashes: &Lanes, salt: u32, results: &mut Lanes) {
    macro_rules! lanes {
        (|$a:pat_param, $b:pat_param, $c:pat_param, $device:pat_param| $result:expr) => {
            for lane in 0..LANES {
                let [$a, $b, $c] = [operands[0][lane], operands[1][lane], operands[2][lane]];
                let hash = hashes[lane];
                let $device =
                    Choices { always_flushes: hash & 1 == 0, random: hash.wrapping_mul(salt) };
                results[lane] = $result;
            }
        };
        (|$a:pat_param, $b:pat_param| $result:expr) => {
            lanes!(|$a, $b, _, _| $result)
        };
    }
    match op {
        Op::Add => lanes!(|a, b| a.wrapping_add(b)),
        Op::Sub => lanes!(|a, b| a.wrapping_sub(b)),
        Op::Mul => lanes!(|a, b| a.wrapping_mul(b)),
        Op::MulHigh => lanes!(|a, b| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        Op::And | Op::Both => lanes!(|a, b| a & b),
        Op::Or | Op::Either => lanes!(|a, b| a | b),
        Op::Xor => lanes!(|a, b| a ^ b),
        Op::Shl => lanes!(|a, b, _, d| d.shifted(b, a.wrapping_shl(b))),
        Op::Shr => lanes!(|a, b, _, d| d.shifted(b, a.wrapping_shr(b))),
        Op::Sar => lanes!(|a, b, _, d| d.shifted(b, (a as i32).wrapping_shr(b) as u32)),
        Op::UMin => lanes!(|a, b| a.min(b)),
        Op::UMax => lanes!(|a, b| a.max(b)),
        Op::SMin => lanes!(|a, b| (a as i32).min(b as i32) as u32),
        Op::SMax => lanes!(|a, b| (a as i32).max(b as i32) as u32),
        Op::Clz => lanes!(|a, _| a.leading_zeros()),
        Op::Msb => lanes!(|a, _| 31u32.wrapping_sub(a.leading_zeros())),
        Op::Signum => lanes!(|a, _| (a as i32).signum() as u32),
        Op::Eq => lanes!(|a, b| (a == b).into()),
        Op::Ne => lanes!(|a, b| (a != b).into()),
        Op::ULt => lanes!(|a, b| (a < b).into()),
        Op::ULe => lanes!(|a, b| (a <= b).into()),
        Op::SLt => lanes!(|a, b| ((a as i32) < b as i32).into()),
        Op::SLe => lanes!(|a, b| (a as i32 <= b as i32).into()),
        Op::Select => lanes!(|a, b, c, _| if a != 0 { b } else { c }),
        Op::Not => lanes!(|a, _| a ^ 1),
        Op::SToF => lanes!(|a, _| (a as i32 as f32).to_bits()),
        Op::UToF => lanes!(|a, _| (a as f32).to_bits()),
        Op::FNeg => lanes!(|a, _, _, d| d.write_exact(-d.read(0, a))),
        Op::FAdd => lanes!(|a, b, _, d| d.write_exact(d.read(0, a) + d.read(1, b))),
        Op::FSub => lanes!(|a, b, _, d| d.write_exact(d.read(0, a) - d.read(1, b))),
        Op::FMul => lanes!(|a, b, _, d| {
            let (x, y) = (d.read(0, a), d.read(1, b));
            d.write_rounded(f64::from(x) * f64::from(y), x * y)
        }),
        Op::FFma => lanes!(|a, b, c, d| {
            let (x, y, z) = (d.read(0, a), d.read(1, b), d.read(2, c));
            d.write_rounded(f64::from(x) * f64::from(y) + f64::from(z), x.mul_add(y, z))
        }),
        Op::FDiv => lanes!(|a, b, _, d| d.write_estimate(d.read(0, a) / d.read(1, b))),
        Op::Function(Function::InverseSqrt) => {
            lanes!(|a, _, _, d| d.write_estimate(f64::from(d.read(0, a)).sqrt().recip() as f32));
        }
        Op::FCompare(relation) => {
            let [less, equal, greater, unordered] =
                OUTCOMES.map(|outcome| relation.includes(outcome));
            lanes!(|a, b, _, d| {
                let (x, y) = (d.read(0, a), d.read(1, b));
                let ordered = less & (x < y) | equal & (x == y) | greater & (x > y);
                (ordered | unordered & (x.is_nan() | y.is_nan())).into()
            });
        }
        _ => panic!("only a real device knows the result of {op:?}"),
    }
}

/// The ways in which two numbers can relate.
pub(crate) const OUTCOMES: [Option<Ordering>; 4] =
    [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None];
