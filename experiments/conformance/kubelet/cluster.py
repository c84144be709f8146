"""A throwaway cluster: real control plane, kubelets and containerd, plus what observes them."""

import hashlib
import http.client
import io
import json
import os
import select
import shutil
import ssl
import subprocess
import sys
import tarfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
HERE = Path(__file__).resolve().parent
VERSION = os.environ.get("K8S", "1.34.3")
MINOR = int(VERSION.split(".")[1])
DRIVER = "mock.csi.example"
IMAGE = "lab.invalid/busybox:1"
IDLE = 'trap "exit 0" TERM; while :; do sleep 3600 & wait; done'
ATTACH_SECONDS = 1.0  # how long the mock storage takes to attach or to detach
ATTACHMENTS = "/apis/storage.k8s.io/v1/volumeattachments"
# The kubelet wants these machine-wide values. It is shown plain files that hold them.
SYSCTLS = {"vm/overcommit_memory": 1, "vm/panic_on_oom": 0, "kernel/panic": 10, "kernel/panic_on_oops": 1,
           "kernel/keys/root_maxkeys": 1000000, "kernel/keys/root_maxbytes": 25000000}


def sh(*argv: object) -> str:
    done = subprocess.run([str(a) for a in argv], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{argv}: {done.stderr}")
    return done.stdout


def background(function: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=args, daemon=True)
    thread.start()
    return thread


def until(condition: Callable[[], object], seconds: float, step: float = 0.05) -> bool:
    end = time.time() + seconds
    while not condition():
        if time.time() > end:
            return False
        time.sleep(step)
    return True


class Journal:
    """Append-only observations with wall-clock times; timeline.py splits them by case."""

    def __init__(self, run: Path) -> None:
        self.fd = os.open(run / "journal.jsonl", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)

    def add(self, source: str, what: str, message: str = "", **fields: object) -> None:
        row = {"time": time.time(), "source": source, "what": what, "message": message, **fields}
        os.write(self.fd, (json.dumps(row) + "\n").encode())


def isolate(run: Path) -> None:
    """Leave nothing of the host's kernel settings, cgroups or sockets within reach."""
    if os.getpid() != 1:
        sys.exit("start this through lab.sh, which creates the namespaces")
    sh("ip", "link", "set", "lo", "up")
    sh("hostname", "lab")
    sh("mount", "-t", "tmpfs", "tmpfs", "/run")
    sh("mount", "--bind", "-o", "ro", "/proc/sys", "/proc/sys")
    for name, value in SYSCTLS.items():
        plain = Path("/run") / name.replace("/", ".")
        plain.write_text(f"{value}\n")
        sh("mount", "--bind", plain, f"/proc/sys/{name}")
    for line in Path("/proc/mounts").read_text().splitlines():
        if line.split()[2] in ("cgroup", "cgroup2"):
            sh("mount", "-o", "remount,bind,ro", line.split()[1])
    # In rootless mode runc accepts that it cannot create cgroups.
    (run / "runc").write_text('#!/bin/sh\nexec runc --rootless=true "$@"\n')
    (run / "runc").chmod(0o755)


def write_image(target: Path) -> None:
    """One busybox image serves as both the sandbox and the workload."""
    def archive(files: dict[str, bytes], links: tuple[str, ...] = ()) -> bytes:
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w") as tar:
            for name, data in files.items():
                info = tarfile.TarInfo(name)
                info.size, info.mode = len(data), 0o755
                tar.addfile(info, io.BytesIO(data))
            for name in links:
                info = tarfile.TarInfo(name)
                info.type, info.linkname = tarfile.SYMTYPE, "busybox"
                tar.addfile(info)
        return buffer.getvalue()

    layer = archive({"bin/busybox": Path(str(shutil.which("busybox"))).read_bytes()}, ("bin/sh", "bin/sleep"))
    config = {"architecture": "amd64", "os": "linux", "config": {"Cmd": ["/bin/sh", "-c", IDLE], "Env": ["PATH=/bin"]},
              "rootfs": {"type": "layers", "diff_ids": ["sha256:" + hashlib.sha256(layer).hexdigest()]}}
    manifest = [{"Config": "config.json", "RepoTags": [IMAGE], "Layers": ["layer.tar"]}]
    target.write_bytes(archive({"layer.tar": layer, "config.json": json.dumps(config).encode(),
                                "manifest.json": json.dumps(manifest).encode()}))


class Cluster:
    def __init__(self, run: Path) -> None:
        self.run, self.journal, self.token = run, Journal(run), os.urandom(16).hex()
        self.pods: dict[str, Json] = {}  # by UID
        self.volumes: dict[tuple[str, str], set[str]] = {}  # by (node, status field)
        self.attached: dict[str, str] = {}  # the storage's own view: volume to node
        self.nodes: dict[str, Node] = {}
        self.seen: dict[str, object] = {}
        isolate(run)
        write_image(run / "image.tar")
        (run / "faults").mkdir()
        sh(sys.executable, "-m", "grpc_tools.protoc", f"-I{HERE}", f"--python_out={run}", "mock.proto")
        self.start_control_plane()
        for path, handler in (("/api/v1/pods", self.on_pod), ("/api/v1/nodes", self.on_node),
                              ("/api/v1/events", self.on_event), (ATTACHMENTS, self.on_attachment)):
            background(self.watch, path, handler)

    def spawn(self, log: str, *argv: object) -> "subprocess.Popen[bytes]":
        with open(self.run / f"{log}.log", "ab") as out:
            return subprocess.Popen([str(a) for a in argv], stdout=out, stderr=out, cwd=self.run)

    def start_control_plane(self) -> None:
        run = self.run
        sh("ip", "addr", "add", "192.0.2.1/32", "dev", "lo")
        sh("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=lab", "-addext",
           "subjectAltName=IP:127.0.0.1", "-keyout", run / "tls.key", "-out", run / "tls.crt")
        self.tls = ssl.create_default_context(cafile=run / "tls.crt")
        (run / "tokens.csv").write_text(f"{self.token},lab,lab,system:masters\n")
        (run / "kubeconfig").write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "lab",
            "clusters": [{"name": "lab", "cluster": {"server": "https://127.0.0.1:6443",
                                                     "certificate-authority": str(run / "tls.crt")}}],
            "users": [{"name": "lab", "user": {"token": self.token}}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}]}))
        self.spawn("etcd", "etcd", "--data-dir=/run/etcd", "--listen-client-urls=http://127.0.0.1:2379",
                   "--advertise-client-urls=http://127.0.0.1:2379", "--listen-peer-urls=http://127.0.0.1:2380")
        self.spawn("apiserver", "kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--bind-address=127.0.0.1",
                   "--advertise-address=192.0.2.1", "--service-cluster-ip-range=198.51.100.0/24",
                   "--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--token-auth-file=tokens.csv",
                   "--service-account-key-file=tls.key", "--service-account-signing-key-file=tls.key",
                   "--service-account-issuer=lab", "--api-audiences=lab",
                   *(["--insecure-port=0"] if MINOR < 20 else []))

        def ready() -> bool:
            try:
                return bool(self.api("GET", "/api/v1/namespaces/default"))
            except (OSError, RuntimeError):
                return False

        if not until(ready, 180, 0.5):
            raise RuntimeError("the API server did not start")
        self.spawn("controller", "kube-controller-manager", "--kubeconfig=kubeconfig", "--leader-elect=false", "-v=4",
                   "--controllers=attachdetach,persistentvolume-binder,pvc-protection,pv-protection",
                   "--bind-address=127.0.0.1", "--flex-volume-plugin-dir=/run/flex",
                   *(["--port=0"] if MINOR < 22 else []))
        self.api("POST", f"/apis/storage.k8s.io/{'v1' if MINOR >= 18 else 'v1beta1'}/csidrivers",
                 {"metadata": {"name": DRIVER}, "spec": {"attachRequired": True}})

    def request(self, method: str, path: str, body: Json | None = None) -> http.client.HTTPResponse:
        connection = http.client.HTTPSConnection("127.0.0.1", 6443, context=self.tls)
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        connection.request(method, path, None if body is None else json.dumps(body),
                           {"Authorization": f"Bearer {self.token}", "Content-Type": kind, "Connection": "close"})
        return connection.getresponse()

    def api(self, method: str, path: str, body: Json | None = None) -> Json:
        """The reply, or {} if what is read, patched or deleted does not exist."""
        response = self.request(method, path, body)
        reply: Json = json.loads(response.read())
        if response.status == 404 and method != "POST":
            return {}
        if response.status >= 300:
            raise RuntimeError(f"{method} {path}: {reply}")
        return reply

    def watch(self, path: str, handler: Callable[[str, Json], None]) -> None:
        for line in self.request("GET", f"{path}?watch=1&resourceVersion=0&timeoutSeconds=86400"):
            event = json.loads(line)
            handler(event["type"], event["object"])
        print(f"the watch on {path} ended: recordings are incomplete", flush=True)

    def changed(self, key: str, value: object) -> bool:
        before, self.seen[key] = self.seen.get(key), value
        return before != value

    def on_pod(self, kind: str, pod: Json) -> None:
        meta, status = pod["metadata"], pod["status"]
        state = status["phase"]
        for container in status.get("containerStatuses", []):
            for name, detail in container["state"].items():
                state += f" {name}:{detail.get('reason', '')}".rstrip(":") + f" restarts={container['restartCount']}"
        what = "pod.gone" if kind == "DELETED" else "pod.terminating" if "deletionTimestamp" in meta else "pod.status"
        if self.changed(meta["uid"], (what, state)):
            self.journal.add("api", what, state, uid=meta["uid"], node=pod["spec"]["nodeName"])
        self.pods[meta["uid"]] = {"what": what, "state": state}

    def on_node(self, _kind: str, node: Json) -> None:
        name, status = node["metadata"]["name"], node["status"]
        for field, now in (("volumesInUse", set(status.get("volumesInUse", []))),
                           ("volumesAttached", {v["name"] for v in status.get("volumesAttached", [])})):
            now = {unique.split("^")[-1] for unique in now}
            for volume in sorted(now ^ self.volumes.get((name, field), set())):
                self.journal.add("api", f"{field}.{'add' if volume in now else 'remove'}", node=name, volume=volume)
            self.volumes[name, field] = now

    def on_event(self, kind: str, event: Json) -> None:
        if kind != "DELETED" and event["involvedObject"]["kind"] == "Pod":
            self.journal.add("event", event["reason"], event["message"], uid=event["involvedObject"].get("uid"),
                             node=event["source"].get("host"), count=event.get("count"))

    def on_attachment(self, kind: str, attachment: Json) -> None:
        meta, node = attachment["metadata"], attachment["spec"]["nodeName"]
        volume = attachment["spec"]["source"]["persistentVolumeName"]
        what = ("gone" if kind == "DELETED" else "deleting" if "deletionTimestamp" in meta
                else "attached" if attachment["status"]["attached"] else "created")
        if self.changed(meta["uid"], what):
            self.journal.add("api", f"attachment.{what}", node=node, volume=volume)
            if what in ("created", "deleting"):
                background(self.play_attacher, f"{ATTACHMENTS}/{meta['name']}", volume, node, what == "created")

    def play_attacher(self, path: str, volume: str, node: str, attach: bool) -> None:
        """Stand in for the external attacher and for storage that serves one node at a time."""
        if not attach:
            time.sleep(ATTACH_SECONDS)
            if self.attached.get(volume) == node:
                del self.attached[volume]
            self.api("PATCH", path, {"metadata": {"finalizers": None}})
            return
        reply = self.api("PATCH", path, {"metadata": {"finalizers": [f"{DRIVER}/attacher"]}})
        while reply and "deletionTimestamp" not in reply["metadata"] and not reply["status"]["attached"]:
            time.sleep(ATTACH_SECONDS)
            free = self.attached.setdefault(volume, node) == node
            error = None if free else {"message": "volume is attached to another node"}
            reply = self.api("PATCH", f"{path}/status", {"status": {"attached": free, "attachError": error}})


class Node:
    """A kubelet, a containerd and a mock CSI plugin in a mount namespace of their own."""

    def __init__(self, cluster: Cluster, name: str, symlink_root: bool = False, controller_attach: bool = True) -> None:
        self.cluster, self.name, self.dir = cluster, name, cluster.run / name
        cluster.nodes[name] = self
        self.address = f"192.0.2.{10 + len(cluster.nodes)}"
        sh("ip", "addr", "add", f"{self.address}/32", "dev", "lo")
        for sub in ("var/lib", "var/log", "cni"):
            (self.dir / sub).mkdir(parents=True)
        if symlink_root:
            (self.dir / "var/lib/kubelet-real").mkdir()
            (self.dir / "var/lib/kubelet").symlink_to("kubelet-real")
        self.pid = cluster.spawn(f"{name}.namespace", "unshare", "--mount", "sh", "-ec", f"""
            mount --bind {name}/var/lib /var/lib; mount --bind {name}/var/log /var/log
            mount -t tmpfs tmpfs /run; mount --make-rshared /; touch {name}/ready; exec sleep infinity""").pid
        until((self.dir / "ready").exists, 30)
        self.enter = ("nsenter", f"--target={self.pid}", "--mount")
        self.start_containerd()
        (self.dir / "kubelet.json").write_text(json.dumps({
            "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
            "address": self.address, "readOnlyPort": 0, "healthzPort": 0,
            "authentication": {"webhook": {"enabled": False}, "x509": {"clientCAFile": f"{cluster.run}/tls.crt"}},
            "authorization": {"mode": "AlwaysAllow"},
            "cgroupsPerQOS": False, "enforceNodeAllocatable": [], "failSwapOn": False, "oomScoreAdj": 0,
            "protectKernelDefaults": True, "makeIPTablesUtilChains": False, "imageGCHighThresholdPercent": 100,
            "evictionHard": {"memory.available": "1Mi"}, "enableControllerAttachDetach": controller_attach}))
        cluster.spawn(f"{name}.csi", *self.enter, sys.executable, HERE / "mock_csi.py", cluster.run, name)
        self.start_kubelet()
        background(self.watch_mounts)

    def start_containerd(self) -> None:
        # Pods use the host network; this file only lets the node report Ready.
        (self.dir / "cni/lo.conf").write_text('{"cniVersion": "0.3.1", "name": "lo", "type": "loopback"}')
        (self.dir / "containerd.toml").write_text(f"""
            version = 2
            disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]
            [plugins."io.containerd.grpc.v1.cri"]
            sandbox_image = "{IMAGE}"
            disable_cgroup = true
            disable_apparmor = true
            restrict_oom_score_adj = true
            cni.conf_dir = "{self.dir}/cni"
            containerd.runtimes.runc.runtime_type = "io.containerd.runc.v2"
            containerd.runtimes.runc.options.BinaryName = "{self.cluster.run}/runc"
            """)
        self.cluster.spawn(f"{self.name}.containerd", *self.enter, "containerd", "-c", self.dir / "containerd.toml")
        until(self.path("/run/containerd/containerd.sock").exists, 60)
        sh(*self.enter, "ctr", "-n", "k8s.io", "images", "import", self.cluster.run / "image.tar")

    def start_kubelet(self) -> None:
        self.kubelet = self.cluster.spawn(
            f"{self.name}.kubelet", *self.enter, "kubelet", "-v=4", f"--config={self.dir}/kubelet.json",
            f"--kubeconfig={self.cluster.run}/kubeconfig", f"--hostname-override={self.name}",
            f"--node-ip={self.address}", "--volume-plugin-dir=/run/flex",
            "--container-runtime-endpoint=unix:///run/containerd/containerd.sock",
            *(["--container-runtime=remote"] if MINOR < 24 else []))

    def ready(self) -> bool:
        csi_node = self.cluster.api("GET", f"/apis/storage.k8s.io/v1/csinodes/{self.name}")
        conditions = self.cluster.api("GET", f"/api/v1/nodes/{self.name}").get("status", {}).get("conditions", [])
        return bool(csi_node.get("spec", {}).get("drivers")) and any(
            c["type"] == "Ready" and c["status"] == "True" for c in conditions)

    def path(self, inside: str) -> Path:
        return Path(f"/proc/{self.pid}/root{inside}")

    def mountinfo(self) -> list[str]:
        lines = Path(f"/proc/{self.pid}/mountinfo").read_text().splitlines()
        return [line for line in lines if line.split()[4].startswith("/var/lib/kubelet")]

    def watch_mounts(self) -> None:
        before: set[str] = set()
        with open(f"/proc/{self.pid}/mountinfo") as table:
            poll = select.poll()
            poll.register(table, select.POLLPRI)
            while poll.poll():
                now = {line.split()[4] for line in self.mountinfo()}
                for path in sorted(now ^ before):
                    self.cluster.journal.add("mount", "mounted" if path in now else "unmounted", path,
                                             node=self.name, path=path)
                before = now
