//! `missing-method`.

use super::{Explanation, Rule, members};
use crate::check::suspect::Problem;

pub const EXPLANATION: Explanation = Explanation {
    code: "missing-method",
    title: "A class lacks a method that is called",
    what: "An instruction calls a method that neither the named class nor its supertypes declare with that \
        name and descriptor. The return type is part of the descriptor.",
    why: "The call throws `NoSuchMethodError`. The caller was compiled against another version of the class \
        than the one that is loaded: dependency resolution chose a different version, a shrinker removed \
        the method, or another copy of the class wins.",
    example: "A library built against 1.x calls `Text.join(List)`, and the app packages 2.0, where it takes \
        an `Iterable`.",
    fix: "Align the versions of the two libraries, or keep the method in the host.",
    subject: "the method: `com.Foo.run(I)V`",
};

pub fn problem(missing: &members::Missing<'_, '_>) -> Problem {
    missing.problem(Rule::MissingMethod)
}
