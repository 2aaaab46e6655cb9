#!/usr/bin/env bash
# Fuzzes the parsers named, or all of them, for FUZZ_SECONDS each. Needs cargo-fuzz.
set -euo pipefail
shopt -s nullglob globstar
cd "$(dirname "$0")/../.."
here=crates/fuzz-targets work=$PWD/target/fuzz
samples=bins/samples data=${ACCELKIT_DATA:-../shared/data}

# Where each parser starts from, besides its folder in inputs/. What is not there is passed over.
declare -A seeds=(
    [shard]="$samples/perf-report/*perf_*.csv $here/inputs/drop-in/*"
    [drop-in]=""
    [ops]="$samples/perf-report/profiles/* $data/perf-report/ops/composed*"
    [history]="$samples/perf-report/history.csv $here/inputs/benchmarks/data.js"
    [targets]="$samples/perf-report/*.toml"
    [tool-tables]="$samples/perf-report-tools/*.csv $data/npu-config/vela-output/*/*summary*"
    [benchmarks]="$samples/perf-report-tools/*.json $samples/perf-report-tools/*.txt"
    [ini]="$samples/npu-config/*.ini $data/npu-config/**/*.ini"
    [lint]="$samples/npu-config/*.ini $data/npu-config/**/*.ini"
    [vela-report]="$data/npu-config/vela-output/*/*.csv"
    [compiled-model]="$data/npu-config/compiled/kws*"
    [pte-model]="$data/zoo/pte/himax*"
    [model]="$samples/conv-cost/*.tflite $data/conv-cost-ethos-u/models/* $data/npu-config/models/kws* $data/zoo/composed/* $data/zoo/models/tflm_[aht]*"
    [tosa-model]="$samples/conv-cost/*.tosa $data/zoo/tosa/*part*"
    [schedule]=""
    [estimates]="$samples/conv-cost/*.txt $data/conv-cost/profiles/*/*.txt"
    [profile]="$samples/conv-cost/profile.json $data/conv-cost/profiles/*/profile.json"
    [layer]="$data/conv-cost/conv_params/* $data/conv-cost/plan_constraints/*"
    [layer-table]="$samples/conv-cost/*layers.csv"
    [trace]="$samples/conv-cost/*.trace $data/conv-cost/trace/real_lines.txt"
    [vulkan-text]="$samples/vulkan-target/*.txt $data/vulkan-target/vulkaninfo/*.txt"
    [vulkan-json]="$samples/vulkan-target/*.json $data/vulkan-target/gpuinfo-reports/warp*"
    [switches]=""
    [cases]="$samples/op-test/*.csv $data/e2e-switches/cases.csv $data/e2e-switches/invalid*.csv"
    [workbook]=""
    [literal]=""
    [op-results]=""
    [npy]="$data/e2e-switches/manual-data-npy/**/*.npy"
)
[ $# -gt 0 ] || set -- "${!seeds[@]}"

cp Cargo.lock $here/fuzz/
status=0
for parser; do
    mkdir -p "$work/corpus/$parser" "$work/faults"
    for seed in ${seeds[$parser]} "$here/inputs/$parser"/*; do
        [ ! -f "$seed" ] || cat "$seed" >"$work/corpus/$parser/seed-$(cksum <"$seed" | tr ' ' -)"
    done
    case $parser in *model) longest=65536 ;; vulkan-* | workbook) longest=8192 ;; *) longest=2048 ;; esac
    # The parsers have no unsafe code, so checked arithmetic does more than a sanitizer would.
    PARSER=$parser cargo fuzz run --fuzz-dir $here/fuzz --target-dir "$work" --sanitizer none \
        --debug-assertions parser "$work/corpus/$parser" -- -max_total_time="${FUZZ_SECONDS:-300}" \
        -max_len=$longest -timeout=10 -rss_limit_mb=1024 -artifact_prefix="$work/faults/$parser-" ||
        status=1
done
exit $status
