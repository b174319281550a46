//! The lemma behind the scaled sum: scaling both terms by a power of two scales their rounded sum.
//!
//! It is a fact about the theory alone. Given it, the solver has only to follow each operand up
//! and the sum back down, which is far easier than to follow a sum of scaled subnormals.

use subnormal::format::{MAGNITUDE, power_of_two};
use subnormal_codegen::Template;
use subnormal_codegen::graph::Op;

use super::export::word;

/// The native addition of a template that takes both operands scaled up.
pub(super) struct ScaledSum {
    /// Its place among the template's native additions.
    pub ordinal: usize,
    /// The power of two that scales them.
    pub binades: i32,
}

impl ScaledSum {
    /// Finds it by running the template on two subnormals. A wrong guess could only slow a proof.
    pub fn find(template: &Template) -> Option<Self> {
        const PROBE: [u32; 2] = [3, 5];
        let additions = template.nodes.iter().filter(|node| node.op == Op::FAdd);
        additions.enumerate().find_map(|(ordinal, node)| {
            let [first, second] = [0, 1].map(|i| {
                let term = Template { value: node.args[i], ..template.clone() }.evaluate(&PROBE)?;
                Some(f32::from_bits(term).abs() / f32::from_bits(PROBE[i]))
            });
            let is_factor = |&binades: &i32| Some(f32::from_bits(power_of_two(binades))) == first;
            Some(Self { ordinal, binades: (1..=127).find(is_factor).filter(|_| first == second)? })
        })
    }
}

/// A float times `2^binades`.
pub(super) fn scaled(binades: i32, float: &str) -> String {
    format!("(fp.mul RNE {float} (float {}))", word(power_of_two(binades)))
}

/// Whether both inputs are small enough for their scaled sum to be finite.
pub(super) fn in_range(binades: i32) -> String {
    let [mask, limit] = [MAGNITUDE, power_of_two(126 - binades)].map(word);
    format!("(and (bvult (bvand x0 {mask}) {limit}) (bvult (bvand x1 {mask}) {limit}))")
}

/// The scaled sum of two floats, which the lemma says is the sum of the scaled floats.
pub(super) fn scaled_sum(binades: i32, [a, b]: [&str; 2]) -> String {
    scaled(binades, &format!("(fp.add RNE {a} {b})"))
}
