//! Each operation against the exact reference, on aimed cases.
//!
//! The settings are dealt out among the operations. `SUBNORMAL_CASES=N` runs N cases of each one to
//! nearest on every device, with no target and for the probed one.

use spirv::ExecutionMode::{DenormFlushToZero, RoundingModeRTZ};
use spirv::Op;
use subnormal::{Env, Rounding};
use subnormal_conformance::oracle::cases::Cases;
use subnormal_conformance::oracle::operation::{Operands, Operation, Type};
use subnormal_conformance::oracle::reference;
use subnormal_testkit::Driver;

use super::{assert_exact, names, runs, settings, shader, with_modes};
use crate::support::instructions;

/// The most cases that go in one dispatch.
const CHUNK: usize = 1 << 20;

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
    let count: Option<usize> =
        std::env::var("SUBNORMAL_CASES").ok().map(|count| count.parse().unwrap());
    let mut turn = 0;
    for (index, row) in rows(format).iter().enumerate() {
        let plain = row.module();
        let all = runs(&plain);
        for mode in [Mode::Nearest, Mode::Zero, Mode::Flush]
            .into_iter()
            .filter(|&mode| row.is_tested_in(mode))
        {
            let declared =
                [(Mode::Zero, RoundingModeRTZ), (Mode::Flush, DenormFlushToZero)].into_iter();
            let declared = declared.filter(|&(known, _)| known == mode);
            let modes = Vec::from_iter(
                declared.flat_map(|(_, mode)| [16, 32, 64].map(|width| (mode, width))),
            );
            let module = with_modes(&plain, &modes);

            let is_long = count.is_some() && mode == Mode::Nearest;
            turn += 1;
            let is_chosen = |place: usize| {
                let (device, options) = &all[place];
                if is_long {
                    return device.driver != Driver::SystemLavapipe
                        && settings(device)[..2].contains(options);
                }
                // The six operations that have fast paths take every setting of the first device.
                place == turn % all.len() || (index < 6 && mode == Mode::Nearest && place < 5)
            };
            let mut stream = Cases::new(row.operation, turn as u64);
            let total = count.filter(|_| is_long).unwrap_or(1 << 14);
            for _ in 0..total.div_ceil(CHUNK) {
                let cases: Vec<Operands> = stream.by_ref().take(total.min(CHUNK)).collect();
                let expected = row.expected(mode, &cases);
                for place in (0..all.len()).filter(|&place| is_chosen(place)) {
                    let context = format!("{} {mode:?}", row.operation.name());
                    assert_exact(&all[place], &module, &cases, &expected, &context);
                }
            }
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
