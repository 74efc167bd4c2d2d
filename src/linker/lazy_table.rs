//! A table that threads fill without locks, and that costs only the pages that they touch.

use std::sync::OnceLock;

/// Small, since a linker for an older release fills only a few scattered slots.
const PAGE: usize = 32;

type Page<T> = Box<[OnceLock<T>]>;

/// Slots that are each written once.
pub struct LazyTable<T> {
    pages: Box<[OnceLock<Page<T>>]>,
}

impl<T> LazyTable<T> {
    pub fn new(len: usize) -> Self {
        Self { pages: (0..len.div_ceil(PAGE)).map(|_| OnceLock::new()).collect() }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.pages.get(index / PAGE)?.get()?[index % PAGE].get()
    }

    /// Stores `value`, unless another thread was first. An index past the end stores nothing.
    pub fn set(&self, index: usize, value: T) {
        if let Some(page) = self.pages.get(index / PAGE) {
            let page = page.get_or_init(|| (0..PAGE).map(|_| OnceLock::new()).collect());
            page[index % PAGE].get_or_init(|| value);
        }
    }

    /// `compute` runs outside any lock, so it may use the table; two threads may both run it.
    #[inline]
    pub fn get_or_compute(&self, index: usize, compute: impl FnOnce() -> T) -> T
    where
        T: Copy,
    {
        match self.get(index) {
            Some(&value) => value,
            None => self.compute(index, compute),
        }
    }

    #[inline(never)]
    fn compute(&self, index: usize, compute: impl FnOnce() -> T) -> T
    where
        T: Copy,
    {
        let value = compute();
        self.set(index, value);
        value
    }
}
