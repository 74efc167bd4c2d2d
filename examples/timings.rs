//! Times the library's calls on your own apps, and prints a Markdown table of medians.
//!
//!     cargo run --release --example timings -- app.apk other.apk

use std::hint::black_box;
use std::time::{Duration, Instant};

use dexload::{App, Error, Options, Runtime};

const RUNS: usize = 3;

type Call<'a> = (&'static str, &'a dyn Fn() -> Result<(), Error>);

fn main() -> Result<(), Error> {
    println!("| App | Call | Time |\n|---|---|--:|");
    for path in std::env::args().skip(1) {
        let options = Options::default();
        let app = App::open(&path, &options)?;
        let names: Vec<_> = Runtime::new(&app).classes(|_| true).map(|record| record.class).collect();
        let last = names.last().map_or("java.lang.Object", String::as_str);
        // Each call gets a new process, so that it finds nothing already linked.
        let process = || Runtime::new(&app);
        let calls: [Call<'_>; 8] = [
            ("`App::open`", &|| App::open(&path, &options).map(drop)),
            ("`find_class`, a hit", &|| process().find_class(last).map(drop)),
            ("`find_class`, a miss", &|| process().find_class("timings.NoSuchClass").map(drop)),
            ("`find_class`, every class", &|| {
                let mut runtime = process();
                names.iter().try_for_each(|name| runtime.find_class(name).map(drop))
            }),
            ("`classes`", &|| {
                process().classes(|_| true).for_each(|record| drop(black_box(record)));
                Ok(())
            }),
            ("`resolve`, one class", &|| process().resolve(last).map(drop)),
            ("`verify_all`", &|| process().verify_all(|_, _| ()).map(drop)),
            ("`check`", &|| dexload::check(&path, &options, None).map(drop)),
        ];
        for (name, call) in calls {
            println!("| {path} | {name} | {:.2?} |", median(call)?);
        }
    }
    Ok(())
}

fn median(call: &dyn Fn() -> Result<(), Error>) -> Result<Duration, Error> {
    let timed = |_| {
        let start = Instant::now();
        call().map(|()| start.elapsed())
    };
    let mut times = (0..RUNS).map(timed).collect::<Result<Vec<_>, _>>()?;
    times.sort();
    Ok(times[RUNS / 2])
}
