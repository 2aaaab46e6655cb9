//! Every form of one verdict, with names that would be code if they were let.

use serde_json::json;

use crate::{Folder, column, shard};

const FORMULA: &str = "=SUM(A1)";
const MARKUP: &str = "<b>&\"x\", `y`|%0A::error::\u{1b}[2J";

fn verdict(format: &str) -> String {
    let folder = Folder::new();
    let quoted = format!("\"{}\"", MARKUP.replace('"', "\"\""));
    let shards = [
        shard(FORMULA, "100"),
        shard(&quoted, "50"),
        shard("bad", "n/a"),
        shard("free", "5").replace("90, 110", ","),
    ];
    folder.write("r.csv", shards.join("\n"));
    folder
        .run(&format!("check r.csv --format {format}"))
        .exited_with(2)
        .stdout
}

#[test]
fn each_format() {
    for format in [
        "text",
        "json",
        "markdown",
        "junit",
        "github",
        "bmf",
        "github-action-benchmark",
    ] {
        let text = verdict(format);
        assert!(!text.contains('\u{1b}'), "{format}");
        insta::assert_snapshot!(format, text);
    }
}

#[test]
fn csv_reads_back_with_formulas_shielded() {
    let text = verdict("csv");
    assert_eq!(text.matches("\r\n").count(), 5);
    let models: Vec<_> = csv::Reader::from_reader(text.as_bytes())
        .records()
        .map(|row| row.unwrap()[1].to_owned())
        .collect();
    assert_eq!(models, ["bad", MARKUP, "free", &format!("'{FORMULA}")]);
}

#[test]
#[ignore = "needs Python"]
fn junit_is_xml_that_keeps_the_names() {
    let script = "import sys, xml.etree.ElementTree as E\n\
                  for case in E.fromstring(sys.argv[1].encode()).iter('testcase'): print(case.get('classname'))";
    let python = std::process::Command::new("python3")
        .args(["-c", script, &verdict("junit")])
        .output()
        .unwrap();
    let names = test_support::Run::from(python).exited_with(0).stdout;
    assert!(
        names.lines().nth(1).unwrap().starts_with("<b>&\"x\", `y`|"),
        "{names}"
    );
}

#[test]
fn markdown_fits_a_step_summary() {
    let folder = Folder::new();
    let name = "m".repeat(2000);
    folder.write(
        "r.csv",
        (0..600)
            .map(|n| shard(&format!("{name}{n}"), "1") + "\n")
            .collect::<String>(),
    );
    let text = folder
        .run("check r.csv --format markdown")
        .exited_with(1)
        .stdout;
    assert!(text.len() < 1 << 20 && text.ends_with("more rows are left out.\n"));
}

#[test]
fn the_action_gets_one_direction_at_a_time() {
    let words = "check . --format github-action-benchmark";
    assert!(
        crate::on_samples(words)
            .exited_with(2)
            .stderr
            .contains("--direction")
    );
    let entries = crate::on_samples(&format!("{words} --direction higher")).json();
    assert_eq!(column(&entries, "unit"), ["samples/s"; 2]);
}

/// Names that a terminal or a CI runner would act on, at the start of a line or after a line end.
const COMMANDS: [&str; 4] = [
    "::error::a",
    "  ::error::b",
    "c\n::error::c\r::error::c",
    "\u{1b}[2J\u{9b}d\u{202e}",
];

#[test]
fn no_name_becomes_a_command_or_an_escape() {
    let folder = Folder::new();
    let mut history = "series,commit,value\n".to_owned();
    for (side, value) in [("old", 100), ("new", 50)] {
        let mut ops = "OP CODE,DEVICE ID,DEVICE FW DURATION [ns],DEVICE KERNEL DURATION [ns],\
                       DEVICE BRISC KERNEL DURATION [ns]\n"
            .to_owned();
        let mut benchmarks = Vec::new();
        for name in COMMANDS {
            ops += &format!("\"{name}\",0,1,{value},1\n");
            // A series or a benchmark is refused if its name has a line end, but a commit is not.
            let (commit, name) = (name, name.replace(['\n', '\r'], " "));
            let point = |run| format!("\"{name}\",\"{commit}{side}{run}\",{value}\n");
            history.extend((0..20).map(point));
            benchmarks.push(json!({"name": name, "real_time": value, "time_unit": "ns"}));
        }
        folder.write(&format!("{side}.csv"), ops);
        let document = json!({"context": {}, "benchmarks": benchmarks});
        folder.write(&format!("{side}.json"), document.to_string());
    }
    folder.write("history.csv", history);

    for command in [
        "ops old.csv",
        "diff old.csv new.csv",
        "diff old.json new.json",
        "changes history.csv",
    ] {
        for format in ["text", "markdown", "csv"] {
            let words = format!("{command} --format {format}");
            let run = folder.run(&words);
            let all = run.stdout + &run.stderr;
            for name in ["::error::a", "::error::b", "::error::c", "[2J"] {
                let is_shown = all.contains(name) || format == "markdown" && all.contains("<code>");
                assert!(is_shown, "{words}: {name} in {all}");
            }
            let mut lines = all.split(['\n', '\r']);
            let is_command = |line: &str| line.trim_start().starts_with("::");
            assert!(!lines.any(is_command), "{words}: {all}");
            // CSV is for programs, so it keeps a name's characters unless it goes to a terminal.
            let has_escape = all.contains(['\u{1b}', '\u{9b}', '\u{202e}']);
            assert!(format == "csv" || !has_escape, "{words}: {all}");
        }
    }
}
