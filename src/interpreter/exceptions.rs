//! Throwing and catching.

use std::sync::Arc;

use super::heap::Body;
use super::{Flow, Interpreter, Ref, Routine, Site, Stop, Thrown, Value};
use crate::java::{DescriptorBuf, Throwable};
use crate::limits::interpreter::NESTED_THROWABLES;
use crate::linker::{Cause, Miss};
use crate::loader::LoaderId;
use crate::platform::Levels;

pub const ARITHMETIC: &str = "java/lang/ArithmeticException";
pub const ARRAY_INDEX: &str = "java/lang/ArrayIndexOutOfBoundsException";
pub const ARRAY_STORE: &str = "java/lang/ArrayStoreException";
pub const CLASS_CAST: &str = "java/lang/ClassCastException";
pub const ILLEGAL_ARGUMENT: &str = "java/lang/IllegalArgumentException";
pub const NULL_POINTER: &str = "java/lang/NullPointerException";

/// How many calls of a stack trace are kept.
const STACK_SITES: usize = 12;
/// What the linker's messages have where only a running device knows the text.
const PLACEHOLDERS: [&str; 2] = ["<address>", "<boot class path>"];
pub const UNKNOWN_MESSAGE: &str = "<unknown>";

pub struct ThrowableState {
    pub message: Value,
    /// `None` while `initCause` may still be called.
    pub cause: Option<Value>,
    /// `None` if they are not known.
    pub suppressed: Option<Vec<Value>>,
    /// What to report, where emulated code cannot be given the exact message.
    pub rough_message: Option<String>,
    pub link_cause: Option<Arc<Cause>>,
    pub stack: Vec<Site>,
}

impl ThrowableState {
    /// Makes unknown what can still change, and returns the objects that it held.
    pub fn forget(&mut self) -> Vec<Value> {
        let cause = *self.cause.get_or_insert(Value::UNKNOWN);
        self.suppressed.take().into_iter().flatten().chain([cause]).collect()
    }
}

impl<'l, 'a> Interpreter<'l, 'a> {
    pub(super) fn throwable_state(&mut self, message: Value, cause: Option<Value>) -> ThrowableState {
        self.budget.owe_bytes(size_of::<ThrowableState>() + size_of::<[Site; STACK_SITES]>());
        let stack = self.frames.iter().rev().take(STACK_SITES).map(super::Frame::site).collect();
        ThrowableState {
            message,
            cause,
            suppressed: Some(Vec::new()),
            rough_message: None,
            link_cause: None,
            stack,
        }
    }

    /// Throws the boot class with this internal name.
    pub(super) fn throw(&mut self, class: &'static str, message: impl AsRef<str>) -> Stop {
        self.throw_worded(class, message, Levels::ALL)
    }

    pub(super) fn throw_bare(&mut self, class: &'static str) -> Stop {
        self.throw_with(class, Value::NULL, None)
    }

    /// The same for a message that is known to be the device's only at these levels.
    #[cold]
    pub(super) fn throw_worded(
        &mut self,
        class: &'static str,
        message: impl AsRef<str>,
        levels: Levels,
    ) -> Stop {
        let is_exact = self.has(levels);
        thrown(self.worded(message.as_ref(), is_exact).and_then(|state| self.make(class, state)))
    }

    pub(super) fn throw_with(&mut self, class: &'static str, message: Value, cause: Option<Value>) -> Stop {
        let state = self.throwable_state(message, cause);
        thrown(self.make(class, Body::Throwable(state.into())))
    }

    fn worded(&mut self, message: &str, is_exact: bool) -> Flow<Body> {
        let text = if is_exact { self.string_of(message)? } else { self.unknown() };
        let rough_message = (!is_exact).then(|| message.to_owned());
        Ok(Body::Throwable(ThrowableState { rough_message, ..self.throwable_state(text, None) }.into()))
    }

    /// Throws what another layer has worded.
    pub(super) fn throw_from(&mut self, throwable: &Throwable, link_cause: Option<Arc<Cause>>) -> Stop {
        let mut left = NESTED_THROWABLES;
        thrown(self.instantiate(throwable, &link_cause, &mut left))
    }

    /// The same, with an exception of the process as its cause.
    pub(super) fn throw_caused(&mut self, throwable: &Throwable, cause: Option<Ref>) -> Stop {
        let stop = self.throw_from(throwable, None);
        if let Stop::Throw(error) = stop
            && let Body::Throwable(state) = &mut self.heap[error].body
        {
            state.cause = cause.map(Value::Object);
        }
        stop
    }

    fn instantiate(
        &mut self,
        throwable: &Throwable,
        link_cause: &Option<Arc<Cause>>,
        left: &mut usize,
    ) -> Flow<Value> {
        *left = left.saturating_sub(1);
        let mut body = match &throwable.message {
            Some(message) => self.worded(message, !PLACEHOLDERS.iter().any(|it| message.contains(it)))?,
            None => Body::Throwable(self.throwable_state(Value::NULL, None).into()),
        };
        if let Body::Throwable(state) = &mut body {
            let mut nested = |it: &Arc<Throwable>| match *left {
                0 => Ok(Value::UNKNOWN),
                _ => self.instantiate(it, link_cause, left),
            };
            state.cause = throwable.cause.as_ref().map(&mut nested).transpose()?;
            state.suppressed = Some(throwable.suppressed.iter().map(nested).collect::<Flow<_>>()?);
            state.link_cause = link_cause.clone();
        }
        let class =
            self.linker.try_class(LoaderId::BOOT, DescriptorBuf::from_binary_name(&throwable.class).get());
        self.allocate(class.result.map_err(|_| Stop::Unknown)?, body).map(Value::Object)
    }

    /// The handler that catches `exception` at `pc`. One whose class does not load catches nothing.
    pub(super) fn handler(
        &mut self,
        routine: &Routine<'l, 'a>,
        pc: u32,
        exception: Ref,
    ) -> Flow<Option<u32>> {
        for handler in routine.code.try_at(pc).into_iter().flat_map(|item| routine.code.handlers(item)) {
            self.spend(1)?;
            let catches = match handler.catch_type.map(|index| routine.cache.class(index).result) {
                None => Ok(true),
                Some(Ok(class)) => self.is_instance(exception.into(), class),
                Some(Err(Miss::Class)) => Ok(false),
                Some(Err(_)) => Err(Stop::Unknown),
            };
            if catches
                .map_err(|_| self.give_up("the boot table does not say whether a handler catches this"))?
            {
                return Ok(Some(handler.pc));
            }
        }
        Ok(None)
    }

    /// An exception that has left the process.
    pub(super) fn describe_thrown(&self, exception: Ref) -> Thrown {
        let state_of = |object: Ref| match &self.heap[object].body {
            Body::Throwable(state) => Some(state),
            _ => None,
        };
        let chain = std::iter::successors(state_of(exception), |state| state_of(state.cause?.object()?));
        let innermost = chain.take(NESTED_THROWABLES).last();
        Thrown {
            throwable: self.describe(exception, &mut { NESTED_THROWABLES }),
            stack: innermost.map(|state| state.stack.clone()).unwrap_or_default(),
            cause: innermost.and_then(|state| state.link_cause.clone()),
        }
    }

    fn describe(&self, exception: Ref, left: &mut usize) -> Throwable {
        *left = left.saturating_sub(1);
        let class = self.heap[exception].class;
        let mut throwable = Throwable::new(self.linker.binary_name(class), UNKNOWN_MESSAGE);
        let Body::Throwable(state) = &self.heap[exception].body else { return throwable };
        match (self.body(state.message), &state.rough_message) {
            _ if self.overrides(class, "getMessage", "()Ljava/lang/String;") => {}
            (Ok(Body::String(text)), _) => throwable.message = Some(String::from_utf16_lossy(text)),
            (_, Some(rough)) => throwable.message = Some(rough.clone()),
            _ if state.message == Value::NULL => throwable.message = None,
            _ => {}
        }
        let mut nested =
            |it: &Value| it.object().filter(|_| *left > 0).map(|it| Arc::new(self.describe(it, left)));
        throwable.cause = state.cause.as_ref().and_then(&mut nested);
        throwable.suppressed = state.suppressed.iter().flatten().filter_map(nested).collect();
        throwable
    }
}

fn thrown(exception: Flow<Value>) -> Stop {
    exception.map_or_else(|stop| stop, |value| value.object().map_or(Stop::Unknown, Stop::Throw))
}
