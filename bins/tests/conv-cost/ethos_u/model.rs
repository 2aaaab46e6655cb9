use std::fs;

use conv_cost::ethos_u::{BlockCache, EthosU, Network};
use npu_config::{Options, Profile, Setup};
use tflite_graph::Model;

use crate::{run, samples, tool, without_figures};

const MODEL: &str = "model classifier.tflite";

fn sample() -> Vec<u8> {
    fs::read(samples().join("classifier.tflite")).expect("the sample")
}

#[test]
fn the_ranking() {
    let done = run(
        tool(
            &samples(),
            &format!("{MODEL} --accelerator-config H128 --top 1"),
        ),
        0,
    );
    // Vela 5.2.0 too finds that layer 2 takes the longest, by half as much again as the next.
    insta::assert_snapshot!(without_figures(&(done.stderr + &done.stdout)));
}

#[test]
fn the_sample_costs_what_vela_says() {
    // Vela 5.2.0's SRAM, and its cycles for each operator. It counts the one on the CPU as 0.
    #[rustfmt::skip]
    let cases = [
        ("ethos-u55-128", "Ethos_U55_High_End_Embedded", "Shared_Sram", 66496,
         [8907, 14688, 21892, 5580, 13824, 2632, 0, 5616, 2368, 3524, 0, 896, 985]),
        ("ethos-u65-512", "Ethos_U65_High_End", "Dedicated_Sram_384KB", 66544,
         [44364, 4024, 6091, 2628, 3456, 1424, 0, 856, 1093, 1849, 0, 827, 1053]),
        ("ethos-u85-256", "Ethos_U85_SYS_DRAM_Low", "Sram_Only", 64512,
         [4082, 7504, 11702, 5240, 0, 2120, 0, 1292, 1526, 3088, 0, 116, 482]),
    ];
    for (accelerator, system, mode, sram, cycles) in cases {
        let setup = format!(
            "--accelerator-config {accelerator} --system-config {system} --memory-mode {mode}"
        );
        let json = run(
            tool(&samples(), &format!("{MODEL} {setup} --format json")),
            0,
        )
        .json();
        let total: u64 = cycles.iter().sum();
        assert!(
            json["total_cycles"].as_u64().unwrap().abs_diff(total) < total / 30,
            "{json}"
        );
        assert!(
            json["sram_bytes"].as_u64().unwrap().abs_diff(sram) < sram / 100,
            "{json}"
        );
        for (index, vela) in cycles.into_iter().enumerate() {
            let layer = &json["layers"][index];
            assert_eq!(layer["index"], index);
            match layer["cycles"].as_u64() {
                Some(ours) => assert!(ours.abs_diff(vela) < total / 50, "{layer}, not {vela}"),
                None => assert_eq!(
                    [&layer["op"], &layer["on_cpu"]],
                    ["L2_NORMALIZATION", "no Ethos-U runs it"]
                ),
            }
        }
        assert!(json["layers"][10]["cycles"].is_null());
    }
}

#[test]
fn operators_have_the_totals_of_their_layers() {
    let args = format!("{MODEL} --accelerator-config H128 --format json");
    let json = run(tool(&samples(), &args), 0).json();
    let totals = json["operators"].as_array().unwrap();
    let cycles = |it: &serde_json::Value| it["cycles"].as_u64().unwrap_or(0);
    assert!(totals.is_sorted_by(|one, next| cycles(one) >= cycles(next)));
    assert_eq!(totals.iter().map(cycles).sum::<u64>(), json["total_cycles"]);
    // Vela 5.2.0 has 37,159 cycles for the five convolutions.
    assert_eq!(
        (&totals[0]["op"], &totals[0]["count"]),
        (&"CONV_2D".into(), &5.into())
    );
    assert!(cycles(&totals[0]).abs_diff(37_159) < 1500, "{}", totals[0]);
    let on_cpu = Vec::from_iter(
        totals
            .iter()
            .filter(|it| it["on_cpu"] == 1)
            .map(|it| &it["op"]),
    );
    assert_eq!(on_cpu, ["L2_NORMALIZATION"]);
}

#[test]
fn a_board_is_a_setup_and_has_both_readings_of_its_ports() {
    let json = |board| {
        run(
            tool(
                &samples(),
                &format!("{MODEL} --board {board} --format json"),
            ),
            0,
        )
        .json()
    };
    let himax = json("himax-we2");
    assert_eq!(himax["accelerator"], "ethos-u55-64");
    let [wide, narrow] =
        ["latency_s", "narrow_port_latency_s"].map(|key| himax[key].as_f64().unwrap());
    assert!(wide < narrow && narrow < 2.0 * wide, "{wide} {narrow}");
    let text = run(tool(&samples(), &format!("{MODEL} --board himax-we2")), 0).stdout;
    for seconds in [wide, narrow] {
        assert!(
            text.contains(&format!("({:.3} ms", 1e3 * seconds)),
            "{text}"
        );
    }
    assert!(json("nuvoton-m55m1")["narrow_port_latency_s"].is_null());
    run(
        tool(
            &samples(),
            &format!("{MODEL} --board himax-we2 --accelerator-config H32"),
        ),
        2,
    );
}

#[test]
fn the_chart_has_a_bar_for_each_layer_shown_and_keeps_names_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let ini = "[Memory_Mode.<b>&]\nconst_mem_area=Axi1\narena_mem_area=Axi0\ncache_mem_area=Axi0\n";
    fs::write(folder.path().join("odd.ini"), ini).unwrap();
    let args =
        "model - --top 4 --svg chart.svg --config Arm/vela.ini --config odd.ini --memory-mode <b>&";
    run(tool(folder.path(), args).stdin(sample()), 0);
    let svg = fs::read_to_string(folder.path().join("chart.svg")).unwrap();
    assert_eq!(svg.matches("<title>").count(), 4);
    assert!(
        svg.contains("&lt;b&gt;&amp;</text>") && svg.contains("2 DEPTHWISE_CONV_2D"),
        "{svg}"
    );
    let printing = args.replace("chart.svg", "-");
    let printed = run(tool(folder.path(), &printing).stdin(sample()), 0);
    assert_eq!(printed.stdout, svg);
}

#[test]
fn another_file_or_a_truncated_one_gets_a_clear_error() {
    for (bytes, message) in [
        (
            b"model,cycles\n".to_vec(),
            "<stdin>: expected a TensorFlow Lite model",
        ),
        (Vec::new(), "<stdin>: expected a TensorFlow Lite model"),
        (
            sample()[..9000].to_vec(),
            "found 9000; the model is truncated or damaged",
        ),
    ] {
        let error = run(tool(&samples(), "model -").stdin(bytes), 2).stderr;
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_convolution_whose_weights_span_fewer_channels_has_groups() {
    let original = sample();
    let model = Model::parse(&original).unwrap();
    let shape = &model.main().tensors[model.main().inputs[0]].shape;
    let stored = Vec::from_iter(shape.iter().flat_map(|size| size.to_le_bytes()));
    let mut places = original.windows(stored.len());
    let depth_at = places.position(|bytes| bytes == stored).unwrap() + 12;
    let with_channels = |channels, code| {
        let mut bytes = original.clone();
        bytes[depth_at] = channels;
        let args = "model - --accelerator-config ethos-u55-128 --format json";
        run(tool(&samples(), args).stdin(bytes), code)
    };
    let [plain, grouped] = [3, 6].map(|channels| with_channels(channels, 0).json());
    // Each output still reads 3 channels.
    assert_eq!(grouped["layers"][0]["macs"], plain["layers"][0]["macs"]);
    assert_eq!(grouped["layers"][0]["input_shape"][3], 6);
    let error = with_channels(4, 2).stderr;
    assert!(
        error.contains("a multiple of the weights' 3 input channels"),
        "{error}"
    );
}

#[test]
fn weights_or_biases_that_are_not_constant_are_not_taken_for_constants() {
    let original = sample();
    let model = Model::parse(&original).unwrap();
    let first_layer_without_values_of = |position, npu, code| {
        let tensor = model.main().operators[0].input(position).unwrap();
        let start = model.main().tensors[tensor].data.as_ptr().addr() - original.as_ptr().addr();
        let mut bytes = original.clone();
        // A vector's length stands before it.
        bytes[start - 4..start].fill(0);
        let args = format!("model - --format json --accelerator-config {npu}");
        run(tool(&samples(), &args).stdin(bytes), code)
    };
    // Vela 5.2.0 rewrites the first for U85 and fails on it otherwise. It leaves the second on the CPU.
    let first_layer = |done: test_support::Run| done.json()["layers"][0].take();
    let constant = first_layer(run(
        tool(
            &samples(),
            &format!("{MODEL} --format json --accelerator-config Z256"),
        ),
        0,
    ));
    let varying = first_layer(first_layer_without_values_of(1, "Z256", 0));
    assert!(varying["on_cpu"].is_null() && varying["cycles"] != constant["cycles"]);
    let error = first_layer_without_values_of(1, "H128", 2).stderr;
    assert!(
        error.contains("operator 0 (CONV_2D `t") && error.contains("Vela fails on its weights"),
        "{error}"
    );
    assert_eq!(
        first_layer(first_layer_without_values_of(2, "H128", 0))["on_cpu"],
        "its biases are not constant"
    );
}

#[test]
fn a_changed_word_gives_an_error_or_an_estimate() {
    let npus = ["ethos-u55-128", "ethos-u85-256"].map(|name| {
        let mut options = Options::default();
        options.accelerator = Some(name.into());
        EthosU::new(&Setup::new(Profile::Vela, &options).unwrap())
    });
    let (original, mut cache) = (sample(), BlockCache::default());
    let (mut refused, mut costed) = (0, 0);
    // Small numbers are the sizes, indices and options; the rest is mostly weights.
    let words = original.as_chunks::<4>().0.iter().enumerate();
    for (place, word) in words.filter(|(_, word)| u32::from_le_bytes(**word) <= 64) {
        for value in [0, u32::from_le_bytes(*word) + 1, 1 << 30] {
            let mut bytes = original.clone();
            bytes[4 * place..][..4].copy_from_slice(&value.to_le_bytes());
            let Some(network) = Model::parse(&bytes)
                .ok()
                .and_then(|model| Network::from_tflite(&model).ok())
            else {
                refused += 1;
                continue;
            };
            let estimates = npus
                .each_ref()
                .map(|npu| npu.estimate_network(&network, &mut cache));
            assert_eq!(estimates[0].layers.len(), estimates[1].layers.len());
            costed += 1;
        }
    }
    assert!(refused > 100 && costed > 100, "{refused} and {costed}");
}

#[test]
fn a_tight_arena_is_flagged() {
    // The sample's widest map alone has 24 x 24 x 48 bytes.
    for (size, is_tight) in [("27K", true), ("1M", false)] {
        let args = format!("model - --format json --arena-cache-size {size}");
        let run = run(tool(&std::env::temp_dir(), &args).stdin(sample()), 0);
        assert_eq!(run.json()["is_tight"], is_tight);
        assert_eq!(run.stderr.contains("SRAM is tight"), is_tight);
    }
}

#[test]
fn a_tosa_file_costs_what_vela_says() {
    // Vela 5.2.0's cycles and SRAM.
    for (setup, cycles, sram) in [
        (
            "H128 --system-config Ethos_U55_High_End_Embedded",
            29048,
            21712,
        ),
        ("Z256 --system-config Ethos_U85_SYS_DRAM_Mid", 24584, 22176),
    ] {
        let args = format!(
            "model block.tosa --format json --memory-mode Shared_Sram --accelerator-config {setup}"
        );
        let json = run(tool(&samples(), &args), 0).json();
        for (range, vela) in [("cycles_range", cycles), ("sram_range", sram)] {
            let [low, high] = [0, 1].map(|end| json[range][end].as_u64().unwrap());
            assert!((low..=high).contains(&vela) && high < low * 4 / 3, "{json}");
        }
        assert_eq!(json["layers"][1]["op"], "CONV2D");
    }
}

#[test]
fn a_damaged_tosa_file_gets_a_clear_error() {
    let bytes = fs::read(samples().join("block.tosa")).unwrap();
    let error = run(tool(&samples(), "model -").stdin(&bytes[..9000]), 2).stderr;
    assert!(
        error.contains("found 9000; the model is truncated or damaged"),
        "{error}"
    );
}

#[test]
fn a_saved_schedule_is_checked_and_costed_again() {
    let folder = tempfile::tempdir().unwrap();
    let model = |flags: &str, code| {
        let args = format!("model - --accelerator-config H128 --format json {flags}");
        run(tool(folder.path(), &args).stdin(sample()), code)
    };
    let tight = model(
        "--arena-cache-size 30K --save-schedule s.json --show-schedule",
        0,
    )
    .json();
    let saved = fs::read_to_string(folder.path().join("s.json")).unwrap();
    assert_eq!(
        tight["schedule"],
        serde_json::from_str::<serde_json::Value>(&saved).unwrap()
    );
    // With room to spare the search would find another.
    let pinned = model("--schedule s.json", 0).json();
    assert_ne!(model("", 0).json()["sram_bytes"], tight["sram_bytes"]);
    for figure in ["total_cycles", "sram_bytes"] {
        assert_eq!(pinned[figure], tight[figure]);
    }

    fs::write(
        folder.path().join("s.json"),
        saved.replacen("arena", "next", 1),
    )
    .unwrap();
    let error = model("--schedule s.json", 2).stderr;
    assert!(error.starts_with("error: s.json: invalid plan"), "{error}");
    assert!(
        model("--schedule s.json --svg s.json", 2)
            .stderr
            .contains("another for the schedule")
    );
}
