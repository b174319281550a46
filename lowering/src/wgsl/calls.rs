//! Making room for new calls in naga's form of a shader.

use naga::{Arena, Block, Expression, Function, Handle, Span, Statement, Type};
use rustc_hash::FxHashMap;

/// The module's new list of functions. Each must come after those that it calls.
#[derive(Default)]
pub(super) struct Callees {
    pub functions: Arena<Function>,
    /// The new handle of each of the shader's own functions.
    moved: Vec<Handle<Function>>,
    /// By their names and result types.
    pub stubs: FxHashMap<(String, Handle<Type>), Handle<Function>>,
}

impl Callees {
    pub fn keep(&mut self, function: Function, span: Span) {
        self.moved.push(self.functions.append(function, span));
    }

    /// Makes a function's calls name their callees' new handles.
    pub fn redirect(&self, function: &mut Function) {
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::CallResult(callee) = expression {
                *callee = self.moved[callee.index()];
            }
        }
        let mut pending = vec![&mut function.body];
        while let Some(block) = pending.pop() {
            for statement in block.iter_mut() {
                match statement {
                    Statement::Call { function, .. } => *function = self.moved[function.index()],
                    other => pending.extend(blocks_of(other)),
                }
            }
        }
    }
}

pub(super) fn blocks_of(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// Turns the initial value of each local that `is_late` picks into a store, right after that value
/// is evaluated, or first of all if it needs no evaluation. naga has every local initialised before the
/// function's first statement, where no call's result is at hand.
pub(super) fn store_initial_values(function: &mut Function, is_late: impl Fn(&Expression) -> bool) {
    let mut stores = FxHashMap::<Handle<Expression>, Vec<Statement>>::default();
    let mut first = Block::new();
    for (handle, local) in function.local_variables.iter_mut() {
        let Some(value) = local.init.take_if(|value| is_late(&function.expressions[*value])) else {
            continue;
        };
        let pointer =
            function.expressions.append(Expression::LocalVariable(handle), Span::UNDEFINED);
        match function.expressions[value].needs_pre_emit() {
            true => first.push(Statement::Store { pointer, value }, Span::UNDEFINED),
            false => stores.entry(value).or_default().push(Statement::Store { pointer, value }),
        }
    }
    function.body.splice(..0, first);
    let mut pending = vec![&mut function.body];
    while let Some(block) = pending.pop() {
        for (statement, span) in std::mem::take(block).span_into_iter() {
            let values = if let Statement::Emit(range) = &statement {
                range.clone().collect()
            } else {
                Vec::new()
            };
            block.push(statement, span);
            let due = values.iter().filter_map(|value| stores.remove(value)).flatten();
            due.for_each(|store| block.push(store, span));
        }
        pending.extend(block.iter_mut().flat_map(blocks_of));
    }
}
