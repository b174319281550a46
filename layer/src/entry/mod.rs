//! The C side of the layer: its exports, its hooks, and the rewriting of their arguments.
//!
//! Each module uses only those listed before it.
//!
//! | Modules | Hold |
//! |---|---|
//! | `boundary`, `newer`, `chain`, `link`, `batch` | tools for Vulkan's calling conventions |
//! | `instance`, `device` | the creation of each, and its state |
//! | `physical` | what programs are told |
//! | `shaders`, `stages`, `pipelines`, `stored` | the routes by which code reaches the driver |
//! | `lookup`, `exports` | how a loader finds all those |
//!
//! # Safety of the hooks
//!
//! Each `unsafe extern "system"` function stands in for the Vulkan command of the same name, and
//! its caller owes it that command's valid usage. The safety comments call this "valid usage".

mod batch;
mod boundary;
mod chain;
mod device;
mod doubles;
mod exports;
mod instance;
mod link;
mod lookup;
mod newer;
mod physical;
mod pipelines;
mod shaders;
mod stages;
mod stored;
