//! What is right, and on which inputs to ask. Nothing here shares code with the routines.

pub mod cases;
pub mod environment;
pub mod host;
pub mod operation;
pub mod reference;
