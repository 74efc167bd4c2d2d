//! Which errors a method's handlers stop, by type. A handler that throws again stops nothing.

use foldhash::{HashMap, HashSet};

use crate::dex::instruction::Op;
use crate::dex::{CodeItem, DexFile, Handler, TryItem};
use crate::java::{Descriptor, Throwable};
use crate::limits::check::{HANDLER_DEPTH, HANDLER_LENGTH};

bitflags::bitflags! {
    /// Classes of error that loading and linking throw, each without its listed subclasses.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Errors: u16 {
        const NO_CLASS_DEF_FOUND = 1;
        const NO_SUCH_METHOD = 1 << 1;
        const NO_SUCH_FIELD = 1 << 2;
        const ILLEGAL_ACCESS = 1 << 3;
        const ABSTRACT_METHOD = 1 << 4;
        const INSTANTIATION = 1 << 5;
        const INCOMPATIBLE_CLASS_CHANGE = 1 << 6;
        const VERIFY = 1 << 7;
        const UNSATISFIED_LINK = 1 << 8;
        const LINKAGE = 1 << 9;
        /// Such as ServiceConfigurationError.
        const OTHER_ERROR = 1 << 10;
        /// Such as InflateException.
        const RUNTIME = 1 << 11;
    }
}

const NAMES: [(&str, Errors); 11] = [
    (Throwable::NO_CLASS_DEF_FOUND, Errors::NO_CLASS_DEF_FOUND),
    (Throwable::NO_SUCH_METHOD, Errors::NO_SUCH_METHOD),
    (Throwable::NO_SUCH_FIELD, Errors::NO_SUCH_FIELD),
    (Throwable::ILLEGAL_ACCESS, Errors::ILLEGAL_ACCESS),
    (Throwable::ABSTRACT_METHOD, Errors::ABSTRACT_METHOD),
    (Throwable::INSTANTIATION, Errors::INSTANTIATION),
    (Throwable::INCOMPATIBLE_CLASS_CHANGE, Errors::INCOMPATIBLE_CLASS_CHANGE),
    (Throwable::VERIFY, Errors::VERIFY),
    (Throwable::UNSATISFIED_LINK, Errors::UNSATISFIED_LINK),
    (Errors::SERVICE_CONFIGURATION, Errors::OTHER_ERROR),
    (Errors::INFLATE, Errors::RUNTIME),
];

impl Errors {
    pub const SERVICE_CONFIGURATION: &'static str = "java.util.ServiceConfigurationError";
    pub const INFLATE: &'static str = "android.view.InflateException";

    /// The one that `throwable` is.
    pub fn of(throwable: &Throwable) -> Self {
        NAMES.iter().find(|(name, _)| throwable.is(name)).map_or(Self::LINKAGE, |&(_, errors)| errors)
    }

    fn caught_by(class: Descriptor<'_>) -> Self {
        let linkage = Self::all() - Self::OTHER_ERROR - Self::RUNTIME;
        match class.0 {
            b"Ljava/lang/Throwable;" => Self::all(),
            b"Ljava/lang/Exception;" | b"Ljava/lang/RuntimeException;" => Self::RUNTIME,
            b"Ljava/lang/Error;" => linkage | Self::OTHER_ERROR,
            b"Ljava/lang/LinkageError;" => linkage,
            b"Ljava/lang/IncompatibleClassChangeError;" => {
                (Self::NO_SUCH_METHOD | Self::NO_SUCH_FIELD | Self::ILLEGAL_ACCESS)
                    | (Self::ABSTRACT_METHOD | Self::INSTANTIATION | Self::INCOMPATIBLE_CLASS_CHANGE)
            }
            name if name.ends_with(b"Error;") || name.ends_with(b"InflateException;") => {
                let name = class.binary_name();
                NAMES.iter().find(|known| known.0 == name).map_or(Self::empty(), |known| known.1)
            }
            _ => Self::empty(),
        }
    }

    /// Whether a handler for these was written with a failure to link in mind.
    pub fn is_about_linking(self) -> bool {
        !self.is_empty() && !self.intersects(Self::OTHER_ERROR | Self::RUNTIME)
    }
}

/// One method's handlers.
pub struct Handlers<'a> {
    dex: &'a DexFile,
    code: CodeItem<'a>,
    /// By the start of a try range.
    caught: HashMap<u32, Errors>,
    /// By a handler's pc: where it throws, if it has no other way out.
    throws: HashMap<u32, Option<Vec<u32>>>,
}

impl<'a> Handlers<'a> {
    pub fn new(dex: &'a DexFile, code: CodeItem<'a>) -> Self {
        Self { dex, code, caught: HashMap::default(), throws: HashMap::default() }
    }

    /// The errors that do not leave the method if the instruction at `pc` throws them.
    #[inline]
    pub fn caught_at(&mut self, pc: u32) -> Errors {
        self.code.try_at(pc).map_or(Errors::empty(), |range| self.caught_in(range, 0))
    }

    /// The errors that a handler takes, whatever it then does.
    pub fn taken_by(&self, handler: Handler) -> Errors {
        handler.catch_type.map_or(Errors::all(), |index| Errors::caught_by(self.dex.descriptor(index)))
    }

    /// Whether the method can carry on after this handler.
    pub fn recovers(&mut self, handler: Handler) -> bool {
        self.throws_of(handler).is_none()
    }

    fn caught_in(&mut self, range: TryItem, depth: usize) -> Errors {
        if let Some(&known) = self.caught.get(&range.start) {
            return known;
        }
        // The handler of a `synchronized` block covers itself.
        self.caught.insert(range.start, Errors::empty());
        let (mut caught, mut left) = (Errors::empty(), Errors::all());
        for handler in self.code.handlers(range) {
            let mut taken = self.taken_by(handler) & left;
            left -= taken;
            if taken.is_empty() {
                continue;
            }
            for pc in self.throws_of(handler).clone().unwrap_or_default() {
                let outer = self.code.try_at(pc).filter(|_| depth < HANDLER_DEPTH);
                taken &= outer.map_or(Errors::empty(), |outer| self.caught_in(outer, depth + 1));
            }
            caught |= taken;
        }
        self.caught.insert(range.start, caught);
        caught
    }

    fn throws_of(&mut self, handler: Handler) -> &Option<Vec<u32>> {
        let (code, is_deliberate) = (self.code, self.taken_by(handler).is_about_linking());
        self.throws.entry(handler.pc).or_insert_with(|| {
            let throws = only_throws(&code, handler.pc)?;
            // Whoever names the error and throws another in its place has dealt with it.
            let first = code.instruction(handler.pc);
            let is_same =
                |&pc: &u32| first.op() == Op::MoveException && code.instruction(pc).a() == first.a();
            (!is_deliberate || throws.iter().any(is_same)).then_some(throws)
        })
    }
}

/// The `throw`s that the code at `start` ends in, unless it can also return or go back to before it.
pub fn only_throws(code: &CodeItem<'_>, start: u32) -> Option<Vec<u32>> {
    let (mut waiting, mut seen, mut throws) = (vec![start], HashSet::default(), Vec::new());
    while let Some(pc) = waiting.pop() {
        if !seen.insert(pc) {
            continue;
        }
        let instruction = code.instruction(pc);
        let is_resumed =
            || code.try_at(pc).is_some_and(|it| pc < start && code.handlers(it).any(|it| it.pc == start));
        match instruction.op() {
            _ if seen.len() > HANDLER_LENGTH => return None,
            Op::Return(_) | Op::ReturnVoid => return None,
            Op::Invoke(_) if is_resumed() => return None,
            Op::Throw => throws.push(pc),
            Op::Switch => waiting.extend(code.switch(instruction)?.cases().map(|case| case.1)),
            _ => {}
        }
        waiting.extend(instruction.opcode.branches.then(|| instruction.target()));
        waiting.extend(instruction.opcode.continues.then(|| instruction.next_pc()));
    }
    Some(throws).filter(|throws| !throws.is_empty())
}
