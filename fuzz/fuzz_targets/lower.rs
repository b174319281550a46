//! Feeds any bytes to the reader and the pass, which must not panic, hang or run out of memory.
//!
//! ```sh
//! mkdir -p fuzz/corpus/lower && cp examples/*.spv fuzz/corpus/lower
//! RUSTC_BOOTSTRAP=1 cargo fuzz run -s none lower -- -max_total_time=1200 -timeout=10
//! ```

#![no_main]

#[path = "../../lowering/tests/shaders/any_options.rs"]
mod any_options;

use subnormal_lowering::{lower, needs_lowering, words_from_bytes};

/// The header word that names the module's generator. The pass ignores it, so it picks the options.
const GENERATOR: usize = 2;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(words) = words_from_bytes(bytes) else { return };
    let options = any_options::any_options(words.get(GENERATOR).copied().unwrap_or(0));
    let needed = needs_lowering(&words, &options);
    if let Ok(lowered) = lower(&words, &options) {
        assert!(needed == Ok(true) || lowered.words == words);
    }
});
