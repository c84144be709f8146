//! Every PersistentVolume and inline disk or share of a scenario, numbered in order of name.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::backing::{self, Backing, is_among};
use super::object::{self, Id, Kind, Object, Objects, of_kind};
use super::stack::Stack;
use crate::engine::Address;
use crate::ids::{IdVec, Name, Names, Path, VolumeId, stable_hash};
use crate::model::env::{Access, Volume};
use crate::model::record::{Plugin, VolumeLabel};
use crate::model::settings::{Assignment, StorageSettings};
use crate::yaml::{Map, Node, Result, Warnings};

const ACCESS_MODES: &[(&str, Access)] = &[
    ("ReadWriteOnce", Access::Once),
    ("ReadWriteOncePod", Access::OncePod),
    ("ReadWriteMany", Access::Many),
    ("ReadOnlyMany", Access::Many),
];

pub struct Volumes<'a> {
    pub all: IdVec<VolumeId, Volume>,
    /// The first place that asks for a CSI volume.
    pub csi_place: Option<Node>,
    stack: &'a Stack,
    objects: &'a Objects,
    ids: BTreeMap<Identity, VolumeId>,
    /// By class and driver.
    settings: BTreeMap<(Option<String>, String), Arc<StorageSettings>>,
}

/// What makes two mentions one volume.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Persistent(String),
    /// An in-tree disk, by its id, whether a PersistentVolume or a pod names it.
    Disk(Plugin, String),
    /// An inline share or CSI volume of one pod or workload, by its name there.
    Own(Id, String, Backing),
}

struct Mention<'a> {
    name: &'a str,
    identity: Identity,
    /// None for a PersistentVolume whose source is left to the storage profile.
    backing: Option<Backing>,
    access: Access,
    says_read_write_many: bool,
    class: Option<&'a str>,
    place: &'a Node,
}

impl<'a> Volumes<'a> {
    /// `users` are the objects that are or make pods, at any time.
    pub fn read(
        objects: &'a Objects,
        users: &[&Object],
        stack: &'a Stack,
        names: &mut Names,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let mut mentions = Vec::new();
        for object in of_kind(objects, Kind::Volume) {
            mentions.push(persistent(object, warnings)?);
        }
        let disk = |backing: &Backing| Identity::Disk(backing.plugin, backing.handle.clone());
        let disks: BTreeMap<_, _> = mentions
            .iter()
            .rev()
            .filter_map(|mention| Some((disk(mention.backing.as_ref()?), mention.identity.clone())))
            .collect();
        for user in users {
            for volume in user
                .pod_spec()?
                .map_or(Ok(Vec::new()), |spec| spec.maps("volumes"))?
            {
                if let Some((field, place)) =
                    backing::source_of(volume, |word| is_among(backing::MODELLED, word))?
                {
                    let (name, backing) = (
                        object::name(volume.need("name")?)?,
                        Backing::read(field, place, warnings)?,
                    );
                    let identity = inline_identity(&user.id, name, &backing);
                    if !disks.contains_key(&identity) {
                        mentions.push(Mention {
                            name,
                            identity,
                            backing: Some(backing),
                            access: Access::Unstated,
                            says_read_write_many: false,
                            class: None,
                            place,
                        });
                    }
                }
            }
        }
        mentions.sort_by(|a, b| (a.name, &a.identity).cmp(&(b.name, &b.identity)));

        let mut volumes = Self {
            all: IdVec::default(),
            csi_place: None,
            stack,
            objects,
            ids: BTreeMap::new(),
            settings: BTreeMap::new(),
        };
        let mut filesystems = BTreeMap::new();
        for mention in mentions {
            if !volumes.ids.contains_key(&mention.identity) {
                volumes.add(mention, &mut filesystems, names, warnings)?;
            }
        }
        for (disk, persistent) in disks {
            volumes.ids.insert(disk, volumes.ids[&persistent]);
        }
        Ok(volumes)
    }

    fn add(
        &mut self,
        mention: Mention<'_>,
        filesystems: &mut BTreeMap<String, VolumeId>,
        names: &mut Names,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let Mention {
            name,
            identity,
            backing,
            access,
            says_read_write_many,
            class,
            place,
        } = mention;
        let address = match &identity {
            Identity::Persistent(_) => Address(stable_hash(name.as_bytes())),
            Identity::Disk(_, handle) => {
                Address(stable_hash(name.as_bytes())).with(stable_hash(handle.as_bytes()))
            }
            Identity::Own(user, _, backing) => Address(stable_hash(
                format!("{user}/{name}/{}", backing.handle).as_bytes(),
            )),
        };
        let mut volume = match &backing {
            Some(backing) => {
                self.volume(backing.plugin, &backing.driver, class, access, place, names)?
            }
            None => self.provisioned(class, access, place, names)?,
        };
        let handle = match backing
            .as_ref()
            .filter(|backing| !backing.handle.is_empty())
        {
            Some(backing) => names.intern(&backing.handle),
            None => names.intern_fmt(format_args!("vol-0{:016x}", address.0)),
        };
        volume.label = VolumeLabel {
            name: names.intern(name),
            handle,
            address,
            ..volume.label
        };
        volume.inline = !matches!(identity, Identity::Persistent(_));
        let id = VolumeId(self.all.len() as u32);
        if let Some(Backing {
            plugin,
            driver,
            handle,
            filesystem,
            read_only,
        }) = backing
        {
            // Pods may mount one inline disk in different ways, so that flag stays with the pod.
            volume.read_only = read_only && !volume.inline;
            let is_described = driver == *volume.storage.driver
                || class.is_some_and(|class| self.stack.classes.contains_key(class))
                || self
                    .objects
                    .contains_key(&Id::new(Kind::CsiDriver, "", &driver));
            if plugin == Plugin::Csi
                && !volume.inline
                && !is_described
                && self.stack.storage_is_default
            {
                warnings.add(place, format!("volumes of driver `{driver}` behave as the `ebs` profile, and are attached; add its CSIDriver, or choose another with `--storage` or `storageClasses`"));
            }
            let is_cloud_disk = matches!(
                plugin,
                Plugin::AwsEbs | Plugin::GcePd | Plugin::AzureDisk | Plugin::Cinder
            ) || driver == *volume.storage.driver;
            volume.shareable &=
                !(says_read_write_many && is_cloud_disk && volume.storage.exclusive);
            if matches!(plugin, Plugin::Local | Plugin::HostPath) {
                volume.host_path = Some(Arc::new(Path::parse(&handle, names)));
            }
            let disk = (!volume.inline && (plugin == Plugin::Csi || plugin.is_in_tree_disk()))
                .then(|| format!("{plugin:?} {driver} {handle}"));
            let mut earlier = |key: Option<String>| {
                key.map(|key| *filesystems.entry(key).or_insert(id))
                    .filter(|&first| first != id)
            };
            let twin = earlier(disk);
            if twin.is_some() {
                warnings.add(place, "two PersistentVolumes with one handle are modelled as two volumes on one filesystem; Kubernetes takes them for one");
            }
            volume.same_as = earlier(filesystem)
                .or(twin)
                .map(|first| self.all[first].same_as.unwrap_or(first));
        }
        self.ids.insert(identity, self.all.push(volume));
        Ok(())
    }

    pub fn persistent(&self, name: &str) -> Option<VolumeId> {
        self.ids
            .get(&Identity::Persistent(name.to_owned()))
            .copied()
    }

    pub fn inline(&self, user: &Id, name: &str, backing: &Backing) -> VolumeId {
        self.ids[&inline_identity(user, name, backing)]
    }

    /// What a claim of this class is given, but for its name, handle and address.
    pub fn provisioned(
        &mut self,
        class: Option<&str>,
        access: Access,
        place: &Node,
        names: &mut Names,
    ) -> Result<Volume> {
        let storage = self.settings(class, "")?;
        if !self.stack.cluster.settings.csi.provisioning {
            let plugin = if storage.attach_required {
                Plugin::AwsEbs
            } else {
                Plugin::Nfs
            };
            return self.volume(plugin, "", class, access, place, names);
        }
        let objects = self.objects;
        let provisioner = class.and_then(|class| {
            objects
                .get(&Id::new(Kind::StorageClass, "", class))?
                .fields()
                .get("provisioner")?
                .as_text()
        });
        let driver =
            provisioner.filter(|name| objects.contains_key(&Id::new(Kind::CsiDriver, "", name)));
        self.volume(
            Plugin::Csi,
            driver.unwrap_or(&storage.driver),
            class,
            access,
            place,
            names,
        )
    }

    fn volume(
        &mut self,
        plugin: Plugin,
        driver: &str,
        class: Option<&str>,
        access: Access,
        place: &Node,
        names: &mut Names,
    ) -> Result<Volume> {
        if plugin == Plugin::Csi {
            self.csi_place.get_or_insert_with(|| place.clone());
        }
        Ok(Volume {
            label: VolumeLabel {
                name: Name::EMPTY,
                plugin,
                driver: names.intern(driver),
                handle: Name::EMPTY,
                address: Address(0),
            },
            access,
            shareable: access == Access::Many,
            inline: false,
            read_only: false,
            same_as: None,
            host_path: None,
            storage: self.settings(class, driver)?,
        })
    }

    fn settings(&mut self, class: Option<&str>, driver: &str) -> Result<Arc<StorageSettings>> {
        let class = class.filter(|class| self.stack.classes.contains_key(*class));
        let key = (class.map(str::to_owned), driver.to_owned());
        if let Some(settings) = self.settings.get(&key) {
            return Ok(settings.clone());
        }
        let mut declared = Vec::new();
        if let Some(object) = self.objects.get(&Id::new(Kind::CsiDriver, "", driver)) {
            for (field, key) in [
                ("attachRequired", "storage.attachRequired"),
                ("requiresRepublish", "storage.republishes"),
            ] {
                if let Some(flag) = object.spec()?.flag(field)? {
                    declared.push(Assignment::new(key, &flag.to_string(), "the CSIDriver")?);
                }
            }
        }
        let settings = Arc::new(self.stack.volume(class, &declared)?.settings.storage);
        self.settings.insert(key, settings.clone());
        Ok(settings)
    }
}

fn inline_identity(user: &Id, name: &str, backing: &Backing) -> Identity {
    match backing.plugin.is_in_tree_disk() {
        true => Identity::Disk(backing.plugin, backing.handle.clone()),
        false => Identity::Own(user.clone(), name.to_owned(), backing.clone()),
    }
}

fn persistent<'a>(object: &'a Object, warnings: &mut Warnings) -> Result<Mention<'a>> {
    let sources = format!(
        "{} local hostPath {}",
        backing::MODELLED,
        backing::NOT_MODELLED
    );
    let spec = object.spec()?.vet(
        &format!("accessModes storageClassName claimRef nodeAffinity volumeMode {sources}"),
        "capacity persistentVolumeReclaimPolicy mountOptions volumeAttributesClassName",
        warnings,
    )?;
    let backing = match backing::source_of(spec, |word| is_among(&sources, word))? {
        Some((field, place)) if is_among(backing::NOT_MODELLED, field) => {
            warnings.add(
                place,
                format!(
                    "`{field}` volumes are not modelled; this one behaves as a volume of the storage profile"
                ),
            );
            None
        }
        Some((field, place)) => {
            if field == "csi" {
                place.map()?.need("volumeHandle")?;
            }
            Some(Backing::read(field, place, warnings)?)
        }
        None => None,
    };
    let name = &object.id.name;
    Ok(Mention {
        name,
        identity: Identity::Persistent(name.clone()),
        backing,
        access: access(spec, warnings)?,
        says_read_write_many: spec
            .list("accessModes")?
            .iter()
            .any(|mode| mode.as_text() == Some("ReadWriteMany")),
        class: class(object.fields())?.filter(|class| !class.is_empty()),
        place: &object.node,
    })
}

/// The widest of the access modes in a volume's or a claim's spec.
pub fn access(spec: Map<'_>, warnings: &mut Warnings) -> Result<Access> {
    if spec.choice("volumeMode", &[("Filesystem", false), ("Block", true)])? == Some(true) {
        warnings.add(
            spec.need("volumeMode")?,
            "`volumeMode: Block` is not modelled; the volume is mounted as a filesystem",
        );
    }
    let modes: Result<Vec<_>> = spec
        .list("accessModes")?
        .iter()
        .map(|mode| mode.choice("access mode", ACCESS_MODES))
        .collect();
    Ok(modes?.into_iter().max().unwrap_or(Access::Unstated))
}

/// The StorageClass of a volume or a claim. An empty name asks for none, which is not the default.
pub fn class(object: Map<'_>) -> Result<Option<&str>> {
    let annotation = object.find(&[
        "metadata",
        "annotations",
        "volume.beta.kubernetes.io/storage-class",
    ]);
    annotation
        .or(object.find(&["spec", "storageClassName"]))
        .map(Node::text)
        .transpose()
}
