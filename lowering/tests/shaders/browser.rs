//! The default output, translated by naga, in headless Chromium's WebGPU.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};

use subnormal_lowering::Options;
use subnormal_testkit::compile;

use crate::support::{GROUP, first_difference, lowered, rows, shader};
use crate::translators::to_wgsl;

/// Chromium runs WebGPU on its own SwiftShader, and keeps off the network.
const SWITCHES: &str = "--headless --enable-unsafe-webgpu --use-webgpu-adapter=swiftshader
    --enable-logging=stderr --no-first-run --disable-quic --disable-sync
    --disable-background-networking --disable-component-update";

/// Runs some jobs, which webgpu.html describes, and gives each one's output.
pub fn run_in_browser<const N: usize>(jobs: [serde_json::Value; N]) -> [Vec<u32>; N] {
    let (folder, jobs) = (tempfile::tempdir().unwrap(), serde_json::Value::from_iter(jobs));
    let page = folder.path().join("webgpu.html");
    fs::write(&page, include_str!("webgpu.html")).unwrap();
    fs::write(folder.path().join("jobs.js"), format!("const JOBS = {jobs};")).unwrap();

    // `timeout` ends a browser that hangs. Chromium will not start as root with its sandbox.
    let is_root = page.metadata().unwrap().uid() == 0;
    let mut browser = Command::new("timeout")
        .args(["300", "chromium"])
        .args(SWITCHES.split_whitespace().chain(is_root.then_some("--no-sandbox")))
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .arg(&page)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut log = String::new();
    let outcome = BufReader::new(browser.stderr.take().unwrap()).lines().find_map(|line| {
        log += line.as_ref().unwrap();
        Some(line.unwrap().split_once("outcome<")?.1.rsplit_once('>')?.0.to_owned())
    });
    Command::new("kill").arg(browser.id().to_string()).status().unwrap();
    browser.wait().unwrap();
    let outcome = outcome.unwrap_or_else(|| panic!("install chromium, or run scripts/test: {log}"));
    let outputs: Vec<Vec<u32>> = serde_json::from_str(&outcome).unwrap_or_else(|_| panic!("{log}"));
    outputs.try_into().unwrap()
}

#[test]
fn a_long_loop_and_each_basic_operation_are_exact_in_webgpu() {
    let body = "float a = X(0), b = X(1), c = X(2);
        put(a + b); put(a * b); put(a / b); put(fma(a, b, c)); put(sqrt(a)); put(a < b ? a : c);
        vec3 v = V3(0);
        for (int t = 0; t < 64; t++) v = normalize(normalize(v) * v + v) * v + v;
        put(v);";
    let normalize = |v: [f32; 3]| v.map(|x| x / (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]).sqrt());
    let scale_and_add = |by: [f32; 3], v: [f32; 3]| [0, 1, 2].map(|k| by[k] * v[k] + v[k]);
    let formula = |&[a, b, c]: &[f32; 3]| {
        let turn = |v, _| scale_and_add(normalize(scale_and_add(normalize(v), v)), v);
        let basic = [a + b, a * b, a / b, a.mul_add(b, c), a.sqrt(), if a < b { a } else { c }];
        [&basic[..], &(0..64).fold([a, b, c], turn)].concat()
    };
    let (module, rows) = (compile(&shader(3, body)), rows::<3>(11, 1024));
    let expected: Vec<f32> = rows.iter().flat_map(formula).collect();
    let inputs: Vec<u32> = rows.as_flattened().iter().map(|x| x.to_bits()).collect();
    let jobs = [module.clone(), lowered(&module, &Options::default())].map(|module| {
        let (outputs, groups) = (expected.len(), rows.len() / GROUP);
        serde_json::json!({ "source": to_wgsl(&module), "inputs": inputs, "outputs": outputs, "groups": groups })
    });
    let [native, ours] =
        run_in_browser(jobs).map(|words| Vec::from_iter(words.into_iter().map(f32::from_bits)));
    assert!(first_difference(&native, &expected).is_some(), "right without lowering");
    assert_eq!(first_difference(&ours, &expected), None);
}
