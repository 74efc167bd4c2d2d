//! Monitors. With one thread nothing ever waits, but ART checks that locking is structured.

use super::{Flow, Interpreter, Ref, Stop, Value};
use crate::platform::DALVIK;

pub const ILLEGAL_MONITOR_STATE: &str = "java/lang/IllegalMonitorStateException";

impl Interpreter<'_, '_> {
    /// `monitor-enter`.
    pub(super) fn lock(&mut self, value: Value) -> Flow {
        self.check_not_null(value, "Null reference used for synchronization (monitor-enter)")?;
        self.reserve(size_of::<Ref>())?;
        self.monitors.push(value.object().ok_or(Stop::Unknown)?);
        Ok(())
    }

    /// `monitor-exit`.
    pub(super) fn unlock(&mut self, value: Value) -> Flow {
        self.check_not_null(value, "Null reference used for synchronization (monitor-exit)")?;
        let frame = self.frames.last().ok_or(Stop::Unknown)?;
        let held = &self.monitors[frame.first_monitor..];
        self.budget.owe(held.len() / 8);
        match held.iter().rposition(|&held| Some(held) == value.object()) {
            Some(position) => drop(self.monitors.remove(frame.first_monitor + position)),
            None if frame.has_unknown_monitors => {}
            None => {
                let message = format!(
                    "did not lock monitor on object of type '{}' before unlocking",
                    self.type_of(value)?
                );
                return Err(self.throw_worded(ILLEGAL_MONITOR_STATE, message, !DALVIK));
            }
        }
        Ok(())
    }

    /// What a method throws that ends with a monitor still held.
    pub(super) fn unreleased_monitor(&mut self) -> Option<Stop> {
        let frame = self.frames.last().filter(|frame| !frame.has_unknown_monitors)?;
        let held = *self.monitors.get(frame.first_monitor).filter(|_| !self.has(DALVIK))?;
        let message =
            format!("did not unlock monitor on object of type '{}'", self.type_of(held.into()).ok()?);
        Some(self.throw(ILLEGAL_MONITOR_STATE, message))
    }

    pub(super) fn holds_lock(&mut self, object: Ref) -> Flow<bool> {
        self.spend(self.monitors.len() + self.frames.len())?;
        match self.frames.iter().any(|frame| frame.has_unknown_monitors) {
            true => Err(Stop::Unknown),
            false => Ok(self.monitors.contains(&object)),
        }
    }
}
