//! Changes to the model.

use nn_graph::{Binary, Builder, Element, Error, Node, Op, Opaque, Role, Tensor, TensorId, Window};
use npu_advice::{Change, Code, Needs};

use crate::{advice, model, on, reported};

const MAP: [u32; 4] = [1, 32, 32, 16];

fn opaque(
    builder: &mut Builder,
    op_name: &'static str,
    input: TensorId,
) -> Result<TensorId, Error> {
    let shape = builder[input].shape.clone();
    let output = builder.tensor(Tensor::new(Role::Computed, "", shape, Element::Int8))?;
    let mut node = Node::new("", Op::Opaque(Opaque::Unknown), [input]).with_outputs([output]);
    node.op_name = op_name.into();
    builder.push(node).map(|_| output)
}

#[test]
fn what_folds_or_fills_its_blocks_gets_no_advice() {
    let network = model(&MAP, |builder, input| {
        let first = builder.conv("first", input, 32, Window::same(3))?;
        let amounts = vec![[0, 0], [1, 1], [1, 1], [0, 0]];
        let padded = builder.add(
            "pad",
            Op::Pad {
                amounts,
                mirror: false,
            },
            &[first],
        )?;
        builder.conv("last", padded, 48, Window::valid(3))
    });
    for code in [
        Code::Pad,
        Code::Channels,
        Code::Transpose,
        Code::CpuOperator,
    ] {
        assert_eq!(advice(&network, &on("H128"), code), []);
    }
}

#[test]
fn channels_are_pruned_in_all_layers_that_a_sum_ties_but_not_in_an_output() {
    let network = model(&MAP, |builder, input| {
        let first = builder.conv("first", input, 33, Window::same(3))?;
        let second = builder.conv("second", first, 33, Window::same(3))?;
        let sum = builder.add("sum", Op::Binary(Binary::Add), &[first, second])?;
        builder.conv("classes", sum, 17, Window::same(3))
    });
    let [pruning] = &advice(&network, &on("H128"), Code::Channels)[..] else {
        panic!("one count is to be pruned");
    };
    assert_eq!(
        (&pruning.layers[..], pruning.needs),
        (&[0, 1][..], Needs::Retraining)
    );
    let Some(Change::Model(graph)) = &pruning.change else {
        panic!("{pruning:?}");
    };
    let depths = graph
        .nodes()
        .iter()
        .map(|node| graph[node.outputs[0]].shape[3]);
    assert_eq!(Vec::from_iter(depths), [32, 32, 32, 17]);
}

#[test]
fn the_tensor_at_the_peak_is_named() {
    let network = model(&MAP, |builder, input| {
        let wide = builder.conv("expanded", input, 128, Window::same(1))?;
        builder.conv("projected", wide, 16, Window::same(1))
    });
    let [peak] = &advice(&network, &on("H128"), Code::PeakTensor)[..] else {
        panic!("the peak has one piece of advice");
    };
    assert!(
        peak.message
            .contains("`expanded` (1x32x32x128 int8), of 128.0 KiB"),
        "{peak:?}"
    );
    // Half of that tensor, and a little for the weights' buffer.
    assert!(
        (64 << 10..68 << 10).contains(&peak.saves.sram_bytes),
        "{peak:?}"
    );
}

#[test]
fn a_transpose_that_moves_the_plane_is_not_taken_for_a_shuffle() {
    let network = model(&[1, 16, 16, 16], |builder, input| {
        let first = builder.conv("first", input, 16, Window::same(1))?;
        let moved = builder.add(
            "moved",
            Op::Transpose {
                order: vec![0, 3, 1, 2],
            },
            &[first],
        )?;
        builder.conv("last", moved, 16, Window::same(1))
    });
    let needs = advice(&network, &on("H128"), Code::Transpose)
        .into_iter()
        .map(|it| it.needs);
    assert_eq!(Vec::from_iter(needs), [Needs::Retraining]);
}

#[test]
fn an_operator_without_a_form_says_so_and_which_npu_takes_it() {
    let network = model(&[1, 64], |builder, input| {
        let scores = builder.dense("scores", input, 1000)?;
        builder.add("best", Op::ArgMax { axis: 1 }, &[scores])
    });
    let [stuck] = &advice(&network, &on("H128"), Code::CpuOperator)[..] else {
        panic!("one operator is on the CPU");
    };
    assert_eq!((&stuck.layers[..], &stuck.change), (&[1][..], &None));
    for words in [
        "ARG_MAX",
        "more than 127 channels",
        "no form",
        "Ethos-U85 runs it",
    ] {
        assert!(stuck.message.contains(words), "{}", stuck.message);
    }
    let npus = advice(&network, &on("H128"), Code::NextNpu);
    let u85 = npus.iter().find(|it| it.saves.cpu_operators == 1).unwrap();
    assert!(u85.message.contains("--accelerator-config ethos-u85-128") && u85.layers == [1]);
}

#[test]
fn moving_work_to_the_npu_costs_cycles_and_still_comes_first_in_the_text() {
    let network = model(&MAP, |builder, input| {
        let first = builder.conv("first", input, 33, Window::same(3))?;
        let second = builder.conv("second", first, 16, Window::same(3))?;
        opaque(builder, "SQUARE", second)
    });
    reported(&network, &on("H128"), None, |report| {
        let moved = report
            .advice
            .iter()
            .find(|it| it.code == Code::CpuOperator)
            .unwrap();
        assert!(
            moved.saves.cycles < 0 && moved.saves.cpu_operators == 1,
            "{moved:?}"
        );
        let text = report.to_string();
        let at = |words| {
            text.find(words)
                .unwrap_or_else(|| panic!("{words}: {text}"))
        };
        assert!(at("cpu-operator: saves 1 CPU operator; costs ") < at("channels: saves "));
    });
}

#[test]
fn a_model_that_vela_refuses_is_told_how_to_pass() {
    let network = model(&MAP, |builder, input| {
        let wide = builder.tensor(Tensor::input("wide", MAP, Element::Int16))?;
        builder.add("sum", Op::Binary(Binary::Add), &[wide, input])
    });
    reported(&network, &on("H128"), None, |report| {
        assert!(report.warnings()[0].contains("would not compile"));
        assert!(
            report
                .advice
                .iter()
                .any(|it| it.saves.cpu_operators == 1 && it.message.contains("QUANTIZE"))
        );
    });
}

#[test]
fn a_very_long_model_has_few_trials_and_a_short_report() {
    let network = model(&[1, 4, 4, 16], |builder, input| {
        let first = builder.conv("", input, 16, Window::same(1))?;
        let names = ["SQUARE", "SQRT", "ADD_N", "L2_NORMALIZATION", "LOG_SOFTMAX"];
        let mut chain = first;
        for op_name in names.into_iter().chain(std::iter::repeat_n("SIN", 25_000)) {
            chain = opaque(builder, op_name, chain)?;
        }
        Ok(chain)
    });
    reported(&network, &on("H128"), None, |report| {
        assert!(report.untried > 0 && report.warnings().concat().contains("untried"));
        assert!(report.advice.iter().any(|it| it.layers.len() == 25_000));
        assert!(report.to_string().lines().count() < 80, "{report}");
    });
}
