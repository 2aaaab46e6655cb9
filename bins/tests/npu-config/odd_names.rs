//! The names of files and sections stay text in all that the tool prints.

#![allow(clippy::unwrap_used, reason = "a failure in a helper fails the test")]

use std::process::Command;

use snapbox::cmd::cargo_bin;
use test_support::{Numbers, Run, convolutions};

use crate::compile::Project;

const NAME: &str = "a\u{1b}[2J'\n::error::b";
const BOARD: &str = include_str!("../../samples/npu-config/board.ini");

/// What `line` prints, with `@` standing for the name, having checked that the name is inert in it.
fn printed(project: &Project, line: &str) -> String {
    let words = line.split(' ').map(|word| word.replace('@', NAME));
    let mut tool = Command::new(cargo_bin!("npu-config"));
    let run = Run::from(
        tool.current_dir(project.path(""))
            .args(words)
            .output()
            .unwrap(),
    );
    let all = run.stdout + &run.stderr;
    assert!(all.contains("::error::b"), "{line}: {all}");
    for text in all.split('\n') {
        let is_split = text.contains("::error::b") && !text.contains("2J");
        assert!(
            !is_split && !text.contains(char::is_control),
            "{line}: {all}"
        );
    }
    all
}

fn project() -> Project {
    let project = Project::new(Numbers::Int8);
    project.write(&format!("{NAME}.tflite"), convolutions(Numbers::Int8));
    project.write(&format!("{NAME}.ini"), BOARD);
    project.write(
        "part.ini",
        "[Memory_Mode.Shared_Sram]\nconst_mem_area=Axi1\n",
    );
    project
}

#[test]
fn no_command_prints_an_escape_or_a_line_end_from_a_name() {
    let project = project();
    for line in [
        "fit @.tflite --board himax-we2",
        "fit @.ini",
        "fit net.tflite --config @.ini --accelerator-config H128",
        "fit net.tflite --config @.ini --system-config None",
        "inspect @.tflite",
        "compile net.tflite --vela ./@",
        "emit vela --config @.ini --system-config Board --memory-mode Shared_Sram",
        "emit ini -o @/none.ini",
        "resolve --config @.ini --system-config None --memory-mode Shared_Sram",
        "lint @.none.ini",
        "lint @.ini",
        "lint --together @.ini part.ini",
        "lint @.ini --fix --accept port-width",
    ] {
        printed(&project, line);
    }
    let vela = project.stand_in("5.2.0", "exit 0");
    printed(&project, &format!("compile @.tflite {vela}"));
}

/// A header cannot hold a line end, but a section's name can begin a row of a table.
#[test]
fn no_command_prints_an_escape_or_a_runners_command_from_a_section() {
    let project = project();
    let name = "::error::b\u{1b}c\u{9b}2J";
    let odd = BOARD.replace(".Board", &format!(".{name}"));
    let odd = odd.replace(".Shared_Sram", &format!(".{name}"));
    project.write("odd.ini", &odd);
    project.write("slow.ini", odd.replace("400e6", "0.5"));
    project.write("u65.ini", odd.replace("Config.::", "Config.U65.::"));
    project.write(
        "two.ini",
        odd.replace("400e6", "fast") + BOARD.split("[Mem").next().unwrap(),
    );
    let setup = format!("--config odd.ini --system-config {name} --memory-mode {name}");
    for line in [
        "fit net.tflite --config odd.ini",
        "fit net.tflite --config slow.ini",
        "fit net.tflite --config two.ini",
        "fit net.tflite --config u65.ini --accelerator-config H128",
        "emit vela --config odd.ini",
        &format!("resolve {setup}"),
        "lint odd.ini",
        "lint odd.ini --fix --accept port-width",
    ] {
        let all = printed(&project, line);
        assert!(
            all.lines().all(|it| !it.trim_start().starts_with("::")),
            "{all}"
        );
    }
}

#[test]
#[ignore = "needs vela"]
fn bash_runs_the_command_that_fit_prints_for_such_a_name() {
    let project = project();
    let report = printed(&project, "fit @.tflite --board himax-we2");
    let mut lines = report.lines();
    let words = lines.find_map(|line| line.strip_prefix("npu-config compile "));
    let mut bash = Command::new("bash");
    bash.args(["-c", &format!("\"$0\" compile {}", words.unwrap())]);
    bash.arg(cargo_bin!("npu-config"))
        .current_dir(project.path(""));
    Run::from(bash.output().unwrap()).exited_with(0);
    assert!(project.read(&format!("{NAME}_vela_H64.tflite")).is_some());

    printed(&project, "compile @.tflite --board himax-we2");
    printed(&project, "compile @.tflite --board himax-we2 --sram 1K");
}
