//! The plugins whose volumes are the node's own files. They call nobody, so each step is done at once.

use super::{Job, MountError, Progress, VolumePlugin, fetch_payload};
use crate::ids::PodId;
use crate::model::api::{HostPathKind, VolumeSource};
use crate::model::kubelet::Context;
use crate::model::kubelet::pod_volumes::PodSource;
use crate::model::record::Error;

pub struct EmptyDir;

/// configMap, secret, downwardAPI and projected volumes.
pub struct Projected;

pub struct HostPath;

impl VolumePlugin for EmptyDir {
    fn set_up(
        &self,
        cx: &mut Context,
        job: &Job,
        pod: PodId,
        source: &PodSource,
    ) -> Result<Progress, MountError> {
        let in_memory = *source.get() == VolumeSource::EmptyDir { memory: true };
        done(
            cx.host()
                .set_up_empty_dir(pod, job.volume, in_memory, job.started),
        )
    }

    fn tear_down(&self, cx: &mut Context, job: &Job, pod: PodId) -> Result<Progress, Error> {
        cx.host().tear_down_empty_dir(pod, job.volume)?;
        Ok(Progress::Done)
    }
}

impl VolumePlugin for Projected {
    fn set_up(
        &self,
        cx: &mut Context,
        job: &Job,
        pod: PodId,
        source: &PodSource,
    ) -> Result<Progress, MountError> {
        let payload = fetch_payload(cx, pod, source.get(), job.is_pod_registered);
        done(cx.host().set_up_projection(
            pod,
            &source.spec,
            source.position,
            job.volume,
            payload,
            job.started,
        ))
    }

    fn tear_down(&self, cx: &mut Context, job: &Job, pod: PodId) -> Result<Progress, Error> {
        EmptyDir.tear_down(cx, job, pod)
    }
}

impl VolumePlugin for HostPath {
    fn set_up(
        &self,
        cx: &mut Context,
        job: &Job,
        _: PodId,
        source: &PodSource,
    ) -> Result<Progress, MountError> {
        if let VolumeSource::HostPath { path, kind } = source.get() {
            return done(cx.host().make_host_path(path, *kind));
        }
        let path = cx.env.volumes[job.volume_id()].host_path.clone();
        let path = path.expect("a hostPath PersistentVolume has a path");
        done(cx.host().make_host_path(&path, HostPathKind::Directory))
    }

    fn tear_down(&self, _: &mut Context, _: &Job, _: PodId) -> Result<Progress, Error> {
        Ok(Progress::Done)
    }
}

fn done(result: Result<(), Error>) -> Result<Progress, MountError> {
    result
        .map(|()| Progress::Done)
        .map_err(MountError::Transient)
}
