//! The expressions that the probe asks of a device, as a kernel and on the host.

use rspirv::spirv::{ExecutionMode, GlslStd450Op, Op};
use subnormal::Rounding;

use crate::device::arithmetic::Host;
use crate::device::kernel::KernelBuilder;
use crate::oracle::operation::{Format, Kind, Operands, Operation, Type};

/// The expressions of three operands `a`, `b` and `c`, in the order that they are stored. Arithmetic
/// is `NoContraction`, and the conversions take the low word of `a`'s bits as an integer.
#[derive(Clone, Copy)]
pub(super) enum Expression {
    Sum,
    Product,
    Less,
    FromSigned,
    FromUnsigned,
    Fma,
    ProductPlusC,
    SumMinusB,
    PlusZero,
    TimesZero,
    MinusItself,
    FmaTimesZero,
    FmaPlusZero,
}
use Expression::*;

pub(super) const EXPRESSIONS: usize = FmaPlusZero as usize + 1;

#[rustfmt::skip]
const ALL: [Expression; EXPRESSIONS] = [
    Sum, Product, Less, FromSigned, FromUnsigned, Fma, ProductPlusC, SumMinusB,
    PlusZero, TimesZero, MinusItself, FmaTimesZero, FmaPlusZero,
];

/// The bits of each expression's result.
pub(super) type Results = [u64; EXPRESSIONS];

/// The floats of one type, as bit patterns.
#[derive(Clone, Copy)]
pub(super) struct Floats(pub Type);

impl Floats {
    pub fn format(self) -> Format {
        self.0.format().expect("a float type")
    }

    /// The words that a number takes in a buffer.
    pub fn words(self) -> usize {
        self.0.width().div_ceil(32) as usize
    }

    pub fn is_subnormal(self, x: u64) -> bool {
        (1..self.format().min_normal()).contains(&self.format().magnitude(x))
    }

    /// Whether it is subnormal or the least normal number, which may be a subnormal rounded up.
    pub fn is_tiny(self, x: u64) -> bool {
        (1..=self.format().min_normal()).contains(&self.format().magnitude(x))
    }

    /// Whether `a * b` or `a * b + c` is tiny before rounding. Even one too small for a subnormal
    /// may then be flushed to a zero of either sign.
    pub fn underflows(self, [a, b, c]: Operands) -> bool {
        [Rounding::Down, Rounding::Up].into_iter().any(|round| {
            let fma =
                |c| Host::rounding(round).eval(Operation::new(Kind::MulAdd, self.0), [a, b, c]);
            self.is_tiny(fma(0)) || self.is_tiny(fma(c))
        })
    }

    /// A kernel that stores every expression. It has floats of no other width, so it may declare
    /// these modes whatever the device's independence.
    pub fn kernel(self, modes: &[ExecutionMode]) -> Vec<u32> {
        let ty = self.0;
        let modes: Vec<_> = modes.iter().map(|&mode| (mode, ty.width())).collect();
        let mut k = KernelBuilder::new(&modes);
        k.input_words = 3 * self.words();
        let [a, b, c] = [0, 1, 2].map(|position| k.input(position * self.words(), ty));
        let (float, zero, one) = (k.ty(ty), k.constant(ty, 0), k.constant(ty, self.format().one()));
        let is_less = k.op(Op::FOrdLessThan, k.boolean, &[a, b]);
        let less = k.op(Op::Select, float, &[is_less, one, zero]);
        let integer = k.input(0, Type::Unsigned(32));
        let [signed, unsigned] =
            [Op::ConvertSToF, Op::ConvertUToF].map(|opcode| k.op(opcode, float, &[integer]));
        let [fma, fma_times_zero, fma_plus_zero] =
            [[a, b, c], [a, zero, c], [a, b, zero]].map(|terms| {
                let id = k.glsl(GlslStd450Op::Fma, float, &terms);
                k.precise(id)
            });
        let mut precise = |opcode, x, y| {
            let id = k.op(opcode, float, &[x, y]);
            k.precise(id)
        };
        let (sum, product) = (precise(Op::FAdd, a, b), precise(Op::FMul, a, b));
        let results = [
            sum,
            product,
            less,
            signed,
            unsigned,
            fma,
            precise(Op::FAdd, product, c),
            precise(Op::FSub, sum, b),
            precise(Op::FAdd, a, zero),
            precise(Op::FMul, a, zero),
            precise(Op::FSub, a, a),
            fma_times_zero,
            fma_plus_zero,
        ];
        let words = results.map(|result| k.bits(result, ty)).concat();
        k.finish(&words)
    }

    /// What the host makes of an expression.
    pub fn expected(self, host: Host, expression: Expression, [a, b, c]: Operands) -> u64 {
        let eval = |kind, operands| host.eval(Operation::new(kind, self.0), operands);
        let [add, sub, mul] =
            [Kind::Add, Kind::Sub, Kind::Mul].map(|kind| move |x, y| eval(kind, [x, y, 0]));
        let convert =
            |from: Type| host.eval(Operation::conversion(from, self.0), [a & from.mask(), 0, 0]);
        match expression {
            Sum => add(a, b),
            Product => mul(a, b),
            Less => eval(Kind::Lt, [a, b, 0]) * self.format().one(),
            FromSigned => convert(Type::Signed(32)),
            FromUnsigned => convert(Type::Unsigned(32)),
            Fma => eval(Kind::MulAdd, [a, b, c]),
            ProductPlusC => add(mul(a, b), c),
            SumMinusB => sub(add(a, b), b),
            PlusZero => add(a, 0),
            TimesZero => mul(a, 0),
            MinusItself => sub(a, a),
            FmaTimesZero => eval(Kind::MulAdd, [a, 0, c]),
            FmaPlusZero => eval(Kind::MulAdd, [a, b, 0]),
        }
    }

    /// What the host makes of them all.
    pub fn results(self, host: Host, case: Operands) -> Results {
        ALL.map(|expression| self.expected(host, expression, case))
    }
}
