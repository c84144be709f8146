"""Turn a run's journal and logs into one timeline per case: timeline.py RUN_DIR OUT_DIR.

Also leaves each case's own kubelet log lines in RUN_DIR/snapshots, and takes the scratch
path out of everything there.
"""

import json
import re
import statistics
import sys
from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

Row = dict[str, Any]

# Log lines that become rows: the first match wins. A '!' keeps the line's text as the message.
RULES = [(what, re.compile(pattern)) for what, pattern in (
    ("op.failed!", r"^Operation for .* failed"),
    ("pod.seen", r'SyncLoop \(?ADD'),
    ("pod.delete-seen", r"SyncLoop \(?DELETE"),
    ("pod.remove-seen", r"SyncLoop \(?REMOVE"),
    ("pod.resync", r"SyncLoop \(SYNC\)"),
    ("pod.sync-failed!", r"Error syncing pod"),
    ("pod.containers-stopped", r"Pod termination stopped all running"),
    ("pod.volumes-remain", r"is terminated, but some volumes have not been cleaned up"),
    ("wait-mount.start", r"Waiting for volumes to attach and mount"),
    ("wait-mount.done", r"All volumes are attached and mounted"),
    ("wait-mount.failed!", r"Unable to attach or mount volumes for pod"),
    ("wait-unmount.start", r"Waiting for volumes to unmount"),
    ("wait-unmount.done", r"All volumes are unmounted"),
    ("desired.add", r"Added volume .*to desired state"),
    ("desired.keep", r"skip removing volume from desired state"),
    ("desired.remove", r"Removing volume from desired state"),
    ("verify-attached.start", r"VerifyControllerAttachedVolume started"),
    ("verify-attached.ok", r"Controller attach succeeded"),
    ("mount.start", r"MountVolume started"),
    ("wait-attach.ok", r"WaitForAttach succeeded"),
    ("mount-device.ok", r"MountVolume.MountDevice succeeded"),
    ("setup.ok", r"MountVolume.SetUp succeeded"),
    ("setup.uncertain", r"leaving volume uncertain"),
    ("payload.written", r"performed write of new data"),
    ("subpath.bound", r"Bound SubPath"),
    ("subpath.cleaned", r"Successfully cleaned subpath directory"),
    ("unmount.start", r"UnmountVolume started"),
    ("teardown.ok", r"UnmountVolume.TearDown succeeded"),
    ("unmount-device.start", r"UnmountDevice started"),
    ("unmount-device.ok", r"^UnmountDevice succeeded"),
    ("actual.remove", r"Volume detached for volume"),
    ("orphan.volumes-remain", r"Orphaned pod .*volumes are not cleaned up"),
    ("orphan.error!", r"[Oo]rphaned pod .* found, but"),
    ("orphan.removed", r"Orphaned pod .*found, removing"),
    ("reconstruct.uncertain", r"Volume is marked as uncertain"),
    ("reconstruct.device-uncertain", r"marked device as uncertain"),
    ("reconstruct.mounted", r"is marked as mounted and added"),
    ("reconstruct.device-mounted", r"marked device as mounted"),
    ("attach.start", r"AttachVolume started"),
    ("attach.ok", r"^AttachVolume.Attach succeeded"),
    ("attach.multi-attach", r'^"?Multi-Attach error'),
    ("detach.requested", r"Set detach request time"),
    ("detach.forced!", r"DetachVolume started.*force detaching"),
    ("detach.start", r"DetachVolume started"),
    ("detach.ok", r"^DetachVolume.Detach succeeded"),
)]
# These name no pod or volume; they belong to every case that runs on the node at the time.
NODE_RULES = [("reconciler.start", re.compile(r"Reconciler: start to sync state")),
              ("plugin.registered", re.compile(r"Register new plugin with name"))]
FOLDED = ("pod.volumes-remain", "desired.keep", "orphan.volumes-remain", "orphan.error")
# Logged ten times a second while something is stuck; the excerpts keep the first five of each.
CHATTER = re.compile(r"Starting operationExecutor|GetPath generated|setting up unmounter|loading volume data"
                     r"|some volumes have not been cleaned up|skip removing volume")
HEADER = re.compile(r"[IWEF](\d{4} [\d:.]+) +\d+ \S+\] ")
VOLUME = re.compile(r'kubernetes\.io(?:~[\w-]+/|/[\w-]+/[0-9a-f-]{36}-)([\w-]+)|volume-subpaths/(\w+)'
                    r'|(?:volumeName=|volume )"(\w+)"|volume (\w+): performed')


def entries(log: Path, year: int) -> list[tuple[float, str, str]]:
    """Each klog entry, continuation lines included, as (time, text, raw)."""
    found = []
    for raw in re.split(r"(?m)^(?=[IWEF]\d{4} )", log.read_text(errors="replace")):
        if header := HEADER.match(raw):
            when = datetime.strptime(f"{year}{header[1]}", "%Y%m%d %H:%M:%S.%f").replace(tzinfo=UTC)
            found.append((when.timestamp(), raw[header.end():].replace('\\"', '"').strip(), raw))
    return found


def log_row(text: str) -> Row | None:
    if text.startswith(('"Event occurred', "Event(")):
        return None  # events are taken from the API instead
    for what, pattern in RULES:
        if pattern.search(text):
            row: Row = {"what": what.rstrip("!"), "message": text if what.endswith("!") else ""}
            if retry := re.search(r"durationBeforeRetry (?:(\d+)m(?!s))?([\d.]+)(m?s)\)\. Error: (.*)", text, re.DOTALL):
                row["retry_after"] = int(retry[1] or 0) * 60 + float(retry[2]) / (1000 if retry[3] == "ms" else 1)
                quoted = retry[4].startswith('"')  # old versions quote the error
                row["message"] = retry[4][1:-1].replace("\\n", " ") if quoted else retry[4]
            return row
    return None


def fold(rows: list[Row]) -> list[Row]:
    """A message that a loop repeats becomes one row with count, period and last."""
    kept: list[Row] = []
    runs: dict[tuple[str, ...], tuple[Row, list[float]]] = {}
    for row in rows:
        if row["what"] == "kubelet.start":
            runs.clear()
        if row["what"] in FOLDED:
            first, times = runs.setdefault((row["what"], row["pod"], row["volume"]), (row, []))
            times.append(row["t"])
            if first is not row:
                period = statistics.median(b - a for a, b in pairwise(times))
                first.update(count=len(times), period=round(period, 3), last=row["t"])
                continue
        kept.append(row)
    return kept


def timeline(run: Path, begin: Row, journal: list[Row], logs: dict[str, list[tuple[float, str, str]]]) -> list[Row]:
    case, start = begin["case"], begin["time"]
    own = [r for r in journal if r.get("case") == case]
    end = (own if own[-1]["what"] == "end" else journal)[-1]["time"]
    pods = {r["uid"]: r["message"] for r in own if r["source"] == "meta"}
    names = {**pods, **{f"{case}/{name}": name for name in pods.values()}}
    pod_pattern = re.compile(f"({'|'.join(names)})(?![\\w-])")
    disk_pattern = re.compile(f"disk-{case}(?![\\w-])")
    staging = {r["path"]: r["volume"] for r in journal if r["what"] == "NodeStageVolume.call"}

    def finish(row: Row, about: str) -> Row:
        pod, volume = pod_pattern.search(about), disk_pattern.search(about) or VOLUME.search(about)
        message = " ".join(row["message"].split())
        for uid, name in pods.items():
            message = message.replace(uid, f"<{name}>")
        return {"t": round(row["time"] - start, 3), "source": row["source"], "what": row["what"],
                "pod": row.get("name") or (names[pod[1]] if pod else ""),
                "volume": row.get("volume") or (volume[volume.lastindex or 0] if volume else ""),
                "node": row.get("node") or "", "message": re.sub(r"[0-9a-f]{64}", "<hash>", message),
                **{k: row[k] for k in ("retry_after", "count", "version") if row.get(k)}}

    rows, raw_lines, chatter = [], [], Counter[str]()
    for row in journal:
        path = row.get("path", "")
        about = " ".join((row.get("uid") or "", row.get("volume", ""), staging.get(path, ""), path))
        if row["source"] != "meta" and start <= row["time"] <= end and (
                row.get("case") == case or pod_pattern.search(about) or disk_pattern.search(about)):
            rows.append(finish(row, f"{about} {row['message']}"))
    for log in ("controller", *begin["nodes"]):
        for when, text, raw in logs[log]:
            if not start <= when <= end:
                continue
            found = next(({"what": w, "message": ""} for w, p in NODE_RULES if p.search(text)), None)
            if not (found or pod_pattern.search(text) or disk_pattern.search(text)):
                continue
            node = re.search(r'"(node-[\w-]+)"', text) if log == "controller" else None
            if noise := CHATTER.search(text):
                chatter[noise[0]] += 1
            if log != "controller" and not (noise and chatter[noise[0]] > 5):
                raw_lines.append(raw)
            if found := found or log_row(text):
                rows.append(finish({**found, "time": when, "source": log if log == "controller" else "kubelet",
                                    "node": (node[1] if node else "") if log == "controller" else log}, text))
    (run / "snapshots" / f"{case}.kubelet.log").write_text("".join(raw_lines))
    return fold(sorted(rows, key=lambda r: r["t"]))


def main(run: Path, out: Path) -> None:
    def scrub(text: str) -> str:
        return re.sub(re.escape(str(run.resolve())) + r"(/node-[\w-]+)?", "", text)

    journal = [json.loads(line) for line in (run / "journal.jsonl").read_text().splitlines()]
    if not journal:
        sys.exit("nothing was recorded")
    year = datetime.fromtimestamp(journal[0]["time"], UTC).year
    logs = {p.name.split(".")[0]: entries(p, year) for p in (run / "controller.log", *run.glob("*.kubelet.log"))}
    out.mkdir(parents=True, exist_ok=True)
    (run / "snapshots").mkdir(exist_ok=True)
    for begin in (row for row in journal if row["what"] == "begin"):
        lines = (json.dumps(row, separators=(",", ":")) + "\n" for row in timeline(run, begin, journal, logs))
        (out / f"{begin['case']}.jsonl").write_text(scrub("".join(lines)))
    for snapshot in (run / "snapshots").iterdir():
        snapshot.write_text(scrub(snapshot.read_text()))
    print(f"recordings: {out}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
