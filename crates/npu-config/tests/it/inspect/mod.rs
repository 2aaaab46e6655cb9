//! Compiled models, composed here so that each has one thing to show.

mod firmware;
mod laws;
mod pte;
mod raw;
mod vela;

use npu_config::{Accelerator, CompiledModel, ModelError};
use test_support::{Imitation, Numbers, convolutions, cop1, only_for_cpu};

// Config words, as Vela 5.2.0 writes them.
const H128: u32 = 0x0000_1807;
const Y256: u32 = 0x1000_3008;
const Z256: u32 = 0x2000_0118;

/// A model for the NPU of `config_word`, with a scratch tensor of 1000 bytes.
fn imitation(config_word: u32, fast_bytes: Option<i32>) -> Imitation {
    Imitation {
        commands: vec![cop1(config_word, &[])],
        read_only_bytes: 300,
        scratch_bytes: 1000,
        fast_bytes,
        output_offset: 0,
    }
}

fn parsed(imitation: &Imitation) -> CompiledModel {
    CompiledModel::parse(&imitation.file()).unwrap()
}

fn error(bytes: &[u8]) -> ModelError {
    CompiledModel::parse(bytes).unwrap_err()
}

#[test]
fn operators_share_their_constants_and_their_arena() {
    let mut imitation = imitation(H128, None);
    imitation.commands.push(cop1(H128, &[0, 0]));
    let model = parsed(&imitation);
    assert_eq!(model.accelerator, Accelerator::U55_128);
    assert_eq!((model.planned_bytes, model.cache_bytes), (1000, None));
    assert_eq!(model.read_only_bytes, 300);
    // Each header has eight words.
    assert_eq!(model.command_bytes, 4 * (8 + 8 + 2));
    assert_eq!(model.flash_bytes, imitation.file().len() as u64);
    assert_eq!(model.npu_operator_count, 2);
    assert_eq!(model.cpu_operator_counts, [("host".into(), 2)].into());
}

#[test]
fn the_arena_has_the_plan_to_its_last_tensor_and_what_it_leaves_out() {
    for (output_offset, planned_bytes, unplanned_bytes) in
        [(984, 1000, 0), (2000, 2016, 0), (-1, 1000, 16)]
    {
        let model = parsed(&Imitation {
            output_offset,
            ..imitation(H128, None)
        });
        assert_eq!(
            (model.planned_bytes, model.unplanned_bytes),
            (planned_bytes, unplanned_bytes)
        );
        assert!(model.arena_bytes >= planned_bytes + unplanned_bytes);
    }
}

#[test]
fn a_plan_for_other_tensors_is_refused() {
    let mut file = imitation(H128, None).file();
    let words = file.as_chunks_mut().0;
    // The plan's length in bytes, its version, and its counts of graphs and of tensors.
    let start = [4 * (3 + 6), 0, 1, 6].map(u32::to_le_bytes);
    let at = words.windows(4).position(|it| it == start).unwrap();
    words[at] = u32::to_le_bytes(4 * (3 + 5));
    let message = error(&file).to_string();
    assert!(message.contains("6 tensors, found one for 5"), "{message}");
}

#[test]
fn two_scratch_tensors_of_one_size_are_told_apart_by_the_commands() {
    let (to_arena, to_cache, copy_to_cache) = (0x1_011f, 0x2_011f, 0x2_0131);
    let has_payload = 0x4000;
    for (commands, cache_bytes) in [
        (&[to_arena][..], None),
        (&[to_arena, to_cache], Some(1000)),
        (&[copy_to_cache], Some(1000)),
        (&[has_payload, to_cache], None),
    ] {
        let model = parsed(&Imitation {
            commands: vec![cop1(Y256, commands)],
            ..imitation(Y256, Some(1000))
        });
        assert_eq!(model.cache_bytes, cache_bytes, "{commands:x?}");
    }
    assert_eq!(parsed(&imitation(Z256, Some(1000))).cache_bytes, Some(1000));
}

#[test]
fn a_model_without_a_part_for_the_npu_is_told_why() {
    for (file, expected) in [
        (convolutions(Numbers::Int8), ModelError::NotCompiled),
        (
            convolutions(Numbers::Int8WithFloatOutput),
            ModelError::NotCompiled,
        ),
        (only_for_cpu(), ModelError::NotCompiled),
        (convolutions(Numbers::Float), ModelError::Float),
    ] {
        assert_eq!(error(&file), expected);
    }
}

#[test]
fn commands_that_no_known_driver_takes_are_refused() {
    let with = |commands| {
        let imitation = Imitation {
            commands,
            ..imitation(H128, None)
        };
        error(&imitation.file())
    };
    let whole = cop1(H128, &[0, 0]);
    let cop3 = [&[u32::from_le_bytes(*b"COP3")], &whole[1..]].concat();
    for words in [&[][..], &whole[..3], &whole[..whole.len() - 1], &cop3] {
        assert_eq!(with(vec![words.into()]), ModelError::UnknownCommands);
    }
    // A fourth product, and a U65 with 128 MACs.
    for word in [0x3000_0008, 0x1000_1807] {
        let message = with(vec![cop1(word, &[])]).to_string();
        assert!(message.contains(&format!("found {word:#x}")), "{message}");
    }
    assert_eq!(
        with(vec![whole, cop1(Z256, &[])]),
        ModelError::MixedAccelerators(Accelerator::U55_128, Accelerator::U85_256)
    );
}
