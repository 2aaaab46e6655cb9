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

section "npu-config: one Ethos-U setup for compiler and firmware; what Vela makes of an .ini"
tool npu-config emit vela --accelerator-config ethos-u85-256 --arena-cache-size 256K
tool npu-config emit cmake --accelerator-config ethos-u85-256 --arena-cache-size 256K
tool npu-config resolve --accelerator-config ethos-u55-128 --config ./npu-config/board.ini \
    --system-config Board --memory-mode Shared_Sram

section "vulkan-target: from a saved vulkaninfo report to IREE's flags"
tool vulkan-target devices --from vulkan-target/workstation.txt
tool vulkan-target flags --from vulkan-target/workstation.txt --mode preset

section "conv-cost: where the planner's estimate was wrong, and where the cycles went"
tool conv-cost compare conv-cost --pass fwd
tool conv-cost trace conv-cost/simulator.trace

section "op-test: what a ttk e2e command line would do"
tool op-test explain -- -i cases.csv --dyn --super-kernel --core-limit 8,16

section "perf-report: merge a day's results and check them"
# These two write their reports into the working directory.
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cp perf-report/*.csv "$scratch"
cd "$scratch"
export PERF_REPORT_DATE=2026_03_14
tool merge-device-perf-results
tool merge-perf-results --upper-threshold 1.1
