//! Judging arithmetic on the CPU: the library, the pass's templates, and others' TestFloat lines.

pub mod batch;
pub mod recorded;
pub mod sweep;
pub mod testfloat;
