//! The library versions that the build has left in `META-INF`.

use crate::Error;
use crate::check::LibraryVersion;
use crate::loader::ClassLoaders;

/// A version file is one short line.
const LONGEST_VERSION: u64 = 256;
/// A group may have dozens of artifacts, of which the name of a class suggests few.
const SHOWN: usize = 3;

pub struct Versions(Vec<Packaged>);

struct Packaged {
    /// The package that its classes are likely under, with its final dot.
    prefix: String,
    /// The words of its artifact's name.
    words: Vec<String>,
    version: LibraryVersion,
}

impl Versions {
    pub fn read(loaders: &ClassLoaders) -> Result<Self, Error> {
        let mut all = Vec::new();
        let elements = loaders.declared().iter().flat_map(|loader| &loader.path_list.elements);
        for (input, archive) in
            elements.filter_map(|it| it.input.as_ref().and_then(|it| Some((it, it.archive()?))))
        {
            for entry in archive.entries().filter(|entry| entry.size() <= LONGEST_VERSION) {
                let stem =
                    entry.name().strip_prefix(b"META-INF/").and_then(|name| name.strip_suffix(b".version"));
                let Some((stem, Ok(text))) = stem.map(|stem| (stem, archive.read(entry))) else { continue };
                all.extend(Packaged::new(
                    &String::from_utf8_lossy(stem),
                    &String::from_utf8_lossy(&text),
                    input.path(),
                ));
            }
        }
        Ok(Self(all))
    }

    /// The libraries that these classes, or members of them, most likely come from.
    pub fn of<'n>(&self, names: impl Iterator<Item = &'n str>) -> Vec<LibraryVersion> {
        let mut found = Vec::new();
        for name in names {
            let of_group = self.0.iter().filter(|packaged| name.starts_with(&packaged.prefix));
            let fit = |packaged: &Packaged| {
                let name = name.to_ascii_lowercase();
                let missing = packaged.words.iter().filter(|word| !name.contains(*word)).count();
                (packaged.prefix.len(), std::cmp::Reverse(missing), packaged.words.len())
            };
            let best = of_group.clone().map(fit).max();
            found
                .extend(of_group.filter(|it| Some(fit(it)) == best).take(SHOWN).map(|it| it.version.clone()));
        }
        found.sort();
        found.dedup();
        found
    }
}

impl Packaged {
    /// `stem` is `androidx.core_core`, or `kotlinx_coroutines_core`.
    fn new(stem: &str, text: &str, app: &str) -> Option<Self> {
        let (group, artifact) = stem.rsplit_once('_')?;
        let (group, version) = (group.replace('_', "."), text.trim());
        // Some builds leave the description of a Gradle task in the file.
        version.starts_with(|first: char| first.is_ascii_digit()).then(|| Self {
            prefix: format!("{group}."),
            words: artifact.split('-').map(str::to_owned).collect(),
            version: LibraryVersion {
                library: format!("{group}:{artifact}"),
                version: version.into(),
                app: app.into(),
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_is_matched_to_the_artifact_that_its_name_suggests() {
        let files = [
            ("androidx.lifecycle_lifecycle-runtime", "2.5.1\n"),
            ("androidx.lifecycle_lifecycle-viewmodel", "2.6.2"),
        ];
        let versions =
            Versions(files.iter().filter_map(|(stem, text)| Packaged::new(stem, text, "app.apk")).collect());
        let found =
            versions.of(["androidx.lifecycle.ViewModelStore.clear()V", "com.example.Main"].into_iter());
        assert_eq!(found.len(), 1);
        assert_eq!(
            (&*found[0].library, &*found[0].version),
            ("androidx.lifecycle:lifecycle-viewmodel", "2.6.2")
        );
    }
}
