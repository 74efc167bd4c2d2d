//! `dexload find-class`.

use crate::cli::args::{AppArgs, FormatArgs};
use crate::cli::names;
use crate::cli::output::Output;
use crate::report::{self, outcome::Platform};

/// Say which loader, element and dex supply a class, or why none does
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload find-class app.apk com.Foo
  dexload find-class app.apk 'com.Foo$Bar' --api 23 --trace
  dexload find-class app.apk com.Foo --patch fix.dex
  dexload find-class loaders.toml - --from plugin --format json < names.txt")]
pub struct Args {
    #[command(flatten)]
    app: AppArgs,

    /// Classes, as com.Foo, com/Foo or Lcom/Foo; (- reads them from standard input)
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,

    /// Show every step of the delegation
    #[arg(long)]
    trace: bool,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    output.format = args.format.format;
    let runtime = args.app.runtime(output)?;
    let platform = Platform::of(runtime.linker.loaders);
    if args.trace {
        runtime.trace();
    }
    for name in names::read(&args.names)? {
        let record = runtime.find_class(&name)?;
        output.answered(record.outcome.ok);
        output.record(&record, |text| report::find_class::render(text, &record, platform))?;
    }
    Ok(())
}
