//! Times the Ethos-U model on whole graphs, for `ethos_u_ratios.py`. It prints microseconds.
//!
//! With `MODEL ACCELERATOR SYSTEM MODE OPTIMISE [ARENA]`: the built graph with an empty cache, and
//! then with one node changed and the cache of the first. A number in place of `MODEL` is a chain of
//! so many layers.

use std::hint::black_box;
use std::io::{Write, stdout};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use conv_cost::ethos_u::EthosU;
use conv_cost::nn_graph::{
    Builder, Element, Graph, NodeId, Op, Padding, Statistics, Tensor, Window,
};
use conv_cost::{Cache, CostModel};
use npu_config::{Options, Profile, Setup};

const REPEATS: usize = 15;

/// Convolutions and depthwise ones in turn, of a few hundred shapes.
fn chain(layers: u32) -> Result<Graph> {
    let mut builder = Builder::new();
    let mut map = builder.tensor(Tensor::input("", [1, 48, 48, 8], Element::Int8))?;
    for layer in 0..layers {
        map = match layer % 2 {
            0 => builder.conv("", map, 8 + layer * 7 % 251, Window::same(1))?,
            _ => builder.depthwise("", map, Window::same(3))?,
        };
    }
    Ok(builder.finish()?)
}

/// `graph` with other weights in its middle layer, and a wider kernel if its shapes allow that.
fn changed(graph: &Graph) -> Result<Graph> {
    let nodes = (0..graph.nodes().len()).map(NodeId);
    let layers = Vec::from_iter(nodes.filter(|&id| graph[id].op.has_weights()));
    let middle = layers.get(layers.len() / 2).copied();
    Ok(graph.rewrite(|builder, id, node| {
        if Some(id) == middle {
            let mut weights = builder[node.inputs[1]].clone();
            if let Op::Conv { window, .. } | Op::Depthwise { window } = &mut node.op
                && (window.padding == Padding::Same || window.kernel == [1, 1])
            {
                (window.padding, window.kernel[1]) = (Padding::Same, window.kernel[1] + 2);
                weights.shape[2] += 2;
            }
            node.inputs[1] = builder.tensor(weights.with_statistics(Statistics::new(5.0, 0.1)?))?;
        }
        Ok(None)
    })?)
}

/// The median time to cost `graph` with a copy of `cache`.
fn microseconds(npu: &EthosU, graph: &Graph, cache: &Cache) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..REPEATS {
        let mut cache = cache.clone();
        let start = Instant::now();
        black_box(npu.estimate_graph(black_box(graph), &mut cache))?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(1e6 * times[REPEATS / 2].as_secs_f64())
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [source, accelerator, system, mode, optimise, arena @ ..] = &arguments[..] else {
        bail!("expected MODEL ACCELERATOR SYSTEM MODE OPTIMISE [ARENA]");
    };
    let mut options = Options::default();
    options.accelerator = Some(accelerator.clone());
    (options.system_config, options.memory_mode) = (Some(system.clone()), Some(mode.clone()));
    options.optimise = Some(optimise.parse()?);
    options.arena_cache_size = arena.first().map(|size| size.parse()).transpose()?;
    let npu = EthosU::as_given(&Setup::new(Profile::Vela, &options)?);
    let graph = match source.parse() {
        Ok(layers) => chain(layers)?,
        Err(_) => {
            tflite_graph::Model::parse(&std::fs::read(source).context("the model")?)?.to_graph()?
        }
    };

    let mut cache = Cache::default();
    let first = microseconds(&npu, &graph, &cache)?;
    npu.estimate_graph(&graph, &mut cache)?;
    let again = microseconds(&npu, &changed(&graph)?, &cache)?;
    Ok(writeln!(stdout(), "{first} {again}")?)
}
