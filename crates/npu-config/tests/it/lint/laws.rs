//! The rules against the models of Vela's two readers, on any text.

use itertools::iproduct;
use npu_config::{Accelerator, Code, ConfigFile, ErrorKind, Finding, Severity, resolve};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{cases, linter, places, text};
use crate::board::{clean, options};
use crate::laws::SPLINTERS;

/// Lines that go wrong in some places and not in others.
const LINES: &[&str] = &[
    "[DEFAULT]",
    "[System_Config.Ethos_U55_Kid]",
    "[System_Config.Ethos_U55_Board]",
    "[Memory_Mode.Kid]",
    "[Memory_Mode.Mode]",
    "[Notes]",
    "inherit=System_Config.Ethos_U55_Board",
    "inherit=System_Config.Ethos_U55_Kid",
    "inherit=Memory_Mode.Mode",
    "inherit=Memory_Mode.Kid",
    "Sram_read_latency=7",
    "Sram_write_latency=%(Sram_read_latency)s",
    "Sram_ports_used=2",
    "axi1_port=Dram",
    "const_mem_area=Axi0",
    "arena_cache_size=4096",
    " 32",
    "\u{a0}",
    "; remark",
];

/// The text of one or two files, from a sound or a spoilt board.
fn files() -> impl Strategy<Value = Vec<ConfigFile>> {
    let spoilt = cases::repairable().into_iter();
    let starts = spoilt.map(|case| text(&case.options.config[0]).to_owned());
    let start = prop_oneof![Just(clean()), select(Vec::from_iter(starts))];
    let lines = proptest::collection::vec((any::<Index>(), select(LINES)), 0..4);
    let splinters = proptest::collection::vec((any::<Index>(), SPLINTERS), 0..2);
    let cut = proptest::option::weighted(0.3, any::<Index>());
    (start, lines, splinters, cut).prop_map(|(mut text, lines, splinters, cut)| {
        let line_start = |text: &str, at: Index| {
            let ends = Vec::from_iter(text.match_indices('\n').map(|(end, _)| end + 1));
            *at.get(&[&[0][..], &ends].concat())
        };
        for (at, line) in lines {
            text.insert_str(line_start(&text, at), &format!("{line}\n"));
        }
        for (at, splinter) in splinters {
            text.insert_str(text.floor_char_boundary(at.index(text.len())), &splinter);
        }
        let headers = Vec::from_iter(text.match_indices('[').map(|(at, _)| at));
        match cut.filter(|_| !headers.is_empty()) {
            Some(cut) => options(&<[_; 2]>::from(text.split_at(*cut.get(&headers)))).config,
            None => options(&[&text]).config,
        }
    })
}

/// Without an error among the findings, Vela's readers agree on each pair of sections that the
/// front end passes.
fn check_agreement(files: &[ConfigFile], findings: &[Finding]) -> Result<(), TestCaseError> {
    let is_grave = |it: &Finding| it.severity == Severity::Error || it.code == Code::MissingKey;
    if findings.iter().any(is_grave) {
        return Ok(());
    }
    let shown = Vec::from_iter(files.iter().map(text));
    let is_base = |name: &str| shown.concat().contains(&format!(".{name}\n"));
    for (system, mode) in iproduct!(["Ethos_U55_Board", "Ethos_U55_Kid"], ["Mode", "Kid"]) {
        let mut options = options(&[]);
        options.config = files.to_vec();
        options.system_config = Some(system.into());
        options.memory_mode = Some(mode.into());
        let resolution = resolve(&options)?;
        // A section that is only there to be inherited from need not be complete.
        let may_lack_keys = is_base(system) || is_base(mode);
        match resolution.accepted().map_err(|error| error.kind()) {
            Err(ErrorKind::UnknownName { what, .. }) if !what.contains("full name") => {}
            Err(ErrorKind::Placement { .. }) => {}
            Err(ErrorKind::NotConfigured { cause: None, .. } | ErrorKind::Value { .. })
                if may_lack_keys && resolution.front_end().is_some() => {}
            Err(error) => prop_assert!(false, "{system} {mode}: {error} in {shown:?}"),
            Ok(_) => {
                prop_assert_eq!(resolution.misreadings(), [], "{:?}", shown);
                prop_assert_eq!(resolution.differences(), [], "{:?}", shown);
            }
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn what_passes_is_read_alike_before_and_after_repair(files in files(), offered: bool) {
        let linter = linter(Some(Accelerator::U55_128), if offered { Code::ALL } else { &[] });
        let Ok(fixed) = linter.fix(&files) else { return Ok(()) };
        let findings = linter.check(&files)?;
        check_agreement(&files, &findings)?;
        check_agreement(&fixed.files, &fixed.remaining)?;

        let shown = Vec::from_iter(files.iter().map(text));
        prop_assert_eq!(places(&linter.fix(&fixed.files)?.repaired), [], "{:?}", shown);
        for found in findings.iter().chain(&fixed.repaired) {
            let file = files.iter().find(|file| file.path() == found.span.path).unwrap();
            prop_assert!(text(file).get(found.span.range.clone()).is_some(), "{:?}", shown);
        }
        let remarks = |files: &[ConfigFile]| {
            files.iter().map(|file| text(file).matches("remark").count()).sum::<usize>()
        };
        prop_assert!(remarks(&fixed.files) >= remarks(&files), "{:?}", shown);
    }
}
