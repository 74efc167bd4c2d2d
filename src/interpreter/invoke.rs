//! Calls.

use smallvec::SmallVec;

use super::exceptions::NULL_POINTER;
use super::outside::Fact;
use super::region::written;
use super::{Flow, Frame, Interpreter, Ref, Routine, Stop, Value};
use crate::dex::instruction::{BinaryOp, Instruction, InvokeKind, Op};
use crate::linker::{ClassId, Failure, MemberName, Method, Reference, Signature, Target};
use crate::platform::{DALVIK, Levels};

pub type Values = SmallVec<[Value; 6]>;

/// The longest cycle of calls that is recognized as endless.
const LONGEST_RECURSION: usize = 16;

impl<'l, 'a> Interpreter<'l, 'a> {
    /// What each of the instruction's argument registers holds.
    pub(super) fn words(&self, at: Instruction) -> Values {
        at.arguments().iter().map(|register| self.register(register)).collect()
    }

    pub(super) fn invoke(
        &mut self,
        routine: &Routine<'l, 'a>,
        at: Instruction,
        kind: InvokeKind,
    ) -> Flow<Value> {
        let reference = Reference::Method { index: at.method_index(), kind };
        let Target::Method(mut method) = self.resolve(routine.method, reference)? else {
            return Err(Stop::Unknown);
        };
        let words = self.words(at);
        let receiver = words.first().copied().unwrap_or(Value::UNKNOWN);
        match kind {
            InvokeKind::Static => self.use_class(method.class)?,
            _ if receiver == Value::NULL => return Err(self.null_receiver(kind, method)),
            InvokeKind::Virtual | InvokeKind::Interface => method = self.dispatch(receiver, method)?,
            InvokeKind::Direct | InvokeKind::Super => {}
        }
        match self.routine(method) {
            Some(callee) => self.enter(callee, &words),
            None => {
                let first = usize::from(kind != InvokeKind::Static);
                let signature = MemberName::of_method(routine.cache.dex, at.method_index()).signature;
                self.call_without_code(method, &without_high_words(signature, first, &words))
            }
        }
    }

    fn null_receiver(&mut self, kind: InvokeKind, method: Method) -> Stop {
        let (kind, method) = (format!("{kind:?}").to_lowercase(), self.linker.pretty_method(method));
        let message = format!("Attempt to invoke {kind} method '{method}' on a null object reference");
        self.throw_worded(NULL_POINTER, message, !DALVIK)
    }

    /// The method that a virtual call reaches. For the platform's objects, the models choose.
    fn dispatch(&mut self, receiver: Value, method: Method) -> Flow<Method> {
        let Some(object) = receiver.object() else {
            let is_final = method.flags.is_final() || self.linker.class(method.class).flags.is_final();
            return (is_final && self.is_platform(method.class)).then_some(method).ok_or(Stop::Unknown);
        };
        let class = self.heap[object].class;
        if self.heap[object].private.is_some() && self.is_platform(method.class) {
            return Ok(method);
        }
        if let Some(&target) = self.dispatched.get(&(class, method)) {
            return Ok(target);
        }
        let target = match self.linker.dispatch(class, method).result {
            Ok(target) => target,
            // The boot table leaves out overrides, and hidden superclasses.
            Err(_) if self.is_platform(method.class) && self.may_inherit_unlisted(class, method) => method,
            Err(fault) => {
                let caller = self.site().map_or(method, |site| site.method);
                let failure: Failure = self.linker.call_failure(caller, fault);
                return Err(self.fail(failure));
            }
        };
        self.dispatched.insert((class, method), target);
        Ok(target)
    }

    fn may_inherit_unlisted(&self, class: ClassId, method: Method) -> bool {
        let is_beyond_object = |it| self.is_platform(it) && !self.linker.class(it).is_object();
        self.is_subtype(class, method.class) != Some(false)
            && self.linker.superclasses(class).any(is_beyond_object)
    }

    /// Calls exactly this method, with one value for each argument and the receiver first.
    pub(super) fn call(&mut self, method: Method, arguments: &[Value]) -> Flow<Value> {
        let Some(routine) = self.routine(method) else { return self.call_without_code(method, arguments) };
        let mut values = arguments.iter().copied();
        let mut words: Values = values.by_ref().take((!method.flags.is_static()).into()).collect();
        for (parameter, value) in self.linker.method_name(method).signature.parameters().zip(values) {
            words.push(value);
            words.extend(parameter.is_wide().then_some(Value::NULL));
        }
        self.enter(routine, &words)
    }

    /// The same as `invoke-virtual` or `invoke-interface` would.
    pub(super) fn call_virtual(&mut self, method: Method, arguments: &[Value]) -> Flow<Value> {
        let receiver = arguments.first().copied().unwrap_or(Value::UNKNOWN);
        if receiver == Value::NULL {
            return Err(self.throw_worded(NULL_POINTER, "null receiver", Levels::NONE));
        }
        let method = self.dispatch(receiver, method)?;
        self.call(method, arguments)
    }

    fn call_without_code(&mut self, method: Method, arguments: &[Value]) -> Flow<Value> {
        match self.is_platform(method.class) {
            true => self.nested(|this| this.call_model(method, arguments)),
            false => Err(self.call_native(method)),
        }
    }

    /// Whether one of the app's classes supplies this method of the platform to instances of `class`.
    pub(super) fn overrides(&self, class: ClassId, name: &str, descriptor: &str) -> bool {
        let found = self.linker.find_method(class, MemberName::method(name, descriptor)).result;
        found.is_ok_and(|method| !self.is_platform(method.class))
    }

    /// Whether the app overrides any method of the platform's classes above an object's, Object aside.
    pub(super) fn overrides_platform(&self, object: Ref) -> bool {
        let linker = self.linker;
        let (mut platform, own): (Vec<_>, Vec<_>) =
            linker.superclasses(self.heap[object].class).partition(|&it| self.is_platform(it));
        platform.pop();
        own.into_iter().flat_map(|it| linker.methods(it)).any(|method| self.is_callback(method, &platform))
    }

    /// Whether the innermost calls form a cycle that nothing can leave: it has no branch, and no
    /// instruction that could throw or reach another method the next time round.
    pub(super) fn recurses_forever(&self) -> bool {
        let mut frames = self.frames.iter().rev();
        let Some(innermost) = frames.next() else { return false };
        let period = frames.take(LONGEST_RECURSION).position(|frame| frame.site() == innermost.site());
        period.is_some_and(|period| self.frames.iter().rev().take(period + 1).all(always_calls))
    }

    /// How deep a device gets is not known, and so neither is what the recursion has changed.
    pub(super) fn overflow_stack(&mut self, callee: &Routine<'l, 'a>, words: &[Value]) -> Stop {
        self.outside.learn(Fact::Runs(callee.method));
        words.iter().for_each(|&word| self.outside.escape(word));
        self.run_outside();
        if self.frames.iter().rev().take(LONGEST_RECURSION).any(|frame| frame.routine.code.tries().len() > 0)
        {
            return self.exhausted(|| "it catches its own stack overflow".into());
        }
        self.throw_worded("java/lang/StackOverflowError", "stack size <size>", Levels::NONE)
    }
}

fn always_calls(Frame { routine, pc, .. }: &Frame<'_, '_>) -> bool {
    let mut before = routine.code.instructions().take_while(|it| it.pc <= *pc);
    before.all(|it| match it.op() {
        Op::Invoke(InvokeKind::Static) => it.pc == *pc,
        Op::Invoke(_) => it.pc == *pc && routine.is_receiver(it.arguments().get(0)),
        Op::InstanceGet(_) | Op::InstancePut(_) => routine.is_receiver(it.b()),
        Op::Binary(op, _) | Op::BinaryLiteral(op) => !matches!(op, BinaryOp::Div | BinaryOp::Rem),
        Op::StaticGet(_) | Op::StaticPut(_) | Op::ConstString => true,
        _ => !it.opcode.can_throw && written(it).next().is_some(),
    })
}

/// One value for each argument, from one for each register. The first `first` are no parameters.
pub fn without_high_words(signature: Signature<'_>, first: usize, words: &[Value]) -> Values {
    let mut words = words.iter().copied();
    let mut values: Values = words.by_ref().take(first).collect();
    for parameter in signature.parameters() {
        values.extend(words.next());
        if parameter.is_wide() {
            words.next();
        }
    }
    values
}
