"""The scripted half of the cluster: kubelets, the CSI external-attacher, and the watches."""

from __future__ import annotations

import queue
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from cluster import (
    ATTACHMENTS,
    DRIVERS,
    EVENTS,
    LEASES,
    NODES,
    PODS,
    ApiError,
    Cluster,
    Json,
)
from timeline import Timeline

DRIVER = "disk.csi.example.com"
UNIQUE_NAME = f"kubernetes.io/csi/{DRIVER}^"
FINALIZER = "external-attacher/disk-csi-example-com"
HEARTBEAT_SECONDS = 10
# A kubelet posts its status this often even when nothing changed. It matters: the controller
# assumes a newly recorded attachment is mounted until the next update of that Node.
STATUS_REPORT_SECONDS = 300

Answer = Literal["ok", "error", "hang"]


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


@dataclass
class Node:
    """How one scripted node behaves, and how the attacher answers for it."""

    name: str
    alive: bool = True  # False: no heartbeat and no reaction to anything
    ready: bool = True  # the Ready condition it posts
    unmounts: bool = True  # False: a volume once mounted stays in volumesInUse
    stops_containers: bool = True  # False: a deleted pod's containers keep running
    finishes_pods: bool = True  # False: a deleted pod stays Terminating
    attach: Answer = "ok"
    detach: Answer = "ok"
    mounted: set[str] = field(default_factory=set)
    reported: float = field(default_factory=time.time)


def volume_of(pod: Json) -> str:
    """Every pod has one claim, and a claim, its PV and the CSI handle share one name."""
    return str(pod["spec"]["volumes"][0]["persistentVolumeClaim"]["claimName"])


def pod_status(phase: str, running: bool) -> Json:
    state = {"running": {}} if running else {"terminated": {"exitCode": int(phase == "Failed")}}
    container = {"name": "app", "image": "app", "imageID": "", "ready": running, "restartCount": 0, "state": state}
    ready = {"type": "Ready", "status": str(running)}
    return {"status": {"phase": phase, "conditions": [ready], "containerStatuses": [container]}}


def is_running(pod: Json) -> bool:
    return any("running" in container["state"] for container in pod["status"].get("containerStatuses", []))


def node_facts(node: Json) -> dict[str, set[str]]:
    status = node.get("status", {})
    return {
        "volumesAttached": {v["name"].removeprefix(UNIQUE_NAME) for v in status.get("volumesAttached", [])},
        "volumesInUse": {name.removeprefix(UNIQUE_NAME) for name in status.get("volumesInUse", [])},
        "taint": {f"{taint['key']}:{taint['effect']}" for taint in node.get("spec", {}).get("taints", [])},
        "ready": {c["status"] for c in status.get("conditions", []) if c["type"] == "Ready"},
    }


def pod_facts(pod: Json) -> dict[str, str]:
    conditions = {c["type"]: c for c in pod["status"].get("conditions", [])}
    return {
        "phase": pod["status"]["phase"],
        "containers": "running" if is_running(pod) else "stopped" if "containerStatuses" in pod["status"] else "",
        "ready": conditions.get("Ready", {}).get("status", ""),
        "disruptionTarget": conditions.get("DisruptionTarget", {}).get("reason", ""),
        "terminating": f"grace={pod['metadata']['deletionGracePeriodSeconds']}"
        if "deletionTimestamp" in pod["metadata"] else "",
    }


def attachment_facts(attachment: Json) -> dict[str, str]:
    status = attachment["status"]
    return {
        "attached": "true" if status["attached"] else "",
        "attachError": status.get("attachError", {}).get("message", ""),
        "detachError": status.get("detachError", {}).get("message", ""),
        "deleting": "true" if "deletionTimestamp" in attachment["metadata"] else "",
    }


class World:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.api = cluster, cluster.api
        self.timeline = Timeline(cluster.log)
        self.scripts: dict[str, Node] = {}
        self.nodes: dict[str, Json] = {}
        self.pods: dict[str, dict[str, Json]] = defaultdict(dict)  # by node, then by name
        self.attachments: dict[str, dict[str, Json]] = defaultdict(dict)  # by node, then by volume
        self._wake_kubelet = self._worker(self._play_kubelet)
        self._wake_attacher = self._worker(self._play_attacher)
        self.api.call("POST", DRIVERS, {"metadata": {"name": DRIVER}, "spec": {"attachRequired": True}})
        self.api.watch(NODES, self._on_node)
        self.api.watch(PODS, self._on_pod)
        self.api.watch(ATTACHMENTS, self._on_attachment)
        self.api.watch(EVENTS, self._on_event)

    def add_node(self, name: str) -> Node:
        node = self.scripts[name] = Node(name)
        annotations = {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
        self.api.call("POST", LEASES, {"metadata": {"name": name}, "spec": {"holderIdentity": name}})
        self.api.call("POST", NODES, {"metadata": {"name": name, "annotations": annotations}})
        threading.Thread(target=self._heartbeat, args=(node,), daemon=True).start()
        return node

    def wake(self, node: str) -> None:
        self._wake_kubelet(node)
        self._wake_attacher(node)

    def renew_lease(self, node: Node) -> None:
        self.api.call("PATCH", f"{LEASES}/{node.name}", {"spec": {"renewTime": now(), "leaseDurationSeconds": 40}})

    def _heartbeat(self, node: Node) -> None:
        while True:
            if node.alive:
                self.renew_lease(node)
                self._wake_kubelet(node.name)
            time.sleep(HEARTBEAT_SECONDS)

    def _worker(self, play: Callable[[Node], None]) -> Callable[[str], None]:
        pending: queue.Queue[str] = queue.Queue()
        queued: set[str] = set()

        def wake(name: str) -> None:
            if name not in queued:
                queued.add(name)
                pending.put(name)

        def work() -> None:
            while name := pending.get():
                queued.discard(name)
                try:
                    play(self.scripts[name])
                except ApiError as error:
                    # Gone or changed under us: the watch is about to wake us with the newer state.
                    if error.status not in (404, 409):
                        raise

        threading.Thread(target=work, daemon=True).start()
        return wake

    def _patch(self, collection: str, seen: Json, patch: Json, subresource: str = "") -> Json:
        metadata = {**patch.get("metadata", {}), "resourceVersion": seen["metadata"]["resourceVersion"]}
        path = f"{collection}/{seen['metadata']['name']}{subresource}"
        return self.api.call("PATCH", path, {**patch, "metadata": metadata})

    def _play_kubelet(self, node: Node) -> None:
        if not node.alive or not (seen := self.nodes.get(node.name)):
            return
        facts = node_facts(seen)
        wanted: set[str] = set()
        finished: list[str] = []
        for name, pod in list(self.pods[node.name].items()):
            volume, phase = volume_of(pod), pod["status"]["phase"]
            if "deletionTimestamp" in pod["metadata"] and node.stops_containers:
                if is_running(pod):
                    self._patch(PODS, pod, pod_status(phase, running=False), "/status")
                if node.finishes_pods:
                    finished.append(name)
            elif phase in ("Pending", "Running"):
                wanted.add(volume)
                if phase == "Pending" and volume in facts["volumesAttached"] & facts["volumesInUse"]:
                    node.mounted.add(volume)
                    self._patch(PODS, pod, pod_status("Running", running=True), "/status")
        if node.unmounts:
            node.mounted &= wanted
        status: Json = {}
        if (in_use := wanted | node.mounted) != facts["volumesInUse"]:
            status["volumesInUse"] = [UNIQUE_NAME + volume for volume in sorted(in_use)]
        if facts["ready"] != {str(node.ready)}:
            stamps = {"lastHeartbeatTime": now(), "lastTransitionTime": now()}
            status["conditions"] = [{"type": "Ready", "status": str(node.ready), **stamps}]
        if not status and time.time() - node.reported > STATUS_REPORT_SECONDS:
            self.timeline.add("lab", "node.periodic-status", node=node.name)
            status["conditions"] = [{**c, "lastHeartbeatTime": now()} for c in seen["status"]["conditions"]]
        if status:
            self._patch(NODES, seen, {"status": status}, "/status")
            node.reported = time.time()
        for name in finished:
            self.api.call("DELETE", f"{PODS}/{name}", {"gracePeriodSeconds": 0})

    def _play_attacher(self, node: Node) -> None:
        for seen in list(self.attachments[node.name].values()):
            status = seen["status"]
            if "deletionTimestamp" in seen["metadata"]:
                if node.detach == "ok":
                    self._patch(ATTACHMENTS, seen, {"metadata": {"finalizers": None}})
                elif node.detach == "error" and "detachError" not in status:
                    error = {"time": now(), "message": "rpc error: code = Internal desc = detach refused"}
                    self._patch(ATTACHMENTS, seen, {"status": {"detachError": error}}, "/status")
            elif not status["attached"]:
                if "finalizers" not in seen["metadata"]:
                    seen = self._patch(ATTACHMENTS, seen, {"metadata": {"finalizers": [FINALIZER]}})
                if node.attach == "ok":
                    self._patch(ATTACHMENTS, seen, {"status": {"attached": True, "attachError": None}}, "/status")
                elif node.attach == "error" and "attachError" not in status:
                    error = {"time": now(), "message": "rpc error: code = Internal desc = attach refused"}
                    self._patch(ATTACHMENTS, seen, {"status": {"attachError": error}}, "/status")

    def _on_node(self, change: str, node: Json) -> None:
        name, rv = node["metadata"]["name"], int(node["metadata"]["resourceVersion"])
        before = node_facts(self.nodes.get(name, {}))
        if change == "DELETED":
            del self.nodes[name]
            self.timeline.add("node", "deleted", node=name, rv=rv)
            return
        for key, after in node_facts(node).items():
            for verb, values in (("remove", before[key] - after), ("add", after - before[key])):
                for value in sorted(values):
                    if key.startswith("volumes"):
                        self.timeline.add("node", f"{key}.{verb}", node=name, volume=value, rv=rv)
                    elif key == "taint":
                        self.timeline.add("node", f"taint.{verb}", node=name, message=value, rv=rv)
                    elif verb == "add":
                        self.timeline.add("node", "ready", node=name, message=value, rv=rv)
        self.nodes[name] = node
        self._wake_kubelet(name)

    def _track(
        self, source: str, change: str, new: Json, cache: dict[str, Json], key: str,
        facts: Callable[[Json], dict[str, str]], pod: str, volume: str,
    ) -> None:
        def add(what: str, message: str = "") -> None:
            node, rv = new["spec"]["nodeName"], int(new["metadata"]["resourceVersion"])
            self.timeline.add(source, what, pod=pod, volume=volume, node=node, message=message, rv=rv)

        if change == "DELETED":
            add("deleted")
            del cache[key]
            return
        if change == "ADDED":
            add("created")
        before = facts(cache.get(key, new))
        for fact, value in facts(new).items():
            if value != before[fact]:
                add(fact, value or "false")
        cache[key] = new

    def _on_pod(self, change: str, pod: Json) -> None:
        name, node = pod["metadata"]["name"], pod["spec"]["nodeName"]
        self._track("pod", change, pod, self.pods[node], name, pod_facts, name, volume_of(pod))
        self._wake_kubelet(node)

    def _on_attachment(self, change: str, attachment: Json) -> None:
        volume, node = attachment["spec"]["source"]["persistentVolumeName"], attachment["spec"]["nodeName"]
        self.timeline.attachments[attachment["metadata"]["name"]] = (volume, node)
        self._track("attachment", change, attachment, self.attachments[node], volume, attachment_facts, "", volume)
        self._wake_attacher(node)

    def _on_event(self, change: str, event: Json) -> None:
        subject = event["involvedObject"]
        if change != "DELETED" and subject["kind"] in ("Pod", "Node"):
            self.timeline.add(
                "event", event["reason"],
                pod=subject["name"] if subject["kind"] == "Pod" else "",
                node=subject["name"] if subject["kind"] == "Node" else "",
                message=f"{event['type']} x{event.get('count', 1)}: {event['message']}",
                rv=int(event["metadata"]["resourceVersion"]),
            )
