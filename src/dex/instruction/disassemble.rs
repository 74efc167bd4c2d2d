//! Instructions as text, close to smali, with references spelled out and targets as pcs.

use super::{Format, IndexKind, Instruction, Op, PayloadKind};
use crate::dex::{DexFile, ProtoIdx};

impl Instruction {
    /// For example `invoke-virtual {v0, v1}, Lcom/Foo;->run(I)V` or `if-eqz v0, 0x001a`.
    pub fn disassemble(self, dex: &DexFile) -> String {
        match (self.payload_kind(), self.op()) {
            (Some(PayloadKind::PackedSwitch), _) => return "packed-switch-payload".into(),
            (Some(PayloadKind::SparseSwitch), _) => return "sparse-switch-payload".into(),
            (Some(PayloadKind::ArrayData), _) => return "array-payload".into(),
            (None, Op::Undefined) => {
                return format!("{} (opcode {:#04x})", self.opcode.name, self.opcode.0);
            }
            _ => {}
        }
        let mut operands = self.register_operands();
        operands.extend(match self.op() {
            Op::Const | Op::ConstWide | Op::BinaryLiteral(_) => Some(self.literal().to_string()),
            _ if self.opcode.has_target => Some(format!("{:#06x}", self.target())),
            _ => self.reference(dex),
        });
        if self.op() == Op::InvokePolymorphic {
            operands.push(proto_text(dex, self.proto()));
        }
        format!("{} {}", self.opcode.name, operands.join(", ")).trim_end().to_owned()
    }

    /// What `index` names: `"text"`, `Lcom/Foo;`, `Lcom/Foo;->count:I` or `Lcom/Foo;->run(I)V`.
    pub fn reference(self, dex: &DexFile) -> Option<String> {
        let (header, index) = (dex.header(), self.index());
        Some(match self.opcode.index_kind? {
            IndexKind::String if index < header.string_ids.size => {
                format!("{:?}", dex.string(self.string_index()))
            }
            IndexKind::Type if index < header.type_ids.size => dex.descriptor(self.type_index()).to_string(),
            IndexKind::Field if index < header.field_ids.size => {
                let field = dex.field_id(self.field_index());
                let (class, field_type) = (dex.descriptor(field.class), dex.descriptor(field.field_type));
                format!("{class}->{}:{field_type}", dex.string(field.name))
            }
            IndexKind::Method if index < header.method_ids.size => {
                let method = dex.method_id(self.method_index());
                let (class, name) = (dex.descriptor(method.class), dex.string(method.name));
                format!("{class}->{name}{}", proto_text(dex, method.proto))
            }
            IndexKind::Proto if index < header.proto_ids.size => proto_text(dex, ProtoIdx(index)),
            IndexKind::String => format!("string@{index}"),
            IndexKind::Type => format!("type@{index}"),
            IndexKind::Field => format!("field@{index}"),
            IndexKind::Method => format!("method@{index}"),
            IndexKind::Proto => format!("proto@{index}"),
            IndexKind::CallSite => format!("call_site@{index}"),
            IndexKind::MethodHandle => format!("method_handle@{index}"),
        })
    }

    fn register_operands(self) -> Vec<String> {
        let (format, arguments) = (self.opcode.format, self.arguments());
        let name = |register| format!("v{register}");
        if format.is_range() && arguments.count > 1 {
            return vec![format!("{{v{} .. v{}}}", arguments.get(0), arguments.get(arguments.count - 1))];
        }
        if format.has_arguments() {
            return vec![format!("{{{}}}", arguments.iter().map(name).collect::<Vec<_>>().join(", "))];
        }
        let count = self.opcode.register_words.iter().filter(|&&words| words != 0).count();
        let repeats_a = format == Format::F12x && count == 3;
        [self.a(), self.b(), self.c()][usize::from(repeats_a)..count].iter().copied().map(name).collect()
    }
}

fn proto_text(dex: &DexFile, index: ProtoIdx) -> String {
    let proto = dex.proto(index);
    let parameters: String = proto.parameters.iter().map(|each| dex.descriptor(each).to_string()).collect();
    format!("({parameters}){}", dex.descriptor(proto.return_type))
}
