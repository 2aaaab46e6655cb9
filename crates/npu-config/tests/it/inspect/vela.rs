//! What is read from a compiled file, against the summary that the real Vela wrote beside it.

use std::fs;
use std::process::Command;

use itertools::iproduct;
use npu_config::{Accelerator, CompiledModel, Family, Layout, Memory, ModelError, Summary};
use test_support::{CPU_WEIGHT_BYTES, Numbers, Run, convolutions, interrupted, only_for_cpu};

use super::error;

const LEGACY: &str = "--debug-force-legacy-core";
const COP2: &str = "--cop-format=COP2";
const SEPARATE_IO: &str = "--separate-io-regions";

/// The bytes of one channel of the test models' feature maps.
const PLANE: u64 = 192 * 192;

/// The model and the summary that Vela writes.
fn vela(model: &[u8], arguments: &[&str]) -> (Vec<u8>, Summary) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("net.tflite"), model).unwrap();
    let mut vela = Command::new("vela");
    vela.current_dir(&folder).arg("net.tflite").args(arguments);
    Run::from(vela.output().unwrap()).exited_with(0);
    let written = |extensions: &[&str]| {
        let files = fs::read_dir(folder.path().join("output")).unwrap();
        let mut paths = files.map(|file| file.unwrap().path());
        let path = paths.find(|path| extensions.iter().any(|&it| path.extension().unwrap() == it));
        fs::read(path.unwrap()).unwrap()
    };
    let summary = String::from_utf8(written(&["csv"])).unwrap();
    let summary = Summary::parse("summary.csv", &summary).unwrap();
    (written(&["tflite", "npz"]), summary)
}

/// Compiles `model`, and holds each size that is read from the result to Vela's own.
fn check(model: &[u8], accelerator: Accelerator, layout: Layout, more: &[&str]) -> CompiledModel {
    let system_config = match (accelerator.family(), layout) {
        (Family::U85, _) => "Ethos_U85_SYS_DRAM_Mid",
        (Family::U65, _) | (_, Layout::Dedicated) => "Ethos_U65_High_End",
        _ => "Ethos_U55_High_End_Embedded",
    };
    let setup = format!(
        "--accelerator-config={accelerator} --config=Arm/vela.ini \
         --system-config={system_config} --memory-mode={layout}"
    );
    let arguments = Vec::from_iter(setup.split(' ').chain(more.iter().copied()));
    let (file, summary) = vela(model, &arguments);
    let found = CompiledModel::parse(&file).unwrap();

    let sram = summary.used_bytes(Memory::Sram);
    let others = [Memory::Dram, Memory::OnChipFlash, Memory::OffChipFlash];
    let elsewhere: u64 = others.map(|it| summary.used_bytes(it)).iter().sum();
    let case = format!("{arguments:?}: {found:?}, {elsewhere} bytes outside SRAM");
    assert_eq!(found.accelerator, accelerator, "{case}");
    let constants = if layout == Layout::Dedicated {
        assert_eq!(found.cache_bytes, Some(sram), "{case}");
        elsewhere - found.planned_bytes
    } else {
        let sizes = (found.planned_bytes, found.cache_bytes);
        assert_eq!(sizes, (sram, None), "{case}");
        elsewhere
    };
    if more.contains(&LEGACY) {
        // It counts the commands too, and pads each stream to 16 bytes.
        let padding = constants - found.read_only_bytes - found.command_bytes;
        assert!(padding < 16 * found.npu_operator_count as u64, "{case}");
    } else {
        assert_eq!(found.read_only_bytes, constants, "{case}");
    }
    found
}

#[test]
#[ignore = "needs vela"]
fn every_accelerator_in_every_memory_mode() {
    let model = convolutions(Numbers::Int8);
    for (&accelerator, &layout) in iproduct!(Accelerator::ALL, Layout::ALL) {
        check(&model, accelerator, layout, &["--arena-cache-size=300000"]);
    }
}

#[test]
#[ignore = "needs vela"]
fn operators_on_the_cpu_between_two_on_the_npu() {
    let compilers = [
        (Accelerator::U55_128, &[][..]),
        (Accelerator::U55_64, &[LEGACY]),
        (Accelerator::U65_512, &[LEGACY]),
        (Accelerator::U65_256, &[COP2]),
        (Accelerator::U85_512, &[]),
        (Accelerator::U85_2048, &[COP2]),
    ];
    for ((accelerator, more), &layout) in iproduct!(compilers, Layout::ALL) {
        let found = check(&interrupted(), accelerator, layout, more);
        assert_eq!(found.npu_operator_count, 2);
        let on_cpu = [("narrow".into(), 1), ("widen".into(), 1)];
        assert_eq!(found.cpu_operator_counts, on_cpu.into());
        assert!(found.arena_bytes >= (16 + 64) * PLANE);
        assert_eq!(found.unplanned_bytes, 0);
        let for_npu = found.read_only_bytes + found.command_bytes;
        assert!(found.flash_bytes > for_npu + CPU_WEIGHT_BYTES as u64);
        assert_eq!(found.vela_version.is_some(), more == [LEGACY]);
    }
}

#[test]
#[ignore = "needs vela"]
fn inputs_and_outputs_in_regions_of_their_own_count_beside_the_plan() {
    let accelerators = [Accelerator::U55_256, Accelerator::U85_256];
    for (accelerator, &layout) in iproduct!(accelerators, Layout::ALL) {
        let unplanned = |model: &[u8]| {
            let found = check(model, accelerator, layout, &[COP2, SEPARATE_IO]);
            // The plan has them at 0, over the scratch, but they need memory of their own.
            let own = found.arena_bytes - found.planned_bytes;
            assert!(own >= found.unplanned_bytes, "{found:?}");
            found.unplanned_bytes
        };
        assert_eq!(unplanned(&convolutions(Numbers::Int8)), (8 + 8) * PLANE);
        // Vela then plans nothing for the CPU either.
        assert_eq!(unplanned(&interrupted()), (8 + 16 + 64 + 16 + 8) * PLANE);
    }
}

#[test]
#[ignore = "needs vela"]
fn a_dedicated_cache_may_be_empty() {
    for more in [&[][..], &[LEGACY]] {
        let more = [more, &["--arena-cache-size=0"]].concat();
        let found = check(
            &interrupted(),
            Accelerator::U65_256,
            Layout::Dedicated,
            &more,
        );
        assert_eq!(found.cache_bytes, Some(0));
    }
}

#[test]
#[ignore = "needs vela"]
fn what_else_vela_writes_is_told_apart() {
    let int8 = convolutions(Numbers::Int8);
    for core in [&[][..], &[LEGACY]] {
        let refusal = |model: &[u8], more: &[&str]| error(&vela(model, &[core, more].concat()).0);
        assert_eq!(refusal(&int8, &["--output-format=raw"]), ModelError::Raw);
        let float = convolutions(Numbers::Float);
        assert_eq!(refusal(&float, &[]), ModelError::Float);
        assert_eq!(refusal(&only_for_cpu(), &[]), ModelError::NothingOnNpu);
    }
}
