"""Collects what happened and writes one case's share of it as JSON lines."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from cluster import Json

KLOG_LINE = re.compile(r"([IWE])(\d{4} [\d:.]+) +\d+ ([\w.-]+):\d+\] (.*)")
GO_TIME = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(\.\d+)? \+0000 UTC(?: m=\+[\d.]+)?")
ATTACHMENT_NAME = re.compile(r"csi-[0-9a-f]{64}")
UID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
LOGGER = re.compile(r' logger="[^"]*"')
# Bookkeeping chatter, and lines that only repeat a row the watches already gave us.
NOISE = re.compile(
    "processVolumesInUse|statusUpdateNeeded|nodesToUpdateStatusFor|Noticed (node|pod)|Updating known taints"
    "|Added .*[Tt]aint to|Made sure that|Event occurred|Registered Node|observed a new Node"
    "|Missing timestamp|probing |hasn't been updated|Updating timestamp|never updated by|find CSI driver name"
)
LONGEST_MESSAGE = 700
EVERY_CASE = "*"


@dataclass
class Row:
    at: float
    source: str
    what: str
    pod: str = ""
    volume: str = ""
    node: str = ""
    message: str = ""
    rv: int = 0
    owner: str = ""


def epoch(text: str, layout: str) -> float:
    return datetime.strptime(text, layout).replace(tzinfo=UTC).timestamp()


class Timeline:
    def __init__(self, log: Path) -> None:
        self.log = log
        self.rows: list[Row] = []
        self.attachments: dict[str, tuple[str, str]] = {}  # name -> (volume, node)

    def add(
        self, source: str, what: str, *, pod: str = "", volume: str = "", node: str = "",
        message: str = "", rv: int = 0, owner: str = "",
    ) -> None:
        owner = owner or pod or volume or node
        self.rows.append(Row(time.time(), source, what, pod, volume, node, message, rv, owner))

    def readable(self, text: str) -> str:
        """Replace each hashed VolumeAttachment name by the volume and node it stands for."""
        return ATTACHMENT_NAME.sub(lambda m: "csi-<{}@{}>".format(*self.attachments.get(m[0], "??")), text)

    def _log_rows(self, prefix: str) -> Iterator[Row]:
        year = datetime.now(UTC).year
        with self.log.open(errors="replace") as lines:
            for line in lines:
                if prefix not in (line := self.readable(line)) or not (match := KLOG_LINE.match(line)):
                    continue
                level, stamp, file, text = match.groups()
                if NOISE.search(text):
                    continue
                pod, volume, node = (
                    found[0] if (found := re.search(rf"{prefix}{kind}-\w+", text)) else ""
                    for kind in ("pod", "vol", "node")
                )
                at = epoch(f"{year} {stamp}", "%Y %m%d %H:%M:%S.%f")
                yield Row(at, "log", f"{level} {file}", pod, volume, node, LOGGER.sub("", text))

    def write(self, path: Path, prefix: str, start: float, end: float, header: Json) -> None:
        def normalise(text: str) -> str:
            text = UID.sub("<uid>", self.readable(text).replace(prefix, ""))
            text = GO_TIME.sub(
                lambda m: f"<t={epoch(m[1], '%Y-%m-%d %H:%M:%S') + float(m[2] or 0) - start:.3f}>", text
            )
            return text if len(text) <= LONGEST_MESSAGE else text[:LONGEST_MESSAGE] + " [cut]"

        rows = [row for row in list(self.rows) if row.owner.startswith((prefix, EVERY_CASE))]
        lines: list[Json] = [{"t": 0.0, "source": "lab", "what": "case", **header}]
        last_logged: dict[str, Json] = {}
        for row in sorted([*rows, *self._log_rows(prefix)], key=lambda row: row.at):
            if row.at > end:
                break
            t, message = round(row.at - start, 3), normalise(row.message)
            # The reconciler repeats some lines on every 100 ms pass: fold each burst into one row.
            burst = last_logged.get(message) if row.source == "log" else None
            if burst and t - (burst.get("until") or burst["t"]) < 0.45:
                burst.update(repeats=burst.get("repeats", 1) + 1, until=t)
                continue
            names = {key: getattr(row, key).replace(prefix, "") for key in ("pod", "volume", "node")}
            optional = {**names, "message": message, "rv": row.rv}
            lines.append({"t": t, "source": row.source, "what": row.what} | {k: v for k, v in optional.items() if v})
            if row.source == "log":
                last_logged[message] = lines[-1]
        path.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))
