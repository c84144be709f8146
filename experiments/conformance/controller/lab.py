#!/usr/bin/env python3
"""Run experiments against the real attach/detach controller and record what it does."""

from __future__ import annotations

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path

from cases import CASES, GROUPS, Case
from cluster import Cluster
from stage import Shared, Stage
from world import World

# Healthy idle nodes, so that failed ones stay well under the 55% that slows evictions down.
SPARE_NODES = 3
UNSHARE = ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]


def install(cache: Path, version: str) -> Path:
    prefix = cache / version
    if not (prefix / "bin" / "kube-controller-manager").exists():
        packages = [f"kubernetes-server={version}", f"kubernetes-client={version}", "etcd"]
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", *packages], check=True)
    return prefix / "bin"


def abort(failure: threading.ExceptHookArgs) -> None:
    """A recording made after any actor or watch has died cannot be trusted."""
    traceback.print_exception(failure.exc_value)
    os._exit(1)


def run_isolated(cases: list[Case], tools: Path, scratch: Path, version: str, out: Path) -> None:
    if os.getpid() != 1 or [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("refusing to start servers outside fresh PID and network namespaces")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    threading.excepthook = abort
    flags = GROUPS[cases[0].group]
    cluster = Cluster(tools, scratch, version, flags)
    world = World(cluster)
    cluster.start_controller()
    shared = Shared(world, len(cases), out)
    if cases[0].recorded:
        for i in range(SPARE_NODES):
            Stage(shared, "spare-").node(str(i))
    time.sleep(5)

    played: list[tuple[Case, str, float, float]] = []

    def run(index: int, case: Case) -> None:
        time.sleep(index * 0.53)  # keep the openings clear of each other and of the client rate limit
        stage, start = Stage(shared, f"c{index:02}-"), time.time()
        case.script(stage)
        time.sleep(3)
        stage.note("end")
        played.append((case, stage.prefix, start, time.time()))
        print(f"{case.name}: done in {time.time() - start:.0f} s", flush=True)

    threads = [threading.Thread(target=run, args=pair) for pair in enumerate(cases)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    # Only now: reading the log would disturb the timing of cases that are still running.
    cluster.kill_controller()
    for case, prefix, start, end in played:
        if case.recorded:
            header = {"message": case.script.__doc__, "version": version, "flags": flags}
            world.timeline.write(out / f"{case.name}.jsonl", prefix, start, end, header)
    os._exit(0)  # PID 1 leaving takes the servers with it


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="cases of one group, or a group; none lists them")
    parser.add_argument("--version", default="1.34.3", help="Kubernetes version (default: %(default)s)")
    parser.add_argument("--out", type=Path, default=Path("out"), help="where results go (default: %(default)s)")
    parser.add_argument("--cache", type=Path, help="keep the installed programs here (default: install for this run)")
    parser.add_argument("--keep", action="store_true", help="keep the scratch directory, with the raw logs")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()

    if not args.names:
        for case in CASES.values():
            print(f"{case.group:18}{case.name:31}{case.script.__doc__}")
        return 0
    if unknown := set(args.names) - CASES.keys() - GROUPS.keys():
        parser.error(f"no such case or group: {', '.join(sorted(unknown))}")
    cases = [case for case in CASES.values() if case.name in args.names or case.group in args.names]
    if len({case.group for case in cases}) > 1:
        parser.error("these cases need different clusters: run one group at a time")

    scratch = args.inside or Path(tempfile.mkdtemp(prefix="controller-lab-"))
    cache = (args.cache or scratch / "tools").resolve()
    if args.inside:
        run_isolated(cases, cache / args.version / "bin", scratch, args.version, args.out)
    try:
        install(cache, args.version)
        args.out.mkdir(parents=True, exist_ok=True)
        command = [*UNSHARE, sys.executable, __file__, *sys.argv[1:], f"--inside={scratch}"]
        return subprocess.run(command, check=False).returncode
    finally:
        if args.keep:
            print(f"scratch kept in {scratch}")
        else:
            shutil.rmtree(scratch)


if __name__ == "__main__":
    sys.exit(main())
