//! Whatever the builder accepts can be costed.

use conv_cost::{Cache, CostModel, Roofline};
use npu_config::{Accelerator, Optimise};

use super::npu_with;
use super::random_graph::graph;

#[test]
fn any_graph_is_costed_within_its_ranges_and_the_cache_changes_nothing() {
    let npus = [
        npu_with(Accelerator::U55_128, |options| {
            options.optimise = Some(Optimise::Size)
        }),
        npu_with(Accelerator::U65_512, |options| {
            options.arena_cache_size = Some(20_000)
        }),
        npu_with(Accelerator::U85_256, |_| ()),
    ];
    let (mut cache, mut costed) = (Cache::default(), 0);
    for (seed, graph) in (0..1500).filter_map(|seed| Some((seed, graph(seed)?))) {
        assert!(
            Roofline::new(1, 0.01)
                .unwrap()
                .estimate_graph(&graph, &mut cache)
                .is_ok()
        );
        for npu in &npus {
            let found = npu.estimate_graph(&graph, &mut cache);
            assert_eq!(
                found,
                npu.estimate_graph(&graph, &mut Cache::default()),
                "{seed}"
            );
            match found {
                Ok(found) => {
                    let ([least, most], [smallest, largest]) =
                        (found.cycles_range, found.sram_range);
                    assert!((least..=most).contains(&found.cycles), "{seed}");
                    assert!((smallest..=largest).contains(&found.sram), "{seed}");
                    costed += 1;
                }
                Err(error) => assert!(
                    ["of a TOSA graph to the CPU", "Vela fails on"]
                        .iter()
                        .any(|it| error.to_string().contains(it)),
                    "{seed}: {error}"
                ),
            }
        }
    }
    assert!(costed > 2500, "{costed}");
}
