//! `dexload dexopt`.

use std::path::PathBuf;

use crate::cli::args::{AppArgs, FormatArgs};
use crate::cli::names;
use crate::cli::output::Output;
use crate::dexopt::Dexopt;
use crate::report;

/// Say how a release compiles the app, and what its baseline profile covers
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload dexopt app.apk --api 26
  dexload dexopt app.apk com.Foo com.Foo.run
  dexload dexopt app.apk --profile primary.prof")]
pub struct Args {
    #[command(flatten)]
    app: AppArgs,

    /// Classes or methods to look up in the profile instead (- reads them from standard input)
    #[arg(value_name = "NAME")]
    names: Vec<String>,

    /// A binary profile (010 or 015) or a .dm file, in place of the app's baseline profile
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    output.format = args.format.format;
    let app = args.app.open(output)?;
    let mut dexopt = Dexopt::new(app)?;
    if let Some(file) = &args.profile {
        dexopt.use_profile(file)?;
    }
    if args.names.is_empty() {
        let records = dexopt.records();
        return output.records(&records, |text| report::dexopt::elements(text, &records, app.api()));
    }
    for answer in dexopt.look_up(&names::read(&args.names)?) {
        match answer {
            Ok(record) => output.record(&record, |text| report::dexopt::profiled(text, &record))?,
            Err(error) => output.fail(error),
        }
    }
    Ok(())
}
