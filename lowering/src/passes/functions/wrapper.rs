//! The SPIR-V functions behind a call.
//!
//! ```text
//! vec3 wrapper(vec3 x) {
//!     the fast path of each component
//!     if (any of their tests fails) {
//!         for (each component) {
//!             if (its test fails) result[component] = accurate(x[component]);
//!         }
//!     }
//! }
//! ```
//!
//! A driver copies the accurate path, of some thousand instructions, to each place that calls it. The
//! loop makes that one place for a whole vector. A scalar needs no loop.

use spirv::{LoopControl, Op, SelectionControl};
use subnormal_codegen::Call;

use crate::Error;
use crate::builder::{Around, Builder, Emitter, Held, Kind, Leaf, Word};
use crate::ir::{Function, Module, Shape};
use crate::plan::Branching;

/// A function on scalars or vectors of one type.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Wrapper {
    pub call: Call,
    pub branching: Branching,
    pub type_id: u32,
}

impl Wrapper {
    pub fn shape(&self, module: &Module) -> Shape {
        module.shape(self.type_id).expect("the shape that made it a call")
    }
}

/// The id that goes with a key, which is a fresh one the first time.
fn id_of<K: PartialEq>(known: &mut Vec<(K, u32)>, key: K, builder: &mut Builder) -> u32 {
    known.iter().find(|(other, _)| *other == key).map(|&(_, id)| id).unwrap_or_else(|| {
        known.push((key, builder.fresh()));
        known[known.len() - 1].1
    })
}

/// The wrappers that are called, each with its id.
#[derive(Default)]
pub(super) struct Wrappers(Vec<(Wrapper, u32)>);

impl Wrappers {
    pub fn id(&mut self, builder: &mut Builder, wrapper: Wrapper) -> u32 {
        id_of(&mut self.0, wrapper, builder)
    }

    /// Writes them, and each accurate path once.
    pub fn write<'m>(
        self,
        module: &Module<'m>,
        builder: &mut Builder,
    ) -> Result<Vec<Function<'m>>, Error> {
        let (mut functions, mut accurate_paths) = (Vec::new(), Vec::new());
        for (wrapper, id) in self.0 {
            let accurate = id_of(&mut accurate_paths, wrapper.call.in_integers(), builder);
            let signature = vec![wrapper.type_id; 1 + wrapper.call.function.arity()];
            functions.push(builder.function(module, id, &signature, |builder, parameters| {
                Body { builder, wrapper, accurate }.write(wrapper.shape(module), parameters)
            })?);
            builder.check_limits(module)?;
        }
        for (call, id) in accurate_paths {
            let signature = vec![builder.type_id(Kind::Uint); 1 + call.function.arity()];
            functions.push(builder.function(module, id, &signature, |builder, parameters| {
                let (path, leaves) = (call.accurate_path(), leaves(parameters));
                let mut emitter =
                    Emitter::new(builder, &path.nodes, &leaves, call.method, Around::default());
                emitter.emit([path.value], false);
                emitter.get(path.value, Kind::Uint)
            })?);
            builder.check_limits(module)?;
        }
        Ok(functions)
    }
}

fn leaves(words: &[u32]) -> Vec<Leaf> {
    words.iter().map(|&id| Leaf::Held(Held { id, kind: Kind::Uint })).collect()
}

/// One component on its way through a wrapper. All are ids.
struct Component {
    operands: Vec<u32>,
    /// The fast path's result, and whether that is right.
    result: u32,
    passes: u32,
}

/// The body of a wrapper, while it is being written.
struct Body<'a> {
    builder: &'a mut Builder,
    wrapper: Wrapper,
    /// The function that has the accurate path.
    accurate: u32,
}

impl Body<'_> {
    fn write(mut self, shape: Shape, parameters: &[u32]) -> u32 {
        let operands = |index| {
            let word = |&id: &u32| {
                let held = self.builder.take_apart(Leaf::Word { id, shape, index });
                self.builder.convert(held, Kind::Uint)
            };
            parameters.iter().map(word).collect()
        };
        let operands: Vec<Vec<u32>> = (0..shape.rows).map(operands).collect();
        let results = if self.wrapper.branching == Branching::Forbidden {
            operands.iter().map(|operands| self.call_accurate(operands)).collect()
        } else {
            let components: Vec<_> =
                operands.into_iter().map(|words| self.fast_path(words)).collect();
            if let [scalar] = &components[..] {
                vec![self.settle(scalar)]
            } else {
                self.settle_all(&components)
            }
        };
        let words: Vec<_> =
            results.into_iter().map(|id| Word::Held(Held { id, kind: Kind::Uint })).collect();
        let (id, type_id) = (self.builder.fresh(), self.wrapper.type_id);
        self.builder.put_together(id, type_id, &[(type_id, shape)], &words);
        id
    }

    fn fast_path(&mut self, operands: Vec<u32>) -> Component {
        let Wrapper { call, .. } = self.wrapper;
        let (path, leaves) = (call.fast_path(), leaves(&operands));
        let mut emitter =
            Emitter::new(self.builder, &path.nodes, &leaves, call.method, Around::default());
        emitter.emit([path.value, path.holds], false);
        let (result, passes) =
            (emitter.get(path.value, Kind::Uint), emitter.get(path.holds, Kind::Bool));
        Component { operands, result, passes }
    }

    fn call_accurate(&mut self, operands: &[u32]) -> u32 {
        self.builder
            .compute(Op::FunctionCall, Kind::Uint, &[&[self.accurate], operands].concat())
            .id
    }

    /// The words `usual` where the test `passes`, and elsewhere those that `rare` writes.
    fn unless(
        &mut self,
        passes: u32,
        usual: &[u32],
        rare: impl FnOnce(&mut Self) -> Vec<u32>,
    ) -> Vec<u32> {
        let condition = self.builder.agree(passes, self.wrapper.branching);
        let (head, [otherwise, merge]) =
            (self.builder.label(), [(); 2].map(|()| self.builder.fresh()));
        self.builder.exit(Op::SelectionMerge, &[merge, SelectionControl::DONT_FLATTEN.bits()]);
        self.builder.exit(Op::BranchConditional, &[condition, merge, otherwise]);
        self.builder.begin_block(otherwise);
        let (words, last) = (rare(self), self.builder.label());
        self.go_on_to(merge);
        let phi = |(&usual, word)| {
            self.builder.compute(Op::Phi, Kind::Uint, &[usual, head, word, last]).id
        };
        usual.iter().zip(words).map(phi).collect()
    }

    fn go_on_to(&mut self, label: u32) {
        self.builder.exit(Op::Branch, &[label]);
        self.builder.begin_block(label);
    }

    /// The right result of one component.
    fn settle(&mut self, Component { operands, result, passes }: &Component) -> u32 {
        self.unless(*passes, &[*result], |body| vec![body.call_accurate(operands)])[0]
    }

    /// The right results of several.
    fn settle_all(&mut self, components: &[Component]) -> Vec<u32> {
        // naga would make a branch of `OpLogicalAnd`.
        let no = self.builder.constant(Kind::Bool, 0);
        let both = |all, next| self.builder.compute(Op::Select, Kind::Bool, &[all, next, no]).id;
        let all_pass = components.iter().map(|component| component.passes).reduce(both);
        let results: Vec<u32> = components.iter().map(|component| component.result).collect();
        self.unless(all_pass.expect("a component"), &results, |body| {
            body.settle_in_turn(components)
        })
    }

    /// A loop that settles one component in each turn.
    fn settle_in_turn(&mut self, components: &[Component]) -> Vec<u32> {
        let count = components.len() as u32;
        let mut vector = |kind, member: &dyn Fn(&Component) -> u32| {
            let scalar = self.builder.type_id(kind);
            let type_id = self.builder.declare(Op::TypeVector, &[scalar, count]);
            let members: Vec<u32> = components.iter().map(member).collect();
            (type_id, self.builder.value(Op::CompositeConstruct, type_id, &members))
        };
        let (words, fast) = vector(Kind::Uint, &|component| component.result);
        let (_, passes) = vector(Kind::Bool, &|component| component.passes);
        let operands: Vec<u32> = (0..self.wrapper.call.function.arity())
            .map(|place| vector(Kind::Uint, &|component| component.operands[place]).1)
            .collect();
        let [zero, one, end] = [0, 1, count].map(|value| self.builder.constant(Kind::Uint, value));
        let [header, body, latch, done, next_index, next_results] =
            [(); 6].map(|()| self.builder.fresh());

        let before = self.builder.label();
        self.go_on_to(header);
        let index =
            self.builder.compute(Op::Phi, Kind::Uint, &[zero, before, next_index, latch]).id;
        let results = self.builder.value(Op::Phi, words, &[fast, before, next_results, latch]);
        let more = self.builder.compute(Op::ULessThan, Kind::Bool, &[index, end]).id;
        self.builder.exit(Op::LoopMerge, &[done, latch, LoopControl::DONT_UNROLL.bits()]);
        self.builder.exit(Op::BranchConditional, &[more, body, done]);

        self.builder.begin_block(body);
        let mut pick = |kind, vector| {
            self.builder.compute(Op::VectorExtractDynamic, kind, &[vector, index]).id
        };
        let component = Component {
            operands: operands.iter().map(|&vector| pick(Kind::Uint, vector)).collect(),
            result: pick(Kind::Uint, results),
            passes: pick(Kind::Bool, passes),
        };
        let result = self.settle(&component);
        let uint = self.builder.type_id(Kind::Uint);
        self.builder
            .statement(Op::VectorInsertDynamic, &[words, next_results, results, result, index]);
        self.builder.statement(Op::IAdd, &[uint, next_index, index, one]);
        self.go_on_to(latch);
        self.builder.exit(Op::Branch, &[header]);

        self.builder.begin_block(done);
        (0..count)
            .map(|at| self.builder.compute(Op::CompositeExtract, Kind::Uint, &[results, at]).id)
            .collect()
    }
}
