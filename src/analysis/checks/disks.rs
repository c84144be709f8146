//! Harm to disks: `DetachedWhileMounted`, `TwoWriters` and `DataDeleted`.

use super::Finding;
use crate::ids::{Pair, PairMap, PodId, RecordId};
use crate::model::cluster::Cluster;
use crate::model::record::FindingKind;

/// The nodes that have mounted each filesystem and may still have it.
#[derive(Clone, Default)]
pub struct Writers(PairMap<()>);

pub fn detached_while_mounted(cluster: &Cluster, pair: Pair, record: RecordId) -> Option<Finding> {
    let (env, machine) = (&cluster.env, &cluster.machines[pair.node]);
    (machine.is_powered() && machine.has_mounted(env, pair.volume)).then(|| {
        let (volume, node) = (
            env.catalog.volume_name(pair.volume),
            env.catalog.node_name(pair.node),
        );
        let message = format!("{volume} was detached from {node}, which still had it mounted");
        Finding::new(
            FindingKind::DetachedWhileMounted,
            (env.now(), Some(record)),
            env.pair_subject(pair),
            message,
        )
    })
}

pub fn data_deleted(cluster: &Cluster, pair: Pair, pod: PodId) -> Finding {
    let env = &cluster.env;
    let (volume, name) = (
        env.catalog.volume_name(pair.volume),
        env.catalog.pod_name(pod),
    );
    let message = format!(
        "the cleanup of pod {name}'s directory went through a mount and removed files of {volume}"
    );
    Finding::new(
        FindingKind::DataDeleted,
        (env.now(), env.last_record()),
        env.pair_subject(pair).pod(pod),
        message,
    )
}

impl Writers {
    pub fn mounted(&mut self, cluster: &Cluster, pair: Pair) -> Option<Finding> {
        let env = &cluster.env;
        if !env.volumes[pair.volume].is_single_node() || !can_write(cluster, pair) {
            return None;
        }
        let filesystem = env.filesystem_of(pair.volume);
        self.0.set(
            Pair {
                volume: filesystem,
                ..pair
            },
            Some(()),
        );
        let mut others = self
            .0
            .of_volume(filesystem)
            .map(|(node, ())| node)
            .filter(|&node| node != pair.node);
        let other = others.find(|&node| can_write(cluster, Pair { node, ..pair }))?;
        let [one, two] = [other, pair.node].map(|node| env.catalog.node_name(node));
        let message = format!(
            "{} is mounted read-write on both {one} and {two}",
            env.catalog.volume_name(pair.volume)
        );
        let cause = cluster.machines[pair.node]
            .filesystem(env, pair.volume)
            .and_then(|fs| {
                cluster.machines[pair.node]
                    .origin(cluster.machines[pair.node].linux.mounts_of(fs).next()?)?
                    .record
            });
        Some(Finding::new(
            FindingKind::TwoWriters,
            (env.now(), cause),
            env.pair_subject(pair),
            message,
        ))
    }
}

/// A filesystem that is in use without any mount is held through a lazily detached one.
fn can_write(cluster: &Cluster, pair: Pair) -> bool {
    let machine = &cluster.machines[pair.node];
    let linux = &machine.linux;
    machine
        .filesystem(&cluster.env, pair.volume)
        .is_some_and(|fs| {
            let mut mounts = linux
                .mounts_of(fs)
                .filter_map(|mount| linux.mount_view(mount))
                .peekable();
            linux.is_fs_in_use(fs)
                && !machine.is_dead(fs)
                && (mounts.peek().is_none() || mounts.any(|view| !view.read_only))
        })
}
