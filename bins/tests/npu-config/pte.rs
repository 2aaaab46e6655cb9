//! ExecuTorch programs.

#![allow(clippy::unwrap_used, reason = "a failure in a helper fails the test")]

use std::fs;
use std::path::Path;

use serde_json::json;
use test_support::{Pte, PteDelegate, Run, cop1, data};

use crate::{pipe_in, run_in};

/// ExecuTorch's default for a U85: everything in SRAM. Its arena has 4096 + 30,000 bytes.
fn program() -> Pte {
    let partition = |constants, scratch| {
        PteDelegate::ethos_u(&cop1(0x2000_0118, &[]), constants, scratch)
            .under("Ethos_U85_SYS_DRAM_Mid", "Sram_Only")
    };
    let other = PteDelegate {
        backend: "XnnpackBackend",
        ..PteDelegate::of_blocks(&[])
    };
    let mut pte = Pte::forward([partition(3000, 30_000), other, partition(500, 800)]);
    pte.methods[0].kernels = vec!["aten::add", "cortex_m::quantize_per_tensor", "aten::add"];
    pte
}

fn inspect(file: &[u8], line: &str) -> Run {
    pipe_in(Path::new("."), &format!("inspect - {line}"), file)
}

#[test]
fn the_report() {
    let runs = [
        ("--accelerator-config Z256 --sram 36K", 1),
        ("--format json", 0),
    ];
    let transcript = runs.map(|(line, code)| {
        let run = inspect(&program().file(), line).exited_with(code);
        format!("$ inspect - {line}\n{}{}", run.stdout, run.stderr)
    });
    insta::assert_snapshot!(transcript.join("\n"));
}

#[test]
fn a_board_and_budgets_are_checked() {
    let file = program().file();
    let all = 34_096 + file.len();
    for (line, code) in [
        (format!("--board alif-ensemble-u85 --sram {all}"), 0),
        (format!("--board alif-ensemble-u85 --sram {}", all - 1), 1),
        (
            "--memory-mode Shared_Sram --board alif-ensemble-u85 --sram 34096".into(),
            0,
        ),
        ("--board himax-we2".into(), 1),
        (
            format!(
                "--flash {} --arena 34096 --arena-cache-size 30000",
                file.len()
            ),
            0,
        ),
        (format!("--flash {}", file.len() - 1), 1),
        ("--arena 34095".into(), 1),
        ("--arena-cache-size 29999".into(), 1),
    ] {
        let run = inspect(&file, &line);
        assert_eq!((run.code, &*run.stderr), (code, ""), "{line}");
    }
}

#[test]
fn a_program_that_cannot_be_judged_gets_one_line() {
    let whole = program().file();
    for (file, expected) in [
        (&whole[..8], "truncated or damaged"),
        (&whole[..whole.len() / 2], "truncated or damaged"),
        (&Pte::forward([]).file(), "expected an Ethos-U partition"),
    ] {
        let run = inspect(file, "--format json").exited_with(2);
        assert_eq!((&*run.stdout, run.stderr.lines().count()), ("", 1));
        assert!(run.stderr.contains(expected), "{run:?}");
    }
}

#[test]
fn the_commands_for_sources_say_what_to_give_instead() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("net.pte"), program().file()).unwrap();
    fs::write(folder.path().join("net.bpte"), program().bundled()).unwrap();
    for line in [
        "fit net.pte --sram 1M",
        "compile net.pte",
        "compile net.bpte",
    ] {
        let run = run_in(folder.path(), line).exited_with(2);
        for expected in ["an ExecuTorch program", "npu-config inspect", ".tosa"] {
            assert!(run.stderr.contains(expected), "{run:?}");
        }
    }
}

/// The figures are flatc's reading of each file with ExecuTorch's schema, and its blocks' lengths.
#[test]
#[ignore = "needs the data folder"]
fn with_data_published_programs_are_read_as_flatc_reads_them() {
    let folder = data("zoo/pte");
    let report = |line: &str, code| {
        let run = run_in(&folder, &format!("inspect {line} --format json"));
        run.exited_with(code).json()
    };
    let mobilenet = report(
        "arm_mobilenet_v2_ethosu_11_partitions.pte --board alif-ensemble-he",
        0,
    );
    let expected = [
        (1_509_584, 21_840, 9844),
        (572_448, 30_976, 5204),
        (310_880, 17_760, 2884),
        (203_712, 81_024, 5556),
        (181_168, 57_952, 3192),
        (180_688, 57_552, 3184),
        (308_080, 191_104, 6588),
        (289_216, 122_480, 3968),
        (187_520, 466_832, 10_968),
        (156_816, 312_080, 7544),
        (359_376, 1_990_624, 8376),
    ];
    let partitions = mobilenet["partitions"].as_array().unwrap().iter();
    let sizes = partitions.map(|it| {
        [
            &it["scratch_bytes"],
            &it["read_only_bytes"],
            &it["command_bytes"],
        ]
    });
    assert_eq!(json!(Vec::from_iter(sizes)), json!(expected));
    assert_eq!(mobilenet["sram_bytes"], 978_432 + 1_509_584);
    assert_eq!(mobilenet["flash_bytes"], 3_440_384);
    let on_cpu = json!({
        "aten::add.out": 10,
        "cortex_m::dequantize_per_tensor.out": 21,
        "cortex_m::quantize_per_tensor.out": 11,
    });
    assert_eq!(mobilenet["cpu_operator_counts"], on_cpu);

    let add = "himax_add_quant_himax_ini_opt_size_vela_4_5_0_inout_in32.pte --board himax-we2";
    let partition = json!({
        "method": "forward", "accelerator": "ethos-u55-64", "scratch_bytes": 64,
        "cache_bytes": null, "state_bytes": 0, "read_only_bytes": 1, "command_bytes": 372,
        "system_config": "My_Sys_Cfg", "memory_mode": "My_Mem_Mode_Parent",
    });
    assert_eq!(
        report(&format!("{add} --sram 128"), 0)["partitions"],
        json!([partition])
    );
    report(&format!("{add} --sram 127"), 1);
}
