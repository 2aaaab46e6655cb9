//! Odd files, and what Vela 5.2.0 makes of each. `vela::odd_files` holds the table to the real Vela.

use npu_config::{Cause, ConfigFile, Options, Verdict, resolve};

use crate::board::{MODE, SYSTEM, chain, clean, edited, extended, options, renamed};

#[derive(Debug)]
enum Expected {
    /// Accepted, with these differences between the readers: subject, front end, core.
    Reads(&'static [(&'static str, &'static str, &'static str)]),
    /// Rejected by the front end, for this line.
    FrontEnd(usize),
    /// Rejected later, for this line.
    Core(usize),
}
use Expected::{Core, FrontEnd, Reads};

const ALIKE: Expected = Reads(&[]);

pub(crate) struct Case {
    pub(crate) name: &'static str,
    pub(crate) options: Options,
    expected: Expected,
    causes: &'static [Cause],
}

#[rustfmt::skip]
pub(crate) fn cases() -> Vec<Case> {
    use Cause::*;

    let case = |name, options, expected, causes| Case { name, options, expected, causes };
    let child = |keys: &str| {
        let parent = SYSTEM.replace("Ethos_U55_Board", "Parent");
        options(&[&format!("{parent}{MODE}[System_Config.Ethos_U55_Board]\n{keys}\n")])
    };
    let after = |lines: &str| options(&[&format!("{}{lines}\n", clean())]);
    let mut after_standard = options(&["[System_Config.Ethos_U55_Board]\ninherit=System_Config.Ethos_U65_Embedded\n", MODE]);
    after_standard.config.insert(0, ConfigFile::standard());

    vec![
        case("clean", options(&[&clean()]), ALIKE, &[]),

        // Lines
        case("CRLF", options(&[&clean().replace('\n', "\r\n")]), ALIKE, &[]),
        case("CR alone", options(&[&clean().replace('\n', "\r")]), Core(1), &[CarriageReturn]),
        case("two CRs after a memory", edited("=Sram", "=Sram\r\r"), ALIKE, &[]),
        case("all indented", options(&[&clean().replace('\n', "\n  ")]), ALIKE, &[]),
        case("one key indented", edited("Sram_burst", " Sram_burst"), FrontEnd(5), &[]),
        case("byte-order mark", edited("[", "\u{feff}["), FrontEnd(1), &[]),
        case("no-break space", edited("0.75", "\u{a0}0.75"), Reads(&[("Sram.bytes_per_cycle", "6", "0.0001")]), &[]),
        case("comment after a header", edited("Board]", "Board] ; fine"), ALIKE, &[]),
        case("hash after a header", edited("Mode]", "Mode] # not fine"), Core(13), &[Stop]),
        case("word after a header", edited("Mode]", "Mode] shared"), Core(13), &[MalformedLine]),
        case("hash between keys", edited("axi0", "# ports\naxi0"), Core(3), &[Stop]),
        case("key that starts with a digit", extended("2nd=1"), Core(13), &[Stop]),
        case("dotted key", edited("axi0", "board.rev=2\naxi0"), ALIKE, &[]),
        case("one colon", edited("latency=90", "latency: 90"), Reads(&[("OffChipFlash.read_latency", "90", "1"), ("OffChipFlash.write_latency", "5", "1")]), &[MalformedLine]),
        case("two colons, then a header", extended("a: 1\nb: 2"), ALIKE, &[]),
        case("two colons, then a key", extended("a: 1\nb: 2\nc=3"), Core(15), &[Stop]),
        case("one colon in another section", extended("[Notes]\na: 1\nc=3"), Core(15), &[Stop]),
        case("NUL in a header", extended("[a\0]"), Core(14), &[]),
        case("key twice, in two cases", extended("CORE_CLOCK=1"), FrontEnd(13), &[]),
        case("key in a value", edited("Sram_read_latency=12", "note=\n  Sram_read_latency=12"), Reads(&[("Sram.read_latency", "0", "12")]), &[Continuation]),
        case("lower-case key", edited("Sram_burst", "sram_burst"), Reads(&[("Sram.burst_length", "16", "64")]), &[KeyCase]),

        // Numbers
        case("scale on the next line", edited("=0.75", "=\n  0.75"), ALIKE, &[]),
        case("integer on the next line", edited("=16", "=\n  16"), Core(7), &[Stop]),
        case("grouped digits", edited("=256", "=2_56"), Reads(&[("OffChipFlash.burst_length", "256", "2")]), &[]),
        case("full-width digits", edited("=90", "=９０"), Reads(&[("OffChipFlash.read_latency", "90", "0")]), &[]),
        case("past 32 bits", edited("=90", "=2147483648"), Reads(&[("OffChipFlash.read_latency", "2147483648", "0")]), &[]),
        case("past 64 bits", edited("=90", "=9223372036854775808"), FrontEnd(11), &[]),
        case("a third", edited("0.25", "0.33333333333"), ALIKE, &[]),
        case("clock of zero", edited("300e6", "0"), Core(2), &[]),
        case("infinite clock", edited("300e6", "inf"), Core(2), &[]),

        // Substitution and inheritance
        case("substitution", edited("=10", "=%(SRAM_read_latency)s"), Reads(&[("Sram.write_latency", "12", "0")]), &[]),
        case("substitution of itself", edited("=10", "=%(Sram_write_latency)s"), FrontEnd(8), &[]),
        case("percent in an unread key", extended("note=100%"), ALIKE, &[]),
        case("child", child("inherit=System_Config.Parent\nSram_burst_length=32"), ALIKE, &[]),
        case("late inherit", child("Sram_burst_length=32\ninherit=System_Config.Parent"), Reads(&[("Sram.burst_length", "32", "16")]), &[LateInherit]),
        case("default beats parent", child("inherit=System_Config.Parent\n[DEFAULT]\nSram_burst_length=32"), Reads(&[("Sram.burst_length", "32", "16")]), &[DefaultSection]),
        case("parent comes later", options(&[&edited_mode("inherit=Memory_Mode.Late\n[Memory_Mode.Late]")]), Core(14), &[UnseenParent]),
        case("inherit from DEFAULT", extended("inherit=DEFAULT\n[DEFAULT]\na=1"), FrontEnd(13), &[]),
        case("longest chain", chain(988), ALIKE, &[]),
        case("chain too long", chain(989), FrontEnd(18), &[]),

        // Several files
        case("two files", options(&[SYSTEM, MODE]), ALIKE, &[]),
        case("no final newline", options(&[SYSTEM.trim_end(), MODE]), Core(12), &[JoinedFiles]),
        case("restated in part", options(&[&clean(), "[Memory_Mode.Mode]\narena_cache_size=9\n"]), Core(1), &[Replacement]),
        case("after the standard file", after_standard, ALIKE, &[]),

        // Names, and the core's own sections
        case("name without the family", renamed("Board"), Reads(&[("Sram.bytes_per_cycle", "6", "12"), ("OffChipFlash.bytes_per_cycle", "2", "4")]), &[PortWidth]),
        case("name with punctuation", renamed("Ethos_U55 \"é\" $(a);#%="), ALIKE, &[]),
        case("name with a slash", renamed("Ethos_U55/Board"), Core(1), &[]),
        case("name with a backslash", renamed("Ethos_U55\\Board"), Core(1), &[]),
        case("other size", after("[architecture]\nmacs=32"), Reads(&[("accelerator", "ethos-u55-128", "ethos-u55-32")]), &[Architecture]),
        case("other family's size", after("[architecture]\nmacs=512"), Core(17), &[]),
        case("own placement", after("[system]\nconst=Sram"), Reads(&[("const", "OffChipFlash", "Sram")]), &[]),
        case("memory described twice", after("[memory.Sram]\nname=Sram"), Core(17), &[]),
        case("memory without a name", extended("_clock_scale=1"), Core(13), &[]),
    ]
}

/// The clean file with `lines` straight after its memory mode's header.
fn edited_mode(lines: &str) -> String {
    clean().replace("Mode]", &format!("Mode]\n{lines}"))
}

#[test]
fn each_odd_file_is_read_as_vela_reads_it() {
    for case in cases() {
        let name = case.name;
        let resolution = resolve(&case.options).unwrap();
        let line = resolution
            .accepted()
            .err()
            .map(|error| error.span().unwrap().line);
        let (verdict, expected_line, differences) = match case.expected {
            Reads(differences) => (Verdict::Accepted, None, differences),
            FrontEnd(line) => (Verdict::RejectedByFrontEnd, Some(line), &[][..]),
            Core(line) => (Verdict::RejectedByCore, Some(line), &[][..]),
        };
        assert_eq!(
            (resolution.verdict(), line),
            (verdict, expected_line),
            "{name}"
        );

        let found = resolution
            .differences()
            .into_iter()
            .map(|found| found.to_string());
        let expected = differences.iter().map(|(subject, front_end, core)| {
            format!("{subject} is reported as {front_end} but compiled as {core}")
        });
        assert_eq!(Vec::from_iter(found), Vec::from_iter(expected), "{name}");

        let causes = resolution.misreadings().iter().map(|found| found.cause);
        assert_eq!(Vec::from_iter(causes), case.causes, "{name}");
    }
}

#[test]
fn a_misreading_points_into_its_own_file() {
    let second = SYSTEM.replace("OffChipFlash_read_latency=", "OffChipFlash_read_latency:");
    let resolution = resolve(&options(&[MODE, &second])).unwrap();
    let [misreading] = resolution.misreadings() else {
        panic!("{resolution:?}");
    };
    let span = misreading.span.clone().unwrap();
    assert_eq!((span.path.as_str(), span.line), ("2.ini", 11));
    assert_eq!(&second[span.range], "OffChipFlash_read_latency:90");
    assert_eq!(
        misreading.dropped,
        ["OffChipFlash_read_latency", "OffChipFlash_write_latency"]
    );
}
