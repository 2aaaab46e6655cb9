//! `emit tflm`

#![allow(clippy::unwrap_used, reason = "a failure in a helper fails the test")]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::tempdir;
use test_support::{Imitation, Numbers, Run, convolutions, cop1};

use crate::{pipe_in, run, run_in};

/// For a U85-256 with a cache, and with a custom operator `host`.
fn model() -> Vec<u8> {
    let model = Imitation {
        commands: vec![cop1(0x2000_0118, &[]); 2],
        read_only_bytes: 3000,
        scratch_bytes: 20 * 1024,
        fast_bytes: Some(8 * 1024),
        output_offset: 0,
    };
    model.file()
}

fn emit(model: &[u8], options: &str) -> Run {
    pipe_in(Path::new("."), &format!("emit tflm - {options}"), model)
}

#[test]
fn the_header() {
    let run = emit(&model(), "").exited_with(0);
    insta::assert_snapshot!(run.stdout + &run.stderr);
}

#[test]
fn a_file_and_json_have_the_same_lines() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("m.tflite"), model()).unwrap();
    let header = emit(&model(), "-o -").exited_with(0).stdout;
    let run = run_in(folder.path(), "emit tflm m.tflite -o m.h --format json").exited_with(0);
    let document: Value = serde_json::from_str(&run.stdout).unwrap();
    let lines = Vec::from_iter(header.lines());
    assert_eq!(
        document,
        json!({"schema_version": 1, "target": "tflm", "lines": lines})
    );
    assert_eq!(
        fs::read_to_string(folder.path().join("m.h")).unwrap(),
        header
    );

    run_in(folder.path(), "emit tflm m.tflite -o m.tflite").exited_with(2);
    assert_eq!(fs::read(folder.path().join("m.tflite")).unwrap(), model());
}

#[test]
fn options_are_checked_or_refused() {
    emit(&model(), "--accelerator-config Z256 --arena-cache-size 8K").exited_with(0);
    for (options, message) in [
        (
            "--accelerator-config H128",
            "for ethos-u85-256, not ethos-u55-128",
        ),
        ("--board himax-we2", "not ethos-u55-64"),
        ("--memory-mode Shared_Sram", "needs a dedicated cache"),
        ("--arena-cache-size 4K", "8192 for 4096"),
        (
            "--accelerator-config Z256 --optimise Size",
            "does not record --optimise",
        ),
        ("--config Arm/vela.ini", "alone state nothing"),
        ("--profile kit", "alone state nothing"),
        ("--part conf", "are for `emit zephyr`"),
        ("--namespace a;b", "expected a C++ namespace"),
        ("--namespace a::", "expected a C++ namespace"),
    ] {
        let run = emit(&model(), options).exited_with(2);
        assert!(
            run.stdout.is_empty() && run.stderr.contains(message),
            "{options}: {}",
            run.stderr
        );
    }
}

#[test]
fn it_takes_a_compiled_model_and_no_other_target_does() {
    for (run, message) in [
        (run("emit tflm"), "expected a compiled model"),
        (
            run("emit tflm --accelerator-config H128"),
            "expected a compiled model",
        ),
        (run("emit vela model.tflite"), "are for `emit tflm`"),
        (
            emit(&convolutions(Numbers::Int8), ""),
            "compile it with Vela",
        ),
    ] {
        assert!(run.exited_with(2).stderr.contains(message), "{message}");
    }
}

/// A compiled model with `operators` in its second subgraph.
fn composed(operators: &[&str]) -> Vec<u8> {
    let folder = tempdir().unwrap();
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../crates/tflm-arena/tests/probe/graphs.py"
    );
    let mut python = Command::new(env::var_os("TFLM_PYTHON").expect("source .ci/tools.sh"));
    python
        .args(["-B", script])
        .arg(folder.path())
        .arg("compiled");
    Run::from(python.args(operators).output().unwrap()).exited_with(0);
    fs::read(folder.path().join("compiled.tflite")).unwrap()
}

#[test]
#[ignore = "needs tflite-micro"]
fn built_in_operators_without_a_kernel_are_an_error() {
    let model = composed(&["ADD", "TILE", "GELU", "TILE"]);
    pipe_in(Path::new("."), "inspect - --flash 1M", &model).exited_with(1);
    pipe_in(Path::new("."), "inspect - --flash 1M --own-runtime", &model).exited_with(0);
    let run = emit(&model, "").exited_with(2);
    assert!(
        run.stderr.contains("no kernel for GELU, TILE;"),
        "{}",
        run.stderr
    );
}

#[test]
#[ignore = "needs Vela"]
fn a_plan_for_separate_regions_is_an_error() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("m.tflite"), convolutions(Numbers::Int8)).unwrap();
    let mut vela = Command::new("vela");
    vela.args(["m.tflite", "--separate-io-regions", "--cop-format", "COP2"]);
    Run::from(vela.current_dir(&folder).output().unwrap()).exited_with(0);
    let run = run_in(folder.path(), "emit tflm output/m_vela.tflite").exited_with(2);
    assert!(
        run.stderr.contains("without --separate-io-regions"),
        "{}",
        run.stderr
    );
}

/// Uses two headers, one of them twice. The package of the real headers has its own namespace.
const FIRMWARE: &str = r#"
namespace tflite_micro {}
namespace tflite { using namespace tflite_micro; }
#include "first.h"
#include "first.h"
#include "second.h"
#include <type_traits>

static_assert(std::is_same_v<npu_model::OpResolver, tflite::MicroMutableOpResolver<10>>);
static_assert(app::second::kCacheSize == 8192 && app::second::kArenaSize > 20480);
alignas(npu_model::kAlignment) uint8_t arena[npu_model::kArenaSize];

bool start(npu_model::OpResolver& first, app::second::OpResolver& second) {
  return npu_model::AddOperators(first) == kTfLiteOk && app::second::AddOperators(second) == kTfLiteOk;
}
"#;

#[test]
#[ignore = "needs tflite-micro, its headers and g++"]
fn it_compiles_with_the_real_headers_whatever_the_names() {
    let odd = "a\"); }\n#error é */ ??/ \\";
    let known = [
        "CONV_2D",
        "CONV_2D",
        "SVDF",
        "SignalRfft",
        "CIRCULAR_BUFFER",
        "TFLite_Detection_PostProcess",
    ];
    let first = emit(
        &composed(&[&known[..], &[odd, "a-b", "a.b", "a_b"]].concat()),
        "",
    );
    assert!(first.stdout.contains("With CMSIS-NN"), "{}", first.stderr);
    let second = emit(&model(), "--namespace app::second");
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("firmware.cc"), FIRMWARE).unwrap();
    for (name, run) in [("first.h", first), ("second.h", second)] {
        fs::write(folder.path().join(name), run.exited_with(0).stdout).unwrap();
    }

    let headers = env::var_os("TFLM_HEADERS").expect("source .ci/tools.sh");
    let mut compiler = Command::new("g++");
    compiler.args("-std=c++17 -Wall -Wextra -Werror -c firmware.cc -isystem".split(' '));
    Run::from(compiler.arg(headers).current_dir(&folder).output().unwrap()).exited_with(0);

    // The name arrives whole, and the linker will ask for each of the user's kernels.
    let object = fs::read(folder.path().join("firmware.o")).unwrap();
    assert!(object.windows(odd.len()).any(|it| it == odd.as_bytes()));
    let mut symbols = Command::new("nm");
    symbols.args(["--undefined-only", "--demangle", "firmware.o"]);
    let symbols = Run::from(symbols.current_dir(&folder).output().unwrap()).stdout;
    assert_eq!(
        symbols.matches("npu_model::Register").count(),
        4,
        "{symbols}"
    );
    assert!(
        symbols.contains("app::second::Register_host()"),
        "{symbols}"
    );
}
