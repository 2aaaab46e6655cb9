//! A compiler pass that keeps those rewrites of its own graph that the cost model says pay.
//!
//! `cargo run -p conv-cost --features ethos-u --example choose_rewrites -- ethos-u85-256`

use std::error::Error;
use std::io::{Write, stdout};

use conv_cost::nn_graph::{
    self, Builder, Element, Graph, Node, NodeId, Op, Reduction, Statistics, Tensor, TensorId,
    Window,
};
use conv_cost::{Cache, Target};

/// Adds something else in place of a node and returns its output, if it applies to that node.
type Rewrite = fn(&mut Builder, &Node) -> Result<Option<TensorId>, nn_graph::Error>;

fn network() -> Result<Graph, nn_graph::Error> {
    let mut builder = Builder::new();
    let mut map = builder.tensor(Tensor::input("image", [1, 64, 64, 16], Element::Int8))?;
    for (stage, (channels, groups)) in [(32, 8), (64, 8), (256, 2), (512, 2)]
        .into_iter()
        .enumerate()
    {
        let grouped = Op::Conv {
            window: Window::same(3).with_stride(2),
            groups,
        };
        map = builder.layer(
            Node::new(format!("stage{stage}"), grouped, [map]).clamped(),
            channels,
        )?;
    }
    let mean = Op::Reduce {
        kind: Reduction::Mean,
        axes: vec![1, 2],
        keep_dims: true,
    };
    map = builder.add("pool", mean, &[map])?;
    builder.dense("classes", map, 10)?;
    builder.finish()
}

/// A grouped convolution as an ordinary one, whose weights between groups are zero.
fn ungroup(builder: &mut Builder, node: &Node) -> Result<Option<TensorId>, nn_graph::Error> {
    let Op::Conv {
        window,
        groups: groups @ 2..,
    } = node.op
    else {
        return Ok(None);
    };
    let mut weights = builder[node.inputs[1]].clone();
    weights.shape[3] *= groups;
    let kept = 1.0 / f64::from(groups);
    let whether_zero = -kept * kept.log2() - (1.0 - kept) * (1.0 - kept).log2();
    let statistics = Statistics::new(whether_zero + 7.0 * kept, 1.0 - kept)?;
    let mut dense = node.clone();
    dense.op = Op::Conv { window, groups: 1 };
    dense.inputs[1] = builder.tensor(weights.with_statistics(statistics))?;
    let id = builder.push(dense)?;
    Ok(Some(builder[id].outputs[0]))
}

/// A mean over height and width as a pool of the whole map.
fn pool(builder: &mut Builder, node: &Node) -> Result<Option<TensorId>, nn_graph::Error> {
    match (&node.op, &builder[node.inputs[0]].shape[..]) {
        (
            Op::Reduce {
                kind: Reduction::Mean,
                axes,
                keep_dims: true,
            },
            &[_, height, width, _],
        ) if *axes == [1, 2] => {
            let window = Window {
                kernel: [height, width],
                ..Window::valid(1)
            };
            builder
                .add(&node.name, Op::AveragePool { window }, &node.inputs)
                .map(Some)
        }
        _ => Ok(None),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let name = std::env::args().nth(1).unwrap_or("ethos-u55-128".into());
    let model = name.parse::<Target>()?.model()?;
    let (mut graph, mut cache, mut out) = (network()?, Cache::default(), stdout());
    let mut cost = |graph: &Graph| {
        model
            .estimate_graph(graph, &mut cache)
            .map(|it| it.cycles.0)
    };
    let mut best = cost(&graph)?;
    writeln!(out, "{best} cycles at first")?;

    for at in (0..graph.nodes().len()).map(NodeId) {
        for (title, rewrite) in [("ungroup", ungroup as Rewrite), ("pool", pool)] {
            let candidate = graph.rewrite(|builder, id, node| match id == at {
                true => rewrite(builder, node),
                false => Ok(None),
            })?;
            if candidate[at].op == graph[at].op {
                continue;
            }
            // The cache knows all but the new node.
            let cycles = cost(&candidate)?;
            let verdict = if cycles < best { "kept" } else { "dropped" };
            writeln!(
                out,
                "{cycles} cycles with {title} on {}: {verdict}",
                graph[at].name
            )?;
            if cycles < best {
                (graph, best) = (candidate, cycles);
            }
        }
    }
    Ok(())
}
