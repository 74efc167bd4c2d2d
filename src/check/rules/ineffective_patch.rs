//! `ineffective-patch`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "ineffective-patch",
    title: "A patch does not take effect",
    what: "A class of a patch loses to a class that was already loaded, or to one in a parent loader or the \
        platform; or, on Dalvik, a pre-verified class refers to it.",
    why: "Putting a dex in front of `dexElements` changes only lookups that reach that list. The old code \
        goes on running, silently. On Dalvik the pre-verified caller throws `IllegalAccessError`, which \
        makes the finding an error.",
    example: "A hotfix replaces the `Application` class, which was loaded before the code that installs the \
        fix could run.",
    fix: "Install the patch before the class is loaded, and into the loader that defines it. For Dalvik, \
        patch the callers too, or keep them from being pre-verified.",
    subject: "the class",
};
