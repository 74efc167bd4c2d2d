//! Verifying one method: the state that both passes and all rules share.

use std::cell::Cell;

use super::fault::{Checked, Fault};
use super::line::{LineTable, RegisterLine};
use super::reg_type::RegType;
use super::rejection::MethodFailure;
use super::types::Types;
use crate::dex::instruction::Instruction;
use crate::dex::{ClassDef, CodeItem, Cursor, DexFile, EncodedMethod, MethodIdx, Proto, TypeIdx};
use crate::java::AccessFlags;
use crate::platform::verifying;
use crate::{Error, limits};

/// The bytes of a `code_item` before its instructions.
const CODE_HEADER: usize = 16;

bitflags::bitflags! {
    /// What the verifier could not prove, and left to be checked as the code runs.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct SoftFailures: u8 {
        /// A class or member is absent, inaccessible or of the wrong kind.
        const LINKING = 1;
        /// Locks are not provably balanced, so the method is never compiled.
        const LOCKING = 2;
    }
}

thread_local! {
    /// The buffers of this thread's last verifier, so that most methods allocate nothing.
    static SPARE: Cell<(RegisterLine, LineTable, Vec<u32>)> = Cell::default();
}

/// Verifies the methods of one class, one after another.
pub(super) struct MethodVerifier<'l, 'a> {
    pub types: Types<'l, 'a>,
    pub dex: &'a DexFile,
    pub class_def: ClassDef<'a>,
    /// Those of every method so far.
    pub soft_failures: SoftFailures,

    pub method: EncodedMethod,
    pub code: CodeItem<'a>,
    /// `code` with the rest of the file after it, so that its last instructions need no padding.
    pub reader: CodeItem<'a>,
    pub is_instance_constructor: bool,
    pub return_type: TypeIdx,
    pub table: LineTable,
    /// The instructions that the structural pass comes back to.
    pub deferred: Vec<u32>,
    /// The count of steps at which the method has had its share.
    last_step: u64,
    stage: Stage,

    /// The instruction being checked.
    pub pc: Option<u32>,
    /// The state before it, and then after it.
    pub line: RegisterLine,
    /// The pc at which a `move-result` may stand, and what it would get.
    pub result: (u32, RegType),
    /// Whether the instruction failed softly, and is taken to throw always.
    pub is_cut: bool,
    /// Whether it begins a handler for nothing but classes that cannot be loaded.
    pub is_dead_handler: bool,
}

/// How far a method's verification has come. ART words a failure differently in each.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Structure,
    Signature,
    Flow,
}

impl<'l, 'a> MethodVerifier<'l, 'a> {
    pub fn new(types: Types<'l, 'a>, class_def: ClassDef<'a>) -> Self {
        let (line, table, deferred) = SPARE.take();
        Self {
            types,
            dex: class_def.dex,
            class_def,
            soft_failures: SoftFailures::empty(),
            method: EncodedMethod { index: MethodIdx(0), flags: AccessFlags::empty(), code_offset: 0 },
            code: CodeItem::default(),
            reader: CodeItem::default(),
            is_instance_constructor: false,
            return_type: TypeIdx(0),
            table,
            deferred,
            last_step: 0,
            stage: Stage::Structure,
            pc: None,
            line,
            result: (0, RegType::UNDEFINED),
            is_cut: false,
            is_dead_handler: false,
        }
    }

    /// The method's first hard failure, if it has one.
    pub fn verify(&mut self, method: EncodedMethod) -> Result<Option<MethodFailure>, Error> {
        (self.method, self.stage, self.pc) = (method, Stage::Structure, None);
        (self.result, self.is_cut) = ((0, RegType::UNDEFINED), false);
        self.last_step = self.types.steps + limits::verifier::METHOD_STEPS;
        self.types.merges.clear();
        match self.check_method() {
            Ok(()) => Ok(None),
            Err(fault) => self.failure(*fault).map(Some),
        }
    }

    fn check_method(&mut self) -> Checked {
        self.check_constructor_flag()?;
        let Some(code) = self.method.code(self.dex) else { return self.check_method_without_code() };
        (self.code, self.reader) = (code, code);
        self.reader.units =
            Cursor::at(self.dex.bytes(), self.method.code_offset as usize + CODE_HEADER).0.as_chunks().0;
        self.check_register_counts()?;
        self.check_structure()?;
        self.stage = Stage::Signature;
        self.enter_arguments()?;
        self.stage = Stage::Flow;
        self.check_flow()
    }

    #[cold]
    fn failure(&mut self, fault: Fault) -> Result<MethodFailure, Error> {
        let name = self.method_text(self.types.class, self.method.index);
        let (detail, clash) = match fault {
            Fault::Hard { detail, clash } => (detail, clash),
            Fault::Limit(what) => return Err(Error::Limit(format!("verifying {name} {what}"))),
        };
        let preamble = match self.stage {
            Stage::Structure => String::new(),
            Stage::Signature => format!("Bad signature in {name}"),
            Stage::Flow => format!("{name} failed to verify: "),
        };
        let location = self.location();
        let message = format!("{preamble}{location}{detail}");
        let detail = detail.trim_start_matches(&location).trim().to_owned();
        self.types.steps += message.len() as u64 * limits::verifier::STEPS_PER_KEPT_WORD / 4;
        let is_in_flow = self.stage == Stage::Flow;
        Ok(MethodFailure { method: self.method, pc: self.pc, is_in_flow, detail, clash, name, message })
    }

    /// How ART begins each failure. Before the flow pass it has no pc.
    pub fn location(&self) -> String {
        let pc = self.pc.filter(|_| self.stage == Stage::Flow).unwrap_or(u32::MAX);
        format!("{}: [0x{pc:X}] ", self.method_text(self.types.class, self.method.index))
    }

    #[inline]
    pub fn proto(&self) -> Proto<'a> {
        self.dex.proto(self.dex.method_id(self.method.index).proto)
    }

    /// Counts work, and stops a method that takes more than its share.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Checked {
        self.types.steps += steps as u64;
        if self.types.steps > self.last_step { Err(too_much_work()) } else { Ok(()) }
    }

    /// Notes that the instruction will be checked when it runs. Its remaining checks still apply.
    #[cold]
    pub fn fail_softly(&mut self, kind: SoftFailures) {
        self.soft_failures |= kind;
        self.is_cut = self.soft_failures_cut();
    }

    pub fn soft_failures_cut(&mut self) -> bool {
        let goes_on = self.types.target_levels(verifying::TARGET_GOES_PAST_SOFT_FAILURES);
        self.types.device_has(verifying::SOFT_FAILURES_ALWAYS_CUT | !goes_on)
    }

    /// For an instruction that does not otherwise throw: a cut takes it to its handlers.
    pub fn throw_if_cut(&mut self, instruction: Instruction) -> Checked {
        if self.is_cut { self.reach_handlers(instruction.pc) } else { Ok(()) }
    }
}

impl Drop for MethodVerifier<'_, '_> {
    fn drop(&mut self) {
        use std::mem::take;
        SPARE.set((take(&mut self.line), take(&mut self.table), take(&mut self.deferred)));
    }
}

#[cold]
fn too_much_work() -> Box<Fault> {
    Box::new(Fault::Limit(format!("takes more than {} steps", limits::verifier::METHOD_STEPS)))
}
