//! Where the threads of a finding's story end, besides the record that its check names.
//!
//! Much harm comes of something that did not happen, and no record leads to that. So each kind of
//! finding asks what should have acted, and takes the record of what stopped it.

use super::culprits::{behind, faults, foreign_maker, host_steps};
use super::forgetting::{final_error, forgotten, lost_by_controller, lost_by_restart};
use super::past::{Past, trouble};
use crate::analysis::checks::Finding;
use crate::analysis::explain::mounts::Mounts;
use crate::engine::Time;
use crate::ids::{Name, NodeId, Pair, PodId, RecordId};
use crate::linux::MountId;
use crate::model::kubelet::{Activity, Worker};
use crate::model::record::{
    Call, CallKind, Damage, Detail, Failure, FindingKind, Outcome, Record, Source, VolumeRef, What,
};
use crate::model::settings::ServedBy;

pub fn of(past: Past, finding: &Finding) -> Vec<RecordId> {
    let Some(node) = finding.subject.node else {
        return Vec::new();
    };
    let mut leads = Vec::new();
    if let Some(pod) = finding.subject.pod {
        leads.extend(of_pod(past, finding, node, pod));
    }
    if let Some(volume) = finding.subject.volume.and_then(|volume| volume.id) {
        leads.extend(of_volume(past, finding, Pair { volume, node }));
    }
    if let (FindingKind::LeakedMount, Some(mount)) = (finding.kind, finding.mount) {
        leads.extend(left_mount(past, node, mount));
    }
    leads
}

fn of_pod(past: Past, finding: &Finding, node: NodeId, pod: PodId) -> Vec<RecordId> {
    match finding.kind {
        FindingKind::StuckStarting => starting(past, node, pod),
        FindingKind::StuckTerminating => terminating(past, node, pod),
        FindingKind::OrphanedDirectory => left_directory(past, node, pod),
        FindingKind::LeakedMount | FindingKind::DataDeleted => {
            let mut leads = lost_by_restart(past, node, pod, finding.subject.volume);
            leads.extend(past.last_of_pod(node, pod, What::PodDeleted));
            leads.extend(host_steps_on(past, node, pod, finding.subject.volume));
            leads
        }
        FindingKind::MountLostUnderContainer => torn_down(past, finding, node, pod),
        FindingKind::WrongBackingStore => host_steps_on(past, node, pod, finding.subject.volume),
        FindingKind::RetryLoop
        | FindingKind::LeakedAttachment
        | FindingKind::DetachedWhileMounted
        | FindingKind::TwoWriters => Vec::new(),
    }
}

fn of_volume(past: Past, finding: &Finding, pair: Pair) -> Vec<RecordId> {
    let last = finding.cause.and_then(|cause| past.history.get(cause));
    match finding.kind {
        FindingKind::RetryLoop => match last.and_then(Record::error).map(|error| error.root()) {
            Some(Failure::NotAttached) => attach(past, pair),
            Some(Failure::NotReportedInUse) => unreported(past, pair.node),
            _ => Vec::new(),
        },
        FindingKind::LeakedMount => {
            let mut leads = forgotten(past, pair);
            if finding.subject.pod.is_none() {
                leads.extend(past.last_of_pair(pair, What::VolumeUnwanted));
            }
            leads
        }
        FindingKind::LeakedAttachment => [holder(past, pair), forgotten(past, pair)].concat(),
        FindingKind::DetachedWhileMounted => detached(past, pair),
        FindingKind::MountLostUnderContainer
            if last
                .is_some_and(|last| matches!(last.what, What::DiskDetached | What::FenceNode)) =>
        {
            detached(past, pair)
        }
        FindingKind::TwoWriters => other_writer(past, pair),
        FindingKind::WrongBackingStore => wrong_store(past, pair),
        FindingKind::StuckStarting
        | FindingKind::StuckTerminating
        | FindingKind::OrphanedDirectory
        | FindingKind::MountLostUnderContainer
        | FindingKind::DataDeleted => Vec::new(),
    }
}

/// Why the kubelet itself took a volume from a running container: it no longer took it for wanted.
fn torn_down(past: Past, finding: &Finding, node: NodeId, pod: PodId) -> Vec<RecordId> {
    let last = finding.cause.and_then(|cause| past.history.get(cause));
    if last.is_none_or(|last| last.source != Source::Kubelet) {
        return Vec::new();
    }
    [What::VolumeUnresolved, What::PodDeleted]
        .into_iter()
        .filter_map(|what| past.last_of_pod(node, pod, what))
        .collect()
}

fn starting(past: Past, node: NodeId, pod: PodId) -> Vec<RecordId> {
    let mut leads = past.silence(node);
    leads.extend(idle_kubelet(past, node));
    leads.extend(pod_troubles(past, node, pod));
    leads.extend(lasting_faults(
        past,
        &[Call::UpdatePodStatus, Call::PullImage],
        node,
    ));
    // A pod that once ran waits because something ended its containers.
    let api = &past.cluster.api;
    if api
        .history(pod)
        .is_some_and(|history| history.running.is_some())
    {
        let end = past.on(node).find(|record| match record.what {
            What::ContainerExited => record.subject.pod == Some(pod),
            what => what == What::PoweredOff,
        });
        leads.extend(end.map(|record| record.id));
    }
    for volume in api.pod(pod).into_iter().flat_map(|pod| api.volumes_of(pod)) {
        let pair = Pair { volume, node };
        let mount = past
            .of_pair(pair)
            .find(|record| record.what == What::MountVolume && record.subject.pod == Some(pod));
        if mount.is_none() {
            leads.extend(operation_trouble(past, pair, Source::Kubelet));
            leads.extend(attach(past, pair));
        }
    }
    leads
}

fn terminating(past: Past, node: NodeId, pod: PodId) -> Vec<RecordId> {
    let mut leads = past.silence(node);
    leads.extend(past.last_of_pod(node, pod, What::PodDeleted));
    leads.extend(idle_kubelet(past, node));
    leads.extend(pod_troubles(past, node, pod));
    leads.extend(lasting_faults(
        past,
        &[Call::UpdatePodStatus, Call::DeletePod],
        node,
    ));
    leads.extend(host_steps_on(past, node, pod, None));
    let worker = past
        .cluster
        .kubelet(node)
        .and_then(|kubelet| kubelet.workers().get(pod));
    if let Some(Activity::Stopping(attempt)) = worker.map(Worker::activity) {
        leads.push(attempt.started);
    }
    let api = &past.cluster.api;
    for volume in api.pod(pod).into_iter().flat_map(|pod| api.volumes_of(pod)) {
        let pair = Pair { volume, node };
        if final_error(past, pair).is_some_and(|error| error.subject.pod == Some(pod)) {
            leads.extend(forgotten(past, pair));
        }
    }
    leads
}

/// For each of a pod's volumes, and for its containers, the last attempt unless that succeeded.
fn pod_troubles(past: Past, node: NodeId, pod: PodId) -> Vec<RecordId> {
    let is_own =
        |record: &&Record| record.subject.pod == Some(pod) && record.source == Source::Kubelet;
    let is_work =
        |record: &&Record| record.what.is_operation() || record.what == What::StartContainer;
    let name = |record: &Record| record.subject.volume.map(|volume| volume.name);
    let attempts: Vec<_> = past.on(node).filter(is_own).filter(is_work).collect();
    let mut volumes: Vec<_> = attempts.iter().map(|record| name(record)).collect();
    volumes.sort_unstable();
    volumes.dedup();
    let last = |volume| {
        trouble(
            attempts
                .iter()
                .copied()
                .filter(|record| name(record) == volume),
        )
    };
    volumes
        .into_iter()
        .filter_map(last)
        .flat_map(|record| with_work(past, record))
        .collect()
}

/// The last operation of a component on a volume, unless that succeeded.
fn operation_trouble(past: Past, pair: Pair, source: Source) -> Vec<RecordId> {
    let operations = past
        .of_pair(pair)
        .filter(|record| record.source == source && record.what.is_operation());
    trouble(operations)
        .map(|record| with_work(past, record))
        .unwrap_or_default()
}

/// An attempt's record, and if it has not ended, the call that it waits for.
fn with_work(past: Past, attempt: &Record) -> Vec<RecordId> {
    let mut leads = vec![attempt.id];
    if attempt.outcome == Some(Outcome::Started) {
        let work = past
            .on(attempt.subject.node)
            .find(|record| record.cause == Some(attempt.id));
        leads.extend(work.map(|record| record.id));
    }
    leads
}

/// Why a kubelet does not see a volume attached.
fn attach(past: Past, pair: Pair) -> Vec<RecordId> {
    let (cluster, node) = (past.cluster, pair.node);
    let volume = &cluster.env.volumes[pair.volume];
    if !volume.is_attachable() {
        return Vec::new();
    }
    let object = cluster.api.node(node);
    let mut leads = past.silence(node);
    if object.is_some_and(|node| node.reports_attached(pair.volume)) {
        leads.extend(unreported(past, node));
        return leads;
    }
    leads.extend(operation_trouble(past, pair, Source::Controller));
    leads.extend(past.outage(Source::Controller, None));
    leads.extend(lasting_faults(past, &[Call::PatchNodeStatus], node));
    if cluster.storage.is_attached(pair) {
        leads.extend(past.culprit(&Damage::Listing(pair)));
        leads.extend(past.last(node, What::NodeDeleted));
        return leads;
    }
    let conflict = past
        .of_pair(pair)
        .find(|record| matches!(record.detail, Detail::MultiAttach { .. }));
    if conflict.is_some() || volume.is_single_node() {
        leads.extend(conflict.map(|record| record.id));
        let holders = cluster.storage.links().of_volume(pair.volume);
        leads.extend(holders.flat_map(|(node, _)| holder(past, Pair { node, ..pair })));
    }
    leads
}

fn unreported(past: Past, node: NodeId) -> Vec<RecordId> {
    let mut leads = past.silence(node);
    leads.extend(lasting_faults(past, &[Call::UpdateNodeStatus], node));
    leads
}

/// Why a node keeps a volume: a pod there still wants it, or someone fails to let go.
pub fn holder(past: Past, pair: Pair) -> Vec<RecordId> {
    let wish = past
        .of_pair(pair)
        .find(|record| matches!(record.what, What::VolumeWanted | What::VolumeUnwanted));
    let mut leads = past.silence(pair.node);
    leads.extend(wish.map(|record| record.id));
    let api = &past.cluster.api;
    for pod in api.pods_on(pair.node) {
        if pod.deletion.is_some() && api.volumes_of(pod).any(|volume| volume == pair.volume) {
            leads.extend(terminating(past, pair.node, pod.id));
        }
    }
    if !past.cluster.is_wanted(pair) {
        leads.extend(idle_kubelet(past, pair.node));
        leads.extend(operation_trouble(past, pair, Source::Kubelet));
        leads.extend(operation_trouble(past, pair, Source::Controller));
        leads.extend(past.outage(Source::Controller, None));
        leads.extend(past.culprit(&Damage::Attachment(pair)));
        leads.extend(lasting_faults(
            past,
            &[Call::UpdateNodeStatus, Call::PatchNodeStatus],
            pair.node,
        ));
        leads.extend(lost_by_controller(past, pair));
    }
    leads
}

/// Why a disk left while it was mounted.
fn detached(past: Past, pair: Pair) -> Vec<RecordId> {
    let detach = past.of_pair(pair).find(|record| {
        record.what == What::DetachVolume && record.outcome == Some(Outcome::Started)
    });
    let mut leads = forgotten(past, pair);
    if let Some(forced) = detach.filter(|detach| detach.forced) {
        leads.push(forced.id);
        leads.extend(past.at(forced.at).silence(pair.node));
        leads.extend(idle_kubelet(past, pair.node));
        leads.extend(operation_trouble(past, pair, Source::Kubelet));
    } else {
        let mut mounts = Mounts::new(past.cluster, pair.node).of_volume(pair.volume);
        leads.extend(mounts.find_map(|mount| foreign_maker(past, pair.node, mount)));
        // A kubelet that mounts while the controller detaches has acted on a stale view, or the controller has.
        let since = detach.map_or(past.now, |detach| detach.at);
        leads.extend(past.culprits(since..=past.now, |damage| match damage {
            Damage::Call(call, node, _) => {
                call.kind() == CallKind::Watch && node.is_none_or(|node| node == pair.node)
            }
            _ => false,
        }));
    }
    leads
}

/// Why the node that wrote first still does.
fn other_writer(past: Past, pair: Pair) -> Vec<RecordId> {
    let machines = &past.cluster.machines;
    let mounted = |node| {
        let mut records = past.of_pair(Pair { node, ..pair });
        let mount = records.find(|record| {
            record.what == What::MountVolume && record.outcome == Some(Outcome::Ok)
        })?;
        Some((mount.id, node))
    };
    let others = machines.ids().filter(|&node| node != pair.node);
    let Some((mount, node)) = others.filter_map(mounted).max() else {
        return Vec::new();
    };
    let other = Pair { node, ..pair };
    let mut leads = vec![mount];
    leads.extend(past.silence(node));
    leads.extend(operation_trouble(past, other, Source::Kubelet));
    if let Some(detach) = past
        .last_of_pair(other, What::DiskDetached)
        .filter(|&detach| detach > mount)
    {
        leads.push(detach);
        leads.extend(detached(past, other));
    }
    leads
}

/// What took a volume's filesystem away while the kubelet believed it staged.
fn wrong_store(past: Past, pair: Pair) -> Vec<RecordId> {
    let (env, machine) = (&past.cluster.env, &past.cluster.machines[pair.node]);
    let mut leads = forgotten(past, pair);
    leads.extend(past.last(pair.node, What::PoweredOff));
    leads.extend(past.last_of_pair(pair, What::MountDeviceSkipped));
    leads.extend(past.last_of_pair(pair, What::DiskDetached));
    leads.extend(past.culprit(&machine.server(env, pair.volume)));
    if env.volumes[pair.volume].storage.served_by == ServedBy::Plugin {
        leads.extend(past.culprit_since(&Damage::Plugin(pair.node), Time::START));
    }
    leads
}

fn left_directory(past: Past, node: NodeId, pod: PodId) -> Vec<RecordId> {
    let mut leads = idle_kubelet(past, node);
    leads.extend(past.last_of_pod(node, pod, What::OrphanedPod));
    leads.extend(past.last_of_pod(node, pod, What::PodDeleted));
    leads.extend(pod_troubles(past, node, pod));
    leads.extend(lost_by_restart(past, node, pod, None));
    leads.extend(host_steps_on(past, node, pod, None));
    leads
}

fn left_mount(past: Past, node: NodeId, mount: MountId) -> Vec<RecordId> {
    let machine = &past.cluster.machines[node];
    let mut leads = Vec::from_iter(foreign_maker(past, node, mount));
    leads.extend(idle_kubelet(past, node));
    if let Some(path) = machine.linux.mount_path(mount) {
        leads.extend(host_steps(past, node, &path));
    }
    leads
}

/// The `host` steps that worked on the directory of a pod's volume, or anywhere in the pod's.
fn host_steps_on(past: Past, node: NodeId, pod: PodId, volume: Option<VolumeRef>) -> Vec<RecordId> {
    let uid = past.cluster.env.catalog.pods[pod].uid;
    let mut directory = past.cluster.machines[node]
        .root_dir
        .join_all(&[Name::PODS, uid]);
    if let Some(volume) = volume {
        directory = directory.join_all(&[Name::VOLUMES, volume.plugin.directory(), volume.name]);
    }
    host_steps(past, node, &directory)
}

/// What keeps a kubelet from any work: it is down, or one of its loops hangs.
fn idle_kubelet(past: Past, node: NodeId) -> Vec<RecordId> {
    let mut leads = Vec::from_iter(past.outage(Source::Kubelet, Some(node)));
    leads.extend(past.culprit(&Damage::Partition(node)));
    let hang = past.on(node).find(|record| {
        record.what == What::Blocked
            && record.subject.pod.is_none()
            && record.subject.volume.is_none()
    });
    if let Some(hang) = hang {
        let still_hung = past.culprits(
            past.now..=past.now,
            |damage| matches!(damage, Damage::Server(pair) if pair.node == node),
        );
        if behind(past, hang)
            .iter()
            .any(|step| still_hung.contains(step))
        {
            leads.push(hang.id);
            leads.extend(
                swept_pod(past, hang)
                    .into_iter()
                    .flat_map(|pod| lost_by_restart(past, node, pod, None)),
            );
        }
    }
    leads
}

/// The pod in whose directory a loop hangs.
fn swept_pod(past: Past, hang: &Record) -> Option<PodId> {
    let Detail::Path { path } = &hang.detail else {
        return None;
    };
    path.iter()
        .find_map(|&name| past.cluster.api.find_uid(name))
}

/// The faults that have hit one of these requests within the time that a finding must last.
fn lasting_faults(past: Past, calls: &[Call], node: NodeId) -> Vec<RecordId> {
    let (elapsed, patience) = (past.now.elapsed(), past.cluster.settings.findings.patience);
    faults(
        past,
        calls,
        node,
        None,
        Time::START + (elapsed - patience.min(elapsed)),
    )
}
