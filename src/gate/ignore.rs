//! Findings that the user never wants to hear of.

use std::fmt;

use wildmatch::WildMatch;

use crate::Error;
use crate::check::{Finding, Rule};
use crate::java::names;

/// Matches the findings that meet all of its conditions.
#[derive(Clone, Debug)]
pub struct Ignore {
    rule: Option<Rule>,
    package: Option<String>,
    subject: Option<WildMatch>,
    /// `dexload.toml:12`, unless it is from the command line.
    pub place: Option<String>,
    pub reason: Option<String>,
}

impl Ignore {
    pub fn new(rule: Option<Rule>, package: Option<&str>, subject: Option<&str>) -> Result<Self, Error> {
        if rule.is_none() && package.is_none() && subject.is_none() {
            return Err(Error::Usage("an ignore needs a `rule`, a `package` or a `subject`".into()));
        }
        let subject = subject.map(|pattern| WildMatch::new(pattern.trim()));
        Ok(Self { rule, package: package.map(package_name).transpose()?, subject, place: None, reason: None })
    }

    pub fn declared(self, place: String, reason: Option<String>) -> Self {
        Self { place: Some(place), reason: reason.map(|reason| reason.trim().to_owned()), ..self }
    }

    pub fn matches(&self, finding: &Finding) -> bool {
        let blamed = finding.class.as_ref().unwrap_or(&finding.subject);
        self.rule.is_none_or(|rule| rule == finding.rule)
            && self.package.as_ref().is_none_or(|package| is_within(blamed, package))
            && self.subject.as_ref().is_none_or(|pattern| pattern.matches(&finding.subject))
    }
}

/// `rule new-api, package com.example`
impl fmt::Display for Ignore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conditions = [
            self.rule.map(|rule| format!("rule {rule}")),
            self.package.as_ref().map(|package| format!("package {package}")),
            self.subject.as_ref().map(|subject| format!("subject {subject}")),
        ];
        f.write_str(&Vec::from_iter(conditions.into_iter().flatten()).join(", "))
    }
}

/// Takes a package as imports, keep rules and smali spell it: `com.foo.*`, `com.foo.**`, `com/foo/`.
fn package_name(typed: &str) -> Result<String, Error> {
    let name = names::binary_name(typed);
    let stem = name.trim_end_matches('*');
    let package = stem.strip_suffix('.').unwrap_or(&name);
    if package.is_empty() || package.contains(['*', '?', ',', ' ']) {
        return Err(Error::Usage(format!("`{typed}` is not one package or class, such as com.example")));
    }
    Ok(package.to_owned())
}

/// Whether `class` is `outer`, is nested in it, or is in that package or one below.
fn is_within(class: &str, outer: &str) -> bool {
    class.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '$']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_the_package() {
        for typed in ["com.foo", " com.foo.* ", "com.foo.**", "com/foo/", "com.foo.", "Lcom/foo;"] {
            assert_eq!(package_name(typed).unwrap(), "com.foo");
        }
        for typed in ["", "*", "**", ".", "com.*.foo", "com.foo*", "a, b"] {
            assert!(package_name(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn a_package_ends_at_a_dot() {
        assert!(is_within("com.foo.bar.A", "com.foo") && is_within("com.A$1", "com.A"));
        assert!(!is_within("com.football.A", "com.foo"));
    }
}
