//! What an instruction that does not branch does to the registers.

use smallvec::SmallVec;

use super::facts::Summary;
use super::flow::{State, Walk};
use super::value::Value;
use super::{Guard, Intrinsic, LibraryCall, When};
use crate::check::program::{FieldNo, MethodNo};
use crate::dex::instruction::{Instruction, InvokeKind, Op, Primitive};
use crate::limits::check::PREDICATE_DEPTH;

impl<'a> Walk<'_, 'a> {
    pub fn step(&mut self, instruction: Instruction, state: &mut State<'a>) {
        let (pc, a) = (instruction.pc, instruction.a());
        let literal = || Value::Int(instruction.literal() as i32);
        let value = match instruction.op() {
            Op::Move(_) => state.get(instruction.b()),
            Op::MoveResult(_) => state.get(state.result_register()),
            Op::Const => literal(),
            Op::ConstString => Value::Text(self.cache.dex.string(instruction.string_index())),
            Op::NewInstance | Op::NewArray | Op::ConstClass => Value::OBJECT,
            Op::BinaryLiteral(op) => state.get(instruction.b()).calculate(op, literal()),
            Op::Binary(op, Primitive::Int) => {
                state.get(instruction.b()).calculate(op, state.get(instruction.c()))
            }
            Op::StaticGet(_) | Op::InstanceGet(_) => self.read(instruction),
            Op::ArrayGet(_) if state.get(instruction.b()) == Value::PROBED => Value::PROBED,
            Op::StaticPut(_) | Op::InstancePut(_) => {
                let write =
                    self.field(instruction).map(|field| (pc, (field, state.get(a), state.path.when())));
                return self.flow.writes.extend(write);
            }
            Op::Return(_) | Op::ReturnVoid => {
                let value = if instruction.op() == Op::ReturnVoid { Value::Unknown } else { state.get(a) };
                return self.flow.returns.extend([(pc, (value, state.path.when()))]);
            }
            Op::Invoke(kind) => {
                let result = self.call(instruction, kind, state);
                return state.set(state.result_register(), result);
            }
            Op::InvokeCustom | Op::InvokePolymorphic | Op::FilledNewArray => {
                return state.set(state.result_register(), Value::Unknown);
            }
            _ if instruction.opcode.writes_a => Value::Unknown,
            _ => return,
        };
        state.set(a, value);
        if instruction.opcode.register_words[0] == 2 {
            state.set(a + 1, Value::Unknown);
        }
    }

    fn field(&self, instruction: Instruction) -> Option<FieldNo> {
        self.facts.program.field_no(self.release, self.cache.field(instruction.field_index()).result.ok()?)
    }

    fn read(&self, instruction: Instruction) -> Value<'a> {
        match self.intrinsics.field(instruction.field_index()) {
            Some(Intrinsic::SdkInt) => Value::Sdk(0),
            Some(Intrinsic::Codename) => Value::Codename,
            Some(_) => Value::PROBED,
            None => self.read_own(instruction).unwrap_or(Value::Unknown),
        }
    }

    fn read_own(&self, instruction: Instruction) -> Option<Value<'a>> {
        let field = self.cache.field(instruction.field_index()).result.ok()?;
        let known = self.facts.fields.get(&self.facts.program.field_no(self.release, field)?);
        let is_fixed = field.flags.is_static() && field.flags.is_final();
        known.copied().filter(|&value| value != Value::Unknown).or(is_fixed.then_some(Value::Fixed))
    }

    fn call(&mut self, instruction: Instruction, kind: InvokeKind, state: &mut State<'a>) -> Value<'a> {
        let arguments: SmallVec<[Value<'a>; 5]> =
            instruction.arguments().iter().map(|it| state.get(it)).collect();
        let known = match (self.called(instruction), &arguments[..]) {
            (Some(Intrinsic::Convert), &[value @ (Value::Sdk(_) | Value::Truth(_))]) => Some(value),
            (Some(Intrinsic::Equals), &[left, right]) => left.equals(right),
            (Some(Intrinsic::Setting), _) => Some(Value::PROBED),
            (Some(Intrinsic::FindClass | Intrinsic::FindMember), _) => Some(Value::OBJECT),
            (Some(load @ (Intrinsic::LoadLibrary | Intrinsic::LoadPath)), &[.., name]) => {
                let call = LibraryCall { name, is_path: load == Intrinsic::LoadPath, guard: Guard::NONE };
                self.flow.library_calls.insert(instruction.pc, call);
                None
            }
            _ => self
                .callee(instruction, kind)
                .and_then(|callee| self.call_own(instruction.pc, callee, &arguments, state)),
        };
        // What is worked out from a setting is as unknown as the setting.
        let is_probed =
            || arguments.iter().any(|&argument| matches!(argument, Value::PROBED | Value::Codename));
        known.unwrap_or_else(|| if is_probed() { Value::PROBED } else { Value::Unknown })
    }

    /// The app's method that a call runs, if there is only one that it can.
    fn callee(&self, instruction: Instruction, kind: InvokeKind) -> Option<MethodNo> {
        let resolved = self.cache.method(instruction.method_index()).result.ok()?;
        let method = self.facts.program.method_no(self.release, resolved)?;
        let is_dispatched = matches!(kind, InvokeKind::Virtual | InvokeKind::Interface);
        (!is_dispatched || !self.facts.hierarchy.is_overridden(method)).then_some(method)
    }

    fn call_own(
        &mut self,
        pc: u32,
        callee: MethodNo,
        arguments: &[Value<'a>],
        state: &mut State<'a>,
    ) -> Option<Value<'a>> {
        let mut summary = self.facts.methods.get(&callee).copied().unwrap_or(Summary::PLAIN);
        if let Some(call @ LibraryCall { name: Value::Argument(position), .. }) = summary.library_call {
            let name = arguments.get(position as usize).copied().unwrap_or(Value::Unknown);
            self.flow.library_calls.insert(pc, LibraryCall { name, ..call });
        }
        let is_telling = |value: &Value<'a>| value.depends_on_level() || *value == Value::Codename;
        let is_predicate = || self.facts.program.name(callee).signature.result() == "Z";
        if summary.tests_arguments || arguments.iter().any(is_telling) && is_predicate() {
            self.flow.tests_arguments |=
                summary.tests_arguments && arguments.iter().any(|it| matches!(it, Value::Argument(_)));
            summary = self.evaluate(callee, arguments).unwrap_or(summary);
        }
        // The callee may test what it is handed, and its other callers may hand it anything.
        let receivers = usize::from(!self.facts.program.flags(callee).is_static());
        if arguments.iter().skip(receivers).any(|argument| argument.depends_on_level()) {
            self.doubt_instruction(pc);
        }
        state.path = state.path.only(When::on(summary.completes));
        Some(summary.result).filter(|&result| result != Value::Unknown)
    }

    /// Follows a predicate with the arguments of one call, at the caller's expense.
    fn evaluate(&mut self, callee: MethodNo, arguments: &[Value<'a>]) -> Option<Summary<'a>> {
        let mut walk = Walk::new(self.facts, callee).filter(|_| self.depth < PREDICATE_DEPTH)?;
        let cost_of_start = walk.steps_left / crate::limits::check::FLOW_STEPS_PER_UNIT;
        (walk.depth, walk.steps_left) = (self.depth + 1, self.steps_left.saturating_sub(cost_of_start));
        let flow = walk.run(arguments);
        self.steps_left = walk.steps_left;
        Some(Summary::of(self.facts.program, callee, &flow))
    }
}
