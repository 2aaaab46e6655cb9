//! Findings and repairs.

pub(crate) mod cases;
mod laws;

use itertools::{Itertools, iproduct};
use npu_config::{
    Accelerator, Code, ConfigFile, Finding, Fix, Fixed, Linter, Options, Profile, Severity, resolve,
};

use crate::board::{MODE, SYSTEM, chain, clean, edited, extended, options, renamed};

pub(crate) fn linter(accelerator: Option<Accelerator>, accepted: &[Code]) -> Linter {
    let mut linter = Linter::default();
    linter.accelerator = accelerator;
    linter.accepted = accepted.to_vec();
    linter
}

fn check(options: &Options) -> Vec<Finding> {
    Linter::default().check(&options.config).unwrap()
}

fn fix(options: &Options, accepted: &[Code]) -> Fixed {
    linter(None, accepted).fix(&options.config).unwrap()
}

fn places(findings: &[Finding]) -> Vec<(Code, usize)> {
    Vec::from_iter(findings.iter().map(|found| (found.code, found.span.line)))
}

fn text(file: &ConfigFile) -> &str {
    str::from_utf8(file.bytes().unwrap()).unwrap()
}

#[test]
fn each_fault_is_found_on_its_line_and_its_repair_gives_the_clean_setup() {
    let clean = resolve(&options(&[&clean()])).unwrap();
    for mut case in cases::repairable() {
        let shown = Vec::from_iter(case.options.config.iter().map(|it| text(it).to_owned()));
        assert_eq!(places(&check(&case.options)), case.findings, "{shown:?}");
        let fixed = fix(&case.options, &[]);
        let repaired = places(&fixed.repaired).into_iter().sorted();
        assert!(repaired.eq(case.findings.into_iter().sorted()), "{shown:?}");
        assert!(
            fixed
                .remaining
                .iter()
                .all(|it| it.severity == Severity::Warning)
        );
        case.options.config = fixed.files;
        assert_eq!(
            resolve(&case.options).unwrap().accepted(),
            clean.accepted(),
            "{shown:?}"
        );
    }
}

#[test]
fn a_clock_in_megahertz_is_repaired_when_that_is_accepted() {
    let fixed = fix(&edited("=300e6", "=300"), &[Code::ClockUnit]);
    assert_eq!(text(&fixed.files[0]), clean());
}

#[test]
fn a_name_is_a_finding_just_when_vela_would_reject_it() {
    for name in ["board.txt", "board.INI", "board.ini.txt", ".ini", "a.b.ini"] {
        let mut options = options(&[]);
        options.config = vec![ConfigFile::new(name, clean())];
        let is_rejected = resolve(&options).unwrap().accepted().is_err();
        assert_eq!(is_rejected, name != "a.b.ini");
        let expected = Vec::from_iter(is_rejected.then_some((Code::FileName, 1)));
        assert_eq!(places(&check(&options)), expected, "{name}");
    }
}

#[test]
fn what_only_the_writer_knows_is_left_alone() {
    use Code::*;
    let kid = |parent| options(&[&format!("{}[Memory_Mode.Kid]\ninherit={parent}\n", clean())]);
    for (options, code, line, how) in [
        (edited("=0.25", "=1/4"), BadValue, 9, Fix::Manual),
        (edited("=0.25", "=0"), BadValue, 9, Fix::Manual),
        (edited("=256", "=1.000"), BadValue, 10, Fix::Manual),
        (edited("=300e6", "=300MHz"), BadValue, 2, Fix::Manual),
        (edited("=300e6", "=300"), ClockUnit, 2, Fix::Offered),
        (edited("=300e6", "=0.3"), ClockUnit, 2, Fix::Manual),
        (edited("=Sram", "=Tcm"), BadValue, 3, Fix::Manual),
        (edited("=0.25", "=25%"), Substitution, 9, Fix::Manual),
        (extended("Sram_burst_length=32"), Repeated, 13, Fix::Manual),
        (options(&[&(clean() + MODE)]), Repeated, 17, Fix::Manual),
        (edited("Board]", "Board"), MalformedLine, 1, Fix::Manual),
        (extended("[]"), MalformedLine, 13, Fix::Manual),
        (extended("fast memory"), MalformedLine, 13, Fix::Offered),
        (extended("arena_cache_size=1"), UnknownKey, 13, Fix::Manual),
        (extended("revision=2"), UnknownKey, 13, Fix::Offered),
        (
            edited("OffChipFlash_clock", "Flash_clock"),
            UnknownKey,
            9,
            Fix::Offered,
        ),
        (renamed("Ethos_U55_a/b"), SectionName, 1, Fix::Manual),
        (kid("Memory_Mode.Other"), UnknownParent, 18, Fix::Manual),
        (kid("Memory_Mode.Kid"), UnknownParent, 18, Fix::Manual),
        (edited("core_clock=300e6\n", ""), MissingKey, 1, Fix::Manual),
        (
            extended("[Memory_Mode.Part]\narena_cache_size=1"),
            MissingKey,
            13,
            Fix::Offered,
        ),
        (
            edited("arena_mem_area=Axi0", "arena_mem_area=Axi1"),
            Placement,
            15,
            Fix::Manual,
        ),
        (
            options(&[&SYSTEM.replace("=Sram", "=Dram")]),
            Placement,
            1,
            Fix::Manual,
        ),
        (renamed("Board"), PortWidth, 1, Fix::Offered),
        (
            extended("[architecture]\nmacs=256"),
            Architecture,
            13,
            Fix::Offered,
        ),
        (
            extended("[system]\nconst=Sram"),
            CoreSection,
            13,
            Fix::Offered,
        ),
        (
            extended("[Notes]\nrevision=2"),
            UnknownSection,
            13,
            Fix::Manual,
        ),
    ] {
        let (findings, shown) = (check(&options), text(&options.config[0]));
        assert_eq!(places(&findings), [(code, line)], "{shown}");
        assert_eq!(findings[0].fix, how, "{shown}");
        assert_eq!(fix(&options, &[]).files, options.config, "{shown}");
        let is_gone = fix(&options, &[code]).remaining.is_empty();
        assert_eq!(is_gone, how == Fix::Offered, "{shown}");
    }
}

#[test]
fn the_keys_below_a_broken_header_stay_in_their_own_section() {
    for header in ["[Memory_Mode.Kid", "Memory_Mode.Kid]", "Memory_Mode.Kid"] {
        let kid = format!("{header}\ninherit=Memory_Mode.Mode\ncache_mem_area=Axi0\n");
        let options = options(&[&(clean() + &kid)]);
        assert_eq!(places(&check(&options)), [(Code::MalformedLine, 17)]);
        assert_eq!(fix(&options, Code::ALL).files, options.config, "{header}");
    }
}

#[test]
fn a_mistyped_key_gets_the_one_that_was_meant() {
    for (right, typed) in [
        ("core_clock", "core_clk"),
        ("axi1_port", "axi_port"),
        ("Sram_read_latency", "Sram_raed_latency"),
        ("OffChipFlash_clock_scale", "Flash_clock_scale"),
        ("OffChipFlash_burst_length", "OffChipFlash_burst_size"),
        ("cache_mem_area", "cache_area"),
        ("arena_cache_size", "arena_size"),
    ] {
        let sized = clean() + "arena_cache_size=4096\n";
        let findings = check(&options(&[&sized.replace(right, typed)]));
        let found = findings.iter().find(|it| it.code == Code::UnknownKey);
        assert!(
            found.unwrap().message.ends_with(&format!("`{right}`?")),
            "{findings:?}"
        );
    }
}

#[test]
fn a_repair_keeps_comments_order_indents_and_line_ends() {
    let spoilt = "\
# Revision B
[Memory_Mode.Base]
  const_mem_area = axi1 ; flash
  arena_mem_area = Axi0

  ; Shared with the arena.
  Cache_Mem_Area = Axi0
[Memory_Mode.Small]
  const_mem_area = Axi0
  inherit = Memory_Mode.Base
  arena_cache_size = 256K
";
    let repaired = "\
; Revision B
[Memory_Mode.Base]
  ; flash
  const_mem_area = Axi1
  arena_mem_area = Axi0

  ; Shared with the arena.
  cache_mem_area = Axi0
[Memory_Mode.Small]
  inherit = Memory_Mode.Base
  const_mem_area = Axi0
  arena_cache_size = 262144
";
    for newline in ["\n", "\r\n"] {
        let fixed = fix(&options(&[&spoilt.replace('\n', newline)]), &[]);
        assert_eq!(text(&fixed.files[0]), repaired.replace('\n', newline));
    }
}

#[test]
fn a_repair_that_changes_a_compiled_value_says_so() {
    let changes = |options: &Options| {
        let changes = fix(options, Code::ALL).changes;
        Vec::from_iter(changes.into_iter().map(|it| (it.key, it.before, it.after)))
    };
    let change = |key: &str, before: &str, after: &str| {
        [(key.into(), Some(before.into()), Some(after.into()))]
    };
    let lower = edited("Sram_read", "sram_read");
    assert_eq!(changes(&lower), change("Sram_read_latency", "1", "12"));
    assert_eq!(changes(&renamed("Board")), change("port_bytes", "16", "8"));
    let size = options(&[&(clean() + "arena_cashe_size=4096\n")]);
    let limit = ("arena_cache_size".into(), None, Some("4096".into()));
    assert_eq!(changes(&size), [limit]);

    // The core's own default is written, so the schedule stays.
    let unsaid = edited("Sram_burst_length=16\n", "");
    assert_eq!(changes(&unsaid), []);
    assert!(text(&fix(&unsaid, &[]).files[0]).contains("Sram_burst_length=64\n"));
}

#[test]
fn renaming_a_section_renames_it_for_its_children() {
    let kid = "[System_Config.Ethos_U55_Kid]\ninherit=System_Config.Board\n";
    let parent = clean().replace("Ethos_U55_Board", "Board");
    let fixed = fix(&options(&[&parent, kid]), &[Code::PortWidth]);
    assert_eq!(fixed.remaining, []);
    assert_eq!(text(&fixed.files[0]), clean());
    assert_eq!(
        text(&fixed.files[1]),
        kid.replace(".Board", ".Ethos_U55_Board")
    );
}

#[test]
fn the_family_is_the_one_asked_for_or_else_the_one_that_the_section_suggests() {
    use Accelerator::{U55_128, U65_256, U85_256};
    use Code::{MissingU85Key, PortWidth};
    use Severity::{Error, Warning};
    let u85 = [(MissingU85Key, Warning); 2];
    let two_ports = clean().replace("Ethos_U55_Board]", "Board]\nSram_ports_used=2");
    for (options, accelerator, expected) in [
        (renamed("Board"), None, &[(PortWidth, Warning)][..]),
        (renamed("Board"), Some(U55_128), &[(PortWidth, Error)]),
        (renamed("Board"), Some(U65_256), &[]),
        (renamed("Board"), Some(U85_256), &u85),
        (renamed("Soc_u55"), None, &[(PortWidth, Error)]),
        (renamed("Soc_U85"), None, &u85),
        (options(&[&two_ports]), None, &u85),
        (
            renamed("Ethos_U55_Board"),
            Some(U65_256),
            &[(PortWidth, Error)],
        ),
    ] {
        let findings = linter(accelerator, &[]).check(&options.config).unwrap();
        let found = Vec::from_iter(findings.iter().map(|it| (it.code, it.severity)));
        assert_eq!(
            found, expected,
            "{accelerator:?} {:?}",
            options.system_config
        );
    }
}

#[test]
fn sound_files_get_no_finding() {
    let arms = [Profile::Vela, Profile::Kit, Profile::Mlia].map(|it| it.catalog().ini());
    let asked = [None, Some(Accelerator::U55_64), Some(Accelerator::U85_512)];
    for (file, accelerator) in iproduct!(arms, asked) {
        let findings = linter(accelerator, &[]).check(&options(&[&file]).config);
        assert_eq!(findings.unwrap(), []);
    }
    let base = "[System_Config.Common]\ncore_clock=1e9\n";
    for file in [
        clean().replace('\n', " \r\n").replace('=', "\t= "),
        clean().replace('\n', "\n  ").replace("  [", "["),
        clean().replace("]\n", "] ; a remark\n").trim_end().into(),
        base.to_owned() + &clean().replace("core_clock=300e6", "inherit=System_Config.Common"),
        SYSTEM.into(),
        MODE.into(),
    ] {
        assert_eq!(check(&options(&[&file])), [], "{file}");
    }
}

#[test]
fn a_built_in_file_is_read_but_never_blamed_or_edited() {
    let replacement = "[Memory_Mode.Dedicated_Sram]\nconst_mem_area=Axi1\n";
    let mut options = options(&[replacement]);
    options.config.insert(0, ConfigFile::standard());
    let fixed = fix(&options, Code::ALL);
    assert_eq!(places(&fixed.repaired), [(Code::ReplacedSection, 1)]);
    assert_eq!(fixed.files[0], ConfigFile::standard());
    // Arm's three sized modes inherit from the section that this one replaces.
    assert_eq!(places(&fixed.remaining), [(Code::UnseenParent, 1); 3]);
}

#[test]
fn files_past_a_limit_or_with_nothing_to_check_are_refused() {
    let error = |options: Options| Linter::default().check(&options.config).unwrap_err();
    let padded = |lines: usize| options(&[&clean(), &"\n".repeat(lines - 16)]);
    assert_eq!(check(&padded(5000)), []);
    assert!(
        error(padded(5001))
            .to_string()
            .contains("at most 5000 lines")
    );
    assert!(Linter::default().check(&chain(255).config).is_ok());
    assert!(
        error(chain(256))
            .to_string()
            .contains("at most 256 sections")
    );
    assert!(
        error(options(&["; empty\n"]))
            .to_string()
            .contains("expected a System_Config")
    );
}
