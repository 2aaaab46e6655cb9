//! Changes to the setup, which have to be true of what is deployed.

use conv_cost::ethos_u::Network;
use nn_graph::Window;
use npu_advice::{Advice, Change, Code};
use npu_config::{Accelerator, Board, Layout, Optimise, Options, Setup};

use crate::{advice, model, on, reported};

/// Its maps have 256 KiB each.
fn large_maps() -> Network {
    model(&[1, 64, 64, 8], |builder, input| {
        let wide = builder.conv("", input, 64, Window::same(3))?;
        let wide = builder.depthwise("", wide, Window::same(3))?;
        builder.conv("", wide, 8, Window::same(3))
    })
}

/// Its weights have 512 KiB, and its maps next to nothing.
fn large_weights() -> Network {
    model(&[1, 1024], |builder, input| builder.dense("", input, 512))
}

fn setup(advice: &Advice) -> Option<&Setup> {
    match &advice.change {
        Some(Change::Setup(setup)) => Some(setup),
        _ => None,
    }
}

#[test]
fn sram_only_costs_the_sram_of_the_constants() {
    let [mode] = &advice(&large_weights(), &on("H128"), Code::MemoryMode)[..] else {
        panic!("U55 has one other layout");
    };
    assert_eq!(setup(mode).unwrap().layout(), Layout::SramOnly);
    assert!(
        mode.saves.cycles > 0 && mode.saves.sram_bytes < -400 << 10,
        "{mode:?}"
    );
}

#[test]
fn a_mode_that_takes_dram_says_so() {
    let mut options = on("Y256");
    options.memory_mode = Some("Shared_Sram".into());
    let network = model(&[1, 128, 128, 64], |builder, input| {
        builder.depthwise("", input, Window::same(3))
    });
    let modes = advice(&network, &options, Code::MemoryMode);
    let dedicated = modes
        .iter()
        .find(|it| setup(it).unwrap().layout() == Layout::Dedicated)
        .unwrap();
    assert!(
        dedicated.saves.sram_bytes > 1 << 20 && dedicated.saves.cycles < 0,
        "{dedicated:?}"
    );
    for words in [
        "--memory-mode Dedicated_Sram_384KB --arena-cache-size 393216",
        "KiB of DRAM",
    ] {
        assert!(dedicated.message.contains(words), "{}", dedicated.message);
    }
}

#[test]
fn more_sram_is_advised_only_where_it_is_short() {
    let mut options = on("H128");
    assert_eq!(advice(&large_weights(), &options, Code::MoreSram), []);
    let [smaller] = &advice(&large_maps(), &options, Code::LessSram)[..] else {
        panic!("the chain can run in stripes");
    };
    assert!(smaller.saves.sram_bytes > 256 << 10);
    options.optimise = Some(Optimise::Size);
    let [larger] = &advice(&large_maps(), &options, Code::MoreSram)[..] else {
        panic!("the chain is faster whole");
    };
    assert_eq!(larger.saves.sram_bytes, -smaller.saves.sram_bytes);
}

#[test]
fn a_board_keeps_its_npu_its_modes_and_its_cache() {
    let mut others = 0;
    for (&board, network) in Board::ALL
        .iter()
        .flat_map(|it| [(it, large_maps()), (it, large_weights())])
    {
        let (options, catalog) = (board.complete(Options::default()), board.catalog());
        let advice = reported(&network, &options, Some(board), |report| report.advice);
        for other in advice.iter().filter_map(setup) {
            let own = catalog
                .memory_modes()
                .iter()
                .find(|it| it.name == other.memory_mode().name);
            assert_eq!(other.accelerator(), board.accelerator());
            assert_eq!(
                own.unwrap().arena_cache_size,
                other.memory_mode().arena_cache_size
            );
            others += 1;
        }
    }
    assert!(others >= Board::ALL.len());
}

#[test]
fn another_family_keeps_the_kinds_of_memory_and_tells_of_its_clock() {
    let mut options = on("H256");
    options.system_config = Some("Ethos_U55_Deep_Embedded".into());
    let [next] = &advice(&large_maps(), &options, Code::NextNpu)[..] else {
        panic!("there is one next NPU");
    };
    let names = setup(next).unwrap().names();
    assert_eq!(
        (names.accelerator, names.system_config),
        (Accelerator::U65_512, "Ethos_U65_Embedded")
    );
    assert!(
        next.message.contains("500 MHz in place of 200"),
        "{}",
        next.message
    );
    // The faster clock saves time on top of the cycles.
    assert!(next.saves.latency_s > next.saves.cycles as f64 / 200e6);
}

#[test]
fn an_npu_that_would_wait_for_the_same_flash_is_not_advised() {
    assert_eq!(advice(&large_weights(), &on("H128"), Code::NextNpu), []);
}
