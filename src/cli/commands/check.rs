//! `dexload check`.

use std::ffi::{OsStr, OsString};

use crate::check::{self, CheckOptions, Report, Severity};
use crate::cli::args::{FormatArgs, SetupArgs};
use crate::cli::output::Output;
use crate::setup::{Target, group_splits};
use crate::{Error, Levels};

/// Find what will fail to load or link, on every release that an app supports
#[derive(clap::Args)]
pub struct Args {
    /// Each a dex path (app.apk, patch.dex:app.apk), a bundle of splits, or a loaders.toml
    #[arg(value_name = "APP", required = true)]
    apps: Vec<OsString>,

    /// The releases to check: 34, 24-36, 26- [default: minSdk and up]
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true, help_heading = "Device")]
    api: Option<Levels>,

    #[command(flatten)]
    setup: SetupArgs,

    /// Also show what an SDK_INT test or a handler guards
    #[arg(long)]
    notes: bool,

    /// The least severity that makes the exit status 1
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    fail_on: Severity,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    output.format = args.format.format;
    for app in group_splits(&args.apps) {
        let report = match check(&app, &args) {
            Ok(report) => report,
            Err(error) => {
                output.fail(error);
                continue;
            }
        };
        report.warnings.iter().for_each(|warning| output.warn(warning));
        output.answered(Some(report.findings.iter().all(|finding| finding.severity < args.fail_on)));
        for it in report.findings.iter().filter(|it| args.notes || it.severity > Severity::Note) {
            output.record(it, |text| {
                text.plain(format_args!("{}[{}] {} (API {})", it.severity, it.rule, it.message, it.levels))
                    .end();
            })?;
        }
    }
    Ok(())
}

fn check(app: &OsStr, args: &Args) -> Result<Report, Error> {
    let options = args.setup.options(None);
    let target = Target::open(app, &options)?;
    target.require_base()?;
    check::run(&target, &CheckOptions { levels: args.api, abis: options.abis, page_size: options.page_size })
}
