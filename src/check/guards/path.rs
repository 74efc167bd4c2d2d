//! The condition under which control gets to a place in a method.

use super::When;
use super::value::Truth;
use crate::platform::Levels;

/// How many undecided branches are told apart. Further ones share their numbers, which costs only
/// precision, and only where more than this many are open at once.
pub const DOUBTS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Path {
    may: Levels,
    /// For each way in which the undecided branches can go, the releases that get here. Keeping them
    /// apart makes the code after an `if` sure again, once both of its sides have arrived.
    sure: [Levels; 1 << DOUBTS],
}

impl Path {
    pub const ENTRY: Self = Self { may: Levels::ALL, sure: [Levels::ALL; 1 << DOUBTS] };

    pub fn when(&self) -> When {
        When { may: self.may, sure: self.sure.iter().fold(self.may, |all, &levels| all & levels) }
    }

    pub fn only(mut self, when: When) -> Self {
        self.may &= when.may;
        self.sure.iter_mut().for_each(|levels| *levels &= when.sure);
        self
    }

    /// The path on one side of a branch on `truth`, which is undecided branch number `doubt`.
    pub fn branch(mut self, truth: Truth, side: bool, doubt: u32) -> Self {
        let Truth { yes: this, no: other } = if side { truth } else { truth.negated() };
        let (decided, undecided) = (this.sure | (this.may - other.may), truth.undecided());
        self.may &= this.may;
        for (outcomes, levels) in self.sure.iter_mut().enumerate() {
            let goes_here = (outcomes >> (doubt % DOUBTS) & 1 == 1) == side;
            *levels &= if goes_here { decided | undecided } else { decided };
        }
        self
    }

    pub fn join(mut self, other: &Self) -> Self {
        self.may |= other.may;
        self.sure.iter_mut().zip(other.sure).for_each(|(levels, other)| *levels |= other);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_after_a_probe_is_sure_once_both_sides_have_met() {
        let [taken, skipped] = [true, false].map(|side| Path::ENTRY.branch(Truth::PROBED, side, 0));
        assert_eq!(taken.when(), When::PERHAPS);
        assert_eq!(taken.join(&skipped).when(), When::ALWAYS);
    }

    #[test]
    fn a_guard_or_a_probe_is_sure_only_where_the_guard_holds() {
        let guard = Truth::on(Levels::since(26), Levels::until(25));
        let by_probe = Path::ENTRY.branch(guard, false, 0).branch(Truth::PROBED, true, 1);
        let either = Path::ENTRY.branch(guard, true, 0).join(&by_probe);
        assert_eq!(either.when(), When { may: Levels::ALL, sure: Levels::since(26) });
    }
}
