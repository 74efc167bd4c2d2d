//! `dexload elements`.

use crate::cli::args::{AppArgs, FormatArgs};
use crate::cli::output::Output;
use crate::report::{self, outcome::Platform};

/// List each loader's dexElements and their dex files, in search order
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload elements app.apk
  dexload elements app.apk --patch fix.dex
  dexload elements app.apks --splits maps --format json")]
pub struct Args {
    #[command(flatten)]
    app: AppArgs,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    output.format = args.format.format;
    let app = args.app.open(output)?;
    let elements: Vec<_> = app.elements().collect();
    output.records(&elements, |text| report::elements::render(text, &elements, Platform::of(&app.loaders)))
}
