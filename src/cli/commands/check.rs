//! `dexload check`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::bail;
use clap::ValueEnum;
use indicatif::ProgressBar;

use crate::check::{Report, Rule, Severity};
use crate::cli::args::SetupArgs;
use crate::cli::output::{Format, Output};
use crate::gate::{AppResult, Baseline, Config, Gate, Ignore, Scope, Sources, Verdict};
use crate::report::check::{github, junit, keep_rules, sarif, text};
use crate::report::{counted, escaped};
use crate::setup::group_splits;
use crate::{Error, Levels, Options};

/// How often the progress line is drawn. Work that ends sooner shows none.
const TICK: Duration = Duration::from_millis(250);

/// Without `--full`, this many unused ignores and baseline entries are named.
const UNUSED_NAMED: usize = 10;

/// Find what will fail to load or link, on every release that an app supports
#[derive(clap::Args)]
#[command(
    mut_arg("abi", |it| it.help("One device's ABIs, best first [default: each that the app ships]")),
    mut_arg("page_size", |it| it.help("The device's page size [default: 4k, and 16k as warnings]")),
    mut_arg("from", |it| it.help("The loader that --patch and --mapping apply to; all are checked")),
    after_help = "\
Exit status: 0 passes, 1 fails, 2 an APP could not be checked. `dexload rules` lists the rules.

Examples:
  dexload check app.apk
  dexload check app.aab --mapping mapping.txt --api 24-30 --full
  dexload check app.apk --write-baseline dexload-baseline.toml
  dexload check app.apk --baseline dexload-baseline.toml --format sarif --sources . > dexload.sarif
  dexload check app.apk --test test.apk --keep-rules > test-rules.pro"
)]
pub struct Args {
    /// Each a dex path (app.apk, patch.dex:app.apk), a bundle of splits, or a loaders.toml
    #[arg(value_name = "APP", required = true)]
    apps: Vec<OsString>,

    /// The releases to check: 34, 24-36, 26- [default: minSdk and up]
    #[arg(long, value_name = "RANGE", help_heading = "Device")]
    api: Option<Levels>,

    #[command(flatten)]
    setup: SetupArgs,

    #[command(flatten)]
    policy: PolicyArgs,

    #[command(flatten)]
    view: ViewArgs,

    /// Print the R8 rules that keep what a test APK, patch or plugin needs from its host, instead
    #[arg(long, conflicts_with_all = ["PolicyArgs", "ViewArgs", "api"], help_heading = "Report")]
    keep_rules: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Gate")]
struct PolicyArgs {
    /// The least severity that fails [default: error]
    #[arg(long, value_name = "error|warning|note")]
    fail_on: Option<Severity>,

    /// Accept every finding of these rules
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    ignore_rule: Vec<Rule>,

    /// Accept every finding that blames code in or below these packages
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    ignore_package: Vec<String>,

    /// A TOML file of ignores with their reasons, the baseline and the threshold
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Accept the findings in this file, unless they have become worse
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Write today's findings to a baseline, or bring one up to date
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
struct ViewArgs {
    /// How to print the findings
    #[arg(long, value_enum, default_value = "text")]
    format: CheckFormat,

    /// Explain every finding, instead of condensing the text report
    #[arg(long)]
    full: bool,

    /// Add the notes: what is guarded, handled or harmless
    #[arg(long)]
    notes: bool,

    /// Add what is ignored or in the baseline, with the reasons
    #[arg(long)]
    accepted: bool,

    /// Look for source files below this folder, so that sarif, github and junit point at them
    #[arg(long, value_name = "DIR")]
    sources: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum CheckFormat {
    Text,
    Json,
    Sarif,
    Github,
    Junit,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    let (apps, options) = (group_splits(&args.apps), args.setup.options(None));
    if args.keep_rules {
        return print_keep_rules(&apps, &options, output);
    }
    let mut gate = args.gate(&options)?;
    let sources = Sources::index(&args.view.sources)?;
    let reports = Vec::from_iter(apps.iter().map(|app| {
        let name = app.to_string_lossy().into_owned();
        let result = with_progress(&name, || crate::check(app, &options, args.api));
        match &result {
            Ok(report) => report.warnings.iter().for_each(|warning| output.warn(warning)),
            Err(error) => output.fail(error),
        }
        AppResult { app: name, result }
    }));
    if let Some(path) = &args.policy.write_baseline {
        write_baseline(&mut gate, &reports, path, &args.view, output)?;
    }
    let verdict = gate.judge(reports);
    output.answered(Some(!verdict.fails()));
    print(&verdict, &args.view, &sources, output)?;
    output.flush()?;
    warn_of_unused(&verdict.unused, args.view.full, output);
    Ok(())
}

impl Args {
    /// The options win over the config file; ignores add up.
    fn gate(&self, options: &Options) -> Result<Gate, Error> {
        let policy = &self.policy;
        let config = policy.config.as_deref().map(Config::open).transpose()?.unwrap_or_default();
        let rules = policy.ignore_rule.iter().map(|&rule| Ignore::new(Some(rule), None, None));
        let packages = policy.ignore_package.iter().map(|package| Ignore::new(None, Some(package), None));
        let baseline = match &policy.write_baseline {
            Some(path) => Some(Baseline::open_for_update(path)),
            None => policy.baseline.as_deref().or(config.baseline.as_deref()).map(Baseline::open),
        };
        Ok(Gate {
            fail_on: policy.fail_on.or(config.fail_on).unwrap_or(Severity::Error),
            ignores: config
                .ignores
                .into_iter()
                .map(Ok)
                .chain(rules)
                .chain(packages)
                .collect::<Result<_, _>>()?,
            baseline: baseline.transpose()?,
            scope: Scope { levels: self.api, abis: options.abis.clone() },
            shows_notes: self.view.notes,
            shows_accepted: self.view.accepted,
        })
    }
}

fn write_baseline(
    gate: &mut Gate,
    reports: &[AppResult<Report>],
    path: &Path,
    view: &ViewArgs,
    output: &mut Output,
) -> anyhow::Result<()> {
    let baseline = gate.accept(reports)?;
    baseline.write(path)?;
    if view.format != CheckFormat::Text {
        return Ok(());
    }
    output.text(|text| {
        text.plain(format_args!("Wrote {} to {}.", counted(baseline.len(), "finding"), baseline.path)).end();
    })
}

fn print(verdict: &Verdict, view: &ViewArgs, sources: &Sources, output: &mut Output) -> anyhow::Result<()> {
    output.format = match view.format {
        CheckFormat::Text => Format::Text,
        CheckFormat::Json => Format::Json,
        CheckFormat::Github => return output.raw(github::render(verdict, sources)),
        CheckFormat::Junit => return output.raw(junit::render(verdict, sources)),
        CheckFormat::Sarif => {
            sarif::overflow(verdict).into_iter().for_each(|warning| output.warn(warning));
            return output.raw(sarif::render(verdict, sources));
        }
    };
    output.records(verdict.shown(), |text| text::render(text, verdict, view.full))
}

fn warn_of_unused(unused: &[String], is_full: bool, output: &mut Output) {
    let named = if is_full { unused.len() } else { unused.len().min(UNUSED_NAMED) };
    unused[..named].iter().for_each(|sentence| output.warn(sentence));
    if named < unused.len() {
        let advice = "--full lists them, and --write-baseline drops a baseline's";
        output.warn(format_args!(
            "and {} that nothing matches; {advice}",
            counted(unused.len() - named, "more entry")
        ));
    }
}

fn print_keep_rules(apps: &[OsString], options: &Options, output: &mut Output) -> anyhow::Result<()> {
    for app in apps {
        let name = app.to_string_lossy();
        let needs = with_progress(&name, || crate::host_needs(app, options))?;
        if needs.guests.is_empty() {
            bail!(
                "{name} has no guest to keep anything for; name one with --test or --patch, or in a loaders.toml"
            );
        }
        output.raw(keep_rules::render(&needs))?;
    }
    Ok(())
}

/// Runs `work`, with a spinner if standard error is a terminal.
fn with_progress<T>(app: &str, work: impl FnOnce() -> T) -> T {
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let spinner = ProgressBar::new_spinner().with_message(format!("checking {}", escaped(app)));
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                spinner.tick();
            }
            spinner.finish_and_clear();
        });
        let _running = running;
        work()
    })
}
