//! Damaged modules: an error or some output, but no panic, hang or allocation by an unchecked count.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use spirv::Op;
use subnormal_conformance::oracle::cases::Rng;
use subnormal_lowering::{
    Error, MAX_ID_BOUND, MAX_MODULE_BYTES, Options, lower, needs_lowering, words_from_bytes,
};
use subnormal_testkit::{assemble, compile_with, optimize};

use crate::any_options::any_options;
use crate::flow::assembly;
use crate::kernels::kernel;
use crate::loops::filter;
use crate::modules::LIT;
use crate::support::{bytes, guarded, instructions};

const BOUND_WORD: usize = 3;

/// The system's allocator, with an account of each thread's use.
struct Metered;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

thread_local! {
    /// The bytes in use, and the most that have been.
    static USAGE: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

fn account(change: isize) {
    let (now, peak) = USAGE.get();
    USAGE.set((now + change, peak.max(now + change)));
}

// SAFETY: each call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        account(layout.size() as isize);
        // SAFETY: the caller's promises are the ones needed.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        account(-(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        account(size as isize - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.realloc(pointer, layout, size) }
    }
}

/// The result of some work, and the most memory that it held.
fn metered<T>(work: impl FnOnce() -> T) -> (T, usize) {
    USAGE.set((0, 0));
    (work(), USAGE.get().1 as usize)
}

fn mutate(module: &mut Vec<u32>, starts: &[(usize, usize)], rng: &mut Rng) {
    let ((start, length), (other, other_length)) = (rng.pick(starts), rng.pick(starts));
    let word = start + rng.below(length as u32) as usize;
    match rng.below(8) {
        0 => module[word] ^= 1 << rng.below(32),
        1 => module[word] = rng.pick(&[0, 1, 16, 64, 0xFFFF, 1 << 31, u32::MAX]),
        2 => module[start] = module[start] & !0xFFFF | module[other] & 0xFFFF,
        3 => module[start] = module[start] & !0xFFFF | rng.below(400),
        4 => module[start..start + length].fill(1 << 16 | Op::Nop as u32),
        5 => module.extend_from_within(other..other + other_length),
        _ => module[word] = rng.below(module[BOUND_WORD]),
    }
}

#[test]
fn mutated_modules_do_no_harm() {
    let plain = compile_with("frag", LIT, &[]);
    let (debug, looping) =
        (compile_with("frag", LIT, &["-gVS"]), filter("for (i = 0; i < 20; i++)", ""));
    let doubles = crate::retype::in_every_kind_of_buffer(&["--target-env", "vulkan1.2"]);
    let atomics = subnormal_testkit::compile(&crate::atomics::on_shared_memory());
    let originals =
        [optimize(&plain), plain, debug, kernel(), optimize(&looping), looping, doubles, atomics];
    let (rng, mut accepted) = (&mut Rng::new(10), 0);
    const TURNS: usize = 2000;
    for original in originals.iter().cycle().take(TURNS) {
        let starts: Vec<_> =
            instructions(original).map(|(at, _, words)| (at, words.len())).collect();
        let mut module = original.clone();
        for _ in 0..=rng.below(3) {
            mutate(&mut module, &starts, rng);
        }
        let options = any_options(rng.bits(32) as u32);
        let (result, peak) =
            metered(|| needs_lowering(&module, &options).and(lower(&module, &options)));
        assert!(peak < 16 << 20, "{peak} bytes");
        match result {
            Ok(_) => accepted += 1,
            Err(error) => assert!(!error.to_string().contains('\n')),
        }
    }
    assert!((TURNS / 10..TURNS * 9 / 10).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn a_module_that_is_cut_short_anywhere_is_refused() {
    let module = compile_with("frag", LIT, &[]);
    for length in 1..module.len() {
        let error = lower(&module[..length], &Options::default()).unwrap_err();
        assert!(matches!(error, Error::Invalid { offset, .. } if offset <= length));
        assert!(error.to_string().contains("cut short"), "{length}: {error}");
    }
    let error = words_from_bytes(&bytes(&module)[..101]).unwrap_err();
    assert!(error.to_string().contains("cut short"));
}

#[test]
fn text_is_told_how_to_be_compiled() {
    for (text, advice) in
        [(LIT, "glslangValidator"), (&assembly("", ""), "spirv-as"), ("", "empty")]
    {
        assert!(words_from_bytes(text.as_bytes()).unwrap_err().to_string().contains(advice));
    }
}

#[test]
fn modules_past_the_limits_are_refused_at_once() {
    let mut module = compile_with("frag", LIT, &[]);
    module[BOUND_WORD] = u32::MAX;
    let (result, peak) = metered(|| lower(&module, &Options::default()).unwrap_err());
    assert_eq!((result, peak), (Error::TooManyIds(u32::MAX), 0));
    // It is within the limit until lowering needs new ids.
    module[BOUND_WORD] = MAX_ID_BOUND;
    assert!(matches!(lower(&module, &Options::default()), Err(Error::TooManyIds(_))));
    let huge = vec![0; MAX_MODULE_BYTES / 4 + 1];
    assert_eq!(lower(&huge, &Options::default()).unwrap_err(), Error::TooLarge);
}

#[test]
fn memory_stays_under_four_times_input_plus_output() {
    const OPERATIONS: usize = 100_000;
    let step = |index: usize| {
        let (op, operand) = [("OpFMul", "b"), ("OpFAdd", "c")][index % 2];
        format!("%x{} = {op} %float %x{index} %{operand}\n", index + 1)
    };
    let chain: String = (0..OPERATIONS).map(step).collect();
    let body = format!(
        "%x0 = OpCopyObject %float %a\n{chain}%result = OpCopyObject %float %x{OPERATIONS}"
    );
    let module = assemble(&assembly("", &body), "vulkan1.1");
    for options in [Options::default(), guarded()] {
        let (lowered, peak) = metered(|| lower(&module, &options).unwrap());
        let sizes = lowered.report.bytes_before + lowered.report.bytes_after;
        println!("{peak} bytes for {sizes} of input and output");
        assert!(peak < 4 * sizes);
    }
}
