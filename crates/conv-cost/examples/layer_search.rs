//! A compiler pass in miniature: under a limit on memory, which micro-batch runs a network fastest?
//!
//! The search knows only `dyn CostModel`, so it serves any hardware. The cache is the caller's own.

use std::collections::BTreeMap;
use std::io::{self, Write};

use conv_cost::ipu::{Chip, Ipu};
use conv_cost::{Axis, Bytes, CostModel, DataType, Error, ErrorKind, Layer, Roofline};

const SAMPLES: u32 = 256;

/// ResNet-18's 3x3 convolutions: field, channels, and how often each occurs.
const NETWORK: [(u32, u32, usize); 4] = [(56, 64, 4), (28, 128, 3), (14, 256, 3), (7, 512, 3)];

/// The cycles for all samples, in batches of `batch`.
fn cycles(model: &dyn CostModel, batch: u32) -> Result<u64, Error> {
    let mut cache = BTreeMap::new();
    let mut total = 0;
    for (field, channels, count) in NETWORK {
        let axes = [Axis::new(field, 3).with_same_padding(); 2];
        let layer = Layer::convolution(DataType::Half, channels, channels, &axes)
            .batch(batch)
            .build()?;
        for layer in std::iter::repeat_n(layer, count) {
            let estimate = cache.entry(layer).or_insert_with(|| model.estimate(&layer));
            total += estimate.clone()?.cycles.0;
        }
    }
    Ok(total * u64::from(SAMPLES / batch))
}

/// The fewest cycles, and the batch that gives them. A batch that does not fit is passed over.
fn best_batch(model: &dyn CostModel) -> Result<Option<(u64, u32)>, Error> {
    let mut tried = Vec::new();
    for batch in (0..=SAMPLES.ilog2()).map(|power| 1 << power) {
        match cycles(model, batch) {
            Ok(cycles) => tried.push((cycles, batch)),
            Err(error) if matches!(error.kind(), ErrorKind::DoesNotFit { .. }) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(tried.into_iter().min())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let models: [(&str, &dyn CostModel); 3] = [
        ("IPU Mk2", &Ipu::new(Chip::Mk2)),
        (
            "IPU Mk2, 32 KiB a tile",
            &Ipu::new(Chip::Mk2).with_memory_limit(Bytes(32 << 10)),
        ),
        ("roofline", &Roofline::new(4096, 64.0)?),
    ];
    for (name, model) in models {
        match best_batch(model)? {
            Some((cycles, batch)) => {
                writeln!(io::stdout(), "{name}: batch {batch}, {cycles} cycles")?
            }
            None => writeln!(io::stdout(), "{name}: nothing fits")?,
        }
    }
    Ok(())
}
