//! Which value a variable has where, and the phis that this takes.
//!
//! A read that no write in its block comes before gets a phi at once. When all blocks have been
//! seen, each phi asks its predecessors, which may need phis in turn. Most of them then prove to
//! merge a single value with themselves, and give way to that value.
//!
//! Many variables that live across many blocks would take quadratic time, so the work has a budget.

use rustc_hash::FxHashMap;

use crate::ir::ControlFlow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value {
    Id(u32),
    Phi(usize),
    /// What a variable holds before anything is stored in it.
    Unset,
}

struct Phi {
    block: usize,
    variable: usize,
    /// One for each of the block's predecessors.
    incoming: Vec<Value>,
    /// The value that it has given way to.
    same_as: Option<Value>,
    /// The phis that have it among their incoming values.
    users: Vec<usize>,
}

pub(super) struct Ssa<'a> {
    flow: &'a ControlFlow,
    /// By block and variable: the value so far, which in the end is that at the block's exit.
    latest: FxHashMap<(usize, usize), Value>,
    phis: Vec<Phi>,
    /// The incoming values that may still be looked at.
    budget: usize,
}

impl<'a> Ssa<'a> {
    /// For a function of this many words.
    pub fn new(flow: &'a ControlFlow, words: usize) -> Self {
        const STEPS_FOR_EACH_WORD: usize = 4;
        Self {
            flow,
            latest: FxHashMap::default(),
            phis: Vec::new(),
            budget: STEPS_FOR_EACH_WORD * words,
        }
    }

    pub fn write(&mut self, block: usize, variable: usize, value: Value) {
        self.latest.insert((block, variable), value);
    }

    pub fn read(&mut self, block: usize, variable: usize) -> Value {
        *self.latest.entry((block, variable)).or_insert_with(|| {
            if block == 0 || !self.flow.reachable[block] {
                return Value::Unset;
            }
            self.phis.push(Phi {
                block,
                variable,
                incoming: Vec::new(),
                same_as: None,
                users: Vec::new(),
            });
            Value::Phi(self.phis.len() - 1)
        })
    }

    fn spend(&mut self, steps: usize) -> bool {
        self.budget.checked_sub(steps).map(|rest| self.budget = rest).is_some()
    }

    /// Gives every phi its incoming values, once all writes are known. Fails if that is over budget.
    pub fn connect(&mut self) -> bool {
        /// An instruction has at most 65,535 words, and a phi two for each predecessor.
        const MOST_PREDECESSORS: usize = 32_000;
        let mut next = 0;
        while let Some(&Phi { block, variable, .. }) = self.phis.get(next) {
            let predecessors = &self.flow.predecessors[block];
            if predecessors.len() > MOST_PREDECESSORS || !self.spend(predecessors.len()) {
                return false;
            }
            for &predecessor in predecessors {
                let value = self.read(predecessor, variable);
                self.phis[next].incoming.push(value);
                if let Value::Phi(used) = value {
                    self.phis[used].users.push(next);
                }
            }
            next += 1;
        }
        true
    }

    /// The value that stands for another, once phis have given way.
    pub fn resolve(&mut self, value: Value) -> Value {
        let step = |phis: &[Phi], value| {
            if let Value::Phi(phi) = value { phis[phi].same_as } else { None }
        };
        let mut end = value;
        while let Some(next) = step(&self.phis, end) {
            end = next;
        }
        // Point the whole chain at its end, so that nobody walks it again.
        let mut link = value;
        while let (Value::Phi(phi), Some(next)) = (link, step(&self.phis, link)) {
            (self.phis[phi].same_as, link) = (Some(end), next);
        }
        end
    }

    /// The phis that merge different values. A phi that the budget leaves unexamined is among them.
    pub fn needed_phis(&mut self) -> Vec<usize> {
        let mut pending: Vec<usize> = (0..self.phis.len()).collect();
        while let Some(phi) = pending.pop() {
            let count = self.phis[phi].incoming.len();
            if self.phis[phi].same_as.is_some() || !self.spend(count) {
                continue;
            }
            let mut others = (0..count)
                .map(|index| self.resolve(self.phis[phi].incoming[index]))
                .filter(|&value| value != Value::Phi(phi));
            let first = others.next().unwrap_or(Value::Unset);
            if others.all(|value| value == first) {
                self.phis[phi].same_as = Some(first);
                let users = std::mem::take(&mut self.phis[phi].users);
                if self.spend(users.len()) {
                    pending.extend(&users);
                    if let Value::Phi(heir) = first {
                        self.phis[heir].users.extend(users);
                    }
                }
            }
        }
        (0..self.phis.len()).filter(|&phi| self.phis[phi].same_as.is_none()).collect()
    }

    /// A phi's block and variable, and the value that comes from each predecessor.
    pub fn phi(&self, phi: usize) -> (usize, usize, Vec<(usize, Value)>) {
        let Phi { block, variable, ref incoming, .. } = self.phis[phi];
        let predecessors = self.flow.predecessors[block].iter().copied();
        (block, variable, predecessors.zip(incoming.iter().copied()).collect())
    }
}
