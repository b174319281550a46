//! Between naga and SPIR-V, in both directions.

use naga::Module;
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use spirv::Op;

use super::helpers::END;
use super::print::{Names, avoid};
use super::source::{Source, causes};
use crate::Error;
use crate::binary::{Code, HEADER_WORDS};

/// A module's SPIR-V, with the source's lines but not its text.
pub(super) fn to_spirv(
    module: &Module,
    info: &ModuleInfo,
    source: &Source,
) -> Result<Vec<u32>, Error> {
    let language = spv::SourceLanguage::WGSL;
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG
            | spv::WriterFlags::LABEL_VARYINGS
            | spv::WriterFlags::CLAMP_FRAG_DEPTH,
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            buffer: BoundsCheckPolicy::Restrict,
            image_load: BoundsCheckPolicy::ReadZeroSkipWrite,
            ..BoundsCheckPolicies::default()
        },
        debug_info: Some(spv::DebugInfo {
            source_code: source.text,
            file_name: source.name,
            language,
        }),
        ..spv::Options::default()
    };
    let words = spv::write_vec(module, info, &options, None);
    let words = words.map_err(|error| source.error(naga::Span::UNDEFINED, causes(&error)))?;
    let mut out = words[..HEADER_WORDS].to_vec();
    for instruction in Code(&words[HEADER_WORDS..]).instructions() {
        match instruction.op {
            Some(Op::Source | Op::SourceContinued) => {}
            // naga makes `!=` false for a NaN. IEEE 754 and browsers make it true.
            Some(Op::FOrdNotEqual) => {
                crate::binary::write(&mut out, Op::FUnordNotEqual, &[&instruction.words[1..]])
            }
            _ => out.extend_from_slice(instruction.words),
        }
    }
    Ok(out)
}

fn from_spirv(words: &[u32]) -> Result<Module, Error> {
    let options = naga::front::spv::Options {
        adjust_coordinate_space: false,
        strict_capabilities: false,
        ..Default::default()
    };
    let module = naga::front::spv::Frontend::new(words.iter().copied(), &options).parse();
    module.map_err(|error| Error::Wgsl(format!("naga cannot read the module: {}", causes(&error))))
}

/// The lowered helpers as WGSL. Each name at module scope is a helper's, or else new.
pub(super) fn library_from_spirv(words: &[u32], names: &mut Names) -> Result<String, Error> {
    let mut module = from_spirv(words)?;
    module.entry_points.clear();
    let prefix = names.prefix.clone();
    let struct_name = |names: &mut Names, handle: naga::Handle<_>, _| {
        Some(names.pin(format!("{prefix}struct{}", handle.index())))
    };
    names.pin_structs(&mut module, struct_name, |index, _| format!("member{index}"))?;
    module.constants.iter_mut().for_each(|(_, constant)| constant.name = None);
    for (handle, table) in module.global_variables.iter_mut() {
        table.name = Some(names.pin(format!("{prefix}table{}", handle.index())));
    }
    for (handle, function) in module.functions.iter_mut() {
        let own = function.name.as_deref().and_then(|name| name.strip_suffix(END));
        function.name =
            Some(names.pin(own.map_or(format!("{prefix}routine{}", handle.index()), Into::into)));
    }
    names.print(&module)
}

/// A whole module as WGSL, with the names of its entry points and the layout of its structs.
pub(super) fn shader_from_spirv(words: &[u32]) -> Result<String, Error> {
    let mut module = from_spirv(words)?;
    let checked = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    checked.map_err(|error| Error::Wgsl(causes(error.as_inner())))?;
    let mut names = Names::unlike(&String::from_utf8_lossy(&Vec::from_iter(
        words.iter().flat_map(|word| word.to_le_bytes()),
    )));
    // A member's own name may be a reserved word in WGSL, and the host never sees it.
    let member_name = |index, member: &naga::StructMember| {
        let own =
            member.name.iter().flat_map(|name| name.chars()).filter(char::is_ascii_alphanumeric);
        format!("m{index}_{}", String::from_iter(own))
    };
    names.pin_structs(&mut module, |_, _, own| own, member_name)?;
    let entry_points: Vec<String> =
        module.entry_points.iter().map(|entry| entry.name.clone()).collect();
    avoid(&mut module, entry_points.iter().map(String::as_str));
    // naga makes each entry point a wrapper around a function of the same name.
    for (_, function) in module.functions.iter_mut() {
        if let Some(name) = function.name.as_mut().filter(|name| entry_points.contains(name)) {
            *name += "_body";
        }
    }
    for entry in &mut module.entry_points {
        // Any other name would not be WGSL, and naga mends it.
        if entry.name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_') {
            names.pin_in_place(&mut entry.name);
        }
    }
    let text = names.print(&module)?;
    super::splice::check(&text)?;
    Ok(text)
}
