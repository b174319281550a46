//! Upper-case hex, eight digits at a time in a 64-bit word. It is several times faster than
//! `format!` and `from_str_radix`, which would take most of the time of every command.

const EACH_BYTE: u64 = u64::MAX / 0xFF;
const LOW_NIBBLES: u64 = 0x0F * EACH_BYTE;
const LOW_BYTES: u64 = 0x00FF_00FF_00FF_00FF;
const LOW_HALVES: u64 = 0x0000_FFFF_0000_FFFF;

/// The digits of `value`, the first in the highest byte.
#[inline]
pub(super) fn encode(value: u32) -> u64 {
    // Spread the nibbles out to one in each byte.
    let value = u64::from(value);
    let halves = (value | value << 16) & LOW_HALVES;
    let bytes = (halves | halves << 8) & LOW_BYTES;
    spell((bytes | bytes << 4) & LOW_NIBBLES)
}

/// The value of the first `count` of eight bytes, if they are digits as [`encode`] writes them.
#[inline]
pub(super) fn decode(text: [u8; 8], count: usize) -> Option<u32> {
    let unused = 64 - 8 * count as u32;
    let text = u64::from_be_bytes(text) >> unused;
    // Letters have bit 6 set, and count from 1 in their low nibble.
    let nibbles = ((text & LOW_NIBBLES) + 9 * (text >> 6 & EACH_BYTE)) & LOW_NIBBLES;
    let bytes = (nibbles | nibbles >> 4) & LOW_BYTES;
    let halves = (bytes | bytes >> 8) & LOW_HALVES;
    ((spell(nibbles) ^ text) << unused == 0).then_some((halves | halves >> 16) as u32)
}

#[inline]
fn spell(nibbles: u64) -> u64 {
    // Adding 6 carries into bit 4 for the nibbles that are letters.
    let letters = (nibbles + 6 * EACH_BYTE) >> 4 & EACH_BYTE;
    nibbles + u64::from(b'0') * EACH_BYTE + letters * u64::from(b'A' - b'9' - 1)
}
