//! Oracles, sweeps, proofs and a Vulkan runner for judging binary32 arithmetic.

pub mod cases;
pub mod host;
pub mod operation;
pub mod testing;
pub mod vulkan;
