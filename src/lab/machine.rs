//! A node: a kubelet and a containerd, with mounts, processes and a network of their own.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use rustix::process::Pid;
use serde_json::json;

use super::api::{Api, CERTIFICATE};
use super::shell::{Daemon, FILES, Reader, frugal, output, script, write};
use super::{Context, Error, Result, api, image};
use crate::ids::NodeId;
use crate::model::settings::Release;

pub const KUBELET_ROOT: &str = "/var/lib/kubelet";

const RUNTIME_SOCKET: &str = "/run/containerd/containerd.sock";

/// Until this release the kubelet would use Docker unless it was told otherwise.
const NO_DOCKERSHIM: Release = Release::minor(24);

/// The kubelet wants these values for the whole kernel. It is shown plain files that hold them.
const SYSCTLS: [(&str, u32); 6] = [
    ("vm/overcommit_memory", 1),
    ("vm/panic_on_oom", 0),
    ("kernel/panic", 10),
    ("kernel/panic_on_oops", 1),
    ("kernel/keys/root_maxkeys", 1_000_000),
    ("kernel/keys/root_maxbytes", 25_000_000),
];

/// The hardware addresses of a link's two ends, and one that nobody has.
const LAB_END: &str = "02:00:00:00:00:01";
const NODE_END: &str = "02:00:00:00:00:02";
const NOBODY: &str = "02:00:00:00:00:03";

pub struct Machine {
    name: String,
    /// The name of its network namespace, and of the lab's end of its link.
    link: String,
    address: String,
    /// What outlives a loss of power: `lib` is its `/var/lib`, and `log` its `/var/log`.
    disk: String,
    kubelet: KubeletSetup,
    boot: Option<Boot>,
}

pub struct KubeletSetup {
    pub release: Release,
    /// Its way to the API server.
    pub api: Api,
    /// Whether it drops its connections when heartbeats fail. HTTP/2's pings would see to that,
    /// but the proxy does not speak HTTP/2.
    pub drops_dead_connections: bool,
    pub reader: Reader,
}

/// What a loss of power takes.
struct Boot {
    namespaces: Daemon,
    init: Pid,
    containerd: Daemon,
    kubelet: Option<Daemon>,
    /// The files that steps hold open, by their handles.
    open_files: BTreeMap<u32, File>,
}

impl Machine {
    /// It is on when this returns, but for its kubelet.
    pub fn start(id: NodeId, name: &str, kubelet: KubeletSetup) -> Result<Self> {
        let mut machine = Self {
            name: name.to_owned(),
            link: format!("node{}", id.0),
            address: format!("192.0.2.{}", 10 + id.0),
            disk: format!("{FILES}/node{}", id.0),
            kubelet,
            boot: None,
        };
        machine.write_files()?;
        machine.connect()?;
        machine.power_on()?;
        output(machine.ctr()?.args(["images", "import", image::ARCHIVE]))?;

        Ok(machine)
    }

    pub fn is_on(&self) -> bool {
        self.boot.is_some()
    }

    /// Starts all but the kubelet.
    pub fn power_on(&mut self) -> Result<()> {
        let Self { disk, link, .. } = &*self;
        let cover = |(name, _)| format!("mount --bind {disk}/sys/{name} /proc/sys/{name}");
        let covers = SYSCTLS.map(cover).join("\n");
        let setup = format!(
            "mount --bind -o ro /proc/sys /proc/sys
             {covers}
             mount --bind {disk}/lib /var/lib
             mount --bind {disk}/log /var/log
             mkdir -p /run/containerd
             mount -t tmpfs tmpfs /run/containerd
             mount --make-rshared /
             touch /run/containerd/booted
             while :; do sleep 3600; done"
        );
        let mut namespaces = Daemon::start(
            &format!("{}.boot", self.name),
            Command::new("nsenter")
                .arg(format!("--net=/run/netns/{link}"))
                .args(["unshare", "--mount", "--pid", "--fork", "--mount-proc"])
                .args(["sh", "-ec", &setup]),
        )?;
        let init = namespaces.forked()?;
        namespaces.wait_to("boot", || {
            seen_from(init, "/run/containerd/booted").exists()
        })?;
        let mut containerd = Daemon::start(
            &format!("{}.containerd", self.name),
            frugal(enter(init, "containerd")).arg(format!("--config={disk}/containerd.toml")),
        )?;
        containerd.wait_to("listen", || seen_from(init, RUNTIME_SOCKET).exists())?;
        self.boot = Some(Boot {
            namespaces,
            init,
            containerd,
            kubelet: None,
            open_files: BTreeMap::new(),
        });
        Ok(())
    }

    pub fn power_off(&mut self) -> Result<()> {
        let Some(boot) = self.boot.take() else {
            return Ok(());
        };
        // With its process 1 the kernel ends all the others, and then its mounts.
        boot.namespaces.kill_forked()?;
        boot.containerd.reap()?;
        boot.kubelet.map_or(Ok(()), Daemon::reap)
    }

    /// False if it runs already, or the machine is off.
    pub fn start_kubelet(&mut self) -> Result<bool> {
        let Some(boot) = self.boot.as_mut().filter(|boot| boot.kubelet.is_none()) else {
            return Ok(false);
        };
        let mut kubelet = enter(boot.init, "kubelet");
        kubelet
            .arg("-v=4")
            .arg(format!("--config={}/kubelet.json", self.disk))
            .arg(format!("--kubeconfig={}/kubeconfig", self.disk))
            .arg(format!("--hostname-override={}", self.name))
            .arg(format!("--node-ip={}", self.address))
            .arg(format!("--volume-plugin-dir={FILES}/flex"))
            .arg(format!(
                "--container-runtime-endpoint=unix://{RUNTIME_SOCKET}"
            ));
        if self.kubelet.release < NO_DOCKERSHIM {
            kubelet.arg("--container-runtime=remote");
        }
        if self.kubelet.drops_dead_connections {
            kubelet.env("DISABLE_HTTP2", "1");
        }
        let name = format!("{}.kubelet", self.name);
        boot.kubelet = Some(Daemon::start_with_reader(
            &name,
            &mut kubelet,
            self.kubelet.reader.clone(),
        )?);
        Ok(true)
    }

    /// False if it does not run.
    pub fn stop_kubelet(&mut self) -> Result<bool> {
        let kubelet = self.boot.as_mut().and_then(|boot| boot.kubelet.take());
        Ok(kubelet.map(Daemon::kill_forked).transpose()?.is_some())
    }

    /// A cut link loses packets without a word, in both directions: they are sent to nobody.
    pub fn set_reachable(&self, is_reachable: bool) -> Result<()> {
        let Self { link, address, .. } = self;
        let to = |end| if is_reachable { end } else { NOBODY };
        script(&format!(
            "ip neighbour replace {address} lladdr {} dev {link}
             ip -n {link} neighbour replace {} lladdr {} dev eth0",
            to(NODE_END),
            api::ADDRESS,
            to(LAB_END),
        ))?;
        Ok(())
    }

    pub fn kill_container(&self, id: &str) -> Result<()> {
        output(self.ctr()?.args(["tasks", "kill", "--signal=SIGKILL", id]))?;
        Ok(())
    }

    /// A file that is opened through the node's root pins the node's own mount.
    pub fn open(&mut self, handle: u32, path: &str) -> Result<()> {
        let boot = self.boot.as_mut().ok_or_else(off)?;
        let file = File::open(seen_from(boot.init, path)).context(path)?;
        boot.open_files.insert(handle, file);
        Ok(())
    }

    pub fn close(&mut self, handle: u32) -> Result<()> {
        let boot = self.boot.as_mut().ok_or_else(off)?;
        let closed = boot.open_files.remove(&handle).map(drop);
        closed.ok_or_else(|| Error::new(format!("handle {handle} was not open")))
    }

    pub fn mount_namespace(&self) -> Option<PathBuf> {
        Some(process_file(self.boot.as_ref()?.init, "ns/mnt"))
    }

    /// The mount points below the kubelet's root, from that root.
    pub fn mounts(&self) -> Result<Vec<String>> {
        let Some(boot) = &self.boot else {
            return Ok(Vec::new());
        };
        let table = fs::read_to_string(process_file(boot.init, "mountinfo")).context(&self.name)?;
        let below_root = |line: &str| {
            let point = line.split(' ').nth(4)?.strip_prefix(KUBELET_ROOT)?;
            Some(point.strip_prefix('/')?.to_owned())
        };
        Ok(table.lines().filter_map(below_root).collect())
    }

    /// Waits for something that its kubelet does.
    pub fn wait_to(&mut self, goal: &str, is_done: impl FnMut() -> bool) -> Result<()> {
        let kubelet = self.boot.as_mut().and_then(|boot| boot.kubelet.as_mut());
        kubelet.ok_or_else(off)?.wait_to(goal, is_done)
    }

    /// Fails if a program has ended by itself.
    pub fn check(&mut self) -> Result<()> {
        let Some(boot) = &mut self.boot else {
            return Ok(());
        };
        boot.containerd.check()?;
        boot.kubelet.as_mut().map_or(Ok(()), Daemon::check)
    }

    fn ctr(&self) -> Result<Command> {
        let mut ctr = enter(self.boot.as_ref().ok_or_else(off)?.init, "ctr");
        ctr.arg("--namespace=k8s.io");
        Ok(ctr)
    }

    fn connect(&self) -> Result<()> {
        let Self { link, address, .. } = self;
        let server = api::ADDRESS;
        script(&format!(
            "ip netns add {link}
             ip link add {link} address {LAB_END} type veth \
                 peer name eth0 address {NODE_END} netns {link}
             ip link set {link} up
             ip route add {address} dev {link}
             ip -n {link} link set lo up
             ip -n {link} link set eth0 up
             ip -n {link} address add {address} dev eth0
             ip -n {link} route add {server} dev eth0"
        ))?;
        self.set_reachable(true)
    }

    fn write_files(&self) -> Result<()> {
        let disk = &self.disk;
        for directory in ["lib", "log", "cni", "sys/vm", "sys/kernel/keys"] {
            fs::create_dir_all(format!("{disk}/{directory}")).context(disk)?;
        }
        for (name, value) in SYSCTLS {
            write(format!("{disk}/sys/{name}"), format!("{value}\n"))?;
        }
        // Pods use their node's network. This file only lets the node report Ready.
        let network = json!({"cniVersion": "0.3.1", "name": "lo", "type": "loopback"});
        write(format!("{disk}/cni/lo.conf"), network.to_string())?;
        // In rootless mode runc accepts that it cannot make cgroups.
        let runc = format!("{disk}/runc");
        write(&runc, "#!/bin/sh\nexec runc --rootless=true \"$@\"\n")?;
        fs::set_permissions(&runc, fs::Permissions::from_mode(0o755)).context(&runc)?;
        let containerd = format!(
            r#"version = 2
            disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]
            [plugins."io.containerd.grpc.v1.cri"]
            sandbox_image = "{}"
            disable_cgroup = true
            disable_apparmor = true
            restrict_oom_score_adj = true
            cni.conf_dir = "{disk}/cni"
            containerd.runtimes.runc.runtime_type = "io.containerd.runc.v2"
            containerd.runtimes.runc.options.BinaryName = "{runc}"
            "#,
            image::NAME
        );
        write(format!("{disk}/containerd.toml"), containerd)?;
        let kubelet = json!({
            "apiVersion": "kubelet.config.k8s.io/v1beta1",
            "kind": "KubeletConfiguration",
            "contentType": self.kubelet.api.content_type(),
            "readOnlyPort": 0,
            "healthzPort": 0,
            "authentication": {"webhook": {"enabled": false}, "x509": {"clientCAFile": CERTIFICATE}},
            "authorization": {"mode": "AlwaysAllow"},
            "cgroupsPerQOS": false,
            "enforceNodeAllocatable": [],
            "failSwapOn": false,
            "oomScoreAdj": 0,
            "protectKernelDefaults": true,
            "makeIPTablesUtilChains": false,
            "imageGCHighThresholdPercent": 100,
            "evictionHard": {"memory.available": "1Mi"},
        });
        write(format!("{disk}/kubeconfig"), self.kubelet.api.kubeconfig())?;
        write(format!("{disk}/kubelet.json"), kubelet.to_string())
    }
}

fn enter(init: Pid, program: &str) -> Command {
    let mut command = Command::new("nsenter");
    command
        .arg(format!("--target={}", init.as_raw_nonzero()))
        .args(["--mount", "--pid", "--net", program]);
    command
}

/// A path as that process sees it.
fn seen_from(process: Pid, path: &str) -> PathBuf {
    process_file(process, &format!("root{path}"))
}

fn process_file(process: Pid, name: &str) -> PathBuf {
    format!("/proc/{}/{name}", process.as_raw_nonzero()).into()
}

fn off() -> Error {
    Error::new("the machine was off")
}
