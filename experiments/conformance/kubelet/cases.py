"""The experiments. A case acts and waits; it asserts nothing, the recording is the result."""

import os
import random
import signal
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import sleep

from cluster import DRIVER, IDLE, IMAGE, Cluster, Json, Node, background, sh, until


@dataclass
class Pod:
    name: str
    uid: str
    node: Node

    @property
    def dir(self) -> str:
        return f"/var/lib/kubelet/pods/{self.uid}"

    def pid(self) -> int | None:
        """The container's first process, which carries the pod's UID in its environment."""
        for process in sorted(Path("/proc").glob("[0-9]*"), key=lambda p: int(p.name)):
            try:
                if f"LAB_POD={self.uid}".encode() in (process / "environ").read_bytes():
                    return int(process.name)
            except OSError:
                pass
        return None


Volume = tuple[Json, list[Json]]  # a pod volume and its mounts


def volume(name: str, source: Json, *mounts: Json) -> Volume:
    return {"name": name, **source}, [{"name": name, **m} for m in mounts or ({"mountPath": f"/mnt/{name}"},)]


def config_volume(name: str, *mounts: Json) -> Volume:
    return volume(name, {"configMap": {"name": name}}, *mounts)


class Trial:
    """One run of one case, in a Kubernetes namespace named after it."""

    def __init__(self, cluster: Cluster, name: str) -> None:
        self.cluster, self.name, self.base = cluster, name, f"/api/v1/namespaces/{name}"
        self.nodes = [cluster.nodes[node] for node in CASES[name].nodes]
        self.node, self.disk, self.random = self.nodes[0], f"disk-{name}", random.Random(name)
        cluster.api("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        cluster.api("POST", f"{self.base}/serviceaccounts", {"metadata": {"name": "default"}})

    def note(self, what: str, message: str = "", pod: Pod | None = None, source: str = "action", **more: object) -> None:
        about = {"uid": pod.uid, "node": pod.node.name} if pod else {}
        self.cluster.journal.add(source, what, message, case=self.name, **about, **more)

    def config(self, name: str, value: str, key: str = "key") -> Volume:
        self.note("configmap.write", f"{key}={value}", volume=name)
        body = {"metadata": {"name": name}, "data": {key: value}}
        if not self.cluster.api("PATCH", f"{self.base}/configmaps/{name}", body):
            self.cluster.api("POST", f"{self.base}/configmaps", body)
        return config_volume(name)

    def secret(self) -> Volume:
        self.cluster.api("POST", f"{self.base}/secrets", {"metadata": {"name": "certs"}, "stringData": {"key": "x"}})
        return volume("certs", {"secret": {"secretName": "certs"}})

    def claim(self) -> Volume:
        """A bound ReadWriteOnce claim. The PV and the CSI volume handle share one name."""
        common = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
        self.cluster.api("POST", "/api/v1/persistentvolumes", {"metadata": {"name": self.disk}, "spec": {
            **common, "capacity": {"storage": "1Gi"}, "csi": {"driver": DRIVER, "volumeHandle": self.disk}}})
        self.cluster.api("POST", f"{self.base}/persistentvolumeclaims", {"metadata": {"name": "data"}, "spec": {
            **common, "volumeName": self.disk, "resources": {"requests": {"storage": "1Gi"}}}})
        until(lambda: self.cluster.api("GET", f"{self.base}/persistentvolumeclaims/data")["status"]["phase"] == "Bound",
              60, 0.5)
        return volume("data", {"persistentVolumeClaim": {"claimName": "data"}})

    def create(self, name: str, *volumes: Volume, node: Node | None = None, script: str = IDLE) -> Pod:
        node = node or self.node
        self.note("pod.create", " ".join(v["name"] for v, _ in volumes), node=node.name, name=name)
        made = self.cluster.api("POST", f"{self.base}/pods", {"metadata": {"name": name}, "spec": {
            "nodeName": node.name, "hostNetwork": True, "automountServiceAccountToken": False,
            "volumes": [v for v, _ in volumes],
            "containers": [{"name": "main", "image": IMAGE, "imagePullPolicy": "Never", "command": ["sh", "-c", script],
                            "env": [{"name": "LAB_POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.uid"}}}],
                            "volumeMounts": [m for _, mounts in volumes for m in mounts]}]}})
        pod = Pod(name, made["metadata"]["uid"], node)
        self.note("uid", name, pod, source="meta")
        return pod

    def delete(self, pod: Pod, force: bool = False) -> None:
        self.note("pod.force-delete" if force else "pod.delete", pod=pod)
        self.cluster.api("DELETE", f"{self.base}/pods/{pod.name}" + ("?gracePeriodSeconds=0" if force else ""))

    def wait(self, what: str, condition: Callable[[], object], seconds: float, pod: Pod | None = None) -> None:
        if not until(condition, seconds):
            self.note("wait.expired", f"not {what} after {seconds}s", pod, source="probe")

    def running(self, pod: Pod, seconds: float = 200) -> Pod:
        self.wait("running", lambda: " running" in self.cluster.pods.get(pod.uid, {}).get("state", ""), seconds, pod)
        return pod

    def gone(self, pod: Pod, seconds: float = 200) -> None:
        self.wait("gone", lambda: self.cluster.pods[pod.uid]["what"] == "pod.gone", seconds, pod)

    def cleaned(self, pod: Pod, seconds: float = 200) -> None:
        if until(lambda: not pod.node.path(pod.dir).exists(), seconds):
            self.note("pod-dir.removed", pod=pod, source="probe")
        else:
            self.note("wait.expired", f"pod directory still there after {seconds}s", pod, source="probe")

    def remove(self, pod: Pod) -> None:
        self.delete(pod)
        self.gone(pod)

    def detached(self, seconds: float = 200) -> None:
        self.wait("detached", lambda: self.disk not in self.cluster.attached, seconds)
        sleep(2)

    def fault(self, method: str, kind: str) -> None:
        self.note("fault.set" if kind else "fault.clear", f"{method} {kind}".strip(), volume=self.disk)
        (self.cluster.run / "faults" / f"{self.disk}.{method}").write_text(kind)

    def hold(self, pod: Pod, path: str) -> "subprocess.Popen[bytes]":
        """Keep a path open from a process on the node, outside any container."""
        self.note("hold", path, pod)
        holder = self.cluster.spawn("holder", *pod.node.enter, "sh", "-c", f"exec sleep infinity 3<{path}")
        sleep(1)
        return holder

    def release(self, holder: "subprocess.Popen[bytes]") -> None:
        self.note("release")
        holder.kill()

    def kill_kubelet(self) -> None:
        self.note("kubelet.kill", "SIGKILL", node=self.node.name)
        self.node.kubelet.kill()
        self.node.kubelet.wait()

    def start_kubelet(self) -> None:
        self.note("kubelet.start", node=self.node.name)
        self.node.start_kubelet()

    def read(self, pod: Pod, path: str, wanted: str | None = None, seconds: float = 150) -> None:
        """Record what the container sees in a file, optionally once it holds the wanted text."""
        pid = pod.pid()

        def content() -> str:
            try:
                return Path(f"/proc/{pid}/root{path}").read_text()
            except OSError as error:
                return f"<{error.strerror if pid else 'no container'}>"

        until(lambda: wanted in (None, content()), seconds)
        self.note("read", f"{path}={content()}", pod, source="probe")

    def snapshot(self, pod: Pod, label: str) -> None:
        """Save the mount table, the files on disk and what kubectl shows."""
        out = self.cluster.run / "snapshots"
        out.mkdir(exist_ok=True)
        kubectl = f"kubectl --kubeconfig={self.cluster.run}/kubeconfig -n {self.name}"
        mounts = [m for m in pod.node.mountinfo() if pod.uid in m or f" {self.disk} " in m]
        self.note("mounts", f"{label}: {len(mounts)} mounted", pod, source="probe")
        (out / f"{self.name}.{label}.mountinfo").write_text("".join(f"{m}\n" for m in mounts))
        for suffix, command in (("tree.txt", f"find {pod.dir} -printf '%M %p %l\\n' | sort -k2"),
                                ("describe.txt", f"{kubectl} describe pod {pod.name}"),
                                ("events.json", f"{kubectl} get events -o json")):
            (out / f"{self.name}.{label}.{suffix}").write_text(sh(*pod.node.enter, "sh", "-c", f"{command} || true"))

    def pause(self, most: float = 10) -> None:
        """Move off the phase of the kubelet's periodic loops."""
        sleep(self.random.uniform(0, most))


Play = Callable[[Trial], None]


@dataclass
class Case:
    play: Play
    nodes: tuple[str, ...]
    doc: str


CASES: dict[str, Case] = {}


def case(*nodes: str, name: str = "", doc: str = "") -> Callable[[Play], Play]:
    """Register a case. Cases that name the same node share its kubelet."""
    def register(play: Play) -> Play:
        CASES[name or play.__name__.replace("_", "-")] = Case(play, nodes, doc or play.__doc__ or "")
        return play
    return register


# Volumes that need no attach


def four_volumes(t: Trial) -> list[Volume]:
    token = {"projected": {"sources": [{"serviceAccountToken": {"path": "token", "expirationSeconds": 3600}}]}}
    return [t.config("config", "v1"), t.secret(), volume("scratch", {"emptyDir": {}}), volume("token", token)]


@case("node-quiet")
def basic(t: Trial) -> None:
    """Start and stop a pod with configMap, secret, emptyDir and token volumes, ten times."""
    volumes = four_volumes(t)
    for i in range(10):
        pod = t.running(t.create(f"app-{i}", *volumes))
        if i == 0:
            t.snapshot(pod, "running")
        sleep(3)
        t.pause(4)
        t.remove(pod)
        t.cleaned(pod)
        t.pause(4)


@case("node-a")
def missing_configmap(t: Trial) -> None:
    """A pod names a configMap that is created only 420 s later."""
    pod = t.create("app", config_volume("config"), t.secret())
    sleep(420)
    t.snapshot(pod, "waiting")
    t.config("config", "v1")
    t.remove(t.running(pod))


@case("node-a")
def missing_configmap_delete(t: Trial) -> None:
    """A pod is deleted while it waits for a missing configMap."""
    pod = t.create("app", config_volume("config"), t.secret())
    sleep(20)
    t.remove(pod)
    t.cleaned(pod)


@case("node-a")
def configmap_update(t: Trial) -> None:
    """Update a configMap mounted whole and through subPath, five times."""
    t.config("config", "v0")
    pod = t.running(t.create("app", config_volume("config", {"mountPath": "/mnt/whole"},
                                                  {"mountPath": "/mnt/file", "subPath": "key"})))
    for i in range(1, 6):
        t.pause(50)
        t.config("config", f"v{i}")
        t.read(pod, "/mnt/whole/key", f"v{i}")
        t.read(pod, "/mnt/file")
    t.remove(pod)


@case("node-a")
def configmap_deleted(t: Trial) -> None:
    """A running pod's configMap is deleted, so that remounts fail, and later comes back."""
    pod = t.running(t.create("app", t.config("config", "v1")))
    t.note("configmap.delete", volume="config")
    t.cluster.api("DELETE", f"{t.base}/configmaps/config")
    sleep(260)
    t.read(pod, "/mnt/config/key")
    t.config("config", "v2")
    t.read(pod, "/mnt/config/key", "v2")
    t.remove(pod)


@case("node-a")
def nested_mounts(t: Trial) -> None:
    """One configMap is mounted inside another's mountPath; both are updated."""
    t.config("inner", "v1")
    t.config("outer", "v1")
    pod = t.running(t.create("app", config_volume("inner", {"mountPath": "/etc/app/component"}),
                             config_volume("outer", {"mountPath": "/etc/app"})))
    sleep(5)
    t.config("inner", "v2")
    t.config("outer", "v2")
    t.read(pod, "/etc/app/key", "v2")
    t.read(pod, "/etc/app/component/key", "v2")
    t.snapshot(pod, "updated")
    t.config("outer", "clash", key="component")  # a key with the name of the inner mount point
    sleep(100)
    t.read(pod, "/etc/app/component/key")
    t.snapshot(pod, "clash")
    t.remove(pod)


def subpath_pod(t: Trial, name: str) -> Pod:
    t.config("config", "v1")
    return t.running(t.create(name, config_volume("config", {"mountPath": "/mnt/file", "subPath": "key"})))


@case("node-symlink", name="subpath-symlink", doc="As subpath, with the kubelet root behind a symlink.")
@case("node-a")
def subpath(t: Trial) -> None:
    """subPath on a configMap file: plain stop; then update, container restart and stop."""
    pod = subpath_pod(t, "plain")
    t.snapshot(pod, "running")
    t.remove(pod)
    pod = subpath_pod(t, "updated")
    sleep(5)
    t.config("config", "v2")
    on_disk = pod.node.path(f"{pod.dir}/volumes/kubernetes.io~configmap/config/key")
    t.wait("updated", lambda: on_disk.read_text() == "v2", 150, pod)
    t.read(pod, "/mnt/file")
    t.snapshot(pod, "updated")
    if pid := pod.pid():
        t.note("container.exit", pod=pod)
        os.kill(pid, signal.SIGTERM)
    sleep(40)
    t.read(pod, "/mnt/file")
    t.snapshot(pod, "restarted")
    t.remove(pod)
    t.cleaned(pod)


@case("node-symlink", name="busy-subpath-symlink", doc="As busy-subpath, with the kubelet root behind a symlink.")
@case("node-a")
def busy_subpath(t: Trial) -> None:
    """A subPath bind mount is held open for 45 s after the pod is deleted."""
    pod = subpath_pod(t, "app")
    holder = t.hold(pod, f"{pod.dir}/volume-subpaths/config/main/0")
    t.delete(pod)
    sleep(45)
    t.snapshot(pod, "stuck")
    t.release(holder)
    t.gone(pod)
    t.cleaned(pod)


def busy_secret(t: Trial) -> tuple[Pod, "subprocess.Popen[bytes]"]:
    pod = t.running(t.create("app", t.secret(), t.config("config", "v1")))
    holder = t.hold(pod, f"{pod.dir}/volumes/kubernetes.io~secret/certs")
    t.delete(pod)
    return pod, holder


@case("node-a")
def busy_mount(t: Trial) -> None:
    """A secret's tmpfs is held open for 300 s after the pod is deleted."""
    pod, holder = busy_secret(t)
    sleep(300)
    t.snapshot(pod, "stuck")
    t.release(holder)
    t.gone(pod)
    t.cleaned(pod)


@case("node-a")
def busy_mount_force(t: Trial) -> None:
    """As busy-mount, with a forced delete after 20 s and the release 130 s later."""
    pod, holder = busy_secret(t)
    sleep(20)
    t.delete(pod, force=True)
    sleep(130)
    t.snapshot(pod, "stuck")
    t.release(holder)
    t.cleaned(pod)


@case("node-restart-1")
def busy_mount_restart(t: Trial) -> None:
    """As busy-mount-force, with a kubelet restart while the mount is still held."""
    pod, holder = busy_secret(t)
    sleep(20)
    t.delete(pod, force=True)
    sleep(20)
    t.kill_kubelet()
    t.start_kubelet()
    sleep(45)
    t.release(holder)
    t.cleaned(pod)


@case("node-b")
def leaked_mount(t: Trial) -> None:
    """Another container has a copy of the secret's mount (hostPath) when the pod is deleted."""
    pod = t.running(t.create("app", t.secret()))
    collector = t.running(t.create("collector", volume("host", {"hostPath": {"path": "/var/lib"}})))

    def copies() -> None:
        count = Path(f"/proc/{collector.pid()}/mountinfo").read_text().count(f"{pod.uid}/volumes")
        t.note("mounts", f"{count} of app's mounts in the collector", collector, source="probe")

    copies()
    t.remove(pod)
    copies()
    t.remove(collector)


# CSI


@case("node-quiet-csi")
def csi_basic(t: Trial) -> None:
    """Start and stop a pod with an attachable ReadWriteOnce CSI volume, ten times."""
    data = t.claim()
    for i in range(10):
        pod = t.running(t.create(f"app-{i}", data))
        if i == 0:
            t.snapshot(pod, "running")
        sleep(2)
        t.pause()
        t.remove(pod)
        t.detached()
        t.pause()


@case("node-b")
def csi_shared(t: Trial) -> None:
    """Two pods on one node share the volume and are deleted 25 s apart."""
    data = t.claim()
    pods = [t.create(name, data) for name in ("first", "second")]
    for pod in pods:
        t.running(pod)
    t.snapshot(pods[0], "running")
    t.remove(pods[0])
    sleep(25)
    t.remove(pods[1])
    t.detached()


def setup_fault(method: str, *kinds: str) -> Play:
    def play(t: Trial) -> None:
        data = t.claim()
        t.fault(method, kinds[0])
        pod = t.create("app", data)
        sleep(160 if kinds[0] == "hang" else 35)
        for kind in kinds[1:]:
            t.fault(method, kind)
            sleep(45)
        t.snapshot(pod, "waiting")
        t.remove(pod)
        if t.cluster.pods[pod.uid]["what"] != "pod.gone":
            t.fault(method, "")
            t.gone(pod)
        t.detached()
        t.snapshot(pod, "after")
    return play


def teardown_fault(method: str, kind: str) -> Play:
    def play(t: Trial) -> None:
        pod = t.running(t.create("app", t.claim()))
        t.fault(method, kind)
        t.delete(pod)
        sleep(150 if kind == "hang" else 45)
        t.fault(method, "")
        t.gone(pod)
        t.detached()
        t.snapshot(pod, "after")
    return play


for step in ("Stage", "Publish"):
    for faults in ("final", "deadline", "hang", "deadline-final"):
        case("node-b", name=f"csi-{step.lower()}-{faults}",
             doc=f"Node{step}Volume fails ({faults.replace('-', ', then ')}); the pod is deleted.")(
            setup_fault(f"Node{step}Volume", *faults.split("-")))
for step in ("Unpublish", "Unstage"):
    for faults in ("final", "deadline", "hang"):
        case("node-b", name=f"csi-{step.lower()}-{faults}", doc=f"Node{step}Volume fails ({faults}), then recovers.")(
            teardown_fault(f"Node{step}Volume", faults))


def restart(delete: bool, force: bool = False) -> Play:
    def play(t: Trial) -> None:
        pod = t.running(t.create("app", t.claim(), t.secret(), t.config("config", "v1")))
        sleep(5)
        t.kill_kubelet()
        if delete:
            t.delete(pod, force)
        sleep(15)
        t.start_kubelet()
        if not delete:
            sleep(60)
            t.delete(pod)
        t.gone(pod)
        cleanup = background(t.cleaned, pod)
        t.detached()
        cleanup.join()
        t.snapshot(pod, "after")
    return play


case("node-restart-2", name="csi-restart-kept", doc="The kubelet is down for 15 s; the pod stays.")(restart(False))
case("node-restart-3", name="csi-restart-deleted", doc="The pod is deleted while the kubelet is down.")(restart(True))
case("node-restart-4", name="csi-restart-forced", doc="The pod is force-deleted while the kubelet is down.")(
    restart(True, force=True))


@case("node-b")
def csi_replace(t: Trial) -> None:
    """A pod is replaced on the same node: at once, then 0, 3 and 12 s after it is gone."""
    data = t.claim()
    old = t.running(t.create("app-0", data))
    for i, gap in enumerate((None, 0, 3, 12), 1):
        sleep(3)
        t.delete(old)
        if gap is not None:
            t.gone(old)
            sleep(gap)
        old = t.running(t.create(f"app-{i}", data))
    t.remove(old)
    t.detached()


@case("node-a", "node-b")
def csi_handoff(t: Trial) -> None:
    """The old pod is deleted as its replacement is created on the other node, six times."""
    data = t.claim()
    old = t.running(t.create("app-0", data))
    for i in range(1, 7):
        sleep(2)
        t.pause()
        t.delete(old)
        old = t.running(t.create(f"app-{i}", data, node=t.nodes[i % 2]))
    t.remove(old)
    t.detached()


@case("node-a", "node-b")
def csi_handoff_slow_stop(t: Trial) -> None:
    """A hand-off while the old pod's container ignores SIGTERM for its 30 s of grace."""
    data = t.claim()
    old = t.running(t.create("old", data, script="while :; do sleep 3600; done"))
    sleep(3)
    t.delete(old)
    t.remove(t.running(t.create("new", data, node=t.nodes[1])))
    t.detached()


@case("node-self-a", "node-self-b", name="csi-no-controller-handoff",
      doc="As csi-handoff-stuck, on kubelets that attach for themselves (1.17).")
@case("node-a", "node-b")
def csi_handoff_stuck(t: Trial) -> None:
    """A hand-off while the old pod's CSI mount is held open for 440 s."""
    data = t.claim()
    old = t.running(t.create("old", data))
    holder = t.hold(old, f"{old.dir}/volumes/kubernetes.io~csi/{t.disk}/mount")
    t.delete(old)
    new = t.create("new", data, node=t.nodes[1])
    sleep(440)
    t.snapshot(new, "waiting")
    t.release(holder)
    t.remove(t.running(new))
    t.gone(old)


@case("node-a", "node-b")
def csi_handoff_forced(t: Trial) -> None:
    """As csi-handoff-stuck, but the old pod is force-deleted after 20 s."""
    data = t.claim()
    old = t.running(t.create("old", data))
    holder = t.hold(old, f"{old.dir}/volumes/kubernetes.io~csi/{t.disk}/mount")
    t.delete(old)
    new = t.create("new", data, node=t.nodes[1])
    sleep(20)
    t.delete(old, force=True)
    sleep(420)
    t.release(holder)
    t.remove(t.running(new))
    t.cleaned(old)


@case("node-self-a")
def csi_no_controller(t: Trial) -> None:
    """A CSI volume on a kubelet with enableControllerAttachDetach off."""
    pod = t.running(t.create("app", t.claim()), 150)
    t.snapshot(pod, "started")
    t.remove(pod)
    t.detached()
    sleep(15)


# Failures that `volsim explore` found first


@case("node-a")
def csi_unstage_then_stage_final(t: Trial) -> None:
    """NodeUnstageVolume fails, a second pod's NodeStageVolume gets a final error, and that pod is deleted."""
    data = t.claim()
    old = t.running(t.create("old", data))
    t.fault("NodeUnstageVolume", "final")
    t.fault("NodeStageVolume", "final")
    t.remove(old)
    sleep(5)
    new = t.create("new", data)
    sleep(25)
    t.fault("NodeUnstageVolume", "")
    t.remove(new)
    t.detached()


@case("node-a")
def csi_publish_deadline_final(t: Trial) -> None:
    """NodePublishVolume mounts and times out, its retries get a final error, and the pod is force-deleted."""
    t.fault("NodePublishVolume", "deadline")
    pod = t.create("app", t.claim())
    t.wait("published", lambda: any(pod.uid in mount for mount in t.node.mountinfo()), 90)
    sleep(5)
    t.fault("NodePublishVolume", "final")
    sleep(20)
    t.delete(pod, force=True)
    sleep(45)


@case("node-restart-stage")
def csi_restart_in_stage(t: Trial) -> None:
    """The kubelet is killed during NodeStageVolume, and the pod is deleted before it is back."""
    t.fault("NodeStageVolume", "hang")
    pod = t.create("app", t.claim())
    t.wait("staged", lambda: any(f" {t.disk} " in mount for mount in t.node.mountinfo()), 90)
    sleep(2)
    t.kill_kubelet()
    t.delete(pod)
    sleep(2)
    t.start_kubelet()
    t.gone(pod)
    t.detached()
