//! Planning a pass on the IPU, and costing a pinned plan.

use std::hint::black_box;

use conv_cost::ipu::{Chip, Constraints, Ipu};
use conv_cost::{Axis, DataType, Layer, Pass};
use criterion::Criterion;

/// Layers of ResNet-50, MobileNet and BERT.
fn layers() -> Result<[(&'static str, Layer); 7], conv_cost::Error> {
    let axes = |field, kernel, stride| {
        [Axis::new(field, kernel)
            .with_stride(stride)
            .with_same_padding(); 2]
    };
    let dense = |inputs, outputs, axes: [Axis; 2]| {
        Layer::convolution(DataType::Half, inputs, outputs, &axes)
            .batch(4)
            .build()
    };
    Ok([
        ("7x7 stem", dense(4, 64, axes(224, 7, 2))?),
        ("3x3 wide", dense(64, 64, axes(56, 3, 1))?),
        ("3x3 deep", dense(512, 512, axes(7, 3, 1))?),
        ("1x1", dense(256, 1024, axes(14, 1, 1))?),
        ("1x1 strided", dense(512, 1024, axes(28, 1, 2))?),
        (
            "depthwise",
            Layer::depthwise(DataType::Half, 128, &axes(56, 3, 1))
                .batch(4)
                .build()?,
        ),
        (
            "matmul",
            Layer::matmul(DataType::Half, 384, 1024, 4096).build()?,
        ),
    ])
}

fn main() -> Result<(), conv_cost::Error> {
    let mut criterion = Criterion::default().configure_from_args();
    let (ipu, free) = (Ipu::new(Chip::Mk2), Constraints::default());
    for (name, layer) in layers()? {
        for pass in Pass::ALL {
            criterion.bench_function(&format!("ipu plan/{name}/{pass}"), |bencher| {
                bencher.iter(|| ipu.plan(black_box(&layer), pass, &free));
            });
        }
        let plan = ipu.plan(&layer, Pass::Forward, &free)?.best.plan;
        criterion.bench_function(&format!("ipu pinned/{name}"), |bencher| {
            bencher.iter(|| ipu.cost(black_box(&layer), Pass::Forward, black_box(&plan)));
        });
    }
    criterion.final_summary();
    Ok(())
}
