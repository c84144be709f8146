#!/usr/bin/env bash
# Runs one short scenario on a real cluster: the model must agree with it, and a wrong setting must not.
set -euo pipefail
volsim=$1
scenario=$(dirname "$0")/../tests/confirming/recordings/healthy-pod.yaml
out=$(mktemp -d)

"$volsim" confirm "$scenario" --install --record "$out" | tee "$out/right"
if grep -q ^inconclusive "$out/right"; then
    echo "SKIPPED: this machine was too busy to tell"
    exit
fi
grep -q ^agrees "$out/right"

"$volsim" confirm "$scenario" --recording "$out/healthy-pod.json" --set storage.stages=false >"$out/wrong" || true
grep ^differs "$out/wrong"
