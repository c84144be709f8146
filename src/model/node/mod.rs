//! One machine: everything that survives a kubelet restart.

mod devices;
mod disks;
mod driver;
mod origin;
mod plugin;
mod runtime;
mod selinux;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use devices::Devices;
pub use driver::{NodeCall, NodeWork};
pub use origin::{Maker, Origin};
use plugin::NodePlugin;
pub use plugin::{ProcessEnd, Socket};
pub use runtime::{CODE_POWER_LOST, CODE_START_FAILED, ContainerState, Given, HostMount, Sandbox};
use selinux::Relabelling;

use crate::engine::{Purpose, Timers};
use crate::ids::{Name, NodeId, Path, PodId, RecordId, SortedMap, VolumeId};
use crate::linux::{
    BusyRule, Errno, FsId, FsInfo, Health, LinkTarget, Linux, NamespaceId, Op, OpError,
    Propagation, Session,
};
use crate::model::env::Env;
use crate::model::record::VolumeRef;
use crate::model::settings::{Containerized, Settings};
use crate::model::storage::{Backend, CallEvent, Calls};
use crate::prefetch::Round;

const PLUGIN_START: Purpose = Purpose::new("node plugin start time");

#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// The container of this start exits.
    Exit {
        pod: PodId,
        container: u16,
        start: u32,
        code: u8,
    },
    /// The grace period of this `StopContainer` call is over.
    Kill {
        pod: PodId,
        container: u16,
        call: RecordId,
    },
    /// The runtime has given all files of this volume the pod's label.
    Relabelled {
        pod: PodId,
        volume: VolumeId,
        label: Name,
    },
    /// The CSI node plugin comes up after a boot.
    PluginStart,
    Call(CallEvent),
}

/// Something that happened on the machine, for its kubelet and for the safety checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    ContainerStarted {
        pod: PodId,
        container: usize,
    },
    ContainerExited {
        pod: PodId,
        record: RecordId,
    },
    /// A persistent volume's filesystem got a mount.
    Mounted {
        volume: VolumeId,
    },
    /// A pod's volume was unmounted or removed on the host.
    TornDown {
        pod: PodId,
        volume: VolumeRef,
    },
    /// Mounts or their health changed in a way that any container or blocked call may feel.
    Disturbed {
        cause: Option<RecordId>,
    },
    /// A cleanup removed a file that an application had written to this volume.
    DataRemoved {
        volume: VolumeId,
        pod: PodId,
    },
    /// All files of this volume have this SELinux label now.
    Relabelled {
        volume: VolumeId,
        label: Name,
    },
    PluginChanged,
}

/// How a machine is set up before the kubelet first starts.
#[derive(Clone, Debug)]
pub struct Layout {
    pub root_dir: Path,
    /// Each link, and its absolute target.
    pub symlinks: Vec<(Path, Path)>,
    /// Each mount point, and its source.
    pub binds: Vec<(Path, Path)>,
    /// The volumes that its node plugin says it can take.
    pub attach_limit: Option<u32>,
}

#[derive(Clone)]
pub struct Machine {
    pub id: NodeId,
    pub settings: Arc<Settings>,
    pub linux: Linux,
    /// The kubelet's root directory as it is configured, which may lead through a symlink.
    pub root_dir: Path,
    pub timers: Timers<Event>,
    pub calls: Calls<NodeWork>,
    pub notices: Vec<Notice>,
    /// Counts the changes to files and mounts that neither the kubelet nor a volume's own pod made.
    pub foreign_writes: u64,
    /// Grows at each power-off, which voids the machine's timers.
    pub boots: u32,
    /// The pods that have a cgroup.
    pub cgroups: BTreeSet<PodId>,
    pub attach_limit: Option<u32>,
    powered: bool,
    devices: Devices,
    relabelling: Relabelling,
    binds: Vec<(Path, Path)>,
    kubelet_namespace: NamespaceId,
    /// The namespaces and handles of `host` steps.
    session: Session,
    origins: Vec<Origin>,
    sandboxes: SortedMap<PodId, Box<Sandbox>>,
    /// The filesystem that a new mount of each volume gets.
    filesystems: BTreeMap<VolumeId, FsId>,
    /// Filesystems whose device is gone. They still answer `stat`, from the kernel's caches.
    severed: Vec<FsId>,
    server_health: BTreeMap<VolumeId, Health>,
    plugin: NodePlugin,
    /// Whether the CSI node plugin is a pod of the scenario, and not a given.
    plugin_is_pod: bool,
}

impl Machine {
    /// A machine that is powered on, with its node plugin up unless that is a pod.
    pub fn new(id: NodeId, settings: Arc<Settings>, layout: Layout, plugin_is_pod: bool) -> Self {
        let rule = if settings.kernel.busy_in_any_namespace {
            BusyRule::AnyNamespace
        } else {
            BusyRule::OwnNamespace
        };
        let linux = Linux::new(
            rule,
            FsInfo {
                fs_type: Name::EXT4,
                source: Name::ROOT_DEVICE,
                tag: None,
            },
        );
        let mut machine = Self {
            id,
            settings,
            root_dir: layout.root_dir,
            timers: Timers::default(),
            calls: Calls::default(),
            notices: Vec::new(),
            foreign_writes: 0,
            boots: 0,
            cgroups: BTreeSet::new(),
            attach_limit: layout.attach_limit,
            powered: true,
            devices: Devices::default(),
            relabelling: Relabelling::default(),
            binds: layout.binds,
            kubelet_namespace: linux.host(),
            session: Session::new(linux.host()),
            origins: vec![Origin::MACHINE],
            sandboxes: SortedMap::default(),
            filesystems: BTreeMap::new(),
            severed: Vec::new(),
            server_health: BTreeMap::new(),
            plugin: NodePlugin::new(!plugin_is_pod),
            plugin_is_pod,
            linux,
        };
        // A layout that cannot be made shows up as the kubelet's own errors, as it would on a node.
        let _ = machine.lay_out(&layout.symlinks);
        machine
    }

    pub fn prefetch_sandboxes(&self, round: Round) {
        self.sandboxes.prefetch_keys(round);
    }

    pub fn prefetch_sandbox(&self, round: Round, pod: PodId) {
        if let Some((round, sandbox)) = self.sandboxes.enter(round, pod) {
            round.enter(&**sandbox);
        }
    }

    pub fn handle(&mut self, env: &mut Env, storage: &mut Backend, event: Event) {
        match event {
            Event::Exit {
                pod,
                container,
                start,
                code,
            } => self.handle_exit(env, pod, container.into(), start, code),
            Event::Kill {
                pod,
                container,
                call,
            } => self.handle_kill(env, pod, container.into(), call),
            Event::Relabelled { pod, volume, label } => self.relabelled(pod, volume, label),
            Event::PluginStart => self.start_plugin(env),
            Event::Call(event) => self.handle_call(env, storage, event),
        }
    }

    pub fn is_powered(&self) -> bool {
        self.powered
    }

    /// Ends every process and mount. Files and attachments stay.
    pub fn power_off(&mut self, env: &mut Env, storage: &mut Backend) {
        self.calls.abort(env, true);
        self.kill_containers(env.now());
        self.linux.reboot();
        self.cgroups.clear();
        self.devices = Devices::default();
        self.relabelling = Relabelling::default();
        storage.drop_clients(self.id);
        for (volume, &health) in &self.server_health {
            self.filesystems
                .get(volume)
                .into_iter()
                .for_each(|&fs| self.linux.set_health(fs, health));
        }
        self.powered = false;
        self.plugin.lose_power();
        (self.boots, self.foreign_writes) = (self.boots + 1, self.foreign_writes + 1);
        (self.session, self.kubelet_namespace) =
            (Session::new(self.linux.host()), self.linux.host());
    }

    pub fn power_on(&mut self, env: &mut Env) {
        self.powered = true;
        let _ = self.mount_binds();
        if !self.plugin_is_pod {
            let kubelet_up = self.settings.kubelet.start_time.max;
            let at = env.after(
                PLUGIN_START,
                env.node_address(self.id),
                self.settings.csi.plugin_start_time,
            );
            self.timers.at(at + kubelet_up, Event::PluginStart);
        }
    }

    /// The namespace in which the kubelet reads, renames and removes. It mounts in the host's.
    pub fn kubelet_namespace(&self) -> NamespaceId {
        self.kubelet_namespace
    }

    /// Gives a containerized kubelet its namespace: its root directory as a slave of the host's,
    /// and all of the host under `/rootfs`.
    pub fn enter_kubelet(&mut self, env: &Env) {
        let view = match self.settings.kubelet.containerized {
            Containerized::No => return,
            Containerized::Slave => Propagation::Slave,
            Containerized::Private => Propagation::Private,
        };
        self.label(env, Maker::Kubelet, env.last_record());
        let (host, own) = (self.linux.host(), self.linux.new_namespace(runtime::IMAGE));
        let root = self.root_dir.clone();
        for (source, target, mode) in [
            (&[][..], &[Name::ROOTFS][..], view),
            (&root, &root, Propagation::Slave),
        ] {
            let made = self.linux.mkdir_all(own, target);
            if let Ok(mount) =
                made.and_then(|()| self.linux.bind_across(host, source, own, target, true))
            {
                self.linux.set_mount_propagation(mount, mode, true);
            }
        }
        self.kubelet_namespace = own;
    }

    /// The kubelet's process has gone.
    pub fn leave_kubelet(&mut self) {
        self.cancel_stops();
        let own = std::mem::replace(&mut self.kubelet_namespace, self.linux.host());
        if own != self.linux.host() {
            self.linux.exit(own);
        }
    }

    /// Runs one op of a `host` step.
    pub fn run_op(
        &mut self,
        env: &mut Env,
        storage: &Backend,
        op: &Op,
        step: RecordId,
    ) -> Result<(), OpError> {
        self.label(env, Maker::Operator, Some(step));
        let device = self.device_named_by(env, storage, op);
        let result = self
            .session
            .apply(&mut self.linux, &mut env.catalog.names, op);
        if result.is_ok() {
            self.note_op(op, device, step);
        }
        self.disturb(env, Some(step));
        result
    }

    /// The number that `host` steps know a namespace by.
    pub fn namespace_number(&self, namespace: NamespaceId) -> Option<u32> {
        self.session.namespace_number(namespace)
    }

    fn disturb(&mut self, env: &Env, cause: Option<RecordId>) {
        self.foreign_writes += 1;
        self.calls.resume(env.now());
        self.notices.push(Notice::Disturbed { cause });
    }

    fn lay_out(&mut self, symlinks: &[(Path, Path)]) -> Result<(), Errno> {
        let host = self.linux.host();
        self.linux
            .set_propagation(host, &[], Propagation::Shared, false)?;
        // Links first, and shallow ones first: a link or a target may lie behind another link.
        let mut links: Vec<_> = symlinks.iter().collect();
        links.sort_by_key(|(link, _)| link.len());
        for (link, target) in &links {
            if !symlinks.iter().any(|(other, _)| target.starts_with(other)) {
                self.linux.mkdir_all(host, target)?;
            }
            self.linux.mkdir_all(host, &link.parent())?;
            self.linux.symlink(
                host,
                link,
                LinkTarget {
                    absolute: true,
                    path: target.clone(),
                },
            )?;
        }
        links
            .iter()
            .try_for_each(|(_, target)| self.linux.mkdir_all(host, target))?;
        self.mount_binds()?;
        self.linux.mkdir_all(host, &self.root_dir.join(Name::PODS))
    }

    fn mount_binds(&mut self) -> Result<(), Errno> {
        let host = self.linux.host();
        self.linux.set_owner(0);
        for (point, source) in &self.binds {
            self.linux.mkdir_all(host, source)?;
            self.linux.mkdir_all(host, point)?;
            self.linux.bind(host, source, point, false)?;
        }
        Ok(())
    }
}
