//! The files of a projected volume, as the kubelet can fetch them.

use crate::ids::{Path, PodId};
use crate::model::api::{ObjectKey, Projection, VolumeSource};
use crate::model::kubelet::Context;
use crate::model::kubelet::host::Payload;
use crate::model::record::{Error, Failure, VolumeRef};

/// Upstream's `MakePayload`, over each of the volume's sources.
pub fn fetch_payload(
    cx: &mut Context,
    pod: PodId,
    source: &VolumeSource,
    is_pod_registered: bool,
) -> Result<Payload, Error> {
    let namespace = cx.env.catalog.pods[pod].namespace;
    let needs_registration =
        cx.settings.api_volumes.cached && cx.settings.pod.worker_owns_termination;
    let mut payload = Payload::new();
    for projection in source.projections() {
        let (kind, name, items, optional) = match projection {
            Projection::Files(paths) => {
                payload.extend(paths.iter().map(|path| (path.clone(), 0)));
                continue;
            }
            Projection::Object {
                kind,
                name,
                items,
                optional,
            } => (*kind, *name, items, *optional),
        };
        if needs_registration && !is_pod_registered {
            return Err(Failure::NotRegistered { namespace, name }.into());
        }
        let data = match cx.api().get_data(kind, ObjectKey { namespace, name }) {
            Ok(Some(data)) => data,
            Ok(None) if optional => continue,
            Ok(None) => return Err(Failure::ObjectMissing { kind, name }.into()),
            Err(problem) => return Err(Failure::Api { problem }.into()),
        };
        if items.is_empty() {
            payload.extend(
                data.iter()
                    .map(|&(key, value)| (Path::from(&[key][..]), value)),
            );
        }
        for (key, path) in items {
            match data.iter().find(|(other, _)| other == key) {
                Some(&(_, value)) => payload.push((path.clone(), value)),
                None if optional => {}
                None => return Err(Failure::KeyMissing { kind, key: *key }.into()),
            }
        }
    }
    if source.projections().len() > 1 {
        drop_overwritten(&mut payload);
    }
    Ok(payload)
}

/// Whether a remount for a pod that is being synced would change nothing. It only reads.
pub fn is_projection_current(
    cx: &mut Context,
    pod: PodId,
    volume: VolumeRef,
    source: &VolumeSource,
) -> bool {
    // A watch cache goes on serving what it had when the API server went away.
    if cx.settings.api_volumes.cached && !cx.is_api_reachable() {
        return true;
    }
    let payload = fetch_payload(cx, pod, source, true);
    payload.is_ok_and(|payload| cx.host().is_projection_current(pod, volume, &payload))
}

/// Of two sources with one path, the later wins.
fn drop_overwritten(payload: &mut Payload) {
    for index in (0..payload.len()).rev() {
        if payload[index + 1..]
            .iter()
            .any(|(later, _)| *later == payload[index].0)
        {
            payload.remove(index);
        }
    }
}
