//! "Did you mean": the names nearest to one that nothing defines.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Hint, names};
use crate::boot::table::{self, Tier};
use crate::java::Mutf8;
use crate::limits::classes::{SUGGESTED_NAME, SUGGESTIONS};
use crate::linker::Linker;
use crate::loader::SourceKind;

const SHOWN: usize = 3;
const PRIMITIVES: [&str; 9] = ["boolean", "byte", "char", "short", "int", "long", "float", "double", "void"];
/// Two names that differ over more than this many bytes are not a slip of the hand.
const TYPO_SPAN: usize = 24;

/// Every name that the user could have meant, gathered at the first miss.
#[derive(Default)]
pub(super) struct NameSearch<'a> {
    names: OnceLock<Vec<&'a [u8]>>,
    searches: AtomicUsize,
}

/// How a name differs from the one that was typed, likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Difference {
    Nesting,
    Case,
    Typo(usize),
    Package,
}

impl<'a> NameSearch<'a> {
    /// Counts a search against the limit.
    pub fn may_search(&self) -> bool {
        self.searches.fetch_add(1, Ordering::Relaxed) < SUGGESTIONS
    }

    pub fn suggest(&self, linker: &Linker<'a>, typed: &str) -> Option<Hint> {
        if typed.len() > SUGGESTED_NAME {
            return None;
        }
        let candidates = self.names.get_or_init(|| all_names(linker));
        if let Some(text) = other_than_class(typed, candidates) {
            return Some(Hint::new("did-you-mean", text));
        }
        let spelled = |name: &[u8]| Mutf8(name).to_str().replace('/', ".");
        // A jar listing's `Foo.class`, or a stack trace's `Foo.java`.
        let stem =
            [".class", ".java", ".kt"].iter().find_map(|suffix| typed.strip_suffix(suffix)).unwrap_or(typed);
        let mut near: Vec<_> = candidates
            .iter()
            .filter_map(|name| Some((difference(stem.as_bytes(), name)?, spelled(name))))
            .collect();
        near.retain(|(_, name)| name != typed);
        near.sort();
        near.dedup();
        let best = near.first()?.0;
        let shown: Vec<_> =
            near.iter().take_while(|it| it.0 == best).take(SHOWN).map(|it| it.1.as_str()).collect();
        let why = match best {
            _ if stem != typed => "",
            Difference::Nesting => " A nested class's binary name has a $.",
            Difference::Case => " Names are case-sensitive.",
            Difference::Typo(_) | Difference::Package => "",
        };
        Some(Hint::new("did-you-mean", format!("did you mean {}?{why}", shown.join(" or "))))
    }
}

/// What the name stands for, if that is something which `loadClass` does not return.
fn other_than_class(typed: &str, classes: &[&[u8]]) -> Option<String> {
    let is_inside = |class: &&[u8]| {
        let mut dotted = class.iter().map(|&byte| if byte == b'/' { b'.' } else { byte });
        typed.bytes().chain([b'.']).all(|byte| dotted.next() == Some(byte))
    };
    if PRIMITIVES.contains(&typed) {
        Some(format!("{typed} is a primitive type, which no loader defines"))
    } else if typed.ends_with("[]") {
        Some("an array class is named as Class.getName() gives it: [I, or [Lcom.Foo;".to_owned())
    } else {
        let package =
            || format!("{typed} is a package; `dexload classes APP {typed}.` lists the app's classes in it");
        classes.iter().any(is_inside).then(package)
    }
}

/// With either `/` or `.` between packages.
fn all_names<'a>(linker: &Linker<'a>) -> Vec<&'a [u8]> {
    let loaders = linker.loaders;
    let mut all = Vec::new();
    for source in loaders.sources() {
        let is_table = matches!(source.kind, SourceKind::BootTable);
        let is_public = |class| {
            !is_table || table::tier(source.index_of(class)) != Tier::Hidden && linker.is_present(class)
        };
        let classes = source.classes().filter(|&class| is_public(class));
        all.extend(classes.filter_map(|class| source.descriptor(class).internal_name()).map(|name| name.0));
    }
    let mappings = loaders.iter().filter_map(|loader| names::mapping(loaders, loader.id));
    all.extend(mappings.flat_map(|mapping| mapping.source_classes()).map(str::as_bytes));
    all
}

fn difference(typed: &[u8], name: &[u8]) -> Option<Difference> {
    let dotted = |byte: u8| if byte == b'/' { b'.' } else { byte };
    let unnested = |byte: u8| if byte == b'$' { b'.' } else { dotted(byte) };
    let same_by = |a: &[u8], b: &[u8], fold: &dyn Fn(u8) -> u8| {
        a.len() == b.len() && a.iter().zip(b).rev().all(|(&a, &b)| fold(a) == fold(b))
    };
    if same_by(typed, name, &unnested) {
        return Some(Difference::Nesting);
    }
    if same_by(typed, name, &|byte| unnested(byte).to_ascii_lowercase()) {
        return Some(Difference::Case);
    }
    let simple = &typed[memchr::memrchr(b'.', typed).map_or(0, |dot| dot + 1)..];
    // In a short name, such as an obfuscator makes, one letter is a different word.
    let allowed = match simple.len() {
        ..3 => 0,
        3..6 => 1,
        _ => 2,
    };
    if typed.len().abs_diff(name.len()) <= allowed {
        let equal = |(a, b): &(&u8, &u8)| dotted(**a) == dotted(**b);
        let start = typed.iter().zip(name).take_while(equal).count();
        let (typed, name) = (&typed[start..], &name[start..]);
        let end = typed.iter().rev().zip(name.iter().rev()).take_while(equal).count();
        if typed.len() - end <= TYPO_SPAN {
            let middle = |text: &[u8]| {
                text[..text.len() - end].iter().map(|&byte| char::from(dotted(byte))).collect::<String>()
            };
            let distance = strsim::osa_distance(&middle(typed), &middle(name));
            if distance <= allowed {
                return Some(Difference::Typo(distance));
            }
        }
    }
    let package = name.strip_suffix(simple).filter(|_| allowed > 0)?;
    package.last().is_none_or(|&byte| unnested(byte) == b'.').then_some(Difference::Package)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_kinds_of_slip_apart() {
        let of = |typed: &str, name: &str| difference(typed.as_bytes(), name.as_bytes());
        assert!(of("a.Outer.Inner", "a/Outer$Inner") == Some(Difference::Nesting));
        assert!(of("a.outer", "a/Outer") == Some(Difference::Case));
        assert!(of("com.exmaple.Greeter", "com/example/Greeter") == Some(Difference::Typo(1)));
        assert!(of("Greeter", "com/example/Greeter") == Some(Difference::Package));
        assert!(of("com.Greeter", "com/example/PoliteGreeter").is_none());
        assert!(of("a.b", "a/c").is_none());
    }
}
