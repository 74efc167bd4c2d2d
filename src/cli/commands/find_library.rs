//! `dexload find-library`.

use crate::cli::args::{AppArgs, FormatArgs};
use crate::cli::names;
use crate::cli::output::Output;
use crate::report::find_library as report;
use crate::runtime::LibraryTable;

/// Follow System.loadLibrary down to the dynamic linker and JNI
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dexload find-library app.apk codec
  dexload find-library app.apk --page-size 16k
  dexload find-library app.apk --jni
  dexload find-library loaders.toml codec@host codec@plugin")]
pub struct Args {
    #[command(flatten)]
    app: AppArgs,

    /// Names as loadLibrary takes them, each optionally with @LOADER (- reads them from standard
    /// input). With none, every library is listed, by ABI
    #[arg(value_name = "NAME")]
    names: Vec<String>,

    /// List each native method with what binds it, once the named libraries (or all) are loaded
    #[arg(long)]
    jni: bool,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args, output: &mut Output) -> anyhow::Result<()> {
    output.format = args.format.format;
    let names = names::read(&args.names)?;
    match (args.jni, names.is_empty()) {
        (true, _) => jni(&args.app, &names, output),
        (false, true) => table(&args.app, output),
        (false, false) => args.app.runtime(output)?.find_libraries(&names)?.iter().try_for_each(|record| {
            output.answered(record.outcome.ok);
            output.record(record, |text| report::load(text, record))
        }),
    }
}

fn table(app: &AppArgs, output: &mut Output) -> anyhow::Result<()> {
    let table = LibraryTable::open(&app.app, &app.setup.options(app.api))?;
    table.app().warnings().iter().for_each(|warning| output.warn(warning));
    output.answered(Some(table.is_installable()));
    let records = table.records()?;
    records.iter().for_each(|record| output.answered(record.load.outcome.ok));
    output.records(&records, |text| report::table(text, &records, table.app().api()))
}

fn jni(app: &AppArgs, names: &[String], output: &mut Output) -> anyhow::Result<()> {
    let runtime = app.runtime(output)?;
    let mut jni = runtime.native_methods(names)?;
    // A library that was asked for by name is an answer too, and comes first.
    for record in jni.loads.drain(..names.len()) {
        output.answered(record.outcome.ok);
        output.record(&record, |text| report::load(text, &record))?;
    }
    jni.methods.iter().for_each(|record| output.answered(record.outcome.ok));
    output.records(&jni.methods, |text| report::jni(text, &jni, runtime.api()))
}
