//! Promoting local variables. The filetests named `locals-*` check the results.

use spirv::Op;
use subnormal_lowering::{Options, lower};
use subnormal_testkit::{compile, compile_with, disassemble};

use crate::support::{PRELUDE, count, guarded, lowered};

fn with_body(body: &str) -> String {
    format!("#version 450\n{PRELUDE}\nvoid main() {{ {body} }}")
}

#[test]
fn only_the_results_that_leave_a_region_get_phis() {
    let source =
        with_body("float x = inputs[0] * inputs[1], y = x * x, z = y + x; outputs[0] = z;");
    let output = lowered(&compile(&source), &guarded());
    assert_eq!(count(&output, Op::Store), 1);
    assert_eq!(count(&output, Op::Phi), count(&output, Op::SelectionMerge));
    assert!(disassemble(&output).contains("OpName %y \"y\""));
}

#[test]
fn variables_stay_where_debug_information_names_them_or_no_guard_gains() {
    let source = with_body("float x = inputs[0] * inputs[1]; outputs[0] = x * x;");
    assert_eq!(
        count(&lowered(&compile_with("comp", &source, &["-gVS"]), &guarded()), Op::Store),
        2
    );
    assert_eq!(count(&lowered(&compile(&source), &Options::default()), Op::Store), 2);
}

#[test]
fn a_variable_needs_no_phi_across_branches_that_leave_it_alone() {
    let branches = "if (inputs.length() > 3) { for (;;) { if (inputs.length() > 5) break; } }";
    let source = with_body(&format!("float x = inputs[0]; {branches} outputs[0] = x + 1.0;"));
    let output = lowered(&compile(&source), &guarded());
    assert_eq!([Op::Store, Op::Phi].map(|op| count(&output, op)), [1, 0]);
}

#[test]
fn many_variables_across_many_blocks_stay_in_memory() {
    const COUNT: usize = 400;
    let each = |line: &dyn Fn(usize) -> String| (0..COUNT).map(line).collect::<String>();
    let source = with_body(
        &[
            each(&|n| format!("float x{n} = inputs[{n}];")),
            each(&|n| format!("if (inputs.length() == {n}) return;")),
            each(&|n| format!("outputs[{n}] = x{n} + 1.0;")),
        ]
        .concat(),
    );
    let output = lower(&compile(&source), &guarded()).unwrap().words;
    assert_eq!(count(&output, Op::Store), 2 * COUNT);
}
