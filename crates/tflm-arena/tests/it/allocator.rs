//! `Arena` is never below the least arena that works, and is close above it.

use std::collections::BTreeSet;
use std::fs;

use tempfile::tempdir;
use tflite_graph::Model;
use tflm_arena::Kernel;

use crate::probe::{composed, hold_to_allocator};

const NONE: [&str; 0] = [];

#[test]
#[ignore = "needs tflite-micro"]
fn every_kernel_fits() {
    let folder = tempdir().unwrap();
    let paths = [&["kernels"][..], &["graphs", "2"]]
        .map(|it| composed(folder.path(), it))
        .concat();
    assert_eq!(hold_to_allocator(&paths, 1280), NONE);

    let mut untried = BTreeSet::from_iter(Kernel::all().map(|it| it.name));
    for file in paths.iter().map(|it| fs::read(it).unwrap()) {
        let model = Model::parse(&file).unwrap();
        for operator in model.graphs().iter().flat_map(|it| &it.operators) {
            untried.remove(Kernel::of(operator).unwrap().name);
        }
    }
    // The tests of `overhead` have it.
    assert_eq!(untried, ["ethos-u"].into());
}

#[test]
#[ignore = "needs tflite-micro"]
fn tangled_graphs_with_plans_control_flow_and_state_fit() {
    let folder = tempdir().unwrap();
    assert_eq!(
        hold_to_allocator(&composed(folder.path(), &["graphs", "25"]), 512),
        NONE
    );
}

mod with_data {
    use super::*;
    use crate::probe::{arena, published};

    #[test]
    #[ignore = "needs tflite-micro and the data folder"]
    fn published_models_fit() {
        let folders = [
            "zoo/models",
            "zoo/compiled",
            "npu-config/models",
            "npu-config/compiled",
        ];
        assert_eq!(hold_to_allocator(&published(&folders), 1024), NONE);
    }

    #[test]
    #[ignore = "needs the data folder"]
    fn the_parts_are_those_that_the_recording_allocator_prints() {
        let arena = arena(&test_support::data(
            "zoo/models/tflm_keyword_scrambled.tflite",
        ));
        assert_eq!((arena.planned_bytes, arena.state_bytes), (672, 10_240));
        // Its tail of 14,480 bytes, less the state.
        assert!((4240..4240 + 64).contains(&arena.record_bytes), "{arena:?}");
    }
}
