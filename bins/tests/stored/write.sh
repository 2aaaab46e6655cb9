#!/usr/bin/env bash
# Writes a sample of every stored format into a new folder, with the tools on the PATH. Run it with a
# release's tools, and with those of .ci/tools.sh. A folder that a release has written never changes.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
samples=$here/../../samples
mkdir "$1" && cd "$1"

cp "$samples"/conv-cost/{classifier.tflite,profile.json,fwd-plan-estimates.txt} "$samples/op-test/cases.csv" .
printf 'conv-rules/1\n# A comment.\nConvolve=reduction\n' >rules.txt
for run in 1 2 3 4; do
    perf-report record "$samples"/perf-report/*perf_*.csv --history history.db --branch main --commit "c0ffee$run"
done
perf-report propose --history history.db --last 3 -o targets.toml
vulkan-target save --from - -o devices.json <"$samples/vulkan-target/workstation.txt"
# Vela's log would name a temporary folder.
printf '#!/bin/sh\nvela "$@" | sed "s|/[^ ]*/classifier|classifier|"\n' >vela.sh && chmod +x vela.sh
npu-config compile classifier.tflite --accelerator-config ethos-u55-128 -o build --vela ./vela.sh
# From here on Vela cannot compile, so `compile` succeeds only if it knows the stamp.
printf '#!/bin/sh\necho %s\n' "$(vela --version)" >vela.sh
op-test e2e -i cases.csv --backend cpu --seed 7 -o results.csv
op-test e2e -i cases.csv --backend cpu --seed 7 -o /dev/null --no-prof --dump in,golden --manual-data-dirs replay

mkdir json
ln -s "$samples" samples
grep -v '^#' "$here/documents.txt" | while read -r name _ command; do
    # Exit 1 comes with a document too.
    bash -c "$command" >"json/$name.json" </dev/null || [ $? = 1 ]
done
rm samples
