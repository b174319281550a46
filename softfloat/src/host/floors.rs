//! Where an FPU's arithmetic meets no subnormal: the conditions of `host_fpu` and of shaders' guards.
//!
//! An operand *reaches* a floor if it is zero, or its magnitude is at least 2 to that power. Such a
//! number is also a multiple of its format's last place at that floor.

use crate::format::Format;

/// The floors of a format, as exponents of two. The examples are binary32's.
#[derive(Clone, Copy, Debug)]
pub struct Floors {
    /// For the terms of a sum: -103. They are then multiples of the least normal number, and so is
    /// every sum or difference of them, however much cancels.
    pub term: i32,
    /// For the factors of a product: -63, so that it is at least the least normal number. It also
    /// serves a quotient whose divisor is below 2^63.
    pub factor: i32,
    /// For factors whose product is used whole, as in a fused sum: -40. Each is a multiple of 2^-63,
    /// so the product is a multiple of the least normal number.
    pub whole_factor: i32,
    /// For a dividend or a radicand whose residual is taken: -78. That is the operand less a 48-bit
    /// product, so it is zero or at most 48 binades smaller.
    pub residual: i32,
}

impl Floors {
    /// Those of a format.
    pub const fn of(format: Format) -> Self {
        let (normal, places) = (1 - format.bias() as i32, format.fraction_bits() as i32);
        Self {
            term: normal + places,
            factor: normal / 2,
            whole_factor: normal / 2 + places,
            residual: normal + 2 * (places + 1),
        }
    }
}
