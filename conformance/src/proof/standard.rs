//! What each operation must give, in the terms of SMT-LIB's floating-point theory.

use subnormal::format::Format;
use subnormal::routines::Integer;
use subnormal::{Env, Rounding};
use subnormal_codegen::{Operation, Part};

use super::export::{Script, relates, word};

/// The condition that `found` is the right result for the script's inputs. With `shared`, products
/// are those of `product.smt2`. `None` if the theory lacks the operation or the rounding mode.
pub(super) fn is_right(
    script: &mut Script,
    operation: Operation,
    env: Env,
    shared: bool,
    found: &str,
) -> Option<String> {
    use Operation::*;
    let flush = env.flush_outputs;
    let [x, y, z] = [0, 1, 2]
        .map(|i| if env.flush_inputs { format!("(flushed x{i})") } else { format!("x{i}") });
    let [a, b, c] = [&x, &y, &z].map(|bits| format!("(float {bits})"));
    let rm = mode(env.rounding)?;
    // The theory has one NaN, and its `=` tells the zeros apart.
    let is = |number: &str| format!("(= (float {found}) {number})");
    let or_zero = |tiny: &str, number: &str| {
        let zero = format!("(float (zero (fp.isNegative {number})))");
        if flush { format!("(ite {tiny} {zero} {number})") } else { number.into() }
    };
    let is_exactly = |number: &str| is(&or_zero(&format!("(fp.isSubnormal {number})"), number));
    let is_rounded = |rounding, exact: &str| {
        let rounded = format!("((_ to_fp 8 24) {} {exact})", mode(rounding)?);
        Some(is(&or_zero(&is_tiny(rounding, exact), &rounded)))
    };
    Some(match operation {
        Add => is_exactly(&format!("(fp.add {rm} {a} {b})")),
        Sub => is_exactly(&format!("(fp.sub {rm} {a} {b})")),
        Mul if shared => is_rounded(env.rounding, &format!("(exact-product {x} {y})"))?,
        Fma if shared => {
            // Rounding to odd with bits to spare leaves the second rounding as a single one would be.
            let sum = |rm| format!("(fp.add {rm} (exact-product {x} {y}) (exact {z}))");
            let down = script.any("(_ BitVec 64)");
            script.line(&format!("(assert (= ((_ to_fp 11 53) {down}) {}))", sum("RTN")));
            let odd =
                format!("(ite (= ((_ extract 0 0) {down}) #b1) {} {})", sum("RTN"), sum("RTP"));
            is_rounded(env.rounding, &if env.rounding == Rounding::Down { sum(rm) } else { odd })?
        }
        // These miss the flush of a tiny result that rounds to 2^-126. No guard can pass one.
        Mul => is_exactly(&format!("(fp.mul {rm} {a} {b})")),
        Fma => is_exactly(&format!("(fp.fma {rm} {a} {b} {c})")),
        Div if !flush => is(&format!("(fp.div {rm} {a} {b})")),
        Sqrt => is(&format!("(fp.sqrt {rm} {a})")),
        Compare(relation) => format!("(= {found} {})", relates(relation, &a, &b)),
        // The theory leaves open which of two zeros is the lesser.
        Min | Max => {
            let (function, signs) = if operation == Min { ("min", "or") } else { ("max", "and") };
            let zeros = format!("(and (fp.isZero {a}) (fp.isZero {b}))");
            is(&format!("(ite {zeros} (float (bv{signs} {x} {y})) (fp.{function} {a} {b}))"))
        }
        Integral(rounding) => is(&format!("(fp.roundToIntegral {} {a})", mode(rounding)?)),
        Narrow(Format::HALF, rounding) => format!(
            "(and (bvult {found} {}) (= {} ((_ to_fp 5 11) {} {a})))",
            word(1 << 16),
            half(found),
            mode(rounding)?
        ),
        Widen(Format::HALF) => {
            script.line(&format!("(assert (bvult x0 {}))", word(1 << 16)));
            is(&format!("((_ to_fp 8 24) RNE {})", half("x0")))
        }
        FromDouble(rounding) => is_rounded(rounding, "((_ to_fp 11 53) (concat x1 x0))")?,
        FromInteger(Integer { bits: bits @ (32 | 64), signed }, rounding) => {
            let function = if signed { "to_fp" } else { "to_fp_unsigned" };
            let integer = if bits == 64 { "(concat x1 x0)" } else { "x0" };
            is(&format!("((_ {function} 8 24) {} {integer})", mode(rounding)?))
        }
        ToInteger(Integer { bits: 32, signed }, rounding, Part::Low) => {
            let (function, least, most, limits) = match signed {
                true => ("sbv", i32::MIN as u32, i32::MAX as u32, [i32::MIN as f32, 2f32.powi(31)]),
                false => ("ubv", 0, u32::MAX, [0.0, 2f32.powi(32)]),
            };
            let [low, high] = limits.map(|limit| format!("(float {})", word(limit.to_bits())));
            let [zero, least, most] = [0, least, most].map(word);
            let within = format!("((_ fp.to_{function} 32) {} {a})", mode(rounding)?);
            let held = format!(
                "(ite (fp.leq {a} {low}) {least} (ite (fp.geq {a} {high}) {most} {within}))"
            );
            format!("(= {found} (ite (fp.isNaN {a}) {zero} {held}))")
        }
        _ => return None,
    })
}

/// Whether a binary64 is below 2^-126 after rounding to 24 bits with an unbounded exponent.
fn is_tiny(rounding: Rounding, exact: &str) -> String {
    let least = f64::from(f32::MIN_POSITIVE);
    let step = least / f64::from(1 << f32::MANTISSA_DIGITS);
    let below = |limit: f64| {
        format!("(fp.lt (fp.abs {exact}) ((_ to_fp 11 53) #x{:016x}))", limit.to_bits())
    };
    let (inward, outward) = (below(least), below((least - step).next_up()));
    match rounding {
        Rounding::NearestEven | Rounding::NearestAway => below(least - step / 2.0),
        Rounding::TowardZero | Rounding::Odd => inward,
        Rounding::Down => format!("(ite (fp.isNegative {exact}) {outward} {inward})"),
        Rounding::Up => format!("(ite (fp.isNegative {exact}) {inward} {outward})"),
    }
}

fn half(bits: &str) -> String {
    format!("((_ to_fp 5 11) ((_ extract 15 0) {bits}))")
}

pub(super) fn mode(rounding: Rounding) -> Option<&'static str> {
    Some(match rounding {
        Rounding::NearestEven => "RNE",
        Rounding::TowardZero => "RTZ",
        Rounding::Down => "RTN",
        Rounding::Up => "RTP",
        Rounding::NearestAway => "RNA",
        Rounding::Odd => return None,
    })
}
