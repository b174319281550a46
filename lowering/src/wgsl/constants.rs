//! Making the expressions at module scope fit for printing.
//!
//! naga has evaluated every constant. What depends on an `override` is left to the browser, and keeps
//! its own text, so the module loses it here. Vectors of doubles are rebuilt from single components,
//! which is all that the structs in their place can be built from.

use naga::valid::ModuleInfo;
use naga::{Arena, Expression, Handle, Literal, Module, Scalar, ScalarKind, Span, Type, TypeInner};

use super::doubles::{is_spread, vector_length};
use super::helpers::Helpers;
use super::source::Source;
use crate::{Error, Floats};

type Value = Handle<Expression>;

/// Gives the names of the variables that have lost their initial values.
pub(super) fn run(
    module: &mut Module,
    info: &ModuleInfo,
    source: &Source,
    helpers: &mut Helpers,
) -> Result<Vec<String>, Error> {
    let scalar = |value: Value| info[value].inner_with(&module.types).scalar();
    for (value, expression) in module.global_expressions.iter() {
        let operand = match *expression {
            Expression::Binary { left, .. } => left,
            Expression::Math { arg, .. } => arg,
            Expression::As { expr, .. } => expr,
            _ => continue,
        };
        let mut scalars = [value, operand].into_iter().filter_map(scalar);
        if let Some(float) = scalars.find(|found| found.kind == ScalarKind::Float) {
            let floats = match float {
                Scalar::F16 => Floats::F16,
                Scalar::F64 => Floats::F64,
                _ => Floats::F32,
            };
            helpers.leave(
                module.global_expressions.get_span(value),
                "an operation on overrides",
                floats,
                None,
            );
        }
    }
    refuse_doubles_from_the_host(module, source)?;

    let old = module.global_expressions.take();
    module.overrides.iter_mut().for_each(|(_, declared)| declared.init = None);
    module.entry_points.iter_mut().for_each(|entry| entry.workgroup_size_overrides = None);
    let inits = module.constants.iter().map(|(_, constant)| constant.init).collect();
    let mut copier = Copier { old: &old, inits, info, module, has_subnormal: false };
    for handle in Vec::from_iter(copier.module.constants.iter().map(|(handle, _)| handle)) {
        copier.has_subnormal = false;
        let Some(init) = copier.copy(copier.module.constants[handle].init) else { continue };
        let constant = &mut copier.module.constants[handle];
        constant.init = init;
        // One with no name is printed where it is used, and there its bits can be given as an integer.
        constant.name.take_if(|_| copier.has_subnormal);
    }
    let mut computed = Vec::new();
    for handle in Vec::from_iter(copier.module.global_variables.iter().map(|(handle, _)| handle)) {
        let Some(init) = copier.module.global_variables[handle].init else { continue };
        let init = copier.copy(init);
        let variable = &mut copier.module.global_variables[handle];
        variable.init = init;
        computed.extend(variable.name.clone().filter(|_| init.is_none()));
    }
    Ok(computed)
}

/// Refuses the doubles that the host or another stage must supply as such.
fn refuse_doubles_from_the_host(module: &Module, source: &Source) -> Result<(), Error> {
    let is_double = |ty: Handle<Type>| module.types[ty].inner.scalar() == Some(Scalar::F64);
    if let Some((handle, _)) = module.overrides.iter().find(|(_, declared)| is_double(declared.ty))
    {
        let cause = "cannot lower an override of type f64: put it in a uniform buffer";
        return Err(source.error(module.overrides.get_span(handle), cause));
    }
    let has_doubles = |ty: Handle<Type>| match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => members.iter().any(|member| is_double(member.ty)),
        _ => is_double(ty),
    };
    for function in module.entry_points.iter().map(|entry| &entry.function) {
        let arguments = function.arguments.iter().map(|argument| argument.ty);
        if arguments.chain(function.result.as_ref().map(|result| result.ty)).any(has_doubles) {
            let first = function.expressions.iter().next();
            let span =
                first.map_or(Span::UNDEFINED, |(first, _)| function.expressions.get_span(first));
            let cause = "cannot lower an input or output of type f64: put it in a buffer";
            return Err(source.error(span, cause));
        }
    }
    Ok(())
}

struct Copier<'a> {
    old: &'a Arena<Expression>,
    /// The value of each constant, in `old`.
    inits: Vec<Value>,
    info: &'a ModuleInfo,
    module: &'a mut Module,
    /// Whether a subnormal of 16 or 32 bits has been copied.
    has_subnormal: bool,
}

impl Copier<'_> {
    /// `None` if it is computed from an override.
    fn copy(&mut self, value: Value) -> Option<Value> {
        let inner = self.info[value].inner_with(&self.module.types).clone();
        let new = match self.old[value].clone() {
            _ if vector_length(&inner).is_some() => {
                let ty = self.module.types.insert(Type { name: None, inner }, Span::UNDEFINED);
                Expression::Compose { ty, components: self.doubles(value)? }
            }
            Expression::Compose { ty, components: parts } => {
                let mut components = Vec::new();
                for (index, part) in parts.into_iter().enumerate() {
                    match &inner {
                        TypeInner::Struct { members, .. }
                            if is_spread(&self.module.types, members, index) =>
                        {
                            components.extend(self.doubles(part)?)
                        }
                        _ => components.push(self.copy(part)?),
                    }
                }
                Expression::Compose { ty, components }
            }
            Expression::Splat { size, value } => {
                Expression::Splat { size, value: self.copy(value)? }
            }
            Expression::Constant(constant) => return self.copy(self.inits[constant.index()]),
            Expression::Literal(literal) => {
                self.has_subnormal |= match literal {
                    Literal::F16(number) => number.classify() == std::num::FpCategory::Subnormal,
                    Literal::F32(number) => number.is_subnormal(),
                    _ => false,
                };
                Expression::Literal(literal)
            }
            leaf @ (Expression::ZeroValue(_) | Expression::Override(_)) => leaf,
            _ => return None,
        };
        Some(self.module.global_expressions.append(new, Span::UNDEFINED))
    }

    /// The components of a double or of a vector of them.
    fn doubles(&mut self, value: Value) -> Option<Vec<Value>> {
        let Some(length) = vector_length(self.info[value].inner_with(&self.module.types)) else {
            return Some(vec![self.copy(value)?]);
        };
        let part = match self.old[value].clone() {
            Expression::Compose { components, .. } => {
                let parts = components.into_iter().map(|part| self.doubles(part));
                return parts.collect::<Option<Vec<_>>>().map(|parts| parts.concat());
            }
            Expression::Constant(constant) => return self.doubles(self.inits[constant.index()]),
            Expression::Splat { value, .. } => self.copy(value)?,
            Expression::ZeroValue(_) => {
                let zero = Expression::Literal(Literal::F64(0.0));
                self.module.global_expressions.append(zero, Span::UNDEFINED)
            }
            _ => return None,
        };
        Some(vec![part; length as usize])
    }
}
