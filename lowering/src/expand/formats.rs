//! What a formula needs to know of a [`Real`]'s bits, in whichever format it has.

use subnormal::format::{Binary, Binary16, Binary32, Binary64, Format, SIGN};
use subnormal::machine::Pair;
use subnormal::{BF16, F16, F32, F64};
use subnormal_codegen::graph::{Bits, Term, Truth, Value};

use super::Real;

macro_rules! classes {
    ($($name:ident),*) => {$(
        pub fn $name(self) -> Truth<'g> {
            match self.format() {
                Format::HALF => Binary16(self.top()).$name(),
                Format::DOUBLE => Binary64(self.top()).$name(),
                // At the top of a word, a bfloat16 is a binary32.
                _ => Binary32(self.top()).$name(),
            }
        }
    )*};
}

impl<'g> Real<'g> {
    pub fn format(self) -> Format {
        self.formula.plan.method.format
    }

    /// The float with these bits.
    pub fn with_bits(self, bits: u64) -> Self {
        let term = match self.format() {
            Format::DOUBLE => self.formula.recorder.borrow_mut().constant_pair(bits),
            _ => Term::Const(bits as u32),
        };
        Self { term, ..self }
    }

    /// The float nearest to a value.
    pub fn constant(self, value: f64) -> Self {
        let value = F64::from(value);
        self.with_bits(match self.format() {
            Format::HALF => value.convert::<F16>().to_bits().into(),
            Format::BFLOAT => value.convert::<BF16>().to_bits().into(),
            Format::SINGLE => value.convert::<F32>().to_bits().into(),
            _ => value.to_bits(),
        })
    }

    /// The float's bits, if it is a constant.
    pub fn known(self) -> Option<u64> {
        let bits = self.formula.recorder.borrow().constant(self.term)?;
        Some(bits & (u64::MAX >> (u64::BITS - self.format().bits())))
    }

    /// The float at the top of one word. A binary64's low word is reduced to a sticky bit, which
    /// keeps its class.
    fn top(self) -> Bits<'g> {
        if self.format() == Format::DOUBLE {
            let Pair { high, low } = Value::split(self.bits());
            return high | low.nonzero();
        }
        self.bits() << (u32::BITS - self.format().bits())
    }

    classes!(is_nan, is_infinite, is_finite, is_normal, is_zero, is_negative);

    /// This float with the sign of another. It only moves bits, and so never flushes.
    pub fn with_sign_of(self, other: Self) -> Self {
        let merge = |own: Bits<'g>, other: Bits<'g>, sign: u32| (own & !sign) | (other & sign);
        if self.format() != Format::DOUBLE {
            return self.with(merge(self.bits(), other.bits(), self.format().sign() as u32));
        }
        let [own, other] = [self, other].map(|x| Value::split(x.bits()));
        self.with(Value::join(Pair { high: merge(own.high, other.high, SIGN), ..own }, self.bits()))
    }
}
