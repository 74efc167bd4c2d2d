//! The record of a lookup: every loader asked and every element searched.

use std::sync::Arc;

use super::ClassId;
use crate::java::{DescriptorBuf, Throwable};
use crate::loader::{LoaderId, Role};

/// One line of a trail. A step belongs to the nearest earlier one that is less deep.
#[derive(Clone, Debug)]
pub struct Step {
    pub depth: usize,
    pub event: Event,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// A loader is asked. `role` is what it is to the one that asks, if one does.
    Ask { loader: LoaderId, role: Option<Role> },
    /// The loader's class table has nothing under the name.
    NotLoaded,
    /// The loader's class table had the class.
    AlreadyLoaded(ClassId),
    /// The loader's class table had the class, marked as failed.
    FailedEarlier,
    /// A custom step does not apply to this name. `step` is a position in the loader's order.
    Skipped { loader: LoaderId, step: usize },
    /// A custom step missed, and allows no other.
    Final,
    /// A custom step looks for this name instead.
    Alias(String),
    /// An element was searched.
    Element { loader: LoaderId, element: usize, found: Option<ClassId> },
    /// The definition needs a supertype; its lookup follows.
    Supertype { descriptor: DescriptorBuf, loader: LoaderId, is_interface: bool },
    /// The definition did not link.
    Failed(Arc<Throwable>),
    /// The loader is already waiting for the same name.
    Cycle,
}
