//! Each operation against the exact reference, on aimed cases.
//!
//! The settings are dealt out among the operations. `SUBNORMAL_CASES=N` instead runs N cases of each
//! one to nearest, on every device that flushes.

use spirv::ExecutionMode::{DenormFlushToZero, RoundingModeRTZ};
use spirv::Op;
use subnormal::{Env, Rounding};
use subnormal_conformance::oracle::cases::Cases;
use subnormal_conformance::oracle::operation::{Operands, Operation, Type};
use subnormal_conformance::oracle::reference;
use subnormal_lowering::Options;
use subnormal_testkit::{Driver, TestDevice};

use super::{assert_exact, names, runs, settings, shader, with_modes};
use crate::support::{GROUP, instructions};

/// The most cases that go in one dispatch.
const CHUNK: usize = 4_000_000;

/// An operation's name after its format, the rounding that it always has, and its GLSL.
const ARITHMETIC: &[(&str, Option<Rounding>, &str)] = &[
    ("add", None, "put(a + b);"),
    ("sub", None, "put(a - b);"),
    ("mul", None, "put(a * b);"),
    ("mulAdd", None, "put(fma(a, b, c));"),
    ("div", None, "put(a / b);"),
    ("sqrt", None, "put(sqrt(a));"),
    // GLSL has no `OpFRem`, so that is patched in.
    ("fmod", None, "put(mod(a, b));"),
    ("neg", None, "put(-a);"),
    ("abs", None, "put(abs(a));"),
    ("sign", None, "put(sign(a));"),
    ("saturate", None, "put(clamp(a, T(0), T(1)));"),
    ("minimumNumber", None, "put(min(a, b));"),
    ("maximumNumber", None, "put(max(a, b));"),
    ("eq", None, "put(a == b);"),
    ("lt", None, "put(a < b);"),
    ("le", None, "put(b >= a);"),
    ("scalbn", None, "put(ldexp(a, b));"),
    ("frexp", None, "int power; put(frexp(a, power)); put(power);"),
    ("modf", None, "T whole; put(modf(a, whole)); put(whole);"),
    ("roundToInt", Some(Rounding::NearestEven), "put(roundEven(a));"),
    ("roundToInt", Some(Rounding::TowardZero), "put(trunc(a));"),
    ("roundToInt", Some(Rounding::Down), "put(floor(a));"),
    ("roundToInt", Some(Rounding::Up), "put(ceil(a));"),
];

const INTEGERS: [Type; 4] =
    [Type::Signed(32), Type::Unsigned(32), Type::Signed(64), Type::Unsigned(64)];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Nearest,
    Zero,
    Flush,
}

struct Row {
    operation: Operation,
    rounding: Option<Rounding>,
    body: String,
}

fn rows(format: Type) -> Vec<Row> {
    let short = names(format).0;
    let named = |name: String| Operation::named(&name).unwrap_or_else(|| panic!("no {name}"));
    let own = ARITHMETIC.iter().map(|&(name, rounding, body)| Row {
        operation: named(format!("{short}_{name}")),
        rounding,
        body: body.replace('T', names(format).1),
    });
    let others =
        [Type::F16, Type::F32].into_iter().filter(|&other| other != format).chain(INTEGERS);
    let conversions =
        others.flat_map(|other| [(format, other), (other, format)]).map(|(from, to)| Row {
            operation: named(format!("{}_to_{}", names(from).0, names(to).0).replace('u', "ui")),
            rounding: INTEGERS.contains(&to).then_some(Rounding::TowardZero),
            body: format!("put({}(a));", names(to).1),
        });
    own.chain(conversions).collect()
}

impl Row {
    fn module(&self) -> Vec<u32> {
        let operands = self.operation.operands().iter().zip(["a", "b", "c"]).enumerate();
        let declare =
            |(index, (&of, name))| format!("{} {name} = {}({index});", names(of).1, names(of).0);
        let mut module = shader(3, &(operands.map(declare).collect::<String>() + &self.body));
        let modulo =
            instructions(&module).find(|&(_, op, _)| op == Op::FMod).map(|(offset, ..)| offset);
        if let Some(offset) = modulo {
            module[offset] = module[offset] & !0xFFFF | Op::FRem as u32;
        }
        module
    }

    /// Whether the reference's answer in a mode differs from the usual one, and is a shader's too.
    /// A CPU does not flush in a change of sign, nor the binary16 side of a conversion.
    fn is_tested_in(&self, mode: Mode) -> bool {
        let name = self.operation.name();
        match mode {
            Mode::Nearest => true,
            Mode::Zero => self.rounding.is_none() && self.operation.rounds(),
            Mode::Flush => {
                !["_neg", "_abs", "f16_to", "to_f16"].iter().any(|part| name.contains(part))
            }
        }
    }

    fn test<'s>(
        &self,
        mode: Mode,
        module: &[u32],
        settings: impl Iterator<Item = &'s (&'static TestDevice, Options)>,
        cases: impl Iterator<Item = Operands>,
    ) {
        let cases = Vec::from_iter(cases);
        let (expected, context) =
            (self.expected(mode, &cases), format!("{} {mode:?}", self.operation.name()));
        settings.for_each(|setting| assert_exact(setting, module, &cases, &expected, &context));
    }

    /// Between them the devices cover native code, the quick runs and the full routines.
    fn test_at_length(&self, count: usize) {
        let module = self.module();
        let is_chosen = |(device, options): &(&TestDevice, Options)| match device.driver {
            Driver::FlushingSystemLavapipe => *options == settings(device)[0],
            Driver::CondaLavapipe | Driver::SwiftShader => *options == settings(device)[1],
            Driver::SystemLavapipe => false,
        };
        let mut chosen = Vec::from_iter(runs(&module).into_iter().filter(is_chosen));
        chosen.dedup_by_key(|(device, _)| device.driver);
        let mut cases = Cases::new(self.operation, 0);
        for start in (0..count).step_by(CHUNK) {
            let length = (count - start).min(CHUNK).next_multiple_of(GROUP);
            self.test(Mode::Nearest, &module, chosen.iter(), cases.by_ref().take(length));
        }
        println!("{}: {count} cases on {} devices", self.operation.name(), chosen.len());
    }

    fn expected(&self, mode: Mode, cases: &[Operands]) -> Vec<u64> {
        let flush = mode == Mode::Flush;
        let usual = if mode == Mode::Zero { Rounding::TowardZero } else { Rounding::NearestEven };
        let rounding = self.rounding.unwrap_or(usual);
        let env = Env {
            rounding,
            flush_inputs: flush,
            flush_outputs: flush,
            flush_half: flush,
            ..Env::default()
        };
        let results = |&case| {
            let answer = reference::eval(self.operation, env, case);
            [answer.bits, answer.second].into_iter().take(self.operation.results().len())
        };
        cases.iter().flat_map(results).collect()
    }
}

fn operations_are_exact(format: Type) {
    if let Ok(count) = std::env::var("SUBNORMAL_CASES") {
        return rows(format).iter().for_each(|row| row.test_at_length(count.parse().unwrap()));
    }
    let mut turn = 0;
    for (index, row) in rows(format).iter().enumerate() {
        let plain = row.module();
        let all = runs(&plain);
        for (mode, declared) in [
            (Mode::Nearest, None),
            (Mode::Zero, Some(RoundingModeRTZ)),
            (Mode::Flush, Some(DenormFlushToZero)),
        ] {
            if !row.is_tested_in(mode) {
                continue;
            }
            let modes =
                declared.into_iter().flat_map(|mode| [16, 32, 64].map(|width| (mode, width)));
            let module = with_modes(&plain, &Vec::from_iter(modes));
            turn += 1;
            // The six operations that have fast paths take every setting of the first device.
            let firsts = if index < 6 && mode == Mode::Nearest { 5 } else { 0 };
            let chosen = all.iter().take(firsts).chain([&all[turn % all.len()]]);
            row.test(mode, &module, chosen, Cases::new(row.operation, turn as u64).take(1 << 14));
        }
    }
}

#[test]
fn every_operation_of_binary64() {
    operations_are_exact(Type::F64);
}

#[test]
fn every_operation_of_binary16() {
    operations_are_exact(Type::F16);
}
