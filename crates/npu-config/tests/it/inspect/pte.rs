//! ExecuTorch programs, composed here so that each has one thing to show.

use npu_config::{Accelerator, CompiledModel, Firmware, Layout, Mismatch, ModelError};
use test_support::{Pte, PteDelegate, PteMethod, cop1};

use super::{H128, Y256, Z256, error};

/// The planned buffer of [`Pte::forward`].
const BUFFER: u64 = 4096;

fn partition(config_word: u32, constant_bytes: usize, scratch_bytes: u32) -> PteDelegate {
    PteDelegate::ethos_u(&cop1(config_word, &[]), constant_bytes, scratch_bytes)
}

fn parsed(pte: &Pte) -> CompiledModel {
    CompiledModel::parse(&pte.file()).unwrap()
}

fn other_backend() -> PteDelegate {
    PteDelegate {
        backend: "XnnpackBackend",
        ..PteDelegate::of_blocks(&[])
    }
}

#[test]
fn the_arena_is_every_methods_buffers_and_the_largest_scratch() {
    let shared = partition(H128, 300, 1000);
    let mut pte = Pte::forward([shared.clone(), partition(H128, 50, 7000), other_backend()]);
    pte.methods[0].kernels = vec!["aten::add", "aten::relu", "aten::add"];
    pte.methods.push(PteMethod {
        name: "reset",
        buffers: vec![100, 28],
        kernels: vec!["aten::add"],
        delegates: vec![shared],
        ..PteMethod::default()
    });
    for in_segments in [false, true] {
        pte.in_segments = in_segments;
        for file in [pte.file(), pte.bundled()] {
            let model = CompiledModel::parse(&file).unwrap();
            assert_eq!(model.arena_bytes, BUFFER + 128 + 7000);
            assert_eq!((model.planned_bytes, model.cache_bytes), (7000, None));
            assert_eq!(model.flash_bytes, file.len() as u64);
            // The file holds the shared partition once, and each header has eight words.
            assert_eq!((model.read_only_bytes, model.command_bytes), (350, 64));
            assert_eq!(model.npu_operator_count, 3);
            let on_cpu = [("aten::add.out".into(), 3), ("aten::relu.out".into(), 1)];
            assert_eq!(model.cpu_operator_counts, on_cpu.into());
            let program = model.program.unwrap();
            let others = [("XnnpackBackend".into(), 1)];
            assert_eq!(program.other_delegate_counts, others.into());
            let partitions = program.partitions.iter();
            let partitions =
                partitions.map(|it| (&*it.method, it.scratch_bytes, it.read_only_bytes));
            let expected = [
                ("forward", 1000, 300),
                ("forward", 7000, 50),
                ("reset", 1000, 300),
            ];
            assert_eq!(Vec::from_iter(partitions), expected);
        }
    }
}

fn with_blocks(more: &[(&str, &[u8])]) -> PteDelegate {
    let commands = Vec::from_iter(cop1(H128, &[]).iter().flat_map(|it| it.to_le_bytes()));
    PteDelegate::of_blocks(&[&[("cmd_data", &commands[..]), ("weight_data", &[])], more].concat())
}

#[test]
fn the_arena_has_the_state_and_what_the_plan_leaves_out() {
    let stateful = with_blocks(&[
        ("scratch_size", &[200, 0, 0, 0]),
        ("persistent_size", &[48, 0, 0, 0]),
    ]);
    let mut pte = Pte::forward([stateful.clone(), stateful]);
    pte.methods[0].buffers.clear();
    let model = parsed(&pte);
    // The input has 12 floats, and the output 10 bytes.
    assert_eq!(
        (model.unplanned_bytes, model.arena_bytes),
        (58, 58 + 2 * 48 + 200)
    );
}

#[test]
fn a_file_that_holds_its_scratch_is_in_ram_once() {
    let mut old = with_blocks(&[("scratch_data", &[0; 3000])]);
    old.backend = "ArmBackend";
    let model = parsed(&Pte::forward([old]));
    assert_eq!(model.scratch_bytes, 3000);
    for layout in [Layout::Shared, Layout::SramOnly] {
        assert_eq!(model.sram_bytes(Some(layout)), BUFFER + model.flash_bytes);
    }
}

#[test]
fn the_recorded_setup_stands_in_for_a_firmware_that_states_none() {
    let arena = BUFFER + 1000;
    let (flash, dram) = ("Ethos_U85_SYS_Flash_High", "Ethos_U85_SYS_DRAM_Mid");
    // The SRAM and the DRAM, each as so many bytes and so many times the file.
    for (system, mode, expected) in [
        (dram, "Sram_Only", [(arena, 1), (0, 0)]),
        (flash, "Shared_Sram", [(arena, 0), (0, 0)]),
        (dram, "Shared_Sram", [(arena, 0), (0, 1)]),
        (dram, "Dedicated_Sram_384KB", [(0, 0), (arena, 1)]),
        ("Mine", "Mine", [(arena, 0), (0, 0)]),
    ] {
        let model = parsed(&Pte::forward([
            partition(Z256, 16, 1000).under(system, mode)
        ]));
        assert_eq!(
            [model.sram_bytes(None), model.dram_bytes(None, None)],
            expected.map(|(bytes, files)| bytes + files * model.flash_bytes),
            "{system} {mode}"
        );
    }
    let mut blanks = partition(Z256, 16, 1000);
    blanks.flags = "--memory-mode=Shared_Sram --memory-mode Sram_Only".into();
    let model = parsed(&Pte::forward([blanks]));
    assert_eq!(model.sram_bytes(None), arena + model.flash_bytes);
    assert_eq!(model.sram_bytes(Some(Layout::Shared)), arena);
}

/// The command that sets a register of 16 bits.
const fn set(code: u32, value: u32) -> u32 {
    value << 16 | code
}

#[test]
fn the_cache_reaches_to_the_last_byte_that_the_commands_write() {
    // 100 bytes to address 0x1000.
    let copy = |region| vec![set(0x131, region), 0x4031, 0x1000, 0x4032, 100, 0x10];
    // The same for each of 200 rows, 300 bytes apart, as Vela writes a gather.
    let gather = [
        &[set(0x130, 0xa01), set(0x132, 200), 0x4035, 300],
        &copy(2)[..],
    ]
    .concat();
    // A convolution with an int8 output of 3x4x20 at 0x200, in one tile.
    let convolve = |precision, [x, y, c]: [u32; 3]| {
        let shape = [
            (0x112, 2),
            (0x111, 3),
            (0x113, 19),
            (0x11b, 99),
            (0x11a, 99),
        ];
        let shape = shape.map(|(code, last)| set(code, last));
        let place = [0x4010, 0x200, 0x4014, x, 0x4015, y, 0x4016, c];
        [
            &shape[..],
            &place,
            &[set(0x11f, 2), set(0x114, precision), 2],
        ]
        .concat()
    };
    for (npu, commands, expected) in [
        (Y256, copy(1), None),
        (Y256, copy(0x102), None),
        (Y256, copy(2), Some(0x1000 + 112)),
        (Z256, gather, Some(0x1000 + 199 * 300 + 108)),
        (Y256, convolve(0x01, [20, 80, 1]), Some(0x200 + 3 * 4 * 20)),
        // In bricks of 16 channels.
        (
            Y256,
            convolve(0x41, [16, 128, 64]),
            Some(0x200 + 3 * 4 * 32),
        ),
        // The top bits are a U65's rounding, but say that a U85 stores nothing.
        (
            Y256,
            convolve(0x8001, [20, 80, 1]),
            Some(0x200 + 3 * 4 * 20),
        ),
        (Z256, convolve(0x8001, [20, 80, 1]), None),
        // Transposed to 20x3x4.
        (Z256, convolve(0x3001, [4, 12, 1]), Some(0x200 + 20 * 3 * 4)),
    ] {
        let delegate = PteDelegate::ethos_u(&cop1(npu, &commands), 16, 1000);
        let model = parsed(&Pte::forward([delegate.under("Mine", "Mine")]));
        assert_eq!(model.cache_bytes, expected, "{commands:x?}");
    }
}

#[test]
fn each_partitions_npu_is_checked() {
    let pte = Pte::forward([H128, Z256, Z256].map(|npu| partition(npu, 16, 16)));
    let mut firmware = Firmware::default();
    firmware.accelerator = Some(Accelerator::U55_128);
    let mismatches = firmware.mismatches(&parsed(&pte));
    assert!(
        matches!(
            mismatches[..],
            [Mismatch::Accelerator {
                found: Accelerator::U85_256,
                ..
            }]
        ),
        "{mismatches:?}"
    );
}

#[test]
fn a_program_without_sizes_for_an_npu_is_told_why() {
    let mut external = Pte::forward([partition(H128, 16, 16)]);
    external.methods[0].has_external_constant = true;
    let by_key = with_blocks(&[("@weight_data", b"key"), ("scratch_size", &[0; 4])]);
    for pte in [external, Pte::forward([by_key])] {
        assert_eq!(error(&pte.file()), ModelError::ExternalData);
    }
    for (pte, expected) in [
        (Pte::default(), "only operators for the CPU"),
        (Pte::forward([]), "only operators for the CPU"),
        (
            Pte::forward([other_backend()]),
            "only delegates to `XnnpackBackend`",
        ),
        (Pte::forward([with_blocks(&[])]), "`scratch_size`"),
        (
            Pte::forward([PteDelegate::ethos_u(&[0], 0, 0)]),
            "COP1 or COP2",
        ),
    ] {
        let message = error(&pte.file()).to_string();
        assert!(message.contains(expected), "{message}");
    }
}
