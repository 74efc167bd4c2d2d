//! The existing member that is nearest to one that a reference names.

use std::ops::Range;

use serde::Serialize;

use super::{Explainer, Hint, names};
use crate::java::MethodDescriptor;
use crate::limits::classes::{NEAREST_COMPARED, NEAREST_MEMBERS, SUGGESTED_NAME};
use crate::linker::{ClassId, Linker, MemberName};

/// A member that exists, split around the part in which it differs from the one that was wanted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NearestMember {
    /// `com.Foo.run(J)V` or `com.Foo.count:J`, in source names.
    pub member: String,
    /// What differs: `name`, `parameters`, `return type` or `type`.
    pub differs: &'static str,
    /// The bytes of `member` that differ.
    #[serde(skip)]
    pub marked: Range<usize>,
}

/// The member of `class` or its supertypes that is most like `wanted`: the same name with another
/// type, or else the same type under a name that is a slip away.
pub fn nearest_member(linker: &Linker<'_>, class: ClassId, wanted: MemberName<'_>) -> Option<NearestMember> {
    let holders = linker.superclasses(class).chain(linker.class(class).interfaces.iter().copied());
    let members = holders.flat_map(|holder| {
        let fields = wanted.is_field().then(|| linker.fields(holder).map(|field| linker.field_name(field)));
        let methods = (!wanted.is_field()).then(|| linker.methods(holder).map(|it| linker.method_name(it)));
        let names = fields.into_iter().flatten().chain(methods.into_iter().flatten());
        // A constructor is of use only in its own class.
        names.filter(move |name| holder == class || name.name != "<init>").map(move |name| (holder, name))
    });
    let own_letters = letters(wanted);
    let (_, holder, found) = members
        .take(NEAREST_MEMBERS)
        .filter(|&(_, name)| may_be_near(wanted, own_letters, name))
        .take(NEAREST_COMPARED)
        .filter_map(|(holder, name)| Some((distance(wanted, name)?, holder, name)))
        .min_by_key(|it| it.0)?;
    let owner = names::class(linker.loaders, holder);
    let suffix = if found.is_field() { format!(":{}", found.signature) } else { String::new() };
    let member = format!("{owner}.{}{suffix}", names::declared(linker, holder, found));
    let name_start = owner.len() + 1;
    let name_end = member[name_start..].find(['(', ':']).map_or(member.len(), |at| name_start + at);
    let result_start = member[name_end..].find([')', ':']).map_or(member.len(), |at| name_end + at + 1);
    let (differs, marked) = match found {
        _ if found.name != wanted.name => ("name", name_start..name_end),
        _ if found.is_field() => ("type", result_start..member.len()),
        _ if found.signature.parameters().eq(wanted.signature.parameters()) => {
            ("return type", result_start..member.len())
        }
        _ => {
            let list = name_end..result_start;
            let odd = odd_parameters(&member[list.clone()], found, wanted);
            ("parameters", odd.map_or(list, |odd| name_end + odd.start..name_end + odd.end))
        }
    };
    Some(NearestMember { member, differs, marked })
}

/// The part of `printed`, which is `found`'s parameter list, between the parameters that `wanted`
/// has at either end too. `None` if that is all of them, or none.
fn odd_parameters(printed: &str, found: MemberName<'_>, wanted: MemberName<'_>) -> Option<Range<usize>> {
    let (ours, theirs) =
        (Vec::from_iter(found.signature.parameters()), Vec::from_iter(wanted.signature.parameters()));
    let before = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
    let after =
        ours[before..].iter().rev().zip(theirs[before..].iter().rev()).take_while(|(a, b)| a == b).count();
    // A mapping may have renamed the types, so their lengths are taken from the text.
    let lengths = || MethodDescriptor(printed.as_bytes()).parameters().map(|parameter| parameter.0.len());
    let offset = |count| 1 + lengths().take(count).sum::<usize>();
    let odd = offset(before)..offset(ours.len() - after);
    (before + after > 0 && printed.get(odd.clone()).is_some_and(|part| !part.is_empty())).then_some(odd)
}

/// A quick test, which few but the overloads and the true slips pass.
fn may_be_near(wanted: MemberName<'_>, own_letters: u64, found: MemberName<'_>) -> bool {
    let (length, allowed) = (wanted.name.0.len(), allowed_edits(wanted));
    wanted.name == found.name
        || length <= SUGGESTED_NAME
            && length.abs_diff(found.name.0.len()) <= allowed
            && (own_letters ^ letters(found)).count_ones() as usize <= 2 * allowed
            && wanted.signature.matches(found.signature)
}

fn allowed_edits(wanted: MemberName<'_>) -> usize {
    (wanted.name.0.len() / 4).min(3)
}

/// Which letters a name has an odd number of. One edit changes at most two of them.
fn letters(member: MemberName<'_>) -> u64 {
    member.name.0.iter().fold(0, |odd, byte| odd ^ 1 << (byte.to_ascii_lowercase() % 64))
}

/// `None` for a member that is not alike enough to mention, or is the wanted one.
fn distance(wanted: MemberName<'_>, found: MemberName<'_>) -> Option<usize> {
    /// Any overload is nearer than any other name.
    const RENAMED: usize = 1000;
    if wanted.name == found.name {
        let types = |name: MemberName<'_>| name.signature.types().map(|it| it.to_buf()).collect::<Vec<_>>();
        return Some(strsim::generic_levenshtein(&types(wanted), &types(found))).filter(|&edits| edits > 0);
    }
    let edits =
        strsim::osa_distance(&wanted.name.to_str().to_lowercase(), &found.name.to_str().to_lowercase());
    (edits <= allowed_edits(wanted)).then_some(RENAMED + edits)
}

impl Explainer<'_> {
    /// Where the platform has the member that `class` lacks in this release.
    pub fn member_on_other_levels(
        linker: &Linker<'_>,
        class: ClassId,
        wanted: MemberName<'_>,
    ) -> Option<Hint> {
        let (levels, api) = (linker.levels_of_member(class, wanted), linker.api());
        let name = format!("{}.{}", names::class(linker.loaders, class), wanted.name);
        match (levels.iter().find(|&level| level > api), levels.iter().next_back()) {
            (Some(since), _) => Some(Hint::new_api(&name, since.level(), false)),
            (None, Some(last)) if last < api => {
                Some(Hint::new("removed-api", format!("{name} is on the platform only up to API {last}")))
            }
            _ => None,
        }
    }
}
