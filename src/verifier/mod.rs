//! ART's bytecode verifier, as it runs on a device for a class that has no oat file.
//!
//! [`ClassVerifier`] judges a class, after its supertypes. Each method goes through:
//!
//! 1. `declaration`: its flags, and the registers that its arguments arrive in;
//! 2. `structure`: layout, operands and branch targets, dead code included (`screen` spares it most
//!    instructions);
//! 3. `flow`: register types are carried along every path, and `rules` checks each instruction.
//!
//! A hard failure rejects the class. A soft one leaves the instruction to be checked when it runs,
//! and on older releases also *cuts* its path: the code after it is never looked at.
//!
//! `reg_type`, `assign` and `merge` are the type system. `types` is its only way to the linker, and
//! keeps the levels at which every answer used so far would have been the same.

mod assign;
mod class;
mod declaration;
mod describe;
mod fault;
mod flow;
mod line;
mod locks;
mod merge;
mod method;
mod progress;
mod reg_type;
mod rejection;
mod rules;
mod screen;
mod structure;
mod types;

pub use class::{ClassVerifier, Verdict};
pub use fault::Clash;
pub use method::SoftFailures;
pub use progress::Progress;
pub use rejection::{MethodFailure, Reason, Rejection, erroneous_supertype};
