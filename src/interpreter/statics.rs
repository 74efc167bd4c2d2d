//! Static fields.

use super::initialize::Status;
use super::outside::Fact;
use super::{Early, Flow, Interpreter, Site, Stop, Value};
use crate::dex::EncodedValue;
use crate::java::AccessFlags;
use crate::linker::{ClassId, Field};

const ENUM_TABLES: [&[u8]; 3] = [b"$VALUES", b"$SwitchMap$", b"$EnumSwitchMapping$"];

#[derive(Clone, Copy)]
pub struct Static {
    value: Value,
    is_set: bool,
    /// The first read before it was set, by other code than its class's own `<clinit>`.
    read_early: Option<Site>,
}

impl Static {
    pub const ZERO: Self = Self { value: Value::NULL, is_set: false, read_early: None };
}

impl Interpreter<'_, '_> {
    /// `sget`.
    pub(super) fn get_static(&mut self, field: Field) -> Flow<Value> {
        if self.is_platform(field.class) {
            return self.platform_static(field);
        }
        self.use_class(field.class)?;
        if self.depends_on_when(field) {
            self.outside.escape(self.static_value(field));
            self.settle();
            return Ok(self.unknown());
        }
        let reader = self.site().filter(|_| !self.is_in_initializer_of(field.class));
        let state = self.state(field.class);
        if let Some(slot) = state.statics.get_mut(field.position as usize)
            && state.status == Status::Initializing
            && !slot.is_set
        {
            slot.read_early = slot.read_early.or(reader);
        }
        Ok(match self.static_value(field) {
            Value::UNKNOWN => self.unknown(),
            value => value,
        })
    }

    /// Whether a read could give something else if the outside ran the current initializer earlier.
    pub(super) fn depends_on_when(&mut self, field: Field) -> bool {
        let Some(reader) = self.in_progress.last().filter(|it| it.is_replay).map(|it| it.class) else {
            return false;
        };
        let is_own = field.flags.is_static() && field.class == reader;
        let is_entangled =
            field.flags.is_static() && [reader, field.class].iter().all(|&it| self.state(it).is_entangled);
        !is_own && (is_entangled || self.outside.changed.contains(&field))
    }

    fn is_in_initializer_of(&self, class: ClassId) -> bool {
        self.frames.last().is_some_and(|it| it.routine.is_initializer && it.routine.method.class == class)
    }

    /// What the field holds now.
    pub(super) fn static_value(&self, field: Field) -> Value {
        let Some(state) = self.classes.get(&field.class) else { return Value::UNKNOWN };
        match state.statics.get(field.position as usize) {
            Some(slot) if !(state.is_exposed && self.outside.knows(Fact::Writes(field))) => slot.value,
            _ => Value::UNKNOWN,
        }
    }

    /// `sput`.
    pub(super) fn put_static(&mut self, field: Field, value: Value) -> Flow {
        if self.is_platform(field.class) {
            return Err(Stop::Unknown);
        }
        self.use_class(field.class)?;
        self.store_static(field, value, self.is_in_initializer_of(field.class));
        Ok(())
    }

    fn store_static(&mut self, field: Field, value: Value, is_initial: bool) {
        let state = self.state(field.class);
        let Some(slot) = state.statics.get_mut(field.position as usize) else { return };
        let read_early = slot.read_early.filter(|_| is_initial && value != Value::NULL);
        *slot = Static { value, is_set: true, read_early: None };
        let is_initializing = state.status == Status::Initializing;
        let (is_exposed, is_replay) = (state.is_exposed, is_initializing && state.may_have_run_outside);
        self.trace.read_early.extend(read_early.map(|read_at| Early { field, read_at }));
        if self.trace.doubt.is_some() && !is_initializing {
            self.outside.unsure_statics.insert(field);
        }
        if is_exposed && self.outside.knows(Fact::Reads(field)) {
            self.outside.changed.extend((!is_replay).then_some(field));
            self.release_value(field, value);
            self.settle();
        } else if is_exposed && self.outside.knows(Fact::Writes(field)) {
            self.escape_now(value);
        }
    }

    /// The field may have been set. What it held may still be there, under another name.
    pub(super) fn forget_static(&mut self, field: Field, unknown: Value) {
        if let Some(slot) = self.state(field.class).statics.get_mut(field.position as usize) {
            let old = std::mem::replace(slot, Static { value: unknown, is_set: true, read_early: None });
            self.outside.escape(old.value);
        }
    }

    /// Lets the outside see a class's static fields.
    pub(super) fn expose(&mut self, class: ClassId) {
        if std::mem::replace(&mut self.state(class).is_exposed, true) {
            return;
        }
        for field in self.linker.fields(class).take_while(|field| field.flags.is_static()) {
            if self.outside.knows(Fact::Reads(field)) || self.outside.knows(Fact::Writes(field)) {
                self.release_static(field);
            }
        }
    }

    /// The outside can read the field, or what it holds can no longer be told from the outside's.
    pub(super) fn release_static(&mut self, field: Field) {
        if self.is_platform(field.class) {
            return self.release_platform_static(field);
        }
        let state = self.state(field.class);
        if let Some(slot) = state.statics.get(field.position as usize).copied().filter(|_| state.is_exposed) {
            self.release_value(field, slot.value);
        }
    }

    /// The tables that compilers make for enums are only ever indexed or cloned, and so stay known.
    fn release_value(&mut self, field: Field, value: Value) {
        let name = self.linker.field_name(field).name.0;
        let is_table = field.flags.contains(AccessFlags::SYNTHETIC | AccessFlags::FINAL)
            && ENUM_TABLES.iter().any(|prefix| name.starts_with(prefix))
            && !self.outside.knows(Fact::Writes(field));
        match self.array(value).map(|(_, array)| array.stored().to_vec()) {
            Ok(elements) if is_table => elements.into_iter().for_each(|element| self.outside.escape(element)),
            _ => self.outside.escape(value),
        }
    }

    /// The static values in the dex, with their fields.
    pub(super) fn constants(&self, class: ClassId) -> Vec<(Field, EncodedValue)> {
        let fields = self.linker.fields(class).take_while(|field| field.flags.is_static());
        fields
            .zip(self.linker.class(class).class_def().into_iter().flat_map(|it| it.static_values()))
            .collect()
    }

    pub(super) fn store_constants(&mut self, class: ClassId) -> Flow {
        for (field, constant) in self.constants(class) {
            let value = self.constant(class, constant)?;
            // A zero only pads the list up to a later constant.
            if value != Value::NULL || self.static_value(field) != Value::NULL {
                self.store_static(field, value, true);
            }
        }
        Ok(())
    }

    /// A value that the dex of `class` encodes.
    pub(super) fn constant(&mut self, class: ClassId, constant: EncodedValue) -> Flow<Value> {
        Ok(match constant {
            EncodedValue::String(index) => self.literal(class, index)?,
            EncodedValue::Type(index) => {
                let cache = self.linker.dex_cache(class).ok_or(Stop::Unknown)?;
                let found =
                    self.linker.resolve_class(cache.loader, cache.dex.descriptor(index), self.history);
                let class = found.result.map_err(|failure| self.fail(failure))?;
                self.class_object(class)?
            }
            _ => match primitive_constant(constant) {
                Some(value) => value,
                None => {
                    return Err(
                        self.give_up("ART aborts on a static value that is no primitive, string or class")
                    );
                }
            },
        })
    }
}

pub fn primitive_constant(constant: EncodedValue) -> Option<Value> {
    Some(match constant {
        EncodedValue::Byte(it) => i32::from(it).into(),
        EncodedValue::Short(it) => i32::from(it).into(),
        EncodedValue::Char(it) => it.into(),
        EncodedValue::Int(it) => it.into(),
        EncodedValue::Long(it) => it.into(),
        EncodedValue::Float(it) => it.into(),
        EncodedValue::Double(it) => it.into(),
        EncodedValue::Boolean(it) => it.into(),
        EncodedValue::Null => Value::NULL,
        _ => return None,
    })
}
