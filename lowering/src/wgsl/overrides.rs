//! Making specialization constants of `override`s, for SPIR-V output.
//!
//! naga writes SPIR-V only once every override has its value. So each becomes a function that returns
//! its default, and in the SPIR-V that function is made to return a specialization constant instead.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{
    ArraySize, Block, Expression, Function, FunctionResult, Literal, Module, Span, Statement,
    TypeInner,
};
use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use super::calls::{Callees, store_initial_values};
use super::print::Names;
use super::source::{Source, causes};
use super::translate::to_spirv;
use crate::Error;
use crate::binary::{BOUND_WORD, Code, HEADER_WORDS, write};

/// A shader's SPIR-V, not yet lowered.
pub(super) fn compile(source: &Source) -> Result<Vec<u32>, Error> {
    let (mut module, info) = source.parse_for(naga::back::spv::supported_capabilities())?;
    if module.overrides.is_empty() {
        return to_spirv(&module, &info, source);
    }
    let ids = replace_with_calls(&mut module, source)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    let info = info.map_err(|error| source.error(Span::UNDEFINED, causes(error.as_inner())))?;
    Ok(specialize(&to_spirv(&module, &info, source)?, &ids))
}

/// Gives the id of the constant that each new function stands for, by the function's name.
fn replace_with_calls(
    module: &mut Module,
    source: &Source,
) -> Result<FxHashMap<String, u32>, Error> {
    refuse_uses_outside_functions(module, source)?;
    let prefix = Names::unlike(source.text).prefix;
    let highest = module.overrides.iter().filter_map(|(_, declared)| declared.id).max();
    let mut free_ids = highest.map_or(0, |id| u32::from(id) + 1)..;
    let (mut callees, mut getters, mut ids) =
        (Callees::default(), Vec::new(), FxHashMap::default());
    for (_, declared, span) in module.overrides.drain() {
        let default = match declared.init {
            Some(init) => module.global_expressions[init].clone(),
            None => module.types[declared.ty]
                .inner
                .scalar()
                .and_then(Literal::zero)
                .map_or(Expression::ZeroValue(declared.ty), Expression::Literal),
        };
        let name = format!("{prefix}{}", declared.name.unwrap_or_default());
        ids.extend(
            declared.id.map(u32::from).or_else(|| free_ids.next()).map(|id| (name.clone(), id)),
        );
        let result = Some(FunctionResult { ty: declared.ty, binding: None });
        let mut getter = Function { name: Some(name), result, ..Function::default() };
        let value = Some(getter.expressions.append(default, span));
        getter.body.push(Statement::Return { value }, span);
        getters.push(callees.functions.append(getter, span));
    }
    let call_getters = |callees: &Callees, function: &mut Function| {
        callees.redirect(function);
        store_initial_values(function, |value| !matches!(value, Expression::Literal(_)));
        let mut calls = Block::new();
        for (value, expression) in function.expressions.iter_mut() {
            if let Expression::Override(declared) = *expression {
                let function = getters[declared.index()];
                *expression = Expression::CallResult(function);
                calls.push(
                    Statement::Call { function, arguments: Vec::new(), result: Some(value) },
                    Span::UNDEFINED,
                );
            }
        }
        function.body.splice(..0, calls);
    };
    for (_, mut function, span) in module.functions.drain() {
        call_getters(&callees, &mut function);
        callees.keep(function, span);
    }
    module.entry_points.iter_mut().for_each(|entry| call_getters(&callees, &mut entry.function));
    module.functions = callees.functions;
    Ok(ids)
}

fn refuse_uses_outside_functions(module: &Module, source: &Source) -> Result<(), Error> {
    let in_expressions =
        module.global_expressions.iter().filter_map(|(_, expression)| match expression {
            Expression::Override(declared) => Some(*declared),
            _ => None,
        });
    let in_types = module.types.iter().filter_map(|(_, ty)| match ty.inner {
        TypeInner::Array { size: ArraySize::Pending(declared), .. } => Some(declared),
        _ => None,
    });
    let cause =
        "in SPIR-V, an override can be used only within functions: make it a const, or write WGSL";
    let first = in_expressions.chain(in_types).next();
    first.map_or(Ok(()), |declared| Err(source.error(module.overrides.get_span(declared), cause)))
}

/// Makes each of the named functions return a specialization constant, whose default is what it returns now.
fn specialize(words: &[u32], ids: &FxHashMap<String, u32>) -> Vec<u32> {
    let instructions = || Code(&words[HEADER_WORDS..]).instructions();
    let names = instructions().filter(|next| next.is(Op::Name));
    let getters: FxHashMap<u32, u32> =
        names.filter_map(|name| Some((name.words[1], *ids.get(&name.string(2))?))).collect();
    let definitions: FxHashMap<u32, _> =
        instructions().filter_map(|next| Some((next.result()?, next))).collect();

    let mut bound = words[BOUND_WORD];
    let (mut decorations, mut constants, mut functions, mut current) =
        (Vec::new(), Vec::new(), Vec::new(), 0);
    for instruction in instructions().skip_while(|next| !next.is(Op::Function)) {
        current = if instruction.is(Op::Function) { instruction.words[2] } else { current };
        let Some(&id) = getters.get(&current).filter(|_| instruction.is(Op::ReturnValue)) else {
            functions.extend_from_slice(instruction.words);
            continue;
        };
        let default = definitions[&instruction.words[1]];
        let op = match default.op {
            Some(Op::ConstantTrue) => Op::SpecConstantTrue,
            Some(Op::ConstantFalse) => Op::SpecConstantFalse,
            _ => Op::SpecConstant,
        };
        write(&mut constants, op, &[&[default.words[1], bound], default.operands()]);
        write(&mut decorations, Op::Decorate, &[&[bound, Decoration::SpecId as u32, id]]);
        write(&mut functions, Op::ReturnValue, &[&[bound]]);
        bound += 1;
    }
    let length = |ends: fn(Op) -> bool| {
        let before = instructions().take_while(|next| !next.op.is_some_and(ends));
        HEADER_WORDS + before.map(|next| next.words.len()).sum::<usize>()
    };
    let (types, code) = (length(|op| op.is_type()), length(|op| op == Op::Function));
    let mut out =
        [&words[..types], &decorations, &words[types..code], &constants, &functions].concat();
    out[BOUND_WORD] = bound;
    out
}
