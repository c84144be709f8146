//! A record's message: the text that an operator would see.

use super::failure_text::Speaker;
use super::{
    Catalog, Detail, Failure, Force, OperationFacts, OrphanProblem, Outcome, Reason, Record,
    Source, Stage, WaitText, What, Wording,
};
use crate::engine::Span;
use crate::ids::VolumeId;

impl Record {
    /// Upstream's log line or event message where it has one, and a plain sentence otherwise.
    pub fn message(&self, catalog: &Catalog) -> String {
        let message = Message {
            record: self,
            catalog,
            wording: self.wording(catalog),
        };
        match (self.reason, self.what.operation(), self.outcome) {
            (Some(reason), ..) => message.event(reason),
            (None, Some(facts), _) => message.operation(facts),
            (None, None, Some(outcome)) => message.attempt(outcome),
            (None, None, None) => message.state(),
        }
    }

    /// The error alone, without the operation's words around it.
    pub fn error_text(&self, catalog: &Catalog) -> Option<String> {
        let error = match &self.detail {
            Detail::ContainerFailed { error, .. } => error,
            _ => self.error()?,
        };
        Some(
            Speaker {
                catalog,
                wording: self.wording(catalog),
                pod: self.subject.pod,
            }
            .failure(error),
        )
    }

    /// The wording of the process that wrote the record.
    pub fn wording(&self, catalog: &Catalog) -> Wording {
        match (self.source, self.subject.node) {
            (Source::Kubelet, Some(node)) => catalog.nodes[node].wording,
            _ => catalog.wording,
        }
    }
}

struct Message<'a> {
    record: &'a Record,
    catalog: &'a Catalog,
    wording: Wording,
}

impl Message<'_> {
    fn operation(&self, facts: &OperationFacts) -> String {
        let (what, stop) = (
            self.record.what,
            if self.wording.unique_name { "" } else { "." },
        );
        match (self.record.outcome, &self.record.detail) {
            (_, Detail::Failed { stage, error }) => self.failed(*stage, error, true),
            (_, Detail::Error { .. }) => {
                format!("{}: {}", self.about(what.name(), true), self.error())
            }
            (Some(Outcome::Started), detail) => {
                let start = match self.record.source {
                    _ if !self.wording.unique_name => self.started_by_spec_name(facts.towards),
                    Source::Controller => {
                        self.about(&format!("attacherDetacher.{} started", what.name()), true)
                    }
                    _ => self.about(&format!("operationExecutor.{} started", what.name()), true),
                };
                let suffix = match detail {
                    Detail::Remount => {
                        " Volume is already mounted to pod, but remount was requested."
                    }
                    Detail::Forced {
                        force: Force::Timeout,
                    } if let Some(timer) = self.wording.force_timer => &format!(
                        " This volume is not safe to detach, but maxWaitForUnmountDuration {timer} expired, force detaching"
                    ),
                    Detail::Forced {
                        force: Force::Timeout,
                    } => {
                        " this volume is not safe to detach, but maxWaitForUnmountDuration expired, force detaching"
                    }
                    Detail::Forced {
                        force: Force::OutOfService,
                    } => " node has out-of-service taint, force detaching",
                    Detail::Forced {
                        force: Force::Policy,
                    } => " the detach policy does not wait, force detaching",
                    _ => "",
                };
                start + suffix
            }
            _ if what == What::UnmountVolume => self.torn_down(facts.succeeded),
            _ => format!("{}{stop}", self.about(facts.succeeded, true)),
        }
    }

    /// The start of an operation, as releases worded it before they named volumes by `UniqueName`.
    fn started_by_spec_name(&self, towards: &str) -> String {
        let Record {
            what,
            subject,
            source,
            ..
        } = *self.record;
        let unique = subject
            .volume
            .map(|volume| self.catalog.unique_name(volume, subject.pod));
        let (name, unique, node) = (what.name(), unique.unwrap_or_default(), self.node());
        if source == Source::Controller {
            return format!("Started {name} for volume {unique:?} {towards} node {node:?}");
        }
        let start = format!(
            "{name} operation started for volume {unique:?} (spec.Name: {:?})",
            self.volume_name()
        );
        match what {
            What::MountVolume | What::UnmountVolume => {
                format!("{start} {towards} pod {0:?} (UID: {0:?}).", self.uid())
            }
            _ if subject.pod.is_some() => format!("{start} pod {0:?} (UID: {0:?})", self.uid()),
            _ => start,
        }
    }

    fn torn_down(&self, prefix: &str) -> String {
        let Some(volume) = self.record.subject.volume else {
            return String::new();
        };
        format!(
            "{prefix} for volume {:?} (OuterVolumeSpecName: {:?}) pod {uid:?} (UID: {uid:?}). \
             InnerVolumeSpecName {:?}. PluginName {:?}, VolumeGidValue \"\"",
            self.catalog.unique_name(volume, self.record.subject.pod),
            self.catalog.text(volume.outer),
            self.volume_name(),
            volume.plugin.upstream_name(),
            uid = self.uid(),
        )
    }

    fn failed(&self, stage: Stage, error: &Failure, detailed: bool) -> String {
        let prefix = match (stage, error) {
            (Stage::Verify, Failure::NotAttached) if !self.wording.unique_name => {
                return format!(
                    "Volume {} is not yet attached according to node status.",
                    self.volume(true)
                );
            }
            (Stage::Verify, Failure::NotAttached | Failure::NotReportedInUse) => {
                return self.about(&self.error(), detailed);
            }
            (Stage::Verify, _) => {
                "VerifyControllerAttachedVolume failed fetching node from API server"
            }
            (Stage::Attach, _) => "AttachVolume.Attach failed",
            (Stage::SafetyCheck, _) => "DetachVolume failed",
            (Stage::Detach, _) => "DetachVolume.Detach failed",
            (Stage::WaitForAttach, _) => "MountVolume.WaitForAttach failed",
            (Stage::MountDevice, _) => "MountVolume.MountDevice failed",
            (Stage::SetUp, _) => "MountVolume.SetUp failed",
            (Stage::CleanSubPaths, _) => "error cleaning subPath mounts",
            (Stage::NewUnmounter, _) => "UnmountVolume.NewUnmounter failed",
            (Stage::TearDown, _) => "UnmountVolume.TearDown failed",
            (Stage::ReferenceCheck, _) => "GetDeviceMountRefs check failed",
            (Stage::UnmountDevice, _) => "UnmountDevice failed",
        };
        let joint = if self.wording.unique_name {
            ":"
        } else {
            "with:"
        };
        format!("{} {joint} {}", self.about(prefix, detailed), self.error())
    }

    fn about(&self, prefix: &str, detailed: bool) -> String {
        format!("{prefix} for volume {}", self.volume(detailed))
    }

    /// The volume as an operation names it. Events leave out the details.
    fn volume(&self, detailed: bool) -> String {
        let Record { what, subject, .. } = *self.record;
        let Some(volume) = subject.volume else {
            return String::new();
        };
        let is_unmount = what == What::UnmountVolume;
        let name = self.catalog.text(if is_unmount {
            volume.outer
        } else {
            volume.name
        });
        let unique = self.catalog.unique_name(volume, subject.pod);
        let place = match what {
            What::AttachVolume => format!("from node {:?}", self.node()),
            _ if subject.pod.is_none() => format!("on node {:?}", self.node()),
            _ if is_unmount || !self.wording.unique_name => {
                format!("pod {0:?} (UID: {0:?})", self.uid())
            }
            _ => format!("pod {:?} (UID: {:?})", self.pod(), self.uid()),
        };
        match (self.wording.unique_name, detailed) {
            (true, true) => format!("{name:?} (UniqueName: {unique:?}) {place}"),
            (true, false) => format!("{name:?}"),
            (false, _) if is_unmount => format!("{unique:?} (volume.spec.Name: {name:?}) {place}"),
            (false, _) => format!("{unique:?} (spec.Name: {name:?}) {place}"),
        }
    }

    fn event(&self, reason: Reason) -> String {
        match (reason, &self.record.detail) {
            (_, Detail::Failed { stage, error }) => self.failed(*stage, error, false),
            (_, Detail::MultiAttach { pods }) => {
                let names: Vec<_> = pods.iter().map(|&pod| self.catalog.pod_name(pod)).collect();
                let why = if names.is_empty() {
                    "exclusively attached to one node and can't be attached to another".to_owned()
                } else {
                    format!("used by pod(s) {}", names.join(", "))
                };
                format!(
                    "{} Volume is already {why}",
                    self.about("Multi-Attach error", false)
                )
            }
            (Reason::FailedMount, _) => self.mount_wait_failed(),
            (Reason::FailedSync, _) if self.wording.sync_error => {
                format!("Error syncing pod, skipping: {}", self.error())
            }
            (Reason::FailedSync, _) => "Error syncing pod".into(),
            (Reason::SuccessfulMountVolume, _) => self.about("MountVolume.SetUp succeeded", false),
            (Reason::SuccessfulAttachVolume | Reason::FailedAttachVolume, _) => {
                self.about("AttachVolume.Attach succeeded", false)
            }
            (Reason::VolumePermissionChangeInProgress, _) => {
                format!(
                    "Setting volume ownership for {} is taking longer than expected",
                    self.volume(false)
                )
            }
            (Reason::Scheduled, _) => {
                format!(
                    "Successfully assigned {}/{} to {}",
                    self.namespace(),
                    self.pod(),
                    self.node()
                )
            }
            (Reason::FailedScheduling, _) => self.unschedulable(),
            (Reason::Started, _) => format!("Started container {}", self.name()),
            (Reason::Failed, _) => format!("Error: {}", self.error()),
            (Reason::BackOff, _) => format!("Back-off restarting failed container {}", self.name()),
            (Reason::Killing, _) => format!("Stopping container {}", self.name()),
            (Reason::NodeNotReady, _) => "Node is not ready".into(),
            (Reason::TaintManagerEviction, _) => {
                format!(
                    "Marking for deletion Pod {}/{}",
                    self.namespace(),
                    self.pod()
                )
            }
        }
    }

    fn mount_wait_failed(&self) -> String {
        match self.wording.wait {
            WaitText::OneList | WaitText::TwoLists => {
                format!(
                    "Unable to mount volumes for pod {:?}: {}",
                    self.full_pod(),
                    self.error()
                )
            }
            _ => format!("Unable to attach or mount volumes: {}", self.error()),
        }
    }

    fn attempt(&self, outcome: Outcome) -> String {
        let what = self.record.what;
        let is_failure = matches!(outcome, Outcome::Failed | Outcome::Timeout);
        match (what, outcome) {
            (What::WaitForAttachAndMount, _) if is_failure => self.mount_wait_failed(),
            (_, _) if is_failure => self.error(),
            (What::WaitForAttachAndMount, Outcome::Started) => {
                "Waiting for volumes to attach and mount for pod".into()
            }
            (What::WaitForAttachAndMount, _) => {
                "All volumes are attached and mounted for pod".into()
            }
            (What::WaitForUnmount, Outcome::Started) => {
                "Waiting for volumes to unmount for pod".into()
            }
            (What::WaitForUnmount, _) => "All volumes are unmounted for pod".into(),
            (What::StartContainer, Outcome::Started) => {
                format!("Starting container {}", self.name())
            }
            (What::StartContainer, _) => format!("Started container {}", self.name()),
            (What::StopContainers, Outcome::Started) => "Stopping the pod's containers".into(),
            (What::StopContainers, _) => "All containers have stopped".into(),
            (What::NodeStatusUpdate, _) => self.node_status(),
            (What::ReconstructVolume, Outcome::Ok) => {
                format!(
                    "Reconstructed volume {} from its directory{}",
                    self.volume(false),
                    self.belief()
                )
            }
            _ => format!(
                "{} {} for volume {}",
                what.name(),
                outcome.name(),
                self.volume(false)
            ),
        }
    }

    fn node_status(&self) -> String {
        let field = if self.record.source == Source::Kubelet {
            "volumesInUse"
        } else {
            "volumesAttached"
        };
        let Detail::NodeStatus { added, removed } = &self.record.detail else {
            return field.into();
        };
        let part = |verb: &str, volumes: &[VolumeId]| {
            let names: Vec<_> = volumes
                .iter()
                .map(|&volume| self.catalog.volume_name(volume))
                .collect();
            (!names.is_empty()).then(|| format!("{verb} {}", names.join(", ")))
        };
        let parts: Vec<_> = [part("adds", added), part("drops", removed)]
            .into_iter()
            .flatten()
            .collect();
        format!(
            "{field} {}",
            if parts.is_empty() {
                "is unchanged".into()
            } else {
                parts.join(" and ")
            }
        )
    }

    fn state(&self) -> String {
        let (pod, node, volume) = (self.pod(), self.node(), self.volume_name());
        match (self.record.what, &self.record.detail) {
            (What::OrphanedPod, Detail::Orphan { problem }) => self.orphan(problem),
            (What::Step, _)
                if let Some((before, rest)) = self.name().split_once("${node")
                    && let Some((_, after)) = rest.split_once('}')
                    && !node.is_empty() =>
            {
                format!("{before}{node}{after}")
            }
            (What::PodUnschedulable, _) => self.unschedulable(),
            (What::VolumeUnresolved, _) => {
                format!("Error processing volume {volume:?}: {}", self.error())
            }
            (What::PodCreated, _) => format!("Pod {pod} was created"),
            (What::PodScheduled, _) => format!("Pod {pod} was assigned to {node}"),
            (What::PodRunning, _) => format!("Pod {pod} is Running"),
            (What::PodStopped, _) => format!("The status of pod {pod} shows no running container"),
            (What::PodDeleted, _) if self.record.forced => {
                format!("Pod {pod} was deleted by force")
            }
            (What::PodDeleted, _) => format!("Pod {pod} was deleted and is Terminating"),
            (What::PodGone, _) => format!("Pod {pod} is gone from the API"),
            (What::PodSeen, _) => format!("The kubelet on {node} learnt of pod {pod}"),
            (What::VolumeWanted, _) => format!("Volume {volume} is wanted on {node} for pod {pod}"),
            (What::VolumeUnwanted, _) => {
                format!("Volume {volume} is no longer wanted on {node} for pod {pod}")
            }
            (What::VolumeForgotten, _) => self.about("Volume detached", true),
            (What::MountDeviceSkipped, _) => {
                format!("Staging is skipped: {volume} is believed to be staged")
            }
            (What::DeviceMounted, _) => self.about("MountVolume.MountDevice succeeded", true),
            (What::SubPathBound, _) => format!("Bound SubPath into {}", self.path()),
            (What::Blocked, _) => format!("A call on {} hangs", self.path()),
            (What::DeletionHeld, _) => {
                format!(
                    "Pod {:?} is terminated, but some volumes have not been cleaned up",
                    self.full_pod()
                )
            }
            (What::PodDirectoryRemoved, _) => {
                format!("Orphaned pod {:?} found, removing", self.uid())
            }
            (What::DetachHeld, detail) => {
                let until = match detail {
                    Detail::Held {
                        until: Some(at), ..
                    } => {
                        format!(
                            ", until {} at the latest",
                            at.elapsed().round(Span::from_secs(1))
                        )
                    }
                    _ => String::new(),
                };
                format!(
                    "Cannot detach volume {volume} because it is still mounted on {node}{until}"
                )
            }
            (What::AttachmentRecovered, _) => {
                format!("Took {volume} for attached to {node}{}", self.belief())
            }
            (What::Waiting, Detail::Waiting { reason }) => format!(
                "Volume {volume} on {node} waits {}",
                reason.text(self.catalog)
            ),
            (What::BeliefChanged, &Detail::Belief { fact, to, .. }) => {
                let whom = if pod.is_empty() {
                    String::new()
                } else {
                    format!(" for pod {pod}")
                };
                format!(
                    "The {} believes that {volume} {} on {node}{whom}",
                    self.record.source.name(),
                    to.text(fact)
                )
            }
            (What::AttachmentLost, _) => format!("Volume {volume} is no longer attached to {node}"),
            (What::AttachmentUpdated, Detail::Attachment { attached, error }) => {
                let error = error
                    .as_ref()
                    .map(|error| format!(", error: {}", error.text(self.catalog)));
                let error = error.unwrap_or_default();
                format!(
                    "The VolumeAttachment of {volume} on {node} says attached: {attached}{error}"
                )
            }
            (What::AttachmentCreated, _) => {
                format!("A VolumeAttachment of {volume} on {node} was created")
            }
            (What::AttachmentDeleted, _) => {
                format!("The VolumeAttachment of {volume} on {node} was deleted")
            }
            (What::AttachmentGone, _) => {
                format!("The VolumeAttachment of {volume} on {node} is gone")
            }
            (What::NodeAdded, _) => format!("Node {node} registered"),
            (What::NodeReady, _) => format!("Node {node} is Ready"),
            (What::NodeNotReady, _) => format!("Node {node} is not Ready"),
            (What::NodeTainted, _) => format!("Node {node} has the taint {}", self.name()),
            (What::NodeUntainted, _) => format!("Node {node} lost the taint {}", self.name()),
            (What::NodeDeleted, _) => format!("Node {node} was deleted"),
            (What::DiskAttached, _) => format!("Disk {volume} is attached to {node}"),
            (What::DiskDetached, _) => format!("Disk {volume} has left {node}"),
            (What::CallTookEffect, Detail::Call { call }) => {
                format!(
                    "{} of {volume} took effect although its caller saw it fail",
                    call.name()
                )
            }
            (What::ContainerExited, Detail::Exited { code, .. }) => {
                format!(
                    "Container {} of pod {pod} exited with code {code}",
                    self.name()
                )
            }
            (What::MountsSpread, Detail::Mounts { added, total }) => {
                format!(
                    "A container of pod {pod} left {added} more mounts on the host, which now has {total}"
                )
            }
            (What::DriverRegistered, _) => {
                format!("The CSI node plugin registered with the kubelet on {node}")
            }
            (What::ProcessStarted, _) => format!("The {} started", self.name()),
            (What::ProcessStopped, _) => format!("The {} stopped", self.name()),
            (What::PoweredOn, _) => format!("Machine {node} is powered on"),
            (What::PoweredOff, _) => format!("Machine {node} is powered off"),
            _ => self.name().into(),
        }
    }

    fn orphan(&self, problem: &OrphanProblem) -> String {
        let uid = self.uid();
        let but = match problem {
            OrphanProblem::Cgroup => "volumes not yet removed.  Reducing cpu to minimum",
            OrphanProblem::Mounted => "volumes are not cleaned up",
            OrphanProblem::VolumePaths => "volume paths are still present on disk",
            OrphanProblem::SubPaths => "volume subpaths are still present on disk",
            OrphanProblem::Failed { error } => {
                let but = match error.errno() {
                    Some((_, errno @ crate::linux::Errno::NotDirectory)) => {
                        format!("error {errno} occurred when trying to remove the volumes dir")
                    }
                    Some((path, errno)) => {
                        format!(
                            "failed to rmdir() volume at path {}: {errno}",
                            self.speaker().path(path)
                        )
                    }
                    None => self.error(),
                };
                return format!("orphaned pod {uid:?} found, but {but}");
            }
        };
        format!("Orphaned pod {uid:?} found, but {but}")
    }

    fn unschedulable(&self) -> String {
        let Detail::Unschedulable {
            nodes,
            tainted,
            unselected,
            full,
            unbound,
        } = self.record.detail
        else {
            return String::new();
        };
        let counts = [
            (tainted, "had untolerated taints or were unschedulable"),
            (unselected, "didn't match Pod's node affinity/selector"),
            (full, "exceed max volume count"),
        ];
        let reasons = counts.iter().filter(|(count, _)| *count > 0);
        let mut reasons: Vec<_> = reasons
            .map(|(count, why)| format!("{count} node(s) {why}"))
            .collect();
        if unbound {
            reasons.push("pod has a PersistentVolumeClaim that is missing or unbound".into());
        }
        format!("0/{nodes} nodes are available: {}", reasons.join(", "))
    }

    fn speaker(&self) -> Speaker<'_> {
        Speaker {
            catalog: self.catalog,
            wording: self.wording,
            pod: self.record.subject.pod,
        }
    }

    fn error(&self) -> String {
        self.record.error_text(self.catalog).unwrap_or_default()
    }

    fn belief(&self) -> &'static str {
        if self.record.detail == (Detail::Believed { uncertain: true }) {
            ", as uncertain"
        } else {
            ""
        }
    }

    fn path(&self) -> String {
        match &self.record.detail {
            Detail::Path { path } => self.speaker().path(path),
            _ => String::new(),
        }
    }

    fn name(&self) -> &str {
        match self.record.detail {
            Detail::Named { name }
            | Detail::Container { name }
            | Detail::ContainerFailed { name, .. }
            | Detail::Exited { name, .. } => self.catalog.text(name),
            _ => "",
        }
    }

    fn node(&self) -> &str {
        self.record
            .subject
            .node
            .map_or("", |node| self.catalog.node_name(node))
    }

    fn volume_name(&self) -> &str {
        self.record
            .subject
            .volume
            .map_or("", |volume| self.catalog.text(volume.name))
    }

    fn pod(&self) -> &str {
        self.record
            .subject
            .pod
            .map_or("", |pod| self.catalog.pod_name(pod))
    }

    fn uid(&self) -> &str {
        self.record
            .subject
            .pod
            .map_or("", |pod| self.catalog.text(self.catalog.pods[pod].uid))
    }

    fn namespace(&self) -> &str {
        self.record.subject.pod.map_or("", |pod| {
            self.catalog.text(self.catalog.pods[pod].namespace)
        })
    }

    fn full_pod(&self) -> String {
        format!("{}_{}({})", self.pod(), self.namespace(), self.uid())
    }
}
