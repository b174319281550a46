//! SPIR-V as words: telling a module from other files, decoding its instructions, and reading and
//! writing the [IR](crate::ir).

mod file;
mod instruction;
mod read;
mod write;

pub use file::words_from_bytes;
pub(crate) use file::{BOUND_WORD, HEADER_WORDS, in_native_order};
pub(crate) use instruction::{Code, Instruction, opcode_name, string_words, write};
pub(crate) use read::read_module;
pub(crate) use write::write_module;
