//! A process's client of the API server.
//!
//! A request is [sent](ApiClient::send) first, which says when its [`Response`] will come. Reads and
//! writes take that response, so nothing can be read or written without a request.

use crate::engine::{Purpose, Time};
use crate::ids::{NodeId, Pair, PairMap, PodId, RecordId, VolumeId};
use crate::model::api::{
    Api, Claims, CsiNode, Data, Node, ObjectKey, Pod, PodStatus, Readiness, Request, Response,
    Topic, VolumeAttachment, VolumeList,
};
use crate::model::env::{Call, Env, Process, Race};
use crate::model::record::{
    ApiProblem, Attempt, Code, Detail, Error, Failure, ObjectKind, Record, Source, Subject, What,
};

/// The steps of the node info manager's `updateBackoff`, which take a third of a second in all.
const INSTALL_TRIES: u32 = 4;
const LIST_ORDER: Purpose = Race::AttachedList.purpose();

pub struct ApiClient<'a> {
    pub(super) env: &'a mut Env,
    pub(super) api: &'a mut Api,
    pub(super) process: Process,
}

/// What a request is about, which a fault may filter on.
#[derive(Clone, Copy, Debug)]
pub enum About {
    Node(NodeId),
    Pod(NodeId, PodId),
    Volume(Pair),
}

/// A write of one of a Node's two lists of volumes that has been sent and not yet answered.
#[derive(Clone, Debug)]
pub struct NodePatch {
    pub node: NodeId,
    /// None if the patch has no such list.
    volumes: Option<VolumeList>,
    /// None for a write that leaves the list as it is, which is not recorded.
    change: Option<(Attempt, Detail)>,
}

impl NodePatch {
    pub fn attempt(&self) -> Option<Attempt> {
        self.change.as_ref().map(|(attempt, _)| *attempt)
    }
}

impl<'a> ApiClient<'a> {
    pub(super) fn new(env: &'a mut Env, api: &'a mut Api, process: Process) -> Self {
        Self { env, api, process }
    }

    /// Queues a request, and says when and how it will be answered.
    pub fn send(&mut self, call: Call, about: About) -> (Time, Response) {
        let request = match about {
            About::Node(node) => Request::about_node(self.env, self.process, call, node),
            About::Volume(pair) => Request::about_pair(self.env, self.process, call, pair),
            About::Pod(node, pod) => Request {
                address: self.env.catalog.pods[pod].address,
                ..Request::about_node(self.env, self.process, call, node)
            },
        };
        self.api.send(self.env, request)
    }

    pub fn get_node(self, response: Response, node: NodeId) -> Result<Option<&'a Node>, Error> {
        response.result()?;
        Ok(self.api.node(node))
    }

    pub fn get_attachment(
        self,
        response: Response,
        pair: Pair,
    ) -> Result<Option<&'a VolumeAttachment>, Error> {
        response.result()?;
        Ok(self.api.attachments().get(pair))
    }

    /// One that exists already is no error.
    pub fn create_attachment(
        self,
        response: Response,
        pair: Pair,
        cause: RecordId,
    ) -> Result<(), Error> {
        if response.applies {
            self.api.create_attachment(self.env, pair, Some(cause));
        }
        response.result()
    }

    /// It is false if there was none.
    pub fn delete_attachment(
        self,
        response: Response,
        pair: Pair,
        cause: RecordId,
    ) -> Result<bool, Error> {
        let was_found = self.api.attachments().contains(pair);
        if response.applies {
            self.api.delete_attachment(self.env, pair, Some(cause));
        }
        response.result().map(|()| was_found)
    }

    /// Answers with the object as it is after the patch, unless it is gone.
    pub fn patch_attachment(
        self,
        response: Response,
        pair: Pair,
        cause: Option<RecordId>,
        change: impl FnOnce(&mut VolumeAttachment),
    ) -> Result<Option<&'a VolumeAttachment>, Error> {
        if response.applies {
            self.api.update_attachment(self.env, pair, cause, change);
        }
        self.get_attachment(response, pair)
    }

    pub fn update_pod_status(
        self,
        response: Response,
        pod: PodId,
        status: PodStatus,
        cause: RecordId,
    ) {
        if response.applies {
            self.api.set_pod_status(self.env, pod, status, Some(cause));
        }
    }

    /// The kubelet's final delete, with a grace period of zero.
    pub fn delete_pod(self, response: Response, pod: PodId, cause: Option<RecordId>) {
        if response.applies {
            self.api.remove_pod(self.env, pod, cause);
        }
    }

    /// Sends the kubelet's write of its status. Without `volumes` that leaves `volumesInUse` as it is.
    pub fn send_volumes_in_use(
        &mut self,
        node: NodeId,
        volumes: Option<VolumeList>,
        cause: Option<RecordId>,
    ) -> (Time, Response, NodePatch) {
        let mut change = None;
        if let Some(volumes) = &volumes
            && let Some(stored) = self.api.node(node)
            && let Some(detail) = Detail::node_status(&stored.volumes_in_use, volumes)
        {
            change = Some(self.begin_change(Source::Kubelet, node, detail, cause));
        }
        let (at, response) = self.send(Call::UpdateNodeStatus, About::Node(node));
        (
            at,
            response,
            NodePatch {
                node,
                volumes,
                change,
            },
        )
    }

    /// The same write carries the Ready condition, and counts as a heartbeat. It answers with the Node.
    pub fn patch_volumes_in_use(
        self,
        response: Response,
        patch: NodePatch,
        ready: Readiness,
        ready_cause: Option<RecordId>,
    ) -> Result<&'a Node, Error> {
        let mut result = response.result();
        if result.is_ok() && self.api.node(patch.node).is_none() {
            result = Err(Failure::Api {
                problem: ApiProblem::NodeMissing,
            }
            .into());
        }
        let record = end_change(self.env, &patch, &result);
        if response.applies {
            self.api.heartbeat(self.env.now(), patch.node);
            self.api.update_node(self.env, patch.node, record, |node| {
                if let Some(volumes) = patch.volumes {
                    node.volumes_in_use = volumes;
                }
            });
            self.api
                .set_ready(self.env, patch.node, ready, Source::Kubelet, ready_cause);
        }
        result?;
        Ok(self
            .api
            .node(patch.node)
            .expect("a write does not delete it"))
    }

    /// Sends the controller's write of `volumesAttached`, as its difference from `cached`. If the
    /// cache lags, a change back may be an empty patch, and the list stays wrong until its next change.
    /// Without `cached` it is the whole list.
    pub fn send_volumes_attached(
        &mut self,
        node: NodeId,
        cached: Option<&[VolumeId]>,
        volumes: VolumeList,
        cause: Option<RecordId>,
    ) -> (Time, Response, NodePatch) {
        let mut change = None;
        if let Some(stored) = self.api.node(node)
            && let Some(detail) = Detail::node_status(&stored.volumes_attached, &volumes)
            && (cached != Some(&volumes) || is_reordered(self.env, node, volumes.len()))
        {
            change = Some(self.begin_change(Source::Controller, node, detail, cause));
        }
        let (at, response) = self.send(Call::PatchNodeStatus, About::Node(node));
        (
            at,
            response,
            NodePatch {
                node,
                volumes: Some(volumes),
                change,
            },
        )
    }

    /// A missing Node is no error. No watcher hears of a patch that changes nothing.
    pub fn patch_volumes_attached(self, response: Response, patch: NodePatch) -> Result<(), Error> {
        let result = response.result();
        let record = end_change(self.env, &patch, &result);
        if response.applies
            && record.is_some()
            && let Some(volumes) = patch.volumes
        {
            self.api.update_node(self.env, patch.node, record, |node| {
                node.volumes_attached = volumes;
            });
        }
        result
    }

    fn begin_change(
        &mut self,
        source: Source,
        node: NodeId,
        detail: Detail,
        cause: Option<RecordId>,
    ) -> (Attempt, Detail) {
        let record = Record::new(source, What::NodeStatusUpdate, Subject::node(node));
        (
            self.env.begin(record.detail(detail.clone()).because(cause)),
            detail,
        )
    }
}

/// Requests that the model gives no time. They fail as others do.
impl<'a> ApiClient<'a> {
    /// A ConfigMap or a Secret.
    pub fn get_data(
        self,
        kind: ObjectKind,
        key: ObjectKey,
    ) -> Result<Option<&'a Data>, ApiProblem> {
        if !self.api.is_reachable(self.process) {
            return Err(ApiProblem::Unreachable);
        }
        Ok(self.api.data(kind, key))
    }

    /// The read with which a write of a pod's status begins. None if there is no answer.
    pub fn get_pod_status_now(self, pod: PodId) -> Option<PodStatus> {
        let pod = self.api.pod(pod)?;
        self.api.is_reachable(self.process).then_some(pod.status)
    }

    /// The read of a VolumeAttachment for its publish context, which the model does not keep.
    pub fn get_attachment_now(self, pair: Pair) -> Result<(), ApiProblem> {
        let request = Request::about_pair(self.env, self.process, Call::GetVolumeAttachment, pair);
        self.api.read_now(self.env, request)
    }

    /// A VolumeAttachment's `attachError.errorCode`.
    pub fn get_attach_error_now(self, pair: Pair) -> Option<Code> {
        ApiClient::new(self.env, self.api, self.process)
            .get_attachment_now(pair)
            .ok()?;
        self.api
            .attachments()
            .get(pair)?
            .attach_error
            .as_ref()?
            .code()
    }

    /// Upstream's `InstallCSIDriver`, which reads the Node to write the driver's ID into it.
    pub fn install_csi_driver(self, node: NodeId) -> Result<(), ApiProblem> {
        let request = Request::about_node(self.env, self.process, Call::GetNode, node);
        let mut read = || self.api.read_now(self.env, request);
        for _ in 1..INSTALL_TRIES {
            if read().is_ok() {
                return Ok(());
            }
        }
        read()
    }

    /// Writes the node plugin's entry in the CSINode, or with None removes it.
    pub fn update_csi_node(self, node: NodeId, entry: Option<CsiNode>) {
        if self.api.is_reachable(self.process) {
            self.api.set_csi_node(self.env, node, entry);
        }
    }

    /// The read with which a node status round begins. Like the lease, it is not counted as a cost.
    pub fn get_node_now(self, node: NodeId) -> Result<Option<&'a Node>, ApiProblem> {
        if !self.api.is_reachable(self.process) {
            return Err(ApiProblem::Unreachable);
        }
        Ok(self.api.node(node))
    }

    /// What the external attacher reads when it takes a name from its queue. The real one reads its
    /// informer, and so may repeat a call that it has just made.
    pub fn list_attachments_now(self) -> &'a PairMap<VolumeAttachment> {
        self.api.attachments()
    }

    /// One that exists already is left as it is.
    pub fn register_node(self, id: NodeId, node: Node, cause: Option<RecordId>) {
        self.api.add_node(self.env, id, node, cause);
    }

    pub fn renew_lease(self, node: NodeId) {
        if self.api.is_reachable(self.process) {
            self.api.heartbeat(self.env.now(), node);
        }
    }
}

/// An informer's start. Each gives the objects as they are, and every change from then on comes late.
impl ApiClient<'_> {
    pub fn watch_pods_on(self, node: NodeId) -> Vec<Pod> {
        self.api.watch(self.process, Topic::Pods);
        self.api.pods_on(node).cloned().collect()
    }

    pub fn watch_scheduled_pods(self) -> Vec<Pod> {
        self.api.watch(self.process, Topic::Pods);
        self.api
            .pods()
            .filter(|pod| pod.node.is_some())
            .cloned()
            .collect()
    }

    pub fn watch_node(self, node: NodeId) -> Option<Node> {
        self.api.watch(self.process, Topic::Nodes);
        self.api.node(node).cloned()
    }

    pub fn watch_nodes(self) -> Vec<(NodeId, Node)> {
        self.api.watch(self.process, Topic::Nodes);
        self.api
            .nodes()
            .map(|(id, node)| (id, node.clone()))
            .collect()
    }

    pub fn watch_attachments(self) -> PairMap<VolumeAttachment> {
        self.api.watch(self.process, Topic::Attachments);
        self.api.attachments().clone()
    }

    pub fn watch_claims(self) -> Claims {
        self.api.watch(self.process, Topic::Others);
        self.api.claims().clone()
    }

    /// For a watcher that needs no list.
    pub fn watch(self, topic: Topic) {
        self.api.watch(self.process, topic);
    }
}

/// The controller's list comes from a Go map, so the same volumes may come in another order.
fn is_reordered(env: &mut Env, node: NodeId, volumes: usize) -> bool {
    let address = env.node_address(node);
    let mut first = || env.choices.first_in_go_map(LIST_ORDER, address, volumes);
    volumes > 1 && first() != first()
}

fn end_change(env: &mut Env, patch: &NodePatch, result: &Result<(), Error>) -> Option<RecordId> {
    let (attempt, detail) = patch.change.as_ref()?;
    Some(env.emit(match result {
        Ok(()) => attempt.ok().detail(detail.clone()),
        Err(error) => attempt.failed(error.clone()),
    }))
}
