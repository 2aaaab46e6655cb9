#!/bin/sh
# Builds the tools and runs each on the samples in this folder. Needs only Rust.
set -eu
cd "$(dirname "$0")"
manifest=$PWD/../Cargo.toml
cargo build --manifest-path "$manifest" --bins

section() {
    printf '\n\n# %s\n' "$1"
}

tool() {
    printf '\n$ %s\n' "$*"
    name=$1
    shift
    cargo run --quiet --manifest-path "$manifest" --bin "$name" -- "$@"
}

answers_no() {
    status=0
    tool "$@" || status=$?
    [ "$status" -eq 1 ]
}

section "npu-config: the Ethos-U setup that fits a model, its settings, and what Vela makes of an .ini"
tool npu-config fit conv-cost/classifier.tflite --sram 56K --latency 400us --cpu-time 10us --estimate
tool npu-config advise conv-cost/classifier.tflite --accelerator-config ethos-u55-128
tool npu-config emit vela --accelerator-config ethos-u85-256 --arena-cache-size 256K
tool npu-config emit cmake --accelerator-config ethos-u85-256 --arena-cache-size 256K
tool npu-config resolve --accelerator-config ethos-u55-128 --config ./npu-config/board.ini \
    --system-config Board --memory-mode Shared_Sram
answers_no npu-config lint npu-config/board.ini --accelerator-config ethos-u55-128

section "vulkan-target: from a saved vulkaninfo report to IREE's flags"
tool vulkan-target devices --from vulkan-target/workstation.txt
tool vulkan-target flags --from vulkan-target/workstation.txt --iree 3.14
answers_no vulkan-target audit ampere --from vulkan-target/phone.json

section "conv-cost: what a model or a layer would cost, and where an estimate was wrong"
tool conv-cost model conv-cost/classifier.tflite --accelerator-config ethos-u55-128 --top 5
tool conv-cost estimate --target ipu2 --field 28,28 --kernel-size 3 --padding 1 \
    --input-channels 128 --output-channels 128 --batch-size 4
tool conv-cost compare conv-cost --pass fwd
tool conv-cost trace conv-cost/simulator.trace

section "op-test: check a table of cases, and see what a ttk e2e command line would do"
tool op-test e2e -i op-test/cases.csv --validate
tool op-test explain -- -i cases.csv --dyn --super-kernel --core-limit 8,16

section "perf-report: check a day's results, and find what changed and when"
answers_no perf-report check perf-report
tool perf-report check perf-report --targets perf-report/targets.toml
tool perf-report changes perf-report/history.csv
# The stand-ins for tt-metal's scripts write their reports into the working directory.
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cp perf-report/*perf_*.csv "$scratch"
cd "$scratch"
export PERF_REPORT_DATE=2026_03_14
tool merge-device-perf-results
tool merge-perf-results --upper-threshold 1.1
