//! What makes a finding the same one in the next build.

use std::fmt;

use crate::check::Finding;
use crate::platform::Abi;

/// It holds no line, offset or file name, which a rebuild would change. The fields' order is the file's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The rule's code: that sorts the same, and still reads, whichever rules come and go.
    pub rule: String,
    pub subject: String,
    pub class: Option<String>,
    pub method: Option<String>,
    pub loader: String,
    pub abi: Option<Abi>,
}

impl Key {
    pub fn of(finding: &Finding) -> Self {
        Self {
            rule: finding.rule.code().to_owned(),
            subject: finding.subject.clone(),
            class: finding.class.clone(),
            method: finding.method.clone(),
            loader: finding.loader.clone(),
            abi: finding.abi,
        }
    }

    /// Without the numbers that compilers give to the blamed code.
    pub fn unnumbered(&self) -> Self {
        let [class, method] = [&self.class, &self.method].map(|name| name.as_deref().map(unnumbered));
        Self { class, method, ..self.clone() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.rule, self.subject)?;
        self.class.iter().try_for_each(|class| write!(f, " in {class}"))?;
        self.method.iter().try_for_each(|method| write!(f, ".{method}"))?;
        self.abi.iter().try_for_each(|abi| write!(f, " ({abi})"))
    }
}

/// Drops the counters of javac (`Main$1`, `lambda$run$0`), kotlinc (`run$lambda-3`) and D8.
fn unnumbered(name: &str) -> String {
    let mut kept = String::new();
    for character in name.chars() {
        let counts = || ["$", "$lambda-", "SyntheticLambda"].iter().any(|prefix| kept.ends_with(prefix));
        if !(character.is_ascii_digit() && counts()) {
            kept.push(character);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_compilers_numbers_are_dropped() {
        assert_eq!(unnumbered("a2.Main$12$3"), "a2.Main$$");
        assert_eq!(unnumbered("lambda$run2$0(La/B$1;)V"), "lambda$run2$(La/B$;)V");
        assert_eq!(unnumbered("Main$$ExternalSyntheticLambda14"), "Main$$ExternalSyntheticLambda");
        assert_eq!(unnumbered("Compat$Api26Impl"), "Compat$Api26Impl");
    }
}
