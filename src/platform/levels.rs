//! Sets of API levels.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not, Sub};
use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::Api;
use crate::Error;

/// A set of API levels: where a behaviour applies, or an answer holds.
///
/// It prints, and parses, as `21-25, 30`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Levels(u64);

impl Levels {
    /// No level.
    pub const NONE: Levels = Levels(0);
    /// Every level.
    pub const ALL: Levels = Levels(!0);

    /// `first` and later.
    pub const fn since(first: u32) -> Self {
        Self(if first < u64::BITS { !0 << first } else { 0 })
    }

    /// `last` and earlier.
    pub const fn until(last: u32) -> Self {
        Self(!Self::since(last.saturating_add(1)).0)
    }

    /// `first` to `last`, both included.
    pub const fn range(first: u32, last: u32) -> Self {
        Self(Self::since(first).0 & Self::until(last).0)
    }

    /// One release.
    pub const fn only(api: Api) -> Self {
        Self::range(api.level(), api.level())
    }

    /// Whether `level`, a device's or a target SDK, is in the set. Later levels count as 63.
    pub const fn contains(self, level: u32) -> bool {
        let bit = if level < u64::BITS { level } else { u64::BITS - 1 };
        self.0 >> bit & 1 != 0
    }

    /// Whether the set has no level.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The levels that agree with `api` about this set: itself, or its complement.
    pub(crate) const fn alike(self, api: Api) -> Self {
        if api.has(self) { self } else { Self(!self.0) }
    }

    /// Asks whether `api` has `behaviour`, and keeps in `self` only the levels that would agree.
    pub(crate) fn observe(&mut self, api: Api, behaviour: Levels) -> bool {
        *self &= behaviour.alike(api);
        api.has(behaviour)
    }

    /// The releases in the set that dexload can emulate, oldest first.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Api> + Clone {
        (Api::OLDEST.0..=Api::NEWEST.0).map(Api).filter(move |api| api.has(self))
    }

    /// Where a behaviour starts: the oldest of [`Self::iter`], or the default release if there is none.
    pub(crate) fn start(self) -> Api {
        self.iter().next().unwrap_or_default()
    }
}

impl BitAnd for Levels {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitAndAssign for Levels {
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

impl BitOr for Levels {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Levels {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Not for Levels {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl Sub for Levels {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Display for Levels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let levels: Vec<Api> = self.iter().collect();
        for (index, run) in levels.chunk_by(|a, b| a.0 + 1 == b.0).enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { ", " }, run[0])?;
            if let [_, .., last] = run {
                write!(f, "-{last}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Levels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Levels({self})")
    }
}

/// Either end of a range may be left open: `24-`, `-27`.
impl FromStr for Levels {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.split(',').try_fold(Self::NONE, |levels, part| {
            let end = |text: &str, open| if text.trim().is_empty() { Ok(open) } else { text.parse::<Api>() };
            let (first, last) = match part.split_once('-') {
                Some((first, last)) => (end(first, Api::OLDEST)?, end(last, Api::NEWEST)?),
                None => part.parse().map(|api| (api, api))?,
            };
            if first > last {
                return Err(Error::Usage(format!("the API range `{part}` runs backwards")));
            }
            Ok(levels | Self::range(first.level(), last.level()))
        })
    }
}

impl Serialize for Levels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_what_it_parses() {
        let levels: Levels = "-21, 24-26,30".parse().unwrap();
        assert_eq!(levels.to_string(), "19-21, 24-26, 30");
        assert!("30-24".parse::<Levels>().is_err());
    }

    #[test]
    fn observing_keeps_the_levels_that_agree() {
        let mut holds = Levels::ALL;
        assert!(holds.observe(Api(26), Levels::since(24)));
        assert!(!holds.observe(Api(26), Levels::since(29)));
        assert_eq!(holds, Levels::range(24, 28));
    }
}
