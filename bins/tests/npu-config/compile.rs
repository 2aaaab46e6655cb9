//! `compile`

#![allow(clippy::unwrap_used, reason = "a failure in a helper fails the test")]

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;
use test_support::{Numbers, Run, convolutions};

use crate::{pipe_in, run_in};

const BOARD: &str = include_str!("../../samples/npu-config/board.ini");

/// A folder with `net.tflite` in it.
pub(crate) struct Project(TempDir);

impl Project {
    pub(crate) fn new(numbers: Numbers) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("net.tflite", convolutions(numbers));
        project
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.path(name)).ok()
    }

    /// Writes a program that stands in for Vela, and gives the option that names it.
    #[cfg(unix)]
    pub(crate) fn stand_in(&self, version: &str, otherwise: &str) -> &'static str {
        let script = format!(
            "#!/bin/sh\nif [ \"$1\" = --version ]; then echo {version}; exit; fi\n\
             if [ \"$1\" = --list-configs ]; then exit; fi\n{otherwise}\n"
        );
        self.program(&script)
    }

    /// The same for a whole script.
    #[cfg(unix)]
    pub(crate) fn program(&self, script: &str) -> &'static str {
        self.write("script", script);
        // A file that this process has had open for writing may still be busy in another's child.
        let mut install = Command::new("install");
        let install = install.args(["script", "vela"]).current_dir(&self.0);
        assert!(install.status().unwrap().success());
        "--vela ./vela"
    }

    pub(crate) fn compile(&self, line: &str) -> Run {
        run_in(self.0.path(), &format!("compile {line}"))
    }

    /// The one line with which `line` fails.
    fn error(&self, line: &str) -> String {
        let run = self.compile(line).exited_with(2);
        assert_eq!(
            (run.stdout.as_str(), run.stderr.lines().count()),
            ("", 1),
            "{run:?}"
        );
        run.stderr
    }
}

#[test]
fn a_missing_vela_is_named_with_the_way_to_get_one() {
    let error = Project::new(Numbers::Int8).error("net.tflite --vela ./none");
    assert!(error.contains("pip install ethos-u-vela"), "{error}");
}

#[cfg(unix)]
#[test]
fn a_vela_that_never_ends_is_stopped() {
    let project = Project::new(Numbers::Int8);
    let vela = project.stand_in("5.2.0", "exec sleep 600");
    let error = project.error(&format!("net.tflite {vela} --timeout 2s"));
    assert!(error.contains("Vela did not end within 2s"), "{error}");

    let vela = project.stand_in("; exec sleep 600", "");
    let error = project.error(&format!("net.tflite {vela} --timeout 100ms"));
    assert!(
        error.contains("--version` did not end within 100ms"),
        "{error}"
    );
}

#[cfg(unix)]
#[test]
fn a_failure_of_vela_is_one_line() {
    let project = Project::new(Numbers::Int8);
    let traceback = "printf 'Traceback (most recent call last):\\n  File \"vela.py\", line 1\\n    \
                     main()\\nRuntimeError: no memory\\n' >&2; exit 1";
    for (version, script, expected) in [
        ("5.2.0", traceback, "Vela failed: RuntimeError: no memory\n"),
        (
            "5.2.0",
            "echo Warning: x; kill -9 $$",
            "no message (signal: 9",
        ),
        ("5.2.0", "exit 0", "cannot read Vela's net_vela.tflite"),
        ("Some other tool", "", "to print Vela's version"),
    ] {
        let error = project.error(&format!("net.tflite {}", project.stand_in(version, script)));
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
#[ignore = "needs vela"]
fn the_result_is_velas_own_under_the_kits_name() {
    let project = Project::new(Numbers::Int8);
    let name = "$(x);'a,b'";
    project.write(&format!("{name}.tflite"), convolutions(Numbers::Int8));
    let line = format!("{name}.tflite --accelerator-config Z256 --output-dir a/b --format json");
    let report = project.compile(&line).exited_with(0).json();

    let mut vela = Command::new("vela");
    vela.args([
        "net.tflite",
        "--accelerator-config=ethos-u85-256",
        "--verbose-cycle-estimate",
    ]);
    let printed = Run::from(vela.current_dir(&project.0).output().unwrap()).stdout;
    let output = format!("a/b/{name}_vela_Z256.tflite");
    assert_eq!(report["output"], output);
    assert_eq!(
        project.read(&output).unwrap(),
        project.read("output/net_vela.tflite").unwrap()
    );
    let summary = project.read(report["summary"].as_str().unwrap()).unwrap();
    let [cycles, file, dram] =
        ["cycles", "flash_bytes", "dram_bytes"].map(|it| report[it].as_u64().unwrap());
    assert!(summary.ends_with(format!(",{cycles},0,{file},{}\r\n", dram - file).as_bytes()));
    assert!(printed.contains(&format!(" {} cycles/batch", report["cycles"])));
    let kib = report["arena_cache_bytes"].as_f64().unwrap() / 1024.0;
    assert!(printed.contains(&format!(" {kib:.2} KiB")));
}

#[cfg(unix)]
#[test]
#[ignore = "needs vela"]
fn any_change_to_an_input_or_an_output_rebuilds() {
    let project = Project::new(Numbers::Int8);
    project.write("board.ini", BOARD);
    let rebuilds = |more: &str| {
        let line = format!(
            "net.tflite --accelerator-config Y256 --config board.ini --system-config Board \
             --memory-mode Shared_Sram --arena-cache-size 8M --format json {more}"
        );
        project.compile(&line).exited_with(0).json()["rebuilt"] == true
    };
    assert!(rebuilds(""));
    assert!(!rebuilds(""));
    project.write("net.tflite", convolutions(Numbers::Int8));
    assert!(
        !rebuilds("--sram 8M"),
        "neither a date nor a budget is an input"
    );

    project.write("board.ini", BOARD.replace("0.125", "0.25"));
    assert!(rebuilds(""));
    project.write("net.tflite", convolutions(Numbers::Int8WithFloatOutput));
    assert!(rebuilds(""));
    project.write("net_vela_Y256.tflite", "something else");
    assert!(rebuilds(""));
    assert!(!rebuilds(project.stand_in("5.2.0", "exit 1")));
    let later = project.stand_in("5.3.0", "exec vela \"$@\"");
    assert!(rebuilds(later));
    assert!(rebuilds(&format!("{later} --optimise Size")));
}

#[test]
#[ignore = "needs vela"]
fn a_model_on_standard_input_gets_a_name_that_is_no_option() {
    let project = Project::new(Numbers::Int8);
    pipe_in(project.0.path(), "compile -", &convolutions(Numbers::Int8)).exited_with(0);
    assert!(project.read("model_vela_H256.tflite").is_some());
}

#[test]
#[ignore = "needs vela"]
fn a_tensors_name_may_hold_a_newline() {
    let project = Project::new(Numbers::Int8);
    let mut model = convolutions(Numbers::Int8);
    for start in 0..model.len() {
        if model[start..].starts_with(b"tensor") {
            model[start + 3] = b'\n';
        }
    }
    project.write("net.tflite", model);
    let report = project.compile("net.tflite --format json").exited_with(0);
    let name = report.json()["peak_layer"]["name"].take();
    assert!(name.as_str().unwrap().starts_with("ten\nor"), "{name}");
}

#[test]
#[ignore = "needs vela"]
fn the_command_that_fit_prints_compiles_its_winner() {
    let project = Project::new(Numbers::Int8);
    for narrowed in ["--accelerator-config H64", "--board himax-we2"] {
        let line = format!("fit net.tflite --sram 1M --latency 0.5s {narrowed} --format json");
        let fit = run_in(project.0.path(), &line).exited_with(0).json();
        let words = fit["settings"]["compile"].as_array().unwrap().iter();
        let line = Vec::from_iter(words.map(|word| word.as_str().unwrap())).join(" ");
        assert!(line.ends_with("--sram=1048576 --latency=500ms"), "{line}");
        let built = project.compile(&format!("{line} --format json"));
        let built = built.exited_with(0).json();
        for field in ["accelerator", "memory_mode", "optimise", "arena_cache_size"] {
            assert_eq!(built[field], fit["candidates"][0][field], "{field}");
        }
    }
}

#[test]
#[ignore = "needs vela"]
fn a_model_over_budget_is_not_written() {
    let project = Project::new(Numbers::Int8);
    let compile = |more: &str| project.compile(&format!("net.tflite --format json {more}"));
    // The input alone has 192 x 192 x 8 bytes, and Vela exits 0 all the same.
    let report = compile("--arena-cache-size 100K").exited_with(1).json();
    assert_eq!(report["excesses"][0]["resource"], "arena_cache_bytes");
    assert_eq!(report["excesses"][0]["limit"], 102_400.0);
    assert_eq!(report["peak_layer"]["op"], "Conv2D");
    assert_eq!(project.read("net_vela_H256.tflite"), None);

    // A build that is up to date is held to the budget too.
    compile("").exited_with(0);
    for limit in ["--sram 100K", "--flash 1K", "--latency 1ms"] {
        let run = compile(limit).exited_with(1);
        assert_eq!(run.json()["rebuilt"], false);
        assert!(run.stderr.contains("left from an earlier build"), "{run:?}");
    }
    insta::assert_snapshot!(project.compile("net.tflite --sram 2M --latency 1ms").stdout);
}

#[test]
#[ignore = "needs vela"]
fn operators_on_the_cpu_are_flagged_on_every_run() {
    let project = Project::new(Numbers::Int8WithFloatOutput);
    for _ in 0..2 {
        let run = project.compile("net.tflite --format json").exited_with(0);
        assert_eq!(run.json()["cpu_operators"][0]["op"], "Dequantize");
        assert!(run.stderr.contains("stay on the CPU"), "{run:?}");
    }
}

/// Before version 5, the legacy core compiles for every U55 and U65.
#[cfg(unix)]
#[test]
#[ignore = "needs vela"]
fn operators_on_the_cpu_are_flagged_with_the_legacy_core_too() {
    let project = Project::new(Numbers::Int8WithFloatOutput);
    let vela = project.stand_in("4.3.0", "exec vela --debug-force-legacy-core \"$@\"");
    let line = format!("net.tflite {vela} --format json");
    for _ in 0..2 {
        let run = project.compile(&line).exited_with(0);
        assert_eq!(run.json()["cpu_operator_count"], 1);
        assert!(run.stderr.contains("stay on the CPU"), "{run:?}");
    }
}

#[test]
#[ignore = "needs vela"]
fn a_model_that_cannot_be_compiled_is_told_what_to_do() {
    let project = Project::new(Numbers::Int8);
    project.compile("net.tflite").exited_with(0);
    project.write("float.tflite", convolutions(Numbers::Float));
    project.write("cut.tflite", &convolutions(Numbers::Int8)[..2000]);
    project.write("text.tflite", "hello, world");
    project.write("empty.tflite", "");
    let tosa = include_bytes!("../../samples/conv-cost/block.tosa");
    project.write("cut_tosa.tflite", &tosa[..2000]);
    for (model, advice) in [
        ("float", "quantised to int8"),
        ("net_vela_H256", "give the original"),
        ("cut", "cut short"),
        ("empty", "cut short"),
        ("cut_tosa", "cut short"),
        ("text", "convert the model"),
    ] {
        let error = project.error(&format!("{model}.tflite"));
        assert!(
            error.starts_with(&format!("error: {model}.tflite: ")),
            "{error}"
        );
        assert!(error.contains(advice), "{error}");
    }
}
