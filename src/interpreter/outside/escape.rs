//! What the outside gets with an object.

use super::{Fact, Power};
use crate::interpreter::heap::Body;
use crate::interpreter::{Interpreter, Ref, Value};

impl Interpreter<'_, '_> {
    pub(super) fn take_in(&mut self, object: Ref) {
        if std::mem::replace(&mut self.heap[object].has_escaped, true) {
            return;
        }
        let class = self.heap[object].class;
        if !self.is_platform(class) {
            self.outside.learn(Fact::Holds(class));
            for (field, slot) in self.instance_fields(class) {
                self.outside.offer(field, self.heap[object].fields[slot]);
            }
        }
        self.release_body(object);
    }

    /// Lets out what the body holds, and forgets it if it can change.
    pub(super) fn release_body(&mut self, object: Ref) {
        let (outside, body) = (&mut self.outside, &mut self.heap[object].body);
        let mut escape = |values: &[Value]| values.iter().for_each(|&value| outside.escape(value));
        match body {
            Body::Array(array) => return escape(&array.forget()),
            Body::Builder(text) => return *text = None,
            Body::Throwable(state) => return escape(&state.forget()),
            Body::List(list) if list.is_constant() => return escape(&list.items),
            Body::Table(table) if table.is_constant() => return escape(&table.contents()),
            Body::ArrayView(of) | Body::View(of, _) => return escape(&[(*of).into()]),
            Body::Wrapper { of, .. } => return escape(&[*of]),
            Body::Blank => {}
            Body::List(list) => escape(&list.items),
            Body::Table(table) => escape(&table.contents()),
            Body::Entry { key, value, table } => escape(&[*key, *value, (*table).into()]),
            Body::Iterator(cursor) => escape(&[cursor.source.into()]),
            Body::Cell(value) => escape(&[*value]),
            Body::Services { providers, made } => {
                escape(made);
                providers.iter().for_each(|&class| outside.learn(Fact::Provides(class)));
            }
            Body::ThreadLocal { held, supplier } => escape(&[held.unwrap_or(Value::NULL), *supplier]),
            _ => return self.release_meaning(object),
        }
        *body = Body::Opaque;
    }

    /// An object that cannot change may still stand for something that can.
    fn release_meaning(&mut self, object: Ref) {
        match self.heap[object].body {
            Body::Class(class) => self.outside.learn(Fact::Sees(class.element())),
            Body::Field { field, .. } | Body::Updater(field) => self.open_field(field, true),
            Body::Method { method, .. } => self.open_method(method),
            Body::Handle(ref handle) => self.open(handle.target),
            Body::Stream(true) => self.outside.learn(Fact::Can(Power::Print)),
            Body::String(ref text) if text.len() < u8::MAX.into() => {
                self.note_name(String::from_utf16_lossy(text).as_bytes());
            }
            _ => {}
        }
    }
}
