//! Exit codes and messages for what is wrong.

use std::fs;

use crate::{Run, run, run_in};

const BOARD: &str = include_str!("../../samples/npu-config/board.ini");

fn with_file(bytes: impl AsRef<[u8]>, command: &str) -> std::io::Result<Run> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("a.ini"), bytes)?;
    let setup = "--config a.ini --system-config Board --memory-mode Shared_Sram";
    Ok(run_in(
        folder.path(),
        &format!("{command} --accelerator-config ethos-u65-256 {setup}"),
    ))
}

#[test]
fn a_rejection_is_an_answer_for_resolve_and_an_error_for_emit() -> std::io::Result<()> {
    let text = BOARD.replace("; A made-up", "# A made-up");
    let resolve = with_file(&text, "resolve --format json")?;
    assert_eq!(resolve.code, 1);
    assert_eq!(resolve.json()["verdict"], "rejected_by_core");
    assert_eq!(resolve.json()["error"]["line"], 1);
    insta::assert_snapshot!(resolve.stderr);

    let emit = with_file(&text, "emit cmake")?;
    assert_eq!((emit.code, emit.stdout.as_str()), (2, ""));
    assert_eq!(emit.stderr, resolve.stderr);
    Ok(())
}

#[test]
fn other_encodings_are_named_as_the_cause() -> std::io::Result<()> {
    let marked = format!("\u{feff}{BOARD}");
    let utf16 = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
    for (bytes, cause) in [
        (marked.as_bytes(), "byte-order mark"),
        (&utf16, "expected UTF-8"),
    ] {
        let run = with_file(bytes, "resolve")?;
        assert_eq!(run.code, 1);
        assert!(
            run.stderr.starts_with("error: a.ini:1:1: "),
            "{}",
            run.stderr
        );
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
    Ok(())
}

#[test]
fn a_wrong_name_gets_the_nearest_right_ones() {
    for (line, code, nearest) in [
        ("show ethos-u55-182", 2, "ethos-u55-128"),
        ("emit zephyr --accelerator-config Z2084", 2, "Z2048"),
        ("emit vela --profile kti", 2, "kit"),
        ("emit vela --memory-mode shared_sram", 2, "Shared_Sram"),
        (
            "resolve --system-config Ethos_U55_High_End",
            1,
            "Ethos_U55_High_End_Embedded",
        ),
    ] {
        let run = run(line);
        assert_eq!(run.code, code, "{line}");
        assert!(run.stderr.contains(nearest), "{line}: {}", run.stderr);
    }
}

#[test]
fn a_missing_section_says_whose_sections_were_searched() {
    for (profile, searched) in [("vela", "Arm/vela.ini"), ("kit", "the kit profile")] {
        let run = run(&format!(
            "emit cmake --profile {profile} --memory-mode Mine"
        ));
        let expected = format!("expected a memory mode in {searched}, found `Mine`");
        assert!(run.stderr.contains(&expected), "{}", run.stderr);
    }
}

#[test]
fn a_default_that_the_file_lacks_is_not_blamed_on_the_user() {
    let error = run("emit vela --config board.ini").exited_with(2).stderr;
    assert_eq!(
        error,
        "error: expected --system-config, since the files have no `Ethos_U55_High_End_Embedded`, \
         which is the vela profile's default; nearest: `Board`\n"
    );
}
