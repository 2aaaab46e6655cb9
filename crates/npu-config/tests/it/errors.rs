//! Rejections: the order of Vela's checks, its rules for paths and sizes, and our limits.

use npu_config::{ConfigFile, ErrorKind, Layout, Memory, Options, SizeOrigin, resolve};

use crate::board::{MODE, SYSTEM, clean, edited, extended, for_accelerator, options};

fn message(options: &Options) -> String {
    let error = resolve(options).unwrap().accepted().unwrap_err().clone();
    match error.span() {
        Some(span) => format!("{}:{}: {error}", span.path, span.line),
        None => error.to_string(),
    }
}

fn at_path(path: &str) -> Options {
    let mut options = options(&[]);
    let read = |_: &str| Ok::<_, ()>((!path.contains("absent")).then(|| clean().into()));
    options.config = vec![ConfigFile::load(path, read).unwrap()];
    options
}

#[test]
fn messages_name_the_file_the_line_and_what_was_expected() {
    let mut latin = options(&[]);
    latin.config = vec![ConfigFile::new("1.ini", *b"; a\n; caf\xe9\n")];
    let mut unnamed = options(&[&clean()]);
    unnamed.memory_mode = Some("internal-default".into());
    let messages = [
        edited("[", "\u{feff}["),
        edited("[", "Board settings\n["),
        edited("=16", ""),
        edited("=16", "=16 ; bytes"),
        edited("Sram_burst", "  Sram_burst"),
        edited("=Sram", "=SRAM"),
        edited("=Axi1", "=Axi0x"),
        edited("arena_mem_area=Axi0", "arena_mem_area=Axi1"),
        edited("cache_mem_area=Axi0", ""),
        edited("axi0", "# ports\naxi0"),
        edited("Mode.Mode", "Mode.Mood"),
        edited("=16", "=50%"),
        extended("Sram_burst_length=8"),
        extended("inherit=System_Config.Ethos_U55_Board"),
        extended("inherit=Mode"),
        options(&[&(clean() + "arena_cache_size=4294967297")]),
        options(&[""]),
        latin,
        unnamed,
        at_path("board.cfg"),
        at_path("absent.ini"),
        at_path("cfg/board.ini"),
        for_accelerator("H128"),
        for_accelerator("ethos-u65-128"),
    ];
    insta::assert_snapshot!(messages.map(|options| message(&options)).join("\n"));
}

#[test]
fn a_path_of_two_parts_leads_into_the_installation() {
    let accepted = |path| resolve(&at_path(path)).unwrap().accepted().is_ok();
    for path in [
        "a.ini",
        "./a/b.ini",
        "../b.ini",
        "/a/b.ini",
        "a/b/c.ini",
        "~/b.ini",
        "a/../b.ini",
    ] {
        assert!(accepted(path), "{path}");
    }
    for path in [
        "a/b.ini",
        "a//b.ini",
        "a/./b.ini",
        "a/b/../c.ini",
        ".ini",
        "a.INI",
    ] {
        assert!(!accepted(path), "{path}");
    }
    assert_eq!(at_path("Arm/./vela.ini").config, [ConfigFile::standard()]);
    assert_ne!(
        at_path("./Arm/vela.ini").config[0].bytes(),
        ConfigFile::standard().bytes()
    );
}

#[test]
fn the_command_line_beats_the_file_which_beats_the_address_space() {
    let size = |in_file: &str, given| {
        let mut options = options(&[&(clean() + in_file)]);
        options.arena_cache_size = given;
        let resolution = resolve(&options).unwrap();
        let read = resolution.front_end()?;
        Some((read.arena_cache_size, read.arena_cache_size_from))
    };
    assert_eq!(size("", None), Some((1 << 32, SizeOrigin::Default)));
    assert_eq!(
        size("arena_cache_size=0", None),
        Some((0, SizeOrigin::File))
    );
    assert_eq!(
        size("arena_cache_size=-1", Some(7)),
        Some((7, SizeOrigin::CommandLine))
    );
    assert_eq!(size("arena_cache_size=1M", Some(7)), None);
    assert_eq!(size("", Some(-1)), None);
}

#[test]
fn constants_in_sram_are_reported_as_flash() {
    let resolution = resolve(&options(&[SYSTEM, &MODE.replace("Axi1", "Axi0")])).unwrap();
    let (front_end, core) = resolution.accepted().unwrap();
    assert_eq!(front_end.layout, Layout::SramOnly);
    assert_eq!(front_end.ports, [Memory::Sram, Memory::OnChipFlash]);
    assert_eq!(front_end.memory(Memory::OnChipFlash).burst_length, 16);
    assert_eq!(core.areas.constants.memory, Memory::Sram);
    assert_eq!(resolution.differences(), []);
}

#[test]
fn substitutions_that_explode_are_refused() {
    let mut text = SYSTEM.replace("300e6", "%(k8)s") + "k0=\n";
    for level in 1..=8 {
        text += &format!("k{level}={}\n", format!("%(k{})s", level - 1).repeat(100));
    }
    let error = resolve(&options(&[&text, MODE])).unwrap_err();
    assert_eq!(error.kind(), &ErrorKind::TooLarge(4096));
}

#[test]
fn a_u65s_architecture_is_blamed_for_its_cores() {
    for (cores, found) in [("", "no cores"), ("cores=3", "cores=3")] {
        let mut options = extended(&format!("[architecture]\nmacs=256\n{cores}"));
        options.accelerator = Some("ethos-u65-256".into());
        let message = message(&options);
        assert!(
            message.ends_with(&format!("found `macs=256 with {found}`")),
            "{message}"
        );
    }
}
