//! `if` and the switches, and what a test of `instance-of` teaches.

use smallvec::SmallVec;

use crate::dex::instruction::{Condition, Instruction, Op, ValueKind};
use crate::verifier::fault::{Checked, reject_register};
use crate::verifier::method::MethodVerifier;
use crate::verifier::reg_type::{RegType, kinds};

const INTEGER: &str = "an integer";
const INTEGER_OR_REFERENCE: &str = "an integer or a reference";

impl MethodVerifier<'_, '_> {
    pub(super) fn switch(&mut self, instruction: Instruction) -> Checked {
        self.expect(instruction.a(), RegType::INT)?;
        let mut cases = self.code.switch(instruction).into_iter().flat_map(|switch| switch.cases());
        cases.try_for_each(|(_, target)| self.branch_to(target))
    }

    pub(super) fn if_compare(&mut self, instruction: Instruction, condition: Condition) -> Checked {
        let (a, b) = (self.line.get(instruction.a()), self.line.get(instruction.b()));
        let both = |set| a.is(set) && b.is(set);
        if both(kinds::INTEGRAL)
            || condition.is_equality()
                && (both(kinds::REFERENCE) || a.is(kinds::NULL) && b.is(kinds::INTEGRAL))
        {
            return self.branch_to(instruction.target());
        }
        let (left, right) = (self.show(a), self.show(b));
        if !condition.is_equality() {
            let register = if a.is(kinds::INTEGRAL) { instruction.b() } else { instruction.a() };
            reject_register!(self, register, INTEGER, "args to 'if' ({left},{right}) must be integral");
        }
        let (register, needed) = match a {
            _ if a.is(kinds::NULL) => (instruction.b(), INTEGER_OR_REFERENCE),
            _ if a.is(kinds::REFERENCE) => (instruction.b(), "a reference, like the other operand"),
            _ if a.is(kinds::INTEGRAL) => (instruction.b(), "an integer, like the other operand"),
            _ => (instruction.a(), INTEGER_OR_REFERENCE),
        };
        reject_register!(
            self,
            register,
            needed,
            "args to if-eq/if-ne ({left},{right}) must both be references or integral"
        )
    }

    pub(super) fn if_zero(&mut self, instruction: Instruction, condition: Condition) -> Checked {
        let held = self.line.get(instruction.a());
        let (allowed, needed, opcodes) = if condition.is_equality() {
            (kinds::INTEGRAL.or(kinds::REFERENCE), INTEGER_OR_REFERENCE, "if-eqz/if-nez")
        } else {
            (kinds::INTEGRAL, INTEGER, "if-ltz/if-gez/if-gtz/if-lez")
        };
        if !held.is(allowed) {
            reject_register!(
                self,
                instruction.a(),
                needed,
                "type {} unexpected as arg to {opcodes}",
                self.show(held)
            );
        }
        let may_narrow = held == RegType::BOOLEAN && condition.is_equality();
        match may_narrow.then(|| self.narrowing(instruction)).flatten() {
            Some((class, registers)) => self.branch_narrowed(instruction, condition, class, &registers),
            None => self.branch_to(instruction.target()),
        }
    }

    /// If `test` is of the `instance-of` just before it: the class that it proves, and for which registers.
    #[inline]
    fn narrowing(&mut self, test: Instruction) -> Option<(RegType, SmallVec<[u32; 2]>)> {
        let question = self.reader.instruction(self.table.sole_predecessor(test.pc)?);
        if !matches!(question.op(), Op::InstanceOf)
            || question.a() != test.a()
            || question.a() == question.b()
        {
            return None;
        }
        let (old, new) = (self.line.get(question.b()), self.types.declared(question.type_index()));
        if !self.is_narrower(new, old) {
            return None;
        }
        // `instance-of` reaches only 16 registers, so its operand is often a copy made for it.
        let before = self.table.sole_predecessor(question.pc).map(|pc| self.reader.instruction(pc));
        let original = before.filter(|copy| {
            matches!(copy.op(), Op::Move(ValueKind::Object))
                && copy.a() == question.b()
                && copy.b() != question.a()
        });
        Some((new, [question.b()].into_iter().chain(original.map(Instruction::b)).collect()))
    }

    fn is_narrower(&mut self, new: RegType, old: RegType) -> bool {
        match (new.class(), old.class()) {
            (None, _) => new == RegType::UNSETTLED,
            (Some(new), _) if self.types.is_interface(new) => false,
            (Some(class), Some(supertype)) => {
                new != old && self.types.is_subtype(class, supertype) != Some(false)
            }
            (Some(_), None) => old.is(kinds::NULL),
        }
    }

    /// Follows the branch, with `registers` narrowed to `class` on the edge where the test was true.
    fn branch_narrowed(
        &mut self,
        test: Instruction,
        condition: Condition,
        class: RegType,
        registers: &[u32],
    ) -> Checked {
        let old: SmallVec<[RegType; 2]> = registers.iter().map(|&register| self.line.get(register)).collect();
        for is_branch in [true, false] {
            let is_true_edge = is_branch == (condition == Condition::Ne);
            for (&register, &old) in registers.iter().zip(&old) {
                self.line.refine(register, if is_true_edge { class } else { old });
            }
            if is_branch {
                self.branch_to(test.target())?;
            }
        }
        Ok(())
    }
}
