//! The formulas of shading languages, on any kind of [`Number`].
//!
//! A shading language leaves the order of a formula's steps to the driver. These fix it: each step
//! rounds once, and sums run from the first component to the last. The pass records them into
//! shaders, and [`shader`](crate::shader) runs them on the CPU, so the two agree in every bit.
//!
//! A vector is a slice. A formula gives `None` if its operands are empty or do not fit together.

use core::ops::{Add, Div, Mul, Neg, Sub};

/// A float, or something that stands for one. Each operator rounds once.
pub trait Number:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// A small integer, as a number of the same kind as this one.
    fn integer(self, value: u8) -> Self;
    /// The magnitude.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The greatest integer that is not above it.
    fn floor(self) -> Self;
    /// The number held to [+0, 1], and +0 for a NaN.
    fn saturate(self) -> Self;
    /// `yes` if this number is less than `limit`, and otherwise `no`.
    fn if_less(self, limit: Self, yes: Self, no: Self) -> Self;
}

/// `x - floor(x)`.
pub fn fract<N: Number>(x: N) -> N {
    x - x.floor()
}

/// 0 if `x < edge`, and otherwise 1.
pub fn step<N: Number>(edge: N, x: N) -> N {
    x.if_less(edge, x.integer(0), x.integer(1))
}

/// `t * t * (3 - 2 * t)`, where `t` is `(x - low) / (high - low)` held to [0, 1].
pub fn smoothstep<N: Number>(low: N, high: N, x: N) -> N {
    let t = ((x - low) / (high - low)).saturate();
    t * t * (x.integer(3) - x.integer(2) * t)
}

/// `x * (1 - a) + y * a`.
pub fn mix<N: Number>(x: N, y: N, a: N) -> N {
    x * (x.integer(1) - a) + y * a
}

fn sum_of_products<N: Number>(pairs: impl Iterator<Item = (N, N)>) -> Option<N> {
    pairs.map(|(x, y)| x * y).reduce(|sum, term| sum + term)
}

fn pairs<N: Copy>(x: &[N], y: &[N]) -> Option<impl ExactSizeIterator<Item = (N, N)>> {
    (x.len() == y.len()).then(|| x.iter().copied().zip(y.iter().copied()))
}

/// `x[0] * y[0] + x[1] * y[1] + ...`
pub fn dot<N: Number>(x: &[N], y: &[N]) -> Option<N> {
    sum_of_products(pairs(x, y)?)
}

/// `sqrt(dot(x, x))`, or the magnitude of a lone component.
pub fn length<N: Number>(mut x: impl ExactSizeIterator<Item = N>) -> Option<N> {
    if x.len() == 1 {
        return Some(x.next()?.abs());
    }
    Some(sum_of_products(x.map(|x| (x, x)))?.sqrt())
}

/// `length(x - y)`.
pub fn distance<N: Number>(x: &[N], y: &[N]) -> Option<N> {
    length(pairs(x, y)?.map(|(x, y)| x - y))
}

/// `x / length(x)`.
pub fn normalize<N: Number>(x: &[N]) -> Option<impl Iterator<Item = N>> {
    let length = length(x.iter().copied())?;
    Some(x.iter().map(move |&x| x / length))
}

/// `x[1] * y[2] - y[1] * x[2]`, and so on in rotation.
pub fn cross<N: Number>(x: [N; 3], y: [N; 3]) -> [N; 3] {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| x[i] * y[j] - y[i] * x[j])
}

/// `normal` if `dot(reference, incident) < 0`, and otherwise `-normal`.
pub fn faceforward<N: Number>(
    normal: &[N],
    incident: &[N],
    reference: &[N],
) -> Option<impl Iterator<Item = N>> {
    let cosine = dot(reference, incident)?;
    Some(normal.iter().map(move |&n| cosine.if_less(n.integer(0), n, -n)))
}

/// `incident - (2 * dot(normal, incident)) * normal`.
pub fn reflect<N: Number>(incident: &[N], normal: &[N]) -> Option<impl Iterator<Item = N>> {
    let cosine = dot(normal, incident)?;
    let twice = cosine.integer(2) * cosine;
    Some(pairs(incident, normal)?.map(move |(i, n)| i - twice * n))
}

/// The direction of a refracted ray, or zeros where it is totally reflected.
pub fn refract<N: Number>(incident: &[N], normal: &[N], eta: N) -> Option<impl Iterator<Item = N>> {
    let (cosine, zero, one) = (dot(normal, incident)?, eta.integer(0), eta.integer(1));
    let k = one - eta * eta * (one - cosine * cosine);
    let bend = eta * cosine + k.sqrt();
    Some(pairs(incident, normal)?.map(move |(i, n)| k.if_less(zero, zero, eta * i - bend * n)))
}

/// Each component of `x` times each of `y`, as a matrix whose columns are multiples of `x`.
pub fn outer_product<N: Number>(x: &[N], y: &[N]) -> impl Iterator<Item = N> {
    y.iter().flat_map(move |&y| x.iter().map(move |&x| x * y))
}

/// A matrix, column by column. A vector is a matrix of one column, or of one row.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a, N> {
    elements: &'a [N],
    rows: usize,
}

/// A set of a matrix's rows or columns: bit `i` is set if it has the one of index `i`.
type Indices = u32;

fn members(indices: Indices) -> impl Iterator<Item = usize> {
    (0..Indices::BITS as usize).filter(move |index| indices >> index & 1 == 1)
}

impl<'a, N: Number> Matrix<'a, N> {
    /// The matrix, if the elements make up one or more whole columns.
    pub fn new(elements: &'a [N], rows: usize) -> Option<Self> {
        (!elements.is_empty() && elements.len().is_multiple_of(rows))
            .then_some(Self { elements, rows })
    }

    /// The product, column by column. Each element is the dot product of a row and a column.
    pub fn times(self, right: Self) -> Option<impl Iterator<Item = N>> {
        let element = move |row: usize, column: &[N]| {
            let row = self.elements[row..].iter().step_by(self.rows);
            sum_of_products(row.copied().zip(column.iter().copied()))
        };
        let column = move |column| (0..self.rows).filter_map(move |row| element(row, column));
        (self.elements.len() == self.rows * right.rows)
            .then(|| right.elements.chunks(right.rows).flat_map(column))
    }

    /// All its rows, which are all its columns too, if it is square.
    fn square(self) -> Option<Indices> {
        let size = u32::try_from(self.rows).ok()?;
        (self.elements.len() == self.rows * self.rows).then_some(Indices::checked_shl(1, size)? - 1)
    }

    /// The determinant of the given rows and columns, expanded down the first column.
    fn minor(self, rows: Indices, columns: Indices) -> Option<N> {
        let first = members(columns).next()?;
        let rest = columns ^ 1 << first;
        let mut sum = None;
        for (place, row) in members(rows).enumerate() {
            let element = self.elements[first * self.rows + row];
            let term =
                if rest == 0 { element } else { element * self.minor(rows ^ 1 << row, rest)? };
            sum = Some(match sum {
                None => term,
                Some(sum) if place.is_multiple_of(2) => sum + term,
                Some(sum) => sum - term,
            });
        }
        sum
    }

    /// The determinant, expanded down the first column, and likewise each minor.
    pub fn determinant(self) -> Option<N> {
        let all = self.square()?;
        self.minor(all, all)
    }

    /// The inverse, column by column: each cofactor of the transpose, divided by the determinant.
    pub fn inverse(self) -> Option<impl Iterator<Item = N>> {
        let (all, determinant) = (self.square()?, self.determinant()?);
        let element = move |column: usize, row: usize| {
            // The determinant of no rows and no columns is 1.
            let minor =
                self.minor(all ^ 1 << column, all ^ 1 << row).unwrap_or(determinant.integer(1));
            (if (row + column).is_multiple_of(2) { minor } else { -minor }) / determinant
        };
        Some(members(all).flat_map(move |column| members(all).map(move |row| element(column, row))))
    }
}
