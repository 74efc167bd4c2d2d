//! Stops code that never ends, recurses forever or allocates without bound.

use super::{Flow, Interpreter, Stop};
use crate::limits::interpreter::{BUDGETS_PER_PROCESS, DEPTH, HEAP_BYTES, RESERVE_DIVISOR, STEPS};

const STACK_RED_ZONE: usize = 256 << 10;
const STACK_GROWTH: usize = 4 << 20;

#[derive(Default)]
pub struct Budget {
    steps: Meter,
    bytes: Meter,
    depth: usize,
    /// Whether the current name was stopped.
    pub is_spent: bool,
}

#[derive(Default)]
struct Meter {
    used: u64,
    /// `used` when the current name was asked for, and the most that it may become.
    start: u64,
    end: u64,
}

impl Meter {
    fn renew(&mut self, per_name: u64) {
        self.used = self.used.min(self.end);
        let left = (per_name * BUDGETS_PER_PROCESS).saturating_sub(self.used);
        (self.start, self.end) = (self.used, self.used + left.clamp(per_name / RESERVE_DIVISOR, per_name));
    }

    #[inline]
    fn take(&mut self, amount: usize) -> bool {
        self.used = self.used.saturating_add(amount as u64);
        self.used <= self.end
    }
}

impl Budget {
    pub fn renew(&mut self) {
        self.is_spent = false;
        self.steps.renew(STEPS);
        self.bytes.renew(HEAP_BYTES);
    }

    /// Counts work that cannot be stopped midway; the next instruction notices.
    pub fn owe(&mut self, steps: usize) {
        self.steps.take(steps);
    }

    /// The same for memory.
    pub fn owe_bytes(&mut self, bytes: usize) {
        self.bytes.take(bytes);
    }

    pub fn is_too_deep(&self) -> bool {
        self.depth >= DEPTH
    }
}

impl Interpreter<'_, '_> {
    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Flow {
        if self.budget.steps.take(steps) {
            return Ok(());
        }
        let Meter { start, end, .. } = self.budget.steps;
        Err(self.exhausted(|| format!("it is still running after {} steps", end - start)))
    }

    /// Call it before allocating.
    pub(super) fn reserve(&mut self, bytes: usize) -> Flow {
        if self.budget.bytes.take(bytes) {
            return Ok(());
        }
        let Meter { start, end, .. } = self.budget.bytes;
        Err(self.exhausted(|| format!("it allocates more than {} KB", (end - start) >> 10)))
    }

    /// Runs one level deeper, with host stack to spare.
    pub(super) fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        if self.budget.is_too_deep() {
            return Err(self.exhausted(|| format!("its calls nest more than {DEPTH} deep")));
        }
        self.budget.depth += 1;
        let result = stacker::maybe_grow(STACK_RED_ZONE, STACK_GROWTH, || run(self));
        self.budget.depth -= 1;
        result
    }

    #[cold]
    pub(super) fn exhausted(&mut self, what: impl FnOnce() -> String) -> Stop {
        self.budget.is_spent = true;
        self.give_up(format!("{}, which is dexload's budget", what()));
        Stop::Exhausted
    }
}
