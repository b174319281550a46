//! The claims about binary16 and binary64.
//!
//! Each is about the code of a whole region that has one instruction, from the words of its
//! operands on. Unlike those about binary32, they fix the bits of a NaN too.

mod theory;

use subnormal::format::Format;
use subnormal::machine::{Pair, Word};
use subnormal::routines::Integer;
use subnormal::{Env, Rounding};
use subnormal_codegen::graph::{Bits, Graph, Op, Recorder, Value};
use subnormal_codegen::{self as codegen, Method, Part, Path, RegionCompiler, Template};

use super::claims::{INTEGRAL, NEAREST, SHADER, env};
use super::{Claim, Effort, Statement};
use crate::cpu::recorded::Code;
use crate::oracle::environment::{self, ROUNDINGS};
use crate::oracle::operation::{Operation, Type};

/// What a shader's instruction does, in one format or between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Computes {
    Within(Format, codegen::Operation),
    Conversion(Format, Format),
}

/// That some code of another format than binary32 gives the standard's result wherever it holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Routine {
    /// The operation of `subnormal eval` that explains a case.
    pub operation: Operation,
    /// The rounding mode.
    pub rounding: Rounding,
    /// Whether subnormal operands and results become zeros.
    pub flush: bool,
    /// The code. Its inputs are the operands' words, the low ones first.
    pub template: Template,
    computes: Computes,
}

/// Operations by their names, and the codes, the modes and the effort of their claims.
type Row = (&'static str, &'static [Code], &'static [Rounding], Effort);

const TABLE: &[Row] = {
    use Effort::*;
    const FULL: &[Code] = &[Code::INTEGER_VULKAN];
    const BOTH: &[Code] = &[Code::INTEGER_VULKAN, Code::QUICK];
    const TRUNCATING: &[Rounding] = &[Rounding::TowardZero];
    &[
        (
            "f16_minimumNumber f16_maximumNumber f64_minimumNumber f64_maximumNumber",
            FULL,
            NEAREST,
            Quick,
        ),
        ("f16_to_f64 f32_to_f64", FULL, NEAREST, Quick),
        ("f64_to_f16", FULL, SHADER, Quick),
        ("f64_compare_quiet", FULL, NEAREST, Quick),
        ("f16_compare_quiet", FULL, NEAREST, Long),
        ("f16_roundToInt f64_roundToInt", FULL, INTEGRAL, Long),
        ("f16_to_i32 f16_to_ui32 f16_to_i64 f16_to_ui64", FULL, TRUNCATING, Long),
        ("f64_to_i32 f64_to_ui32 f64_to_i64 f64_to_ui64", FULL, TRUNCATING, Long),
        ("i32_to_f16 ui32_to_f16 i64_to_f16 ui64_to_f16", FULL, SHADER, Long),
        ("i32_to_f64 ui32_to_f64 i64_to_f64 ui64_to_f64", FULL, SHADER, Long),
        ("f16_sqrt f16_add f16_sub f16_mul f16_div", BOTH, SHADER, Open),
        ("f64_mul", &[Code::QUICK], SHADER, Long),
        ("f64_mul", FULL, SHADER, Open),
        ("f64_add f64_sub", BOTH, SHADER, Open),
        ("f16_mulAdd", BOTH, SHADER, Open),
    ]
};

fn operations(names: &'static str) -> impl Iterator<Item = Operation> {
    names.split(' ').map(|name| Operation::named(name).expect("an operation's name"))
}

/// The names of the operations that have claims.
pub(super) fn topics() -> impl Iterator<Item = &'static str> {
    TABLE.iter().flat_map(|row| row.0.split(' '))
}

pub(super) fn claims() -> Vec<Claim> {
    let mut claims = Vec::new();
    for &(names, codes, roundings, effort) in TABLE {
        for operation in operations(names) {
            // No integer is tiny, and the pass flushes the binary16 side of a conversion apart.
            let name = operation.name();
            let has_flush = !name.contains("_to_") || name == "f32_to_f64";
            let flushes = [false, true].into_iter().filter(|&flush| has_flush || !flush);
            for env in flushes.flat_map(|flush| roundings.iter().map(move |&mode| env(mode, flush)))
            {
                for (detail, computes) in forms(operation, env.rounding) {
                    claims.extend(codes.iter().map(|&code| {
                        let flushing = if env.flush_inputs { " --flush" } else { "" };
                        let template = record(operation, computes, env, code);
                        Claim {
                            title: format!("{name}{detail}{flushing}: {}", code.name),
                            code: Some(code),
                            effort,
                            statement: Statement::OtherFormat(Routine {
                                operation,
                                rounding: env.rounding,
                                flush: env.flush_inputs,
                                template,
                                computes,
                            }),
                        }
                    }));
                }
            }
        }
    }
    claims
}

fn format_of(of: Type) -> Option<Format> {
    let known =
        [(Type::F16, Format::HALF), (Type::F32, Format::SINGLE), (Type::F64, Format::DOUBLE)];
    known.into_iter().find(|&(known, _)| known == of).map(|(_, format)| format)
}

/// What an operation computes, with the words for it in a title. A comparison has twelve forms.
fn forms(operation: Operation, rounding: Rounding) -> Vec<(String, Computes)> {
    use codegen::Operation::*;
    let (from, to) = (operation.operands()[0], operation.results()[0]);
    let integer = |of: Type| Integer { bits: of.width(), signed: matches!(of, Type::Signed(_)) };
    let computes = match (format_of(from), format_of(to), &operation.name()[4..]) {
        (Some(format), _, "compare_quiet") => {
            let form = |(op, relation)| {
                (format!(" Op{op:?}"), Computes::Within(format, Compare(relation)))
            };
            return subnormal_lowering::COMPARISONS.map(form).into();
        }
        (Some(from), Some(to), _) if from != to => Computes::Conversion(from, to),
        (Some(format), None, _) => {
            Computes::Within(format, ToInteger(integer(to), rounding, Part::Low))
        }
        (None, format, _) => {
            Computes::Within(format.expect("a float"), FromInteger(integer(from), rounding))
        }
        (Some(format), Some(_), name) => {
            let named = [
                ("add", Add),
                ("sub", Sub),
                ("mul", Mul),
                ("mulAdd", Fma),
                ("div", Div),
                ("sqrt", Sqrt),
                ("minimumNumber", Min),
                ("maximumNumber", Max),
                ("roundToInt", Integral(rounding)),
            ];
            Computes::Within(
                format,
                named.into_iter().find(|&(known, _)| known == name).expect("a known name").1,
            )
        }
    };
    let mode = format!(" --round {}", environment::name(&ROUNDINGS, rounding));
    vec![(if operation.rounds() { mode } else { String::new() }, computes)]
}

fn words_in(of: Type) -> usize {
    of.width().div_ceil(u32::BITS) as usize
}

/// Expands an instruction as the pass does, and compiles it.
fn record(operation: Operation, computes: Computes, env: Env, code: Code) -> Template {
    use codegen::Operation::*;
    let mut method = code.method(env);
    let region = Recorder::new(Graph::new(method.dialect));
    let count: usize = operation.operands().iter().copied().map(words_in).sum();
    let input = |index| {
        let term = region.borrow_mut().apply(Op::Input(index), &[]);
        Word(Value::new(&region, term))
    };
    let words: Vec<Bits> = (0..count as u32).map(input).collect();
    let result = match computes {
        Computes::Within(format, within) => {
            method = Method { format, ..method };
            let is_paired = operation.operands()[0] == Type::F64;
            let operands = if is_paired {
                words.chunks(2).map(|pair| join([pair[0], pair[1]])).collect()
            } else {
                words
            };
            match within {
                ToInteger(to @ Integer { bits: 64, .. }, rounding, _) => {
                    join(Part::BOTH.map(|part| routine(ToInteger(to, rounding, part), &operands)))
                }
                _ => routine(within, &operands),
            }
        }
        Computes::Conversion(Format::DOUBLE, to) => {
            routine(Narrow(to, env.rounding), &[routine(FromDouble(Rounding::Odd), &words)])
        }
        Computes::Conversion(from, _) => {
            let single =
                if from == Format::SINGLE { words[0] } else { routine(Widen(from), &words) };
            join(Part::BOTH.map(|part| routine(ToDouble(part), &[single])))
        }
    };
    let (path, mut graph) =
        (if code == Code::QUICK { Path::Quick } else { Path::Exact }, Graph::new(method.dialect));
    let compiled = RegionCompiler::new(usize::MAX).compile(
        &region.borrow(),
        &[result.0.term],
        method,
        path,
        &mut graph,
    );
    Template::extract(&graph, compiled.values[0], compiled.holds)
}

fn routine<'g>(operation: codegen::Operation, operands: &[Bits<'g>]) -> Bits<'g> {
    let operands = Vec::from_iter(operands.iter().map(|word| word.0));
    Word(Value::apply(Op::Routine(operation), &operands))
}

fn join([low, high]: [Bits<'_>; 2]) -> Bits<'_> {
    Value::join(Pair { high, low }, low)
}
