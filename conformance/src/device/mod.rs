//! Judging a Vulkan device, before and after lowering.

mod arithmetic;
pub mod check;
mod kernel;
pub mod probe;
