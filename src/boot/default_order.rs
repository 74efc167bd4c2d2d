//! The boot jars of AOSP's default builds, for a pulled folder that does not say what its own are.

const TELEPHONY: &str = "telephony-common voip-common ims-common";
const HIDL: &str = "android.hidl.base-V1.0-java android.hidl.manager-V1.0-java";
const ART: &str = "core-oj core-libart okhttp bouncycastle apache-xml";

/// Each release's jars, without `.jar`, newest release first, after the jar that tells it from
/// older ones. Where a release only adds jars to the one before, one list serves both.
const RELEASES: &[(&str, &[&str])] = &[
    // Android 12 and later.
    (
        "framework-graphics",
        &[
            ART,
            "framework framework-graphics framework-location ext",
            TELEPHONY,
            "core-icu4j conscrypt android.net.ipsec.ike updatable-media framework-appsearch framework-mediaprovider",
            "framework-statsd framework-permission framework-permission-s framework-scheduling framework-sdkextensions",
            "framework-connectivity framework-tethering framework-wifi framework-adservices framework-sdksandbox",
            "framework-bluetooth framework-ondevicepersonalization framework-connectivity-t framework-uwb",
            "framework-configinfrastructure framework-devicelock framework-healthfitness framework-virtualization",
            "framework-pdf framework-pdf-v framework-nfc framework-crashrecovery framework-profiling",
        ],
    ),
    // 11.
    (
        "core-icu4j",
        &[
            "core-oj core-libart core-icu4j okhttp bouncycastle apache-xml framework ext",
            TELEPHONY,
            "framework-atb-backward-compatibility conscrypt updatable-media framework-mediaprovider framework-statsd",
            "framework-permission framework-sdkextensions framework-wifi framework-tethering",
        ],
    ),
    // 10.
    ("updatable-media", &[ART, "conscrypt framework ext", TELEPHONY, "updatable-media android.test.base"]),
    // 9.
    (
        "android.test.base",
        &[
            "core-oj core-libart conscrypt okhttp bouncycastle apache-xml ext framework",
            TELEPHONY,
            HIDL,
            "framework-oahl-backward-compatibility android.test.base",
        ],
    ),
    // 8.
    (
        "legacy-test",
        &[
            "core-oj core-libart conscrypt okhttp bouncycastle apache-xml legacy-test ext framework",
            TELEPHONY,
            "org.apache.http.legacy.boot",
            HIDL,
        ],
    ),
    // 6 and 7.
    (
        "org.apache.http.legacy.boot",
        &[
            "core-oj core-libart conscrypt okhttp core-junit bouncycastle ext framework",
            TELEPHONY,
            "apache-xml org.apache.http.legacy.boot",
        ],
    ),
    // 4.4, which has a core-libart.jar too, for its optional ART.
    (
        "core",
        &[
            "core conscrypt okhttp core-junit bouncycastle ext framework framework2 telephony-common voip-common",
            "mms-common android.policy services apache-xml webviewchromium",
        ],
    ),
    // 5.
    (
        "android.policy",
        &[
            "core-libart conscrypt okhttp core-junit bouncycastle ext framework",
            TELEPHONY,
            "mms-common android.policy apache-xml",
        ],
    ),
];

/// The jar names of the release that a folder comes from, or else of the newest.
pub(super) fn closest(has_jar: impl Fn(&str) -> bool) -> impl Iterator<Item = &'static str> {
    let (_, groups) = RELEASES.iter().find(|(mark, _)| has_jar(mark)).unwrap_or(&RELEASES[0]);
    groups.iter().flat_map(|group| group.split(' '))
}
