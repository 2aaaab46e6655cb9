//! The names of files and sections stay text in all that the tool prints.

use std::fs;

use test_support::Run;

use crate::{samples, tool};

const FILE: &str = "a\u{1b}[2J\n::error::b";
const SECTION: &str = "::error::b\u{1b}c2J";

#[test]
fn no_command_prints_an_escape_or_a_line_end_from_a_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = |ending: &str| folder.path().join(format!("{FILE}{ending}"));
    fs::copy(samples().join("classifier.tflite"), path(".tflite")).unwrap();
    fs::write(path(".txt"), "{ nothing that a command reads").unwrap();
    let ini = include_str!("../../samples/npu-config/board.ini");
    fs::write(path(".ini"), ini.replace(".Board", &format!(".{SECTION}"))).unwrap();
    for line in [
        "model @.txt",
        "model @.tflite --config @.ini --system-config % --memory-mode Shared_Sram",
        "model @.tflite --schedule @.txt",
        "model @.tflite --svg @/none.svg",
        "estimate --target ipu2 @.txt",
        "compare @ --pass fwd",
        "compare @.txt --pass fwd",
        "trace @.txt",
    ] {
        let words = line
            .split(' ')
            .map(|it| it.replace('@', FILE).replace('%', SECTION));
        let run = Run::from(tool(folder.path(), "").args(words).output().unwrap());
        let all = run.stdout + &run.stderr;
        assert!(all.contains("::error::b"), "{line}: {all}");
        for text in all.split('\n') {
            let is_split = text.contains("::error::b") && !text.contains("2J");
            let is_active = text.starts_with("::") || text.contains(char::is_control);
            assert!(!is_split && !is_active, "{line}: {all}");
        }
    }
}
