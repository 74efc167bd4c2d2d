//! `dexload init`.

use crate::cli::args::{AppArgs, FormatArgs};
use crate::cli::names;
use crate::cli::output::Output;
use crate::report;
use crate::{Error, InitRecord};

/// Run a class's static initializer: what it sets off, in which order, with which values
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload init app.apk com.Foo
  dexload init app.apk com.Foo com.Bar --api 23
  dexload init tool.dex --call com.Tool.main")]
pub struct Args {
    #[command(flatten)]
    app: AppArgs,

    /// Classes, which one process initializes in order (- reads them from standard input)
    #[arg(value_name = "CLASS", required_unless_present = "call")]
    names: Vec<String>,

    /// Then call this static method, which takes no argument or is a main (may be repeated)
    #[arg(long, value_name = "CLASS.METHOD")]
    call: Vec<String>,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    output.format = args.format.format;
    let runtime = args.app.runtime(output)?;
    let names = names::read(&args.names)?;
    let mut write = |record: InitRecord<'_>| {
        output.answered(record.outcome.ok);
        if record.past_limit {
            output.fail(Error::Limit(format!("{} used up a budget of the interpreter", record.class)));
        }
        output.record(&record, |text| report::init::render(text, &record))
    };
    runtime.initializing(|initializer| {
        names.iter().try_for_each(|name| write(initializer.initialize(name)?))?;
        args.call.iter().try_for_each(|method| write(initializer.call(method)?))
    })
}
