//! The clean board, spoilt in ways that a repair can undo.

use npu_config::{Code, Options};

use crate::board::{MODE, SYSTEM, clean, edited, extended, options};

/// Files that say what the clean board's says, with the codes and lines of their findings.
pub(crate) struct Case {
    pub(crate) options: Options,
    pub(crate) findings: Vec<(Code, usize)>,
}

const HEADER: &str = "[System_Config.Ethos_U55_Board]\n";
const SCALE: &str = "Sram_clock_scale=0.75\n";

pub(crate) fn repairable() -> Vec<Case> {
    let case = |options, findings: &[_]| Case {
        options,
        findings: findings.to_vec(),
    };
    let line = |from, to, code, line| case(edited(from, to), &[(code, line)]);
    let whole = |text: String, findings: &[_]| case(options(&[&text]), findings);
    let base = SYSTEM.replace("Board", "Base").replace("=0.75", "=0.1");
    let inherit = "inherit=System_Config.Ethos_U55_Base\n";
    let unscaled = clean().replace(SCALE, "");
    use Code::*;
    vec![
        whole(clean().replace('\n', "\r"), &[(LineEnd, 1)]),
        case(options(&[SYSTEM.trim_end(), MODE]), &[(LineEnd, 12)]),
        line("[System", "\u{feff}[System", InvisibleCharacter, 1),
        line("=16", "\u{a0}=16", InvisibleCharacter, 6),
        line("axi0", "# Ports\naxi0", CommentMark, 3),
        line("axi0", "// Ports\naxi0", CommentMark, 3),
        line("Sram_burst", "  Sram_burst", Continuation, 6),
        line("[Memory", "\t[Memory", Continuation, 13),
        line("=16", "=\n    16", Continuation, 7),
        line("=16", ": 16", Separator, 6),
        line("=16", " 16", Separator, 6),
        line("[System", "Board timings\n[System", MalformedLine, 1),
        line("=16", "=16 ; bytes", TrailingText, 6),
        line("=Sram", "=Sram # fast", TrailingText, 3),
        line("Board]", "Board] revision B", TrailingText, 1),
        line("Board]", "Board] ; see [1]", TrailingText, 1),
        line("[System_Config.", "[ system_config.", SectionName, 1),
        line("[Memory_Mode", "[MemoryMode", SectionName, 13),
        case(extended("SRAM_burst_length=16"), &[(Repeated, 13)]),
        line("=0.25", "=%(share)s\nshare=0.25", Substitution, 9),
        whole(
            format!("[DEFAULT]\n{SCALE}{unscaled}"),
            &[(DefaultSection, 1)],
        ),
        line("OffChipFlash_read", "offchipflash_read", KeyCase, 11),
        line("const_mem", "Const_Mem", KeyCase, 14),
        line("Flash_clock_scale", "Flash_clk_scale", UnknownKey, 9),
        line("Sram_read_latency", "Sram-read-latency", UnknownKey, 7),
        line("const_mem_area", "const_memory_area", UnknownKey, 14),
        line("axi0", "board-rev=2\naxi0", UnknownKey, 3),
        line("=256", "=2_56", ValueSpelling, 10),
        line("=256", "=0x100", ValueSpelling, 10),
        line("=90", "=+90", ValueSpelling, 11),
        line("=90", "=9e1", ValueSpelling, 11),
        line("=0.25", "=0.2_5", ValueSpelling, 9),
        line("=Sram", "=\"SRAM\"", ValueSpelling, 3),
        line("=Axi1", "=axi1", ValueSpelling, 14),
        case(extended("OffChipFlash_ports_used=0"), &[(BadValue, 13)]),
        whole(
            format!("{base}{HEADER}{SCALE}{inherit}{MODE}"),
            &[(LateInherit, 15)],
        ),
        whole(
            format!("{HEADER}{inherit}{SCALE}{base}{MODE}"),
            &[(UnseenParent, 2)],
        ),
        whole(
            format!("{base}{HEADER}inherit=ethos_u55_base\n{SCALE}{MODE}"),
            &[(ValueSpelling, 14)],
        ),
        case(
            options(&[
                &clean().replace("=0.75", "=0.1"),
                &format!("{HEADER}{SCALE}"),
            ]),
            &[(ReplacedSection, 1)],
        ),
        line("axi0_port=Sram\n", "", MissingKey, 1),
        line("cache_mem_area=Axi0\n", "", MissingKey, 13),
        // One fault hides no other, not even on its own line.
        whole(
            format!(
                "\u{feff}# Board\n{}",
                clean().replace("Sram_burst_length=16", " sram_burst_length: 1_6 # b")
            ),
            &[
                (InvisibleCharacter, 1),
                (CommentMark, 1),
                (Continuation, 7),
                (KeyCase, 7),
                (Separator, 7),
                (ValueSpelling, 7),
                (TrailingText, 7),
            ],
        ),
    ]
}
