//! The lines of a kubelet.

use std::collections::BTreeSet;

use super::{Entry, Writer, structured};
use crate::ids::{Name, Path, PodId};
use crate::model::record::{
    Detail, Failure, OrphanProblem, Outcome, Plugin, Reason, Stage, Syscall, VolumeRef, What,
};
use crate::model::settings::{AttachOwner, Containerized};
use crate::scenario::NodePlan;

pub fn entries(writer: Writer) -> Vec<Entry> {
    let record = writer.record;
    if record.what.is_operation() {
        let mut entries = pruning(writer);
        let is_managed = writer.settings.attach.owner != AttachOwner::PodSync;
        entries.extend(if is_managed {
            operation(writer)
        } else {
            unmanaged_operation(writer)
        });
        return entries;
    }
    match (record.what, record.outcome) {
        (What::WaitForAttachAndMount, Some(Outcome::Failed | Outcome::Timeout)) => {
            failed_sync(writer)
        }
        (What::Event, _) if writer.settings.attach.owner == AttachOwner::PodSync => {
            if record.reason == Some(Reason::FailedMount) {
                failed_sync(writer)
            } else {
                Vec::new()
            }
        }
        _ => state(writer).into_iter().collect(),
    }
}

fn operation(writer: Writer) -> Option<Entry> {
    let (record, volume) = (writer.record, writer.record.subject.volume?);
    // Calls that were migrated to structured logging quote their old message, and most add the pod.
    let migrated = |file, names_pod: bool| {
        let message = writer.message();
        let text = match record.subject.pod.filter(|_| names_pod) {
            _ if !writer.settings.messages.structured_kubelet => message,
            Some(_) => structured(&format!("{message} "), &[("pod", &writer.pod_key())]),
            None => structured(&format!("{message} "), &[]),
        };
        Entry::info(file, text)
    };
    let executor = if writer.settings.messages.unique_name {
        "operation_generator.go"
    } else {
        "operation_executor.go"
    };
    Some(match (record.outcome?, record.what, record.retry_after) {
        (Outcome::Started, what, _) => migrated("reconciler.go", what != What::UnmountVolume),
        (Outcome::Ok, What::VerifyControllerAttachedVolume, _) if !is_attached(writer, volume) => {
            return None;
        }
        (Outcome::Ok, what, _) if what.operation()?.is_success_structured => {
            migrated(executor, true)
        }
        (Outcome::Ok, ..) => Entry::info(executor, writer.message()),
        (_, what, Some(delay)) => {
            let is_per_pod =
                what == What::UnmountVolume || (what == What::MountVolume && !volume.shared);
            writer.backoff(delay, record.subject.pod.filter(|_| is_per_pod), None)
        }
        (_, _, None) => Entry::error("reconciler.go", writer.message()),
    })
}

/// The verification of a volume that needs no attach succeeds without a word.
fn is_attached(writer: Writer, volume: VolumeRef) -> bool {
    volume.id.is_some_and(|id| writer.catalog.attachable[id])
}

/// Without a volume manager only the teardown of an orphan has lines of its own.
fn unmanaged_operation(writer: Writer) -> Option<Entry> {
    let record = writer.record;
    let name = format!(
        "{}/{}",
        writer.uid(),
        writer.catalog.text(record.subject.volume?.name)
    );
    match (record.what, record.outcome?) {
        (What::UnmountVolume, Outcome::Started) => Some(Entry {
            severity: 'W',
            file: "kubelet.go",
            text: format!("Orphaned volume {name:?} found, tearing down volume"),
        }),
        (What::UnmountVolume, Outcome::Failed) => Some(Entry::error(
            "kubelet.go",
            format!("Could not tear down volume {name:?}: {}", writer.error()),
        )),
        _ => None,
    }
}

/// The old atomic writer logs a name that it cannot remove at each level on the way out.
fn pruning(writer: Writer) -> Vec<Entry> {
    let (record, catalog) = (writer.record, writer.catalog);
    let mut chain = record.error().into_iter().flat_map(|error| error.chain());
    let pruned = chain.find_map(|failure| {
        if let Failure::Prune { name, .. } = failure {
            Some(name)
        } else {
            None
        }
    });
    let Some((name, volume)) = pruned.zip(record.subject.volume) else {
        return Vec::new();
    };
    let name = name.display(&catalog.names).to_string();
    let (context, error) = (
        format!(
            "pod {} volume {}",
            writer.pod_key(),
            catalog.text(volume.name)
        ),
        writer.error(),
    );
    let plugin = match volume.plugin {
        Plugin::Secret => "secret.go",
        Plugin::Projected => "projected.go",
        Plugin::DownwardApi => "downwardapi.go",
        _ => "configmap.go",
    };
    let name = name.trim_start_matches('/');
    vec![
        Entry::error(
            "atomic_writer.go",
            format!("{context}: error pruning old user-visible path {name}: {error}"),
        ),
        Entry::error(
            "atomic_writer.go",
            format!("{context}: error removing old visible symlinks: {error}"),
        ),
        Entry::error(plugin, format!("Error writing payload to dir: {error}")),
    ]
}

fn failed_sync(writer: Writer) -> Vec<Entry> {
    let (error, messages) = (writer.error(), &writer.settings.messages);
    if messages.structured_kubelet {
        let (pod, uid) = (writer.pod_key(), writer.uid());
        let mounts = structured(
            "Unable to attach or mount volumes for pod; skipping pod",
            &[("err", &error), ("pod", &pod)],
        );
        let sync = structured(
            "Error syncing pod, skipping",
            &[("err", &error), ("pod", &pod), ("podUID", uid)],
        );
        // The first line went when a timeout stopped raising an event.
        let is_told = writer.settings.events.on_wait_timeout
            || writer.record.outcome == Some(Outcome::Failed);
        let mounts = is_told.then(|| Entry::error("kubelet.go", mounts));
        return mounts
            .into_iter()
            .chain([Entry::error("pod_workers.go", sync)])
            .collect();
    }
    let pod = writer.full_pod();
    let verb = if writer.message().starts_with("Unable to attach") {
        "attach or mount"
    } else {
        "mount"
    };
    let name = if messages.unique_name {
        format!(" ({pod:?})")
    } else {
        String::new()
    };
    vec![
        Entry::error(
            "kubelet.go",
            format!("Unable to {verb} volumes for pod {pod:?}: {error}; skipping pod"),
        ),
        Entry::error(
            "pod_workers.go",
            format!(
                "Error syncing pod {}{name}, skipping: {error}",
                writer.uid()
            ),
        ),
    ]
}

fn state(writer: Writer) -> Option<Entry> {
    let (record, is_structured) = (writer.record, writer.settings.messages.structured_kubelet);
    let about_pod = |file, message: &str| {
        let plain = || format!("{message} {:?}", writer.full_pod());
        Entry::info(
            file,
            if is_structured {
                structured(message, &[("pod", &writer.pod_key())])
            } else {
                plain()
            },
        )
    };
    let about_orphan = |message| {
        Entry::info(
            "kubelet_volumes.go",
            structured(message, &[("podUID", writer.uid())]),
        )
    };
    Some(match (record.what, &record.detail) {
        (What::PodSeen, _) if is_structured => Entry::info(
            "kubelet.go",
            format!(
                "\"SyncLoop ADD\" source=\"api\" pods=[{:?}]",
                writer.pod_key()
            ),
        ),
        (What::PodSeen, _) => Entry::info(
            "kubelet.go",
            format!("SyncLoop (ADD, \"api\"): {:?}", writer.full_pod()),
        ),
        (What::WaitForAttachAndMount, _) => about_pod("volume_manager.go", &writer.message()),
        (What::WaitForUnmount, _) if record.error().is_none() => {
            about_pod("volume_manager.go", &writer.message())
        }
        (What::DeviceMounted | What::VolumeForgotten, _) => {
            let file = if record.what == What::DeviceMounted {
                "operation_generator.go"
            } else {
                "reconciler.go"
            };
            Entry::info(
                file,
                if is_structured {
                    structured(&writer.message(), &[])
                } else {
                    writer.message()
                },
            )
        }
        (What::DeletionHeld, _) if is_structured => about_pod(
            "kubelet.go",
            "Pod is terminated, but some volumes have not been cleaned up",
        ),
        (What::DeletionHeld, _) => Entry::info("kubelet_pods.go", writer.message()),
        (What::PodDirectoryRemoved, _) if is_structured => {
            about_orphan("Orphaned pod found, removing")
        }
        (
            _,
            Detail::Orphan {
                problem: OrphanProblem::Mounted,
            },
        ) if is_structured => about_orphan("Orphaned pod found, but volumes are not cleaned up"),
        (
            _,
            Detail::Orphan {
                problem: OrphanProblem::Cgroup,
            },
        ) if is_structured => Entry {
            file: "kubelet_pods.go",
            ..about_orphan(
                "Orphaned pod found, but volumes not yet removed.  Reducing cpu to minimum",
            )
        },
        (
            _,
            Detail::Orphan {
                problem: OrphanProblem::Cgroup,
            },
        ) => Entry::info("kubelet_pods.go", writer.message()),
        (What::PodDirectoryRemoved, _)
        | (
            _,
            Detail::Orphan {
                problem: OrphanProblem::Mounted,
            },
        ) => Entry::info("kubelet_volumes.go", writer.message()),
        (What::OrphanedPod, _) if is_structured => {
            const SUMMARY: &str = "There were many similar errors. Turn up verbosity to see them.";
            Entry::error(
                "kubelet_volumes.go",
                structured(SUMMARY, &[("err", &writer.message())]),
            )
        }
        (What::OrphanedPod, _) => Entry::error("kubelet_volumes.go", writer.message()),
        _ => return None,
    })
}

/// The lines of a teardown that wraps emptyDir's, which come before the operation's last line.
///
/// Records do not carry the answer of `findmnt`, so it is printed only where they prove that the
/// directory was no mount point: it was renamed, or an earlier attempt had got past the unmount.
pub fn teardown(
    writer: Writer,
    node: &NodePlan,
    unmounted: &mut BTreeSet<(PodId, Name)>,
) -> Vec<Entry> {
    let (record, catalog) = (writer.record, writer.catalog);
    let Some((pod, volume)) = record.subject.pod.zip(record.subject.volume) else {
        return Vec::new();
    };
    let was_unmounted = record.what.is_operation()
        && record.outcome != Some(Outcome::Started)
        && unmounted.remove(&(pod, volume.name));
    let was_reached = record.outcome == Some(Outcome::Ok)
        || matches!(
            record.detail,
            Detail::Failed {
                stage: Stage::TearDown,
                ..
            }
        );
    if record.what != What::UnmountVolume || !was_reached || !volume.plugin.is_projection() {
        return Vec::new();
    }
    let failure = record.error().map(|error| error.root());
    let is_rename = matches!(failure, Some(Failure::Rename { .. }));
    if is_rename
        || matches!(
            failure,
            Some(Failure::Syscall {
                call: Syscall::Remove,
                ..
            })
        )
    {
        unmounted.insert((pod, volume.name));
    }
    let below = [
        Name::PODS,
        catalog.pods[pod].uid,
        Name::VOLUMES,
        volume.plugin.directory(),
        volume.name,
    ];
    let directory = node.root_dir.join_all(&below);
    let (path, name) = (directory.display(&catalog.names), catalog.text(volume.name));
    let mut entries = vec![Entry::info(
        "util.go",
        format!(
            "Tearing down volume {name} for pod {} at {path}",
            writer.uid()
        ),
    )];
    if node.settings.kubelet.containerized == Containerized::No {
        return entries;
    }
    let nsenter = |text| Entry::info("nsenter_mount.go", text);
    entries.push(Entry::info(
        "empty_dir_linux.go",
        format!("Determining mount medium of {path}"),
    ));
    entries.push(nsenter(format!(
        "findmnt command: nsenter [--mount=/rootfs/proc/1/ns/mnt -- /bin/findmnt -o target,fstype --noheadings \
         --first-only --target {path}]"
    )));
    let answer = match &*node.settings.kubelet.findmnt_answer {
        "" => {
            enclosing_mount(node, &directory).map(|point| point.display(&catalog.names).to_string())
        }
        answer => Some(answer.to_owned()),
    };
    if let Some(answer) = answer.filter(|_| is_rename || was_unmounted) {
        entries.push(nsenter(format!(
            "IsLikelyNotMountPoint findmnt output for path {path}: {answer}:"
        )));
        entries.push(nsenter(format!(
            "IsLikelyNotMountPoint: {path} is not a mount point"
        )));
    }
    entries
}

/// None behind a symlink, where the answer depends on what is mounted at the link's target.
fn enclosing_mount(node: &NodePlan, path: &Path) -> Option<Path> {
    let points = node
        .binds
        .iter()
        .map(|(point, _)| point)
        .filter(|point| path.starts_with(point));
    let is_direct = node
        .symlinks
        .iter()
        .all(|(link, _)| !path.starts_with(link));
    is_direct.then(|| {
        points
            .max_by_key(|point| point.len())
            .cloned()
            .unwrap_or_default()
    })
}

impl Writer<'_> {
    fn error(self) -> String {
        self.record.error_text(self.catalog).unwrap_or_default()
    }

    fn pod_names(&self) -> [&str; 3] {
        let label = self.record.subject.pod.map(|pod| self.catalog.pods[pod]);
        label.map_or([""; 3], |pod| {
            [pod.name, pod.namespace, pod.uid].map(|name| self.catalog.text(name))
        })
    }

    fn uid(&self) -> &str {
        self.pod_names()[2]
    }

    fn pod_key(self) -> String {
        let [name, namespace, _] = self.pod_names();
        format!("{namespace}/{name}")
    }

    fn full_pod(self) -> String {
        let [name, namespace, uid] = self.pod_names();
        format!("{name}_{namespace}({uid})")
    }
}
