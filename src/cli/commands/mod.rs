//! One file for each command. A command's help is the doc comment on its `Args`.

mod cast;
mod check;
mod classes;
mod dexopt;
mod elements;
mod find_class;
mod find_library;
mod find_resource;
mod generate;
mod init;
mod loaders;
mod resolve;
mod rules;
mod verify;

use clap::Subcommand;

use super::output::Output;

#[derive(Subcommand)]
pub enum Command {
    FindClass(find_class::Args),
    Elements(elements::Args),
    Classes(classes::Args),
    Loaders(loaders::Args),
    Cast(cast::Args),
    FindResource(find_resource::Args),
    FindLibrary(find_library::Args),
    Resolve(resolve::Args),
    Verify(verify::Args),
    Init(init::Args),
    Dexopt(dexopt::Args),
    Check(check::Args),
    Rules(rules::Args),
    Completions(generate::CompletionsArgs),
    Man(generate::ManArgs),
}

impl Command {
    pub fn run(self, output: &mut Output) -> anyhow::Result<()> {
        match self {
            Self::FindClass(args) => find_class::run(args, output),
            Self::Elements(args) => elements::run(args, output),
            Self::Classes(args) => classes::run(args, output),
            Self::Loaders(args) => loaders::run(args, output),
            Self::Cast(args) => cast::run(args, output),
            Self::FindResource(args) => find_resource::run(args, output),
            Self::FindLibrary(args) => find_library::run(args, output),
            Self::Resolve(args) => resolve::run(args, output),
            Self::Verify(args) => verify::run(args, output),
            Self::Init(args) => init::run(args, output),
            Self::Dexopt(args) => dexopt::run(args, output),
            Self::Check(args) => check::run(args, output),
            Self::Rules(args) => rules::run(args, output),
            Self::Completions(args) => generate::completions(args, output),
            Self::Man(args) => generate::man(args, output),
        }
    }
}
