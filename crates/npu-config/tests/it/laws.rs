//! Properties that hold for any file.

use npu_config::{Accelerator, ConfigFile, Difference, Profile, Setup, resolve};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::board::{clean, options};

/// Keys that describe `memory`: a scale, and any of the others.
fn memory_keys(memory: &'static str) -> impl Strategy<Value = String> {
    let others = [
        "ports_used",
        "burst_length",
        "read_latency",
        "write_latency",
        "max_reads",
        "max_writes",
    ];
    let others = proptest::collection::btree_map(select(others.to_vec()), 0..9_u32, 0..6);
    (1..2000_u32, others).prop_map(move |(scale, others)| {
        let others = others
            .iter()
            .map(|(key, value)| format!("{memory}_{key}={value}\n"));
        format!(
            "{memory}_clock_scale={scale}e-3\n{}",
            String::from_iter(others)
        )
    })
}

/// Pieces of syntax that one reader or the other cares about.
pub(crate) const SPLINTERS: &str = r#"([\[\]=:;#%()s"\\._ \t\r\n0-9eé\x00-]|inherit=|\[DEFAULT\]|\[vela\]|\[system\]|\[memory\.|Memory_Mode\.Mode){0,6}"#;

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn a_written_ini_reads_back_as_the_same_setup(
        accelerator in select(Accelerator::ALL),
        name in r"(Ethos_U55)?[a-zA-Zé_;#%=$\[][a-z ;#%=$'\[]{0,8}[a-z]",
        clock in 1.0..2e9_f64,
        sram in memory_keys("Sram"),
        dram in memory_keys("Dram"),
        [constants, arena] in select(&[[0, 0], [1, 0], [1, 1]][..]),
        size in proptest::option::of(0..1_i128 << 32),
    ) {
        let mut options = options(&[&format!(
            "[System_Config.{name}]\ncore_clock={clock}\naxi0_port=Sram\naxi1_port=Dram\n{sram}{dram}\
             [Memory_Mode.Mode]\nconst_mem_area=Axi{constants}\narena_mem_area=Axi{arena}\ncache_mem_area=Axi0"
        )]);
        options.accelerator = Some(accelerator.to_string());
        options.system_config = Some(name);
        options.arena_cache_size = size;
        let first = Setup::new(Profile::Vela, &options)?;

        options.config = vec![ConfigFile::new("written.ini", first.ini())];
        options.arena_cache_size = None;
        let second = Setup::new(Profile::Vela, &options)?;

        prop_assert_eq!(first.system_config(), second.system_config());
        prop_assert_eq!(first.memory_mode(), second.memory_mode());
        // All that can still differ is the port width, which hangs on the name.
        for difference in second.resolution().differences() {
            let Difference::Speed { front_end, core, .. } = difference else { panic!("{difference}") };
            let ratio = (front_end / core).max(core / front_end);
            prop_assert!((ratio - 2.0).abs() < 0.01, "{difference}");
        }
    }

    #[test]
    fn any_text_gets_a_verdict_with_true_positions(
        edits in proptest::collection::vec((any::<Index>(), SPLINTERS), 1..4),
        cut in any::<Index>(),
    ) {
        let mut text = clean();
        for (at, splinter) in edits {
            text.insert_str(text.floor_char_boundary(at.index(text.len())), &splinter);
        }
        let (first, second) = text.split_at(text.floor_char_boundary(cut.index(text.len())));
        for options in [options(&[&text]), options(&[first, second])] {
            let resolution = resolve(&options)?;
            let rejection = resolution.accepted().err().and_then(|error| error.span());
            let warnings = resolution.misreadings().iter().flat_map(|found| &found.span);
            for span in warnings.chain(rejection) {
                let file = options.config.iter().find(|file| file.path() == span.path).unwrap();
                let text = str::from_utf8(file.bytes().unwrap())?;
                prop_assert!(text.get(span.range.clone()).is_some());
                prop_assert_eq!(text[..span.range.start].split('\n').count(), span.line);
            }
        }
    }
}
