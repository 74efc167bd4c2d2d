//! All that one check found.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::{Basis, Finding};
use crate::platform::{Abi, Levels};

/// The outcome of checking one app.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Notes included. Errors come first; within a severity, the findings of a cause are adjacent.
    pub findings: Vec<Finding>,
    /// The releases that were checked.
    pub levels: Levels,
    /// The ABIs that were checked; none for an app without native libraries.
    pub abis: Vec<Abi>,
    /// How much code was looked at.
    pub counts: Counts,
    /// What the user should know about the run itself, for standard error.
    pub warnings: Vec<String>,
}

impl Report {
    /// Makes one finding of each fault, and puts them in order.
    pub(super) fn arrange(&mut self) {
        self.findings.par_sort_by(|a, b| {
            (a.identity(), a.basis, a.levels.iter().next()).cmp(&(
                b.identity(),
                b.basis,
                b.levels.iter().next(),
            ))
        });
        self.findings.dedup_by(|lesser, kept| {
            let is_same = lesser.identity() == kept.identity();
            if is_same && lesser.severity == kept.severity {
                kept.levels |= lesser.levels;
            }
            is_same
        });
        self.findings.par_sort_by(|a, b| (b.severity, &a.cause.key).cmp(&(a.severity, &b.cause.key)));
    }
}

impl Finding {
    fn identity(&self) -> impl Ord {
        (self.rule, &self.class, &self.method, &self.subject, self.abi, &self.loader)
    }
}

/// The size of a check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Loaders, the boot loader aside.
    pub loaders: usize,
    /// Class definitions.
    pub classes: usize,
    /// Methods that those classes declare.
    pub methods: usize,
    /// Methods to which a path from an entry point was found.
    pub reachable_methods: usize,
    /// Classes that the manifest, layouts and service files name, or that a test or library exposes.
    pub entry_points: usize,
}

/// The findings that are not errors for one reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct HeldBack {
    /// The reason.
    pub basis: Basis,
    /// How many findings it applies to.
    pub count: usize,
}

impl HeldBack {
    /// Counts the warnings and notes among `findings` by reason, warnings first.
    pub fn count<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Self> {
        let mut counts = BTreeMap::new();
        for finding in findings.into_iter().filter(|finding| finding.basis > Basis::Certain) {
            *counts.entry(finding.basis).or_default() += 1;
        }
        counts.into_iter().map(|(basis, count)| Self { basis, count }).collect()
    }
}
