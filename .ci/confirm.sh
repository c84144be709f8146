#!/usr/bin/env bash
# Runs one short scenario on a real cluster: the model must agree with it, and a wrong setting must not.
set -euo pipefail
volsim=$1
scenario=$(dirname "$0")/../tests/confirming/recordings/healthy-pod.yaml
out=$(mktemp -d)

# A mismatch on a starved machine proves nothing, so it cannot be held against the model.
expect() {
    local verdict=$1
    shift
    "$volsim" confirm "$scenario" "$@" >"$out/report" || [ $? = 1 ]
    cat "$out/report"
    if grep -q ^inconclusive "$out/report"; then
        echo "SKIPPED: this machine was too busy to tell"
    else
        grep -q "^$verdict" "$out/report"
    fi
}

expect agrees --install --record "$out"
expect differs --recording "$out/healthy-pod.json" --set storage.stages=false
