//! Oracles, sweeps, proofs and a Vulkan runner for judging binary32 arithmetic.
