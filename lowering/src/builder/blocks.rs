//! Turning what a builder has written into blocks and functions.

use spirv::{FunctionControl, Op};

use super::Builder;
use crate::Error;
use crate::binary::{Code, write};
use crate::ir::{Block, Function, Module};

/// Where a block lies in the builder's code. It ends where the next begins.
pub(super) struct Draft {
    label: u32,
    body: usize,
    exit: Option<usize>,
}

impl Builder {
    /// Starts a block.
    pub fn begin_block(&mut self, label: u32) {
        self.drafts.push(Draft { label, body: self.code.len(), exit: None });
    }

    /// The label of the block that is being written.
    pub fn label(&self) -> u32 {
        self.drafts.last().map_or(0, |draft| draft.label)
    }

    /// Ends the block's body, if it has not ended. What follows is its exit.
    pub fn begin_exit(&mut self) {
        if let Some(draft) = self.drafts.last_mut() {
            draft.exit.get_or_insert(self.code.len());
        }
    }

    /// Writes a merge instruction or a terminator.
    pub fn exit(&mut self, op: Op, operands: &[u32]) {
        self.begin_exit();
        self.statement(op, operands);
    }

    /// The blocks that have been written since the last call.
    pub fn take_blocks<'m>(&mut self, module: &Module<'m>) -> Result<Vec<Block<'m>>, Error> {
        let Code(words) = module.keep(std::mem::take(&mut self.code))?;
        let ends = self.drafts.iter().skip(1).map(|next| next.body).chain([words.len()]);
        let block = |(draft, end): (&Draft, usize)| {
            let exit = draft.exit.unwrap_or(end);
            Block {
                label: draft.label,
                body: Code(&words[draft.body..exit]),
                exit: Code(&words[exit..end]),
            }
        };
        let blocks = self.drafts.iter().zip(ends).map(block).collect();
        self.drafts.clear();
        Ok(blocks)
    }

    /// Writes a function that has no effect. `signature` is its result's type and then
    /// those of its parameters. `body` gets their ids, and gives that of the result.
    pub fn function<'m>(
        &mut self,
        module: &Module<'m>,
        id: u32,
        signature: &[u32],
        body: impl FnOnce(&mut Self, &[u32]) -> u32,
    ) -> Result<Function<'m>, Error> {
        self.function_with(FunctionControl::CONST, module, id, signature, body)
    }

    /// The same for a function of any kind.
    pub fn function_with<'m>(
        &mut self,
        control: FunctionControl,
        module: &Module<'m>,
        id: u32,
        signature: &[u32],
        body: impl FnOnce(&mut Self, &[u32]) -> u32,
    ) -> Result<Function<'m>, Error> {
        let function_type = self.declare(Op::TypeFunction, signature);
        let operands = [signature[0], id, control.bits(), function_type];
        write(&mut self.code, Op::Function, &[&operands]);
        let declare = |&type_id| self.value(Op::FunctionParameter, type_id, &[]);
        let parameters: Vec<u32> = signature[1..].iter().map(declare).collect();
        let head = module.keep(std::mem::take(&mut self.code))?;

        let label = self.fresh();
        self.begin_block(label);
        let result = body(self, &parameters);
        self.exit(Op::ReturnValue, &[result]);
        Ok(Function { id, head, blocks: self.take_blocks(module)?, ..Function::default() })
    }
}
