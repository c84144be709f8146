//! One node's CSI plugin and its registrar, on one socket.
//!
//! It is the plain driver that the model describes: a target that is a mount point counts as done,
//! and a publish binds the staging path without looking at it.

use std::io;
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, thread};

use prost::Message;

use super::calls::{Order, Server};
use super::grpc::{self, Handler, Request, Status};
use super::messages::{
    NodeGetCapabilitiesResponse, NodeGetInfoResponse, NodePublishVolumeRequest,
    NodeServiceCapability, NodeStageVolumeRequest, PluginInfo, Rpc, TearDownRequest,
};
use super::mounts::Namespace;
use super::{Driver, lock};
use crate::ids::{NodeId, Pair};
use crate::model::node::ProcessEnd;
use crate::model::record::{Code, CsiCall};

/// For a caller that names no deadline. The kubelet always does.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Plugin {
    driver: Driver,
    node: NodeId,
    namespace: Namespace,
    path: PathBuf,
    listener: UnixListener,
    connections: Mutex<Vec<Arc<UnixStream>>>,
    server: Arc<Server>,
}

impl Plugin {
    pub fn start(driver: &Driver, node: NodeId, mount_namespace: &Path) -> io::Result<Arc<Self>> {
        let plan = driver.plan();
        let namespace = Namespace::open(mount_namespace)?;
        let root = plan.nodes[node].root_dir.display(&plan.names).to_string();
        let registry = Path::new(&root).join("plugins_registry");
        let path = registry.join("volsim.sock");
        namespace.remove_file(&path)?;
        let listener = namespace.run(|| {
            fs::create_dir_all(&registry)?;
            UnixListener::bind(&path)
        })?;
        let plugin = Arc::new(Self {
            driver: driver.clone(),
            node,
            namespace,
            path,
            listener,
            connections: Mutex::default(),
            server: Arc::default(),
        });
        let acceptor = plugin.clone();
        thread::spawn(move || acceptor.accept());
        Ok(plugin)
    }

    /// As the death of its process: connections break, new ones are refused, and work is left undone.
    pub fn stop(&self, how: ProcessEnd) -> io::Result<()> {
        self.server.end();
        // The standard library has `shutdown` only for streams. On a listener it wakes `accept`.
        UnixStream::from(std::os::fd::OwnedFd::from(self.listener.try_clone()?))
            .shutdown(Shutdown::Both)?;
        for connection in lock(&self.connections).drain(..) {
            let _ = connection.shutdown(Shutdown::Both);
        }
        self.driver.break_off_node_calls(self.node);
        match how {
            ProcessEnd::Stop => self.namespace.remove_file(&self.path),
            ProcessEnd::Crash => Ok(()),
        }
    }

    fn accept(self: Arc<Self>) {
        let plugin = self.clone();
        let handler: Handler = Arc::new(move |request| plugin.answer(request));
        while let Ok((socket, _)) = self.listener.accept() {
            let Ok(handle) = socket.try_clone().map(Arc::new) else {
                continue;
            };
            let mut connections = lock(&self.connections);
            if self.server.has_ended() {
                return;
            }
            connections.push(handle.clone());
            let plugin = self.clone();
            let handler = handler.clone();
            thread::spawn(move || {
                // It ends with an error when the kubelet hangs up, as it does after every call.
                let _ = grpc::serve(socket, &handler);
                lock(&plugin.connections).retain(|other| !Arc::ptr_eq(other, &handle));
            });
        }
    }

    fn answer(self: &Arc<Self>, request: &Request) -> Result<Vec<u8>, Status> {
        let plan = self.driver.plan();
        let node = &plan.nodes[self.node];
        match request.method.as_str() {
            "/pluginregistration.Registration/GetInfo" => {
                let info = PluginInfo {
                    r#type: "CSIPlugin".to_owned(),
                    name: super::driver_name(plan).to_owned(),
                    endpoint: self.path.display().to_string(),
                    supported_versions: vec!["1.0.0".to_owned()],
                };
                return Ok(info.encode_to_vec());
            }
            "/pluginregistration.Registration/NotifyRegistrationStatus" => {}
            "/csi.v1.Node/NodeGetInfo" => {
                let info = NodeGetInfoResponse {
                    node_id: plan.names.text(node.name).to_owned(),
                    max_volumes_per_node: node.attach_limit.map_or(0, i64::from),
                };
                return Ok(info.encode_to_vec());
            }
            "/csi.v1.Node/NodeGetCapabilities" => {
                let mut capabilities = Vec::new();
                if plan.volumes.values().all(|volume| volume.storage.stages) {
                    let rpc = Some(Rpc::STAGE_UNSTAGE_VOLUME);
                    capabilities.push(NodeServiceCapability { rpc });
                }
                return Ok(NodeGetCapabilitiesResponse { capabilities }.encode_to_vec());
            }
            "/csi.v1.Node/NodeStageVolume" => self.stage(request)?,
            "/csi.v1.Node/NodePublishVolume" => self.publish(request)?,
            "/csi.v1.Node/NodeUnpublishVolume" => self.unpublish(request)?,
            "/csi.v1.Node/NodeUnstageVolume" => self.unstage(request)?,
            method => return Err(Status::new(Code::Unimplemented, method)),
        }
        Ok(Vec::new())
    }

    fn stage(self: &Arc<Self>, request: &Request) -> Result<(), Status> {
        let stage: NodeStageVolumeRequest = request.decode()?;
        let order = self.order(CsiCall::NodeStageVolume, request, &stage.volume_id)?;
        self.mount(order, None, stage.staging_target_path)
    }

    fn publish(self: &Arc<Self>, request: &Request) -> Result<(), Status> {
        let publish: NodePublishVolumeRequest = request.decode()?;
        let mut order = self.order(CsiCall::NodePublishVolume, request, &publish.volume_id)?;
        order.pod_uid = pod_uid(&publish.target_path);
        let staging = Some(publish.staging_target_path).filter(|path| !path.is_empty());
        self.mount(order, staging, publish.target_path)
    }

    /// Binds `source` on the target, or without one mounts the disk there.
    fn mount(
        self: &Arc<Self>,
        order: Order,
        source: Option<String>,
        target: String,
    ) -> Result<(), Status> {
        let pair = order.pair;
        // A slow call keeps the device that it began with, unless a detach takes devices away.
        let storage = &self.driver.plan().volumes[pair.volume].storage;
        let keeps_device = self.driver.has_device(pair) && !storage.detach_cuts_access;
        self.call(order, move |plugin| {
            if plugin.namespace.is_mounted(&target)? {
                return Ok(());
            }
            if let Some(source) = source {
                return plugin.namespace.bind(&source, &target);
            }
            if !keeps_device && !plugin.driver.has_device(pair) {
                return Err(io::Error::other("the disk is not attached"));
            }
            plugin
                .namespace
                .mount_disk(plugin.driver.volume_name(pair.volume), &target)
        })
    }

    fn unpublish(self: &Arc<Self>, request: &Request) -> Result<(), Status> {
        let TearDownRequest { volume_id, path } = request.decode()?;
        let mut order = self.order(CsiCall::NodeUnpublishVolume, request, &volume_id)?;
        order.pod_uid = pod_uid(&path);
        self.call(order, move |plugin| {
            plugin.namespace.unmount(&path)?;
            plugin.namespace.remove_dir(&path)
        })
    }

    fn unstage(self: &Arc<Self>, request: &Request) -> Result<(), Status> {
        let TearDownRequest { volume_id, path } = request.decode()?;
        let order = self.order(CsiCall::NodeUnstageVolume, request, &volume_id)?;
        self.call(order, move |plugin| plugin.namespace.unmount(&path))
    }

    fn order(&self, call: CsiCall, request: &Request, volume_id: &str) -> Result<Order, Status> {
        let Some(volume) = self.driver.find_volume(volume_id) else {
            return Err(Status::new(
                Code::NotFound,
                format!("no volume {volume_id}"),
            ));
        };
        Ok(Order {
            call,
            pair: Pair {
                volume,
                node: self.node,
            },
            pod_uid: None,
            timeout: request.timeout.unwrap_or(DEFAULT_TIMEOUT),
        })
    }

    fn call(
        self: &Arc<Self>,
        order: Order,
        work: impl FnOnce(&Self) -> io::Result<()> + Send + 'static,
    ) -> Result<(), Status> {
        if !self.driver.0.witness.admits(self.node) || self.server.has_ended() {
            return Err(Status::new(Code::Unavailable, "the connection has ended"));
        }
        let takes = self.driver.draw_time(order.call, order.pair.volume);
        let plugin = self.clone();
        // A driver reports what the system told it as a final error.
        let work = move || work(&plugin).map_err(|error| Status::new(Code::Internal, error));
        self.driver.call(&self.server, order, takes, work)
    }
}

/// From `ROOT/pods/UID/volumes/kubernetes.io~csi/NAME/mount`.
fn pod_uid(target: &str) -> Option<String> {
    target.rsplit('/').nth(4).map(str::to_owned)
}
