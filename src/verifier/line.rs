//! The state of all registers at one point, and the states that are kept for branch targets.

use super::locks::Locks;
use super::reg_type::{RegType, kinds};

/// What is known at one point besides the registers' types.
#[derive(Clone, Default)]
pub(super) struct Status {
    /// Whether every path here has called a superclass's constructor, or another of this class.
    pub this_is_initialized: bool,
    pub locks: Locks,
}

/// ART's `RegisterLine`.
#[derive(Default)]
pub(super) struct RegisterLine {
    pub registers: Vec<RegType>,
    pub status: Status,
}

impl RegisterLine {
    pub fn reset(&mut self, registers: usize) {
        self.registers.clear();
        self.registers.resize(registers, RegType::UNDEFINED);
        self.status.this_is_initialized = false;
        self.status.locks.copy_from(&Locks::default());
    }

    /// The structural pass has checked every register but the upper half of a wide argument.
    #[inline]
    pub fn get(&self, register: u32) -> RegType {
        self.registers.get(register as usize).copied().unwrap_or(RegType::UNDEFINED)
    }

    #[inline]
    pub fn set(&mut self, register: u32, value: RegType) {
        self.refine(register, value);
        self.status.locks.forget(register);
    }

    /// Gives a register a new type for the same object, which therefore stays locked.
    #[inline]
    pub fn refine(&mut self, register: u32, value: RegType) {
        self.registers[register as usize] = value;
    }

    #[inline]
    pub fn set_pair(&mut self, register: u32, [low, high]: [RegType; 2]) {
        self.set(register, low);
        self.set(register + 1, high);
    }

    /// Stores a value of a declared type, in one register or two.
    #[inline]
    pub fn set_declared(&mut self, register: u32, declared: RegType) {
        self.set(register, declared);
        if declared.is(kinds::LOW_HALF) {
            self.set(register + 1, declared.high_half());
        }
    }
}

/// What the structural pass found at a pc, and for a branch target, where its state is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mark(u32);

impl Mark {
    const INSIDE: Self = Self(0);
    const START: Self = Self(1);
    /// A target that no path has reached yet. Greater marks count the stored states.
    const TARGET: Self = Self(2);
    const FIRST_STORED: u32 = 3;
}

/// A method's instruction starts and branch targets, with the state so far at each target.
#[derive(Default)]
pub(super) struct LineTable {
    marks: Vec<Mark>,
    /// A bit for each target whose state has changed since it was last followed.
    pending: Vec<u64>,
    registers: Vec<RegType>,
    statuses: Vec<Status>,
}

impl LineTable {
    pub fn reset(&mut self, code_units: usize) {
        self.marks.clear();
        self.marks.resize(code_units, Mark::INSIDE);
        self.pending.clear();
        self.pending.resize(code_units.div_ceil(64), 0);
        self.registers.clear();
        self.statuses.clear();
    }

    #[inline]
    fn mark(&self, pc: u32) -> Mark {
        self.marks.get(pc as usize).copied().unwrap_or(Mark::INSIDE)
    }

    #[inline]
    pub fn mark_start(&mut self, pc: u32) {
        self.marks[pc as usize] = Mark::START;
    }

    /// False if no instruction starts at `pc`.
    #[inline]
    pub fn mark_target(&mut self, pc: u32) -> bool {
        let is_start = self.is_start(pc);
        if is_start {
            self.marks[pc as usize] = Mark::TARGET;
        }
        is_start
    }

    #[inline]
    pub fn is_start(&self, pc: u32) -> bool {
        self.mark(pc) >= Mark::START
    }

    #[inline]
    pub fn is_target(&self, pc: u32) -> bool {
        self.mark(pc) >= Mark::TARGET
    }

    /// Whether an instruction starts at `pc` to which only the one before it leads.
    #[inline]
    pub fn is_plain_start(&self, pc: u32) -> bool {
        self.mark(pc) == Mark::START
    }

    /// The instruction before the one at `pc`, if nothing else leads to `pc`.
    #[inline]
    pub fn sole_predecessor(&self, pc: u32) -> Option<u32> {
        if self.is_target(pc) { None } else { (0..pc).rfind(|&before| self.is_start(before)) }
    }

    pub fn stored_registers(&self) -> usize {
        self.registers.len()
    }

    /// The state at a target that has been reached.
    #[inline]
    pub fn stored(&mut self, pc: u32, width: usize) -> Option<(&mut [RegType], &mut Status)> {
        let position = self.mark(pc).0.checked_sub(Mark::FIRST_STORED)? as usize;
        Some((&mut self.registers[position * width..][..width], &mut self.statuses[position]))
    }

    #[inline]
    pub fn store(&mut self, pc: u32, line: &RegisterLine) {
        self.marks[pc as usize] = Mark(Mark::FIRST_STORED + self.statuses.len() as u32);
        self.registers.extend_from_slice(&line.registers);
        let mut status = Status { this_is_initialized: line.status.this_is_initialized, ..Status::default() };
        status.locks.copy_from(&line.status.locks);
        self.statuses.push(status);
    }

    #[inline]
    pub fn load(&mut self, pc: u32, line: &mut RegisterLine) {
        if let Some((registers, status)) = self.stored(pc, line.registers.len()) {
            line.registers.copy_from_slice(registers);
            line.status.this_is_initialized = status.this_is_initialized;
            line.status.locks.copy_from(&status.locks);
        }
    }

    #[inline]
    pub fn set_pending(&mut self, pc: u32) {
        self.pending[pc as usize / 64] |= 1 << (pc % 64);
    }

    /// Takes the first pending target at or after `from`, else the first of all.
    #[inline]
    pub fn take_pending(&mut self, from: u32, steps: &mut u64) -> Option<u32> {
        let first = from as usize / 64;
        let rest_of_first = self.pending.get(first).map_or(0, |word| word & !0 << (from % 64));
        let (word, bits) = if rest_of_first != 0 {
            (first, rest_of_first)
        } else {
            let mut wrapping =
                (first + 1..self.pending.len()).chain(0..self.pending.len()).inspect(|_| *steps += 1);
            wrapping.find_map(|word| Some((word, self.pending[word])).filter(|found| found.1 != 0))?
        };
        self.pending[word] &= !(1 << bits.trailing_zeros());
        Some(word as u32 * 64 + bits.trailing_zeros())
    }
}
