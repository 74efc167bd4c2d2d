//! `dexload cast`.

use crate::cli::args::{AppArgs, FormatArgs};
use crate::cli::output::Output;
use crate::report::{self, outcome::Platform};

/// Say whether an instance of one loader's class can be cast to another loader's
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload cast loaders.toml com.plugin.Impl@plugin com.host.Api@host
  dexload cast app.apk com.Foo java.io.Serializable")]
pub struct Args {
    #[command(flatten)]
    app: AppArgs,

    /// The instance's class, and the loader that is asked for it
    #[arg(value_name = "NAME@LOADER")]
    instance: String,

    /// The type that it is cast to, likewise
    #[arg(value_name = "NAME@LOADER")]
    target: String,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    output.format = args.format.format;
    let runtime = args.app.runtime(output)?;
    let platform = Platform::of(runtime.linker.loaders);
    let record = runtime.cast(&args.instance, &args.target)?;
    output.answered(record.outcome.ok);
    output.record(&record, |text| report::outcome::cast(text, &record, platform))
}
