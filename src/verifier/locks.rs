//! The monitors that are held at one point, and the registers through which each can be released.

/// How deeply ART follows nested monitors.
const DEEPEST: u8 = 32;

/// Stands for every register that holds the constant null, since those alias without a `move`.
const ANY_NULL: u32 = u32::MAX;

#[derive(Clone, Default)]
pub(super) struct Locks {
    depth: u8,
    /// Registers, in order, each with a bit for every depth at which its object was locked.
    holders: Vec<(u32, u32)>,
}

impl Locks {
    #[inline]
    pub fn depth(&self) -> u8 {
        self.depth
    }

    #[inline]
    pub fn holder_count(&self) -> usize {
        self.holders.len()
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.depth = other.depth;
        if !self.holders.is_empty() || !other.holders.is_empty() {
            self.holders.clone_from(&other.holders);
        }
    }

    fn depths_of(&self, register: u32) -> Option<u32> {
        self.position(register).ok().map(|at| self.holders[at].1)
    }

    fn position(&self, register: u32) -> Result<usize, usize> {
        self.holders.binary_search_by_key(&register, |holder| holder.0)
    }

    fn holds(&self, register: u32, depth: u8) -> bool {
        self.depths_of(register).is_some_and(|depths| depths >> depth & 1 != 0)
    }

    fn add(&mut self, register: u32, depths: u32) {
        match self.position(register) {
            Ok(at) => self.holders[at].1 |= depths,
            Err(at) => self.holders.insert(at, (register, depths)),
        }
    }

    /// Notes that `register` was overwritten.
    #[inline]
    pub fn forget(&mut self, register: u32) {
        if !self.holders.is_empty() {
            self.remove(register);
        }
    }

    #[cold]
    fn remove(&mut self, register: u32) {
        if let Ok(at) = self.position(register) {
            self.holders.remove(at);
        }
    }

    /// Notes that `copy`, just overwritten, now has the object that is in `original`.
    #[inline]
    pub fn alias(&mut self, copy: u32, original: u32) {
        if let Some(depths) = self.depths_of(original) {
            self.add(copy, depths);
        }
    }

    /// Takes a lock, unless ART would lose track of it.
    pub fn enter(&mut self, register: u32, is_null: bool) -> bool {
        if self.depth == DEEPEST || self.holds(register, self.depth) {
            return false;
        }
        self.add(register, 1 << self.depth);
        if is_null {
            self.add(ANY_NULL, 1 << self.depth);
        }
        self.depth += 1;
        true
    }

    /// The holder of the innermost lock that `register` stands for, if it is one.
    pub fn innermost_holder(&self, register: u32, is_null: bool) -> Option<u32> {
        let depth = self.depth.checked_sub(1)?;
        [Some(register), is_null.then_some(ANY_NULL)].into_iter().flatten().find(|&it| self.holds(it, depth))
    }

    /// Drops the innermost lock. Without a `holder` its registers stay marked, as in ART.
    pub fn exit(&mut self, holder: Option<u32>) {
        self.depth = self.depth.saturating_sub(1);
        let Some(holder) = holder else { return };
        for (_, depths) in &mut self.holders {
            *depths &= !(1 << self.depth);
        }
        self.holders.retain(|&entry| entry != (holder, 0));
    }

    /// Keeps the holders on which both paths agree. False if that loses track of a lock.
    pub fn merge(&mut self, incoming: &Self) -> bool {
        if self.depth != incoming.depth {
            return false;
        }
        if self.depth == 0 || self.holders == incoming.holders {
            return true;
        }
        let mut registers: Vec<u32> = self.holders.iter().chain(&incoming.holders).map(|it| it.0).collect();
        registers.sort_unstable();
        registers.dedup();
        for register in registers.into_iter().filter(|&register| register != ANY_NULL) {
            let sides = [self.depths_of(register), incoming.depths_of(register)];
            if sides[0] == sides[1] {
                continue;
            }
            let has_alias = |depths| self.holders.iter().any(|it| it.0 != register && it.1 == depths);
            if !sides.into_iter().flatten().all(|depths| depths == 0 || has_alias(depths)) {
                return false;
            }
            self.remove(register);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_is_released_through_a_copy_but_not_out_of_order() {
        let mut locks = Locks::default();
        assert!(locks.enter(1, false) && locks.enter(2, false));
        locks.alias(0, 2);
        assert_eq!(locks.innermost_holder(1, false), None);
        assert_eq!(locks.innermost_holder(0, false), Some(0));
        locks.exit(Some(0));
        assert_eq!(locks.innermost_holder(1, false), Some(1));
    }

    #[test]
    fn a_merge_drops_a_copy_that_only_one_path_made() {
        let mut plain = Locks::default();
        plain.enter(1, false);
        let mut copied = plain.clone();
        copied.alias(0, 1);
        assert!(copied.merge(&plain));
        assert_eq!(copied.innermost_holder(0, false), None);
        assert!(!copied.merge(&Locks::default()));
    }
}
