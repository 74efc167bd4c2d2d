//! What keeps an instruction from running, or its failure from mattering.
//!
//! Within a method, [`flow`] works out the releases on which each instruction can run and [`Handlers`]
//! what is caught there. Across methods, [`Guards`] carries what helpers return and what flags hold.

mod facts;
mod flow;
mod handlers;
mod path;
mod probes;
mod step;
mod value;

use std::ops::{BitAnd, BitOr};

pub use facts::Guards;
pub use flow::{Flow, LibraryCall};
pub use handlers::{Errors, Handlers};
pub use probes::{Intrinsic, Intrinsics};

use crate::platform::Levels;

/// The releases on which something happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct When {
    /// Where it can.
    pub may: Levels,
    /// Where it can whatever a probe of the device, a switch or a setting comes to. Ordinary branches
    /// are taken to go both ways sooner or later.
    pub sure: Levels,
}

impl When {
    pub const ALWAYS: Self = Self::on(Levels::ALL);
    pub const NEVER: Self = Self::on(Levels::NONE);
    pub const PERHAPS: Self = Self::ALWAYS.doubted();

    pub const fn on(levels: Levels) -> Self {
        Self { may: levels, sure: levels }
    }

    pub const fn doubted(self) -> Self {
        Self { may: self.may, sure: Levels::NONE }
    }
}

impl BitAnd for When {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { may: self.may & other.may, sure: self.sure & other.sure }
    }
}

impl BitOr for When {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { may: self.may | other.may, sure: self.sure | other.sure }
    }
}

/// All that its own method does to protect an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub when: When,
    pub caught: Errors,
}

impl Guard {
    pub const NONE: Self = Self::only(When::ALWAYS);

    pub const fn only(when: When) -> Self {
        Self { when, caught: Errors::empty() }
    }

    /// This guard inside `outer`.
    pub fn within(self, outer: Self) -> Self {
        Self { when: self.when & outer.when, caught: self.caught | outer.caught }
    }
}
