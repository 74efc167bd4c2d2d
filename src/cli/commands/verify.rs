//! `dexload verify`.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::args::{AppArgs, FormatArgs};
use crate::cli::names;
use crate::cli::output::{Format, Output};
use crate::runtime::{Runtime, Verification, VerifyVerdict};
use crate::{Error, report};

/// Work that ends sooner shows no progress bar.
const QUIET_FOR: Duration = Duration::from_millis(300);

/// Run ART's bytecode verifier, and show the instruction behind each VerifyError
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload verify app.apk
  dexload verify app.apk com.Foo --api 30
  dexload verify app.apk --mapping mapping.txt --format json")]
pub struct Args {
    #[command(flatten)]
    app: AppArgs,

    /// Classes (- reads them from standard input) [default: every class]
    #[arg(value_name = "CLASS")]
    names: Vec<String>,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    output.format = args.format.format;
    let runtime = args.app.runtime(output)?;
    if args.names.is_empty() {
        return run_all(runtime, output);
    }
    for record in runtime.verify(&names::read(&args.names)?)? {
        output.answered(record.outcome.ok);
        output.record(&record, |text| report::verify::class(text, &record))?;
    }
    Ok(())
}

fn run_all(runtime: &Runtime<'_>, output: &mut Output) -> anyhow::Result<()> {
    let verification = verify_with_progress(runtime)?;
    for record in verification.unopened() {
        output.answered(record.outcome.ok);
        output.record(&record, |text| report::verify::unopened(text, &record))?;
    }
    let verdicts: Vec<_> = verification.verdicts().collect();
    verdicts.iter().for_each(|verdict| output.answered(verdict.map(|it| it == VerifyVerdict::Accepted)));
    if output.format == Format::Json {
        return verification.records().try_for_each(|record| output.record(&record?, |_| {}));
    }
    for group in verification.groups() {
        let group = group?;
        output.text(|text| report::verify::group(text, &group))?;
    }
    output
        .text(|text| report::verify::summary(text, &verdicts, verification.unopened().count(), runtime.api()))
}

/// The bar draws itself only where standard error is a terminal.
fn verify_with_progress<'r, 'a>(runtime: &'r Runtime<'a>) -> Result<Verification<'r, 'a>, Error> {
    let style = ProgressStyle::with_template("verifying {bar:30} {human_pos} of {human_len} classes");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let verification = runtime.verify_all(|done, total| {
        if bar.elapsed() > QUIET_FOR {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    });
    bar.finish_and_clear();
    verification
}
