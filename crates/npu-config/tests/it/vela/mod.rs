//! Against the real Vela.
//!
//! `--verbose-config` shows only the front end's reading. The core's is checked by compiling again
//! with the expected figures in the core's own format: the model and every estimate must be equal.

mod lint;
mod run;

use std::io::Result;

use npu_config::{
    Accelerator, Areas, ConfigFile, Core, FrontEnd, Memory, Options, Profile, Setup, resolve,
};

use crate::board::{edited, for_accelerator};
use crate::dialects;
use run::{as_typed, stated, vela};

const KIB: u64 = 1024;

/// Bytes per cycle of SRAM and of the other memory, and the arena size. The bandwidths are the
/// family's port width x the ports and the clock scale in the tool's own .ini file.
type Intent = (f64, f64, Option<u64>);

#[test]
#[ignore = "needs vela"]
fn the_vela_profile_compiles_as_intended() -> Result<()> {
    check_profile(Profile::Vela, &[], |accelerator| {
        match accelerator.config_id().as_str() {
            "H32" | "H64" | "H128" | "H256" => (8.0, 1.0, None),
            "Y256" | "Y512" => (16.0, 12.0, Some(384 * KIB)),
            _ => (32.0, 12.0, Some(384 * KIB)),
        }
    })
}

#[test]
#[ignore = "needs vela"]
fn the_kit_profile_compiles_as_intended() -> Result<()> {
    let file = ConfigFile::new("my cfg/kit.ini", Profile::Kit.catalog().ini());
    check_profile(Profile::Kit, &[file], |accelerator| {
        match accelerator.config_id().as_str() {
            "H32" | "H64" | "H128" | "H256" => (8.0, 1.0, Some(2048 * KIB)),
            "Y256" | "Y512" => (16.0, 3.75, Some(384 * KIB)),
            "Z128" | "Z256" => (32.0, 7.5, Some(384 * KIB)),
            "Z512" => (32.0, 12.0, Some(384 * KIB)),
            "Z1024" => (32.0, 24.0, Some(384 * KIB)),
            _ => (64.0, 24.0, Some(384 * KIB)),
        }
    })
}

fn check_profile(
    profile: Profile,
    files: &[ConfigFile],
    intent: fn(Accelerator) -> Intent,
) -> Result<()> {
    for &accelerator in Accelerator::ALL {
        let mut options = for_accelerator(accelerator);
        options.config = files.to_vec();
        let setup = Setup::new(profile, &options).unwrap();
        let run = vela(&setup.vela_arguments().unwrap(), files)?;
        assert!(run.compiled.is_some(), "{accelerator}: {}", run.printed);
        assert!(
            !run.printed.contains("Warning"),
            "{accelerator}: {}",
            run.printed
        );
        assert!(run.printed.contains("CPU operators = 0"), "{accelerator}");

        let (sram, other, size) = intent(accelerator);
        let size = size.unwrap_or(1 << 32);
        let core = setup.resolution().core().unwrap();
        let with = |sram, other, size| stated(&with_bandwidths(core, sram, other), size);
        assert_eq!(run.compiled, with(sram, other, size)?, "{accelerator}");

        // The comparison can tell: with any of the three figures wrong, the result is another.
        let smaller = size.min(2048 * KIB) / 2;
        for wrong in [
            with(sram / 2.0, other, size)?,
            with(sram, other / 2.0, size)?,
            with(sram, other, smaller)?,
        ] {
            assert!(wrong.is_some());
            assert_ne!(run.compiled, wrong, "{accelerator}");
        }
    }
    Ok(())
}

fn with_bandwidths(core: &Core, sram: f64, other: f64) -> Core {
    let mut core = core.clone();
    let Areas {
        constants,
        arena,
        cache,
    } = &mut core.areas;
    for speed in [constants, arena, cache] {
        speed.bytes_per_cycle = if speed.memory == Memory::Sram {
            sram
        } else {
            other
        };
    }
    core
}

#[test]
#[ignore = "needs vela"]
fn odd_files() -> Result<()> {
    for dialects::Case { name, options, .. } in dialects::cases() {
        let run = as_typed(&options)?;

        let resolution = resolve(&options).unwrap();
        assert_eq!(resolution.verdict(), run.verdict, "{name}");
        if let Ok((front_end, core)) = resolution.accepted() {
            for line in verbose_config(front_end) {
                assert!(
                    run.printed.contains(&format!("   {line}\n")),
                    "{name}: {line}"
                );
            }
            assert_eq!(
                run.compiled,
                stated(core, front_end.arena_cache_size)?,
                "{name}"
            );
        }
    }
    Ok(())
}

/// The lines of `--verbose-config` that hold numbers.
fn verbose_config(front_end: &FrontEnd) -> Vec<String> {
    let FrontEnd {
        core_clock_hz,
        arena_cache_size,
        arena_cache_size_from,
        ..
    } = front_end;
    let mut lines = vec![
        format!("core_clock = {core_clock_hz:?}"),
        format!("arena_cache_size = {arena_cache_size} from {arena_cache_size_from}"),
    ];
    for &memory in Memory::ALL {
        let speed = front_end.memory(memory);
        lines.extend([
            format!("{memory}_clock_scales = {:?}", speed.clock_scale),
            format!("{memory}_ports_used = {}", speed.ports_used),
            format!("{memory}_burst_length = {}", speed.burst_length),
            format!("{memory}_read_latency = {}", speed.read_latency),
            format!("{memory}_write_latency = {}", speed.write_latency),
        ]);
    }
    lines
}

#[test]
#[ignore = "needs vela"]
fn a_written_ini_compiles_as_the_files_it_came_from() -> Result<()> {
    let compile = |options: &Options| {
        let setup = Setup::new(Profile::Vela, options).unwrap();
        let run = vela(&setup.vela_arguments().unwrap(), &options.config);
        run.map(|run| (setup, run.compiled.unwrap()))
    };
    let mut options = edited("OffChipFlash_burst", "offchipflash_burst");
    let (original, before) = compile(&options)?;
    options.config = vec![ConfigFile::new("written.ini", original.ini())];
    let (written, after) = compile(&options)?;
    assert_eq!(before, after);
    assert_eq!(original.resolution().differences().len(), 1);
    assert_eq!(written.resolution().differences(), []);
    Ok(())
}
