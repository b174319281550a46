//! A fast, seeded stream of hard cases for each operation.
//!
//! Every fourth case is a combination of [`edges`], until all have been given. The others are
//! random, and aimed at ties, cancellation, overflow, the subnormal boundary, double rounding and
//! normal operands whose results are not normal.
//!
//! ```
//! use subnormal_conformance::oracle::cases::Cases;
//! use subnormal_conformance::oracle::operation::Operation;
//!
//! let [a, b, _] = Cases::new(Operation::Mul, 1).columns(1000);
//! assert!(a.iter().zip(&b).any(|(&a, &b)| {
//!     let (a, b) = (f32::from_bits(a), f32::from_bits(b));
//!     a.is_normal() && b.is_normal() && (a * b).is_subnormal()
//! }));
//! ```

mod aimed;
mod elementary;
mod rng;

use aimed::Aim;
pub use rng::Rng;

use crate::oracle::operation::{Format, Operands, Operation, Type};

/// An endless iterator over the operands of one operation.
#[derive(Clone, Debug)]
pub struct Cases {
    aim: Aim,
    rng: Rng,
    edges: Vec<Vec<u64>>,
    combinations: u64,
    index: u64,
    style: u32,
}

impl Cases {
    /// One case in this many is a combination of edges.
    const EDGE_PERIOD: u64 = 4;
    /// Cases of one kind come in runs this long, which spares the branch predictor.
    const RUN: u64 = 16;

    /// The same seed always gives the same cases.
    pub fn new(operation: Operation, seed: u64) -> Self {
        let edges: Vec<_> = operation.operands().iter().map(|&ty| edges(ty)).collect();
        let combinations = edges.iter().map(|values| values.len() as u64).product();
        Self {
            aim: Aim::new(operation),
            rng: Rng::new(seed),
            edges,
            combinations,
            index: 0,
            style: 0,
        }
    }

    /// Goes on as if `index` cases had been given, with the combinations of edges that follow those.
    pub(crate) fn starting_at(self, index: u64) -> Self {
        Self { index, ..self }
    }

    /// How many cases it takes to see every combination of edges.
    pub fn edge_span(&self) -> u64 {
        self.combinations * Self::EDGE_PERIOD
    }

    /// How many cases make a fair test: every combination of edges, and at least 100,000.
    pub fn default_count(&self) -> u64 {
        self.edge_span().max(100_000)
    }

    /// The next `count` cases, as a column of words for each operand. It suits operands of at
    /// most 32 bits.
    pub fn columns(&mut self, count: usize) -> [Vec<u32>; 3] {
        let words = self.take(count).map(|case| case.map(|bits| bits as u32).into());
        let columns: (Vec<_>, Vec<_>, Vec<_>) = words.collect::<(_, _, _)>();
        columns.into()
    }

    fn combination(&self, index: u64) -> Operands {
        // A prime stride visits every combination, and varies all the operands from the start.
        const STRIDE: u64 = 1_000_003;
        let mut rest = index * STRIDE % self.combinations;
        let mut operands = [0; 3];
        for (operand, values) in operands.iter_mut().zip(&self.edges) {
            *operand = values[(rest % values.len() as u64) as usize];
            rest /= values.len() as u64;
        }
        operands
    }
}

impl Iterator for Cases {
    type Item = Operands;

    fn next(&mut self) -> Option<Operands> {
        let index = self.index;
        self.index += 1;
        if index.is_multiple_of(Self::RUN) {
            self.style = self.rng.below(3 * 4 * 5);
        }
        Some(if index.is_multiple_of(Self::EDGE_PERIOD) && index < self.edge_span() {
            self.combination(index / Self::EDGE_PERIOD)
        } else {
            self.aim.case(self.style, &mut self.rng)
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}

/// The values at which a type's behaviour changes, with both signs.
pub fn edges(ty: Type) -> Vec<u64> {
    let mut values: Vec<_> = match ty.format() {
        Some(format) => float_edges(format).iter().flat_map(|&x| [x, x | format.sign()]).collect(),
        None => (0..ty.width())
            .flat_map(|bit| [(1_u64 << bit) - 1, 1 << bit, (1 << bit) + 1])
            .flat_map(|x| [x & ty.mask(), x.wrapping_neg() & ty.mask()])
            .collect(),
    };
    values.sort_unstable();
    values.dedup();
    values
}

fn float_edges(format: Format) -> Vec<u64> {
    let (normal, infinity, quiet) = (format.min_normal(), format.infinity(), format.quiet_bit());
    let one = format.one();
    let (half, epsilon) = (one - normal, one - u64::from(format.fraction_bits) * normal);
    let tiny = [0, 1, 2, 3, normal / 2, normal - 1, normal, normal + 1, 2 * normal];
    let middle =
        [epsilon - normal, half, one - 2, one - 1, one, one + 1, one + quiet, one + normal];
    let huge = [infinity - normal, infinity - 1, infinity];
    let nans = [1, quiet - 1, quiet, quiet + 2, normal - 1].map(|payload| infinity + payload);
    [&tiny[..], &middle, &huge, &nans].concat()
}
