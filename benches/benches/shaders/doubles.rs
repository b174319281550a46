//! Binary64 kernels beside the device's own doubles.

use subnormal_benches::{Ratio, Table};
use subnormal_conformance::oracle::cases::Rng;
use subnormal_lowering::{Options, Target};
use subnormal_testkit::{compile_with, optimize};

use crate::kernels::normal;
use crate::{device, lowered};

const INVOCATIONS: usize = 8192;
const GROUPS: u32 = INVOCATIONS as u32 / 64;
/// How often an invocation evaluates its expression.
const REPEATS: usize = 64;

pub fn run() {
    let mut table = Table::new("Doubles, for each evaluation", Ratio::Multiple);
    for kernel in ["BLOCK", "DIV", "SQRT", "FMA", "NBODY"] {
        let Some(row) = table.row(&format!("doubles/{kernel}"), INVOCATIONS * REPEATS) else {
            continue;
        };
        let source = include_str!("glsl/doubles.comp");
        let module = optimize(&compile_with("comp", source, &[&format!("-D{kernel}")]));
        let mut rng = Rng::new(1);
        let inputs = Vec::from_iter(
            (0..4 * INVOCATIONS).map(|at| if at % 4 < 3 { normal(&mut rng) } else { 0 }),
        );
        let prepare = |module: &[u32]| {
            device().prepare(module, &[&inputs, &vec![0; inputs.len()]]).expect("a pipeline")
        };
        let probed = device().profile().target;
        let targets = [
            ("target", Some(probed)),
            ("no doubles", Some(Target { float64: false, ..probed })),
            ("no target", None),
        ];
        let mut ours = targets.map(|(name, target)| {
            (name, prepare(&lowered(&module, &Options { target, ..Options::default() })))
        });

        let mut native = prepare(&module);
        let mut row = row.peer("native", || native.dispatch(GROUPS).expect("a dispatch"));
        for (name, job) in &mut ours {
            row = row.ours(name, || job.dispatch(GROUPS).expect("a dispatch"));
        }
        row.run();
        // Criterion may skip a column.
        let agree = ours.iter().all(|(_, job)| job.read(1) == ours[0].1.read(1));
        assert!(agree || std::env::var_os("CRITERION").is_some(), "the settings disagree");
    }
}
