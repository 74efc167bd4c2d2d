//! Findings that are known, and accepted for as long as they get no worse.

mod file;
mod key;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use self::key::Key;
use super::Standing;
use crate::check::{Finding, Severity};
use crate::platform::{Abi, Levels};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline {
    /// The file, as it was named.
    pub path: String,
    entries: BTreeMap<Key, Accepted>,
}

/// How bad a finding may be. Flavours of an app can have it with different severities.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Accepted {
    levels: BTreeMap<Severity, Levels>,
    reason: Option<String>,
}

/// The devices that the user narrowed a run to. It says nothing of the entries for other ones.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub levels: Option<Levels>,
    pub abis: Option<Vec<Abi>>,
}

/// The entries that a run has met.
pub type Met<'a> = BTreeSet<&'a Key>;

impl Baseline {
    /// What the baseline makes of each of one app's findings.
    pub fn judge<'a>(&'a self, findings: &[Finding], met: &mut Met<'a>) -> Vec<Standing> {
        let judge = |(finding, key): (&Finding, Option<&'a Key>)| {
            let Some(key) = key else { return Standing::New };
            let accepted = &self.entries[key];
            // A finding that has been given its guard is fixed, though it lives on as a note.
            if finding.severity > Severity::Note || accepted.levels.contains_key(&Severity::Note) {
                met.insert(key);
            }
            accepted.judge(finding)
        };
        findings.iter().zip(self.pair(findings)).map(judge).collect()
    }

    /// The entries that the run should have met and did not, in words.
    pub fn stale(&self, met: &Met<'_>, scope: &Scope) -> Vec<String> {
        let is_stale = |(key, accepted): &(&Key, &Accepted)| {
            !met.contains(key) && accepted.outside(key, scope).is_none()
        };
        self.entries.iter().filter(is_stale).map(|(key, _)| key.to_string()).collect()
    }

    /// A baseline of each app's findings, with this one's reasons and its entries outside `scope`.
    pub fn updated<'a>(
        &self,
        apps: impl IntoIterator<Item = &'a [Finding]>,
        scope: &Scope,
        is_wanted: impl Fn(&Finding) -> bool,
    ) -> Self {
        let kept = self.entries.iter().filter_map(|(key, old)| Some((key.clone(), old.outside(key, scope)?)));
        let mut updated = Self { path: self.path.clone(), entries: kept.collect() };
        for findings in apps {
            for (finding, old) in findings.iter().zip(self.pair(findings)).filter(|(it, _)| is_wanted(it)) {
                let reason = old.and_then(|key| self.entries[key].reason.clone());
                updated.add(Key::of(finding), finding.severity, finding.levels, reason);
            }
        }
        updated
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    fn add(&mut self, key: Key, severity: Severity, levels: Levels, reason: Option<String>) {
        let accepted = self.entries.entry(key).or_default();
        *accepted.levels.entry(severity).or_default() |= levels;
        accepted.reason = accepted.reason.take().or(reason);
    }

    /// The entry of each finding.
    ///
    /// An unrelated edit renumbers lambdas and anonymous classes. So an entry that no finding names
    /// stands for one, and only one, that differs from it in those numbers alone.
    fn pair(&self, findings: &[Finding]) -> Vec<Option<&Key>> {
        let keys: Vec<Key> = findings.iter().map(Key::of).collect();
        let is_live = |finding: &Finding, key: &Key| {
            finding.severity > Severity::Note
                || self.entries.get(key).is_some_and(|it| it.levels.contains_key(&Severity::Note))
        };
        let live: BTreeSet<&Key> =
            findings.iter().zip(&keys).filter(|(it, key)| is_live(it, key)).map(|(_, key)| key).collect();
        let mut spare: BTreeMap<Key, VecDeque<&Key>> = BTreeMap::new();
        for key in self.entries.keys().filter(|key| !live.contains(key)) {
            spare.entry(key.unnumbered()).or_default().push_back(key);
        }
        let renumbered: BTreeMap<&Key, &Key> = (live.iter().filter(|key| !self.entries.contains_key(key)))
            .filter_map(|&key| Some((key, spare.get_mut(&key.unnumbered())?.pop_front()?)))
            .collect();
        let entry =
            |key| self.entries.get_key_value(key).map(|(own, _)| own).or(renumbered.get(key).copied());
        keys.iter().map(entry).collect()
    }
}

impl Accepted {
    fn judge(&self, finding: &Finding) -> Standing {
        let covered = self.levels.range(finding.severity..).fold(Levels::NONE, |all, (_, &it)| all | it);
        if (finding.levels - covered).is_empty() {
            return Standing::Baselined { reason: self.reason.clone() };
        }
        let was = self.levels.iter().rev().map(|(severity, levels)| format!("{severity} on API {levels}"));
        Standing::Worse { was: Vec::from_iter(was).join(" and ") }
    }

    /// The part of it that a run within `scope` cannot see.
    fn outside(&self, key: &Key, scope: &Scope) -> Option<Self> {
        let has_abi = key.abi.zip(scope.abis.as_ref()).is_none_or(|(abi, abis)| abis.contains(&abi));
        let seen = if has_abi { scope.levels.unwrap_or(Levels::ALL) } else { Levels::NONE };
        let unseen = self.levels.iter().map(|(&severity, &levels)| (severity, levels - seen));
        let levels: BTreeMap<_, _> = unseen.filter(|(_, levels)| !levels.is_empty()).collect();
        (!levels.is_empty()).then(|| Self { levels, reason: self.reason.clone() })
    }
}
