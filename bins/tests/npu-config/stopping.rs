//! What `compile` and `fit` leave when they are stopped by a signal or by a limit on the size of files.

#![allow(clippy::unwrap_used, reason = "a failure in a helper fails the test")]

use std::fs;
use std::process::{Command, Stdio};

use snapbox::cmd::cargo_bin;
use test_support::{Numbers, Run, count_running, send_signal, wait_until};

use crate::compile::Project;

/// `compile` after the shell's commands in `before`.
fn compile(project: &Project, before: &str, line: &str) -> Command {
    tool(project, before, &format!("compile net.tflite {line}"))
}

/// The tool after the shell's commands in `before`, with a temporary folder of its own.
fn tool(project: &Project, before: &str, line: &str) -> Command {
    fs::create_dir_all(project.path("tmp")).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{before} exec \"$0\" {line}")]);
    shell.arg(cargo_bin!("npu-config")).stdin(Stdio::null());
    shell
        .current_dir(project.path(""))
        .env("TMPDIR", project.path("tmp"));
    shell
}

fn names_in(project: &Project, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(project.path(folder)).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn vela_and_its_descendants_end_with_the_tool_and_the_next_run_clears_up() {
    for signal in ["TERM", "KILL"] {
        let project = Project::new(Numbers::Int8);
        let script = "trap '' TERM; sleep 120 & echo $$ $! > started; mv started pids; wait";
        let mut tool = compile(&project, "", project.stand_in("5.2.0", script));
        let mut tool = tool.spawn().unwrap();
        wait_until("Vela starts", || project.read("pids").is_some());
        let pids = String::from_utf8(project.read("pids").unwrap()).unwrap();
        let running = || count_running(&pids);
        assert_eq!(running(), 2);

        send_signal(signal, tool.id());
        assert!(!tool.wait().unwrap().success());
        wait_until("all have ended", || running() == 0);

        assert!(signal == "TERM" || names_in(&project, "tmp").len() == 1);
        // A kill while the results are being written leaves such a file.
        project.write(".accelkit-tmp-left", "half a model");
        let mut next = compile(&project, "", project.stand_in("5.2.0", "exit 1"));
        Run::from(next.output().unwrap()).exited_with(2);
        assert_eq!(names_in(&project, "tmp"), [""; 0], "{signal}");
        assert_eq!(project.read(".accelkit-tmp-left"), None);
    }
}

#[test]
fn the_parallel_runs_of_fit_all_end_with_it() {
    let project = Project::new(Numbers::Int8);
    let vela = project.stand_in("5.2.0", "sleep 120 & echo $$ $! >> pids; wait");
    let line = format!("fit net.tflite --confirm {vela}");
    let mut tool = tool(&project, "", &line).spawn().unwrap();
    let running = || {
        let pids = String::from_utf8(project.read("pids").unwrap_or_default()).unwrap();
        count_running(&pids)
    };
    // A round has four runs, and each has started one more process.
    wait_until("all have started", || running() == 8);
    tool.kill().unwrap();
    tool.wait().unwrap();
    wait_until("all have ended", || running() == 0);
}

#[test]
fn a_limit_on_the_size_of_files_is_an_error_and_no_signal() {
    let project = Project::new(Numbers::Int8);
    let mut tool = compile(&project, "ulimit -f 1;", project.stand_in("5.2.0", ""));
    let run = Run::from(tool.output().unwrap()).exited_with(2);
    assert!(run.stderr.contains("File too large"), "{run:?}");
    assert_eq!(names_in(&project, "tmp"), [""; 0]);
}

#[test]
#[ignore = "needs vela"]
fn a_build_of_which_one_file_is_too_large_replaces_none() {
    let project = Project::new(Numbers::Int8);
    let build = || {
        let names = names_in(&project, "out").into_iter();
        Vec::from_iter(names.map(|name| (project.read(&format!("out/{name}")), name)))
    };
    project.compile("net.tflite -o out").exited_with(0);
    let earlier = build();
    assert_eq!(earlier.len(), 5);

    // Only the log, which is written after the model and the reports, is past the limit.
    let script = "ulimit -S -f unlimited; vela \"$@\" && head -c 8000000 /dev/zero";
    let line = format!(
        "-o out --optimise Size {}",
        project.stand_in("5.2.0", script)
    );
    let run = Run::from(
        compile(&project, "ulimit -S -f 4096;", &line)
            .output()
            .unwrap(),
    );
    let error = run.exited_with(2).stderr;
    assert!(
        error.contains("cannot write out/net_vela_H256_log.txt"),
        "{error}"
    );
    assert!(build() == earlier);
}
