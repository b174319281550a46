//! Which release tested what. A sweep may be resumed by a later release, or have shards from
//! several, and a case that one of them got right says nothing about the others.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{BLOCK, Tally};

/// This release of Subnormal.
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The part of a [`Tally`] that one release is responsible for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// The number of blocks that it checked.
    pub done: u64,
    /// The number of cases that it got wrong.
    pub wrong: u64,
}

impl Part {
    pub(super) fn of(tally: &Tally) -> Self {
        Self { done: tally.done, wrong: tally.wrong }
    }

    /// The number of cases checked.
    pub fn cases(self) -> u64 {
        self.done.saturating_mul(BLOCK as u64)
    }

    fn plus(self, other: Self) -> Self {
        let (done, wrong) =
            (self.done.saturating_add(other.done), self.wrong.saturating_add(other.wrong));
        Self { done, wrong }
    }
}

/// Each release's part, by its version number.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Releases(pub BTreeMap<String, Part>);

impl Releases {
    pub(super) fn add(&mut self, release: &str, part: Part) {
        if part != Part::default() {
            let sum = self.0.entry(release.into()).or_default();
            *sum = sum.plus(part);
        }
    }

    /// Adds the parts of another job or shard.
    pub fn absorb(&mut self, other: &Self) {
        other.0.iter().for_each(|(release, &part)| self.add(release, part));
    }

    /// All the parts together.
    pub fn total(&self) -> Part {
        self.0.values().fold(Part::default(), |sum, &part| sum.plus(part))
    }
}
