//! `volsim mounts`: the Linux model on its own, and real mount tables.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::{Subcommand, ValueEnum};
use serde_json::json;

use super::Failure;
use crate::ids::Names;
use crate::linux::{
    BusyRule, Errno, FsInfo, InputError, Linux, MountGraph, OpError, Program, Session,
    parse_mountinfo, path_text, printable,
};

const PROGRAM_MIB_MAX: usize = 4;
/// For all files together. A namespace at the kernel's limit of mounts prints about 30 MiB.
const MOUNTINFO_MIB_MAX: usize = 128;

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Run a program of file and mount operations, and print each result and the final mounts
    Run {
        /// A JSON file of up to 4 MiB, such as {"ops": [{"op": "mkdir", "path": "/a"}]}, or - for stdin
        program: PathBuf,
        #[arg(long, value_enum, default_value_t = RunFormat::Text)]
        format: RunFormat,
        /// Which mount points refuse to be removed or renamed
        #[arg(long, value_enum, default_value_t = Kernel::Modern)]
        kernel: Kernel,
    },
    /// Draw the mounts in /proc/PID/mountinfo files, or say which of them hold a path busy
    Show {
        /// One file for each namespace of a machine, up to 128 MiB in all, or - for stdin
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[arg(long, value_enum, default_value_t = ShowFormat::Tree)]
        format: ShowFormat,
        /// Name the mounts that hold this path, as the first file sees it, with symlinks resolved
        #[arg(long, value_name = "PATH")]
        busy: Option<PathBuf>,
    },
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum RunFormat {
    Text,
    Json,
    Dot,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum ShowFormat {
    Tree,
    Dot,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum Kernel {
    /// Those of the caller's namespace (Linux 3.18 and later)
    Modern,
    /// Those of any namespace (RHEL 7 with fs.may_detach_mounts=0)
    Rhel7,
}

impl Command {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        match self {
            Self::Run {
                program,
                format,
                kernel,
            } => run(&program, format, kernel, out),
            Self::Show {
                files,
                format,
                busy,
            } => show(&files, format, busy.as_deref(), out),
        }
    }
}

fn run(
    file: &Path,
    format: RunFormat,
    kernel: Kernel,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let too_large = format!("a program may be {PROGRAM_MIB_MAX} MiB at most: shorten it");
    let bytes = read(file, PROGRAM_MIB_MAX << 20, &too_large)?;
    let program = Program::parse(&bytes).map_err(|error| located(file, error))?;
    let rule = match kernel {
        Kernel::Modern => BusyRule::OwnNamespace,
        Kernel::Rhel7 => BusyRule::AnyNamespace,
    };
    let (mut linux, mut names) = (Linux::new(rule, FsInfo::TMPFS), Names::new());
    let mut session = Session::new(linux.host());
    let mut errors = Vec::new();
    for (line, op) in program.steps() {
        errors.push(match session.apply(&mut linux, &mut names, op) {
            Ok(()) => None,
            Err(OpError::Errno(errno)) => Some(errno),
            Err(mistake) => {
                return Err(located(
                    file,
                    InputError {
                        line,
                        message: mistake.to_string(),
                    },
                ));
            }
        });
    }
    let results = errors.iter().map(|error| error.map_or("ok", Errno::code));
    let graph = || {
        let tables = session.namespaces();
        MountGraph::new(
            tables.map(|(number, ns)| (format!("ns {number}"), linux.mount_rows(ns, &names))),
        )
    };
    match format {
        RunFormat::Text => {
            for (result, (_, op)) in results.zip(program.steps()) {
                writeln!(out, "{result:<9} {op}")?;
            }
            write!(out, "\n{}", graph().to_tree())?;
        }
        RunFormat::Json => {
            let table =
                |(number, ns): (u32, _)| (number.to_string(), linux.mountinfo(ns, &names).into());
            let mountinfo: serde_json::Map<_, _> = session.namespaces().map(table).collect();
            writeln!(
                out,
                "{:#}",
                json!({ "results": results.collect::<Vec<_>>(), "mountinfo": mountinfo })
            )?;
        }
        RunFormat::Dot => write!(out, "{}", graph().to_dot())?,
    }
    Ok(())
}

fn show(
    files: &[PathBuf],
    format: ShowFormat,
    busy: Option<&Path>,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let busy = busy.map(busy_path).transpose()?;
    let too_large =
        format!("the files may be {MOUNTINFO_MIB_MAX} MiB in all: give one for each namespace");
    let mut room = MOUNTINFO_MIB_MAX << 20;
    let mut tables = Vec::new();
    for file in files {
        let bytes = read(file, room, &too_large)?;
        room -= bytes.len();
        tables.push((
            label(file),
            parse_mountinfo(&bytes).map_err(|error| located(file, error))?,
        ));
    }
    let graph = MountGraph::new(tables);
    let report = busy.map(|path| graph.holders(&path).to_string());
    match format {
        ShowFormat::Tree => write!(out, "{}", report.unwrap_or_else(|| graph.to_tree()))?,
        ShowFormat::Dot => {
            for line in report.unwrap_or_default().lines() {
                writeln!(out, "// {line}")?;
            }
            write!(out, "{}", graph.to_dot())?;
        }
    }
    Ok(())
}

/// A mount table knows nothing of symlinks, so it cannot tell where a relative path or a `..` leads.
fn busy_path(path: &Path) -> Result<String, Failure> {
    let text = path_text(path.as_os_str().as_encoded_bytes());
    if text.starts_with('/') && !text.split('/').any(|name| name == "..") {
        return Ok(text);
    }
    Err(Failure::Input(format!(
        "--busy {}: the path must be absolute and free of `..`: give what `realpath` prints on that machine",
        printable(&text)
    )))
}

/// Reads to the end, since a file in `/proc` reports no size, but never past `limit` bytes.
fn read(file: &Path, limit: usize, too_large: &str) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let mut fill = |source: &mut dyn Read| source.take(limit as u64 + 1).read_to_end(&mut bytes);
    let result = if is_stdin(file) {
        fill(&mut io::stdin())
    } else {
        File::open(file).and_then(|mut f| fill(&mut f))
    };
    let problem = match result {
        Ok(length) if length <= limit => return Ok(bytes),
        Ok(_) => too_large.to_owned(),
        Err(error) => format!("{error}: give the path of a readable file, or - for stdin"),
    };
    Err(Failure::Input(format!("{}: {problem}", label(file))))
}

fn located(file: &Path, error: InputError) -> Failure {
    Failure::Input(format!(
        "{}:{}: {}",
        label(file),
        error.line,
        printable(&error.message)
    ))
}

fn label(file: &Path) -> String {
    if is_stdin(file) {
        "<stdin>".to_owned()
    } else {
        printable(&file.to_string_lossy()).to_string()
    }
}

fn is_stdin(file: &Path) -> bool {
    file.as_os_str() == "-"
}
