//! The instructions of linear algebra and geometry. Their formulas are those of
//! [`subnormal::formulas`], which programs run on the CPU too.
//!
//! Each gives `None` if its operands do not fit together.

use subnormal::formulas::{self, Matrix};
use subnormal_codegen::{Function, Operation};

use super::{Operand, Real, Site, Words};

fn norm<'g>(x: &[Real<'g>]) -> Option<Real<'g>> {
    formulas::length(x.iter().copied())
}

impl<'g> Operand<'g> {
    /// A matrix, or a vector as its only column.
    fn matrix(&self) -> Option<Matrix<'_, Real<'g>>> {
        Matrix::new(&self.words, self.shape.rows)
    }
}

pub(super) fn inner_product<'g>(site: &Site<'g>) -> Words<'g> {
    let [x, y] = site.operands()?;
    Some(vec![formulas::dot(&x.words, &y.words)?])
}

pub(super) fn outer_product<'g>(site: &Site<'g>) -> Words<'g> {
    let [x, y] = site.operands()?;
    Some(formulas::outer_product(&x.words, &y.words).collect())
}

/// A matrix times a matrix or a column.
pub(super) fn matrix_product<'g>(site: &Site<'g>) -> Words<'g> {
    let [left, right] = site.operands()?;
    Some(left.matrix()?.times(right.matrix()?)?.collect())
}

pub(super) fn row_times_matrix<'g>(site: &Site<'g>) -> Words<'g> {
    let [row, matrix] = site.operands()?;
    Some(Matrix::new(&row.words, 1)?.times(matrix.matrix()?)?.collect())
}

pub(super) fn length<'g>(site: &Site<'g>) -> Words<'g> {
    let [x] = site.operands()?;
    Some(vec![norm(&x.words)?])
}

pub(super) fn distance<'g>(site: &Site<'g>) -> Words<'g> {
    let [x, y] = site.operands()?;
    Some(vec![formulas::distance(&x.words, &y.words)?])
}

pub(super) fn normalize<'g>(site: &Site<'g>) -> Words<'g> {
    let [x] = site.operands()?;
    if x.words.len() > 1 && x.words[0].is_lax() {
        let scale = formulas::dot(&x.words, &x.words)?.approximate(Function::InverseSqrt, &[]);
        return Some(x.words.iter().map(|&x| x * scale).collect());
    }
    Some(formulas::normalize(&x.words)?.collect())
}

/// A vector scaled so that its largest component is near 1, and the power that undoes that.
/// OpenCL allows no overflow or underflow on the way to a length.
fn balanced<'g>(x: &[Real<'g>]) -> Option<(Vec<Real<'g>>, Real<'g>)> {
    let largest = x.iter().map(|x| x.abs()).reduce(Real::max)?;
    let power = largest.apply(Operation::FrexpPower, &[]);
    let down = power.with(power.with(0).bits() - power.bits());
    Some((x.iter().map(|x| x.apply(Operation::Ldexp, &[down])).collect(), power))
}

fn balanced_norm<'g>(x: &[Real<'g>]) -> Words<'g> {
    let (x, power) = balanced(x)?;
    Some(vec![norm(&x)?.apply(Operation::Ldexp, &[power])])
}

pub(super) fn opencl_length<'g>(site: &Site<'g>) -> Words<'g> {
    let [x] = site.operands()?;
    balanced_norm(&x.words)
}

pub(super) fn opencl_distance<'g>(site: &Site<'g>) -> Words<'g> {
    let [x, y] = site.operands()?;
    balanced_norm(&x.words.iter().zip(&y.words).map(|(&x, &y)| x - y).collect::<Vec<_>>())
}

/// A zero vector stays as it is. Infinite components count as 1, and those beside them as 0.
pub(super) fn opencl_normalize<'g>(site: &Site<'g>) -> Words<'g> {
    let [x] = site.operands()?;
    let any_infinite = x.words.iter().map(|x| x.is_infinite()).reduce(|a, b| a | b)?;
    let limit = |x: &Real<'g>| {
        let direction = x.constant(1.0).or_else(x.is_infinite(), x.constant(0.0)).with_sign_of(*x);
        direction.or_else(any_infinite & !x.is_nan(), *x)
    };
    let (x, _) = balanced(&x.words.iter().map(limit).collect::<Vec<_>>())?;
    let length = norm(&x)?;
    Some(x.iter().map(|&x| x.or_else(length.is_zero(), x / length)).collect())
}

/// OpenCL also crosses vectors of four components, and sets the last to zero.
pub(super) fn cross<'g>(site: &Site<'g>) -> Words<'g> {
    let [x, y] = site.operands()?;
    let components = formulas::cross(*x.words.first_chunk()?, *y.words.first_chunk()?);
    let zero = x.words[0].constant(0.0);
    Some(components.into_iter().chain([zero]).take(x.words.len()).collect())
}

pub(super) fn face_forward<'g>(site: &Site<'g>) -> Words<'g> {
    let [normal, incident, reference] = site.operands()?;
    Some(formulas::faceforward(&normal.words, &incident.words, &reference.words)?.collect())
}

pub(super) fn reflect<'g>(site: &Site<'g>) -> Words<'g> {
    let [incident, normal] = site.operands()?;
    Some(formulas::reflect(&incident.words, &normal.words)?.collect())
}

pub(super) fn refract<'g>(site: &Site<'g>) -> Words<'g> {
    let [incident, normal, eta] = site.operands()?;
    // The type of this operand has no bearing on that of the arithmetic.
    let eta = *super::convert::to_result_type(eta, site)?.first()?;
    Some(formulas::refract(&incident.words, &normal.words, eta)?.collect())
}

pub(super) fn determinant<'g>(site: &Site<'g>) -> Words<'g> {
    let [x] = site.operands()?;
    Some(vec![x.matrix()?.determinant()?])
}

pub(super) fn inverse<'g>(site: &Site<'g>) -> Words<'g> {
    let [x] = site.operands()?;
    Some(x.matrix()?.inverse()?.collect())
}
