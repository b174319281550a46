//! A shader's formulas on the CPU, with the very bits of a shader that is lowered at `exact` accuracy.
//!
//! The pass and these functions run the same source, so a simulation can have a twin on the CPU that
//! stays in lockstep with it. The names are GLSL's. A vector is an array, and a matrix is an array
//! of columns. The numbers are [`F32`], or [`F16`], [`BF16`] or [`F64`].
//!
//! ```
//! use subnormal::{F32, shader};
//!
//! let velocity = [3.0, -4.0, 0.0].map(F32::from);
//! let up = [0.0, 1.0, 0.0].map(F32::from);
//! assert_eq!(shader::length(velocity), F32::from(5.0));
//! assert_eq!(shader::reflect(velocity, up), [3.0, 4.0, 0.0].map(F32::from));
//! ```
//!
//! What a shader does to one number is mostly a method of that number. These are the ones whose
//! names mislead:
//!
//! | GLSL | Here | Not |
//! |---|---|---|
//! | `fract(x)` | [`fract`] | [`F32::fract`], which truncates |
//! | `mod(x, y)` | [`modulo`] | `%`, which has the sign of `x` |
//! | `clamp(x, low, high)` | [`clamp`] | [`F32::clamp`], which keeps a NaN |
//! | `round(x)` | [`F32::round_ties_even`] | [`F32::round`] |
//! | `sign(x)` | [`F32::sign`] | [`F32::signum`] |
//! | `fma(a, b, c)` | [`F32::mul_add`] | |
//!
//! A vector or matrix with no elements is an error at compile time.

use core::array::from_fn;

use super::{BF16, F16, F32, F64, Float, for_each_float};
use crate::Env;
use crate::formulas::{self, Matrix, Number};
#[doc(inline)]
pub use crate::formulas::{cross, fract, mix, smoothstep, step};

macro_rules! number {
    ($F:ident, $bits:ty, $examples:ident) => {
        number!($F: abs, sqrt, floor, saturate);
    };
    ($F:ident: $($method:ident),*) => {
        impl Number for $F {
            #[inline]
            fn integer(self, value: u8) -> Self {
                Self::from_u16(value.into())
            }

            $(#[inline]
            fn $method(self) -> Self {
                $F::$method(self)
            })*

            #[inline]
            fn if_less(self, limit: Self, yes: Self, no: Self) -> Self {
                if self < limit { yes } else { no }
            }
        }
    };
}
for_each_float!(number);

/// The result of a formula on arrays with `SIZE` elements or rows. Their types make them fit together.
fn fitted<T, const SIZE: usize>(result: Option<T>) -> T {
    const { assert!(SIZE > 0, "a vector or matrix needs at least one element") };
    result.expect("operands that fit together")
}

fn vector<F, const N: usize>(components: Option<impl Iterator<Item = F>>) -> [F; N] {
    let [vector] = columns(components);
    vector
}

fn columns<F, const ROWS: usize, const COLUMNS: usize>(
    elements: Option<impl Iterator<Item = F>>,
) -> [[F; ROWS]; COLUMNS] {
    let mut elements = fitted::<_, COLUMNS>(elements);
    from_fn(|_| from_fn(|_| fitted::<_, ROWS>(elements.next())))
}

fn matrix<F: Number, const ROWS: usize, const COLUMNS: usize>(
    columns: &[[F; ROWS]; COLUMNS],
) -> Matrix<'_, F> {
    const { assert!(COLUMNS > 0, "a matrix needs at least one column") };
    fitted::<_, ROWS>(Matrix::new(columns.as_flattened(), ROWS))
}

/// `min(max(x, low), high)`, where a number wins over a NaN and -0 is less than +0.
pub fn clamp<F: Float>(x: F, low: F, high: F) -> F {
    let env = &mut Env::default();
    let raised = env.maximum_number(x, low);
    env.minimum_number(raised, high)
}

/// GLSL's `mod`: the exact remainder with the sign of `y`, rounded once.
pub fn modulo<F: Float>(x: F, y: F) -> F {
    let sign = |x: F| x.to_bits_u64() & 1 << (F::BITS - 1);
    let rest = x % y;
    if rest == F::from_bits_u64(0) {
        F::from_bits_u64(sign(y))
    } else if sign(rest) == sign(y) {
        rest
    } else {
        rest + y
    }
}

/// `x[0] * y[0] + x[1] * y[1] + ...`, added up from the left.
pub fn dot<F: Number, const N: usize>(x: [F; N], y: [F; N]) -> F {
    fitted::<_, N>(formulas::dot(&x, &y))
}

/// `sqrt(dot(x, x))`, or the magnitude of a lone component.
pub fn length<F: Number, const N: usize>(x: [F; N]) -> F {
    fitted::<_, N>(formulas::length(x.into_iter()))
}

/// `length(x - y)`.
pub fn distance<F: Number, const N: usize>(x: [F; N], y: [F; N]) -> F {
    fitted::<_, N>(formulas::distance(&x, &y))
}

/// `x / length(x)`.
pub fn normalize<F: Number, const N: usize>(x: [F; N]) -> [F; N] {
    vector(formulas::normalize(&x))
}

/// `normal` if `dot(reference, incident) < 0`, and otherwise `-normal`.
pub fn faceforward<F: Number, const N: usize>(
    normal: [F; N],
    incident: [F; N],
    reference: [F; N],
) -> [F; N] {
    vector(formulas::faceforward(&normal, &incident, &reference))
}

/// `incident - (2 * dot(normal, incident)) * normal`.
pub fn reflect<F: Number, const N: usize>(incident: [F; N], normal: [F; N]) -> [F; N] {
    vector(formulas::reflect(&incident, &normal))
}

/// The direction of a ray that is refracted by the ratio of indices `eta`, or zeros where it is
/// totally reflected.
pub fn refract<F: Number, const N: usize>(incident: [F; N], normal: [F; N], eta: F) -> [F; N] {
    vector(formulas::refract(&incident, &normal, eta))
}

/// The matrix whose columns are `x` times each component of `y`.
pub fn outer_product<F: Number, const ROWS: usize, const COLUMNS: usize>(
    x: [F; ROWS],
    y: [F; COLUMNS],
) -> [[F; ROWS]; COLUMNS] {
    columns(Some(formulas::outer_product(&x, &y)))
}

/// `left * right`, for two matrices.
pub fn matrix_times_matrix<F: Number, const ROWS: usize, const N: usize, const COLUMNS: usize>(
    left: [[F; ROWS]; N],
    right: [[F; N]; COLUMNS],
) -> [[F; ROWS]; COLUMNS] {
    columns(matrix(&left).times(matrix(&right)))
}

/// `left * right`, for a matrix and a column.
pub fn matrix_times_vector<F: Number, const ROWS: usize, const N: usize>(
    left: [[F; ROWS]; N],
    right: [F; N],
) -> [F; ROWS] {
    matrix_times_matrix(left, [right])[0]
}

/// `left * right`, for a row and a matrix.
pub fn vector_times_matrix<F: Number, const N: usize, const COLUMNS: usize>(
    left: [F; N],
    right: [[F; N]; COLUMNS],
) -> [F; COLUMNS] {
    right.map(|column| dot(left, column))
}

/// A square matrix that is no larger than a shader's. Expanding by minors takes factorial time.
fn square<F: Number, const N: usize>(columns: &[[F; N]; N]) -> Matrix<'_, F> {
    const { assert!(N <= 4, "a shader's matrix has at most 4 columns") };
    matrix(columns)
}

/// The determinant of a matrix of up to 4 columns, expanded down the first column.
pub fn determinant<F: Number, const N: usize>(m: [[F; N]; N]) -> F {
    fitted::<_, N>(square(&m).determinant())
}

/// The inverse of a matrix of up to 4 columns: each cofactor divided by the determinant.
pub fn inverse<F: Number, const N: usize>(m: [[F; N]; N]) -> [[F; N]; N] {
    columns(square(&m).inverse())
}
