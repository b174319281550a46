//! `VK_LAYER_SUBNORMAL_float_controls`: a Vulkan layer that gives any driver the 32-bit denorm
//! modes and rounding toward zero, by lowering the shaders that ask for them.
//!
//! The product is the shared library. The Rust interface holds only what a launcher needs: the
//! layer's name, its manifest and the environment [`variables`] that it reads.
//!
//! | Module | Job | Uses |
//! |---|---|---|
//! | `entry` | the C side: exports, hooks, and the rewriting of their arguments | `policy`, `system` |
//! | `policy` | the decisions, in safe Rust: what to report, and what to lower | `system` |
//! | `system` | each operating system's log and settings | |

mod entry;
mod manifest;
mod policy;
mod system;

pub use manifest::{MANIFEST_FILE, NAME, library_file, manifest};
pub use policy::variables;
