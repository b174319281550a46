//! Tests that run shaders on real Vulkan devices.

mod runner;
