//! The header, and the library as a C++ program sees it.

#![cfg(test)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use conv_cost::ethos_u::{BlockCache, Context, EthosU, Network};
use conv_cost::ipu::{Chip, Ipu, Workload};
use conv_cost::{Axis, DataType, Estimate, Layer, Pass};
use npu_config::{Options, Profile, Setup};
use test_support::Run;

fn own(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn run(command: &mut Command) -> Run {
    command.output().unwrap().into()
}

#[test]
fn the_header_is_what_cbindgen_writes() {
    let config = cbindgen::Config::from_file(own("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new()
        .with_config(config)
        .with_src(own("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);
    let header = own("include/conv_cost.h");
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert!(
        fs::read(header).unwrap() == generated,
        "stale: run again with UPDATE_HEADER=1"
    );
}

/// Builds the example in `folder` against the library that Cargo left beside this test.
fn example(folder: &Path, library: &str) -> Command {
    let (program, library) = (
        folder.join("embed"),
        env::current_exe().unwrap().with_file_name(library),
    );
    let mut compiler = Command::new("c++");
    compiler
        .args(["-std=c++14", "-Wall", "-Wextra", "-Werror", "-I"])
        .arg(own("include"));
    run(compiler
        .arg(own("examples/embed.cpp"))
        .arg(library)
        .arg("-o")
        .arg(&program))
    .exited_with(0);
    Command::new(program)
}

fn npu() -> EthosU {
    let mut options = Options::default();
    options.accelerator = Some("ethos-u55-128".into());
    options.memory_mode = Some("Shared_Sram".into());
    EthosU::new(&Setup::new(Profile::Vela, &options).unwrap())
}

#[test]
#[ignore = "needs C and C++ compilers"]
fn a_cpp_program_gets_what_rust_gets() {
    let mut c = Command::new("cc");
    run(c
        .args(["-std=c99", "-pedantic-errors", "-fsyntax-only", "-xc"])
        .arg(own("include/conv_cost.h")))
    .exited_with(0);

    let layer = |data_type| {
        Layer::convolution(data_type, 32, 64, &[Axis::new(28, 3).with_padding(1, 1); 2])
            .build()
            .unwrap()
    };
    let line = |estimate: Estimate| {
        format!(
            "{} cycles, bound by {}",
            estimate.cycles.0,
            estimate.bottleneck().unwrap().name
        )
    };
    let on_npu = npu().estimate_in(
        &layer(DataType::Int8),
        &Context::inner(),
        &mut BlockCache::default(),
    );
    let ipu = Ipu::new(Chip::Mk2).with_partials(DataType::Half).unwrap();
    let on_ipu = ipu.estimate_workload(&layer(DataType::Half), Workload::Pass(Pass::WeightUpdate));
    let expected = [
        format!("Ethos-U: {}", line(on_npu.unwrap())),
        format!("IPU: {}", line(on_ipu.unwrap())),
        format!(
            "roofline: {} cycles, bound by compute",
            28 * 28 * 9 * 32 * 64 / 256
        ),
        "no channels: status 1, expected at least 1 input channel, found 0".into(),
        "no such type: status 1, expected a data type, found 99".into(),
        "no model: status 1, expected model, found a null pointer".into(),
        "training: status 2, not supported: a gradient, except on the IPU".into(),
        "too large: status 3, does not fit: needs at least 5835732 bytes, and 638976 are allowed"
            .into(),
    ];

    let folder = tempfile::tempdir().unwrap();
    let shared = format!("libconv_cost_capi{}", env::consts::DLL_SUFFIX);
    for library in [&shared, "libconv_cost_capi.a"] {
        let mut program = example(folder.path(), library);
        assert_eq!(
            Vec::from_iter(run(&mut program).exited_with(0).stdout.lines()),
            expected
        );
        let not_a_model = run(program.arg(own("README.md"))).exited_with(1);
        assert!(
            not_a_model.stderr.starts_with("error: expected"),
            "{not_a_model:?}"
        );
    }
}

mod with_data {
    use super::*;

    #[test]
    #[ignore = "needs the data folder and a C++ compiler"]
    fn a_cpp_program_costs_a_network() {
        let path = test_support::data("conv-cost-ethos-u/models/c015.tflite");
        let bytes = fs::read(&path).unwrap();
        let network = Network::from_tflite(&tflite_graph::Model::parse(&bytes).unwrap()).unwrap();
        let estimate = npu().estimate_network(&network, &mut BlockCache::default());

        let folder = tempfile::tempdir().unwrap();
        let stdout = run(example(folder.path(), "libconv_cost_capi.a").arg(path))
            .exited_with(0)
            .stdout;
        let expected = format!(
            "network: {} cycles, {} bytes",
            estimate.cycles.0, estimate.sram.0
        );
        assert_eq!(stdout.lines().last(), Some(&*expected));
    }
}
