//! A small, clean .ini for tests to spoil.

use npu_config::{ConfigFile, Options};

pub(crate) const SYSTEM: &str = "\
[System_Config.Ethos_U55_Board]
core_clock=300e6
axi0_port=Sram
axi1_port=OffChipFlash
Sram_clock_scale=0.75
Sram_burst_length=16
Sram_read_latency=12
Sram_write_latency=10
OffChipFlash_clock_scale=0.25
OffChipFlash_burst_length=256
OffChipFlash_read_latency=90
OffChipFlash_write_latency=5
";

pub(crate) const MODE: &str = "\
[Memory_Mode.Mode]
const_mem_area=Axi1
arena_mem_area=Axi0
cache_mem_area=Axi0
";

pub(crate) fn clean() -> String {
    [SYSTEM, MODE].concat()
}

/// The clean file with its first `from` changed.
pub(crate) fn edited(from: &str, to: &str) -> Options {
    assert!(clean().contains(from), "{from}");
    options(&[&clean().replacen(from, to, 1)])
}

/// The clean file with lines added to the end of its system config.
pub(crate) fn extended(lines: &str) -> Options {
    options(&[&format!("{SYSTEM}{lines}\n{MODE}")])
}

/// Selects the board's sections for a U55-128, from files called `1.ini`, `2.ini` and so on.
pub(crate) fn options(files: &[&str]) -> Options {
    let file = |(number, text): (u32, &&str)| ConfigFile::new(format!("{number}.ini"), *text);
    let mut options = for_accelerator("ethos-u55-128");
    options.config = (1..).zip(files).map(file).collect();
    options.system_config = Some("Ethos_U55_Board".into());
    options.memory_mode = Some("Mode".into());
    options
}

/// The clean file, with its system config under another name.
pub(crate) fn renamed(name: &str) -> Options {
    let mut options = edited("Ethos_U55_Board", name);
    options.system_config = Some(name.into());
    options
}

/// The board's system config at the end of a chain of `sections` sections.
pub(crate) fn chain(sections: usize) -> Options {
    let mut text = clean().replace("Ethos_U55_Board", "1");
    for number in 2..=sections {
        text += &format!(
            "[System_Config.{number}]\ninherit=System_Config.{}\n",
            number - 1
        );
    }
    options(&[&text.replace(&format!(".{sections}]"), ".Ethos_U55_Board]")])
}

pub(crate) fn for_accelerator(name: impl ToString) -> Options {
    let mut options = Options::default();
    options.accelerator = Some(name.to_string());
    options
}
