//! Whole shaders under `--denorm flush` at `vulkan` accuracy: their time, compile time and size.

use subnormal_benches::{Ratio, Table};
use subnormal_lowering::{Accuracy, Denorm, Options};

use crate::whole::{FORMS, WORKLOADS};
use crate::{lowered, targeted};

pub fn run() {
    let probed =
        Options { denorm: Some(Denorm::Flush), accuracy: Accuracy::Vulkan, ..targeted(None) };
    // With no target, every result that could be subnormal is masked.
    let settings =
        [("with a target", probed.clone()), ("no target", Options { target: None, ..probed })];
    let mut table = Table::new("Flushing whole shaders", Ratio::Multiple);
    for workload in &WORKLOADS {
        for (form, prepare) in FORMS {
            let name = |what| format!("flush/{what}/{}/{form}", workload.name);
            let module = &std::cell::LazyCell::new(|| prepare(&workload.compile()));
            if let Some(row) = table.row(&name("run"), 1) {
                let mut native = workload.prepare(module);
                let mut row = row.peer("native", move || native.run());
                for (setting, options) in &settings {
                    let mut ours = workload.prepare(&lowered(module, options));
                    row = row.ours(setting, move || ours.run());
                }
                row.run();
            }
            if let Some(row) = table.row(&name("compile"), 1) {
                let mut row = row.peer("native", || workload.start(module));
                for (setting, options) in &settings {
                    row = row.ours(setting, || workload.start(&lowered(module, options)));
                }
                row.run();
            }
            if let Some(row) = table.row(&name("bytes"), 1) {
                let bytes = |module: &[u32]| size_of_val(module) as f64;
                let ours = settings
                    .iter()
                    .map(|(setting, options)| (*setting, bytes(&lowered(module, options))));
                row.counts(("native", bytes(module)), ours);
            }
        }
    }
}
