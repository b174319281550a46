//! The operands that each operation is timed on.

use subnormal::Float;
use subnormal_conformance::oracle::cases::Rng;
use subnormal_conformance::oracle::operation::{FromBits, IntoBits, Kind, Operation, Type};

/// A kind of workload.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mix {
    /// Normal numbers with random signs and exponents within ±10, or integers of any length. In
    /// binary16 arithmetic they are within ±6, so that there too the results are normal.
    Normal,
    /// The same, with a tenth of them zero.
    Zeros,
    /// Uniformly random bits.
    Bits,
    /// Half normal and half subnormal.
    Subnormal,
    /// Only 512 normal cases, which the branch predictor learns.
    Repeated,
    /// Normal cases, each of which waits for the result of the one before.
    Chain,
}

impl Mix {
    pub const ALL: [(&str, Self); 6] = [
        ("normal", Self::Normal),
        ("zeros", Self::Zeros),
        ("bits", Self::Bits),
        ("subnormal", Self::Subnormal),
        ("repeated", Self::Repeated),
        ("chain", Self::Chain),
    ];

    pub fn cases(self) -> usize {
        if self == Self::Repeated { 512 } else { 1 << 18 }
    }

    fn operand(self, operation: Operation, ty: Type, spread: i32, rng: &mut Rng) -> u64 {
        let random = rng.bits(ty.width());
        // Negative operands would only time the invalid case of these.
        let positive =
            operation.kind() == Kind::Sqrt || matches!(operation.results(), [Type::Unsigned(_)]);
        match (self, ty.format()) {
            (Self::Bits, _) => random,
            (Self::Zeros, _) if rng.one_in(10) => 0,
            (_, Some(format)) => {
                let subnormal = self == Self::Subnormal && rng.one_in(2);
                let exponent =
                    if subnormal { 0 } else { format.bias() + rng.between(-spread, spread) };
                let sign = if positive { 0 } else { random & format.sign() };
                sign | (exponent as u64 * format.min_normal()) | format.fraction(random)
            }
            _ if operation == Operation::Scalbn => rng.between(-20, 20) as u64,
            _ => {
                let longest = if operation.results() == [Type::F16] { 15 } else { ty.width() };
                (ty.integer(random) >> (ty.width() - 1 - rng.below(longest))) as u64
            }
        }
    }
}

/// A column for each operand. `B` is the type of the second and third, if there are any.
pub struct Operands<A, B> {
    pub columns: (Vec<A>, Vec<B>, Vec<B>),
    chained: bool,
}

impl<A: FromBits + IntoBits + Copy, B: FromBits + Copy> Operands<A, B> {
    /// The operands of a binary32 operation, with `F` in the place of binary32.
    pub fn new<F: Float>(operation: Operation, mix: Mix) -> Self {
        let formats = [Type::F16, Type::Bf16, Type::F32, Type::F64].into_iter();
        let mut matching =
            formats.filter(|ty| ty.format().unwrap().infinity() == F::FORMAT.infinity());
        Self::in_format(matching.next().unwrap(), operation, mix)
    }

    /// The same with a format as a value. If that is binary32, the operation may be of any format.
    pub fn in_format(float: Type, operation: Operation, mix: Mix) -> Self {
        let spread =
            if float == Type::F16 || operation.operands()[0] == Type::F16 { 6 } else { 10 };
        let (types, mut rng) = (operation.operands(), Rng::new(1));
        let mut next = |i: usize| {
            let ty = types.get(i).map(|&ty| if ty == Type::F32 { float } else { ty });
            ty.map_or(0, |ty| mix.operand(operation, ty, spread, &mut rng))
        };
        let case = |_| (A::from_bits(next(0)), B::from_bits(next(1)), B::from_bits(next(2)));
        Self { columns: (0..mix.cases()).map(case).collect(), chained: mix == Mix::Chain }
    }

    /// A loop that stores the result of `compute` for every case. `state` is hidden from the
    /// compiler and kept, as an emulator's environment would be.
    pub fn each<S: Copy, R: IntoBits + Copy + Default>(
        &self,
        state: S,
        compute: impl Fn(&mut S, A, B, B) -> R,
    ) -> impl FnMut() -> S {
        let mut results = vec![R::default(); self.columns.0.len()];
        move || {
            let (mut state, (a, b, c)) = std::hint::black_box((state, &self.columns));
            let cases = results.iter_mut().zip(a).zip(b).zip(c);
            if self.chained {
                // The previous result changes nothing, but the compiler and the CPU can't know.
                let (nothing, mut previous) = (std::hint::black_box(0), 0);
                for (((result, &a), &b), &c) in cases {
                    *result = compute(&mut state, A::from_bits(a.into_bits() ^ previous), b, c);
                    previous = result.into_bits() & nothing;
                }
            } else {
                for (((result, &a), &b), &c) in cases {
                    *result = compute(&mut state, a, b, c);
                }
            }
            std::hint::black_box(&mut results);
            state
        }
    }
}
