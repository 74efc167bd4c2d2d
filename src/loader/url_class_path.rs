//! A JVM's `URLClassPath`, which follows each jar's `Class-Path`. Android ignores that attribute.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use crate::Error;
use crate::boot::jar_manifest;
use crate::input::Input;

/// The files that one loader has opened.
#[derive(Default)]
pub(super) struct UrlClassPath {
    opened: HashSet<PathBuf>,
}

impl UrlClassPath {
    /// `declared`, then depth first whatever it names, leaving out what has been opened before.
    pub fn expand(&mut self, declared: &Arc<Input>) -> Result<Vec<Arc<Input>>, Error> {
        if declared.host().is_some_and(|host| !self.is_new(host)) {
            return Ok(Vec::new());
        }
        let (mut inputs, mut pending) = (vec![declared.clone()], named_by(declared)?);
        while let Some((path, host)) = pending.pop() {
            if self.is_new(&host) {
                let input = Input::open(&path, &host)?;
                pending.extend(named_by(&input)?);
                inputs.push(input);
            }
        }
        Ok(inputs)
    }

    fn is_new(&mut self, host: &Path) -> bool {
        self.opened.insert(host.canonicalize().unwrap_or_else(|_| host.to_owned()))
    }
}

/// What a jar's `Class-Path` names and is there, last first: each as it is printed, and on the host.
fn named_by(jar: &Input) -> Result<Vec<(String, PathBuf)>, Error> {
    let (Some(archive), Some(host)) = (jar.archive(), jar.host()) else { return Ok(Vec::new()) };
    let urls = jar_manifest::main_attribute(archive, "Class-Path")?.unwrap_or_default();
    let locate = |url: &str| {
        let path = percent_decoded(url.strip_prefix("file:").unwrap_or(url));
        let (named, host) = (Path::new(jar.path()).parent()?.join(&path), host.parent()?.join(&path));
        // The URL alone tells a directory from a jar.
        let is_directory = matches!(path.rsplit('/').next(), Some("" | "." | ".."));
        let is_there = if is_directory { host.is_dir() } else { host.is_file() };
        is_there.then(|| (named.to_string_lossy().into_owned(), host))
    };
    Ok(urls.split_ascii_whitespace().rev().filter_map(locate).collect())
}

fn percent_decoded(url: &str) -> String {
    let mut pieces = url.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let escaped = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(escaped.unwrap_or(b'%'));
        bytes.extend(piece.bytes().skip(if escaped.is_some() { 2 } else { 0 }));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
