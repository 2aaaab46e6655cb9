//! Layers of common networks on all eleven Ethos-U accelerators. `ethos_u_ratios.py` runs Vela on
//! the same ones.

use std::hint::black_box;

use conv_cost::ethos_u::{BlockCache, Context, EthosU};
use conv_cost::{Axis, CostModel, DataType, Layer};
use criterion::{Criterion, Throughput};
use npu_config::{Accelerator, Options, Profile, Setup};

fn layers() -> Vec<Layer> {
    let table = include_str!("../ethos_u/timed-layers.csv");
    let layer = |row: &str| {
        let cells: Vec<u32> = row
            .split(',')
            .map(str::parse)
            .collect::<Result<_, _>>()
            .ok()?;
        let [side, inputs, outputs, kernel, stride, depthwise] = cells.try_into().ok()?;
        let axes = [Axis::new(side, kernel)
            .with_stride(stride)
            .with_same_padding(); 2];
        let layer = match depthwise {
            0 => Layer::convolution(DataType::Int8, inputs, outputs, &axes),
            _ => Layer::depthwise(DataType::Int8, inputs, &axes),
        };
        layer.build().ok()
    };
    let rows = table.lines().skip(1);
    rows.map(|row| layer(row).expect("a valid layer")).collect()
}

/// With Vela's default setup.
fn npu(accelerator: &Accelerator) -> EthosU {
    let mut options = Options::default();
    options.accelerator = Some(accelerator.to_string());
    EthosU::new(&Setup::new(Profile::Vela, &options).expect("a valid setup"))
}

fn main() {
    let (layers, npus) = (layers(), Vec::from_iter(Accelerator::ALL.iter().map(npu)));
    let cases = || {
        npus.iter()
            .flat_map(|npu| layers.iter().map(move |layer| (npu, layer)))
    };
    let (context, mut cache) = (Context::default(), BlockCache::default());

    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("ethos_u");
    group.throughput(Throughput::Elements(cases().count() as u64));
    group.bench_function("uncached", |bencher| {
        bencher.iter(|| {
            for (npu, layer) in cases() {
                black_box(npu.estimate(black_box(layer))).expect("an estimate");
            }
        });
    });
    group.bench_function("cached", |bencher| {
        bencher.iter(|| {
            for (npu, layer) in cases() {
                black_box(npu.estimate_in(black_box(layer), &context, &mut cache))
                    .expect("an estimate");
            }
        });
    });
    group.finish();
    criterion.final_summary();
}
