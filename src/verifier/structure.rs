//! The first pass: layout, operands and targets, in dead code too.

use std::fmt;

use super::fault::{Checked, reject};
use super::method::MethodVerifier;
use super::screen::{Screen, may_have_no_arguments};
use crate::dex::instruction::{Arguments, Format, IndexKind, Instruction, Op, PayloadKind};
use crate::platform::verifying;

const MOST_DIMENSIONS: usize = 255;

/// A pc as C++ prints a pointer.
struct Address(i64);

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 { f.write_str("0") } else { write!(f, "{:#x}", self.0) }
    }
}

impl MethodVerifier<'_, '_> {
    /// Marks where instructions start and where branches lead.
    pub fn check_structure(&mut self) -> Checked {
        self.table.reset(self.code.units.len());
        let deferred = self.tile()?;
        self.check_tries()?;

        for position in 0..deferred {
            let instruction = self.reader.instruction(self.deferred[position]);
            self.pc = Some(instruction.pc);
            if !Screen::of(instruction).passes(instruction, self.code.registers_size, &self.types.known.pools)
            {
                self.check_operands(instruction)?;
            }
            self.check_targets(instruction)?;
        }
        self.pc = None;
        Ok(())
    }

    /// Walks the code once, and sets aside each instruction that needs a closer look. Targets need every
    /// start to be known, and ART reports faults of layout before any other. Gives how many there are.
    fn tile(&mut self) -> Checked<usize> {
        let (reader, length) = (self.reader, self.code.units.len() as u32);
        if length == 0 {
            reject!("code item has no opcode");
        }
        self.types.steps += u64::from(length);
        let (registers_size, pools) = (self.code.registers_size, &self.types.known.pools);
        let (mut pc, mut deferred) = (0, 0);
        self.deferred.resize(self.deferred.len().max(length as usize), 0);
        while pc < length {
            let instruction = reader.instruction(pc);
            let screen = Screen::of(instruction);
            self.table.mark_start(pc);
            self.deferred[deferred] = pc;
            deferred += usize::from(screen.has_target | !screen.passes(instruction, registers_size, pools));
            pc = match screen.size {
                0 => pc.saturating_add(self.irregular_size(pc)),
                size => pc + u32::from(size),
            };
        }
        if pc != length {
            reject!("code did not end where expected ({pc} vs. {length})");
        }
        Ok(deferred)
    }

    /// The length of a `nop`, a payload or an undefined opcode.
    #[cold]
    fn irregular_size(&mut self, pc: u32) -> u32 {
        let instruction = self.reader.instruction(pc);
        self.quickened_size(instruction).unwrap_or(instruction.size())
    }

    /// The length of an instruction that dex2oat once wrote in place of a standard one.
    #[cold]
    fn quickened_size(&mut self, instruction: Instruction) -> Option<u32> {
        let size = match instruction.opcode.0 {
            0x73 => 1,
            0xe9 | 0xea => 3,
            0xe3..=0xf2 => 2,
            _ => return None,
        };
        self.types.device_has(verifying::QUICKENED_OPCODES).then_some(size)
    }

    fn check_tries(&mut self) -> Checked {
        let length = self.code.units.len() as u32;
        if self.code.tries().len() == 0 {
            return Ok(());
        }
        self.spend(self.code.tries().len())?;
        for item in self.code.tries() {
            let (start, end) = (item.start, item.end);
            if start >= end || end > length {
                reject!("bad exception entry: startAddr={start} endAddr={end} (size={length})");
            } else if !self.table.is_start(start) {
                reject!("'try' block starts inside an instruction ({start})");
            }
        }
        for pc in self.code.all_handlers().map(|handler| handler.pc) {
            self.types.steps += 1;
            if !self.table.mark_target(pc) {
                reject!("exception handler starts at bad address ({pc})");
            } else if let Op::MoveResult(_) = self.reader.instruction(pc).op() {
                self.pc = Some(pc);
                reject!("exception handler begins with move-result* ({pc})");
            }
        }
        Ok(())
    }

    fn check_operands(&mut self, instruction: Instruction) -> Checked {
        let (opcode, count) = (instruction.opcode, u32::from(self.code.registers_size));
        let operands =
            [instruction.a(), instruction.b(), instruction.c()].into_iter().zip(opcode.register_words);
        for (register, words) in operands {
            match words {
                _ if register + u32::from(words) <= count => {}
                1 => reject!("register index out of range ({register} >= {count})"),
                _ => reject!("wide register index out of range ({register}+1 >= {count})"),
            }
        }
        if let Some(kind) = opcode.index_kind {
            self.check_reference(instruction, kind)?;
        } else if matches!(opcode.op, Op::Undefined) && self.quickened_size(instruction).is_none() {
            reject!("unexpected opcode unused-{:02x}", instruction.opcode.0);
        }
        Ok(())
    }

    fn check_reference(&self, instruction: Instruction, kind: IndexKind) -> Checked {
        let header = self.dex.header();
        match kind {
            IndexKind::Method => check_index("method", instruction.index(), header.method_ids.size)?,
            IndexKind::Field => return check_index("field", instruction.index(), header.field_ids.size),
            IndexKind::String => return check_index("string", instruction.index(), header.string_ids.size),
            IndexKind::Type => {
                check_index("type", instruction.index(), header.type_ids.size)?;
                self.check_made_type(instruction)?;
            }
            // ART never checks these here.
            IndexKind::Proto | IndexKind::MethodHandle | IndexKind::CallSite => {}
        }
        if matches!(instruction.op(), Op::InvokePolymorphic) {
            check_index("prototype", instruction.proto().0, header.proto_ids.size)?;
        }
        if instruction.opcode.format.has_arguments() {
            self.check_argument_registers(instruction)
        } else {
            Ok(())
        }
    }

    fn check_made_type(&self, instruction: Instruction) -> Checked {
        let descriptor = || self.dex.descriptor(instruction.type_index());
        match instruction.op() {
            Op::NewInstance if descriptor().kind() != b'L' => {
                reject!("can't call new-instance on type '{}'", descriptor())
            }
            Op::NewArray => match descriptor().dimensions() {
                0 => reject!("can't new-array class '{}' (not an array)", descriptor()),
                1..=MOST_DIMENSIONS => Ok(()),
                _ => reject!("can't new-array class '{}' (exceeds limit)", descriptor()),
            },
            _ => Ok(()),
        }
    }

    fn check_argument_registers(&self, instruction: Instruction) -> Checked {
        let (arguments, registers) = (instruction.arguments(), u32::from(self.code.registers_size));
        let (count, is_range) = (arguments.count, instruction.opcode.format.is_range());
        if count == 0 && !may_have_no_arguments(instruction.op())
            || count > Arguments::LIST_CAPACITY && !is_range
        {
            reject!("invalid arg count ({count}) in {} invoke", if is_range { "range" } else { "non-range" });
        }
        if is_range {
            let first = arguments.get(0);
            if first + count > registers {
                reject!("invalid reg index {count}+{first} in range invoke (> {registers})");
            }
        } else if let Some(register) = arguments.iter().find(|&register| register >= registers) {
            reject!("invalid reg index ({register}) in non-range invoke (>= {registers})");
        }
        Ok(())
    }

    fn check_targets(&mut self, instruction: Instruction) -> Checked {
        match instruction.op() {
            Op::Switch => self.check_switch(instruction),
            Op::FillArrayData => self.check_array_data(instruction),
            _ if instruction.opcode.branches => self.check_branch(instruction),
            _ => Ok(()),
        }
    }

    fn check_branch(&mut self, instruction: Instruction) -> Checked {
        let (at, offset) = (Address(instruction.pc.into()), instruction.offset());
        if offset == 0 && instruction.opcode.format != Format::F30t {
            reject!("branch offset of zero not allowed at{at}");
        } else if instruction.pc.checked_add_signed(offset).is_none() {
            reject!("branch target overflow {at} +{offset}");
        } else if !self.table.mark_target(instruction.target()) {
            reject!("invalid branch target {offset} (-> {}) at {at}", signed_address(instruction.target()));
        }
        Ok(())
    }

    fn check_array_data(&mut self, instruction: Instruction) -> Checked {
        let payload = self.find_payload(instruction, ["array data", "array data table", "data"], 3)?;
        // Whether it is array data at all is asked only if the instruction is reached.
        let end = payload.pc.wrapping_add(payload.size_as(PayloadKind::ArrayData));
        let (pc, offset, length) = (instruction.pc, instruction.offset(), self.code.units.len());
        if end as usize > length {
            reject!("invalid array data end: at {pc}, data offset {offset}, end {end}, count {length}");
        }
        Ok(())
    }

    fn check_switch(&mut self, instruction: Instruction) -> Checked {
        let payload = self.find_payload(instruction, ["switch", "switch table", "switch"], 2)?;
        let wanted = instruction.switch_kind();
        if payload.payload_kind() != Some(wanted) {
            reject!("wrong signature for switch table ({:x}, wanted {:x})", payload.unit(0), wanted as u16);
        }
        // The payload is one of the tiles, so it ends inside the code.
        let Some(cases) = self.code.switch(instruction).map(|switch| switch.cases()) else { return Ok(()) };
        self.spend(cases.len())?;
        let keys = cases.clone().map(|(key, _)| key);
        if let Some((last, key)) = keys.clone().zip(keys.clone().skip(1)).find(|(last, key)| key <= last) {
            if wanted == PayloadKind::SparseSwitch {
                reject!("invalid sparse switch: last key={last}, this={key}");
            }
            let (count, first) = (keys.len(), keys.clone().next().unwrap_or(last));
            reject!("invalid packed switch: first_key={first}, switch_count={count}");
        }
        for (case, (_, target)) in cases.enumerate() {
            if !self.table.mark_target(target) {
                let (offset, at) =
                    (target.wrapping_sub(instruction.pc) as i32, Address(instruction.pc.into()));
                reject!("invalid switch target {offset} (-> {}) at {at}[{case}]", signed_address(target));
            }
        }
        Ok(())
    }

    /// The tile that `instruction` refers to. ART's messages call it by three `names`.
    fn find_payload(&self, instruction: Instruction, names: [&str; 3], header: u32) -> Checked<Instruction> {
        let ([payload, table, offset_of], pc, offset) = (names, instruction.pc, instruction.offset());
        let (target, length) = (instruction.target(), self.code.units.len());
        if i64::from(pc) + i64::from(offset) < 0 || u64::from(target) + u64::from(header) > length as u64 {
            reject!("invalid {payload} start: at {pc}, {offset_of} offset {offset}, count {length}");
        } else if target % 2 != 0 {
            reject!("unaligned {table}: at {pc}, {offset_of} offset {offset}");
        } else if !self.table.is_start(target) {
            reject!(
                "{table} at {pc}, {offset_of} offset {offset} not correctly visited, probably bad padding."
            );
        }
        Ok(self.reader.instruction(target))
    }
}

#[inline]
fn check_index(table: &str, index: u32, size: u32) -> Checked {
    if index >= size {
        reject!("bad {table} index {index} (max {size})");
    }
    Ok(())
}

fn signed_address(pc: u32) -> Address {
    Address((pc as i32).into())
}
