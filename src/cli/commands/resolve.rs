//! `dexload resolve`.

use crate::cli::args::{AppArgs, FormatArgs};
use crate::cli::names;
use crate::cli::output::Output;
use crate::report;

/// Resolve each class, field and method that a class's code refers to
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload resolve app.apk com.Foo
  dexload resolve app.apk com.Foo --api 23 --failures")]
pub struct Args {
    #[command(flatten)]
    app: AppArgs,

    /// Classes (- reads them from standard input)
    #[arg(value_name = "CLASS", required = true)]
    names: Vec<String>,

    /// Leave out the references that resolve, and the classes that have no others
    #[arg(long)]
    failures: bool,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    output.format = args.format.format;
    let runtime = args.app.runtime(output)?;
    let names = names::read(&args.names)?;
    // Among many classes, those with nothing to show would bury the few that have.
    let is_survey = args.failures && names.len() > 1;
    let mut clean = 0;
    for name in &names {
        let records = runtime.resolve(name)?;
        records.iter().for_each(|record| output.answered(record.outcome.ok));
        if is_survey && records.iter().all(|record| record.outcome.ok == Some(true)) {
            clean += 1;
            continue;
        }
        let shown = records.iter().filter(|record| !args.failures || record.outcome.ok != Some(true));
        output.records(shown, |text| report::resolve::render(text, &records, args.failures))?;
    }
    if is_survey {
        output.text(|text| report::resolve::summary(text, clean, names.len(), runtime.api()))?;
    }
    Ok(())
}
