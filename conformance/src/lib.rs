//! Oracles, sweeps, proofs and a Vulkan runner for judging binary32 arithmetic.

mod arithmetic;
pub mod batch;
pub mod cases;
pub mod check;
pub mod environment;
pub mod host;
mod kernel;
pub mod operation;
pub mod probe;
pub mod reference;
pub mod sweep;
pub mod testfloat;
pub mod testing;
pub mod vulkan;
