//! A short run of the .pte target: its seeds, with a few words changed and the end cut off.

use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// Mostly words that mean something as an offset, an index, a size or a command.
fn word() -> impl Strategy<Value = u32> {
    let telling = vec![
        0x2_0131,
        0x2_011f,
        0xffff_4015,
        0xffff_0112,
        1 << 31,
        u32::MAX,
    ];
    prop_oneof![0..48_u32, select(telling), any::<u32>()]
}

fn seed() -> impl Strategy<Value = Vec<u8>> {
    let mut seeds =
        Vec::from_iter(crate::entries("inputs/pte-model").map(|it| fs::read(it).unwrap()));
    seeds.sort();
    select(seeds)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, ..test_support::seeded() })]

    #[test]
    fn no_damage_to_a_seed_shows_a_fault(
        mut file in seed(),
        edits in vec((any::<Index>(), word()), 1..6),
        end in proptest::option::weighted(0.1, any::<Index>()),
    ) {
        for (at, word) in edits {
            *at.get_mut(file.as_chunks_mut().0) = word.to_le_bytes();
        }
        file.truncate(end.map_or(usize::MAX, |end| end.index(file.len())));
        fuzz_targets::named("pte-model").unwrap()(&file);
    }
}
