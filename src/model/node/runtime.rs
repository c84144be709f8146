//! The container runtime. Each container gets a mount namespace that holds only its own mounts.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Event, Machine, Maker, Notice, ProcessEnd};
use crate::engine::{Purpose, Span, Time};
use crate::ids::{Name, Path, PodId, RecordId};
use crate::linux::{Errno, FileKind, FsInfo, LinkTarget, MountId, NamespaceId, Propagation};
use crate::model::api::{
    ContainerSpec, MountPropagation, PodSpec, RestartPolicy, Role, VolumeMount,
};
use crate::model::env::Env;
use crate::model::record::{
    Detail, Error, Failure, Plugin, Record, Source, Subject, VolumeRef, What,
};

pub(super) const IMAGE: FsInfo = FsInfo {
    fs_type: Name::OVERLAY,
    source: Name::OVERLAY,
    tag: None,
};

const RUN_TIME: Purpose = Purpose::new("container run time");
const STOP_TIME: Purpose = Purpose::new("container stop time");

/// The least time between the stop signal and the kill.
const GRACE_MIN: Span = Span::from_secs(2);
pub const CODE_START_FAILED: u8 = 128;
const CODE_KILLED: u8 = 137;
pub const CODE_POWER_LOST: u8 = 255;

/// One pod's containers, in the order of its spec.
#[derive(Clone, Debug)]
pub struct Sandbox {
    pub spec: Arc<PodSpec>,
    pub containers: SmallVec<[Container; 1]>,
}

#[derive(Clone, Debug, Default)]
pub struct Container {
    pub state: ContainerState,
    pub starts: u32,
    pub started_at: Time,
}

#[derive(Clone, Debug, Default)]
pub enum ContainerState {
    #[default]
    Unstarted,
    Running {
        namespace: NamespaceId,
        given: Box<[Given]>,
        /// What sent it the stop signal. The runtime sends that only once.
        signalled: Option<RecordId>,
        /// The `StopContainer` call that waits for it, and will kill it.
        stopping: Option<RecordId>,
    },
    Exited {
        at: Time,
        code: u8,
    },
}

/// A volume as a container got it.
#[derive(Clone, Copy, Debug)]
pub struct Given {
    pub mount: MountId,
    pub volume: VolumeRef,
    pub is_sub_path: bool,
    /// The SELinux label that its files were given for the container.
    pub label: Option<Name>,
}

/// What the kubelet hands to the runtime for one of a container's mounts.
#[derive(Clone, Debug)]
pub struct HostMount {
    pub source: Path,
    pub volume: VolumeRef,
    pub read_only: bool,
    /// The SELinux label that the runtime is to give every file.
    pub relabel: Option<Name>,
}

impl Container {
    pub fn is_running(&self) -> bool {
        matches!(self.state, ContainerState::Running { .. })
    }

    pub fn given(&self) -> &[Given] {
        match &self.state {
            ContainerState::Running { given, .. } => given,
            _ => &[],
        }
    }
}

impl Sandbox {
    pub fn is_running(&self) -> bool {
        self.containers.iter().any(Container::is_running)
    }

    /// Whether a container runs that nobody is stopping.
    pub fn is_undisturbed(&self) -> bool {
        self.containers.iter().any(|container| {
            matches!(
                container.state,
                ContainerState::Running { stopping: None, .. }
            )
        })
    }
}

impl Machine {
    pub fn sandbox(&self, pod: PodId) -> Option<&Sandbox> {
        self.sandboxes.get(pod).map(Box::as_ref)
    }

    pub fn sandboxes(&self) -> impl Iterator<Item = (PodId, &Sandbox)> {
        self.sandboxes
            .iter()
            .map(|(pod, sandbox)| (pod, &**sandbox))
    }

    pub fn is_pod_running(&self, pod: PodId) -> bool {
        self.sandbox(pod).is_some_and(Sandbox::is_running)
    }

    /// The running container that has this namespace.
    pub fn container_in(&self, wanted: NamespaceId) -> Option<(PodId, Name)> {
        self.sandboxes().find_map(|(pod, sandbox)| {
            let has_it = |container: &Container| {
                matches!(container.state, ContainerState::Running { namespace, .. } if namespace == wanted)
            };
            Some((pod, sandbox.spec.containers[sandbox.containers.iter().position(has_it)?].name))
        })
    }

    /// Starts a container with one host mount for each of its volume mounts. A failure counts as
    /// an exit, unless the call is blocked.
    pub fn start_container(
        &mut self,
        env: &mut Env,
        (pod, spec): (PodId, &Arc<PodSpec>),
        index: usize,
        mounts: &[HostMount],
        cause: RecordId,
    ) -> Result<(), Error> {
        let container_spec = &spec.containers[index];
        self.label(
            env,
            Maker::Container {
                pod,
                container: container_spec.name,
            },
            Some(cause),
        );
        let namespace = self.linux.new_namespace(IMAGE);
        let before = self.linux.mount_count(self.linux.host()) as u32;
        let given = self.fill(namespace, container_spec, mounts);
        let total = self.linux.mount_count(self.linux.host()) as u32;
        if total > before {
            let record = Record::new(
                Source::Node,
                What::MountsSpread,
                Subject::node(self.id).pod(pod),
            );
            env.emit(
                record
                    .detail(Detail::Mounts {
                        added: total - before,
                        total,
                    })
                    .because(cause),
            );
        }
        // Only through a host path can it make a mount point in another pod's volume.
        self.foreign_writes += u64::from(
            mounts
                .iter()
                .any(|mount| mount.volume.plugin == Plugin::HostPath),
        );
        if let Err(error) = &given {
            self.linux.exit(namespace);
            if error.is_blocked() {
                return Err(error.clone());
            }
        }
        let new = || {
            Box::new(Sandbox {
                spec: spec.clone(),
                containers: spec
                    .containers
                    .iter()
                    .map(|_| Container::default())
                    .collect(),
            })
        };
        let container = &mut self.sandboxes.get_or_insert_with(pod, new).containers[index];
        assert!(
            !container.is_running(),
            "a running container was started again"
        );
        (container.starts, container.started_at) = (container.starts + 1, env.now());
        container.state = ContainerState::Exited {
            at: env.now(),
            code: CODE_START_FAILED,
        };
        container.state = ContainerState::Running {
            namespace,
            given: given?,
            signalled: None,
            stopping: None,
        };

        if let Some(run_time) = container_spec.run_time {
            let at = env.after(RUN_TIME, env.catalog.pods[pod].address, run_time);
            let code = container_spec.exit_code.min(255) as u8;
            self.timers.at(
                at,
                Event::Exit {
                    pod,
                    container: index as u16,
                    start: container.starts,
                    code,
                },
            );
        }
        self.notices.push(Notice::ContainerStarted {
            pod,
            container: index,
        });
        if spec.is_csi_plugin {
            self.start_plugin(env);
        }
        Ok(())
    }

    /// The CRI's `StopContainer`, for each that runs: a signal, and a kill after the grace period.
    pub fn stop_containers(&mut self, env: &mut Env, pod: PodId, grace: Span, cause: RecordId) {
        let Some(sandbox) = self.sandboxes.get_mut(pod) else {
            return;
        };
        for (container, own) in (0..).zip(&mut sandbox.containers) {
            if let ContainerState::Running { stopping, .. } = &mut own.state {
                *stopping = Some(cause);
                let kill = Event::Kill {
                    pod,
                    container,
                    call: cause,
                };
                self.timers.after(&env.clock, grace.max(GRACE_MIN), kill);
            }
        }
        self.signal_containers(env, pod);
    }

    /// Signals those that are being stopped. A sidecar's turn comes when all after it have exited.
    fn signal_containers(&mut self, env: &mut Env, pod: PodId) {
        let Some(sandbox) = self.sandboxes.get_mut(pod) else {
            return;
        };
        for (index, spec) in sandbox.spec.containers.iter().enumerate() {
            let (container, later) = sandbox.containers[index..]
                .split_first_mut()
                .expect("each has a state");
            if let ContainerState::Running {
                signalled: signalled @ None,
                stopping: Some(call),
                ..
            } = &mut container.state
                && (spec.role != Role::Sidecar || !later.iter().any(Container::is_running))
            {
                *signalled = Some(*call);
                let latency = spec.stop_time.unwrap_or(self.settings.container.stop_time);
                let at = env.after(STOP_TIME, env.catalog.pods[pod].address, latency);
                let exit = Event::Exit {
                    pod,
                    container: index as u16,
                    start: container.starts,
                    code: 0,
                };
                self.timers.at(at, exit);
            }
        }
    }

    /// containerd gives up a `StopContainer` whose caller has gone, and never sends its kill.
    pub(super) fn cancel_stops(&mut self) {
        for (_, sandbox) in self.sandboxes.iter_mut() {
            for container in &mut sandbox.containers {
                if let ContainerState::Running { stopping, .. } = &mut container.state {
                    *stopping = None;
                }
            }
        }
    }

    /// Kills one container at once. It is false if the container does not run.
    pub fn crash_container(
        &mut self,
        env: &mut Env,
        pod: PodId,
        index: usize,
        cause: RecordId,
    ) -> bool {
        self.exit(env, pod, index, CODE_KILLED, Some(cause))
    }

    /// Forgets the dead containers of a pod.
    pub fn remove_sandbox(&mut self, pod: PodId) {
        if !self.is_pod_running(pod) {
            self.sandboxes.remove(pod);
        }
    }

    pub(super) fn handle_exit(
        &mut self,
        env: &mut Env,
        pod: PodId,
        index: usize,
        start: u32,
        code: u8,
    ) {
        if self
            .sandbox(pod)
            .is_some_and(|sandbox| sandbox.containers[index].starts == start)
        {
            self.exit(env, pod, index, code, None);
        }
    }

    pub(super) fn handle_kill(&mut self, env: &mut Env, pod: PodId, index: usize, call: RecordId) {
        if let Some(sandbox) = self.sandbox(pod)
            && let ContainerState::Running { stopping, .. } = sandbox.containers[index].state
            && stopping == Some(call)
        {
            self.exit(env, pod, index, CODE_KILLED, Some(call));
        }
    }

    pub(super) fn kill_containers(&mut self, at: Time) {
        for (_, sandbox) in self.sandboxes.iter_mut() {
            // A pod that goes on does so in a new sandbox, which runs the init containers again.
            let starts_over =
                sandbox.is_running() && sandbox.spec.restart_policy != RestartPolicy::Never;
            for (container, spec) in sandbox.containers.iter_mut().zip(&sandbox.spec.containers) {
                if starts_over && spec.role == Role::Init {
                    container.state = ContainerState::Unstarted;
                } else if container.is_running() {
                    container.state = ContainerState::Exited {
                        at,
                        code: CODE_POWER_LOST,
                    };
                }
            }
        }
    }

    fn exit(
        &mut self,
        env: &mut Env,
        pod: PodId,
        index: usize,
        code: u8,
        cause: Option<RecordId>,
    ) -> bool {
        let Some(sandbox) = self.sandboxes.get_mut(pod) else {
            return false;
        };
        let container = &mut sandbox.containers[index];
        let ContainerState::Running {
            namespace,
            signalled,
            ..
        } = container.state
        else {
            return false;
        };
        container.state = ContainerState::Exited {
            at: env.now(),
            code,
        };
        let detail = Detail::Exited {
            name: sandbox.spec.containers[index].name,
            code: code.into(),
        };
        let was_plugin = sandbox.spec.is_csi_plugin;
        self.linux.exit(namespace);
        let record = Record::new(
            Source::Node,
            What::ContainerExited,
            Subject::node(self.id).pod(pod),
        );
        let record = env.emit(record.detail(detail).because(cause.or(signalled)));
        self.notices.push(Notice::ContainerExited { pod, record });
        self.signal_containers(env, pod);
        if was_plugin
            && !self
                .sandboxes
                .values()
                .iter()
                .any(|other| other.spec.is_csi_plugin && other.is_running())
        {
            // It is the stop signal that has a plugin remove its socket.
            let end = if signalled.is_some() {
                ProcessEnd::Stop
            } else {
                ProcessEnd::Crash
            };
            self.end_plugin(env, end);
        }
        true
    }

    /// Puts the image's symlinks and then the mounts into a new namespace, parents first.
    fn fill(
        &mut self,
        namespace: NamespaceId,
        spec: &ContainerSpec,
        mounts: &[HostMount],
    ) -> Result<Box<[Given]>, Error> {
        for (link, target) in &spec.image_symlinks {
            let _ = self.linux.mkdir_all(namespace, target);
            let _ = self.linux.mkdir_all(namespace, &link.parent());
            let _ = self.linux.symlink(
                namespace,
                link,
                LinkTarget {
                    absolute: true,
                    path: target.clone(),
                },
            );
        }
        let mut order: SmallVec<[_; 4]> = spec.mounts.iter().zip(mounts).collect();
        order.sort_by_key(|(wanted, _)| wanted.path.len());
        let place = |(wanted, host): (&VolumeMount, &HostMount)| {
            let mount = self
                .place(namespace, wanted, host)
                .map_err(|errno| Failure::Runtime {
                    source: host.source.clone(),
                    destination: wanted.path.clone(),
                    errno,
                })?;
            Ok(Given {
                mount,
                volume: host.volume,
                is_sub_path: wanted.part.is_sub_path(),
                label: host.relabel,
            })
        };
        order.into_iter().map(place).collect()
    }

    fn place(
        &mut self,
        namespace: NamespaceId,
        wanted: &VolumeMount,
        host: &HostMount,
    ) -> Result<MountId, Errno> {
        self.linux.lay_trail(self.linux.host(), &host.source);
        // A runtime makes a source that is missing.
        if matches!(
            self.linux.stat(self.linux.host(), &host.source),
            Err(Errno::NoEntry)
        ) {
            self.linux.mkdir_all(self.linux.host(), &host.source)?;
        }
        let is_directory =
            self.linux.stat(self.linux.host(), &host.source)?.kind == FileKind::Directory;
        // Inside another volume, a missing destination appears in that volume's directory on the host.
        if is_directory {
            self.linux.mkdir_all(namespace, &wanted.path)?;
        } else if self.linux.stat(namespace, &wanted.path).is_err() {
            self.linux.mkdir_all(namespace, &wanted.path.parent())?;
            self.linux.create(namespace, &wanted.path)?;
        }
        let mount = self.linux.bind_across(
            self.linux.host(),
            &host.source,
            namespace,
            &wanted.path,
            true,
        )?;
        let default = if self.settings.container.slave_by_default {
            MountPropagation::HostToContainer
        } else {
            MountPropagation::None
        };
        let mode = match wanted.propagation.unwrap_or(default) {
            MountPropagation::None => Propagation::Private,
            MountPropagation::HostToContainer => Propagation::Slave,
            MountPropagation::Bidirectional => Propagation::Shared,
        };
        self.linux.set_mount_propagation(mount, mode, true);
        if host.read_only {
            self.linux.set_read_only(mount, true);
        }
        // The application's data: a file that names the volume that it is meant for.
        if let Some(volume) = host.volume.id
            && is_directory
            && !host.read_only
        {
            let _ = self.linux.write(
                namespace,
                &wanted.path.join(Name::USER_DATA),
                u64::from(volume.0) + 1,
            );
        }
        Ok(mount)
    }
}
