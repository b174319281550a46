//! Tests that run shaders on real Vulkan devices.

mod check;
mod coverage;
mod exact;
mod probe;
mod runner;
