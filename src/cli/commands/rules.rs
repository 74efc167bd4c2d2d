//! `dexload rules`.

use clap::ValueEnum;

use crate::check::Rule;
use crate::cli::output::{Format, Output};
use crate::report::rules;

/// List the rules of `check`, or explain one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload rules
  dexload rules new-api
  dexload rules --format json")]
pub struct Args {
    /// A rule's name, as a finding gives it
    rule: Option<Rule>,

    /// How to print them
    #[arg(long, value_enum, default_value = "text")]
    format: RulesFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum RulesFormat {
    Text,
    Json,
    Markdown,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    let chosen = if args.rule.is_some() { args.rule.as_slice() } else { Rule::ALL };
    output.format = match args.format {
        RulesFormat::Text => Format::Text,
        RulesFormat::Json => Format::Json,
        RulesFormat::Markdown => return output.raw(rules::page(chosen)),
    };
    output.records(chosen.iter().map(|rule| rule.explanation()), |text| match args.rule {
        Some(rule) => rules::explain(text, rule),
        None => rules::list(text),
    })
}
