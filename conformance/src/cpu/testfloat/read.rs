//! Reads lines of hex fields in constant memory.

use std::io::{self, Read};

use super::{Error, FLAGS, Fault, hex};
use crate::oracle::operation::Type;

/// The longest line accepted, in bytes.
pub const MAX_LINE: usize = 4096;
/// Three operands, a result and the flags.
const MAX_FIELDS: usize = 5;
const BUFFER: usize = 1 << 16;
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// A line's values, followed by zeros.
type Fields = [u64; MAX_FIELDS];

/// A case, and the number of its line.
pub(super) struct Row {
    pub line: u64,
    pub fields: Fields,
}

/// What [`clean_line`] expects of a field.
struct Slot {
    digits: usize,
    mask: u64,
    separator: u8,
}

/// Splits a stream into lines, and the lines into fields of known types.
pub(super) struct Reader<R> {
    input: R,
    types: Vec<Type>,
    /// Whether a line may lack its last field, which then reads as zero.
    last_is_optional: bool,
    slots: Vec<Slot>,
    buffer: Box<[u8; BUFFER]>,
    /// The bytes of `buffer` that are yet to be parsed.
    unread: std::ops::Range<usize>,
    line: u64,
    /// Whether the last line ended in CR, so that an LF here belongs to it.
    after_cr: bool,
}

impl<R: Read> Reader<R> {
    pub(super) fn new(input: R, types: Vec<Type>, last_is_optional: bool) -> Self {
        let slot = |(i, ty): (usize, &Type)| {
            let separator = if i + 1 == types.len() { b'\n' } else { b' ' };
            Slot { digits: ty.digits(), mask: ty.mask(), separator }
        };
        let slots = types.iter().enumerate().map(slot).collect();
        Self {
            input,
            types,
            last_is_optional,
            slots,
            buffer: Box::new([0; BUFFER]),
            unread: 0..0,
            line: 0,
            after_cr: false,
        }
    }

    /// Waits for more input. Returns false at its end.
    pub(super) fn fill(&mut self) -> Result<bool, Error> {
        let kept = self.unread.len();
        if kept > MAX_LINE {
            return Err(Error::Line { number: self.line + 1, fault: Fault::TooLong });
        }
        self.buffer.copy_within(self.unread.clone(), 0);
        let mut read = loop {
            match self.input.read(&mut self.buffer[kept..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                other => break other.map_err(Error::Read)?,
            }
        };
        if read == 0 && kept > 0 {
            self.buffer[kept] = b'\n';
            read = 1;
        }
        self.unread = 0..kept + read;
        Ok(read > 0)
    }

    /// Replaces `rows` with the cases among the lines that have arrived whole. After an error it
    /// holds those before the bad line.
    pub(super) fn rows(&mut self, rows: &mut Vec<Row>) -> Result<(), Error> {
        rows.clear();
        loop {
            if !self.unread.is_empty() && std::mem::take(&mut self.after_cr) {
                self.unread.start += usize::from(self.buffer[self.unread.start] == b'\n');
            }
            let text = &self.buffer[self.unread.clone()];
            let line = self.line + 1;
            let mut fields = Fields::default();
            self.unread.start += if let Some(length) = clean_line(text, &self.slots, &mut fields) {
                rows.push(Row { line, fields });
                length
            } else if let Some(end) = text.iter().position(|byte| b"\r\n".contains(byte)) {
                let fields = any_line(&text[..end], &self.types, self.last_is_optional);
                let fields = fields.map_err(|fault| Error::Line { number: line, fault })?;
                rows.extend(fields.map(|fields| Row { line, fields }));
                self.after_cr = text[end] == b'\r';
                end + 1
            } else {
                return Ok(());
            };
            self.line = line;
        }
    }
}

/// The fast path: reads a line spaced and spelt exactly as TestFloat writes it, and returns its
/// length. It looks a little past the line, so it leaves the last one to [`any_line`].
#[inline]
fn clean_line(text: &[u8], slots: &[Slot], fields: &mut Fields) -> Option<usize> {
    let mut start = 0;
    for (field, &Slot { digits, mask, separator }) in fields.iter_mut().zip(slots) {
        let window: &[u8; 17] = text.get(start..)?.first_chunk()?;
        let (words, _) = window.as_chunks();
        *field = hex::decode(words[0], digits.min(8))?.into();
        if digits > 8 {
            *field = *field << 32 | u64::from(hex::decode(words[1], 8)?);
        }
        if *field > mask || window[digits] != separator {
            return None;
        }
        start += digits + 1;
    }
    Some(start)
}

/// The fields of a line in any case and spacing, or `None` if it is empty or a comment.
fn any_line(line: &[u8], types: &[Type], last_is_optional: bool) -> Result<Option<Fields>, Fault> {
    if line.len() > MAX_LINE {
        return Err(Fault::TooLong);
    }
    // Files that were joined end to end have byte order marks on later lines too.
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
    let comment = (0..line.len()).find(|&i| matches!(line[i..], [b'#', ..] | [b'/', b'/', ..]));
    let data = &line[..comment.unwrap_or(line.len())];
    let is_separator = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b',' | b';' | b'"');
    let (mut fields, mut found) = (Fields::default(), 0);
    for word in data.split(is_separator).filter(|word| !word.is_empty()) {
        if let Some(&ty) = types.get(found) {
            fields[found] = field(word, ty)?;
        }
        found += 1;
    }
    match found {
        0 => Ok(None),
        _ if found == types.len() => Ok(Some(fields)),
        _ if found + 1 == types.len() && last_is_optional => Ok(Some(fields)),
        _ if types.get(found..) == Some(&[FLAGS]) => Err(Fault::NoFlags),
        _ => Err(Fault::Count { expected: types.len(), found }),
    }
}

/// The value of hex digits, with or without `0x`, and with any number of leading zeros.
pub(super) fn field(word: &[u8], ty: Type) -> Result<u64, Fault> {
    const SHOWN: usize = 24;
    let shown = || word[..word.len().min(SHOWN)].escape_ascii().to_string();
    let digits = word.strip_prefix(b"0x").or(word.strip_prefix(b"0X")).unwrap_or(word);
    let append = |value: u64, &byte| Some(value << 4 | u64::from(char::from(byte).to_digit(16)?));
    let significant = digits.iter().skip_while(|&&byte| byte == b'0').count();
    match digits.iter().try_fold(0, append).filter(|_| !digits.is_empty()) {
        Some(value) if significant <= ty.digits() && value <= ty.mask() => Ok(value),
        Some(_) => Err(Fault::TooWide(shown(), ty.width())),
        None if word.contains(&0) => Err(Fault::NotUtf8),
        None => Err(Fault::NotHex(shown())),
    }
}
