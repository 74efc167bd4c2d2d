//! `dexload find-resource`.

use crate::cli::args::{AppArgs, FormatArgs};
use crate::cli::names;
use crate::cli::output::Output;
use crate::report::{self, outcome::Platform};

/// Say which file ClassLoader.getResource reads
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload find-resource app.apk config/app.properties
  dexload find-resource loaders.toml META-INF/services/com.Api --all")]
pub struct Args {
    #[command(flatten)]
    app: AppArgs,

    /// Resource names (- reads them from standard input)
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,

    /// Every hit, as getResources lists them
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    output.format = args.format.format;
    let runtime = args.app.runtime(output)?;
    let platform = Platform::of(runtime.linker.loaders);
    for name in names::read(&args.names)? {
        let records = runtime.find_resources(&name)?;
        let shown = if args.all { records.len() } else { 1 };
        for record in records.iter().take(shown) {
            output.answered(record.outcome.ok);
            output.record(record, |text| {
                report::outcome::resource(text, record, records.len() - shown, platform)
            })?;
        }
    }
    Ok(())
}
