//! Random regions and chosen formulas by each path, against their operations done one at a time.

use std::sync::Arc;

use fastrand::Rng;

use super::device::{Device, Values};
use super::plans::formulas;
use super::regions::{Sample, number, samples};
use crate::graph::{Graph, Node, Op, Term};
use crate::{Fpu, Method, Operation, Path, Template};
use crate::{RegionCode, RegionCompiler};

fn is_nan(bits: u32) -> bool {
    f32::from_bits(bits).is_nan()
}

/// Whether an operation's result can show a NaN's payload, which is left open.
fn shows_payload(op: Op) -> bool {
    use Operation::*;
    let Some(operation) = op.routine() else { return op != Op::Select };
    matches!(
        operation,
        Ldexp | Narrow(..) | Widen(_) | ToDouble(_) | FromDouble(_) | FromInteger(..)
    )
}

/// Each node's right value, by its integer routine or else its scaled function, with no analysis.
/// `None` if that depends on a NaN's payload.
fn right_values(
    nodes: &[Node],
    routines: &[Option<Arc<Template>>],
    inputs: &[u32],
    device: Device,
) -> Option<Values> {
    let mut values = Values(Vec::new());
    for (node, routine) in nodes.iter().zip(routines) {
        let words = node.args.map(|term| values.of(term));
        if shows_payload(node.op) && words.into_iter().any(is_nan) {
            return None;
        }
        values.0.push(match (routine, node.op.input()) {
            (Some(routine), _) => device.run(&routine.nodes, &words).of(routine.value),
            (None, Some(number)) => inputs[number],
            (None, None) => node.op.evaluate(words).unwrap(),
        });
    }
    Some(values)
}

#[test]
fn exact_code_is_right_and_a_guard_or_screen_passes_only_right_results() {
    let rng = &mut Rng::with_seed(2);
    // For each mode: the cases that passed a guard, passed a screen, and were wrong on the fast path.
    let mut counts = [[0; 3]; 2];
    for Sample { graph, roots, method } in samples(12).chain(formulas()) {
        let mut code = Graph::new(method.dialect);
        let [RegionCode { values, holds, screen }, exact] =
            [Path::Native, Path::Exact].map(|path| {
                RegionCompiler::new(usize::MAX).compile(&graph, &roots, method, path, &mut code)
            });
        let by_integers = Method { fpu: Fpu::Untrusted, fused: false, ..method };
        let routine = |node: &Node| Some(Template::exact(node.op.routine()?, by_integers));
        let routines: Vec<_> = graph.nodes().iter().map(routine).collect();
        let cases = if screen.is_some() { 1000 } else { 100 };
        for device in Device::ALL.into_iter().cycle().take(cases) {
            let inputs = [(); 8].map(|()| number(rng));
            let Some(right) = right_values(graph.nodes(), &routines, &inputs, device) else {
                continue;
            };
            let found = device.run(code.nodes(), &inputs);
            let [is_right, is_exact] = [&values, &exact.values].map(|values| {
                roots.iter().zip(values).all(|(&root, &value)| {
                    let pair = [right.of(root), found.of(value)];
                    pair[0] == pair[1] || pair.into_iter().all(is_nan)
                })
            });
            let [guarded, screened] =
                [holds, screen.unwrap_or(Term::FALSE)].map(|test| found.of(test) != 0);
            assert!(
                is_exact && (is_right || !(guarded || screened)),
                "{inputs:08X?} on {device:?} under {method:?}, in {:X?}",
                graph.nodes()
            );
            let events = [guarded, screened, !is_right];
            for (count, event) in counts[usize::from(method.flush)].iter_mut().zip(events) {
                *count += u32::from(event);
            }
        }
    }
    let [preserve, [guarded, screened, wrong]] = counts;
    let often = preserve.into_iter().chain([guarded, wrong]).all(|count| count > 1000);
    assert!(often && screened == 0, "{counts:?}");
}

#[test]
fn the_regions_have_every_operation_in_each_mode_and_subnormal_constants() {
    for flush in [false, true] {
        let of_mode = samples(1).filter(|sample| sample.method.flush == flush);
        let nodes: Vec<Node> = of_mode.flat_map(|sample| sample.graph.nodes().to_vec()).collect();
        for operation in Operation::all() {
            assert!(nodes.iter().any(|node| node.op.routine() == Some(operation)), "{operation:?}");
        }
        let constants = nodes.iter().flat_map(Node::operands).filter_map(|term| term.constant());
        assert!(constants.filter(|&bits| f32::from_bits(bits).is_subnormal()).count() > 10);
    }
}
