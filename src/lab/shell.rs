//! Running other programs, and waiting for them.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::{Context, Error, Result};

/// The lab's files. They are in memory and in its own mount namespace, so they end with it.
pub const FILES: &str = "/run/lab";
pub const LOGS: &str = "/run/lab/logs";

const POLL: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(180);
const LAST_LINES: usize = 5;

/// Runs it to its end, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().context(&name)?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(format!("{name} failed: {}", complaint.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A shell that stops at the first command that fails.
pub fn script(text: &str) -> Result<String> {
    output(Command::new("sh").args(["-ec", text]))
}

pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
    let path = path.as_ref();
    fs::write(path, contents).context(path.display())
}

/// A program whose inner races are not under test. With one thread and little garbage collection it
/// costs about half as much, so that more clusters share a machine.
pub fn frugal(mut command: Command) -> Command {
    command.envs([("GOMAXPROCS", "1"), ("GOGC", "400")]);
    command
}

pub type Reader = Arc<dyn Fn(&str) + Send + Sync>;

/// A program that runs until it is killed, with its output in a log.
pub struct Daemon {
    name: String,
    child: Child,
}

impl Daemon {
    pub fn start(name: &str, command: &mut Command) -> Result<Self> {
        let log = open_log(name)?;
        Self::spawn(
            name,
            command.stdout(log.try_clone().context(name)?).stderr(log),
        )
    }

    /// The same, and `reader` gets each line of its log as it is written.
    pub fn start_with_reader(name: &str, command: &mut Command, reader: Reader) -> Result<Self> {
        let mut log = open_log(name)?;
        let command = command.stdout(log.try_clone().context(name)?);
        let mut daemon = Self::spawn(name, command.stderr(Stdio::piped()))?;
        let stderr = daemon.child.stderr.take().expect("it is piped");
        thread::spawn(move || {
            for line in BufReader::new(stderr)
                .split(b'\n')
                .map_while(io::Result::ok)
            {
                let line = String::from_utf8_lossy(&line) + "\n";
                reader(&line);
                // A log that cannot be kept is no reason to stop reading.
                let _ = log.write_all(line.as_bytes());
            }
        });
        Ok(daemon)
    }

    fn spawn(name: &str, command: &mut Command) -> Result<Self> {
        Ok(Self {
            name: name.to_owned(),
            child: command.stdin(Stdio::null()).spawn().context(name)?,
        })
    }

    /// Fails, with the end of its log, if it has ended by itself.
    pub fn check(&mut self) -> Result<()> {
        match self.child.try_wait().context(&self.name)? {
            Some(status) => Err(self.error(&format!("ended ({status})"))),
            None => Ok(()),
        }
    }

    /// Waits until it has done something, such as `open its socket`.
    pub fn wait_to(&mut self, goal: &str, mut is_done: impl FnMut() -> bool) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while !is_done() {
            self.check()?;
            if Instant::now() > deadline {
                return Err(self.error(&format!("did not {goal} in {PATIENCE:?}")));
            }
            thread::sleep(POLL);
        }
        Ok(())
    }

    pub fn set_paused(&self, is_paused: bool) -> Result<()> {
        let signal = if is_paused {
            Signal::STOP
        } else {
            Signal::CONT
        };
        kill_process(Pid::from_child(&self.child), signal).context(&self.name)
    }

    pub fn kill(mut self) -> Result<()> {
        self.child.kill().context(&self.name)?;
        self.child.wait().context(&self.name)?;
        Ok(())
    }

    /// The process that `unshare` or `nsenter` forked to get into a PID namespace.
    pub fn forked(&mut self) -> Result<Pid> {
        let children = format!("/proc/{0}/task/{0}/children", self.child.id());
        let read = || Pid::from_raw(fs::read_to_string(&children).ok()?.trim().parse().ok()?);
        self.wait_to("fork", || read().is_some())?;
        read().ok_or_else(|| self.error("ended"))
    }

    /// Kills [that process](Self::forked), and waits until it is gone.
    pub fn kill_forked(mut self) -> Result<()> {
        kill_process(self.forked()?, Signal::KILL).context(&self.name)?;
        self.reap()
    }

    /// Waits for the end of one that has been killed by other means.
    pub fn reap(mut self) -> Result<()> {
        self.child.wait().context(&self.name)?;
        Ok(())
    }

    fn error(&self, what: &str) -> Error {
        let log = fs::read(log_of(&self.name)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().collect();
        let last = lines[lines.len().saturating_sub(LAST_LINES)..].join("\n  ");
        Error::new(format!("{} {what}; its log ends:\n  {last}", self.name))
    }
}

fn log_of(name: &str) -> PathBuf {
    Path::new(LOGS).join(format!("{name}.log"))
}

fn open_log(name: &str) -> Result<File> {
    let log = File::options().create(true).append(true).open(log_of(name));
    log.context(format!("the log of {name}"))
}
