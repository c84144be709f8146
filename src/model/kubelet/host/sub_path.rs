//! subPath bind mounts. They are made at each container start, outlive the container, and are in no
//! state of the world.

use super::Host;
use crate::ids::{Name, Path, PodId, RecordId};
use crate::linux::FileKind;
use crate::model::node::Maker;
use crate::model::record::{
    Detail, Error, Failure, Record, Source, Subject, Syscall, VolumeRef, What,
};
use crate::model::settings::Rebind;

/// One of a container's mounts that has a subPath.
pub struct SubPath<'a> {
    pub pod: PodId,
    pub volume: VolumeRef,
    pub container: Name,
    /// The mount's position in the container's `volumeMounts`.
    pub index: usize,
    pub path: &'a Path,
}

impl Host<'_> {
    /// Upstream's `PrepareSafeSubpath`. It returns the path to hand to the runtime.
    pub fn prepare_sub_path(
        &mut self,
        sub: &SubPath,
        volume_dir: &Path,
        cause: RecordId,
    ) -> Result<Path, Error> {
        let source = volume_dir.join_all(sub.path);
        if !self.exists(&source)? {
            self.mkdir_all(&source)?;
        }
        if !self.settings.sub_path.bind_mount {
            return Ok(source);
        }
        let host = self.linux().host();
        let resolve = |path: &Path| {
            self.linux()
                .real_path(host, path)
                .map_err(|errno| Failure::syscall(Syscall::Stat, path, errno))
        };
        let source = resolve(&source)?;
        if !source.starts_with(&resolve(volume_dir)?) {
            return Err(Failure::SubPathEscapes { path: source }.into());
        }
        let index = self
            .env
            .catalog
            .names
            .intern_fmt(format_args!("{}", sub.index));
        let target = self
            .sub_paths_dir(sub.pod)
            .join_all(&[sub.volume.name, sub.container, index]);
        let wanted = self
            .linux()
            .stat(host, &source)
            .map_err(|errno| Failure::syscall(Syscall::Stat, &source, errno))?;
        if !self.exists(&target)? {
            self.mkdir_all(&target.parent())?;
            if wanted.kind == FileKind::Directory {
                self.mkdir_all(&target)
            } else {
                self.write(&target, 0)
            }?;
        } else if self.is_mount_point(&target)? {
            // The bind pins a file, so a reused one never shows an update.
            match self.settings.sub_path.rebind {
                Rebind::Never => return Ok(target),
                Rebind::Changed if self.stat(&target)?.file == wanted.file => return Ok(target),
                Rebind::Changed | Rebind::Always => self.unmount(&target)?,
            }
        }
        let subject = Subject::node(self.node()).pod(sub.pod).volume(sub.volume);
        let record = Record::new(Source::Kubelet, What::SubPathBound, subject).because(cause);
        let record = self.env.emit(record.detail(Detail::Path {
            path: target.clone().into(),
        }));
        let maker = Maker::SubPath {
            pod: sub.pod,
            volume: sub.volume,
            container: sub.container,
        };
        self.label_mounts(maker, record);
        match self.linux_mut().bind(host, &source, &target, false) {
            Ok(_) => Ok(target),
            Err(errno) => Err(Failure::Mount {
                source,
                target,
                errno,
            }
            .into()),
        }
    }

    /// Upstream's `CleanSubPaths`, the first step of an unmount. The first error ends it.
    pub fn clean_sub_paths(&mut self, pod: PodId, volume: Name) -> Result<(), Error> {
        let directory = self.sub_paths_dir(pod).join(volume);
        if !self.exists(&directory)? {
            return Ok(());
        }
        for container in self
            .sorted_names_in(&directory)
            .into_iter()
            .map(|name| directory.join(name))
        {
            for path in self
                .sorted_names_in(&container)
                .into_iter()
                .map(|name| container.join(name))
            {
                self.clean_sub_path(path)?;
            }
            self.remove_sub_path(container)?;
        }
        self.remove_sub_path(directory)?;
        // It fails while another volume has subPaths, which is no error.
        let _ = self.rmdir(&self.sub_paths_dir(pod));
        Ok(())
    }

    pub fn sub_paths_dir(&self, pod: PodId) -> Path {
        self.pod_dir(pod).join(Name::VOLUME_SUBPATHS)
    }

    fn clean_sub_path(&mut self, path: Path) -> Result<(), Error> {
        if self.settings.sub_path.generic_cleanup {
            return self
                .clean_up_mount_point(&path)
                .map_err(|inner| Failure::SubPathClean { path, inner }.into());
        }
        if self.is_mount_point(&path)? {
            self.unmount(&path)?;
        }
        self.remove_sub_path(path)
    }

    fn remove_sub_path(&mut self, path: Path) -> Result<(), Error> {
        self.remove(&path)
            .map_err(|inner| Failure::SubPathDelete { path, inner }.into())
    }
}
