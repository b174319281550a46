//! Whole shaders under the automatic strategy, straight from glslang and after `spirv-opt -O`.

use subnormal_benches::{Ratio, Table};
use subnormal_conformance::oracle::cases::Rng;
use subnormal_lowering::{Accuracy, Options};
use subnormal_testkit::{compile_with, optimize};
use subnormal_vulkan::{Canvas, Job};

use crate::{device, lowered, targeted};

/// A shader and its data.
pub struct Workload {
    pub name: &'static str,
    source: &'static str,
    /// The number of workgroups, or `None` for a fragment shader.
    groups: Option<u32>,
    /// The floats in the input buffer, and the most that the output buffer needs.
    floats: usize,
    /// How many of the inputs are uniform in (-1, 1). The rest are zero.
    signal: usize,
}

impl Workload {
    const SIDE: u32 = 256;

    const fn new(
        name: &'static str,
        source: &'static str,
        groups: Option<u32>,
        floats: usize,
    ) -> Self {
        Self { name, source, groups, floats, signal: floats }
    }

    pub fn compile(&self) -> Vec<u32> {
        compile_with(if self.groups.is_some() { "comp" } else { "frag" }, self.source, &[])
    }

    /// Makes the pipeline and runs as little of it as makes the driver compile it.
    pub fn start(&self, module: &[u32]) {
        let data = vec![0; self.floats];
        match self.groups {
            Some(_) => {
                device().prepare(module, &[&data, &data]).and_then(|mut job| job.dispatch(1))
            }
            None => device()
                .prepare_fragment(module, &[&data], [2; 2])
                .and_then(|mut canvas| canvas.draw()),
        }
        .expect("a pipeline");
    }

    pub fn prepare(&self, module: &[u32]) -> Prepared {
        let mut rng = Rng::new(1);
        let mut inputs: Vec<_> = (0..self.signal)
            .map(|_| (rng.bits(32) as i32 as f32 / -(i32::MIN as f32)).to_bits())
            .collect();
        inputs.resize(self.floats, 0);
        let prepared = match self.groups {
            Some(groups) => device()
                .prepare(module, &[&inputs, &vec![0; self.floats]])
                .map(|job| Prepared::Compute(job, groups)),
            None => device()
                .prepare_fragment(module, &[&inputs], [Self::SIDE; 2])
                .map(Prepared::Fragment),
        };
        prepared.expect("a pipeline")
    }
}

const IIR: Workload =
    Workload::new("iir", include_str!("glsl/iir.comp"), Some(512 / 64), 512 * 1024);

pub const WORKLOADS: [Workload; 12] = [
    Workload::new("nbody", include_str!("glsl/nbody.comp"), Some(1024 / 64), 1024 * 8),
    Workload::new("matmul", include_str!("glsl/matmul.comp"), Some(128 * 128 / 64), 2 * 128 * 128),
    IIR,
    // Sixteen samples of sound, then silence.
    Workload { name: "iir-decaying", signal: 512 * 16, ..IIR },
    Workload { name: "iir-silent", signal: 0, ..IIR },
    Workload::new("softmax", include_str!("glsl/softmax.comp"), Some(1024 / 64), 1024 * 256),
    Workload::new("lit", include_str!("glsl/lit.frag"), None, 4 + 4 * 8),
    Workload::new("convolve", include_str!("glsl/convolve.comp"), Some(4096 / 64), 4096 + 2 * 256),
    Workload::new("march", include_str!("glsl/march.frag"), None, 8),
    Workload::new("noise", include_str!("glsl/noise.frag"), None, 4),
    Workload::new("bounce", include_str!("glsl/bounce.comp"), Some(4096 / 64), 4096 * 4),
    Workload::new("skin", include_str!("glsl/skin.comp"), Some(16384 / 64), 5 * 16 + 16384 * 12),
];

/// A pipeline with its data.
pub enum Prepared {
    Compute(Job<'static>, u32),
    Fragment(Canvas<'static>),
}

impl Prepared {
    pub fn run(&mut self) {
        match self {
            Self::Compute(job, groups) => job.dispatch(*groups),
            Self::Fragment(canvas) => canvas.draw(),
        }
        .expect("a submission");
    }

    fn results(&mut self) -> Vec<f32> {
        self.run();
        let words = match self {
            Self::Compute(job, _) => job.read(1),
            Self::Fragment(canvas) => canvas.pixels().as_flattened(),
        };
        words.iter().copied().map(f32::from_bits).collect()
    }
}

/// Turns glslang's output into the module that is timed.
type Form = fn(&[u32]) -> Vec<u32>;

/// Straight from glslang, and after `spirv-opt -O`.
pub const FORMS: [(&str, Form); 2] = [("raw", <[u32]>::to_vec), ("optimized", optimize)];

pub fn run() {
    let mut table = Table::new("Whole shaders, for each dispatch", Ratio::Multiple);
    for workload in &WORKLOADS {
        for (form, prepare) in FORMS {
            let Some(mut row) = table.row(&format!("shader/{}/{form}", workload.name), 1) else {
                continue;
            };
            let module = prepare(&workload.compile());
            let mut native = workload.prepare(&module);
            let approximate = native.results();
            row = row.peer("native", move || native.run());
            for (name, accuracy) in
                [("vulkan accuracy", Accuracy::Vulkan), ("exact", Accuracy::Exact)]
            {
                let mut ours =
                    workload.prepare(&lowered(&module, &Options { accuracy, ..targeted(None) }));
                let is_close = |(a, b): (f32, &f32)| (a - b).abs() <= 1e-3 * (1.0 + b.abs());
                assert!(
                    ours.results().into_iter().zip(&approximate).all(is_close),
                    "{} is far from native",
                    workload.name
                );
                row = row.ours(name, move || ours.run());
            }
            row.run();
        }
    }
}
