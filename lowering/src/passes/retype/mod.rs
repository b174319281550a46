//! Giving floats an integer type: doubles where the device has none, and the memory of float atomics.
//!
//! By now no arithmetic on doubles is left, so they are only loaded, stored and moved about. A
//! *value* becomes the obvious thing: a double is a `uvec2`, a vector is an array of those, and a
//! matrix is an array of such arrays.
//!
//! *Memory* must keep its layout, which those arrays cannot always give. So each type has a
//! [form](forms) for each kind of memory, and a load or a store converts between that and the form
//! of a value. A pointer to something that is no longer one object, such as a column of a row-major
//! matrix, does not exist in the output. The pass remembers the [place](places) that it meant, and
//! each load or store through it reaches the pieces one by one.
//!
//! Atomics use the same means. Compare-exchange works only on integers, so the floats that the
//! [`atomics`](super::atomics) pass names get a form that holds their bits.

mod code;
mod forms;
mod globals;
mod layout;
mod moves;
mod output;
mod places;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Capability;

use super::Job;
use super::atomics::Home;
use crate::binary::{Code, Instruction};
use crate::expand::Entry;
use crate::ir::{Fate, Function, Markers, Module};
use crate::ledger::Located;
use crate::{Error, Treatment, plan};
use forms::{Form, Style};
use layout::Layout;
use output::Output;
use places::{Place, Pointer};

pub(super) fn run(module: &mut Module, job: &mut Job) -> Result<(), Error> {
    let mut removes_doubles = plan::removes_doubles(&module.preamble, job.options);
    let retyped = loop {
        if !removes_doubles && job.atomic_homes.is_empty() {
            return Ok(());
        }
        module.define_all();
        let goal = Goal {
            removes_doubles,
            splits_constants: job.options.split_constants,
            atomic_homes: &job.atomic_homes,
        };
        let (located, reason) = match Retyper::new(module, goal).retype()? {
            Ok(retyped) => break retyped,
            Err(refusal) => refusal,
        };
        // The atomics are loops already, so it is too late to leave them native.
        if !removes_doubles || !job.options.allow_native {
            return Err(located.refusal(reason));
        }
        // The device gets the type after all, and the report names what needed it.
        if Entry::of(module, &located.instruction).is_none() {
            job.ledger.note(located, Treatment::Native);
        }
        removes_doubles = false;
    };
    retyped.replace(module)?;
    if removes_doubles {
        use Capability::{AtomicFloat64AddEXT, AtomicFloat64MinMaxEXT, Float64};
        module.withdrawn.extend([Float64, AtomicFloat64AddEXT, AtomicFloat64MinMaxEXT]);
    }
    job.changed_code = true;
    Ok(())
}

/// What is to get another type.
#[derive(Clone, Copy)]
struct Goal<'a> {
    removes_doubles: bool,
    splits_constants: bool,
    atomic_homes: &'a FxHashSet<Home>,
}

/// Why an instruction was not rewritten.
enum Halt {
    Refused(&'static str),
    Limit(Error),
}

type Outcome<T> = Result<T, Halt>;

/// The refusal of an instruction that only a damaged module has.
const MISFIT: Halt = Halt::Refused("its operands do not fit its types");

/// The state of the pass. It reads the module in its old types throughout, and changes nothing, so
/// that it can give up at any point.
struct Retyper<'a, 'm> {
    module: &'a Module<'m>,
    goal: Goal<'a>,
    layout: Layout,
    out: Output<'a, 'm>,
    /// The module's types that were written first of all.
    hoisted: FxHashSet<u32>,
    /// The function types that gave way to others.
    function_types: FxHashMap<u32, u32>,
    /// The form of each type's values.
    value_forms: FxHashMap<u32, Rc<Form>>,
    /// Its forms in memory.
    stored_forms: FxHashMap<(u32, Style), Rc<Form>>,
    /// The form that each pointer type points to.
    pointees: FxHashMap<u32, Rc<Form>>,
    /// What each pointer means that has no like in the output.
    vanished: FxHashMap<u32, (Pointer, Place)>,
    /// The operands of phis so far. One that is defined further on must not vanish.
    merged: FxHashSet<u32>,
    /// The specialization constants that are computed from doubles. Functions have their own copies.
    computed: FxHashSet<u32>,
}

/// A module's new code.
struct Retyped<'m> {
    annotations: Code<'m>,
    decorations: Code<'m>,
    globals: Code<'m>,
    functions: Vec<Function<'m>>,
    fates: Vec<(u32, Fate)>,
    needed: Vec<Capability>,
    bound: u32,
}

impl<'a, 'm> Retyper<'a, 'm> {
    fn new(module: &'a Module<'m>, goal: Goal<'a>) -> Self {
        let mut out = Output::new(module);
        Self {
            module,
            goal,
            hoisted: out.hoist_basic_types(),
            function_types: FxHashMap::default(),
            layout: Layout::read(module),
            out,
            value_forms: FxHashMap::default(),
            stored_forms: FxHashMap::default(),
            pointees: FxHashMap::default(),
            vanished: FxHashMap::default(),
            merged: FxHashSet::default(),
            computed: FxHashSet::default(),
        }
    }

    /// The new code, or else the first instruction that cannot be rewritten and the reason.
    fn retype(mut self) -> Result<Result<Retyped<'m>, (Located<'a, 'm>, &'static str)>, Error> {
        let module = self.module;
        let refusal = |located, halt| match halt {
            Halt::Refused(reason) => Ok(Err((located, reason))),
            Halt::Limit(error) => Err(error),
        };
        let locate = |instruction| Located { module, instruction, markers: Markers::default() };
        if let Some(group) = self.layout.unreadable(module) {
            return Ok(Err((locate(group), "a decoration group gives a buffer its layout")));
        }
        for instruction in module.global_instructions() {
            if let Err(halt) = self.global(&instruction) {
                return refusal(locate(instruction), halt);
            }
        }
        self.out.enter_functions();
        let mut functions = module.functions.clone();
        for code in functions.iter_mut().flat_map(Function::runs_mut) {
            for located in Located::among(module, *code) {
                if let Err(halt) = self.instruction(&located.instruction) {
                    return refusal(located, halt);
                }
            }
            *code = self.out.take_code()?;
        }
        let annotations = self.annotations();
        self.out.finish(annotations, functions).map(Ok)
    }

    /// The ids among an instruction's words that the new types bear on.
    fn affected_ids(&self, instruction: &Instruction) -> Vec<u32> {
        let words = instruction.words;
        if !words[1..].iter().any(|&word| self.is_affected(word)) {
            return Vec::new();
        }
        // Any word of an unknown instruction may be an id.
        let places = self.module.id_places(instruction);
        let places = places.unwrap_or_else(|| (1..words.len()).collect());
        places.into_iter().map(|place| words[place]).filter(|&id| self.is_affected(id)).collect()
    }

    /// Whether an id is a type that changes or a pointer to one, or a value of such a type.
    fn is_affected(&self, id: u32) -> bool {
        let type_id = self.module.type_of(id).unwrap_or(id);
        let form = self.pointees.get(&type_id).or(self.value_forms.get(&type_id));
        form.is_some_and(|form| form.is_changed)
            || self.vanished.contains_key(&id)
            || self.computed.contains(&id)
    }
}

impl<'m> Retyped<'m> {
    fn replace(self, module: &mut Module<'m>) -> Result<(), Error> {
        module.raise_bound(self.bound)?;
        self.fates.into_iter().for_each(|(id, fate)| module.set_fate(id, fate));
        module.annotations[0] = self.annotations;
        module.annotations.push(self.decorations);
        module.globals = vec![self.globals];
        module.functions = self.functions;
        module.needed.extend(self.needed);
        Ok(())
    }
}
