//! `dexload loaders`.

use clap::ValueEnum;

use crate::cli::args::AppArgs;
use crate::cli::output::{self, Output};
use crate::report::{self, outcome::Platform};

/// Draw the loaders, and the order in which each delegates
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload loaders app.apk --api 29
  dexload loaders loaders.toml --format dot | dot -Tsvg > loaders.svg")]
pub struct Args {
    #[command(flatten)]
    app: AppArgs,

    /// How to print the loaders
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Dot,
    Mermaid,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    let app = args.app.open(output)?;
    let loaders: Vec<_> = app.loaders().collect();
    output.format = match args.format {
        Format::Text => output::Format::Text,
        Format::Json => output::Format::Json,
        Format::Dot => return output.raw(report::graph::dot(&loaders)),
        Format::Mermaid => return output.raw(report::graph::mermaid(&loaders)),
    };
    output.records(&loaders, |text| report::loaders::render(text, &loaders, Platform::of(&app.loaders)))
}
