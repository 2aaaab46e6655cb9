//! Which sections of a file are searched.

use itertools::Itertools;
use npu_config::{Board, Budget, ConfigFile, Options};
use npu_fit::Error;

use crate::{budget, only, search, with_dram};

const SYSTEM: &str = "\
[System_Config.Mine]
core_clock=100e6
axi0_port=Sram
axi1_port=OffChipFlash
Sram_clock_scale=1.0
OffChipFlash_clock_scale=0.25
";
const MODE: &str = "\
[Memory_Mode.Small]
const_mem_area=Axi1
arena_mem_area=Axi0
cache_mem_area=Axi0
arena_cache_size=900000
";

fn with_file(text: String) -> Options {
    let mut options = only("H128");
    options.config = vec![ConfigFile::new("mine.ini", text)];
    options
}

#[test]
fn each_family_gets_its_own_system_configs() {
    let fit = search(&Options::default(), &with_dram(Budget::default())).unwrap();
    for candidate in fit.candidates() {
        let family = candidate.setup.accelerator().family();
        let name = &candidate.setup.system_config().name;
        assert!(name.starts_with(&format!("Ethos_{family}_")), "{name}");
    }
    // Four U55 with 2 x 2 setups, two U65 with 2 + 3 x 3, and five U85 with 2 x 2 + 3 x 3.
    assert_eq!(fit.candidates().count(), 4 * 4 + 2 * 11 + 5 * 13);
    assert_eq!(fit.skipped(), []);
}

#[test]
fn a_file_is_searched_alone_and_its_arena_size_is_a_ceiling() {
    let fit = search(
        &with_file(SYSTEM.to_owned() + MODE),
        &budget(Some(4 << 20), None),
    )
    .unwrap();
    assert_eq!(fit.candidates().count(), 1);
    assert_eq!(fit.winner().unwrap().setup.system_config().name, "Mine");
    for point in fit.trade_off() {
        assert!(point.usage().sram_bytes <= 900_000);
    }
}

#[test]
fn a_faulty_section_is_reported_once_and_the_rest_are_searched() {
    let faulty = SYSTEM.replace("Mine", "Faulty").replace("100e6", "fast");
    let modes = MODE.to_owned() + &MODE.replace("Small", "Other");
    let fit = search(&with_file(faulty + SYSTEM + &modes), &Budget::default()).unwrap();
    let skipped = fit.skipped().iter().exactly_one().unwrap();
    assert_eq!(skipped.reason.span().unwrap().line, 2);
    assert_eq!(fit.winner().unwrap().setup.system_config().name, "Mine");
}

#[test]
fn a_file_that_leaves_nothing_to_search_is_an_error() {
    let error = |text: String| search(&with_file(text), &Budget::default()).unwrap_err();
    assert!(matches!(error(SYSTEM.into()), Error::NoSection { .. }));
    assert!(matches!(error(MODE.into()), Error::NoSection { .. }));
    let other = SYSTEM.replace("Mine", "My_U85") + MODE;
    assert!(error(other).to_string().ends_with("--system-config My_U85"));
    let backwards = SYSTEM.replace("100e6", "-1e6") + MODE;
    assert!(matches!(error(backwards), Error::Clock { .. }));

    let many = |text: &str, name| {
        (0..70)
            .map(|n| text.replace(name, &format!("N{n}")))
            .join("")
    };
    let crowded = many(SYSTEM, "Mine") + &many(MODE, "Small");
    assert!(matches!(error(crowded), Error::TooMany { found: 4900, .. }));
}

#[test]
fn a_board_has_its_own_npu_alone() {
    for &board in Board::ALL {
        let fit = search(&board.options(), &Budget::default()).unwrap();
        let mut accelerators = fit.candidates().map(|it| it.setup.accelerator());
        assert!(accelerators.all(|it| it == board.accelerator()), "{board}");
        assert!(
            fit.winner().is_some() && fit.skipped().is_empty(),
            "{board}"
        );
    }
}
