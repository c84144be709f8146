"""A CSI node plugin that makes real mounts (a tmpfs per volume) and fails on request.

Usage: mock_csi.py RUN_DIR NODE. A file RUN_DIR/faults/<volume>.<method> holds one of:
  final      do nothing, answer INTERNAL
  deadline   do the work, answer DEADLINE_EXCEEDED at once
  hang       do the work, never answer (the kubelet's own timeout ends the call)
"""

import importlib
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from cluster import DRIVER, Journal

RUN, NODE = Path(sys.argv[1]), sys.argv[2]
SOCKET = "/var/lib/kubelet/plugins_registry/mock.sock"
sys.path.insert(0, str(RUN))
# Neither exists outside a run: lab.sh installs the first, and cluster.py generates the second into RUN_DIR.
grpc = importlib.import_module("grpc")
pb = importlib.import_module("mock_pb2")

journal = Journal(RUN)


def mount(path: str, *how: str) -> None:
    os.makedirs(path, exist_ok=True)
    if not os.path.ismount(path):
        subprocess.run(["mount", *how, path], check=True, capture_output=True, text=True)


def unstage(request: Any) -> None:
    if os.path.ismount(request.path):
        subprocess.run(["umount", request.path], check=True, capture_output=True, text=True)


def unpublish(request: Any) -> None:
    unstage(request)
    if os.path.isdir(request.path):
        os.rmdir(request.path)


def operation(method: str, request_type: Any, work: Callable[[Any], None]) -> Any:
    def handle(request: Any, context: Any) -> Any:
        def note(what: str, message: str) -> None:
            journal.add("csi", f"{method}.{what}", message, node=NODE, volume=request.volume_id, path=request.path)

        def fail(code: Any, message: str) -> None:
            note("error", f"{code.name}: {message}")
            context.abort(code, message)

        fault_file = RUN / "faults" / f"{request.volume_id}.{method}"
        fault = fault_file.read_text() if fault_file.exists() else ""
        note("call", f"deadline {context.time_remaining():.0f}s")
        if fault == "final":
            fail(grpc.StatusCode.INTERNAL, "injected failure")
        try:
            work(request)
        except subprocess.CalledProcessError as error:
            fail(grpc.StatusCode.INTERNAL, error.stderr.strip())
        if fault == "deadline":
            fail(grpc.StatusCode.DEADLINE_EXCEEDED, "injected timeout")
        while fault == "hang" and context.is_active():
            time.sleep(0.05)
        note("abandoned" if fault == "hang" else "ok", "")
        return pb.Empty()

    return grpc.unary_unary_rpc_method_handler(handle, request_type.FromString, pb.Empty.SerializeToString)


def constant(reply: Any) -> Any:
    return grpc.unary_unary_rpc_method_handler(lambda _request, _context: reply.SerializeToString())


OPERATIONS: dict[str, tuple[Any, Callable[[Any], None]]] = {
    "NodeStageVolume": (pb.Stage, lambda r: mount(r.path, "-t", "tmpfs", r.volume_id)),
    "NodePublishVolume": (pb.Publish, lambda r: mount(r.path, "--bind", r.staging_path)),
    "NodeUnpublishVolume": (pb.Undo, unpublish),
    "NodeUnstageVolume": (pb.Undo, unstage),
}
SERVICES = {
    "pluginregistration.Registration": {
        "GetInfo": constant(pb.Registration(type="CSIPlugin", name=DRIVER, endpoint=SOCKET, versions=["1.0.0"])),
        "NotifyRegistrationStatus": constant(pb.Empty()),
    },
    "csi.v1.Identity": {
        "GetPluginInfo": constant(pb.PluginInfo(name=DRIVER, version="0")),
        "GetPluginCapabilities": constant(pb.Empty()),
        "Probe": constant(pb.Empty()),
    },
    "csi.v1.Node": {
        "NodeGetInfo": constant(pb.NodeInfo(node_id=NODE)),
        "NodeGetCapabilities": constant(pb.Capabilities(capabilities=[{"rpc": {"type": 1}}])),
        **{name: operation(name, *rest) for name, rest in OPERATIONS.items()},
    },
}

server = grpc.server(ThreadPoolExecutor(32))
server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(*item) for item in SERVICES.items()])
os.makedirs(os.path.dirname(SOCKET), exist_ok=True)
server.add_insecure_port(f"unix://{SOCKET}")
server.start()
server.wait_for_termination()
