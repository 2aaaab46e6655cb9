//! Partitions of Vela's raw output, as ExecuTorch makes them, against the sizes in that output.

use std::fs;
use std::path::Path;
use std::process::Command;

use itertools::iproduct;
use npu_config::{Accelerator, CompiledModel};
use test_support::{Numbers, Pte, PteDelegate, Run, convolutions};

/// Writes the commands to a file, and prints the size of the cache.
const UNPACK: &str = "
import numpy, pathlib
raw = numpy.load(next(pathlib.Path('output').glob('*.npz')))
open('commands', 'wb').write(raw['cmd_data'].tobytes())
print(raw['scratch_fast_shape'][0])";

/// What is read from the partition that Vela makes of `model`, and Vela's size for its cache.
fn compiled(model: &Path, npu: Accelerator, options: &str) -> (CompiledModel, u64) {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &mut Command| {
        let output = command.current_dir(&folder).output().unwrap();
        Run::from(output).exited_with(0).stdout
    };
    let options = format!("--accelerator-config={npu} --output-format=raw {options}");
    run(Command::new("vela").arg(model).args(options.split(' ')));
    let cache_bytes = run(Command::new("python3").args(["-c", UNPACK]));
    let commands = fs::read(folder.path().join("commands")).unwrap();
    let blocks = [
        ("cmd_data", &commands[..]),
        ("weight_data", &[]),
        ("scratch_size", &[0; 4]),
    ];
    let file = Pte::forward([PteDelegate::of_blocks(&blocks)]).file();
    let found = CompiledModel::parse(&file).unwrap();
    assert_eq!(found.accelerator, npu);
    (found, cache_bytes.trim().parse().unwrap())
}

#[test]
#[ignore = "needs vela"]
fn the_commands_alone_give_the_size_of_the_cache() {
    let model = tempfile::Builder::new()
        .suffix(".tflite")
        .tempfile()
        .unwrap();
    fs::write(&model, convolutions(Numbers::Int8)).unwrap();
    for npu in [Accelerator::U65_512, Accelerator::U85_256] {
        for size in [
            "--arena-cache-size=40000",
            "--arena-cache-size=3000000 --cop-format=COP2",
        ] {
            let (found, expected) = compiled(model.path(), npu, size);
            assert_eq!(found.cache_bytes, Some(expected), "{npu} {size}");
        }
        let shared = "--system-config=Ethos_U65_High_End --memory-mode=Shared_Sram";
        assert_eq!(compiled(model.path(), npu, shared).0.cache_bytes, None);
    }
}

#[test]
#[ignore = "needs vela and the data folder"]
fn exhaustive_with_data_the_cache_of_published_models() {
    let models = [
        "npu-config/models/vww_96_int8.tflite",
        "npu-config/models/kws_ref_model.tflite",
        "npu-config/models/person_detect.tflite",
        "npu-config/models/ad01_int8.tflite",
        "npu-config/models/pretrainedResnet_quant.tflite",
        "zoo/models/mlperf_str_ww_ref_model.tflite",
        "zoo/models/infineon_DeepLabv3.tflite",
        "zoo/models/emza_ssd_slim_120x160x1_v1_int8.tflite",
        "zoo/tosa/arm_mobilenet_v2_part277.tosa",
        "zoo/tosa/arm_mobilenet_v2_u55.tosa",
    ];
    let setups = [
        (Accelerator::U65_256, 393_216),
        (Accelerator::U65_512, 50_000),
        (Accelerator::U85_128, 120_000),
        (Accelerator::U85_1024, 393_216),
    ];
    let mut lower = Vec::new();
    for (model, (npu, size)) in iproduct!(models, setups) {
        let size = format!("--arena-cache-size={size}");
        let (found, reserved) = compiled(&test_support::data(model), npu, &size);
        let used = found.cache_bytes.unwrap_or(0);
        assert!(used <= reserved, "{model} {npu}: {used} of {reserved}");
        lower.extend((used < reserved).then_some((model, npu, used, reserved)));
    }
    // Vela reserves more for its softmax than the commands write.
    assert!(
        lower.iter().all(|it| it.0.contains("ssd_slim")),
        "{lower:?}"
    );
}
