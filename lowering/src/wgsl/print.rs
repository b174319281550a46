//! Printing naga's form of a module without the losses of naga's writer.
//!
//! The writer changes any name that ends in a digit or that two scopes share, and leaves out the
//! attributes that lay out a struct. So each name that matters is *pinned*: the module gets a
//! placeholder that the writer leaves alone, and the printed text then gets what the placeholder
//! stands for, with its attributes.

use naga::proc::Layouter;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Function, Handle, Module, StructMember, Type, TypeInner};
use rustc_hash::{FxHashMap, FxHashSet};

use super::doubles::{self, DOUBLE_BYTES, PAIR, TRIPLE, TRIPLE_BYTES};
use super::source::causes;
use super::text::substitute;
use crate::Error;

enum Pinned {
    Name(String),
    /// A struct member that takes this many bytes, which is not what its type would give it.
    Sized(String, u32),
    /// A [spread](doubles) member, likewise.
    Spread(String, u32),
}

pub(super) struct Names {
    /// What every new name starts with. No name of the user's does.
    pub prefix: String,
    pinned: FxHashMap<String, Pinned>,
}

impl Names {
    /// New names that a text cannot clash with, even if it has been lowered before.
    pub fn unlike(text: &str) -> Self {
        const STEM: &str = "subnormal";
        let taken = text.split(STEM).skip(1).filter_map(|after| after.split_once('_'));
        let taken: FxHashSet<&str> = taken.map(|(number, _)| number).collect();
        let mut numbers =
            [String::new()].into_iter().chain((2..).map(|number: u32| number.to_string()));
        let number = numbers.find(|number| !taken.contains(&**number)).unwrap_or_default();
        Self { prefix: format!("{STEM}{number}_"), pinned: FxHashMap::default() }
    }

    /// A placeholder for any text.
    pub fn pin(&mut self, name: impl Into<String>) -> String {
        self.insert(Pinned::Name(name.into()))
    }

    fn insert(&mut self, pinned: Pinned) -> String {
        let placeholder = format!("{}{}x", self.prefix, self.pinned.len());
        self.pinned.insert(placeholder.clone(), pinned);
        placeholder
    }

    /// Pins a name, unless it is a placeholder already.
    pub fn pin_in_place(&mut self, name: &mut String) {
        if !self.pinned.contains_key(name) {
            *name = self.pin(&*name);
        }
    }

    /// Pins the members of every struct, with their offsets. `name` gives each struct's new name, and
    /// `member_name` each member's.
    pub fn pin_structs(
        &mut self,
        module: &mut Module,
        mut name: impl FnMut(&mut Self, Handle<Type>, Option<String>) -> Option<String>,
        member_name: impl Fn(usize, &StructMember) -> String,
    ) -> Result<(), Error> {
        let mut layouter = Layouter::default();
        layouter.update(module.to_ctx()).map_err(|error| Error::Wgsl(causes(&error)))?;
        // WGSL has no names for the results of built-in functions, so they are declared as any other.
        let built_in = std::mem::take(&mut module.special_types.predeclared_types);
        let built_in = FxHashSet::from_iter(built_in.into_values());
        let handles: Vec<Handle<Type>> = module.types.iter().map(|(handle, _)| handle).collect();
        for handle in handles {
            let Type { name: old, inner: TypeInner::Struct { members, span } } =
                &module.types[handle]
            else {
                continue;
            };
            if members.first().is_some_and(|first| first.offset > 0) {
                return Err(Error::Wgsl("a struct's first member is not at its start".into()));
            }
            let is_built_in = built_in.contains(&handle);
            let pin = |(index, member): (usize, &StructMember)| {
                let inner = &module.types[member.ty].inner;
                let size = if *inner == TRIPLE { TRIPLE_BYTES } else { layouter[member.ty].size };
                let (end, alignment) = match members.get(index + 1) {
                    Some(next) => (next.offset, layouter[next.ty].alignment),
                    None => (*span, layouter[handle].alignment),
                };
                let is_natural = alignment.round_up(member.offset + size) >= end
                    || member.binding.is_some()
                    || inner.is_dynamically_sized(&module.types);
                let own = member.name.clone().filter(|_| is_built_in);
                let name = own.unwrap_or_else(|| member_name(index, member));
                let room = end.saturating_sub(member.offset);
                let pinned = match doubles::is_spread(&module.types, members, index) {
                    true => Pinned::Spread(name, room),
                    false if is_natural => Pinned::Name(name),
                    false => Pinned::Sized(name, room),
                };
                StructMember { name: Some(self.insert(pinned)), ..member.clone() }
            };
            let members = members.iter().enumerate().map(pin).collect();
            let inner = TypeInner::Struct { members, span: *span };
            let name = match old.clone() {
                Some(own) if is_built_in => Some(self.pin(result_struct_name(&self.prefix, &own))),
                own => name(self, handle, own),
            };
            module.types.replace(handle, Type { name, inner });
        }
        Ok(())
    }

    /// The module as text. It need not be valid: outlining leaves it only fit for printing.
    pub fn print(&self, module: &Module) -> Result<String, Error> {
        let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(module);
        let info = info.map_err(|error| Error::Wgsl(causes(error.as_inner())))?;
        let flags = naga::back::wgsl::WriterFlags::empty();
        let text = naga::back::wgsl::write_string(module, &info, flags);
        Ok(self.restore(&text.map_err(|error| Error::Wgsl(causes(&error)))?))
    }

    /// Replaces the placeholders in a text, and its doubles.
    pub fn restore(&self, text: &str) -> String {
        let prefix = &self.prefix;
        substitute(text, |token, rest| match self.pinned.get(token) {
            Some(Pinned::Sized(name, size)) if rest.starts_with(':') => {
                Some(format!("@size({size}) {name}"))
            }
            Some(Pinned::Name(name) | Pinned::Sized(name, _)) => Some(name.clone()),
            Some(Pinned::Spread(name, size)) => {
                let name = format!("{prefix}{name}");
                if let Some(after) = rest.strip_prefix(": vec3<f64>") {
                    *rest = after;
                    let last = size - 2 * DOUBLE_BYTES;
                    let first_two = format!("{name}_x: {PAIR}, {name}_y: {PAIR}");
                    return Some(format!(
                        "@align({TRIPLE_BYTES}) {first_two}, @size({last}) {name}_z: {PAIR}"
                    ));
                }
                // Outlining has left no use of it but those of one component, such as `.x`.
                let (component, after) = rest.strip_prefix('.')?.split_at_checked(1)?;
                *rest = after;
                Some(format!("{name}_{component}"))
            }
            None => doubles::replace_type(prefix, token, rest)
                .or_else(|| doubles::replace_literal(token)),
        })
    }
}

/// The name of the struct that stands for the result of a built-in function.
pub(super) fn result_struct_name(prefix: &str, own: &str) -> String {
    let own = own.trim_start_matches('_').replace(|next: char| !next.is_ascii_alphanumeric(), "_");
    format!("{prefix}{own}")
}

fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    module.functions.iter_mut().map(|(_, function)| function).chain(entry_points)
}

/// Renames the arguments and locals that the writer could give one of these pinned names. It knows
/// nothing of those, and it moves each `var` to the start of its function, where it would hide them.
pub(super) fn avoid<'n>(module: &mut Module, pinned: impl Iterator<Item = &'n str>) {
    /// The writer adds a number or an underscore to a name to make it unique.
    fn stem(name: &str) -> &str {
        name.trim_end_matches(|last: char| last == '_' || last.is_ascii_digit())
    }
    let taken: FxHashSet<&str> = pinned.map(stem).collect();
    for function in functions_mut(module) {
        let arguments = function.arguments.iter_mut().map(|argument| &mut argument.name);
        let locals = function.local_variables.iter_mut().map(|(_, local)| &mut local.name);
        let named = arguments.chain(locals).map(|name| name.get_or_insert_with(|| "local".into()));
        for name in named.chain(function.named_expressions.values_mut()) {
            while taken.contains(stem(name)) {
                *name += "_local";
            }
        }
    }
}
