"""Run the named cases side by side in one cluster. Started by lab.sh."""

import logging
import sys
import time
from pathlib import Path

from cases import CASES, Trial
from cluster import MINOR, VERSION, Cluster, Node, background, until


def main(run: Path, names: list[str]) -> int:
    if unknown := [name for name in names if name not in CASES]:
        sys.exit(f"unknown case: {' '.join(unknown)}")
    cluster = Cluster(run)
    for name in names:
        for node in CASES[name].nodes:
            if node not in cluster.nodes:
                Node(cluster, node, symlink_root=node == "node-symlink", controller_attach="self" not in node)
    if not until(lambda: all(node.ready() for node in cluster.nodes.values()), 180, 1):
        sys.exit("a node did not become ready")
    failed: list[str] = []

    def play(name: str) -> None:
        trial = Trial(cluster, name)
        trial.note("begin", CASES[name].doc, version=VERSION, nodes=CASES[name].nodes)
        try:
            CASES[name].play(trial)
        except Exception:
            # One case that breaks must not cost the recordings of the others.
            logging.getLogger(name).exception("the case was aborted")
            failed.append(name)
        trial.note("end", "aborted" if name in failed else "")
        print(f"{name}: {'ABORTED' if name in failed else 'recorded'}", flush=True)

    threads = []
    for name in names:
        threads.append(background(play, name))
        time.sleep(3)  # so that cases do not compete for the processor as they start
    for thread in threads:
        thread.join()
    return 1 if failed else 0


if __name__ == "__main__":
    if sys.argv[1] == "list":
        for case_name, case in CASES.items():
            print(f"{case_name:28}{case.doc}")
    else:
        usual = [name for name in CASES if name != "csi-no-controller-handoff" or MINOR == 17]
        sys.exit(main(Path(sys.argv[1]), usual if sys.argv[2:] == ["all"] else sys.argv[2:]))
