//! The header, and the library as a C++ program sees it.

#![cfg(test)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use conv_cost::ethos_u::{BlockCache, Context, EthosU, Network};
use conv_cost::ipu::{Chip, Ipu, Workload};
use conv_cost::nn_graph::{Builder, Element, Op, Reduction, Tensor, Window};
use conv_cost::{Axis, Cache, CostModel, DataType, Estimate, Layer, Pass};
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

/// Builds an example in `folder` against the library that Cargo left beside this test.
fn example(folder: &Path, name: &str, library: &str) -> Command {
    let (program, library) = (
        folder.join(name),
        env::current_exe().unwrap().with_file_name(library),
    );
    let mut compiler = Command::new("c++");
    compiler
        .args(["-std=c++14", "-Wall", "-Wextra", "-Werror", "-I"])
        .arg(own("include"));
    run(compiler
        .arg(own(&format!("examples/{name}.cpp")))
        .arg(library)
        .arg("-o")
        .arg(&program))
    .exited_with(0);
    Command::new(program)
}

fn npu() -> EthosU {
    npu_with(None)
}

fn npu_with(arena: Option<i128>) -> EthosU {
    let mut options = Options::default();
    options.arena_cache_size = arena;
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
        let mut program = example(folder.path(), "embed", library);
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

#[test]
#[ignore = "needs a C++ compiler"]
fn a_cpp_program_builds_the_graph_that_rust_builds() {
    let mut builder = Builder::new();
    let image = builder
        .tensor(Tensor::input("", [1, 48, 48, 8], Element::Int8))
        .unwrap();
    let wide = builder.conv("", image, 64, Window::same(3)).unwrap();
    let narrow = builder.conv("", wide, 8, Window::same(3)).unwrap();
    let mean = Op::Reduce {
        kind: Reduction::Mean,
        axes: vec![1, 2],
        keep_dims: false,
    };
    builder.add("", mean, &[narrow]).unwrap();
    let graph = builder.finish().unwrap();
    let [roomy, tight] = [None, Some(100_000)].map(|arena| {
        npu_with(arena)
            .estimate_graph(&graph, &mut Cache::default())
            .unwrap()
    });
    assert!(tight.sram.0 <= 100_000 && roomy.sram.0 > 48 * 48 * 64);
    let cycles = |node: usize| roomy.layers[node].on_npu.as_ref().unwrap().cycles.0;
    let expected = [
        r#"expected shapes that broadcast in operator 3 (ADD `mistake`), found 1x48x48x64 and 1x48x48x8"#.into(),
        format!("expand: 64 channels, {} cycles", cycles(0)),
        format!("project: 8 channels, {} cycles", cycles(1)),
        format!("pool: 8 channels, {} cycles", cycles(2)),
        format!("roomy: {} cycles, {} bytes", roomy.cycles.0, roomy.sram.0),
        format!("tight: {} cycles, {} bytes", tight.cycles.0, tight.sram.0),
    ];

    let folder = tempfile::tempdir().unwrap();
    let printed = run(&mut example(folder.path(), "graph", "libconv_cost_capi.a")).exited_with(0);
    assert_eq!(Vec::from_iter(printed.stdout.lines()), expected);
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
        let stdout = run(example(folder.path(), "embed", "libconv_cost_capi.a").arg(path))
            .exited_with(0)
            .stdout;
        let expected = format!(
            "network: {} cycles, {} bytes",
            estimate.cycles.0, estimate.sram.0
        );
        assert_eq!(stdout.lines().last(), Some(&*expected));
    }
}
