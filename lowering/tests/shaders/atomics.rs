//! Float atomics, which become compare-exchange loops around exact arithmetic.

use spirv::Op;
use subnormal_lowering::{Accuracy, Denorm, Options, Round, Treatment, lower};
use subnormal_testkit::{compile, compile_with, disassemble, flushing_devices, optimize};

use crate::support::{GROUP, count, each_strategy, lowered};

const HEADER: &str = "#version 460
    #extension GL_EXT_shader_atomic_float : require
    #extension GL_EXT_shader_atomic_float2 : require
    #extension GL_KHR_memory_scope_semantics : require
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_shader_atomic_int64 : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require";

const GROUPS: usize = 8;

fn compute(declarations: &str, body: &str) -> String {
    format!(
        "{HEADER}
        layout(local_size_x = {GROUP}) in;
        layout(binding = 0) readonly buffer Terms {{ float terms[]; }};
        {declarations}
        void main() {{ uint n = gl_GlobalInvocationID.x; {body} }}"
    )
}

/// Small multiples of the least subnormal, of either sign. Their sums are exact in any order.
fn terms() -> Vec<f32> {
    let term = |n: u32| f32::from_bits(n * 37 % 101) * if n.is_multiple_of(3) { -1.0 } else { 1.0 };
    (0..(GROUPS * GROUP) as u32).map(term).collect()
}

fn bits(numbers: &[f32]) -> Vec<u32> {
    numbers.iter().map(|x| x.to_bits()).collect()
}

/// The second buffer after a run under each strategy. No device needs float atomics for that.
fn outcomes(source: &str, start: &[f32]) -> Vec<Vec<f32>> {
    let module = compile(source);
    let run = |(turn, (device, options)): (usize, (&subnormal_testkit::TestDevice, Options))| {
        let module =
            lowered(&if turn % 2 == 0 { module.clone() } else { optimize(&module) }, &options);
        assert!(
            !disassemble(&module).contains("AtomicF")
                && count(&module, Op::AtomicCompareExchange) > 0
        );
        let words = device.run(&module, &[&bits(&terms()), &bits(start)], GROUPS as u32).unwrap();
        words.into_iter().map(f32::from_bits).collect()
    };
    each_strategy(&module, source.len()).enumerate().map(run).collect()
}

#[test]
fn no_term_is_lost_in_a_buffer() {
    let declarations = "struct Slot { uint id; vec3 sums; };
        layout(binding = 1) buffer Data { float least; float most; float plain; Slot slot; mat2 grid; float bins[]; };";
    let body = "float term = terms[n];
        atomicMin(least, term); atomicMax(most, term); atomicAdd(slot.sums[n % 3], term);
        atomicAdd(grid[n % 2].y, term);
        for (uint turn = 0; turn < 2; turn++) atomicAdd(bins[n % 4], term);
        if (n == 0) { bins[4] = grid[1].x; plain = bins[5]; atomicExchange(bins[6], term + terms[1]); }";
    let (terms, mut start) = (terms(), [0.0; 23]);
    (start[14], start[21]) = (1.5, -2.5);
    let sum = |modulus: usize, rest| terms.iter().skip(rest).step_by(modulus).sum::<f32>();
    let mut expected = start;
    expected[..3].copy_from_slice(
        &[f32::min, f32::max, |_, _| -2.5].map(|pick| terms.iter().copied().fold(0.0, pick)),
    );
    expected[8..11].copy_from_slice(&[0, 1, 2].map(|rest| sum(3, rest)));
    (expected[13], expected[15]) = (sum(2, 0), sum(2, 1));
    expected[16..20].copy_from_slice(&[0, 1, 2, 3].map(|rest| 2.0 * sum(4, rest)));
    (expected[20], expected[22]) = (1.5, terms[0] + terms[1]);
    for got in outcomes(&compute(declarations, body), &start) {
        assert_eq!(bits(&got), bits(&expected));
    }
}

/// Sums each workgroup's terms, and its odd terms.
pub fn on_shared_memory() -> String {
    let declarations = "layout(binding = 1) buffer Data { float totals[]; };
        shared float total; shared vec2 halves[2];";
    let body = "uint local = gl_LocalInvocationIndex;
        if (local == 0) { total = 0.0; halves = vec2[2](vec2(0.0), vec2(0.0)); }
        barrier(); atomicAdd(total, terms[n]); atomicAdd(halves[local % 2].y, terms[n]); barrier();
        vec2 odd = halves[1];
        if (local == 0) { totals[n / 32] = total; totals[n / 32 + 1] = odd.y; }";
    compute(declarations, body)
}

#[test]
fn no_term_is_lost_in_shared_memory() {
    let sums = |group: &[f32]| [group.iter().sum(), group.iter().skip(1).step_by(2).sum()];
    let expected: Vec<f32> = terms().chunks(GROUP).flat_map(sums).collect();
    for got in outcomes(&on_shared_memory(), &[0.0; 2 * GROUPS]) {
        assert_eq!(bits(&got), bits(&expected));
    }
}

#[test]
fn each_invocation_gets_the_value_that_its_own_sum_replaced() {
    let declarations = "layout(binding = 1) buffer Data { float counter; float seen[]; };";
    let body = "seen[n] = atomicAdd(counter, uintBitsToFloat(1));";
    for got in outcomes(&compute(declarations, body), &[0.0; 1 + GROUPS * GROUP]) {
        let mut tickets = bits(&got);
        tickets.sort_unstable();
        assert_eq!(tickets, Vec::from_iter(0..=(GROUPS * GROUP) as u32));
    }
}

#[test]
fn a_sum_obeys_the_modes() {
    let declarations = "layout(binding = 1) buffer Data { float total; };";
    let module = compile(&compute(declarations, "if (n == 0) atomicAdd(total, terms[0]);"));
    let lax = Options { accuracy: Accuracy::Vulkan, ..Options::default() };
    let cases = [
        (Options::default(), [0x00C0_0000, 0x8080_0000], 0x0040_0000),
        (
            Options { denorm: Some(Denorm::Preserve), ..lax.clone() },
            [0x00C0_0000, 0x8080_0000],
            0x0040_0000,
        ),
        (Options { denorm: Some(Denorm::Flush), ..lax.clone() }, [0x00C0_0000, 0x8080_0000], 0),
        (Options { round: Some(Round::Zero), ..lax }, [0x3F80_0000, 0xB000_0000], 0x3F7F_FFFF),
    ];
    for (options, [start, term], expected) in cases {
        let module = lowered(&module, &options);
        for device in crate::support::every_device() {
            assert_eq!(
                device.run(&module, &[&[term], &[start]], 1).unwrap(),
                [expected],
                "{options:?}"
            );
        }
    }
}

#[test]
fn helper_invocations_leave_the_loop() {
    for (extension, demotion) in [
        ("", ""),
        ("", "if (gl_HelperInvocation) colour.y = 1;"),
        ("#extension GL_EXT_demote_to_helper_invocation : require", "if (total < -1.0) demote;"),
    ] {
        let source = format!(
            "{HEADER}\n{extension}
            layout(binding = 0) buffer Data {{ float total; }};
            layout(location = 0) out uvec4 colour;
            void main() {{ colour = uvec4(0); {demotion} atomicAdd(total, uintBitsToFloat(1)); }}"
        );
        let module = compile_with("frag", &source, &[]);
        for (device, options) in each_strategy(&module, 0) {
            // The quads along two edges of an odd-sized target are partly helpers.
            let module = lowered(&module, &options);
            if demotion.contains("demote") {
                assert_eq!(count(&module, Op::IsHelperInvocationEXT), 1);
                continue;
            }
            let mut canvas = device.prepare_fragment(&module, &[&[0]], [7, 5]).unwrap();
            canvas.draw().unwrap();
            assert_eq!(canvas.read(0), [7 * 5], "{:?}", device.driver);
        }
    }
}

#[test]
fn no_term_is_lost_behind_a_buffer_reference() {
    let declarations = "layout(buffer_reference) buffer Gradient { float sum; };
        layout(binding = 1) buffer Data { float sum; Gradient gradient; };";
    let body = "atomicAdd(gradient.sum, terms[n], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);";
    let module = compile_with("comp", &compute(declarations, body), &["--target-env", "vulkan1.2"]);
    for (device, options) in each_strategy(&module, 0) {
        let mut job =
            device.prepare(&lowered(&module, &options), &[&bits(&terms()), &[0; 4]]).unwrap();
        let address = job.address(1).unwrap();
        job.write(1)[2..].copy_from_slice(&[address as u32, (address >> 32) as u32]);
        job.dispatch(GROUPS as u32).unwrap();
        assert_eq!(job.read(1)[0], terms().iter().sum::<f32>().to_bits());
    }
}

#[test]
fn doubles_are_exchanged_as_64_bit_integers() {
    let declarations =
        "layout(binding = 1) buffer Data { double sum; double most; uint64_t count; };";
    let body = "double term = packDouble2x32(uvec2(n, 0)); atomicAdd(sum, term); atomicMax(most, term); atomicAdd(count, 1ul);";
    let module = lowered(&compile(&compute(declarations, body)), &Options::default());
    let text = disassemble(&module);
    assert!(!text.contains("AtomicF") && !text.contains("Float64"), "{text}");
    let device = flushing_devices().iter().find(|device| device.info().features.int64).unwrap();
    let count = (GROUPS * GROUP) as u32;
    let got = device.run(&module, &[&[0], &[0; 6]], GROUPS as u32).unwrap();
    assert_eq!(got, [count * (count - 1) / 2, 0, count - 1, 0, count, 0]);

    // Nothing says that the device has 64-bit atomics.
    let source = compute(declarations, &body.replace("atomicAdd(count, 1ul);", ""));
    let error = lower(&compile(&source), &Options::default()).unwrap_err();
    assert!(error.to_string().contains("Int64Atomics"), "{error}");
}

#[test]
fn the_report_names_the_atomic_and_says_that_the_order_of_sums_is_open() {
    let declarations = "layout(binding = 1) buffer Data { float total; float least; };";
    let source = compute(declarations, "atomicAdd(total, terms[n]); atomicMin(least, terms[n]);");
    let report =
        lower(&compile_with("comp", &source, &["-g"]), &Options::default()).unwrap().report;
    let tallies =
        report.operations.iter().map(|tally| (&*tally.name, tally.treatment, tally.lines.len()));
    let expected = [
        ("OpAtomicFMinEXT", Treatment::Exact, 1),
        ("OpAtomicFAddEXT", Treatment::SubnormalSafe, 1),
    ];
    assert_eq!(Vec::from_iter(tallies), expected);
}
