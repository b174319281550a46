//! Whole shaders through the pass: validated, and run on devices that flush.

mod any_options;
mod atomics;
#[cfg(unix)]
mod browser;
mod composites;
mod constants;
mod damage;
mod filetests;
mod flow;
mod flush;
mod functions;
mod generator;
mod guards;
mod inexact;
mod kernels;
mod locals;
mod lockstep;
mod loops;
mod modes;
mod modules;
mod placement;
mod random;
mod retype;
mod support;
mod translators;
mod twins;
mod unlisted;
#[cfg(feature = "wgsl")]
mod wgsl;
mod widths;
