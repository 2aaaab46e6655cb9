//! Models that the real allocator cannot speak for.

use proptest::prelude::*;
use tempfile::tempdir;
use test_support::{Imitation, cop1, interrupted, only_for_cpu};
use tflite_graph::Model;
use tflm_arena::{Arena, Error};

use crate::probe::{arena, composed};

fn arena_of(file: &[u8]) -> Arena {
    Arena::of(&Model::parse(file).expect("a model")).expect("an arena")
}

fn compiled(fast_bytes: Option<i32>) -> Vec<u8> {
    let model = Imitation {
        commands: vec![cop1(0x2000_0118, &[])],
        read_only_bytes: 64,
        scratch_bytes: 20_000,
        fast_bytes,
        output_offset: 0,
    };
    model.file()
}

#[test]
fn an_operator_without_a_kernel_is_allowed_its_output_again() {
    let arena = arena_of(&only_for_cpu());
    let (input, output) = (192 * 192 * 8, 192 * 192 * 16);
    assert_eq!(arena.unmeasured_operators, 1);
    assert_eq!(arena.planned_bytes, input + 2 * output);
    assert!(arena.record_bytes > 1024);
}

#[test]
fn a_cache_takes_room_only_where_it_is_larger_than_the_scratch() {
    let [none, small, large] =
        [None, Some(8000), Some(48_000)].map(|it| arena_of(&compiled(it)).planned_bytes);
    assert_eq!((small, large), (none, none + 28_000));
}

#[test]
#[ignore = "needs tflite-micro"]
fn broken_plans_and_control_flow_are_errors() {
    let folder = tempdir().unwrap();
    let errors = composed(folder.path(), &["broken"])
        .into_iter()
        .map(|path| {
            let file = std::fs::read(path).unwrap();
            Arena::of(&Model::parse(&file).unwrap()).unwrap_err()
        });
    let stale = Error::StalePlan {
        expected: 1,
        found: 2,
    };
    assert_eq!(
        Vec::from_iter(errors),
        [stale, Error::NoSuchSubgraph(7), Error::TooDeep(100)]
    );
}

#[test]
#[ignore = "needs tflite-micro"]
fn extreme_models_have_an_answer() {
    let folder = tempdir().unwrap();
    let arenas = Vec::from_iter(
        composed(folder.path(), &["extreme"])
            .iter()
            .map(|it| arena(it)),
    );
    let [vast, crowded, doubling] = arenas[..] else {
        panic!("{arenas:?}")
    };
    assert_eq!(vast.bytes(), u64::MAX);
    assert_eq!(crowded.planned_bytes, 3000 * 16);
    assert_eq!(doubling.planned_bytes, 60 * 16);
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn no_damage_panics(changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4), on_cpu: Vec<bool>) {
        for mut file in [compiled(Some(64)), interrupted()] {
            // The tables come first, and the constants after them.
            let tables = file.len().min(1200);
            changes.iter().for_each(|(at, byte)| file[at.index(tables)] = *byte);
            if let Ok(model) = Model::parse(&file) {
                let [guess, bound] = tflm_arena::overhead(&model, &on_cpu);
                prop_assert!(0 < guess && guess <= bound);
                prop_assert!(Arena::of(&model).map_or(true, |it| it.bytes() > it.planned_bytes || it.bytes() == u64::MAX));
            }
        }
    }
}
