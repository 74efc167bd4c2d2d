//! `dexload completions` and `dexload man`.

use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Cli;
use crate::cli::output::Output;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  dexload completions bash > ~/.local/share/bash-completion/completions/dexload")]
pub struct CompletionsArgs {
    shell: Shell,
}

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload man | man -l -
  dexload man --out-dir ~/.local/share/man/man1")]
pub struct ManArgs {
    /// Write it there instead, with a page for each command
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
}

pub fn completions(args: CompletionsArgs, output: &mut Output) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "dexload", &mut script);
    output.raw(script)
}

pub fn man(args: ManArgs, output: &mut Output) -> anyhow::Result<()> {
    if let Some(directory) = args.out_dir {
        let written = std::fs::create_dir_all(&directory)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &directory));
        return written.with_context(|| directory.display().to_string());
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page)?;
    output.raw(page)
}
