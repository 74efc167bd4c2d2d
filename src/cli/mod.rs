//! The command line. It parses, calls the library and prints; it knows nothing of Android.

mod args;
mod commands;
mod names;
mod output;

use std::process::ExitCode;

use clap::{ArgAction, Parser};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use commands::Command;
use output::Output;

const AFTER_HELP: &str = "\
APP is a dex path (app.apk, patch.dex:app.apk), a bundle (.apks, .xapk, .apkm, .aab), or a
loaders.toml that describes several loaders.

Examples:
  dexload find-class app.apk com.Foo            Which dex supplies it, or why does none?
  dexload elements app.apk --patch fix.dex      The search order after a hotfix
  dexload check app.apk                         Load and link crashes, on every release

Exit status: 0 yes or clean, 1 no, 2 bad usage or an unreadable file, 3 cannot tell.";

/// Android's class loading, offline: which loader, element and dex supply a class, why, and whether
/// it will link, verify and initialize.
#[derive(Parser)]
#[command(name = "dexload", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Log what is done to standard error; twice for more. RUST_LOG works too
    #[arg(short, long, action = ArgAction::Count, global = true, display_order = 900)]
    verbose: u8,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    start_logging(cli.verbose);
    let mut output = Output::new();
    // What was answered before an error is still printed.
    let ran = cli.command.run(&mut output);
    if let Err(error) = ran.and(output.flush()) {
        output.fail(format_args!("{error:#}"));
    }
    ExitCode::from(output.status().exit_code())
}

fn start_logging(verbosity: u8) {
    let filter = match verbosity {
        0 => std::env::var("RUST_LOG").ok().and_then(|directives| directives.parse().ok()),
        1 => Some(Targets::new().with_default(LevelFilter::DEBUG)),
        _ => Some(Targets::new().with_default(LevelFilter::TRACE)),
    };
    if let Some(filter) = filter {
        let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
        tracing_subscriber::registry()
            .with(log.with_timer(tracing_subscriber::fmt::time::uptime()))
            .with(filter)
            .init();
    }
}
