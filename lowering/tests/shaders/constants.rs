//! What the rules table saves where an operand is a constant.

use rspirv::binary::Assemble;
use rspirv::dr::Builder;
use spirv::{Capability, ExecutionMode, ExecutionModel, FunctionControl, StorageClass};
use subnormal_lowering::{Options, lower};

/// The number of instructions in the lowered function of `x OP y`, or of `x OP constant`.
fn lowered_length(compares: bool, constant: Option<f32>) -> usize {
    let mut b = Builder::new();
    b.capability(Capability::Shader);
    b.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
    let (void, float, boolean) = (b.type_void(), b.type_float(32, None), b.type_bool());
    let result_type = if compares { boolean } else { float };
    let variables = [float, float, result_type].map(|ty| {
        let pointer = b.type_pointer(None, StorageClass::Workgroup, ty);
        b.variable(pointer, None, StorageClass::Workgroup, None)
    });
    let signature = b.type_function(void, []);
    let main = b.begin_function(void, None, FunctionControl::NONE, signature).unwrap();
    b.begin_block(None).unwrap();
    let [x, y] = [0, 1].map(|i| b.load(float, None, variables[i], None, []).unwrap());
    let y = constant.map_or(y, |value| b.constant_bit32(float, value.to_bits()));
    let result =
        if compares { b.f_ord_less_than(boolean, None, x, y) } else { b.f_mul(float, None, x, y) };
    b.store(variables[2], result.unwrap(), None, []).unwrap();
    b.ret().unwrap();
    b.end_function().unwrap();
    b.entry_point(ExecutionModel::GLCompute, main, "main", variables);
    b.execution_mode(main, ExecutionMode::LocalSize, [1, 1, 1]);

    let lowered = lower(&b.module().assemble(), &Options::default()).unwrap();
    assert!(lowered.report.changed);
    let module = rspirv::dr::load_words(&lowered.words).unwrap();
    module.functions.iter().map(|function| function.all_inst_iter().count()).sum()
}

#[test]
fn a_constant_operand_gives_shorter_code() {
    for (compares, constant) in [(false, 2.0), (false, 0.3), (true, 0.0), (true, 1.5)] {
        let [special, general] = [Some(constant), None].map(|y| lowered_length(compares, y));
        assert!(special < general, "{constant}: {special} instructions against {general}");
    }
    assert!(lowered_length(false, Some(2.0)) < lowered_length(false, Some(0.3)));
}
