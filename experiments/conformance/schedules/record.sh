#!/usr/bin/env bash
# Records random schedules over every base and release, as root: record.sh FOLDER COUNT FIRST_SEED RELEASE...
set -euo pipefail
folder=$1 count=$2 seed=$3
shift 3
copies=$(mktemp -d)
trap 'rm -r "$copies"' EXIT
for base in "$(dirname "$0")"/bases/*.yaml; do
    name=$(basename "$base" .yaml)
    for release in "$@"; do
        copy=$name-$(cut -d. -f2 <<<"$release")
        sed "s/^metadata: {name: $name}/metadata: {name: $copy}/; s/^spec:$/&\n  kubernetes: \"$release\"/; /^---/q" "$base" >"$copies/$copy.yaml"
        sed '1,/^---/d' "$base" >>"$copies/$copy.yaml"
    done
done
"${VOLSIM:-volsim}" confirm --install --random "$count" --seed "$seed" --duration 150s \
    --record "$folder" --out "$folder" "$copies"/*.yaml
