//! The examples that end each help.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use test_support::Run;

use crate::{Folder, TOOL, samples, shard};

/// A folder with every file that an example names.
fn prepared() -> Folder {
    let folder = Folder::new();
    let today = jiff::ZonedDateTime::now().date().to_string();
    let shards = [format!("results/device_perf_net_s_{today}.csv")];
    let reports = ["old", "new", "yesterday", "today", "report", "job1", "job2"];
    for name in shards
        .into_iter()
        .chain(reports.map(|it| format!("{it}.csv")))
    {
        folder.write(&name, shard("net", "100"));
    }
    let sample = |path: &str| fs::read_to_string(samples().with_file_name(path)).unwrap();
    for name in [
        "ops_perf_results",
        "ops_before",
        "ops_after",
        "run1",
        "run2",
    ] {
        folder.write(
            &format!("{name}.csv"),
            sample("perf-report/profiles/before.csv"),
        );
    }
    for name in ["benchmark.json", "before.json", "after.json"] {
        folder.write(name, sample("perf-report-tools/iree.json"));
    }
    folder.write(
        "target/criterion/log.txt",
        sample("perf-report-tools/bench.txt"),
    );
    folder.write(
        "runs.csv",
        "series,target,benchmark,commit,value,cycles\na,b,c,d,1,2",
    );
    let target = "{model = 'BM_*', metric = 'real_time', value = 2e5, required = false}";
    folder.write("targets.toml", format!("target = [{target}]"));
    shell(&folder, "gzip -k runs.csv ops_perf_results.csv").exited_with(0);
    folder
        .run("record results --history perf.db --branch main")
        .exited_with(0);
    folder
}

fn shell(folder: &Folder, line: &str) -> Run {
    let tools = Path::new(TOOL).parent().unwrap().display();
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(folder.path(""));
    command.env("PATH", format!("{tools}:{}", env::var("PATH").unwrap()));
    command.env("GITHUB_STEP_SUMMARY", "summary.md");
    command.output().unwrap().into()
}

#[test]
fn every_example_works() {
    let commands = "merge check ops shard diff record propose changes html".split(' ');
    for command in commands.chain([""]) {
        let folder = prepared();
        let help = shell(&folder, &format!("perf-report {command} -h")).stdout;
        let (_, examples) = help.split_once("Examples:\n").unwrap();
        for example in examples.replace("\\\n", "").lines() {
            // The tool's own help has a remark after each, which starts with a capital.
            let is_remark = |word: &str| command.is_empty() && word.starts_with(char::is_uppercase);
            let words: Vec<_> = example.split(' ').take_while(|it| !is_remark(it)).collect();
            shell(&folder, &words.join(" ")).exited_with(0);
        }
    }
}
