#!/usr/bin/env python3
"""Makes the results in this folder's pages again: `experiments/reviews/update.py [VOLSIM]`.

In a page, what lies between `<!-- volsim compare ... -->` and `<!-- end -->` is that command's result.
"""

import json
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

BLOCK = re.compile(r"(<!-- (volsim compare .*?) -->\n).*?(<!-- end -->)", re.DOTALL)
PERCENTILES = ["p50", "p95", "p99", "worst"]
COSTS = {"apiWrites": "API writes", "cloudCalls": "cloud calls", "loopPasses": "loop passes"}


def main() -> None:
    volsim = sys.argv[1] if len(sys.argv) > 1 else "volsim"
    for page in sorted(Path(__file__).parent.glob("*.md")):
        text = BLOCK.sub(lambda block: block[1] + results(volsim, block[2]) + block[3], page.read_text())
        page.write_text(text)


def results(volsim: str, command: str) -> str:
    words = [volsim, *shlex.split(command)[1:], "--format", "json"]
    comparison = json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)
    headings = ["variant", "unsafe", "never settles", "hand-off p50", *PERCENTILES[1:], *COSTS.values()]
    rows = [headings, ["---"] * len(headings), *map(row, comparison["variants"])]
    lines = ["```sh", command, "```", "", *(f"| {' | '.join(cells)} |" for cells in rows), ""]
    return "\n".join([*lines, *map(verdict, comparison["comparisons"]), ""])


def row(variant: dict[str, Any]) -> list[str]:
    shares = [f"{variant[key]['share']['estimate']:.1%}" for key in ["unsafe", "unsettled"]]
    times = [length(variant["time"]["handOff"][key]) for key in PERCENTILES]
    return [variant["name"], *shares, *times, *(f"{variant['cost'][key]:,.0f}" for key in COSTS)]


def length(percentile: dict[str, Any]) -> str:
    is_bound = percentile["seconds"] is None
    seconds = percentile["moreThan" if is_bound else "seconds"]
    text = f"{seconds:.1f}s" if seconds < 59.95 else "{}m{}s".format(*divmod(round(seconds), 60))
    return f"> {text}" if is_bound else text


def verdict(pairing: dict[str, Any]) -> str:
    text = pairing["verdict"]["text"]
    turned = [check for check in pairing["sensitivity"] if not check["survives"]]
    for check in turned:
        text += f" With storage latencies at {check['latencyPercent']}%, {check['verdict']['text']}"
    if pairing["sensitivity"] and not turned:
        text += " This survives halved and doubled storage latencies."
    return textwrap.fill(text, 110, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)


if __name__ == "__main__":
    main()
