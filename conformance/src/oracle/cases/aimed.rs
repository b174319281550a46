//! Random cases built backwards from the result that they should nearly have.
//!
//! Only integer arithmetic is used, so the cases don't depend on the host's FPU or its mode.

use super::elementary;
use super::rng::{Rng, ones};
use crate::oracle::operation::{Format, Kind, Operands, Operation, Type};

/// What the generator needs to know of an operation. Looking it up for each case would be slow.
#[derive(Clone, Debug)]
pub(super) struct Aim {
    kind: Kind,
    operands: &'static [Type],
    result: Type,
    rounds: bool,
    in_format: fn(&Self, u32, &mut Rng) -> Operands,
}

impl Aim {
    pub fn new(operation: Operation) -> Self {
        macro_rules! generator {
            ($format:expr) => {
                Value::<{ $format.exponent_bits }, { $format.fraction_bits }>::case
            };
        }
        Self {
            kind: operation.kind(),
            operands: operation.operands(),
            result: operation.results()[0],
            rounds: operation.rounds(),
            in_format: match operation.format() {
                Type::F16 => generator!(Format::F16),
                Type::Bf16 => generator!(Format::BF16),
                Type::F32 => generator!(Format::F32),
                _ => generator!(Format::F64),
            },
        }
    }

    /// One case. The random number `style` picks among the kinds of case, by its remainders modulo
    /// 3, 4 and 5.
    #[inline]
    pub fn case(&self, style: u32, rng: &mut Rng) -> Operands {
        (self.in_format)(self, style, rng)
    }
}

/// A magnitude in the format with these field widths. It has a biased exponent of any size, and a
/// significand from `ONE` to `2 * ONE`.
#[derive(Clone, Copy)]
struct Value<const EXPONENT: u32, const FRACTION: u32> {
    exponent: i32,
    significand: u64,
}

impl<const EXPONENT: u32, const FRACTION: u32> Value<EXPONENT, FRACTION> {
    const FORMAT: Format = Format { exponent_bits: EXPONENT, fraction_bits: FRACTION };
    const PRECISION: i32 = FRACTION as i32 + 1;
    const BIAS: i32 = Self::FORMAT.bias();
    const MAX_EXPONENT: i32 = 2 * Self::BIAS;
    const ONE: u64 = Self::FORMAT.min_normal();
    /// Whether products need more than 64 bits. The other formats are faster without.
    const IS_WIDE: bool = FRACTION > 29;

    fn case(aim: &Aim, style: u32, rng: &mut Rng) -> Operands {
        let &Aim { kind, operands: types, result, rounds, .. } = aim;
        if style.is_multiple_of(5) {
            let any = |ty: Type, rng: &mut Rng| match ty.format() {
                Some(_) => any_float(Self::FORMAT, rng),
                None => any_integer(ty, rng),
            };
            return std::array::from_fn(|i| types.get(i).map_or(0, |&ty| any(ty, rng)));
        }
        let pair = |[a, b]: [u64; 2]| [a, b, 0];
        let single = match kind {
            _ if kind.is_elementary() => return elementary::case(kind, Self::FORMAT, style, rng),
            _ if kind.is_fused() => return Self::fused(style, rng),
            Kind::Mul => return pair(Self::factors(style, rng).map(|factor| factor.bits(rng))),
            Kind::Div => return pair(Self::quotient(rng)),
            Kind::Remainder | Kind::Fmod => return pair(Self::multiple(rng)),
            Kind::Scalbn => return pair(Self::scaling(rng)),
            Kind::RecipStep => return pair(Self::factors_near(2 * Self::ONE, rng)),
            Kind::RsqrtStep => return pair(Self::factors_near(3 * Self::ONE, rng)),
            Kind::FromFixedI64 | Kind::FromFixedU64 => {
                return pair(Self::fixed_point(types[0], result, rng));
            }
            _ if kind.is_fixed_point() => return pair(Self::near_fixed_point(result, rng)),
            Kind::RecipEstimate
            | Kind::RsqrtEstimate
            | Kind::RecipEstimate7
            | Kind::RsqrtEstimate7 => {
                let exponent = result_exponent(Self::FORMAT, rng);
                Self { exponent, significand: Self::ONE | rng.bits(FRACTION) }.bits(rng)
            }
            _ if types.len() == 2 => return pair(Self::terms(style, rng)),
            Kind::Sqrt => Self::square(rng),
            Kind::Convert if types[0].format().is_none() => integer(types[0], result, rng),
            Kind::Convert if rounds => narrowing(Self::FORMAT, result, rng),
            Kind::Convert if types[0].width() == 16 => any_float(Self::FORMAT, rng),
            _ if style.is_multiple_of(4) => any_float(Self::FORMAT, rng),
            _ => Self::near_integer(result, rng).bits(rng),
        };
        [single, 0, 0]
    }

    fn with_exponent(exponent: i32, rng: &mut Rng) -> Self {
        Self { exponent, significand: Self::ONE | rng.pattern(FRACTION) }
    }

    /// Truncates `wide * 2^(exponent - BIAS - point)`, which is not zero.
    fn truncate(exponent: i32, wide: u128, point: u32) -> Self {
        let excess = if Self::IS_WIDE { wide.ilog2().saturating_sub(63) } else { 0 };
        let (wide, exponent) = ((wide >> excess) as u64, exponent + excess as i32);
        let top = wide.ilog2();
        let significand = wide << (63 - top) >> (63 - FRACTION);
        Self { exponent: exponent + top as i32 - point as i32, significand }
    }

    fn times(self, other: Self) -> Self {
        let exponent = self.exponent + other.exponent - Self::BIAS;
        Self::truncate(exponent, product(self.significand, other.significand), 2 * FRACTION)
    }

    /// Moves it by up to two units in the last place.
    fn nudge(self, rng: &mut Rng) -> Self {
        let moved = self.significand.wrapping_add_signed(rng.pick(&[0, 0, 1, 1, -1, 2]));
        Self::truncate(self.exponent, moved.into(), FRACTION)
    }

    /// Encodes it with a random sign, truncating it if it is subnormal.
    fn bits(self, rng: &mut Rng) -> u64 {
        let field = self.exponent.clamp(1, Self::MAX_EXPONENT) as u64 - 1;
        let significand = self.significand.unbounded_shr(denormalisation(self.exponent));
        (rng.bits(1) * Self::FORMAT.sign()) | (field * Self::ONE + significand)
    }

    /// Two terms that cancel, or whose sum is near a tie.
    fn terms(style: u32, rng: &mut Rng) -> [u64; 2] {
        let a = Self::with_exponent(result_exponent(Self::FORMAT, rng), rng);
        let distance = rng.below(Self::PRECISION as u32 + 4);
        let mut b = Self::with_exponent(a.exponent - distance as i32, rng);
        match style % 4 {
            0 => b = a.nudge(rng),
            1 => b = Self { significand: a.significand ^ rng.bits(distance.min(FRACTION)), ..a },
            2 => {
                // A carry or a borrow moves the rounding position by one.
                let dropped = distance.saturating_add_signed(rng.between(-1, 1));
                b.significand = Self::ONE | rng.near_tie(b.significand, dropped);
            }
            _ => {}
        }
        let [a, b] = [a, b].map(|term| term.bits(rng));
        rng.pick(&[[a, b], [b, a]])
    }

    /// A result near a tie or an exact value at its own precision, subnormal or not.
    fn target(rng: &mut Rng) -> Self {
        let Self { exponent, significand } =
            Self::with_exponent(result_exponent(Self::FORMAT, rng), rng);
        Self {
            exponent,
            significand: Self::ONE | rng.near_tie(significand, denormalisation(exponent)),
        }
    }

    /// Two exponents whose product has the exponent `product`. Most often both are normal.
    fn split(product: i32, rng: &mut Rng) -> [i32; 2] {
        let lowest = if rng.one_in(4) { 1 - FRACTION as i32 } else { 1 };
        let sum = (product + Self::BIAS).clamp(2 * lowest, 2 * Self::MAX_EXPONENT);
        let first =
            rng.between(lowest.max(sum - Self::MAX_EXPONENT), Self::MAX_EXPONENT.min(sum - lowest));
        [first, sum - first]
    }

    /// Two factors whose product is hard to round.
    fn factors(style: u32, rng: &mut Rng) -> [Self; 2] {
        let product = Self::target(rng);
        let [mut a, mut b] =
            Self::split(product.exponent, rng).map(|e| Self::with_exponent(e, rng));
        match style % 3 {
            0 => {
                let (point, dividend) = (if Self::IS_WIDE { 64 } else { 32 }, product.significand);
                let wide = match Self::IS_WIDE {
                    true => (u128::from(dividend) << point) / u128::from(a.significand),
                    false => ((dividend << point) / a.significand).into(),
                };
                b = Self::truncate(b.exponent, wide, point).nudge(rng);
            }
            1 => {
                // An odd number has an inverse modulo 2^n, so the product's low bits can be chosen.
                // It is its own inverse to 3 bits, and each Newton step doubles that.
                a.significand |= 1;
                let step =
                    |x: u64| x.wrapping_mul(2_u64.wrapping_sub(a.significand.wrapping_mul(x)));
                let inverse = step(step(step(a.significand)));
                let inverse = if Self::IS_WIDE { step(step(inverse)) } else { inverse };
                let dropped = FRACTION + rng.below(2);
                b.significand =
                    Self::ONE | rng.near_tie(0, dropped).wrapping_mul(inverse) & ones(FRACTION);
            }
            _ => {}
        }
        [a, b]
    }

    /// The operands of a fused multiply-add that cancels, or that a second rounding would spoil.
    fn fused(style: u32, rng: &mut Rng) -> Operands {
        let [mut a, mut b] = Self::factors(style, rng);
        let ab = a.times(b);
        let c = match style % 4 {
            0 => ab.nudge(rng),
            1 => {
                // (1 + x)(1 - x) is so close to 1 that a format about twice as precise, as binary64 is
                // to binary32, takes c plus it for a tie.
                let c = Self::with_exponent(result_exponent(Self::FORMAT, rng), rng);
                let x = 1 + rng.bits(FRACTION.saturating_sub(7) / 2);
                let [first, second] = Self::split(c.exponent.max(1) - Self::PRECISION, rng);
                a = Self::truncate(first, (Self::ONE + x).into(), FRACTION);
                b = Self::truncate(second, product(2, Self::ONE - x), FRACTION + 1);
                c
            }
            2 => Self::with_exponent(ab.exponent + rng.between(-3, 3), rng),
            _ => Self::with_exponent(
                ab.exponent + rng.between(-3 * Self::PRECISION - 3, Self::PRECISION + 3),
                rng,
            ),
        };
        [a, b, c].map(|operand| operand.bits(rng))
    }

    /// A dividend and a divisor whose quotient is hard to round.
    fn quotient(rng: &mut Rng) -> [u64; 2] {
        let quotient = Self::target(rng);
        let shift = Self::BIAS - quotient.exponent;
        let exponent =
            rng.between(shift.max(0) - FRACTION as i32, Self::MAX_EXPONENT + shift.min(0));
        let divisor = Self::with_exponent(exponent, rng);
        let halves = product(2 * quotient.significand + rng.bits(1), divisor.significand);
        let dividend = Self::truncate(exponent - shift, halves, 2 * FRACTION + 1).nudge(rng);
        [dividend, divisor].map(|operand| operand.bits(rng))
    }

    /// A dividend near a multiple of half the divisor.
    fn multiple(rng: &mut Rng) -> [u64; 2] {
        let mut divisor = Self::with_exponent(result_exponent(Self::FORMAT, rng), rng);
        divisor.significand &= !ones(rng.below(FRACTION));
        let width = 1 + rng.below(FRACTION);
        let halves = product(1 + rng.pattern(width), divisor.significand);
        let far = if rng.one_in(4) { rng.between(0, Self::MAX_EXPONENT) } else { 0 };
        let dividend = Self::truncate(divisor.exponent + far, halves, FRACTION + 1).nudge(rng);
        [dividend, divisor].map(|operand| operand.bits(rng))
    }

    /// A number, and a power of two that takes it to a hard result.
    fn scaling(rng: &mut Rng) -> [u64; 2] {
        let (result, exponent) = (Self::target(rng), result_exponent(Self::FORMAT, rng));
        [Self { exponent, ..result }.bits(rng), u64::from((result.exponent - exponent) as u32)]
    }

    /// A number near the square of a tie or of an exact root.
    fn square(rng: &mut Rng) -> u64 {
        let root = Self::with_exponent(
            rng.between(-(Self::BIAS + FRACTION as i32) / 2, Self::BIAS / 2),
            rng,
        );
        let halves = 2 * root.significand + rng.bits(1);
        let square = Self::truncate(
            2 * root.exponent + Self::BIAS,
            product(halves, halves),
            2 * FRACTION + 2,
        );
        square.nudge(rng).bits(rng) & !Self::FORMAT.sign()
    }

    /// A number near an integer, a half, or the limit of the result's type.
    fn near_integer(result: Type, rng: &mut Rng) -> Self {
        let width = result.width() as i32;
        let (low, high) =
            rng.pick(&[(-2, 2), (0, Self::PRECISION), (width - 2, width), (-Self::PRECISION, 66)]);
        let mut value = Self::with_exponent(Self::BIAS + rng.between(low, high), rng);
        let dropped = (Self::BIAS + FRACTION as i32 - value.exponent).clamp(0, FRACTION as i32);
        value.significand = rng.near_tie(value.significand, dropped as u32);
        value
    }

    /// Two factors whose product is close to `target / ONE`, as in a Newton step.
    fn factors_near(target: u64, rng: &mut Rng) -> [u64; 2] {
        let [first, second] = Self::split(Self::BIAS, rng);
        let a = Self::with_exponent(first, rng);
        let point = if Self::IS_WIDE { 64 } else { 32 };
        let quotient = (u128::from(target) << point) / u128::from(a.significand);
        [a, Self::truncate(second, quotient, point).nudge(rng)].map(|factor| factor.bits(rng))
    }

    /// A number, and a count of fraction bits that takes it near an integer.
    fn near_fixed_point(result: Type, rng: &mut Rng) -> [u64; 2] {
        let scaled = Self::near_integer(result, rng);
        let far = scaled.exponent - result_exponent(Self::FORMAT, rng);
        let bits = if rng.one_in(4) { far } else { rng.between(0, result.width() as i32) };
        [Self { exponent: scaled.exponent - bits, ..scaled }.bits(rng), u64::from(bits as u32)]
    }

    /// An integer that is hard to round, and a count of fraction bits. Some take it out of range.
    fn fixed_point(ty: Type, result: Type, rng: &mut Rng) -> [u64; 2] {
        let n = integer(ty, result, rng);
        let exponent = Self::BIAS + (ty.integer(n).unsigned_abs() | 1).ilog2() as i32;
        let far = exponent - result_exponent(Self::FORMAT, rng);
        [n, u64::from(if rng.one_in(2) { far } else { rng.between(0, 64) } as u32)]
    }
}

fn product(a: u64, b: u64) -> u128 {
    u128::from(a) * u128::from(b)
}

/// A biased exponent for a result: often subnormal, or next to either end of the normal range.
#[inline(always)]
fn result_exponent(format: Format, rng: &mut Rng) -> i32 {
    let (bias, precision) = (format.bias(), format.fraction_bits as i32 + 1);
    let (low, high) = rng.pick(&[
        (-precision - 1, 1),
        (-1, 2),
        (1, precision + 10),
        (bias - 10, bias + 10),
        (1, 2 * bias),
        (2 * bias - 1, 2 * bias + 1),
    ]);
    rng.between(low, high)
}

/// How many bits of a significand are lost because its biased exponent is below the normal range.
fn denormalisation(exponent: i32) -> u32 {
    (1 - exponent).max(0) as u32
}

/// Any integer, with long runs of ones and zeros over-represented.
fn any_integer(ty: Type, rng: &mut Rng) -> u64 {
    let choices = [rng.bits(ty.width()), rng.pattern(ty.width())];
    rng.pick(&choices)
}

/// Any number of a format, with zeros, subnormals, infinities and NaNs over-represented.
#[inline(always)]
fn any_float(format: Format, rng: &mut Rng) -> u64 {
    let width = 1 + format.exponent_bits + format.fraction_bits;
    let (random, pattern) = (rng.bits(width), rng.pattern(width));
    let (sign, fraction) = (random & format.sign(), rng.pattern(format.fraction_bits));
    let (normal, special) = (random & format.infinity(), format.infinity());
    sign | rng.pick(&[random, random, pattern, normal | fraction, fraction, special | fraction, 0])
}

/// A number of the format `from` that is hard to round to the format `to`.
fn narrowing(from: Format, to: Type, rng: &mut Rng) -> u64 {
    let to = to.format().expect("a conversion gives a float");
    let exponent = result_exponent(to, rng);
    let dropped = (from.fraction_bits + denormalisation(exponent)).saturating_sub(to.fraction_bits);
    let fraction = rng.pattern(from.fraction_bits);
    let fraction = rng.near_tie(fraction, dropped.min(from.fraction_bits));
    let field = (exponent - to.bias() + from.bias()).clamp(0, 2 * from.bias()) as u64;
    (rng.bits(1) * from.sign()) | (field * from.min_normal()) | fraction
}

/// An integer of any length that is hard to round to the type `result`.
fn integer(ty: Type, result: Type, rng: &mut Rng) -> u64 {
    let top = rng.below(ty.width());
    let kept = result.format().map_or(top, |format| format.fraction_bits);
    let magnitude = 1 << top | rng.pattern(top);
    let magnitude = rng.near_tie(magnitude, top.saturating_sub(kept));
    let negate = matches!(ty, Type::Signed(_)) && rng.one_in(2);
    (if negate { magnitude.wrapping_neg() } else { magnitude }) & ty.mask()
}
