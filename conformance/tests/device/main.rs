//! Tests that run shaders on real Vulkan devices.

mod probe;
mod runner;
