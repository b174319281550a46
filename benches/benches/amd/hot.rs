//! Counting the instructions that run when no guard fails.
//!
//! In the assembly, a guard looks like any other branch. So the module is compiled once more, with
//! each result of an exact path replaced by a constant. The exact paths are then dead code, and all
//! that is left of them is instructions that name that constant.

use std::collections::HashMap;

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Instruction, Operand};
use rspirv::spirv::{Op, SelectionControl, Word};

/// A normal float that no shader has.
const MARK: u32 = 0x5EED_5EED;

/// A constant of a scalar or vector type, with the mark in each of its words.
fn marked(builder: &mut Builder, ty: Word) -> Word {
    let mut globals = builder.module_ref().types_global_values.iter();
    let definition = globals.find(|global| global.result_id == Some(ty)).expect("a type").clone();
    match definition.operands[..] {
        [Operand::IdRef(component), Operand::LiteralBit32(count)] => {
            let component = marked(builder, component);
            builder.constant_composite(ty, vec![component; count as usize])
        }
        [Operand::LiteralBit32(64), ..] => {
            builder.constant_bit64(ty, u64::from(MARK) * (1 << 32 | 1))
        }
        [Operand::LiteralBit32(32), ..] => builder.constant_bit32(ty, MARK),
        _ => builder.constant_null(ty),
    }
}

/// The module with the mark in place of what its exact paths compute.
pub fn without_exact_paths(original: &[u32], module: &[u32]) -> Vec<u32> {
    const BOUND: usize = 3;
    let mut parsed = rspirv::dr::load_words(module).expect("a valid module");
    let mut functions = std::mem::take(&mut parsed.functions);
    let mut builder = Builder::new_from_module(parsed);
    // For each guard's merge block, the block that its fast path comes from.
    let mut heads = HashMap::new();
    for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
        let label = block.label_id().expect("a labelled block");
        for Instruction { class, result_type, operands, .. } in &mut block.instructions {
            match (class.opcode, &mut operands[..]) {
                (
                    Op::SelectionMerge,
                    [Operand::IdRef(merge), Operand::SelectionControl(control)],
                ) if *merge >= original[BOUND] && *control == SelectionControl::DONT_FLATTEN => {
                    heads.insert(*merge, Operand::IdRef(label));
                }
                (Op::Phi, incoming) if heads.contains_key(&label) => {
                    for [value, parent] in incoming.as_chunks_mut().0 {
                        if *parent != heads[&label] {
                            *value = Operand::IdRef(marked(
                                &mut builder,
                                result_type.expect("a phi's type"),
                            ));
                        }
                    }
                }
                _ => {}
            }
        }
    }
    rspirv::dr::Module { functions, ..builder.module() }.assemble()
}

/// The vector ALU instructions of a listing, but for those that stand for an exact path.
pub fn vector_instructions(assembly: &str) -> usize {
    let mark = format!("{MARK:#x}");
    assembly
        .lines()
        .filter(|line| line.trim_start().starts_with("v_") && !line.contains(&mark))
        .count()
}
