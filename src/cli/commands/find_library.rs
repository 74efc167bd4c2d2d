//! `dexload find-library`.

use crate::cli::output::Output;

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &mut Output) -> anyhow::Result<()> {
    anyhow::bail!("this command is not built yet")
}
