//! What counts against which budget. The expected sums are worked out here.

use npu_config::Resource::{ArenaCache, CpuOperators, Dram, Flash, Latency, Sram};
use npu_config::{Areas, Board, Budget, Footprint, Options, Profile, Resource, Setup, Usage};

const FILE: u64 = 40_000;
const PLAN: u64 = 3000;
const ARENA: u64 = 5000;
const CACHE: u64 = 700;

fn setup(accelerator: &str, system: Option<&str>, mode: &str) -> Setup {
    let mut options = Options::default();
    options.accelerator = Some(accelerator.into());
    options.system_config = system.map(Into::into);
    options.memory_mode = Some(mode.into());
    Setup::new(Profile::Vela, &options).unwrap()
}

/// A million cycles, which are 2 ms on Arm's default U55.
fn usage(setup: &Setup) -> Usage {
    let mut footprint = Footprint::default();
    (footprint.file_bytes, footprint.cache_bytes) = (FILE, Some(CACHE));
    (footprint.planned_bytes, footprint.arena_bytes) = (PLAN, ARENA);
    let [constants, arena, cache] = [0; 3];
    let bytes = Areas {
        constants,
        arena,
        cache,
    };
    Usage::estimated(setup, 1_000_000, bytes).deployed(setup, &footprint)
}

fn exceeded(budget: &Budget, usage: &Usage, setup: &Setup) -> Vec<Resource> {
    Vec::from_iter(budget.excesses(usage, setup).iter().map(|it| it.resource))
}

#[test]
fn the_file_is_in_flash_and_in_the_memory_that_it_runs_from() {
    for (accelerator, mode, expected) in [
        ("H128", "Shared_Sram", [PLAN, ARENA, FILE, 0]),
        ("H128", "Sram_Only", [PLAN, ARENA + FILE, FILE, 0]),
        ("Y256", "Sram_Only", [PLAN, ARENA + FILE, FILE, 0]),
        ("Y256", "Shared_Sram", [PLAN, ARENA, FILE, FILE]),
        ("Y256", "Dedicated_Sram", [CACHE, CACHE, FILE, ARENA + FILE]),
    ] {
        let it = usage(&setup(accelerator, None, mode));
        let found = [
            it.arena_cache_bytes,
            it.sram_bytes,
            it.flash_bytes,
            it.dram_bytes,
        ];
        assert_eq!(found, expected, "{accelerator} {mode}");
    }
}

#[test]
fn a_limit_may_be_met_but_not_exceeded() {
    for (less, expected) in [(0, &[][..]), (1, &[ArenaCache, Sram, Flash, Dram, Latency])] {
        let setup = setup("Y256", None, "Shared_Sram").with_arena_cache_size(PLAN - less);
        let mut budget = Budget::default();
        budget.sram_bytes = Some(ARENA - less);
        (budget.flash_bytes, budget.dram_bytes) = (Some(FILE - less), Some(FILE - less));
        budget.latency_s = Some(0.001 - less as f64 * 1e-9);
        assert_eq!(exceeded(&budget, &usage(&setup), &setup), expected);
    }
}

#[test]
fn under_a_budget_for_memory_dram_has_to_be_offered() {
    let (roomy, named) = (Some(1 << 30), Some("Ethos_U65_High_End"));
    for (system, [sram, flash, dram], expected) in [
        (None, [None, None, None], &[][..]),
        (None, [roomy, None, None], &[Dram]),
        (None, [None, roomy, None], &[Dram]),
        (None, [roomy, roomy, roomy], &[]),
        (named, [roomy, roomy, None], &[]),
        (named, [None, None, Some(FILE)], &[Dram]),
    ] {
        let setup = setup("Y256", system, "Dedicated_Sram");
        let mut budget = Budget::default();
        (budget.sram_bytes, budget.flash_bytes, budget.dram_bytes) = (sram, flash, dram);
        assert_eq!(
            exceeded(&budget, &usage(&setup), &setup),
            expected,
            "{budget:?}"
        );
    }
}

#[test]
fn a_latency_has_the_slower_reading_and_the_cpus_allowance() {
    let setup = setup("H128", None, "Shared_Sram");
    for (on_cpu, allowance, narrow, expected) in [
        (0, None, None, &[][..]),
        (1, None, None, &[CpuOperators]),
        (1, Some(0.0009), None, &[]),
        (1, Some(0.0011), None, &[Latency]),
        (0, Some(0.0011), None, &[]),
        (0, None, Some(0.0031), &[Latency]),
        (1, Some(0.0006), Some(0.0025), &[Latency]),
        (1, Some(0.0011), Some(0.001), &[Latency]),
    ] {
        let (mut budget, mut usage) = (Budget::default(), usage(&setup));
        (budget.latency_s, budget.cpu_time_s) = (Some(0.003), allowance);
        (usage.cpu_operator_count, usage.narrow_port_latency_s) = (on_cpu, narrow);
        assert_eq!(exceeded(&budget, &usage, &setup), expected, "{usage:?}");
        assert_eq!(exceeded(&Budget::default(), &usage, &setup), []);
    }
}

#[test]
fn six_boards_have_a_second_reading_at_half_the_bandwidth() {
    let mut count = 0;
    for board in Board::ALL {
        let setup = Setup::new(Profile::Vela, &board.complete(Options::default())).unwrap();
        let setup = setup.with_arena_cache_size(12_345);
        let Some(narrow) = setup.with_narrow_ports() else {
            continue;
        };
        count += 1;
        for (wide, narrow) in setup.core().memories().zip(narrow.core().memories()) {
            let ratio = wide.bytes_per_cycle / narrow.bytes_per_cycle;
            assert!((ratio - 2.0).abs() < 1e-5, "{board}: {ratio}");
        }
        assert_eq!(narrow.memory_mode(), setup.memory_mode());
        assert_eq!(narrow.with_narrow_ports(), None);
    }
    assert_eq!(count, 6);
}
