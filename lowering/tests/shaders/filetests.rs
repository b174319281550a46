//! Runs each file of `lowering/filetests` on every test device. Its README has the format.

use std::fs;
use std::path::Path;

use subnormal_lowering::{Options, Strategy};
use subnormal_testkit::compile;

use crate::modes::before;
use crate::support::{GROUP, assert_exact, every_device, first_difference, lowered, run, shader};

struct Filetest {
    module: Vec<u32>,
    options: Options,
    rows: Vec<[f32; 3]>,
    expected: Vec<f32>,
}

impl Filetest {
    fn parse(text: &str) -> Self {
        let lines = |key| text.lines().filter_map(move |line| line.strip_prefix(key));
        let mut options = Options::default();
        for setting in lines("// options:").flat_map(str::split_whitespace) {
            let (name, value) = setting.split_once('=').expect("NAME=VALUE");
            match name {
                "denorm" => options.denorm = serde_json::from_value(value.into()).unwrap(),
                "round" => options.round = serde_json::from_value(value.into()).unwrap(),
                "accuracy" => options.accuracy = serde_json::from_value(value.into()).unwrap(),
                _ => panic!("{name} is not an option"),
            }
        }
        let floats = |text: &str| -> Vec<f32> {
            let bits = text.split_whitespace().map(|word| u32::from_str_radix(word, 16).unwrap());
            bits.map(f32::from_bits).collect()
        };
        // Each case fills a workgroup, so that no neighbour decides which way its guards go.
        let (mut rows, mut expected) = (Vec::new(), Vec::new());
        for case in lines("// run:") {
            let (inputs, outputs) = case.split_once("->").expect("INPUTS -> OUTPUTS");
            rows.extend([<[f32; 3]>::try_from(floats(inputs)).expect("three inputs"); GROUP]);
            expected.extend(floats(outputs).repeat(GROUP));
        }
        let source = before(&shader(3, "test(X(0), X(1), X(2));"), "void main", text);
        Self { module: compile(&source), options, rows, expected }
    }

    fn run(&self, name: &Path) {
        let Self { module, rows, expected, .. } = self;
        let is_wrong = |device| {
            first_difference(&run(device, module, rows, expected.len()), expected).is_some()
        };
        assert!(every_device().any(is_wrong), "{name:?} is right without lowering");
        let portable = lowered(module, &self.options);
        for device in every_device() {
            assert_exact(device, &portable, rows, expected, &name);
            let probed = (Some(device.profile().target), None);
            for (target, strategy) in [probed, (device.target(), Some(Strategy::Guarded))] {
                let options = Options { target, strategy, ..self.options.clone() };
                assert_exact(device, &lowered(module, &options), rows, expected, &(name, options));
            }
        }
    }
}

#[test]
fn every_file_gives_its_bits_on_every_device() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/filetests")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "glsl"));
    assert!(!files.is_empty());
    for path in files {
        Filetest::parse(&fs::read_to_string(&path).unwrap()).run(&path);
    }
}
