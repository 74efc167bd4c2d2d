//! Verifying one class for many releases. Its verdict usually turns on the release in a method or
//! two, so only those are verified again.

use crate::dex::MethodIdx;
use crate::platform::{Api, Levels};

/// How far the verification of one class has got.
pub struct Progress {
    /// The levels that still need a verdict.
    pub wanted: Levels,
    /// Where every method is accepted, apart from those in `open`.
    settled: Levels,
    /// Each other method, in the class's order, with the levels at which it is known to be accepted.
    open: Box<[(MethodIdx, Levels)]>,
}

/// One pass over the class's methods, on one release.
pub(super) struct Round<'p> {
    progress: &'p mut Progress,
    api: Api,
    /// Whether the earlier rounds say nothing of this release.
    is_fresh: bool,
    /// How many of the earlier round's open methods have gone by.
    passed: usize,
    open: Vec<(MethodIdx, Levels)>,
    levels: Levels,
}

impl Progress {
    pub fn new(wanted: Levels) -> Self {
        Self { wanted, settled: Levels::NONE, open: Box::default() }
    }

    /// `of_class` is where the class itself, apart from its methods, is as it is on `api`.
    pub(super) fn start(&mut self, api: Api, of_class: Levels) -> Round<'_> {
        let is_fresh = !api.has(self.settled);
        self.settled = if is_fresh { of_class } else { self.settled & of_class };
        Round { progress: self, api, is_fresh, passed: 0, open: Vec::new(), levels: Levels::ALL }
    }
}

impl Round<'_> {
    /// Whether the class's next method has to be verified. If so, [`Self::record`] must follow.
    pub fn needs(&mut self, method: MethodIdx) -> bool {
        if self.is_fresh {
            return true;
        }
        let Some(&(_, accepted)) = self.progress.open.get(self.passed).filter(|it| it.0 == method) else {
            return false;
        };
        self.passed += 1;
        if self.api.has(accepted) {
            self.record(method, accepted, true);
        }
        !self.api.has(accepted)
    }

    /// Notes the levels at which a method fares as it does here.
    pub fn record(&mut self, method: MethodIdx, levels: Levels, is_accepted: bool) {
        let accepted = if is_accepted { levels } else { Levels::NONE };
        self.levels &= levels;
        if is_accepted && (self.progress.wanted - accepted).is_empty() {
            self.progress.settled &= accepted;
        } else {
            self.open.push((method, accepted));
        }
    }

    /// Where the class's verdict is the same.
    pub fn finish(self) -> Levels {
        self.progress.open = self.open.into();
        self.levels & self.progress.settled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_release_verifies_only_the_methods_that_turn_on_it() {
        let mut progress = Progress::new(Levels::range(21, 36));
        // Method 1 fares otherwise below 30, and method 2 below 24; the class changes below 22.
        let mut verified_on = |level| {
            let api = Api::new(level).unwrap();
            let mut round = progress.start(api, Levels::since(22).alike(api));
            let mut verified = Vec::new();
            for (method, since) in [(0, 0), (1, 30), (2, 24)] {
                if round.needs(MethodIdx(method)) {
                    round.record(MethodIdx(method), Levels::since(since).alike(api), true);
                    verified.push(method);
                }
            }
            (verified, round.finish().to_string())
        };
        assert_eq!(verified_on(36), (vec![0, 1, 2], "30-36".into()));
        assert_eq!(verified_on(29), (vec![1], "24-29".into()));
        assert_eq!(verified_on(23), (vec![2], "22-23".into()));
        assert_eq!(verified_on(21), (vec![0, 1, 2], "19-21".into()));
    }
}
