//! Telling a SPIR-V binary from whatever else a user may hand over.

use std::borrow::Cow;

use spirv::MAGIC_NUMBER;

use crate::{Error, MAX_MODULE_BYTES};

/// The words before the first instruction.
pub(crate) const HEADER_WORDS: usize = 5;
/// The header word that holds the id bound.
pub(crate) const BOUND_WORD: usize = 3;

/// Reads a file's bytes as words, in the machine's byte order. [`lower`](crate::lower) takes a
/// module in either. Source or assembly text is told how to be compiled.
///
/// ```
/// let error = subnormal_lowering::words_from_bytes(b"#version 450\n").unwrap_err();
/// assert!(error.to_string().contains("glslangValidator"));
/// ```
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, Error> {
    if bytes.len() > MAX_MODULE_BYTES {
        return Err(Error::TooLarge);
    }
    let (words, rest) = bytes.as_chunks::<4>();
    if !words.first().is_some_and(|word| is_magic(u32::from_ne_bytes(*word))) {
        return Err(Error::NotSpirv(guess(bytes)));
    }
    if !rest.is_empty() {
        let cause = format!(
            "the module is cut short: its {} bytes are not a whole number of words",
            bytes.len()
        );
        return Err(Error::Invalid { offset: words.len(), cause });
    }
    Ok(words.iter().map(|word| u32::from_ne_bytes(*word)).collect())
}

fn is_magic(word: u32) -> bool {
    word == MAGIC_NUMBER || word == MAGIC_NUMBER.swap_bytes()
}

/// What a file without the magic number seems to be.
fn guess(bytes: &[u8]) -> &'static str {
    /// Enough to get past a licence comment.
    const SAMPLE: usize = 1 << 16;
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(SAMPLE)]);
    let has = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
    if bytes.is_empty() {
        "it is empty"
    } else if has(&["OpCapability", "; SPIR-V"]) {
        "it looks like SPIR-V assembly; assemble it with `spirv-as FILE -o FILE.spv`"
    } else if has(&["@compute", "@vertex", "@fragment"]) {
        "it looks like WGSL, which is read from a file whose name ends in .wgsl"
    } else if has(&["#version", "void main"]) {
        "it looks like shader source; compile it with `glslangValidator -V FILE -o FILE.spv`"
    } else {
        "it does not start with the magic number 0x07230203"
    }
}

/// The module in the machine's byte order, once its header has passed.
pub(crate) fn in_native_order(words: &[u32]) -> Result<Cow<'_, [u32]>, Error> {
    crate::check_size(words.len())?;
    let words: Cow<[u32]> = match words.first() {
        Some(&MAGIC_NUMBER) => words.into(),
        Some(&first) if is_magic(first) => words.iter().map(|word| word.swap_bytes()).collect(),
        _ => {
            let start: Vec<u8> =
                words.iter().take(1 << 14).flat_map(|word| word.to_ne_bytes()).collect();
            return Err(Error::NotSpirv(guess(&start)));
        }
    };
    if words.len() < HEADER_WORDS {
        return Err(Error::Invalid {
            offset: words.len(),
            cause: "the module is cut short within its header".into(),
        });
    }
    let [zero, major, minor, _] = words[1].to_be_bytes();
    if (zero, major) != (0, 1) {
        return Err(Error::Invalid {
            offset: 1,
            cause: format!("the version is {major}.{minor}, and only 1.x is known"),
        });
    }
    crate::check_bound(words[BOUND_WORD])?;
    Ok(words)
}
