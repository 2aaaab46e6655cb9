//! What holds of the advice for any graph.

use std::collections::BTreeSet;

use conv_cost::ethos_u::{Network, constraints};
use fastrand::Rng;
use npu_advice::{Change, Code, Saving};
use npu_config::{Accelerator, Family};

use crate::random_graph::{graph, pick};
use crate::{on, reported};

#[test]
fn every_operator_on_the_cpu_is_named_and_a_form_takes_it_off() {
    let mut costed = 0;
    for seed in 0..400 {
        let Some(network) = graph(seed).and_then(|it| Network::new(it).ok()) else {
            continue;
        };
        let accelerator = pick(&mut Rng::with_seed(seed), Accelerator::ALL);
        let on_cpu = |graph, family: Family| {
            let placed = constraints(graph, family).into_iter().enumerate();
            BTreeSet::from_iter(placed.filter_map(|(layer, why)| why.map(|_| layer)))
        };
        let advice = reported(&network, &on(accelerator.name()), None, |report| {
            assert!(!report.to_string().is_empty());
            report.advice
        });
        assert!(
            advice.is_sorted_by_key(|it| -it.saves.cycles),
            "seed {seed}"
        );
        let before = on_cpu(network.graph(), accelerator.family());
        let mut named = BTreeSet::new();
        for advice in &advice {
            if matches!(
                advice.code,
                Code::CpuOperator | Code::FloatIo | Code::IntegerIo
            ) {
                named.extend(&advice.layers);
            }
            let after = match &advice.change {
                Some(Change::Model(graph)) => on_cpu(graph, accelerator.family()),
                Some(Change::Setup(setup)) => on_cpu(network.graph(), setup.accelerator().family()),
                _ => {
                    assert_eq!(advice.saves, Saving::default(), "seed {seed}");
                    continue;
                }
            };
            let fewer = before.len().checked_sub(after.len());
            assert_eq!(
                fewer,
                Some(advice.saves.cpu_operators as usize),
                "seed {seed}"
            );
            costed += usize::from(advice.code == Code::CpuOperator);
        }
        assert!(
            before.is_subset(&named),
            "seed {seed}: {before:?} {named:?}"
        );
    }
    assert!(costed > 20, "{costed}");
}
