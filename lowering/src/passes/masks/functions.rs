//! The functions that masks call: one for each kind of [`Mask`] and each type.
//!
//! A call costs about five words, and every driver inlines it.

use rustc_hash::FxHashMap;
use spirv::Op;
use subnormal::format::MIN_NORMAL;
use subnormal::machine::Word;
use subnormal_codegen::Method;
use subnormal_codegen::graph::{self, Graph, Recorder, Value};

use super::need::Mask;
use crate::Error;
use crate::builder::{Around, Builder, Emitter, Held, Kind, Leaf};
use crate::expand::logarithm_under_flush;
use crate::ir::{Function, Module};

#[derive(Default)]
pub(super) struct Functions {
    ids: FxHashMap<(u32, Mask), u32>,
    unwritten: Vec<(u32, Mask, u32)>,
}

impl Mask {
    /// The number of values that its function takes.
    pub fn arity(self) -> usize {
        if self == Self::Plain { 1 } else { 2 }
    }
}

impl Functions {
    /// The function that masks a value of a type.
    pub fn id(&mut self, builder: &mut Builder, type_id: u32, mask: Mask) -> u32 {
        *self.ids.entry((type_id, mask)).or_insert_with(|| {
            let id = builder.fresh();
            self.unwritten.push((type_id, mask, id));
            id
        })
    }

    /// Writes those that are called. That of a vector, matrix or struct calls its members'.
    pub fn write<'m>(
        mut self,
        module: &Module<'m>,
        builder: &mut Builder,
    ) -> Result<Vec<Function<'m>>, Error> {
        let mut functions = Vec::new();
        while let Some((type_id, mask, id)) = self.unwritten.pop() {
            let members = match module.definition(type_id).map(|found| (found.op, found.operands()))
            {
                Some((Some(Op::TypeStruct), members)) => members.iter().take(2).copied().collect(),
                Some((Some(Op::TypeVector | Op::TypeMatrix), &[member, count])) => {
                    vec![member; count as usize]
                }
                _ => Vec::new(),
            };
            let body = |builder: &mut Builder, parameters: &[u32]| {
                if members.is_empty() {
                    return mask_scalar(builder, mask, parameters);
                }
                let mask_member = |(index, member_type)| {
                    let mut call = vec![self.id(builder, member_type, mask)];
                    for &whole in parameters {
                        call.push(builder.value(
                            Op::CompositeExtract,
                            member_type,
                            &[whole, index],
                        ));
                    }
                    builder.value(Op::FunctionCall, member_type, &call)
                };
                let masked: Vec<u32> = (0..).zip(members).map(mask_member).collect();
                builder.value(Op::CompositeConstruct, type_id, &masked)
            };
            functions.push(builder.function(module, id, &[type_id; 3][..=mask.arity()], body)?);
        }
        Ok(functions)
    }
}

fn mask_scalar(builder: &mut Builder, mask: Mask, parameters: &[u32]) -> u32 {
    let method = Method::default();
    let recorder = Recorder::new(Graph::new(method.dialect));
    let [result, operand] = [0, 1].map(|index| {
        let term = recorder.borrow_mut().apply(graph::Op::Input(index), &[]);
        Word(Value::new(&recorder, term))
    });
    let masked = match mask {
        Mask::Plain => result.flushed(),
        Mask::Odd => {
            operand.magnitude().lt(MIN_NORMAL).select(operand.sign_bit(), result.flushed())
        }
        Mask::Logarithm => logarithm_under_flush(operand, result.flushed()),
    };
    let leaves: Vec<_> =
        parameters.iter().map(|&id| Leaf::Held(Held { id, kind: Kind::Float })).collect();
    let graph = recorder.borrow();
    let mut emitter = Emitter::new(builder, graph.nodes(), &leaves, method, Around::default());
    emitter.emit([masked.0.term], false);
    emitter.get(masked.0.term, Kind::Float)
}
