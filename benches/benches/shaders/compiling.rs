//! The cost of lowering: in the pass, and in the driver's compiler afterwards.

use std::cell::LazyCell;
use std::fmt::Write;

use rspirv::binary::Assemble;
use subnormal_benches::{Ratio, Row, Table};
use subnormal_conformance::oracle::cases::Rng;
use subnormal_lowering::Options;
use subnormal_testkit::{compile, optimize};

use crate::whole::WORKLOADS;
use crate::{device, lowered, strategies, targeted};

/// A straight-line shader of `operations` sums and products on four variables, all of them used.
fn generated(operations: usize) -> Vec<u32> {
    let mut source = String::from(
        "#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Data { vec4 data[]; };
        void main() {
            vec4 inputs = data[gl_GlobalInvocationID.x];
            precise float x = inputs.x, y = inputs.y, z = inputs.z, w = inputs.w;\n",
    );
    let (mut rng, names) = (Rng::new(1), ["x", "y", "z", "w"]);
    for step in 0..operations {
        let (name, other) = (names[step % 4], names[(step + 1 + rng.below(3) as usize) % 4]);
        match rng.below(6) {
            0 | 1 => writeln!(source, "{name} *= inputs.{other};"),
            2 => writeln!(source, "{name} *= 0.{};", rng.between(101, 999)),
            3 => writeln!(source, "{name} -= {other};"),
            _ => writeln!(source, "{name} += {other};"),
        }
        .expect("a string takes any text");
    }
    compile(&(source + "data[gl_GlobalInvocationID.x] = vec4(x, y, z, w); }"))
}

/// Lowering, making the pipeline and one dispatch, with the driver's shader cache off.
pub fn first_dispatch() {
    let mut table = Table::new("Time to the first dispatch", Ratio::Multiple);
    let module = &LazyCell::new(|| optimize(&generated(200)));
    let Some(mut row) = table.row("compile/200-operations", 1) else { return };
    let dispatch =
        |module: &[u32]| device().run(module, &[&[1f32.to_bits(); 64 * 4]], 1).expect("a dispatch");
    row = row.peer("native", move || dispatch(module));
    for (name, options) in [("automatic", targeted(None))].into_iter().chain(strategies()) {
        row = row.ours(name, move || dispatch(&lowered(module, &options)));
    }
    row.run();
}

fn beside_rspirv(row: Row, module: &[u32], options: &Options) {
    let output = lowered(module, options);
    let reassemble =
        || rspirv::dr::load_words(&output).expect("rspirv reads the output").assemble();
    row.peer("rspirv", reassemble).ours("pass", || lowered(module, options)).run();
}

/// The pass, beside rspirv parsing and reassembling the pass's output.
pub fn pass() {
    let settings = [("no-target", Options::default()), ("automatic", targeted(None))];
    let rows = |table: &mut Table, name: &str, elements, make: &dyn Fn() -> Vec<u32>| {
        let module = LazyCell::new(make);
        for (setting, options) in &settings {
            if let Some(row) = table.row(&format!("pass/{name}/{setting}"), elements) {
                beside_rspirv(row, &module, options);
            }
        }
    };
    let mut table = Table::new("The pass, for each module", Ratio::Multiple);
    // The median shader of public sample applications has this many.
    rows(&mut table, "57-operations", 1, &|| generated(57));
    for workload in WORKLOADS.iter().filter(|workload| !workload.name.starts_with("iir-")) {
        rows(&mut table, workload.name, 1, &|| workload.compile());
    }
    let mut table = Table::new("The pass, for each operation", Ratio::Multiple);
    for operations in [100, 1_000, 10_000, 100_000] {
        rows(&mut table, &format!("scale-{operations}"), operations, &|| generated(operations));
    }
}
