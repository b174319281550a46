//! Constants and polynomials. `scripts/coefficients` derives them and writes this file.

use super::kernels::Series;

/// `ln 2`, with a head of 16 bits.
pub const SHORT_LN_2: [f32; 2] = [6.9314575e-01, 1.4286068e-06];

/// What `std::f32::consts::PI` lacks of `pi`.
pub const PI_TAILS: [f32; 2] = [-8.742278e-08, -3.430249e-15];

/// `(2^r - 1) / r`.
pub(super) const EXP2: Series = Series {
    coefficients: &[
        [6.931472e-01, -1.9075803e-09],
        [2.402265e-01, -3.077017e-10],
        [5.550411e-02, -6.5315586e-10],
        [9.61813e-03, 0.0],
        [1.3333479e-03, 0.0],
        [1.5403455e-04, 0.0],
        [1.5303702e-05, 0.0],
        [1.3255226e-06, 0.0],
    ],
    paired: 4,
};

/// `2 atanh(s) / s`, in `s^2`.
pub(super) const LOGARITHM: Series = Series {
    coefficients: &[
        [2e+00, 0.0],
        [6.666667e-01, -1.9689516e-08],
        [3.9999998e-01, 0.0],
        [2.8571758e-01, 0.0],
        [2.2191219e-01, 0.0],
        [1.9366074e-01, 0.0],
    ],
    paired: 2,
};

/// The same, to more bits.
pub(super) const FINE_LOGARITHM: Series = Series {
    coefficients: &[
        [2e+00, 0.0],
        [6.666667e-01, -1.986084e-08],
        [3.9999998e-01, 1.1615199e-08],
        [2.8571758e-01, 0.0],
        [2.2191219e-01, 0.0],
        [1.9366074e-01, 0.0],
    ],
    paired: 3,
};

/// The slope of `2 atanh(s)`, in `s^2`.
pub(super) const LOGARITHM_SLOPE: Series = Series {
    coefficients: &[
        [2.0000017e+00, 0.0],
        [1.9989744e+00, 0.0],
        [2.0916452e+00, 0.0],
    ],
    paired: 0,
};

/// `sin(r) / r`, in `r^2`.
pub(super) const SINE: Series = Series {
    coefficients: &[
        [1e+00, 0.0],
        [-1.6666667e-01, 4.966421e-09],
        [8.333334e-03, -4.351751e-10],
        [-1.9841269e-04, 0.0],
        [2.7557107e-06, 0.0],
        [-2.5035972e-08, 0.0],
        [1.5488744e-10, 0.0],
    ],
    paired: 4,
};

/// `atan(r) / r`, in `r^2`.
pub(super) const ARCTANGENT: Series = Series {
    coefficients: &[
        [1e+00, 0.0],
        [-3.3333334e-01, 9.934196e-09],
        [2e-01, -3.4131495e-09],
        [-1.4285709e-01, 6.9146506e-09],
        [1.1110822e-01, 0.0],
        [-9.084131e-02, 0.0],
        [7.605012e-02, 0.0],
        [-6.028064e-02, 0.0],
        [3.296705e-02, 0.0],
    ],
    paired: 4,
};
