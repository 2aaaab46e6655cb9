//! `fit`

#![allow(clippy::unwrap_used, reason = "a failure in a helper fails the test")]

use std::fs;
use std::process::Command;

use serde_json::Value;
use test_support::{Numbers, convolutions, without_figures};

use crate::{pipe_in, run, run_in};

const FIT: &str = "fit ../conv-cost/classifier.tflite --estimate --cpu-time 10us";

/// These options leave one setup, so that the cost model decides nothing but the figures.
const ONE_SETUP: &str = "--accelerator-config H128 --system-config Ethos_U55_High_End_Embedded \
                         --memory-mode Shared_Sram --arena-cache-size 1M --optimise Performance";

#[test]
fn a_winner() {
    let run = run(&format!("{FIT} {ONE_SETUP} --sram 2M --latency 1s")).exited_with(0);
    insta::assert_snapshot!(without_figures(&run.stdout));
}

#[test]
fn nothing_fits_a_board() {
    let setup = "--board nuvoton-m55m1 --memory-mode Shared_Sram --optimise Size";
    let run = run(&format!("{FIT} {setup} --sram 8K")).exited_with(1);
    insta::assert_snapshot!(without_figures(&run.stdout));
}

#[test]
fn the_tables_show_what_the_json_holds() {
    let line = format!("{FIT} --sram 56K --latency 400us");
    let json = run(&format!("{line} --format json")).exited_with(0).json();
    let text = run(&line).exited_with(0).stdout;
    let rows = |title| {
        let table = text.split("\n\n").find(|it| it.starts_with(title));
        Vec::from_iter(table.unwrap().lines().skip(2))
    };
    let check = |row: &str, it: &Value| {
        let latency = format!(" {:.3} ms ", it["latency_s"].as_f64().unwrap() * 1e3);
        let mode = it["memory_mode"].as_str().unwrap();
        assert!(row.contains(&latency) && row.contains(mode), "{row}");
        let is_close = it["too_close_to_call"] == true;
        assert_eq!(row.contains(" too close: "), is_close, "{row}");
        assert_eq!(
            row.contains(" no: "),
            it["fits"] == false && !is_close,
            "{row}"
        );
        assert_eq!(row.contains(" winner"), *it == json["candidates"][0]);
    };

    let (best, curve) = (rows("The best setup"), rows("What SRAM buys"));
    let [candidates, points] = ["candidates", "trade_off"].map(|it| json[it].as_array().unwrap());
    assert_eq!((best.len(), curve.len()), (11, points.len()));
    for row in best {
        let name = row.split(' ').next().unwrap();
        check(
            row,
            candidates
                .iter()
                .find(|it| it["accelerator"] == name)
                .unwrap(),
        );
    }
    curve
        .iter()
        .zip(points)
        .for_each(|(row, it)| check(row, it));
}

#[test]
fn json_has_the_fixed_fields_also_when_nothing_fits() {
    let fields = "accelerator system_config memory_mode optimise arena_cache_size cycles \
                  latency_s sram_bytes flash_bytes fits";
    for (budget, code) in [("--sram 1M", 0), ("--latency 1us", 1)] {
        let run = run(&format!("{FIT} {budget} --format json"));
        let json = run.exited_with(code).json();
        let best = &json["candidates"][0];
        for field in fields.split_whitespace() {
            assert!(best.get(field).is_some(), "{field}");
        }
        assert_eq!([&best["fits"], &json["fits"]], [code == 0; 2]);
        assert_eq!(json["settings"].is_null(), code == 1);
    }
}

#[test]
fn names_stay_text_in_the_plot_and_in_the_settings() {
    let folder = tempfile::tempdir().unwrap();
    let ini = include_str!("../../samples/npu-config/board.ini");
    let ini = ini.replace("System_Config.Board", "System_Config.<b>&$(x)");
    let ini = ini.replace("offchipflash", "OffChipFlash");
    fs::write(folder.path().join("my.ini"), ini).unwrap();
    let line = "fit - --config my.ini --accelerator-config H128 --latency 1s --cpu-time 1ms --svg plot.svg";
    let model = include_bytes!("../../samples/conv-cost/classifier.tflite");
    let run = pipe_in(folder.path(), line, model).exited_with(0);
    assert!(run.stdout.contains("'--system-config=<b>&$(x)'"), "{run:?}");

    let svg = fs::read_to_string(folder.path().join("plot.svg")).unwrap();
    for text in [
        "&lt;b&gt;&amp;$(x)",
        "SRAM, KiB",
        "latency, ms",
        "winner",
        "</svg>",
    ] {
        assert!(svg.contains(text), "{text}");
    }
}

#[test]
fn a_dash_prints_the_plot_alone() {
    let plot = run(&format!("{FIT} --svg -")).exited_with(0).stdout;
    assert!(plot.starts_with("<svg") && plot.trim_end().ends_with("</svg>"));
}

#[test]
fn a_cache_is_described_as_the_firmware_will_reserve_it() {
    let line = format!("{FIT} --accelerator-config Y256 --memory-mode Dedicated_Sram --dram 8M");
    let none = run(&format!("{line} --sram 0")).exited_with(0);
    assert!(
        none.stdout.contains("Dedicated_Sram, cache 0\n"),
        "{none:?}"
    );
    for (size, warns) in [("1M", false), ("2M", true)] {
        let run = run(&format!("{line} --sram 1M --arena-cache-size {size}")).exited_with(0);
        assert_eq!(run.stderr.contains("reserves a cache"), warns, "{run:?}");
    }
}

#[test]
fn a_system_config_of_no_family_gets_a_note() {
    for (options, notes) in [
        ("--config board.ini", true),
        ("--config board.ini --accelerator-config H128", false),
        ("", false),
    ] {
        let run = run(&format!("{FIT} {options}")).exited_with(0);
        assert_eq!(run.stderr.contains("names no family"), notes, "{run:?}");
    }
}

#[test]
fn each_unusable_input_gets_advice() {
    let (folder, int8) = (tempfile::tempdir().unwrap(), convolutions(Numbers::Int8));
    for (model, options, advice) in [
        (&convolutions(Numbers::Float)[..], "", "quantised to int8"),
        (&int8[..int8.len() / 2], "", "again"),
        (&int8, "--vela ./none", "pip install ethos-u-vela"),
        (&int8, "--estimate --timeout 1m", "cannot be used with"),
        (&int8, "--memory-mode Shared_sram", "Shared_Sram"),
        (
            &int8,
            "--memory-mode Dedicated_Sram --accelerator-config H32",
            "for Dedicated_Sram on Ethos_U55_Deep_Embedded",
        ),
    ] {
        let run = pipe_in(folder.path(), &format!("fit - {options}"), model).exited_with(2);
        assert!(
            run.stdout.is_empty() && run.stderr.contains(advice),
            "{run:?}"
        );
    }
}

/// The SRAM and the cycles in the summary of a run of Vela with `arguments`.
fn by_vela(folder: &std::path::Path, arguments: &Value) -> [u64; 2] {
    let arguments = arguments.as_array().unwrap().iter();
    let mut vela = Command::new("vela");
    vela.current_dir(folder).arg("net.tflite");
    let output = vela.args(arguments.map(|it| it.as_str().unwrap())).output();
    assert!(output.unwrap().status.success());

    let mut files = fs::read_dir(folder.join("output"))
        .unwrap()
        .map(|it| it.unwrap().path());
    let summary = files.find(|it| it.extension().unwrap() == "csv").unwrap();
    let mut summary = csv::Reader::from_path(summary).unwrap();
    let row: std::collections::HashMap<String, String> =
        summary.deserialize().next().unwrap().unwrap();
    let number = |column: &str| row[column].parse::<f64>().unwrap();
    [
        (number("sram_memory_used") * 1024.0) as u64,
        number("cycles_total") as u64,
    ]
}

#[test]
#[ignore = "needs Vela"]
fn velas_figures_for_the_sample_are_within_the_ranges() {
    for options in [ONE_SETUP, "--sram 56K --latency 400us"] {
        let fit = FIT.replace("--estimate", "--confirm");
        let run = run(&format!("{fit} {options} --format json"));
        let winner = &run.exited_with(0).json()["candidates"][0];
        for figure in ["cycles", "sram_bytes", "flash_bytes"] {
            let [low, high] = [0, 1].map(|end| winner["range"][end][figure].as_f64().unwrap());
            let measured = winner["measured"][figure].as_f64().unwrap();
            assert!((low..=high).contains(&measured), "{figure}: {winner}");
            assert!(high <= 1.3 * measured, "{figure}: {winner}");
        }
    }
}

#[test]
#[ignore = "needs Vela"]
fn the_settings_of_a_confirmed_winner_give_its_figures() {
    for options in ["--latency 20ms", "--board himax-we2", "--board nxp-imx93"] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        fs::write(folder.join("net.tflite"), convolutions(Numbers::Int8)).unwrap();
        let line = format!("fit net.tflite --sram 900K --confirm --format json {options}");
        let json = run_in(folder, &line).exited_with(0).json();

        if let Some(command) = json["settings"]["ini_command"].as_str() {
            let command = command.strip_prefix("npu-config").unwrap();
            let (line, file) = command.split_once(" > ").unwrap();
            fs::write(
                folder.join(file),
                run_in(folder, line).exited_with(0).stdout,
            )
            .unwrap();
        }
        let [sram, cycles] = by_vela(folder, &json["settings"]["vela"]);
        let winner = &json["candidates"][0];
        assert!(sram <= 900 << 10, "{options}");
        for figures in [winner, &winner["measured"]] {
            assert_eq!(
                [&figures["arena_cache_bytes"], &figures["cycles"]],
                [sram, cycles]
            );
        }
    }
}

#[test]
#[ignore = "needs Vela"]
fn a_model_that_was_compiled_for_a_board_suits_it_and_cannot_be_fitted() {
    let folder = tempfile::tempdir().unwrap();
    let model = convolutions(Numbers::Int8);
    pipe_in(folder.path(), "compile - --board alif-ensemble-he", &model).exited_with(0);
    for (board, code) in [("he", 0), ("he --memory-mode Sram_Only", 0), ("hp", 1)] {
        let line = format!("inspect model_vela_H128.tflite --board alif-ensemble-{board}");
        run_in(folder.path(), &line).exited_with(code);
    }
    let run = run_in(folder.path(), "fit model_vela_H128.tflite").exited_with(2);
    assert!(
        run.stderr.contains("give the file that Vela was given"),
        "{run:?}"
    );
}

mod with_data {
    use itertools::Itertools;
    use test_support::{data, data_text};

    use crate::run_in;

    /// Each recorded run with an arena size is a setup that really fits the SRAM that it took, with
    /// TFLite Micro's own kilobyte where the arena is there.
    #[test]
    #[ignore = "needs Vela and the data folder"]
    fn the_winner_is_about_as_fast_as_each_recorded_setup_that_fits() {
        let text = data_text("npu-config/summaries.csv");
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let rows = reader.deserialize::<std::collections::HashMap<String, String>>();
        let rows = rows
            .map(Result::unwrap)
            .filter(|it| !it["arena"].is_empty());
        let met = rows.map(|row| {
            let number = |column: &str| row[column].parse::<f64>().unwrap();
            let runtime = f64::from(!row["memory_mode"].starts_with("Dedicated"));
            let sram = number("sram_memory_used") + number("on_chip_flash_memory_used") + runtime;
            let line = format!(
                "fit {}.tflite --sram {} --accelerator-config {} --system-config {} --format json",
                row["model"],
                (sram * 1024.0 * 1.02).ceil(),
                row["accelerator"],
                row["system_config"],
            );
            let best = &run_in(&data("npu-config/models"), &line).json()["candidates"][0];
            let latency = best["latency_s"].as_f64().unwrap();
            best["fits"] == true && latency <= 1.05 * number("inference_time")
        });
        let counts = met.counts();
        let (yes, no) = (counts[&true], counts.get(&false).copied().unwrap_or(0));
        assert!(yes >= 9 * no, "{yes} against {no}");
    }
}
