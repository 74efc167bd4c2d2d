//! The `dexload` command.

fn main() -> std::process::ExitCode {
    dexload::cli::main()
}
