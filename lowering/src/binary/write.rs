//! Writing the IR out as a module.

use spirv::Op;

use super::{BOUND_WORD, write};
use crate::Error;
use crate::ir::{Function, Module};

/// The module's words. Every run of code goes out as it is.
pub(crate) fn write_module(module: &Module) -> Result<Vec<u32>, Error> {
    let sections =
        || [&module.preamble.code].into_iter().chain(&module.annotations).chain(&module.globals);
    let size = module.header().len()
        + sections().map(|code| code.0.len()).sum::<usize>()
        + module.functions.iter().map(Function::words).sum::<usize>();
    crate::check_size(size)?;

    let mut out = Vec::with_capacity(size);
    out.extend_from_slice(module.header());
    out[BOUND_WORD] = module.bound();
    sections().for_each(|code| out.extend_from_slice(code.0));
    for function in &module.functions {
        out.extend_from_slice(function.head.0);
        for block in &function.blocks {
            write(&mut out, Op::Label, &[&[block.label]]);
            out.extend_from_slice(block.body.0);
            out.extend_from_slice(block.exit.0);
        }
        write(&mut out, Op::FunctionEnd, &[]);
        out.extend_from_slice(function.after.0);
    }
    Ok(out)
}
