//! The two sides of the namespaces' wall. An order goes in by stdin, and an answer out by stdout.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, panic, thread};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cluster::Cluster;
use super::programs::own_program;
use super::shell::{FILES, LOGS, output, script};
use super::{Context, Error, Programs, Result, provisioning, timeline, unsupported};
use crate::model::settings::Release;
use crate::scenario::{BASE, Overrides, Resolved, Scenario};
use crate::study::confirm::Recording;

/// The hidden command that must call [`process`].
pub const SUBCOMMAND: &str = "lab-process";

#[derive(Serialize, Deserialize)]
struct Order {
    documents: Vec<Value>,
    variant: String,
    /// The release that really runs.
    release: String,
    logs: Option<PathBuf>,
}

type Answer = Result<Recording, String>;

/// Plays a scenario on a cluster of its own, in real time. Several may run side by side.
/// With `logs`, every program's log is kept in that directory.
pub fn record(resolved: &Resolved, programs: &Programs, logs: Option<&Path>) -> Result<Recording> {
    if let Some(reason) = unsupported(resolved).into_iter().next() {
        return Err(Error::new(reason));
    }
    let make = |logs: &Path| {
        let made = fs::create_dir_all(logs).and_then(|()| logs.canonicalize());
        made.context(logs.display())
    };
    let release = programs.release();
    let order = Order {
        documents: resolved.to_documents(),
        variant: resolved.variant.clone(),
        release: format!("1.{}.{}", release.minor, release.patch),
        logs: logs.map(make).transpose()?,
    };
    let order = serde_json::to_string(&order).context("the lab's order")?;

    // With an empty environment, no program finds a kubeconfig or a proxy of the user's.
    let mut lab = Command::new("unshare")
        .args(["--pid", "--mount", "--net", "--uts", "--ipc"])
        .args(["--fork", "--kill-child", "--mount-proc"])
        .args(["--propagation", "private"])
        .arg(own_program()?)
        .arg(SUBCOMMAND)
        .env_clear()
        .env("PATH", programs.path()?)
        .envs([("HOME", FILES), ("TMPDIR", FILES), ("TZ", "UTC")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .context("unshare")?;
    // The lab ends when this pipe closes, which it does however this process dies.
    let mut lifeline = lab.stdin.take().expect("stdin is piped");
    let sent = writeln!(lifeline, "{order}");
    let ended = lab.wait_with_output().context("unshare")?;
    drop(lifeline);

    match (sent, serde_json::from_slice::<Answer>(&ended.stdout)) {
        (Ok(()), Ok(answer)) => answer.map_err(Error::new),
        _ => Err(Error::new(format!(
            "the lab ended without a recording ({}): {}",
            ended.status,
            String::from_utf8_lossy(&ended.stderr).trim()
        ))),
    }
}

/// The lab's process 1.
pub fn process(arguments: &[OsString]) -> Result<()> {
    if std::process::id() != 1 || !arguments.is_empty() {
        return Err(Error::new(format!(
            "`{SUBCOMMAND}` is only for `volsim confirm` to start"
        )));
    }
    let mut line = String::new();
    let mut stdin = BufReader::new(io::stdin());
    stdin.read_line(&mut line).context("the lab's order")?;
    let order = serde_json::from_str(&line).context("the lab's order")?;
    thread::spawn(move || {
        let _ = io::copy(&mut stdin, &mut io::sink());
        std::process::exit(1);
    });
    panic::set_hook(Box::new(|panic| abort(&Error::new(panic.to_string()))));
    answer(&carry_out(order).map_err(|error| error.to_string()))
}

/// Ends the lab from any of its threads.
pub(super) fn abort(error: &Error) -> ! {
    answer(&Err(error.to_string()))
}

fn answer(answer: &Answer) -> ! {
    let mut stdout = io::stdout().lock();
    let written = serde_json::to_writer(&mut stdout, answer).is_ok() && stdout.flush().is_ok();
    std::process::exit(i32::from(!written))
}

fn carry_out(order: Order) -> Result<Recording> {
    let resolved = Scenario::from_documents(&order.documents)
        .and_then(|scenario| scenario.resolve(BASE, &Overrides::default()))
        .context("the lab's scenario")?;
    let release: Release = order.release.parse().map_err(Error::new)?;
    isolate(order.logs.as_deref())?;
    let plan = provisioning::provisioned(&resolved.plan);
    let (mut cluster, news) = Cluster::boot(plan.into(), release, resolved.seed)?;
    let played = timeline::play(&mut cluster, &news)?;
    Ok(Recording {
        format_version: Recording::FORMAT_VERSION,
        scenario: resolved.name,
        variant: order.variant,
        kubernetes: order.release,
        duration: resolved.plan.duration.seconds(),
        starved: played.starved,
        warnings: played.warnings,
        history: cluster.history(played.zero)?,
    })
}

/// Puts the host's sockets out of reach, and its cgroups beyond change.
fn isolate(logs: Option<&Path>) -> Result<()> {
    script(&format!(
        "mount -t tmpfs tmpfs /run
         mkdir -p {LOGS}
         while read -r _ path type _; do
             case $type in cgroup | cgroup2) mount -o remount,bind,ro \"$path\" ;; esac
         done < /proc/mounts"
    ))?;
    if let Some(logs) = logs {
        output(Command::new("mount").arg("--bind").arg(logs).arg(LOGS))?;
    }
    rustix::system::sethostname(b"lab").context("the lab's host name")?;
    std::env::set_current_dir(FILES).context(FILES)
}
