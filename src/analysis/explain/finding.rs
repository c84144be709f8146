//! Why a finding came about: its chain of records, and then the truth below them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::causes::{self, Cause, Past, Weight};
use super::history::History;
use super::mounts::Mounts;
use super::words::{self, time};
use crate::analysis::checks::Finding;
use crate::ids::{NodeId, Pair, VolumeId};
use crate::model::cluster::Cluster;
use crate::model::record::{
    Catalog, Damage, Detail, Failure, FindingKind, Outcome, Plugin, Record, Source, What,
};
use crate::model::settings::{AttachOwner, ReconstructionMode};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// The records that led to it, oldest first.
    pub causes: Vec<Cause>,
    /// Whether the chain goes further back than this.
    pub is_cut: bool,
    /// What no record says: sentences about the mounts, the disks and the settings.
    pub facts: Vec<String>,
}

impl Explanation {
    pub fn new(cluster: &Cluster, history: &History, finding: &Finding) -> Self {
        let catalog = &cluster.env.catalog;
        let (causes, is_cut) = causes::of(cluster, history, finding);
        let last = finding.cause.and_then(|cause| history.get(cause));
        let case = finding.subject.node.map(|node| Case {
            cluster,
            catalog,
            history,
            finding,
            node,
        });
        Self {
            causes,
            is_cut,
            facts: case.map(|case| case.facts(last)).unwrap_or_default(),
        }
    }

    /// The causes for a short account, in their order: every step, and the `room` weightiest of the rest.
    pub fn main_causes(&self, room: usize) -> Vec<&Cause> {
        let last = self.causes.last();
        let mut causes: Vec<_> = self
            .causes
            .iter()
            .filter(|&cause| !cause.is_minor() || Some(cause) == last)
            .collect();
        let steps = causes
            .iter()
            .filter(|cause| cause.weight == Weight::Step)
            .count();
        causes.sort_by_key(|cause| Reverse((cause.weight, cause.record)));
        causes.truncate(steps + room);
        causes.sort_by_key(|cause| cause.record);
        causes
    }
}

#[derive(Clone, Copy)]
struct Case<'a> {
    cluster: &'a Cluster,
    catalog: &'a Catalog,
    history: &'a History,
    finding: &'a Finding,
    node: NodeId,
}

impl<'a> Case<'a> {
    fn facts(self, last: Option<&Record>) -> Vec<String> {
        let (mounts, mut facts) = (Mounts::new(self.cluster, self.node), Vec::new());
        match self.finding.kind {
            FindingKind::StuckStarting | FindingKind::StuckTerminating | FindingKind::RetryLoop => {
                facts.extend(last.into_iter().flat_map(|record| self.obstacle(record)));
                facts.extend(self.hang());
                if self.finding.kind == FindingKind::StuckStarting
                    || last.is_some_and(is_refused_attach)
                {
                    facts.extend(self.wanted_volumes().into_iter().filter_map(|volume| {
                        self.holder(volume).or_else(|| self.unlisted(volume))
                    }));
                }
                facts.extend(
                    self.silence(self.node)
                        .map(|why| format!("No kubelet can act on it: {why}.")),
                );
            }
            FindingKind::OrphanedDirectory => {
                let sweep = self
                    .latest(|record| record.what == What::OrphanedPod && self.is_about_pod(record));
                facts.extend(sweep.map(|own| {
                    format!("The sweep gives up. {}.", words::brief(own, self.catalog))
                }));
                facts.extend(sweep.into_iter().flat_map(|record| self.obstacle(record)));
                facts.extend(
                    self.silence(self.node)
                        .map(|why| format!("No sweep runs: {why}.")),
                );
                facts.extend(self.turning_points());
            }
            FindingKind::LeakedMount => {
                facts.extend(
                    self.finding
                        .mount
                        .map(|mount| format!("What is left is {}.", mounts.describe(mount))),
                );
                facts.extend(self.turning_points());
            }
            FindingKind::LeakedAttachment => {
                facts.extend(
                    self.silence(self.node)
                        .map(|why| format!("No kubelet lets go of it: {why}.")),
                );
                facts.extend(match self.cluster.machines[self.node].settings.attach.owner {
                    AttachOwner::Controller => self.controller_restart(),
                    _ => Some("Only this node's kubelet detaches (attach.owner), and it finds a disk only through a pod's mount of it.".to_owned()),
                });
                facts.extend(self.turning_points());
            }
            FindingKind::DetachedWhileMounted => {
                facts.extend(self.forced_detach().or_else(|| self.unforced_detach()));
                let left = self
                    .volume()
                    .and_then(|volume| mounts.of_volume(volume).next());
                facts.extend(left.map(|mount| {
                    format!("At the end the node still has {}.", mounts.describe(mount))
                }));
                facts.extend(self.turning_points());
            }
            _ => {
                facts.extend(self.forced_detach());
                facts.extend(self.open_door());
                facts.extend(self.turning_points());
            }
        }
        // A pod may list one claim twice.
        let mut said = BTreeSet::new();
        facts.retain(|fact| said.insert(fact.clone()));
        facts
    }

    /// What stands behind a record's error.
    fn obstacle(self, record: &Record) -> Vec<String> {
        let (Some(error), Some(node)) = (words::error_of(record), record.subject.node) else {
            return Vec::new();
        };
        if let Failure::NoDevice { volume } = *error.root() {
            return self.phantom(Pair { volume, node }).into_iter().collect();
        }
        let mounts = Mounts::new(self.cluster, node);
        let blockers = mounts.blockers(error, record.subject.volume.and_then(|volume| volume.id));
        blockers
            .map(|blockers| mounts.facts(error, &blockers))
            .unwrap_or_default()
    }

    /// A disk that the Node lists, and that is not there.
    fn phantom(self, pair: Pair) -> Option<String> {
        let is_listed = self
            .cluster
            .api
            .node(pair.node)?
            .reports_attached(pair.volume);
        let left = self.latest(|record| {
            record.what == What::DiskDetached
                && record.subject == self.cluster.env.pair_subject(pair)
        });
        (is_listed && !self.cluster.storage.is_attached(pair)).then(|| {
            format!(
                "Disk {} is not attached to {}{}, yet volumesAttached lists it, so nobody attaches it.",
                self.catalog.volume_name(pair.volume),
                self.catalog.node_name(pair.node),
                left.map(|record| format!(", which it left at {}", time(record.at))).unwrap_or_default()
            )
        })
    }

    /// A disk that is there, and that a step has struck from the Node's status.
    fn unlisted(self, volume: VolumeId) -> Option<String> {
        let pair = Pair {
            volume,
            node: self.node,
        };
        let step = self
            .history
            .get(self.past().culprit(&Damage::Listing(pair))?)?;
        let is_listed = self.cluster.api.node(self.node)?.reports_attached(volume);
        (self.cluster.storage.is_attached(pair) && !is_listed).then(|| format!(
            "Disk {} is attached to {}, but volumesAttached has not listed it since {}, so the kubelet does not mount it.",
            self.catalog.volume_name(volume), self.catalog.node_name(self.node), time(step.at)))
    }

    /// The kubelet's belief after a final error, where a call had mounted the volume after all.
    fn final_error(self) -> Option<String> {
        let pair = Pair {
            volume: self.volume()?,
            node: self.node,
        };
        let failure = causes::final_error(self.past(), pair)?;
        Some(format!(
            "At {} MountVolume failed with a final error, from which the kubelet concluded that nothing was mounted.",
            time(failure.at)
        ))
    }

    fn past(self) -> Past<'a> {
        Past::of(self.cluster, self.history, self.finding)
    }

    fn hang(self) -> Option<String> {
        let hang = self.cluster.kubelet(self.node)?.hang()?;
        Some(format!(
            "Since {} housekeeping has hung on {}. It runs in the loop that serves every pod of the node.",
            time(hang.since),
            hang.error.errno()?.0.display(&self.catalog.names)
        ))
    }

    fn wanted_volumes(self) -> Vec<VolumeId> {
        let api = &self.cluster.api;
        match (
            self.volume(),
            self.finding.subject.pod.and_then(|pod| api.pod(pod)),
        ) {
            (None, Some(pod)) => api.volumes_of(pod).collect(),
            (volume, _) => volume.into_iter().collect(),
        }
    }

    /// The other node that has a disk which only one can have, and why it keeps it.
    fn holder(self, volume: VolumeId) -> Option<String> {
        let Cluster {
            env, api, storage, ..
        } = self.cluster;
        let is_elsewhere = env.volumes[volume].is_single_node()
            && !storage.is_attached(Pair {
                volume,
                node: self.node,
            });
        let (node, link) = storage
            .links()
            .of_volume(volume)
            .next()
            .filter(|_| is_elsewhere)?;
        let user = api
            .pods_on(node)
            .find(|pod| api.volumes_of(pod).any(|own| own == volume));
        let user = match user {
            Some(pod) => format!(
                "where pod {} is {}",
                self.catalog.pod_name(pod.id),
                pod.status_word()
            ),
            None if self.cluster.machines[node].has_mounted(env, volume) => {
                "which still has it mounted".to_owned()
            }
            None => "where no pod has it".to_owned(),
        };
        let owner = match self.cluster.machines[node].settings.attach.owner {
            AttachOwner::Controller => "",
            _ => {
                " Only that node's kubelet can detach it (attach.owner), and only once its pods are gone."
            }
        };
        Some(format!(
            "Disk {} has been attached to {} since {}, {user}{}.{owner}",
            self.catalog.volume_name(volume),
            self.catalog.node_name(node),
            time(link.since),
            self.silence(node)
                .map(|why| format!("; {why}"))
                .unwrap_or_default()
        ))
    }

    /// Why a node's kubelet is not heard, if it is not.
    fn silence(self, node: NodeId) -> Option<String> {
        let name = self.catalog.node_name(node);
        let since = |what, source| {
            let mut records = self.history.records().iter().rev();
            let record = records
                .find(|own| (own.what, own.source, own.subject.node) == (what, source, Some(node)));
            record
                .map(|record| format!(" since {}", time(record.at)))
                .unwrap_or_default()
        };
        if !self.cluster.machines[node].is_powered() {
            Some(format!(
                "{name} has been powered off{}",
                since(What::PoweredOff, Source::Node)
            ))
        } else if self.cluster.kubelet(node).is_none() {
            Some(format!(
                "the kubelet on {name} has been stopped{}",
                since(What::ProcessStopped, Source::Kubelet)
            ))
        } else {
            let is_cut = !self
                .cluster
                .api
                .is_reachable(crate::model::env::Process::Kubelet(node));
            is_cut.then(|| format!("{name} is cut off from the API server"))
        }
    }

    fn forced_detach(self) -> Option<String> {
        let is_anywhere = self.finding.kind == FindingKind::TwoWriters;
        let detach = self.before(|record| {
            (record.what, record.outcome) == (What::DetachVolume, Some(Outcome::Started))
                && self.is_about_volume(record)
                && (is_anywhere || record.subject.node == Some(self.node))
        });
        let forced = detach.filter(|detach| detach.forced)?;
        Some(format!(
            "The controller forced the detach of {} at {}, which tells that node's kubelet nothing and unmounts nothing.",
            words::about(forced.subject, self.catalog),
            time(forced.at)
        ))
    }

    fn unforced_detach(self) -> Option<String> {
        let volume = self.volume()?;
        let dropped = self.before(|record| {
            (record.source, record.subject.node, record.outcome)
                == (Source::Kubelet, Some(self.node), Some(Outcome::Ok))
                && matches!(&record.detail, Detail::NodeStatus { removed, .. } if removed.contains(&volume))
        })?;
        Some(format!(
            "The kubelet dropped {} from volumesInUse at {}, so a detach needed no force.",
            self.catalog.volume_name(volume),
            time(dropped.at)
        ))
    }

    /// The property of the storage that lets two nodes write.
    fn open_door(self) -> Option<String> {
        if self.finding.kind != FindingKind::TwoWriters {
            return None;
        }
        let volume = &self.cluster.env.volumes[self.volume()?];
        let storage = &volume.storage;
        let why = match (
            volume.is_attachable(),
            storage.exclusive,
            storage.detach_cuts_access,
        ) {
            (false, ..) if volume.plugin() == Plugin::Csi && !volume.inline => {
                "needs no attach, so nothing keeps it to one node (storage.attachRequired is false)"
            }
            (false, ..) => "needs no attach, so nothing keeps it to one node",
            (_, _, false)
                if self
                    .before(|record| {
                        record.what == What::DiskDetached && self.is_about_volume(record)
                    })
                    .is_some() =>
            {
                "stays reachable from a node that it was detached from (storage.detachCutsAccess is false)"
            }
            (_, false, _) => "attaches to any number of nodes (storage.exclusive is false)",
            _ => return None,
        };
        Some(format!("This storage {why}."))
    }

    fn controller_restart(self) -> Option<String> {
        let controller = self.cluster.controller.as_ref()?;
        let is_forgotten = !controller.actual().volumes().contains(Pair {
            volume: self.volume()?,
            node: self.node,
        });
        let stop = self.latest(|record| {
            (record.what, record.source) == (What::ProcessStopped, Source::Controller)
        });
        let since = stop.map(|stop| {
            format!(
                " It was restarted at {}, and lost what it knew.",
                time(stop.at)
            )
        });
        is_forgotten.then(|| {
            format!(
                "The controller does not know of this attachment.{}",
                since.unwrap_or_default()
            )
        })
    }

    /// The moments at which the kubelet's belief about this volume parted from the truth.
    fn turning_points(self) -> Vec<String> {
        let is_its =
            |record: &Record| record.subject.node == Some(self.node) && self.is_about_it(record);
        let find =
            |test: &dyn Fn(&Record) -> bool| self.before(|record| is_its(record) && test(record));
        let at = |record: &Record| {
            format!(
                "At {}: {}.",
                time(record.at),
                words::brief(record, self.catalog)
            )
        };
        let rebuilt = find(&|record| {
            record.what == What::ReconstructVolume && record.outcome != Some(Outcome::Started)
        });
        let skipped = find(&|record| record.what == What::MountDeviceSkipped)
            .filter(|_| self.finding.kind == FindingKind::WrongBackingStore);
        let unseen = find(&|record| record.what == What::CallTookEffect);
        let failed = rebuilt.filter(|record| record.error().is_some());
        self.restart(rebuilt)
            .into_iter()
            .chain([failed, unseen, skipped].into_iter().flatten().map(at))
            .chain(self.final_error())
            .collect()
    }

    /// A kubelet's restart after which it did not learn of the volume again.
    fn restart(self, rebuilt: Option<&Record>) -> Option<String> {
        let is_here = |record: &Record| {
            (record.source, record.subject.node) == (Source::Kubelet, Some(self.node))
        };
        let stop = self.before(|record| is_here(record) && record.what == What::ProcessStopped)?;
        let is_done = |record: &Record| {
            is_here(record)
                && self.is_about_it(record)
                && record.what.is_operation()
                && record.outcome == Some(Outcome::Ok)
        };
        let done = self.before(is_done).filter(|done| done.id < stop.id)?;
        let settings = &self.cluster.machines[self.node].settings.reconstruction;
        let afterwards = match rebuilt.filter(|record| record.id > stop.id) {
            _ if self.cluster.kubelet(self.node).is_none() => " It has not started again.",
            Some(record) if record.error().is_none() => return None,
            Some(_) => " The next one could not rebuild it.",
            None if settings.mode == ReconstructionMode::None => {
                " The next one rebuilds nothing (reconstruction.mode)."
            }
            None if done.what == What::UnmountVolume && !settings.scans_staging => {
                " The next one rebuilds only from pods' volume directories, and this volume had none left \
                 (reconstruction.scansStaging is false)."
            }
            None => " The next one did not rebuild it.",
        };
        let next = if done.what == What::UnmountVolume {
            "the rest of the teardown"
        } else {
            "any teardown"
        };
        Some(format!(
            "The kubelet stopped at {}, after {} succeeded at {} and before {next}.{afterwards}",
            time(stop.at),
            done.what.name(),
            time(done.at)
        ))
    }

    fn volume(self) -> Option<VolumeId> {
        self.finding.subject.volume?.id
    }

    fn is_about_it(self, record: &Record) -> bool {
        match self.finding.subject.volume {
            Some(volume) => {
                self.is_about_volume(record) && (volume.id.is_some() || self.is_about_pod(record))
            }
            None => self.is_about_pod(record),
        }
    }

    fn is_about_volume(self, record: &Record) -> bool {
        let both = record.subject.volume.zip(self.finding.subject.volume);
        both.is_some_and(|(one, other)| {
            one.name == other.name || (one.id.is_some() && one.id == other.id)
        })
    }

    fn is_about_pod(self, record: &Record) -> bool {
        record.subject.pod.is_some() && record.subject.pod == self.finding.subject.pod
    }

    /// The latest such record that can be a cause: harm is done at a moment, and a leak lasts.
    fn before(self, test: impl Fn(&Record) -> bool) -> Option<&'a Record> {
        self.latest(|record| {
            (!self.finding.kind.is_safety() || record.at <= self.finding.at) && test(record)
        })
    }

    fn latest(self, test: impl Fn(&Record) -> bool) -> Option<&'a Record> {
        self.history
            .records()
            .iter()
            .rev()
            .find(|record| test(record))
    }
}

fn is_refused_attach(record: &Record) -> bool {
    let root = record.error().map(|error| error.root());
    matches!(
        root,
        Some(Failure::AttachedElsewhere { .. } | Failure::ClientConnected { .. })
    )
}
