//! Putting the output together from the user's text, naga's print of what changed, and the helpers.

use naga::common::wgsl::TypeContext;
use naga::valid::Capabilities;
use naga::{ArraySize, Module, Span, TypeInner};
use rustc_hash::{FxHashMap, FxHashSet};

use super::doubles;
use super::print::{Names, avoid};
use super::source::{Source, enable_without};
use super::text::{Item, items, substitute, tokens};
use crate::Error;

/// `computed` names the variables that naga cannot print, for their initial values.
pub(super) fn run(
    mut module: Module,
    source: &Source,
    names: &mut Names,
    library: &str,
    computed: &[String],
) -> Result<String, Error> {
    let own = items(source.text);
    avoid(&mut module, own.iter().map(|item| item.name));
    pin_names(&mut module, source, names)?;
    let text = names.print(&module)?;
    let all_printed = items(&text);
    let declarations = all_printed.iter().filter(|item| item.keyword.text != "override");
    let printed: FxHashMap<&str, &Item> = declarations.map(|item| (item.name, item)).collect();
    let (prefix, with_doubles) = (&names.prefix, with_doubles(source.text, &own));

    let (mut out, mut copied, mut is_changed) = (String::new(), 0, false);
    for (index, item) in own.iter().enumerate() {
        let has_doubles = with_doubles.contains(&index);
        let new = match (item.keyword.text, printed.get(item.name)) {
            ("enable", _) if item.tokens.iter().any(|token| token.text == "wgpu_f64") => {
                enable_without(item, "wgpu_f64")
            }
            // Its attributes stay, since naga would lose some.
            ("fn", Some(new)) => {
                let body = hide_subnormals(&text[new.keyword.start..new.range.end], prefix);
                if !has_doubles && !body.contains(prefix) {
                    continue;
                }
                source.text[item.range.start..item.keyword.start].to_owned() + &body
            }
            _ if !has_doubles => continue,
            ("const" | "struct" | "var", Some(new))
                if !computed.iter().any(|name| name == item.name) =>
            {
                text[new.range.clone()].to_owned()
            }
            // naga's print has no use for these.
            ("alias" | "const" | "const_assert", _) => String::new(),
            _ => {
                let span = Span::new(item.range.start as u32, item.range.end as u32);
                return Err(
                    source.error(span, "cannot lower what is computed from both f64 and overrides")
                );
            }
        };
        out += &source.text[copied..item.range.start];
        out += &new;
        (copied, is_changed) = (item.range.end, true);
    }
    out += &source.text[copied..];
    if !is_changed {
        return Ok(out);
    }

    out = free_built_ins(&out, source.text, &own, library, prefix);
    out.truncate(out.trim_end().len());
    out +=
        "\n\n// What follows was added by `subnormal lower`. It computes floats with integers.\n\n";
    for item in all_printed
        .iter()
        .filter(|item| item.keyword.text == "struct" && item.name.starts_with(prefix))
    {
        out += &format!("{}\n\n", &text[item.range.clone()]);
    }
    out += library;
    for (name, _, body) in FROM_BITS {
        if out.contains(&format!("{prefix}{name}_from_bits")) {
            out += &format!(
                "fn {prefix}{name}_from_bits(bits: u32) -> {name} {{ return {body}; }}\n\n"
            );
        }
    }
    out += &doubles::declarations(prefix, &out);
    out.truncate(out.trim_end().len());
    out.push('\n');
    check(&out)?;
    Ok(out)
}

/// Makes every name at module scope come out as it went in.
fn pin_names(module: &mut Module, source: &Source, names: &mut Names) -> Result<(), Error> {
    complete_array_types(module, source, names);
    let struct_name = |names: &mut Names, _, own: Option<String>| Some(names.pin(own?));
    names.pin_structs(module, struct_name, |_, member| member.name.clone().unwrap_or_default())?;
    let named = (module.overrides.iter_mut().map(|(_, declared)| &mut declared.name))
        .chain(module.constants.iter_mut().map(|(_, constant)| &mut constant.name))
        .chain(module.global_variables.iter_mut().map(|(_, variable)| &mut variable.name))
        .chain(module.functions.iter_mut().map(|(_, function)| &mut function.name));
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.name);
    named.flatten().chain(entry_points).for_each(|name| names.pin_in_place(name));
    Ok(())
}

/// naga prints an array whose size is an override as `array<size>`, with no element type, and has no
/// name for a size that is an expression. So each such array gets an override that stands for both.
fn complete_array_types(module: &mut Module, source: &Source, names: &mut Names) {
    for (handle, mut array) in
        Vec::from_iter(module.types.iter().map(|(handle, ty)| (handle, ty.clone())))
    {
        let TypeInner::Array { base, size: ArraySize::Pending(size), .. } = &mut array.inner else {
            continue;
        };
        let (own, span) = (module.overrides[*size].clone(), module.overrides.get_span(*size));
        let expression = || format!("({})", &source.text[span.to_range().unwrap_or_default()]);
        let element = names.restore(&module.types.type_to_string(*base));
        let name = Some(names.pin(format!("{element}, {}", own.name.unwrap_or_else(expression))));
        *size = module.overrides.append(naga::Override { name, id: None, ..own }, span);
        module.types.replace(handle, array);
    }
}

/// The indices of the items that mention `f64`, a literal of it, or another such item.
fn with_doubles(text: &str, items: &[Item]) -> FxHashSet<usize> {
    let mut users = FxHashMap::<&str, Vec<usize>>::default();
    for (index, item) in items.iter().enumerate() {
        let mut is_member = false;
        for token in tokens(&text[item.range.clone()]).map(|token| token.text) {
            let is_literal =
                token.ends_with("lf") && token.starts_with(|first: char| !first.is_alphabetic());
            if is_literal || !is_member {
                users.entry(if is_literal { "f64" } else { token }).or_default().push(index);
            }
            is_member = token == ".";
        }
    }
    let (mut found, mut pending) = (FxHashSet::default(), vec!["f64"]);
    while let Some(name) = pending.pop() {
        let new = users.remove(name).into_iter().flatten().filter(|&index| found.insert(index));
        pending.extend(new.map(|index| items[index].name));
    }
    found
}

/// Renames the shader's declarations that hide built-in functions which the helpers call, as a `min`
/// of its own would. Those that the host knows by name cannot be, and fail the [`check`].
fn free_built_ins(shader: &str, source: &str, own: &[Item], library: &str, prefix: &str) -> String {
    let called = tokens(library).filter(|token| library[token.end()..].starts_with('('));
    let called: FxHashSet<&str> = called.map(|token| token.text).collect();
    let is_private = |item: &&Item| {
        item.keyword.text != "override"
            && !source[item.range.start..item.keyword.start].contains('@')
    };
    let hiding =
        own.iter().filter(is_private).map(|item| item.name).filter(|name| called.contains(name));
    let hiding: FxHashSet<&str> = hiding.collect();
    substitute(shader, |token, _| hiding.contains(token).then(|| format!("{prefix}own_{token}")))
}

/// For each float type: its name, the suffix of its literals, and how to get one from `bits`.
const FROM_BITS: [(&str, char, &str); 2] =
    [("f32", 'f', "bitcast<f32>(bits)"), ("f16", 'h', "bitcast<vec2<f16>>(bits).x")];

/// Gives each subnormal literal by its bits, through a function. A browser may flush a constant one.
fn hide_subnormals(text: &str, prefix: &str) -> String {
    use subnormal::{F16, F32};
    substitute(text, |token, _| {
        let (name, digits) = FROM_BITS
            .iter()
            .find_map(|&(name, suffix, _)| Some((name, token.strip_suffix(suffix)?)))?;
        let bits = match name {
            "f32" => digits.parse::<F32>().ok().filter(|number| number.is_subnormal())?.to_bits(),
            _ => {
                digits.parse::<F16>().ok().filter(|number| number.is_subnormal())?.to_bits().into()
            }
        };
        Some(format!("{prefix}{name}_from_bits({bits:#x}u)"))
    })
}

/// Reads the output back, so that a shader which cannot be put together is refused here and now.
pub(super) fn check(output: &str) -> Result<(), Error> {
    /// Chromium takes 127 levels, and counts a statement and its block as two.
    const DEEPEST_BLOCK: i32 = 63;
    let mut depth = 0;
    let mut depths = tokens(output).map(|token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        depth
    });
    if depths.any(|depth| depth > DEEPEST_BLOCK) {
        let cause =
            format!("its blocks would nest over {DEEPEST_BLOCK} deep, with one for each `else if`");
        return Err(Error::Wgsl(cause));
    }
    let source = Source::unlimited(output, "");
    match source.parse_for(Capabilities::all() - Capabilities::FLOAT64) {
        Err(Error::Source { line, cause, .. }) => {
            let text = output.lines().nth(line.line as usize - 1).unwrap_or_default().trim();
            Err(Error::Wgsl(format!("{cause}, in the output's `{text}`")))
        }
        other => other.map(drop),
    }
}
