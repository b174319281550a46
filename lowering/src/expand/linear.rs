//! The formulas of linear algebra and geometry. Sums run from the first component to the last.
//!
//! Each gives `None` if its operands do not fit together.

use subnormal::format::{INFINITY, ONE};
use subnormal_codegen::{Function, Operation};

use super::{Operand, Real, Site, Words};

fn dot<'g>(x: impl IntoIterator<Item = Real<'g>>, y: &[Real<'g>]) -> Option<Real<'g>> {
    x.into_iter().zip(y).map(|(x, &y)| x * y).reduce(|sum, term| sum + term)
}

fn dot_of<'g>(x: &Operand<'g>, y: &Operand<'g>) -> Option<Real<'g>> {
    dot(x.words.iter().copied(), y.words.get(..x.words.len())?)
}

fn norm<'g>(x: &[Real<'g>]) -> Option<Real<'g>> {
    if let [scalar] = x { Some(scalar.abs()) } else { Some(dot(x.iter().copied(), x)?.sqrt()) }
}

impl<'g> Operand<'g> {
    fn columns(&self) -> impl Iterator<Item = &[Real<'g>]> {
        self.words.chunks(self.shape.rows)
    }

    fn row(&self, index: usize) -> impl Iterator<Item = Real<'g>> {
        self.columns().map(move |column| column[index])
    }

    fn zip(&self, other: &Self, combine: impl Fn(Real<'g>, Real<'g>) -> Real<'g>) -> Vec<Real<'g>> {
        self.words.iter().zip(&other.words).map(|(&x, &y)| combine(x, y)).collect()
    }
}

pub(super) fn inner_product<'g>(site: &Site<'g>) -> Words<'g> {
    let [x, y] = site.operands()?;
    Some(vec![dot_of(x, y)?])
}

pub(super) fn outer_product<'g>(site: &Site<'g>) -> Words<'g> {
    let [x, y] = site.operands()?;
    Some(y.words.iter().flat_map(|&y| x.words.iter().map(move |&x| x * y)).collect())
}

/// A matrix times a matrix or a column.
pub(super) fn matrix_product<'g>(site: &Site<'g>) -> Words<'g> {
    let [left, right] = site.operands()?;
    right
        .columns()
        .flat_map(|column| (0..left.shape.rows).map(move |row| dot(left.row(row), column)))
        .collect()
}

pub(super) fn row_times_matrix<'g>(site: &Site<'g>) -> Words<'g> {
    let [row, matrix] = site.operands()?;
    matrix.columns().map(|column| dot(row.words.iter().copied(), column)).collect()
}

pub(super) fn length<'g>(site: &Site<'g>) -> Words<'g> {
    let [x] = site.operands()?;
    Some(vec![norm(&x.words)?])
}

pub(super) fn distance<'g>(site: &Site<'g>) -> Words<'g> {
    let [x, y] = site.operands()?;
    Some(vec![norm(&x.zip(y, |x, y| x - y))?])
}

pub(super) fn normalize<'g>(site: &Site<'g>) -> Words<'g> {
    let [x] = site.operands()?;
    if x.words.len() > 1 && x.words[0].is_lax() {
        let scale = dot_of(x, x)?.approximate(Function::InverseSqrt, &[]);
        return Some(x.words.iter().map(|&x| x * scale).collect());
    }
    let length = norm(&x.words)?;
    Some(x.words.iter().map(|&x| x / length).collect())
}

/// A vector scaled so that its largest component is near 1, and the power that undoes that.
/// OpenCL allows no overflow or underflow on the way to a length.
fn balanced<'g>(x: &[Real<'g>]) -> Option<(Vec<Real<'g>>, Real<'g>)> {
    let largest = x.iter().map(|x| x.bits().magnitude()).reduce(|a, b| a.max(b))?;
    let power = x[0].with(largest).apply(Operation::FrexpPower, &[]);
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
    balanced_norm(&x.zip(y, |x, y| x - y))
}

/// A zero vector stays as it is. Infinite components count as 1, and those beside them as 0.
pub(super) fn opencl_normalize<'g>(site: &Site<'g>) -> Words<'g> {
    let [x] = site.operands()?;
    let is_infinite = |x: &Real<'g>| x.bits().magnitude().eq(INFINITY);
    let any_infinite = x.words.iter().map(is_infinite).reduce(|a, b| a | b)?;
    let limit = |x: &Real<'g>| {
        let direction = x.with(is_infinite(x).then(ONE) | x.bits().sign_bit());
        direction.or_else(any_infinite & !x.bits().is_nan(), *x)
    };
    let (x, _) = balanced(&x.words.iter().map(limit).collect::<Vec<_>>())?;
    let length = norm(&x)?;
    Some(x.iter().map(|&x| x.or_else(length.bits().is_zero(), x / length)).collect())
}

/// OpenCL also crosses vectors of four components, and sets the last to zero.
pub(super) fn cross<'g>(site: &Site<'g>) -> Words<'g> {
    let [x, y] = site.operands()?;
    let (size, x, y) = (x.words.len(), x.words.get(..3)?, y.words.get(..3)?);
    let components = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| x[i] * y[j] - y[i] * x[j]);
    Some(components.into_iter().chain([x[0].constant(0.0)]).take(size).collect())
}

pub(super) fn face_forward<'g>(site: &Site<'g>) -> Words<'g> {
    let [normal, incident, reference] = site.operands()?;
    let cosine = dot_of(reference, incident)?;
    let facing = cosine.less(cosine.constant(0.0));
    Some(normal.words.iter().map(|&n| n.or_else(facing, -n)).collect())
}

pub(super) fn reflect<'g>(site: &Site<'g>) -> Words<'g> {
    let [incident, normal] = site.operands()?;
    let cosine = dot_of(normal, incident)?;
    let twice = cosine.constant(2.0) * cosine;
    Some(incident.zip(normal, |i, n| i - twice * n))
}

pub(super) fn refract<'g>(site: &Site<'g>) -> Words<'g> {
    let [incident, normal, eta] = site.operands()?;
    let (eta, cosine) =
        (*super::convert::to_single(eta, site)?.first()?, dot_of(normal, incident)?);
    let (zero, one) = (eta.constant(0.0), eta.constant(1.0));
    let k = one - eta * eta * (one - cosine * cosine);
    let (reflected, bend) = (k.less(zero), eta * cosine + k.sqrt());
    Some(incident.zip(normal, |i, n| zero.or_else(reflected, eta * i - bend * n)))
}

/// The determinant of the given rows and columns, expanded down the first column.
fn minor<'g>(matrix: &Operand<'g>, rows: &[usize], columns: &[usize]) -> Option<Real<'g>> {
    let (&first, rest) = columns.split_first()?;
    let mut sum = None;
    for (place, &row) in rows.iter().enumerate() {
        let element = *matrix.words.get(first * matrix.shape.rows + row)?;
        let term = if rest.is_empty() {
            element
        } else {
            element * minor(matrix, &without(rows, row), rest)?
        };
        sum = Some(sum.map_or(term, |sum| if place % 2 == 0 { sum + term } else { sum - term }));
    }
    sum
}

fn without(indices: &[usize], left_out: usize) -> Vec<usize> {
    indices.iter().copied().filter(|&index| index != left_out).collect()
}

/// The matrix and the indices of its rows, if it is square.
fn square<'s, 'g>(site: &'s Site<'g>) -> Option<(&'s Operand<'g>, Vec<usize>)> {
    let [matrix] = site.operands()?;
    (matrix.shape.rows == matrix.shape.columns).then(|| (matrix, (0..matrix.shape.rows).collect()))
}

pub(super) fn determinant<'g>(site: &Site<'g>) -> Words<'g> {
    let (matrix, all) = square(site)?;
    Some(vec![minor(matrix, &all, &all)?])
}

/// Each element is a cofactor of the transpose, divided by the determinant.
pub(super) fn inverse<'g>(site: &Site<'g>) -> Words<'g> {
    let (matrix, all) = square(site)?;
    let determinant = minor(matrix, &all, &all)?;
    let element = |column: usize, row: usize| {
        let minor = minor(matrix, &without(&all, column), &without(&all, row))?;
        Some(if (row + column).is_multiple_of(2) { minor } else { -minor } / determinant)
    };
    all.iter().flat_map(|&column| all.iter().map(move |&row| element(column, row))).collect()
}
