//! What stands for `f64` in WGSL.
//!
//! A double is a `vec2<u32>`, low word first. A vector is a struct with the members `x`, `y`, `z` and
//! `w`, and a matrix is an array of such structs. So naga can print a shader as if it still had
//! doubles, `v.x` and `m[i]` included, and only the names of types and the literals must be replaced.
//!
//! Each has the size and alignment of the type that it replaces, with one exception. A struct's size is
//! a multiple of its alignment, so that of three doubles takes 32 bytes and not 24. Where another
//! member lies in the last 8, the vector is *spread*: its components become members of the outer struct.

use naga::back::COMPONENTS;
use naga::{Scalar, StructMember, Type, TypeInner, UniqueArena, VectorSize};

pub(super) const PAIR: &str = "vec2<u32>";
pub(super) const DOUBLE_BYTES: u32 = 8;
/// The size and the alignment of the struct of three doubles.
pub(super) const TRIPLE_BYTES: u32 = 32;
pub(super) const TRIPLE: TypeInner =
    TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::F64 };

/// The number of components, if it is a vector of doubles.
pub(super) fn vector_length(inner: &TypeInner) -> Option<u32> {
    match *inner {
        TypeInner::Vector { size, scalar: Scalar::F64 } => Some(size.into()),
        _ => None,
    }
}

/// Whether it is a vector or a matrix of doubles.
pub(super) fn is_aggregate(inner: &TypeInner) -> bool {
    vector_length(inner).is_some() || matches!(inner, TypeInner::Matrix { scalar: Scalar::F64, .. })
}

pub(super) fn is_spread(types: &UniqueArena<Type>, members: &[StructMember], index: usize) -> bool {
    matches!(&members[index..], [member, next, ..]
        if types[member.ty].inner == TRIPLE && next.offset < member.offset + TRIPLE_BYTES)
}

/// What replaces a token of naga's output that is the type `f64`, or starts a vector or a matrix of it.
pub(super) fn replace_type(prefix: &str, token: &str, rest: &mut &str) -> Option<String> {
    if token == "f64" {
        return Some(PAIR.to_owned());
    }
    let after = rest.strip_prefix("<f64>")?;
    let new = match token.as_bytes() {
        [b'v', b'e', b'c', _] => format!("{prefix}{token}_f64"),
        &[b'm', b'a', b't', columns, b'x', rows] => {
            format!("array<{prefix}vec{}_f64, {}>", char::from(rows), char::from(columns))
        }
        _ => return None,
    };
    *rest = after;
    Some(new)
}

/// What replaces a token that is a literal double.
pub(super) fn replace_literal(token: &str) -> Option<String> {
    let digits = token.strip_suffix("lf").filter(|digits| digits.ends_with(char::is_numeric))?;
    let bits = digits.parse::<f64>().ok()?.to_bits();
    Some(format!("{PAIR}({:#x}u, {:#x}u) /* {digits} */", bits as u32, bits >> 32))
}

/// The declarations of the structs that a text uses in the place of vectors.
pub(super) fn declarations(prefix: &str, text: &str) -> String {
    let declare = |length: u32| {
        let alignment = length.next_power_of_two() * DOUBLE_BYTES;
        let members = COMPONENTS[..length as usize].iter().map(|name| format!("{name}: {PAIR}"));
        let members = Vec::from_iter(members).join(", ");
        format!("struct {prefix}vec{length}_f64 {{ @align({alignment}) {members} }}\n\n")
    };
    (2..=4)
        .filter(|length| text.contains(&format!("{prefix}vec{length}_f64")))
        .map(declare)
        .collect()
}

/// The two ways in which doubles are put together.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// A vector is a struct, as in the shader.
    Structs,
    /// A vector is an array, as the SPIR-V pass leaves it in the helpers.
    Arrays,
}

/// An expression that gives the value `name` another form. Other types are the same in both.
pub(super) fn convert(name: &str, inner: &TypeInner, to: Form) -> String {
    let list = |parts: &mut dyn Iterator<Item = String>| Vec::from_iter(parts).join(", ");
    match (inner, to) {
        (&TypeInner::Matrix { columns, rows, scalar: scalar @ Scalar::F64 }, _) => {
            let column = TypeInner::Vector { size: rows, scalar };
            let convert = |index| convert(&format!("{name}[{index}]"), &column, to);
            format!("array({})", list(&mut (0..columns as u32).map(convert)))
        }
        (&TypeInner::Vector { size, scalar: Scalar::F64 }, Form::Structs) => {
            let mut parts = (0..size as u32).map(|index| format!("{name}[{index}]"));
            format!("vec{}<f64>({})", size as u32, list(&mut parts))
        }
        (&TypeInner::Vector { size, scalar: Scalar::F64 }, Form::Arrays) => {
            let mut parts = COMPONENTS[..size as usize].iter().map(|part| format!("{name}.{part}"));
            format!("array({})", list(&mut parts))
        }
        _ => name.to_owned(),
    }
}
