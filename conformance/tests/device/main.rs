//! Tests that run shaders on real Vulkan devices.

mod check;
mod exact;
mod probe;
mod runner;
