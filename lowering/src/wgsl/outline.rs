//! Replacing each float operation in a shader's functions with a call to its helper.
//!
//! In naga's form an expression may use only earlier ones, so none can be inserted. But a call is a
//! statement, whose arguments may be any expressions. So an operation becomes the *result* of a call,
//! in its own place, and the call is put where the operation was evaluated. The functions that are
//! called are only stubs, with the helpers' names and result types.

use naga::common::wgsl::TryToWgsl;
use naga::proc::TypeResolution;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AtomicFunction, Block, CollectiveOperation, DerivativeControl, Expression, Function,
    FunctionResult, Handle, MathFunction, Module, Range, Scalar, ScalarKind, Span, Statement,
    SwitchCase, SwitchValue, Type, TypeInner, UnaryOperator, UniqueArena,
};

use super::calls::{Callees, blocks_of, store_initial_values};
use super::doubles::{self, is_aggregate, vector_length};
use super::helpers::{Helpers, OPERANDS, Operation, type_text};
use super::print::Names;
use super::source::Source;
use crate::{Error, Floats};

type Value = Handle<Expression>;

/// A vector's component at a computed index. A signed one would not survive naga's bounds check.
const PICK: &str = "a[u32(b)]";

pub(super) fn run(
    module: &mut Module,
    info: &ModuleInfo,
    source: &Source,
    names: &mut Names,
) -> Result<Helpers, Error> {
    let mut callees = Callees::default();
    let mut helpers = Helpers::default();
    let mut outline = |callees: &mut Callees, function: &mut Function, info| {
        let (types, helpers) = (&mut module.types, &mut helpers);
        Outliner { source, types, names, helpers, callees, function, info }.run()
    };
    for (handle, mut function, span) in module.functions.drain() {
        outline(&mut callees, &mut function, &info[handle])?;
        callees.keep(function, span);
    }
    for (index, entry) in module.entry_points.iter_mut().enumerate() {
        outline(&mut callees, &mut entry.function, info.get_entry_point(index))?;
    }
    module.functions = callees.functions;
    Ok(helpers)
}

struct Outliner<'a> {
    source: &'a Source<'a>,
    types: &'a mut UniqueArena<Type>,
    names: &'a mut Names,
    helpers: &'a mut Helpers,
    callees: &'a mut Callees,
    function: &'a mut Function,
    /// The types of the expressions that the function had at first.
    info: &'a FunctionInfo,
}

impl Outliner<'_> {
    fn run(mut self) -> Result<(), Error> {
        self.callees.redirect(self.function);
        self.refuse_wide_exponents()?;
        store_initial_values(self.function, |value| !value.needs_pre_emit());
        let mut body = std::mem::take(&mut self.function.body);
        self.block(&mut body)?;
        self.function.body = body;
        Ok(())
    }

    fn refuse_wide_exponents(&self) -> Result<(), Error> {
        let expressions = &self.function.expressions;
        let found = expressions.iter().find(|(_, expression)| {
            matches!(expression, Expression::Math { fun: MathFunction::Frexp, arg, .. }
                if self.type_of(*arg).scalar() == Some(Scalar::F64))
        });
        let cause =
            "cannot lower frexp of an f64: naga makes its exponent an i64, which browsers lack";
        found
            .map_or(Ok(()), |(value, _)| Err(self.source.error(expressions.get_span(value), cause)))
    }

    /// naga limits how deeply blocks nest.
    fn block(&mut self, block: &mut Block) -> Result<(), Error> {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            blocks_of(&mut statement).into_iter().try_for_each(|inner| self.block(inner))?;
            let new = match statement {
                Statement::Emit(range) => range.map(|value| self.expression(value)).collect(),
                Statement::Store { pointer, value } => self.store(pointer, value),
                other => vec![self.statement(other, span)?],
            };
            new.into_iter().for_each(|statement| block.push(statement, span));
        }
        Ok(())
    }

    fn statement(&mut self, statement: Statement, span: Span) -> Result<Statement, Error> {
        match statement {
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result }
                if self.is_float(argument) =>
            {
                let scan = match collective_op {
                    CollectiveOperation::Reduce => "",
                    CollectiveOperation::InclusiveScan => "Inclusive",
                    CollectiveOperation::ExclusiveScan => "Exclusive",
                };
                return Ok(self.call_built_in(
                    result,
                    &format!("subgroup{scan}{op:?}"),
                    &[argument],
                ));
            }
            Statement::SubgroupGather { argument, .. } if is_aggregate(self.type_of(argument)) => {
                let cause = "cannot lower a vector of f64 here: share each component on its own";
                return Err(self.source.error(span, cause));
            }
            Statement::Call { ref arguments, .. }
                if arguments.iter().any(|&next| self.is_spread(next)) =>
            {
                let cause =
                    "cannot lower a pointer to a vec3<f64> that has another member in its padding";
                return Err(self.source.error(span, cause));
            }
            Statement::Atomic { value, fun, .. }
                if self.is_float(value) && !matches!(fun, AtomicFunction::Exchange { .. }) =>
            {
                self.helpers.leave(
                    span,
                    "a float atomic",
                    Floats::F32,
                    Some("WebGPU has none; SPIR-V output can have it"),
                )
            }
            _ => {}
        }
        Ok(statement)
    }

    /// The statement that evaluates an expression: its own, or the call that has taken its place.
    fn expression(&mut self, value: Value) -> Statement {
        use Expression::*;
        let on_doubles = is_aggregate(self.type_of(value));
        match self.function.expressions[value].clone() {
            Unary { op: UnaryOperator::Negate, expr } if self.is_float(expr) => {
                self.call(value, "negate", "-a", &[expr])
            }
            Binary { op, left, right } if self.is_float(left) => {
                let text = format!("a {} b", naga::back::binary_operation_str(op));
                self.call(value, &format!("{op:?}").to_lowercase(), &text, &[left, right])
            }
            Math { fun, arg, arg1, arg2, arg3 }
                if (self.is_float(value) || self.is_float(arg))
                    && (on_doubles || fun != MathFunction::Transpose) =>
            {
                let operands = Vec::from_iter([Some(arg), arg1, arg2, arg3].into_iter().flatten());
                self.call_built_in(value, fun.try_to_wgsl().unwrap_or_default(), &operands)
            }
            Derivative { axis, ctrl, expr } => {
                let name = ["dpdx", "dpdy", "fwidth"][axis as usize];
                let grain = if ctrl == DerivativeControl::None {
                    String::new()
                } else {
                    format!("{ctrl:?}")
                };
                self.call_built_in(value, &format!("{name}{grain}"), &[expr])
            }
            As { expr, .. } if self.is_float(value) || self.is_float(expr) => self.call(
                value,
                "convert",
                &format!("{}(a)", type_text(self.type_of(value))),
                &[expr],
            ),

            // The rest only move doubles, but WGSL has no such expressions for structs.
            Select { condition, accept, reject } if on_doubles => {
                self.call_built_in(value, "select", &[reject, accept, condition])
            }
            Splat { size, value: part } if on_doubles => {
                self.compose(value, vec![part; size as usize])
            }
            Swizzle { size, vector, pattern } if on_doubles => {
                let parts = pattern[..size as usize]
                    .iter()
                    .map(|part| self.component(vector, part.index()));
                let parts = parts.collect();
                self.compose(value, parts)
            }
            Compose { ty, components } => {
                let is_flat = |index| match &self.types[ty].inner {
                    TypeInner::Struct { members, .. } => {
                        doubles::is_spread(self.types, members, index)
                    }
                    inner => vector_length(inner).is_some(),
                };
                let flat: Vec<bool> = (0..components.len()).map(is_flat).collect();
                let mut parts = Vec::new();
                for (&part, is_flat) in components.iter().zip(flat) {
                    parts.extend(self.components(part).filter(|_| is_flat).unwrap_or(vec![part]));
                }
                if parts == components { emit(value) } else { self.compose(value, parts) }
            }
            Access { base, index } if vector_length(self.type_of(base)).is_some() => {
                self.call(value, "pick", PICK, &[base, index])
            }
            AccessIndex { .. } if self.is_spread(value) && on_doubles => {
                let member = self.append(self.function.expressions[value].clone());
                let parts = (0..3).map(|index| self.component(member, index)).collect();
                self.compose(value, parts)
            }
            AccessIndex { .. } if self.is_spread(value) => {
                self.function.named_expressions.shift_remove(&value);
                emit(value)
            }
            Load { pointer } if self.is_spread(pointer) => {
                let parts = self.load_components(pointer, 3);
                self.compose(value, parts)
            }
            Load { pointer } => match self.picked(pointer) {
                Some((vector, inner, index)) => {
                    let components =
                        self.load_components(vector, vector_length(&inner).unwrap_or(0));
                    let ty = self.handle(&TypeResolution::Value(inner.clone()));
                    let whole = self.append(Compose { ty, components });
                    let operands = vec![inner, self.type_of(index).clone()];
                    self.call_on(value, "pick", PICK, operands, vec![whole, index])
                }
                None => emit(value),
            },
            _ => emit(value),
        }
    }

    fn store(&mut self, pointer: Value, value: Value) -> Vec<Statement> {
        // A pointer that is new here is to a whole local.
        let is_own = !matches!(self.function.expressions[pointer], Expression::LocalVariable(_));
        if let Some((vector, inner, index)) = is_own.then(|| self.picked(pointer)).flatten() {
            let length = vector_length(&inner).unwrap_or(0);
            let selector = self.append(Expression::As { expr: index, target: Scalar::U32 });
            let case = |index| {
                let store = Statement::Store { pointer: self.component(vector, index), value };
                let label =
                    if index + 1 < length { SwitchValue::U32(index) } else { SwitchValue::Default };
                SwitchCase { value: label, body: Block::from_vec(vec![store]), fall_through: false }
            };
            return vec![Statement::Switch { selector, cases: (0..length).map(case).collect() }];
        }
        let parts = match self.function.expressions[value] {
            _ if is_own && self.is_spread(pointer) => 3,
            // The variable's type is declared by us, and so is not quite that of the built-in result.
            Expression::AtomicResult { comparison: true, .. } => 2,
            _ => return vec![Statement::Store { pointer, value }],
        };
        let store = |index| {
            let [pointer, value] = [pointer, value].map(|whole| self.component(whole, index));
            Statement::Store { pointer, value }
        };
        (0..parts).map(store).collect()
    }

    fn type_of(&self, value: Value) -> &TypeInner {
        self.info[value].ty.inner_with(self.types)
    }

    /// The type of a value, or the type that it points to.
    fn referent(&self, value: Value) -> TypeInner {
        let pointee = self.type_of(value).pointer_base_type();
        pointee.as_ref().map_or(self.type_of(value), |base| base.inner_with(self.types)).clone()
    }

    fn is_float(&self, value: Value) -> bool {
        self.type_of(value).scalar_kind() == Some(ScalarKind::Float)
    }

    /// Whether it is a spread member of a struct, or a pointer to one.
    fn is_spread(&self, value: Value) -> bool {
        let Expression::AccessIndex { base, index } = self.function.expressions[value] else {
            return false;
        };
        matches!(self.referent(base), TypeInner::Struct { members, .. }
            if doubles::is_spread(self.types, &members, index as usize))
    }

    /// For a pointer into a vector of doubles at a computed index: the pointer to the vector, its type
    /// and the index.
    fn picked(&self, pointer: Value) -> Option<(Value, TypeInner, Value)> {
        let Expression::Access { base, index } = self.function.expressions[pointer] else {
            return None;
        };
        let vector = self.referent(base);
        vector_length(&vector).map(|_| (base, vector, index))
    }

    fn append(&mut self, expression: Expression) -> Value {
        self.function.expressions.append(expression, Span::UNDEFINED)
    }

    fn component(&mut self, base: Value, index: u32) -> Value {
        self.append(Expression::AccessIndex { base, index })
    }

    /// The components of a vector of doubles. `None` for any other value.
    fn components(&mut self, value: Value) -> Option<Vec<Value>> {
        let length = vector_length(self.type_of(value))?;
        Some((0..length).map(|index| self.component(value, index)).collect())
    }

    fn load_components(&mut self, vector: Value, length: u32) -> Vec<Value> {
        let load = |index| {
            let pointer = self.component(vector, index);
            self.append(Expression::Load { pointer })
        };
        (0..length).map(load).collect()
    }

    fn handle(&mut self, resolution: &TypeResolution) -> Handle<Type> {
        match resolution {
            TypeResolution::Handle(handle) => *handle,
            TypeResolution::Value(inner) => {
                self.types.insert(Type { name: None, inner: inner.clone() }, Span::UNDEFINED)
            }
        }
    }

    /// Makes `value` a constructor of its type, by a call to a function with no name: `(S(a, b))`.
    fn compose(&mut self, value: Value, components: Vec<Value>) -> Statement {
        let ty = self.handle(&self.info[value].ty);
        let whole = self.append(Expression::Compose { ty, components });
        self.replace(value, String::new(), vec![whole])
    }

    fn call_built_in(&mut self, value: Value, name: &str, operands: &[Value]) -> Statement {
        self.call(
            value,
            name,
            &format!("{name}({})", OPERANDS[..operands.len()].join(", ")),
            operands,
        )
    }

    fn call(
        &mut self,
        value: Value,
        word: &str,
        expression: &str,
        operands: &[Value],
    ) -> Statement {
        let types = operands.iter().map(|&operand| self.type_of(operand).clone()).collect();
        self.call_on(value, word, expression, types, operands.to_vec())
    }

    fn call_on(
        &mut self,
        value: Value,
        word: &str,
        expression: &str,
        operands: Vec<TypeInner>,
        arguments: Vec<Value>,
    ) -> Statement {
        let result = self.handle(&self.info[value].ty);
        let mut result = self.types[result].clone();
        // An alias gives a type a name, which is no reason for another helper.
        result.name.take_if(|_| !matches!(result.inner, TypeInner::Struct { .. }));
        let operation =
            Operation { word: word.into(), expression: expression.into(), operands, result };
        let span = self.function.expressions.get_span(value);
        let name = self.helpers.call(operation, self.types, &self.names.prefix, span).to_owned();
        self.replace(value, name, arguments)
    }

    /// Makes `value` the result of a call.
    fn replace(&mut self, value: Value, name: String, arguments: Vec<Value>) -> Statement {
        let ty = self.handle(&self.info[value].ty);
        let Callees { functions, stubs, .. } = self.callees;
        let function = *stubs.entry((name.clone(), ty)).or_insert_with(|| {
            let (name, result) =
                (Some(self.names.pin(name)), Some(FunctionResult { ty, binding: None }));
            functions.append(Function { name, result, ..Function::default() }, Span::UNDEFINED)
        });
        self.function.expressions[value] = Expression::CallResult(function);
        Statement::Call { function, arguments, result: Some(value) }
    }
}

fn emit(value: Value) -> Statement {
    Statement::Emit(Range::new_from_bounds(value, value))
}
