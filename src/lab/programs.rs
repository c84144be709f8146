//! The programs that a real cluster needs: finding them, and installing them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use super::shell::output;
use super::{Context, Error, Result};
use crate::model::settings::Release;

const KUBERNETES: [&str; 4] = [
    "kubelet",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
];
const RUNTIME: [&str; 5] = [
    "containerd",
    "containerd-shim-runc-v2",
    "ctr",
    "runc",
    "busybox",
];
const RUNTIME_PACKAGES: [&str; 3] = ["containerd", "runc", "busybox-static"];

/// Each tool of the system, and the Debian package that has it.
const TOOLS: [(&str, &str); 7] = [
    ("unshare", "util-linux"),
    ("nsenter", "util-linux"),
    ("mount", "mount"),
    ("ip", "iproute2"),
    ("openssl", "openssl"),
    ("tar", "tar"),
    ("sha256sum", "coreutils"),
];
const SYSTEM_PATH: [&str; 6] = [
    "/usr/local/sbin",
    "/usr/local/bin",
    "/usr/sbin",
    "/usr/bin",
    "/sbin",
    "/bin",
];

/// The lab mounts its own over these, so a program under one would be out of its sight.
const COVERED: [&str; 3] = ["/run", "/var/lib", "/var/log"];

/// Everything that a cluster of one release runs.
#[derive(Clone, Debug)]
pub struct Programs {
    /// The directories to look in, in order.
    path: Vec<PathBuf>,
    release: Release,
}

impl Programs {
    /// Looks in `bin` first, then in what [`install`] fetched, then in the system's directories.
    pub fn find(release: Release, bin: Option<&Path>) -> Result<Self> {
        let home = home()?;
        let installed = installed(&home);
        let mut path = Vec::new();
        if let Some(bin) = bin {
            let found = bin.canonicalize();
            let found = found.context(format!("--bin {}", bin.display()))?;
            if !KUBERNETES.iter().any(|name| found.join(name).is_file()) {
                return Err(Error::new(format!(
                    "--bin {}: it has none of {}",
                    bin.display(),
                    KUBERNETES.join(", ")
                )));
            }
            path.push(found);
        }
        if let Some(&best) = installed.iter().rfind(|&&own| serves(own, release)) {
            path.push(prefix(&home, best).join("bin"));
        }
        let own_directories = path.len();
        path.extend(["usr/bin", "usr/sbin", "bin"].map(|part| home.join("runtime").join(part)));
        path.extend(SYSTEM_PATH.map(PathBuf::from));

        let mut missing = Vec::new();
        if !rustix::process::geteuid().is_root() {
            missing.push("root, to make namespaces and mounts; run it with sudo".to_owned());
        }
        // The system's own kubelet may be of any release, and is not ours to run.
        let mut absent = lacking(&path[..own_directories], &KUBERNETES);
        absent.extend(lacking(&path, &["etcd"]));
        if !absent.is_empty() {
            let at_hand: Vec<_> = installed.iter().map(Release::to_string).collect();
            let at_hand = match at_hand.as_slice() {
                [] => "no release is installed".to_owned(),
                releases => format!("--kubernetes can pick {}", releases.join(", ")),
            };
            missing.push(format!(
                "Kubernetes {release} ({}); add --install, or give --bin DIR ({at_hand} in {})",
                absent.join(", "),
                home.display()
            ));
        }
        let absent = lacking(&path, &RUNTIME);
        if !absent.is_empty() {
            missing.push(format!(
                "{}; add --install, or install the packages {}",
                absent.join(", "),
                RUNTIME_PACKAGES.join(", ")
            ));
        }
        for (tool, package) in TOOLS {
            if locate(&path, tool).is_none() {
                missing.push(format!("{tool}; install the package {package}"));
            }
        }
        if !missing.is_empty() {
            return Err(Error::new(format!(
                "a real cluster needs what is missing here:\n  - {}",
                missing.join("\n  - ")
            )));
        }
        for directory in path.iter().chain([&own_program()?]) {
            check_visible(directory)?;
        }
        let release = kubelet_release(&path, release)?;
        Ok(Self { path, release })
    }

    /// What the kubelet says that it is.
    pub fn release(&self) -> Release {
        self.release
    }

    /// The value of `PATH` inside the lab.
    pub(super) fn path(&self) -> Result<OsString> {
        env::join_paths(&self.path).context("the lab's PATH")
    }
}

/// Fetches a release and etcd from conda-forge, and a container runtime from Debian's packages if
/// the machine has none. They are only unpacked: no service is started.
pub fn install(release: Release) -> Result<()> {
    let home = home()?;
    fs::create_dir_all(&home).context(home.display())?;
    if !installed(&home).iter().any(|&own| serves(own, release)) {
        install_kubernetes(&home, release)?;
    }
    let system = SYSTEM_PATH.map(PathBuf::from);
    if !home.join("runtime").exists() && !lacking(&system, &RUNTIME).is_empty() {
        install_runtime(&home)?;
    }
    Ok(())
}

fn install_kubernetes(home: &Path, release: Release) -> Result<()> {
    eprintln!("installing Kubernetes {release} and etcd from conda-forge, about 650 MB");
    // A download that is cut short must not pass for a release.
    let scratch = tempfile::tempdir_in(home).context(home.display())?;
    let fetched = scratch.path().join("kubernetes");
    let mut micromamba = Command::new("micromamba");
    micromamba
        .args(["create", "--yes", "--override-channels"])
        .args(["--channel", "conda-forge", "--prefix"])
        .arg(&fetched)
        .arg(format!("kubernetes-server={release}"))
        .arg(format!("kubernetes-node={release}"))
        .arg("etcd");
    show(
        &mut micromamba,
        "`micromamba search -c conda-forge kubernetes-node` lists the releases that it has",
    )?;
    let exact = kubelet_release(&[fetched.join("bin")], release)?;
    let target = prefix(home, exact);
    fs::rename(&fetched, &target).context(target.display())
}

fn install_runtime(home: &Path) -> Result<()> {
    eprintln!("unpacking {} from apt", RUNTIME_PACKAGES.join(", "));
    let scratch = tempfile::tempdir_in(home).context(home.display())?;
    let mut apt = Command::new("apt-get");
    apt.arg("download")
        .args(RUNTIME_PACKAGES)
        .current_dir(scratch.path());
    show(
        &mut apt,
        "run `apt-get update`, or install those packages yourself",
    )?;
    let packages: io::Result<Vec<_>> = fs::read_dir(scratch.path()).and_then(Iterator::collect);
    let unpacked = scratch.path().join("runtime");
    for package in packages.context(scratch.path().display())? {
        output(
            Command::new("dpkg")
                .arg("--extract")
                .arg(package.path())
                .arg(&unpacked),
        )?;
    }
    fs::rename(&unpacked, home.join("runtime")).context(home.display())
}

/// Runs an installer with its progress on stderr, since stdout is for the report.
fn show(command: &mut Command, remedy: &str) -> Result<()> {
    let name = command.get_program().to_string_lossy().into_owned();
    let status = command.stdin(Stdio::null()).stdout(io::stderr()).status();
    let status = status.context(format!("--install needs {name}"))?;
    if status.success() {
        return Ok(());
    }
    Err(Error::new(format!("{name} failed; {remedy}")))
}

fn home() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let cache = variable("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(PathBuf::from(variable("HOME")?).join(".cache")));
    let home = variable("VOLSIM_LAB_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(cache?.join("volsim/lab")))
        .ok_or_else(|| Error::new("set VOLSIM_LAB_HOME to a directory for the lab's programs"))?;
    std::path::absolute(&home).context(home.display())
}

fn prefix(home: &Path, release: Release) -> PathBuf {
    home.join(format!("k8s-1.{}.{}", release.minor, release.patch))
}

/// Oldest first.
fn installed(home: &Path) -> Vec<Release> {
    let entries = fs::read_dir(home).into_iter().flatten().flatten();
    let mut releases: Vec<Release> = entries
        .filter_map(|entry| {
            let name = entry.file_name();
            name.to_str()?.strip_prefix("k8s-")?.parse().ok()
        })
        .collect();
    releases.sort();
    releases
}

/// A minor alone is served by any of its patches.
fn serves(own: Release, wanted: Release) -> bool {
    own == wanted || (own.minor == wanted.minor && wanted.patch == 0)
}

fn kubelet_release(path: &[PathBuf], wanted: Release) -> Result<Release> {
    let kubelet = locate(path, "kubelet").ok_or_else(|| Error::new("there is no kubelet"))?;
    let answer = output(Command::new(&kubelet).arg("--version"))?;
    let version = answer.split_whitespace().last().unwrap_or_default();
    let release: Release = version.parse().context(kubelet.display())?;
    if release.minor != wanted.minor {
        return Err(Error::new(format!(
            "{} is of Kubernetes {release}, and the scenario of {wanted}; add --kubernetes {release}",
            kubelet.display()
        )));
    }
    Ok(release)
}

fn check_visible(path: &Path) -> Result<()> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    match COVERED.iter().find(|covered| real.starts_with(covered)) {
        Some(covered) => Err(Error::new(format!(
            "{} is under {covered}, which the lab covers with its own; move it elsewhere",
            path.display()
        ))),
        None => Ok(()),
    }
}

pub(super) fn own_program() -> Result<PathBuf> {
    env::current_exe().context("volsim's own path")
}

pub(super) fn locate(path: &[PathBuf], name: &str) -> Option<PathBuf> {
    path.iter()
        .map(|directory| directory.join(name))
        .find(|file| file.is_file())
}

fn lacking<'a>(path: &[PathBuf], names: &[&'a str]) -> Vec<&'a str> {
    let is_absent = |name: &&str| locate(path, name).is_none();
    names.iter().copied().filter(is_absent).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minor_takes_any_patch_and_a_patch_only_itself() {
        let release = |text: &str| text.parse::<Release>().unwrap();
        assert!(serves(release("1.34.3"), release("1.34")));
        assert!(serves(release("1.34.3"), release("1.34.3")));
        assert!(!serves(release("1.34.3"), release("1.34.1")));
        assert!(!serves(release("1.33.4"), release("1.34")));
    }
}
