//! Instance fields, and the tests of an object's class.

use super::exceptions::{CLASS_CAST, NULL_POINTER};
use super::outside::Fact;
use super::{Flow, Interpreter, Ref, Stop, Value};
use crate::linker::{ClassId, Field};
use crate::platform::initializing;

impl Interpreter<'_, '_> {
    pub(super) fn instance_size(&mut self, class: ClassId) -> usize {
        if self.is_platform(class) { 0 } else { self.state(class).size }
    }

    /// The fields of the app's that an instance has, with their slots.
    pub(super) fn instance_fields(&mut self, class: ClassId) -> Vec<(Field, usize)> {
        let linker = self.linker;
        let holders: Vec<_> = linker.superclasses(class).take_while(|&it| !self.is_platform(it)).collect();
        let fields = holders.into_iter().flat_map(|it| linker.fields(it)).filter(|it| !it.flags.is_static());
        fields.filter_map(|field| Some((field, self.slot(field).ok()?))).collect()
    }

    #[inline]
    fn slot(&self, field: Field) -> Flow<usize> {
        let state = self.classes.get(&field.class).ok_or(Stop::Unknown)?;
        let slot = (state.first_slot + field.position as usize).wrapping_sub(state.statics.len());
        (state.first_slot..state.size).contains(&slot).then_some(slot).ok_or(Stop::Unknown)
    }

    /// `iget`.
    pub(super) fn get_field(&mut self, owner: Value, field: Field) -> Flow<Value> {
        let object = self.field_owner(owner, field, "read from")?;
        let Ok(slot) = self.slot(field) else {
            // A field of the platform's part, which may hold anything that the object was given.
            self.escape_now(owner);
            return Ok(self.unknown());
        };
        let value = *self.heap[object].fields.get(slot).ok_or(Stop::Unknown)?;
        if self.heap[object].has_escaped
            && (self.outside.knows(Fact::Writes(field)) || self.depends_on_when(field))
        {
            self.escape_now(value);
            return Ok(self.unknown());
        }
        Ok(value)
    }

    /// `iput`.
    pub(super) fn put_field(&mut self, owner: Value, field: Field, value: Value) -> Flow {
        let object = self.field_owner(owner, field, "write to")?;
        let Ok(slot) = self.slot(field) else {
            self.outside.escape(owner);
            self.escape_now(value);
            return Ok(());
        };
        *self.heap[object].fields.get_mut(slot).ok_or(Stop::Unknown)? = value;
        self.note_change(object, Some(field));
        if self.heap[object].has_escaped {
            let is_new = self
                .in_progress
                .last()
                .is_some_and(|it| it.is_replay && self.heap[object].maker == Some(it.class));
            if !is_new && self.outside.knows(Fact::Reads(field)) {
                self.outside.changed.insert(field);
            }
            self.outside.offer(field, value);
            self.settle();
        }
        Ok(())
    }

    #[inline]
    fn field_owner(&mut self, owner: Value, field: Field, verb: &str) -> Flow<Ref> {
        owner.nullable()?.ok_or_else(|| {
            let linker = self.linker;
            let field = linker.field_name(field).pretty(&linker.pretty_class(field.class));
            let message = format!("Attempt to {verb} field '{field}' on a null object reference");
            match self.site().map(|site| linker.pretty_method(site.method)) {
                Some(method) if self.has(initializing::NULL_FIELD_NAMES_METHOD) => {
                    self.throw(NULL_POINTER, format!("{message} in method '{method}'"))
                }
                _ => self.throw_worded(NULL_POINTER, message, initializing::NULL_FIELD_NAMES_NO_METHOD),
            }
        })
    }

    /// The field may have been set. What it held may still be there, under another name.
    pub(super) fn forget_field(&mut self, object: Ref, field: Field, unknown: Value) {
        let held = self.slot(field).ok().and_then(|slot| self.heap[object].fields.get_mut(slot));
        self.outside.escape(held.map_or(object.into(), |held| std::mem::replace(held, unknown)));
    }

    pub(super) fn forget_fields(&mut self, object: Ref, unknown: Value) {
        for held in &mut self.heap[object].fields {
            self.outside.escape(std::mem::replace(held, unknown));
        }
    }

    /// `instance-of`.
    pub(super) fn is_instance(&mut self, value: Value, class: ClassId) -> Flow<bool> {
        if matches!(value, Value::NonNull(_)) && self.linker.class(class).is_object() {
            return Ok(true);
        }
        let Some(object) = value.nullable()? else { return Ok(false) };
        let (own, private) = (self.heap[object].class, self.heap[object].private);
        let is_instance = own == class || self.is_subtype(own, class).ok_or(Stop::Unknown)?;
        match private {
            Some(private) if !is_instance && self.is_platform(class) => {
                self.private_extends(private, own, class)
            }
            _ => Ok(is_instance),
        }
    }

    /// The same for the boot class with this internal name.
    pub(super) fn is_a(&mut self, value: Value, class: &'static str) -> Flow<bool> {
        let class = self.boot_class(class)?;
        self.is_instance(value, class)
    }

    /// Whether a variable of this class can hold the value.
    pub(super) fn fits(&mut self, value: Value, class: ClassId) -> Flow<bool> {
        Ok(value == Value::NULL || self.linker.class(class).is_object() || self.is_instance(value, class)?)
    }

    /// `check-cast`.
    pub(super) fn cast(&mut self, value: Value, class: ClassId) -> Flow {
        if self.fits(value, class)? {
            return Ok(());
        }
        let message =
            format!("{} cannot be cast to {}", self.type_of(value)?, self.linker.pretty_class(class));
        Err(self.throw(CLASS_CAST, message))
    }

    /// ART's PrettyTypeOf.
    pub(super) fn type_of(&self, value: Value) -> Flow<String> {
        let object = &self.heap[value.object().ok_or(Stop::Unknown)?];
        match object.private {
            Some(private) => private.name(self.linker.api()).map(String::from).ok_or(Stop::Unknown),
            None => Ok(self.linker.pretty_class(object.class)),
        }
    }
}
