//! A model against what is known of a firmware.

use npu_config::{Accelerator, CompiledModel, Firmware, Layout, Options, Profile};

use super::{H128, Z256, imitation, parsed};

/// A plan of 1000 bytes, in SRAM.
fn shared() -> CompiledModel {
    parsed(&imitation(H128, None))
}

/// A plan of 1000 bytes, behind a cache of 400.
fn dedicated() -> CompiledModel {
    parsed(&imitation(Z256, Some(400)))
}

fn mismatches(model: &CompiledModel, state: impl FnOnce(&mut Firmware)) -> Vec<String> {
    let mut firmware = Firmware::default();
    // It has the imitation's custom operator.
    firmware.own_runtime = true;
    state(&mut firmware);
    Vec::from_iter(firmware.mismatches(model).iter().map(ToString::to_string))
}

#[test]
fn each_limit_is_kept_to_the_byte() {
    type Limit = fn(&mut Firmware) -> &mut Option<u64>;
    let file_bytes = imitation(H128, None).file().len() as u64;
    let in_sram_only: Limit = |firmware| {
        firmware.layout = Some(Layout::SramOnly);
        &mut firmware.sram_bytes
    };
    let beside_dram: Limit = |firmware| {
        firmware.has_dram = Some(true);
        &mut firmware.sram_bytes
    };
    let (arena, behind_cache) = (shared().arena_bytes, dedicated().arena_bytes);
    let in_dram = behind_cache + imitation(Z256, Some(400)).file().len() as u64;
    let cases: [(_, Limit, _, _); 8] = [
        (shared(), |it| &mut it.sram_bytes, "SRAM", arena),
        (shared(), in_sram_only, "SRAM", arena + file_bytes),
        (shared(), |it| &mut it.flash_bytes, "flash", file_bytes),
        (shared(), |it| &mut it.arena_cache_size, "the arena", 1000),
        (dedicated(), |it| &mut it.arena_cache_size, "the cache", 400),
        (dedicated(), beside_dram, "SRAM", 400),
        (
            dedicated(),
            |it| &mut it.arena_bytes,
            "the arena",
            behind_cache,
        ),
        (dedicated(), |it| &mut it.dram_bytes, "DRAM", in_dram),
    ];
    for (model, limit, what, used) in cases {
        let with = |bytes| mismatches(&model, |firmware| *limit(firmware) = Some(bytes));
        assert_eq!(with(used), [""; 0]);
        let short = used - 2;
        assert_eq!(
            with(short),
            [format!(
                "{what} is 2 bytes over its limit: {used} for {short}"
            )]
        );
    }
}

#[test]
fn only_a_dedicated_layout_is_told_from_the_others() {
    for (layout, suits_shared, suits_dedicated) in [
        (Layout::SramOnly, true, false),
        (Layout::Shared, true, false),
        (Layout::Dedicated, false, true),
    ] {
        let suits = |model| mismatches(&model, |it| it.layout = Some(layout)).is_empty();
        assert_eq!(
            (suits(shared()), suits(dedicated())),
            (suits_shared, suits_dedicated)
        );
    }
}

#[test]
fn options_state_what_they_name_and_no_default() {
    let stated = |model, profile, accelerator: Option<&str>, mode: Option<&str>| {
        let mut options = Options::default();
        options.accelerator = accelerator.map(String::from);
        options.memory_mode = mode.map(String::from);
        let firmware = Firmware::stated(profile, &options, &model).unwrap();
        let size = firmware.arena_cache_size;
        (firmware.accelerator, firmware.layout, size)
    };
    for &profile in Profile::ALL {
        assert_eq!(stated(dedicated(), profile, None, None), (None, None, None));
    }
    assert_eq!(
        stated(shared(), Profile::Vela, Some("Z512"), None),
        (Some(Accelerator::U85_512), None, None)
    );
    // A U55's default system config has no DRAM for these modes.
    for (profile, mode, size) in [
        (Profile::Vela, "Dedicated_Sram", Some(393_216)),
        (Profile::Vela, "Dedicated_Sram_256KB", Some(262_144)),
        (Profile::Kit, "Dedicated_Sram", Some(393_216)),
    ] {
        assert_eq!(
            stated(shared(), profile, None, Some(mode)),
            (None, Some(Layout::Dedicated), size)
        );
    }
}
