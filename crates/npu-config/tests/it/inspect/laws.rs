//! Properties that hold for any bytes.

use npu_config::{CompiledModel, Firmware, Layout, ModelError};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use test_support::{Imitation, cop1};

use super::{H128, Y256, Z256, imitation};

fn two_operators() -> Vec<u8> {
    let imitation = Imitation {
        commands: vec![cop1(Y256, &[0x2_011f]), cop1(Y256, &[0x4000, 0])],
        read_only_bytes: 16,
        ..imitation(Y256, Some(1000))
    };
    imitation.file()
}

/// Reads `bytes` and words the result, which must be advice of one line or a model.
fn answer(bytes: &[u8]) -> Result<(), TestCaseError> {
    match CompiledModel::parse(bytes) {
        Ok(model) => {
            let mut firmware = Firmware::default();
            firmware.layout = Some(Layout::SramOnly);
            firmware.sram_bytes = Some(0);
            let first = firmware.mismatches(&model).remove(0).to_string();
            let expected = match model.cache_bytes {
                Some(_) => "the model needs a dedicated cache",
                None => "SRAM is",
            };
            prop_assert!(first.starts_with(expected), "{}", first);
        }
        Err(error) => {
            let message = error.to_string();
            prop_assert!(message.contains("; ") && !message.contains('\n'));
        }
    }
    Ok(())
}

#[test]
fn a_file_that_is_cut_anywhere_is_called_truncated() {
    let file = two_operators();
    for length in 0..file.len() {
        let error = CompiledModel::parse(&file[..length]).unwrap_err();
        assert!(
            matches!(&error, ModelError::Damaged { reason, .. } if reason.contains("truncated")),
            "{length}: {error}"
        );
    }
}

/// Mostly words that mean something in a header, or as a size or an index.
fn word() -> impl Strategy<Value = u32> {
    let telling = [H128, Y256, Z256, 0x10_0001, u32::MAX, i32::MAX as u32];
    let marks = [*b"COP1", *b"COP2", *b"VEUM"].map(u32::from_le_bytes);
    prop_oneof![
        0..40_u32,
        select([&telling[..], &marks].concat()),
        any::<u32>()
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..test_support::seeded() })]

    #[test]
    fn any_words_after_the_mark_get_an_answer(root in word(), rest in vec(word(), 0..64)) {
        let words = [root, u32::from_le_bytes(*b"TFL3")].into_iter().chain(rest);
        answer(&Vec::from_iter(words.flat_map(u32::to_le_bytes)))?;
    }

    #[test]
    fn any_damage_to_a_model_gets_an_answer(edits in vec((any::<Index>(), word()), 1..4)) {
        let mut file = two_operators();
        for (at, word) in edits {
            *at.get_mut(file.as_chunks_mut().0) = word.to_le_bytes();
        }
        answer(&file)?;
    }

    #[test]
    fn any_damage_to_either_header_gets_an_answer(
        is_cop2: bool,
        edits in vec((any::<Index>(), word()), 0..3),
        length in 0..20_usize,
    ) {
        let [mark, metadata] = [*b"COP2", *b"VEUM"].map(u32::from_le_bytes);
        let mut words = match is_cop2 {
            true => vec![mark, 1, 44, 0, 1, 36, 24, metadata, 1, 0, Y256, 0, 2, 0x2_011f],
            false => cop1(Y256, &[0x2_011f]),
        };
        for (at, word) in edits {
            *at.get_mut(&mut words) = word;
        }
        words.truncate(length);
        answer(&Imitation { commands: vec![words], ..imitation(Y256, Some(1000)) }.file())?;
    }
}
