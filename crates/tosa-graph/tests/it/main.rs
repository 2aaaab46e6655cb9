//! The sample was written by the TOSA project's `tosa-opt`, which also printed its operators.

#![cfg(test)]

use nn_graph::{Dialect, Element, Op, Padding, Role};
use tosa_graph::{Error, read};

const SAMPLE: &[u8] = include_bytes!("../../../../bins/samples/conv-cost/block.tosa");

#[test]
fn the_sample_has_its_operators_and_shapes() {
    let graph = read(SAMPLE).unwrap();
    assert_eq!(graph.dialect(), Dialect::Tosa);
    let names = graph.nodes().iter().map(|node| &*node.op_name);
    let computing = names.filter(|name| !matches!(*name, "RESCALE" | "CLAMP" | "RESHAPE"));
    assert_eq!(
        Vec::from_iter(computing).join(" "),
        "TRANSPOSE CONV2D CONV2D DEPTHWISE_CONV2D CONV2D MUL MAX_POOL2D CONV2D SLICE CONCAT AVG_POOL2D CONV2D TABLE"
    );
    let stem = &graph.nodes()[1];
    let window = stem.op.window().unwrap();
    assert_eq!(
        (window.stride, window.padding),
        ([2, 2], Padding::Explicit([[0, 1], [0, 1]]))
    );
    let sums = &graph[stem.outputs[0]];
    assert_eq!(
        (&sums.shape[..], sums.element),
        (&[1, 16, 16, 16][..], Element::Int32)
    );
    assert_eq!(graph[graph.outputs()[0]].shape, [1, 10]);

    let depthwise = graph
        .nodes()
        .iter()
        .find(|node| matches!(node.op, Op::Depthwise { .. }));
    let weights = &graph[depthwise.unwrap().inputs[1]];
    assert_eq!(
        (&weights.shape[..], weights.role),
        (&[1, 3, 3, 32][..], Role::Constant)
    );
    assert!(weights.statistics.unwrap().entropy_bits() > 1.0);
}

#[test]
fn a_file_that_is_cut_short_gets_an_error() {
    for length in (0..SAMPLE.len() - 16).step_by(97) {
        assert!(
            matches!(read(&SAMPLE[..length]), Err(Error::File(_))),
            "{length}"
        );
    }
}

#[test]
fn a_changed_word_gives_a_graph_or_a_clear_error() {
    let words = SAMPLE.as_chunks::<4>().0.iter().enumerate();
    let mut messages = Vec::new();
    for (place, word) in words.filter(|(_, word)| (1..=32).contains(&u32::from_le_bytes(**word))) {
        for value in [0, u32::from_le_bytes(*word) + 1, u32::MAX] {
            let mut bytes = SAMPLE.to_vec();
            bytes[4 * place..][..4].copy_from_slice(&value.to_le_bytes());
            messages.extend(read(&bytes).err().map(|error| error.to_string()));
        }
    }
    assert!(
        messages
            .iter()
            .all(|message| message.starts_with("expected"))
    );
    for cause in [
        "found version 0.",
        "export the model with a fixed batch",
        "the output that its inputs make",
        "the name of a tensor",
    ] {
        assert!(
            messages.iter().any(|message| message.contains(cause)),
            "{cause}"
        );
    }
}
