//! What lets the formulas of `subnormal::formulas` be recorded on a [`Real`].

use subnormal::Rounding;
use subnormal::formulas::Number;
use subnormal_codegen::Operation;

use super::Real;

impl Number for Real<'_> {
    fn integer(self, value: u8) -> Self {
        self.constant(value.into())
    }

    fn abs(self) -> Self {
        Real::abs(self)
    }

    fn sqrt(self) -> Self {
        Real::sqrt(self)
    }

    fn floor(self) -> Self {
        self.integral(Rounding::Down)
    }

    fn saturate(self) -> Self {
        self.apply(Operation::Saturate, &[])
    }

    fn if_less(self, limit: Self, yes: Self, no: Self) -> Self {
        yes.or_else(self.less(limit), no)
    }
}
