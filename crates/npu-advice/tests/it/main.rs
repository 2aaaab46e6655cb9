//! What is advised, and of what. `benches/advice_accuracy.py` holds the savings to Vela's.

#![cfg(test)]

mod any_graph;
mod models;
#[path = "../../../conv-cost/tests/it/ethos_u/random_graph.rs"]
mod random_graph;
mod setups;

use conv_cost::ethos_u::Network;
use nn_graph::{Builder, Element, Tensor, TensorId};
use npu_advice::{Advice, Code, Report};
use npu_config::{Board, Options, Profile, Setup};

/// The model that `layers` adds to an int8 input of `shape`.
fn model(
    shape: &[u32],
    layers: impl FnOnce(&mut Builder, TensorId) -> Result<TensorId, nn_graph::Error>,
) -> Network {
    let mut builder = Builder::new();
    let input = builder
        .tensor(Tensor::input("input", shape, Element::Int8))
        .unwrap();
    layers(&mut builder, input).unwrap();
    Network::new(builder.finish().unwrap()).unwrap()
}

fn on(accelerator: &str) -> Options {
    let mut options = Options::default();
    options.accelerator = Some(accelerator.into());
    options
}

/// What `check` makes of the report.
fn reported<T>(
    network: &Network,
    options: &Options,
    board: Option<Board>,
    check: impl FnOnce(Report<'_>) -> T,
) -> T {
    let setup = Setup::new(Profile::Vela, options).unwrap();
    check(Report::new(network, &setup, options, board))
}

fn advice(network: &Network, options: &Options, code: Code) -> Vec<Advice> {
    let mut advice = reported(network, options, None, |report| report.advice);
    advice.retain(|it| it.code == code);
    advice
}
