//! A missing class that some other platform has: another release, a library, or desktop Java.

use super::Missing;
use crate::boot::table::{self, Tier};
use crate::boot::{self, StandIn};
use crate::explain::Hint;
use crate::platform::Levels;

/// Others of the JDK's packages, such as those under `javax`, also come as libraries.
const JDK_ONLY_PACKAGES: [&str; 3] = ["java.", "jdk.", "sun."];

impl Missing<'_, '_> {
    pub fn on_the_platform(&self) -> Option<Hint> {
        let (name, api, index) = (&self.name, self.linker.api(), table::find(self.descriptor)?);
        let (outline, on_boot_path) = (table::class(index), table::on_boot_path(index));
        if self.linker.loaders.is_jvm() {
            return Some(Hint::new(
                "android-only",
                format!("{name} is a class of Android, and this is a desktop JVM"),
            ));
        }
        if let Tier::Library(library) = table::tier(index)
            && api.has(outline.levels())
            && !api.has(on_boot_path)
        {
            return Some(self.in_library(library, on_boot_path));
        }
        Some(match outline.since() {
            since if since > api.level() => Hint::new_api(name, since, outline.is_since_approximate()),
            _ if api.has(on_boot_path) => {
                Hint::new("other-boot", format!("devices of API {api} have {name}, but --boot does not"))
            }
            _ => match outline.levels().iter().next_back() {
                Some(last) => {
                    Hint::new("removed-api", format!("{name} is on the platform only up to API {last}"))
                }
                None => Hint::new("removed-api", format!("{name} left the platform before API {api}")),
            },
        })
    }

    fn in_library(&self, library: &str, on_boot_path: Levels) -> Hint {
        let mut text =
            format!("{} is in the platform's library {library}, which this loader lacks", self.name);
        if let Some(last) = on_boot_path.iter().next_back() {
            text += &format!("; it was on the boot class path up to API {last}");
        }
        let element = format!("<uses-library android:name=\"{library}\" android:required=\"false\"/>");
        Hint::new("uses-library", text).fix(format!("add {element} to <application>"))
    }

    pub fn only_in_desktop_java(&self) -> Option<Hint> {
        let is_desktop_java = !self.linker.loaders.is_jvm()
            && JDK_ONLY_PACKAGES.iter().any(|root| self.dex_name.starts_with(root))
            && boot::jvm_stand_in(self.descriptor) == StandIn::Unknown;
        is_desktop_java.then(|| {
            let text = format!("{} is in a package of desktop Java, and Android does not have it", self.name);
            Hint::new("desktop-java", text)
                .fix("use an Android build of the library, or keep this code from running on Android")
        })
    }
}
