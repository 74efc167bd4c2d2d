//! `dexload classes`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use wildmatch::WildMatch;

use crate::cli::args::{AppArgs, FormatArgs};
use crate::cli::output::Output;
use crate::java::names;
use crate::report;

/// List the class definitions, in search order
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload classes app.apk com.example.
  dexload classes app.apk '*Activity'
  dexload classes plugin.apk:app.apk --shadowed")]
pub struct Args {
    #[command(flatten)]
    app: AppArgs,

    /// Only names with this prefix, or that match this glob (* and ?)
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,

    /// Only definitions that lose to another
    #[arg(long)]
    shadowed: bool,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    output.format = args.format.format;
    let runtime = args.app.runtime(output)?;
    let patterns: Vec<_> = args.patterns.iter().map(|pattern| glob(pattern)).collect();
    let is_wanted = |name: &str| patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(name));
    let has_several_loaders = runtime.linker.loaders.declared().len() > 1;
    let definitions: Vec<_> = runtime.definitions().collect();
    if patterns.is_empty() && definitions.len() > Output::SHARE {
        runtime.linker.loaders.index_all();
    }
    let is_empty = AtomicBool::new(true);
    let find = |&id: &_| {
        let record = runtime.class_record(id, is_wanted).filter(|record| record.shadowed || !args.shadowed);
        record.inspect(|_| {
            // Threads would fight over a flag that each of them kept writing.
            if is_empty.load(Relaxed) {
                is_empty.store(false, Relaxed);
            }
        })
    };
    output.many(&definitions, find, |text, record| {
        report::classes::render(text, record, has_several_loaders)
    })?;
    if is_empty.into_inner() && !args.shadowed && !patterns.is_empty() {
        output.warn("no class matches: a pattern is the start of a full name, or a glob such as '*Activity'");
    }
    Ok(())
}

/// A pattern without wildcards is a prefix. Either may be spelled as any class name may.
fn glob(pattern: &str) -> WildMatch {
    let unwrapped = pattern.strip_prefix('L').filter(|rest| rest.contains('/') && !rest.ends_with(';'));
    let name = names::binary_name(unwrapped.unwrap_or(pattern));
    WildMatch::new(&if name.contains(['*', '?']) || pattern.ends_with(';') { name } else { name + "*" })
}
