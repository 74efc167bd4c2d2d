//! Native libraries are found and linked, but never run.

use super::outside::{Fact, Power};
use super::{Flow, Interpreter, Stop, Value};
use crate::java::Throwable;
use crate::linker::Method;
use crate::native::{Binding, NativeMethod};
use crate::platform::Levels;

const UNSATISFIED_LINK: &str = "java/lang/UnsatisfiedLinkError";

impl Interpreter<'_, '_> {
    /// `System.loadLibrary`, or with `is_path`, `System.load`.
    pub(super) fn load_library(&mut self, name: Value, is_path: bool) -> Flow<Value> {
        let (name, caller) = (self.rust_text(name)?, self.site().ok_or(Stop::Unknown)?.method.class);
        let loader = self.linker.class(caller).loader;
        self.spend(crate::limits::interpreter::STEPS_PER_LIBRARY)?;
        let load =
            if is_path { self.native.load(loader, &name) } else { self.native.load_library(loader, &name) };
        let load = load.map_err(|error| self.refuse(error))?;
        if let Some(failure) = load.failures.first() {
            self.trace.library_failure = Some((failure.reason.clone(), failure.fix.clone()));
            return Err(self.throw_unsatisfied(&failure.error));
        }
        if let Some(doubt) = load.doubts.first() {
            return Err(self.give_up(doubt.text.clone()));
        }
        if load.jni_onload.is_some() && !load.was_loaded {
            self.assume();
            self.open_to_native_code(caller);
            self.run_outside();
        }
        Ok(Value::VOID)
    }

    /// The text names paths, which on a device are others.
    fn throw_unsatisfied(&mut self, error: &Throwable) -> Stop {
        self.throw_worded(UNSATISFIED_LINK, error.message.as_deref().unwrap_or_default(), Levels::NONE)
    }

    pub(super) fn call_native(&mut self, method: Method) -> Stop {
        let class = self.linker.class(method.class);
        let native = NativeMethod { class: class.descriptor, member: self.linker.method_name(method) };
        let may_be_bound = self.outside.knows(Fact::Can(Power::LoadLibraries));
        match self.native.bind(class.loader, &native) {
            Binding::Unbound if !may_be_bound && method.flags.is_native() => {
                self.throw_from(&native.unbound_error(self.linker.api()), None)
            }
            _ => {
                self.outside.learn(Fact::Runs(method));
                Stop::Unknown
            }
        }
    }
}
