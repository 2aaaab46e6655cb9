//! `lint`

use std::fs;
use std::io::Result;

use tempfile::TempDir;

use crate::{pipe_in, run, run_in};

const BOARD: &str = include_str!("../../samples/npu-config/board.ini");

fn folder_with(files: &[(&str, &str)]) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    for (name, text) in files {
        fs::write(folder.path().join(name), text)?;
    }
    Ok(folder)
}

#[test]
fn the_sample() {
    let run = run("lint board.ini --accelerator-config H128").exited_with(1);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn a_section_is_renamed_only_when_that_is_accepted() -> Result<()> {
    let folder = folder_with(&[("a.ini", BOARD)])?;
    let lint = |more| run_in(folder.path(), &format!("lint a.ini {more}"));
    let text = || fs::read_to_string(folder.path().join("a.ini"));
    lint("").exited_with(1);
    assert_eq!(text()?, BOARD);

    let report = lint("--fix --format json").exited_with(1).json();
    let respelt = BOARD.replace("offchipflash", "OffChipFlash");
    assert_eq!(text()?, respelt);
    assert_eq!(report["repaired"][0]["code"], "key-case");
    assert_eq!(report["changes"][0]["after"], "96");
    assert_eq!(report["findings"][0]["code"], "port-width");
    assert_eq!(report["findings"][0]["fix"], "offered");

    insta::assert_snapshot!(lint("--fix --accept port-width").exited_with(0).stdout);
    assert_eq!(text()?, respelt.replace(".Board", ".Ethos_U55_Board"));
    assert_eq!(lint("").exited_with(0).stdout, "No findings.\n");
    Ok(())
}

#[test]
fn files_stand_alone_unless_they_are_together() -> Result<()> {
    let mode = "[Memory_Mode.Small]\ninherit=Memory_Mode.Shared_Sram\narena_cache_size=65536\n";
    let folder = folder_with(&[("a.ini", mode)])?;
    let alone = run_in(folder.path(), "lint Arm/vela.ini a.ini").exited_with(1);
    assert!(alone.stdout.starts_with("error[unknown-parent]: a.ini:2:9"));
    run_in(folder.path(), "lint --together Arm/vela.ini a.ini").exited_with(0);
    Ok(())
}

#[test]
fn a_file_that_cannot_be_checked_hides_no_other() -> Result<()> {
    let folder = folder_with(&[("empty.ini", ""), ("a.ini", BOARD)])?;
    let run = run_in(folder.path(), "lint none.ini empty.ini a.ini --format json").exited_with(2);
    assert!(run.stderr.contains("none.ini: expected a file"), "{run:?}");
    assert!(run.stderr.contains("empty.ini: expected a System_Config"));
    assert_eq!(run.json()["findings"][1]["line"], 14);
    Ok(())
}

#[test]
fn standard_input_is_checked_but_not_rewritten() -> Result<()> {
    let folder = folder_with(&[])?;
    let run = pipe_in(folder.path(), "lint - --format json", BOARD.as_bytes()).exited_with(1);
    assert_eq!(run.json()["findings"][1]["line"], 14);
    assert!(!run.stdout.contains("file-name"), "{run:?}");
    let run = run_in(folder.path(), "lint - --fix").exited_with(2);
    assert!(run.stderr.contains("standard input"), "{run:?}");
    Ok(())
}

#[test]
fn a_local_file_that_velas_own_hides_is_pointed_out() -> Result<()> {
    let folder = folder_with(&[])?;
    let lint = |path| run_in(folder.path(), &format!("lint {path}"));
    assert_eq!(lint("Arm/vela.ini").exited_with(0).stderr, "");
    fs::create_dir(folder.path().join("Arm"))?;
    fs::write(folder.path().join("Arm/vela.ini"), BOARD)?;
    assert!(lint("Arm/vela.ini").stderr.contains("write ./Arm/vela.ini"));
    lint("./Arm/vela.ini").exited_with(1);
    Ok(())
}
