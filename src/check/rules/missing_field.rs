//! `missing-field`.

use super::{Explanation, Rule, members};
use crate::check::suspect::Problem;

pub const EXPLANATION: Explanation = Explanation {
    code: "missing-field",
    title: "A class lacks a field that is used",
    what: "An instruction reads or writes a field that neither the named class nor its supertypes declare \
        with that name and type.",
    why: "The access throws `NoSuchFieldError`. As with a missing method, the code was compiled against \
        another version of the class than the one that is loaded.",
    example: "A test reads `R$id.toolbar`, which the app's shrinker inlined and removed.",
    fix: "Align the versions of the two libraries, or keep the field in the host.",
    subject: "the field: `com.Foo.count`",
};

pub fn problem(missing: &members::Missing<'_, '_>) -> Problem {
    missing.problem(Rule::MissingField)
}
