//! `illegal-access`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "illegal-access",
    title: "A class or member is not accessible",
    what: "Code uses, extends or implements a class that it may not see, uses a member that it may not, or \
        writes another class's final field.",
    why: "The device throws `IllegalAccessError`. Package-private access needs the same package name and the \
        same loader, so code that links in one APK can fail once it is split across loaders.",
    example: "A plugin calls a package-private method of a host class with the same package name.",
    fix: "Make the class or member public, load both sides with one loader, or compile against the version \
        that is packaged.",
    subject: "the class or member",
};
