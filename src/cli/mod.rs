//! The command line: arguments, output and exit codes.

mod mounts;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A deterministic simulator of how Kubernetes attaches, mounts, unmounts and detaches volumes.
#[derive(Debug, Parser)]
#[command(name = "volsim", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Run the Linux mount model alone, or draw a real machine's mounts
    #[command(subcommand)]
    Mounts(mounts::Command),
}

/// Why a command could not do its job.
#[derive(Debug, thiserror::Error)]
enum Failure {
    /// The message names the file, the line and the remedy.
    #[error("{0}")]
    Input(String),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut out = BufWriter::new(io::stdout().lock());
    let result = match cli.command {
        Command::Mounts(command) => command.execute(&mut out),
    };
    match result.and_then(|()| Ok(out.flush()?)) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            // If stderr is closed too, the exit code is all that is left to say it.
            let _ = writeln!(io::stderr(), "error: {failure}");
            ExitCode::from(2)
        }
    }
}
