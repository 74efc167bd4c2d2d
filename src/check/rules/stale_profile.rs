//! `stale-profile`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "stale-profile",
    title: "The baseline profile does not match the dex",
    what: "An entry of the packaged baseline profile has the checksum of another dex file than the one that \
        is shipped. It is never an error.",
    why: "Android ignores that entry without a word, so the code is not compiled at installation and the app \
        starts slower. Any step that changes a dex after the profile was compiled causes it.",
    example: "A hardening tool rewrites `classes.dex` after the build.",
    fix: "Compile the profile again from the final dex files (`profgen bin`), or move the rewriting step \
        before it.",
    subject: "the dex entry",
};
