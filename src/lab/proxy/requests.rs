//! Which of a scenario's calls a request is.

use super::http::Request;
use crate::model::env::Call;
use crate::simulation::Program;

/// None if no fault can be put on it.
pub fn call(client: Program, request: &Request) -> Option<Call> {
    use Program::{Attacher, Controller, Kubelet};
    // The kubelet's heartbeats have a client of their own, which alone names a timeout.
    let is_heartbeat = request.has_parameter("timeout");
    let parts = resource(request);
    Some(match (client, request.method.as_str(), &parts[..]) {
        (_, "GET", ["nodes", _]) if !is_heartbeat => Call::GetNode,
        (Kubelet(_), "PATCH", ["nodes", _, "status"]) if is_heartbeat => Call::UpdateNodeStatus,
        (Controller, "PATCH", ["nodes", _, "status"]) => Call::PatchNodeStatus,
        (Kubelet(_), "GET", ["persistentvolumeclaims", _]) => Call::GetPersistentVolumeClaim,
        (Kubelet(_), "PATCH", ["pods", _, "status"]) => Call::UpdatePodStatus,
        (Kubelet(_), "DELETE", ["pods", _]) => Call::DeletePod,
        (Attacher, "PATCH", ["volumeattachments", ..]) => Call::UpdateVolumeAttachment,
        (Attacher, ..) => return None,
        (_, "POST", ["volumeattachments"]) => Call::CreateVolumeAttachment,
        (_, "GET", ["volumeattachments", _]) => Call::GetVolumeAttachment,
        (_, "DELETE", ["volumeattachments", _]) => Call::DeleteVolumeAttachment,
        _ => return None,
    })
}

pub fn watch(request: &Request) -> Option<Call> {
    match resource(request)[..] {
        ["pods"] => Some(Call::WatchPods),
        ["nodes"] => Some(Call::WatchNodes),
        ["volumeattachments"] => Some(Call::WatchVolumeAttachments),
        _ => None,
    }
}

/// The parts of the path after its group, version and namespace.
fn resource(request: &Request) -> Vec<&str> {
    let parts: Vec<_> = request.path().split('/').collect();
    match &parts[..] {
        ["", "api", _, "namespaces", _, rest @ ..]
        | ["", "api", _, rest @ ..]
        | ["", "apis", _, _, rest @ ..] => rest.to_vec(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ids::NodeId;

    fn request(line: &str) -> Request {
        let text = format!("{line} HTTP/1.1\r\ncontent-length: 2\r\n\r\n{{}}");
        let request = Request::read(&mut text.as_bytes()).unwrap().unwrap();
        assert_eq!(request.body, b"{}");
        request
    }

    #[test]
    fn one_path_is_another_call_for_each_client() {
        let kubelet = Program::Kubelet(NodeId(0));
        for (client, line, expected) in [
            (kubelet, "GET /api/v1/nodes/a", Some(Call::GetNode)),
            (
                kubelet,
                "GET /api/v1/nodes/a?resourceVersion=0&timeout=10s",
                None,
            ),
            (
                kubelet,
                "PATCH /api/v1/nodes/a/status?timeout=10s",
                Some(Call::UpdateNodeStatus),
            ),
            (kubelet, "PATCH /api/v1/nodes/a/status", None),
            (
                Program::Controller,
                "PATCH /api/v1/nodes/a/status",
                Some(Call::PatchNodeStatus),
            ),
            (
                kubelet,
                "DELETE /api/v1/namespaces/nodes/pods/p",
                Some(Call::DeletePod),
            ),
            (
                Program::Attacher,
                "GET /apis/storage.k8s.io/v1/volumeattachments/x",
                None,
            ),
        ] {
            assert_eq!(call(client, &request(line)), expected, "{line}");
        }
        let pods = request("GET /api/v1/pods?fieldSelector=spec.nodeName%3Da&watch=true");
        assert_eq!(watch(&pods), Some(Call::WatchPods));
    }
}
