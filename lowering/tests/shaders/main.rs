//! Whole shaders through the pass: validated, and run on devices that flush.

mod any_options;
#[cfg(unix)]
mod browser;
mod composites;
mod damage;
mod flow;
mod flush;
mod generator;
mod guards;
mod inexact;
mod kernels;
mod loops;
mod modes;
mod modules;
mod placement;
mod random;
mod support;
mod translators;
mod unlisted;
