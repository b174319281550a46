//! The fast paths of the elementary functions on a device's own floats.

use crate::graph::{Bits, Truth};
use crate::{Elementary, Method};

/// A function's result and the condition under which it is right, if it has such a fast path.
pub(super) fn native<'g>(
    _: Elementary,
    _: Method,
    _: [Bits<'g>; 2],
) -> Option<(Bits<'g>, Truth<'g>)> {
    None
}
