//! Runs a method's instructions.

use std::rc::Rc;

use super::exceptions::ARITHMETIC;
use super::heap::Body;
use super::skip::Resume;
use super::{Flow, Frame, Interpreter, Routine, Stop, Value, arithmetic};
use crate::dex::instruction::{BinaryOp, Condition, Instruction, Op, Primitive, Slot};
use crate::limits::interpreter::REGISTERS;
use crate::linker::{Field, Reference, Target};

enum Next {
    Step,
    Jump(u32),
    Return(Value),
}

impl<'l, 'a> Interpreter<'l, 'a> {
    /// Calls a method that has code. `words` has a value for each of its arguments' registers.
    pub(super) fn enter(&mut self, routine: Rc<Routine<'l, 'a>>, words: &[Value]) -> Flow<Value> {
        let (base, first_monitor) = (self.registers.len(), self.monitors.len());
        let size = usize::from(routine.code.registers_size);
        self.spend(size / 8)?;
        if self.budget.is_too_deep() && self.recurses_forever() {
            return Err(self.overflow_stack(&routine, words));
        }
        if base + size > REGISTERS {
            return Err(self.exhausted(|| format!("its calls hold more than {REGISTERS} registers")));
        }
        self.nested(|this| {
            this.registers.resize(base + routine.first_argument() as usize, Value::NULL);
            this.registers.extend_from_slice(words);
            this.registers.resize(base + size, Value::NULL);
            this.frames.push(Frame {
                routine: routine.clone(),
                pc: 0,
                base,
                first_monitor,
                has_unknown_monitors: false,
            });
            let mut result = this.execute(&routine);
            if this.monitors.len() > first_monitor && matches!(result, Ok(_) | Err(Stop::Throw(_))) {
                result = this.unreleased_monitor().map_or(result, Err);
            }
            this.frames.pop();
            this.registers.truncate(base);
            this.monitors.truncate(first_monitor);
            result
        })
    }

    fn execute(&mut self, routine: &Routine<'l, 'a>) -> Flow<Value> {
        let (depth, base) =
            (self.frames.len() - 1, self.registers.len() - usize::from(routine.code.registers_size));
        // What the last call returned, or the last handler caught.
        let (mut pc, mut pending) = (0, Value::VOID);
        loop {
            self.frames[depth].pc = pc;
            let instruction = routine.code.instruction(pc);
            pc = match self.spend(1).and_then(|()| self.step(routine, base, instruction, &mut pending)) {
                Ok(Next::Step) => instruction.next_pc(),
                Ok(Next::Jump(target)) => target,
                Ok(Next::Return(value)) => return Ok(value),
                Err(stop) => match self.recover(routine, instruction, stop, &mut pending)? {
                    Resume::At(pc) => pc,
                    Resume::Caller => return Ok(pending),
                },
            };
        }
    }

    #[cold]
    fn recover(
        &mut self,
        routine: &Routine<'l, 'a>,
        at: Instruction,
        mut stop: Stop,
        pending: &mut Value,
    ) -> Flow<Resume> {
        if let Stop::Throw(exception) = stop {
            *pending = exception.into();
            match self.handler(routine, at.pc, exception) {
                Ok(handler) => return handler.map(Resume::At).ok_or(stop),
                Err(other) => stop = other,
            }
            self.outside.escape(*pending);
        }
        *pending = self.unknown();
        self.skip(routine, at, stop)
    }

    /// A register of the current call.
    #[inline]
    pub(super) fn register(&self, register: u32) -> Value {
        self.read(self.frames.last().map_or(0, |frame| frame.base), register)
    }

    pub(super) fn set_register(&mut self, register: u32, value: Value) {
        self.write(self.frames.last().map_or(0, |frame| frame.base), register, value);
    }

    #[inline]
    fn read(&self, base: usize, register: u32) -> Value {
        self.registers.get(base + register as usize).copied().unwrap_or(Value::UNKNOWN)
    }

    #[inline]
    fn write(&mut self, base: usize, register: u32, value: Value) {
        if let Some(slot) = self.registers.get_mut(base + register as usize) {
            *slot = value;
        }
    }

    #[inline(always)]
    fn step(
        &mut self,
        routine: &Routine<'l, 'a>,
        base: usize,
        at: Instruction,
        pending: &mut Value,
    ) -> Flow<Next> {
        let [a, b, c] = [at.a(), at.b(), at.c()].map(|register| self.read(base, register));
        let jump_if = |is_taken| Ok(if is_taken { Next::Jump(at.target()) } else { Next::Step });
        let or_unknown = |result: Flow<Value>| {
            result.unwrap_or_else(|_| {
                Value::derived_from(&[b, c][..usize::from(at.opcode.register_words[2] > 0) + 1])
            })
        };
        let value = match at.op() {
            Op::Nop => return Ok(Next::Step),
            Op::Move(_) => b,
            Op::MoveResult(_) | Op::MoveException => *pending,
            Op::ReturnVoid => return Ok(Next::Return(Value::VOID)),
            Op::Return(_) => return Ok(Next::Return(a)),
            Op::Const | Op::ConstWide => at.literal().into(),
            Op::Goto => return jump_if(true),
            Op::If(condition) => return jump_if(self.holds(condition, a, b)?),
            Op::IfZero(condition) => return jump_if(self.holds(condition, a, Value::NULL)?),
            Op::Switch => {
                let cases = routine.code.switch(at).ok_or(Stop::Unknown)?;
                return Ok(cases.target(a.int()?).map_or(Next::Step, Next::Jump));
            }
            Op::Compare { operands, nan } => or_unknown(arithmetic::compare(operands, nan, b, c)),
            Op::Unary(op, kind) => or_unknown(arithmetic::unary(op, kind, b)),
            Op::Convert { from, to } => or_unknown(arithmetic::convert(from, to, b)),
            Op::Binary(op, kind) => self.binary(op, kind, b, c)?,
            Op::BinaryLiteral(op) => self.binary(op, Primitive::Int, b, at.literal().into())?,
            Op::ArrayLength => self.array_length(b)?.into(),
            Op::ArrayGet(_) => self.get_element(b, c)?,
            Op::ArrayPut(_) => return self.put_element(b, c, a).map(|()| Next::Step),
            _ if at.opcode.writes_a => self.evaluate(routine, at, b)?,
            _ => {
                *pending = self.perform(routine, at, a, b)?;
                return Ok(Next::Step);
            }
        };
        self.write(base, at.a(), value);
        Ok(Next::Step)
    }

    /// An instruction that sets `a`, and names something.
    fn evaluate(&mut self, routine: &Routine<'l, 'a>, at: Instruction, b: Value) -> Flow<Value> {
        let (method, index) = (routine.method, at.type_index());
        match at.op() {
            Op::ConstString => self.literal(method.class, at.string_index()),
            Op::ConstClass => self
                .resolve_class(method, Reference::ClassConstant, index)
                .and_then(|it| self.class_object(it)),
            Op::InstanceOf => {
                let class = self.resolve_class(method, Reference::ClassConstant, index)?;
                Ok(self.is_instance(b, class).map_or(Value::derived_from(&[b]), Value::from))
            }
            Op::NewInstance => {
                let class = self.resolve_class(method, Reference::NewInstance, index)?;
                self.use_class(class)?;
                self.allocate(class, Body::Blank).map(Value::Object)
            }
            Op::NewArray => {
                let class = self.resolve_class(method, Reference::Class, index)?;
                match b.int() {
                    Ok(length) => self.new_array(class, length),
                    Err(_) => self
                        .may_throw("java/lang/NegativeArraySizeException")
                        .and_then(|()| self.allocate(class, Body::Opaque)),
                }
                .map(Value::Object)
            }
            Op::InstanceGet(_) => self.field(routine, at).and_then(|field| self.get_field(b, field)),
            Op::StaticGet(_) => self.field(routine, at).and_then(|field| self.get_static(field)),
            Op::ConstMethodHandle => self.handle_constant(method, crate::dex::MethodHandleIdx(at.index())),
            Op::ConstMethodType => self.type_constant(method, crate::dex::ProtoIdx(at.index())),
            _ => Err(Stop::Unknown),
        }
    }

    /// An instruction that sets no register. It gives what a `move-result` after it takes.
    fn perform(&mut self, routine: &Routine<'l, 'a>, at: Instruction, a: Value, b: Value) -> Flow<Value> {
        let method = routine.method;
        match at.op() {
            Op::Invoke(kind) => return self.invoke(routine, at, kind),
            Op::InvokePolymorphic => return self.invoke_polymorphic(routine, at),
            Op::InvokeCustom => return self.invoke_custom(routine, at),
            Op::FilledNewArray => {
                let class = self.resolve_class(method, Reference::Class, at.type_index())?;
                return self.array_of(class, &self.words(at));
            }
            Op::InstancePut(slot) => {
                self.field(routine, at).and_then(|it| self.put_field(b, it, narrowed(a, slot)))
            }
            Op::StaticPut(slot) => {
                self.field(routine, at).and_then(|it| self.put_static(it, narrowed(a, slot)))
            }
            Op::CheckCast => {
                self.resolve_class(method, Reference::Class, at.type_index()).and_then(|it| self.cast(a, it))
            }
            Op::FillArrayData => self.fill_array(a, routine.code.array_data(at).ok_or(Stop::Unknown)?),
            Op::MonitorEnter => self.lock(a),
            Op::MonitorExit => self.unlock(a),
            Op::Throw => {
                self.check_not_null(a, "throw with null exception")?;
                Err(a.object().map_or(Stop::Unknown, Stop::Throw))
            }
            _ => Err(self.give_up("the instruction is not one that a device runs")),
        }
        .map(Value::from)
    }

    fn field(&mut self, routine: &Routine<'l, 'a>, at: Instruction) -> Flow<Field> {
        match self.target(routine, at)? {
            Target::Field(field) => Ok(field),
            _ => Err(Stop::Unknown),
        }
    }

    pub(super) fn target(&mut self, routine: &Routine<'l, 'a>, at: Instruction) -> Flow<Target> {
        self.resolve(routine.method, Reference::of(at, routine.cache.dex).ok_or(Stop::Unknown)?)
    }

    #[inline]
    fn holds(&self, condition: Condition, left: Value, right: Value) -> Flow<bool> {
        match (left, right) {
            (Value::Bits(left), Value::Bits(right)) => Ok(condition.holds(left as i32, right as i32)),
            _ if condition.is_equality() => Ok(self.are_same(left, right)? == (condition == Condition::Eq)),
            _ => Err(Stop::Unknown),
        }
    }

    #[inline]
    pub(super) fn binary(&mut self, op: BinaryOp, kind: Primitive, left: Value, right: Value) -> Flow<Value> {
        arithmetic::binary(op, kind, left, right)?.ok_or_else(|| self.throw(ARITHMETIC, "divide by zero"))
    }
}

fn narrowed(value: Value, slot: Slot) -> Value {
    value.narrowed(match slot {
        Slot::Boolean => b'Z',
        Slot::Byte => b'B',
        Slot::Char => b'C',
        Slot::Short => b'S',
        _ => b'L',
    })
}
