//! "Fits" means the same to `fit`, `compile` and `inspect`, and holds for what is deployed.

#![allow(clippy::unwrap_used, reason = "a failure in a helper fails the test")]

use std::process::Command;

use serde_json::Value;
use test_support::{Numbers, Run, two_subgraphs};

use crate::compile::Project;
use crate::run_in;

fn run(project: &Project, line: &str) -> Run {
    run_in(&project.path(""), line)
}

/// What each excess of a build or of the best candidate is about.
fn excesses(run: &Run) -> Vec<String> {
    let json = run.json();
    let report = json.get("candidates").map_or(&json, |it| &it[0]);
    let excesses = report["excesses"].as_array().unwrap().iter();
    Vec::from_iter(excesses.map(|it| it["resource"].as_str().unwrap().into()))
}

/// The figure after `label` in what Vela prints for `net.tflite`.
fn by_vela(project: &Project, arguments: &str, label: &str) -> f64 {
    let mut vela = Command::new("vela");
    vela.args(["net.tflite", "--verbose-cycle-estimate"]);
    vela.args(arguments.split_whitespace());
    let printed = Run::from(vela.current_dir(project.path("")).output().unwrap()).stdout;
    let mut words = printed.split_once(label).unwrap().1.split_whitespace();
    words.next().unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs vela"]
fn the_three_commands_draw_each_line_at_the_same_byte() {
    let project = Project::new(Numbers::Int8);
    for (id, mode) in [("H128", "Sram_Only"), ("Y256", "Dedicated_Sram_384KB")] {
        let system = match id {
            "H128" => "Ethos_U55_High_End_Embedded --optimise Size",
            _ => "Ethos_U65_High_End --optimise Performance --arena-cache-size 384K",
        };
        let setup =
            format!("--accelerator-config {id} --memory-mode {mode} --system-config {system}");
        let built = project.compile(&format!("net.tflite {setup} --format json"));
        let built = built.exited_with(0).json();
        let file = built["output"].as_str().unwrap();
        assert_eq!(built["flash_bytes"], project.read(file).unwrap().len());

        let needs = ["sram", "flash", "dram"]
            .map(|it| (it, built[format!("{it}_bytes")].as_u64().unwrap()));
        let budget = |short: &str| {
            let limits =
                needs.map(|(name, bytes)| format!("--{name} {}", bytes - u64::from(name == short)));
            format!("{setup} {}", limits.join(" "))
        };
        let used = needs.iter().filter(|it| it.1 > 0).map(|it| (it.0, 1));
        for (short, code) in used.chain([("none", 0)]) {
            for command in [
                "compile net.tflite",
                "fit net.tflite",
                &format!("inspect {file}"),
            ] {
                run(&project, &format!("{command} {}", budget(short))).exited_with(code);
            }
        }
    }
}

#[test]
fn a_search_takes_dram_only_if_it_is_offered() {
    // The input alone is larger than this SRAM.
    let project = Project::new(Numbers::Int8);
    let fit = |more: &str| {
        run(
            &project,
            &format!("fit net.tflite --estimate --sram 256K {more}"),
        )
    };
    assert!(fit("").exited_with(1).stderr.contains("give --dram"));
    let named = fit("--memory-mode Dedicated_Sram --format json").exited_with(1);
    assert_eq!(excesses(&named), ["dram_bytes"]);
    fit("--dram 256K").exited_with(1);
    for offer in [
        "--dram 8M",
        "--board nxp-imx93",
        "--system-config Ethos_U65_High_End",
    ] {
        let json = fit(&format!("{offer} --format json")).exited_with(0).json();
        assert!(json["candidates"][0]["dram_bytes"].as_u64().unwrap() > 192 * 192 * 8);
    }
}

#[test]
fn no_option_enlarges_the_cache_of_a_board() {
    let project = Project::new(Numbers::Int8);
    for (board, asked, size) in [
        ("nxp-imx93", "2M", 384 << 10),
        ("nxp-imx93", "96K", 96 << 10),
        ("himax-we2", "2M", 2 << 20),
    ] {
        let options = format!("--board {board} --arena-cache-size {asked} --format json");
        let json = run(&project, &format!("fit net.tflite --estimate {options}")).json();
        assert_eq!(json["candidates"][0]["arena_cache_size"], size);
    }
}

#[test]
#[ignore = "needs vela"]
fn a_latency_is_not_judged_while_vela_drops_a_timing() {
    let project = Project::new(Numbers::Int8);
    project.write("a.ini", include_str!("../../samples/npu-config/board.ini"));
    let setup = "--accelerator-config Y256 --config a.ini --system-config Board \
                 --memory-mode Shared_Sram --arena-cache-size 8M --latency 1s";
    let ask = |command| run(&project, &format!("{command} net.tflite {setup}"));
    for command in ["fit --estimate", "compile"] {
        let said = ask(command).exited_with(2).stderr;
        assert!(said.contains("error: a.ini:14:1: "), "{said}");
    }
    run(&project, "lint a.ini --fix --accelerator-config Y256").exited_with(0);
    ask("fit --estimate").exited_with(0);
}

#[test]
#[ignore = "needs vela"]
fn a_latency_is_not_met_while_the_cpus_time_is_unknown() {
    let project = Project::new(Numbers::Int8WithFloatOutput);
    for command in ["compile", "fit", "fit --estimate"] {
        let line =
            format!("{command} net.tflite --accelerator-config H256 --latency 1s --format json");
        let with = |allowance: &str| run(&project, &format!("{line} {allowance}"));
        assert_eq!(excesses(&with("").exited_with(1)), ["cpu_operator_count"]);
        assert_eq!(
            excesses(&with("--cpu-time 1s").exited_with(1)),
            ["latency_s"]
        );
        with("--cpu-time 0.5s").exited_with(0);
    }
}

#[test]
#[ignore = "needs vela"]
fn a_board_with_misread_ports_is_judged_by_the_slower_reading() {
    let project = Project::new(Numbers::Int8);
    let ini = run(&project, "emit ini --board himax-we2").stdout;
    let [wide, narrow] = ["My_Sys_Cfg", "Ethos_U55_Renamed"].map(|name| {
        project.write("own.ini", ini.replace("My_Sys_Cfg", name));
        let setup = format!(
            "--accelerator-config ethos-u55-64 --config own.ini --system-config {name} \
             --memory-mode Shared_Sram --optimise Size"
        );
        by_vela(&project, &setup, "Total cycles") / 400e3
    });
    assert!(narrow > wide * 1.05, "{wide} {narrow}");
    let between = wide.midpoint(narrow);
    // The second `compile` finds a build that is up to date.
    for (command, limit, code) in [
        ("fit", between, 1),
        ("fit", narrow * 1.001, 0),
        ("compile", narrow * 1.001, 0),
        ("compile", between, 1),
    ] {
        let setup = "--board himax-we2 --memory-mode Shared_Sram --optimise Size";
        let line = format!("{command} net.tflite {setup} --latency {limit}ms");
        let text = run(&project, &line).exited_with(code).stdout;
        for reading in [wide, narrow] {
            assert!(text.contains(&format!(" {reading:.3} ms")), "{text}");
        }
    }
}

#[test]
#[ignore = "needs vela"]
fn fit_runs_vela_unless_it_is_told_not_to_or_there_is_none() {
    let project = Project::new(Numbers::Int8);
    let line = "fit net.tflite --board nuvoton-m55m1 --format json";
    let is_measured = |json: Value| !json["candidates"][0]["measured"].is_null();
    assert!(is_measured(run(&project, line).exited_with(0).json()));
    let estimated = run(&project, &format!("{line} --estimate")).exited_with(0);
    assert!(!is_measured(estimated.json()));

    let without = |more: &[&str]| {
        let mut tool = Command::new(snapbox::cmd::cargo_bin!("npu-config"));
        tool.args(line.split(' ')).args(more).env("PATH", "");
        Run::from(tool.current_dir(project.path("")).output().unwrap())
    };
    assert_eq!(without(&[]).exited_with(0).stdout, estimated.stdout);
    without(&["--confirm"]).exited_with(2);
}

#[test]
fn an_estimate_fits_only_if_the_top_of_its_range_does() {
    let project = Project::new(Numbers::Int8);
    let line =
        "fit net.tflite --estimate --board nuvoton-m55m1 --memory-mode Shared_Sram --optimise Size";
    let best = run(&project, &format!("{line} --format json")).json()["candidates"][0].take();
    for (option, field, unit) in [
        ("sram", "sram_bytes", ""),
        ("flash", "flash_bytes", ""),
        ("latency", "latency_s", "s"),
    ] {
        let [low, high] = [0, 1].map(|end| best["range"][end][field].as_f64().unwrap());
        let ask = |limit: f64| {
            let limit = if unit.is_empty() { limit.ceil() } else { limit };
            run(&project, &format!("{line} --{option} {limit}{unit}"))
        };
        ask(high * 1.0001).exited_with(0);
        let close = ask(best[field].as_f64().unwrap()).exited_with(1).stdout;
        assert!(close.starts_with("Too close to call"), "{close}");
        assert!(
            ask(low * 0.99)
                .exited_with(1)
                .stdout
                .starts_with("Nothing fits")
        );
    }
}

#[test]
#[ignore = "needs vela"]
fn every_subgraph_counts_although_vela_lists_only_the_last() {
    let project = Project::new(Numbers::Int8);
    project.write("net.tflite", two_subgraphs());
    let setup = "--accelerator-config H128 --memory-mode Sram_Only --format json";
    let built = project
        .compile(&format!("net.tflite {setup}"))
        .exited_with(0)
        .json();
    // Both convolutions need the map of 64 channels between them.
    assert!(built["arena_cache_bytes"].as_u64().unwrap() >= 192 * 192 * 64);
    let peak = built["peak_layer"]["name"].as_str().unwrap();
    assert!(["tensor3", "tensor6"].contains(&peak), "{peak}");
    assert_eq!(built["cpu_operator_count"], 2);
    assert_eq!(built["cpu_operators"].as_array().unwrap().len(), 2);
    run(&project, &format!("fit net.tflite --confirm {setup}")).exited_with(0);
}

#[test]
#[ignore = "needs vela"]
fn a_tosa_file_is_fitted_and_compiled() {
    let project = Project::new(Numbers::Int8);
    project.write(
        "net.tosa",
        include_bytes!("../../samples/conv-cost/block.tosa"),
    );
    let json = run(
        &project,
        "fit net.tosa --accelerator-config H128 --format json",
    );
    let winner = json.exited_with(0).json()["candidates"][0].take();
    for field in ["sram_bytes", "flash_bytes", "latency_s"] {
        let [low, high] = [0, 1].map(|end| winner["range"][end][field].as_f64().unwrap());
        let real = winner["measured"][field].as_f64().unwrap();
        assert!((low..=high).contains(&real), "{field}: {winner}");
    }
    project
        .compile("net.tosa --board alif-ensemble-he")
        .exited_with(0);
    run(
        &project,
        "inspect net_vela_H128.tflite --board alif-ensemble-he",
    )
    .exited_with(0);
}

#[cfg(unix)]
#[test]
#[ignore = "needs vela"]
fn a_change_to_the_installed_file_rebuilds() {
    let project = Project::new(Numbers::Int8);
    // A copy of Vela's package comes before the real one.
    let listed = Command::new("vela")
        .args(["--list-configs", "Arm/vela.ini"])
        .output();
    let listed = Run::from(listed.unwrap()).stdout;
    let package = listed
        .split_once(" in ")
        .unwrap()
        .1
        .split_once("/config_files")
        .unwrap()
        .0;
    let copied = Command::new("cp")
        .arg("-R")
        .arg(package)
        .arg(project.path(""))
        .status();
    assert!(copied.unwrap().success());
    let script = "#!/bin/sh\nPYTHONPATH=$PWD exec vela \"$@\"\n";
    let line = format!("net.tflite {} --format json", project.program(script));

    let before = project.compile(&line).exited_with(0).json();
    let file = "ethosu/config_files/Arm/vela.ini";
    let text = String::from_utf8(project.read(file).unwrap()).unwrap();
    project.write(file, text.replace("core_clock=500e6", "core_clock=250e6"));
    for is_new in [true, false] {
        let after = project.compile(&line).exited_with(0).json();
        assert_eq!(after["rebuilt"], is_new);
        assert_eq!(
            after["latency_s"],
            2.0 * before["latency_s"].as_f64().unwrap()
        );
    }
}

mod with_data {
    use test_support::data;

    use super::*;

    /// A project with the published model `name` as `net.tflite`.
    fn published(name: &str) -> Project {
        let project = Project::new(Numbers::Int8);
        let bytes = std::fs::read(data(&format!("zoo/{name}.tflite"))).unwrap();
        project.write("net.tflite", bytes);
        project
    }

    #[test]
    #[ignore = "needs vela and the data folder"]
    fn published_models_that_do_not_fit_are_refused() {
        for (model, options, over) in [
            (
                "tflm_keyword_scrambled",
                "--board himax-we2 --flash 8K",
                "flash_bytes",
            ),
            (
                "tflm_keyword_scrambled",
                "--board himax-we2 --sram 14511",
                "sram_bytes",
            ),
            (
                "mlperf_str_ww_ref_model",
                "--board himax-we2 --memory-mode Shared_Sram --latency 1ms",
                "latency_s",
            ),
            (
                "tflm_audio_preprocessor_int8",
                "--accelerator-config H128 --latency 10us",
                "cpu_operator_count",
            ),
        ] {
            let project = published(&format!("models/{model}"));
            for command in ["compile", "fit", "fit --estimate"] {
                let line = format!("{command} net.tflite {options} --format json");
                assert_eq!(
                    excesses(&run(&project, &line).exited_with(1)),
                    [over],
                    "{line}"
                );
            }
        }
    }

    /// The `tflite-micro` package refuses the first when compiled, and allocates the second.
    #[test]
    #[ignore = "needs vela and the data folder"]
    fn a_model_that_tflite_micro_cannot_allocate_needs_another_runtime() {
        for (model, code) in [("two_sigs", 1), ("streaming", 0)] {
            let project = published(&format!("composed/{model}"));
            let ask = |line: &str| run(&project, &format!("{line} --board nuvoton-m55m1"));
            for command in [
                "fit net.tflite --estimate",
                "compile net.tflite",
                "inspect net_vela_H256.tflite",
            ] {
                let run = ask(command).exited_with(code);
                assert_eq!(run.stderr.contains("first signature"), code == 1, "{run:?}");
                ask(&format!("{command} --own-runtime")).exited_with(0);
            }
            ask("emit tflm net_vela_H256.tflite").exited_with(2 * code);
        }
    }

    #[test]
    #[ignore = "needs vela and the data folder"]
    fn the_peak_is_in_the_main_subgraph_and_streaming_models_compile() {
        for model in [
            "composed/streaming",
            "composed/big_first",
            "models/mww_okay_nabu",
        ] {
            let project = published(model);
            let line = "net.tflite --accelerator-config ethos-u55-128 --own-runtime";
            let built = project
                .compile(&format!("{line} --format json"))
                .exited_with(0)
                .json();
            let on_cpu = by_vela(
                &project,
                "--accelerator-config ethos-u55-128",
                "CPU operators =",
            );
            assert_eq!(built["cpu_operator_count"].as_f64(), Some(on_cpu));
            // The composed models name each tensor after its subgraph.
            let peak = built["peak_layer"]["name"].as_str().unwrap();
            assert!(
                peak.starts_with("g0") || model.starts_with("models"),
                "{peak}"
            );
        }
    }
}
