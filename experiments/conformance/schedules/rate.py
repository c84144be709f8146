#!/usr/bin/env python3
"""Holds the model to a folder of recordings, and prints the rate of agreement: `rate.py FOLDER [VOLSIM]`.

Only a schedule's first real run counts, starved or not.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any


def main() -> None:
    volsim = sys.argv[2] if len(sys.argv) > 2 else "volsim"
    runs = {file.stem: compare(volsim, file) for file in sorted(Path(sys.argv[1]).glob("*.yaml"))}
    print("| release | schedules | agree | in events too | starved |")
    print("| --- | --- | --- | --- | --- |")
    for release in sorted({run["kubernetes"] for run in runs.values()}):
        print(row(release, [run for run in runs.values() if run["kubernetes"] == release]))
    print(row("all", list(runs.values())))
    outcomes = Counter(run["distinctOutcomes"] for run in runs.values())
    print("\nschedules, by the outcomes that the model allows:", dict(sorted(outcomes.items())))
    print("no seed agrees:", *(name for name, run in runs.items() if not run["seedsAgreeing"]))


def compare(volsim: str, scenario: Path) -> dict[str, Any]:
    command = [volsim, "confirm", str(scenario), "--recording", str(scenario.with_suffix(".json")), "--format", "json"]
    output = subprocess.run(command, check=False, stdout=subprocess.PIPE).stdout
    run: dict[str, Any] = json.loads(output)["results"][0]["runs"][0]
    return run


def row(name: str, runs: list[dict[str, Any]]) -> str:
    counts = [sum(bool(run[key]) for run in runs) for key in ["seedsAgreeing", "seedsAgreeingInEvents", "starved"]]
    return f"| {name} | {len(runs)} | {' | '.join(map(str, counts))} |"


if __name__ == "__main__":
    main()
