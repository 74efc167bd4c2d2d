//! A method with code, and what is worked out once about it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

use super::Interpreter;
use super::region::{Graph, Region};
use crate::dex::CodeItem;
use crate::linker::{DexCache, Method};

pub struct Routine<'l, 'a> {
    pub method: Method,
    pub code: CodeItem<'a>,
    pub cache: DexCache<'l, 'a>,
    /// Whether it is a `<clinit>`.
    pub is_initializer: bool,
    graph: OnceCell<Graph>,
    /// By start, and by whether the region runs to the method's end.
    pub regions: RefCell<HashMap<(u32, bool), Rc<Region>>>,
}

impl Routine<'_, '_> {
    pub fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::new(&self.code))
    }

    /// The register of the first argument.
    pub fn first_argument(&self) -> u32 {
        self.code.registers_size.saturating_sub(self.code.ins_size).into()
    }

    /// Whether `register` holds the receiver throughout.
    pub fn is_receiver(&self, register: u32) -> bool {
        !self.method.flags.is_static()
            && register == self.first_argument()
            && self.graph().keeps_first_argument
    }
}

impl<'l, 'a> Interpreter<'l, 'a> {
    /// `None` for a method of the platform, and for a native or abstract one.
    pub(super) fn routine(&mut self, method: Method) -> Option<Rc<Routine<'l, 'a>>> {
        if let Some(routine) = self.routines.get(&method) {
            return Some(routine.clone());
        }
        let code = self.linker.code(method).filter(|_| !self.is_platform(method.class))?;
        let routine = Rc::new(Routine {
            method,
            code,
            cache: self.linker.dex_cache(method.class)?,
            is_initializer: method.flags.is_static() && method.flags.is_constructor(),
            graph: OnceCell::new(),
            regions: RefCell::default(),
        });
        self.routines.insert(method, routine.clone());
        Some(routine)
    }
}
