//! Which pods of a volume a pass visits. Of a share with many pods it leaves out those for which it
//! would neither start nor record anything. `--poll` visits them all.

use super::pod_list::{Positions, SCAN_MAX};
use super::{VolumeManager, decisions};
use crate::model::env::Env;
use crate::model::kubelet::VolumeKey;
use crate::model::record::What;

/// Positions among a volume's mounts and among the pods that want it, each in order.
pub(super) struct Visits {
    pub mounts: Positions,
    pub wanted: Positions,
}

impl Visits {
    fn all(mounts: usize, wanted: usize) -> Self {
        Self {
            mounts: up_to(mounts),
            wanted: up_to(wanted),
        }
    }
}

/// Nearly every volume has one pod or none, and collecting takes longer than deciding about it.
#[inline]
fn up_to(count: usize) -> Positions {
    if count <= 2 {
        Positions::from_buf_and_len([0, 1], count)
    } else {
        (0..count).collect()
    }
}

impl VolumeManager {
    pub(super) fn all_visits(&self, key: VolumeKey) -> Visits {
        Visits::all(self.actual.mounts(key).len(), self.desired.pods(key).len())
    }

    #[inline]
    pub(super) fn visits(&mut self, env: &Env, key: VolumeKey) -> Visits {
        let wanted = self.desired.pods(key).len();
        if wanted > SCAN_MAX
            && let Some(needed) = self.needed_visits(env, key)
        {
            return needed;
        }
        Visits::all(self.actual.mounts(key).len(), wanted)
    }

    /// Whether every further mount of the volume has to wait for one that runs, which needs no record.
    pub(super) fn are_mounts_queued(&self, env: &Env, key: VolumeKey) -> bool {
        let both = self.desired.volume(key).zip(self.actual.volume(key));
        !env.clock.is_polling()
            && self.pending.sole_holder(key) == Some(What::MountVolume)
            && both
                .is_some_and(|(volume, attached)| !decisions::concerns_every_pod(volume, attached))
    }

    /// None if all are.
    fn needed_visits(&mut self, env: &Env, key: VolumeKey) -> Option<Visits> {
        self.update_settled(key)?;
        let (volume, attached) = (self.desired.volume(key)?, self.actual.volume(key)?);
        if env.clock.is_polling() || decisions::concerns_every_pod(volume, attached) {
            return None;
        }
        Some(Visits {
            mounts: attached.pods.unsettled(),
            wanted: if self.are_mounts_queued(env, key) {
                Positions::new()
            } else {
                volume.pods.unsettled()
            },
        })
    }

    /// None if the volume is not in both states.
    fn update_settled(&mut self, key: VolumeKey) -> Option<()> {
        let (wanted, mounts) = (self.desired.pods_mut(key)?, self.actual.mounts_mut(key)?);
        let changed = match (wanted.take_changed(), mounts.take_changed()) {
            (Some(own), Some(others)) => [own, others].concat(),
            _ => wanted
                .iter()
                .map(|own| own.pod)
                .chain(mounts.iter().map(|own| own.pod))
                .collect(),
        };
        for pod in changed {
            let is_settled = decisions::is_settled(wanted.of_pod(pod), mounts.of_pod(pod));
            wanted.set_settled(pod, is_settled);
            mounts.set_settled(pod, is_settled);
        }
        Some(())
    }
}
