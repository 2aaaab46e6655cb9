//! Users' text stays text.

use std::process::Command;

use plain_text::{excerpt, inert, markup, printable, shell_word, table};
use proptest::prelude::*;

const HOSTILE: &str = r#"([a é'"\\$`*:#\[\n\r\t\x1b\u{9b}\u{202e}]|::|vso){0,12}"#;

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn a_report_holds_no_command_however_it_is_cut(start in HOSTILE, end in HOSTILE) {
        let shown = inert(format_args!("{start}{end}")).to_string();
        for line in shown.lines() {
            prop_assert!(!line.trim_start().starts_with("::"), "{:?}", line);
            prop_assert!(!line.contains("##[") && !line.contains("##vso["), "{:?}", line);
            prop_assert!(!line.contains(|c: char| c.is_control() && c != '\t'), "{:?}", line);
        }
    }

    #[test]
    fn bash_reads_quoted_words_back(words in prop::collection::vec(HOSTILE, 1..6)) {
        let quoted = Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" ");
        prop_assert!(!quoted.contains(char::is_control));
        let script = format!(r"printf '%s\0' {quoted}");
        let output = Command::new("bash").args(["-c", &script]).output()?;
        prop_assert_eq!(String::from_utf8(output.stdout)?, words.join("\0") + "\0");
    }
}

#[test]
fn ordinary_text_is_unchanged() {
    let report = "ttnn::add\t12 µs\r\n\n### 卷积\nno line end";
    assert_eq!(inert(report).to_string(), report);
    assert_eq!(
        shell_word("--arena-cache-size=384"),
        "--arena-cache-size=384"
    );
}

#[test]
fn a_name_stays_on_its_line() {
    assert_eq!(format!("{:<6}|", printable("a\nb")), r"a\nb  |");
    assert_eq!(
        markup("\x1b<'\"&").to_string(),
        r"\u{1b}&lt;&#39;&quot;&amp;"
    );
    assert_eq!(excerpt("é".repeat(61)), format!("`{}...`", "é".repeat(60)));
    assert_eq!(excerpt("1\u{a0}000 s\n"), r"`1\u{a0}000 s\n`");
    assert_eq!(excerpt(""), "nothing");
}

#[test]
fn columns_are_as_wide_as_a_terminal_shows_them() {
    let rows = [["卷积", "1", ""], ["a\nb", "200", "x"]];
    assert_eq!(
        table(&[], &[1], rows).to_string(),
        "卷积    1\na\\nb  200  x\n"
    );
}

#[test]
fn one_huge_cell_does_not_widen_every_row() {
    let huge = "x".repeat(100_000);
    let text = table(&["name", "n"], &[], [[&*huge, "1"], ["a", "2"]]).to_string();
    assert!(text.contains(&huge) && text.len() < huge.len() + 500);
}
