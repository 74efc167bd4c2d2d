//! Says, for each class of a patch, whether the patch takes effect on old and new releases.
//!
//!     cargo run --example hotfix

use dexload::{Api, App, Error, Options, Runtime};

const APP: &str = "testdata/demo/app.apk";
const PATCH: &str = "testdata/demo/patch.dex";

fn main() -> Result<(), Error> {
    for api in [Api::OLDEST, Api::NEWEST] {
        let app =
            App::open(APP, &Options { api: Some(api), patch: vec![PATCH.into()], ..Options::default() })?;
        let mut runtime = Runtime::new(&app);
        let definitions: Vec<_> = runtime.classes(|_| true).collect();

        for patched in definitions.iter().filter(|record| record.location.path == Some(PATCH)) {
            let found = runtime.find_class(&patched.class)?;
            println!("API {api}: {} loads from {}", found.class, found.location);
        }
        // Winning is not enough: on Dalvik, the patched class's callers may refuse it.
        for caller in definitions.iter().filter(|record| !record.shadowed) {
            for record in runtime.resolve(&caller.class)? {
                if record.outcome.hints.iter().any(|hint| hint.kind == "pre-verified") {
                    println!(
                        "API {api}: {} cannot use {}",
                        record.class,
                        record.reference.unwrap_or_default()
                    );
                }
            }
        }
    }
    Ok(())
}
