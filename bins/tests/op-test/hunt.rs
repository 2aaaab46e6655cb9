//! `op-test hunt`, on backends whose faults are planted.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;
use test_support::Run;

const PLUGIN: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/op-test/python/fusions.py"
);

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn command(&self, words: &str, backend: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_op-test"));
        command.args(words.split(' ')).current_dir(self.0.path());
        command.args([
            "--plugin",
            PLUGIN,
            "--compile-backend",
            backend,
            "--format",
            "json",
        ]);
        command
    }

    fn run(&self, words: &str, backend: &str) -> Run {
        self.command(words, backend).output().unwrap().into()
    }

    /// Hunts until the first finding, and stops there with SIGINT.
    fn first_finding(&self, backend: &str) -> Value {
        let mut command = self.command("hunt --seed 249 -j 1 --time 5m -o found", backend);
        let mut hunt = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(hunt.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().starts_with("note: found")));
        let stop = Command::new("kill")
            .args(["-INT", &hunt.id().to_string()])
            .status();
        assert!(stop.unwrap().success());
        Run::from(hunt.wait_with_output().unwrap())
            .exited_with(1)
            .json()
    }

    fn script_passes(&self, finding: &Value, mended: &str) -> bool {
        let mut python = Command::new(std::env::var_os("OP_TEST_PYTHON").unwrap());
        python
            .arg(finding["reproducer"].as_str().unwrap())
            .env("MENDED", mended);
        python
            .current_dir(self.0.path())
            .output()
            .unwrap()
            .status
            .success()
    }
}

fn texts(list: &Value) -> Vec<&str> {
    let items = list.as_array().unwrap().iter();
    items.map(|it| it.as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs PyTorch"]
fn programs_are_valid_and_eager_pytorch_has_no_finding() {
    let run = Folder::new().run("hunt --seed 2 --programs 120 -j 1 -o found", "eager");
    let report = run.exited_with(0).json();
    assert_eq!(report["cases"], 120);
    assert!(report["passed"].as_u64().unwrap() >= 114, "{report}");
    assert!(texts(&report["apis"]).len() >= 150);
}

#[test]
#[ignore = "needs PyTorch"]
fn a_fault_in_a_pair_is_shrunk_kept_and_then_known() {
    let (folder, backend) = (Folder::new(), "sum_of_transpose");
    let report = folder.first_finding(backend);
    let finding = &report["findings"][0];
    assert_eq!(
        (&report["complete"], &finding["reason"]),
        (&false.into(), &"MISMATCH".into())
    );
    let families = texts(&finding["operators"])
        .into_iter()
        .map(op_programs::family);
    assert!(
        families.eq([Some("transpose"), Some("reduction")]),
        "{finding}"
    );
    assert!(elements(&finding["inputs"][0][1]) <= 2, "{finding}");
    assert!(!folder.script_passes(finding, "") && folder.script_passes(finding, "1"));

    let rows = "e2e -i found/findings.csv -c --backend cpu";
    folder.run(rows, backend).exited_with(1);
    folder.run(rows, "eager").exited_with(0);

    let resumed = folder
        .run("hunt -j 1 --programs 3 -o found", backend)
        .exited_with(1)
        .json();
    let cases = report["cases"].as_u64().unwrap();
    assert_eq!(
        (&resumed["cases"], &resumed["seed"]),
        (&(cases + 3).into(), &249.into())
    );
    assert_eq!(resumed["findings"][0]["program"], finding["program"]);
    assert_eq!(resumed["findings"][0]["new"], false);
    let other = folder.run("hunt -o found", "eager").exited_with(2);
    assert!(
        other.stderr.contains("name another folder"),
        "{}",
        other.stderr
    );

    let again = format!("hunt --seed 249 -j 1 --programs {cases} --known found -o again");
    let again = folder.run(&again, backend).exited_with(0).json();
    assert_eq!(again["known"], 1);
}

fn elements(shape: &Value) -> u64 {
    let sizes = shape.as_array().unwrap().iter();
    sizes.map(|size| size.as_u64().unwrap()).product()
}

#[test]
#[ignore = "needs PyTorch"]
fn a_crash_and_a_stale_result_are_found_too() {
    for (backend, reason) in [("crashing", "PROFILE_CRASH"), ("stale", "MISMATCH")] {
        let folder = Folder::new();
        let finding = &folder.first_finding(backend)["findings"][0];
        assert!(
            finding["reason"].as_str().unwrap().ends_with(reason),
            "{finding}"
        );
        let operators = texts(&finding["operators"]);
        assert!(
            operators.len() == 1 && operators[0].ends_with(".sum"),
            "{finding}"
        );
        assert!(!folder.script_passes(finding, ""), "{backend}");
    }
}

#[test]
#[ignore = "needs PyTorch"]
fn shards_share_the_programs_out() {
    let folder = Folder::new();
    let apis = |options: &str| {
        let run = folder.run(&format!("hunt --seed 5 -j 1 {options}"), "eager");
        let report = run.exited_with(0).json();
        BTreeSet::from_iter(texts(&report["apis"]).into_iter().map(String::from))
    };
    let [one, other] = [1, 2].map(|k| apis(&format!("--shard {k}/2 --programs 4 -o parts")));
    assert_ne!(one, other);
    assert_eq!(&one | &other, apis("--programs 8 -o whole"));
}

#[test]
#[ignore = "needs PyTorch"]
fn what_cannot_run_or_does_not_repeat_is_no_pass_and_no_finding() {
    let folder = Folder::new();
    let broken = folder.run("hunt -o broken", "broken").exited_with(2);
    assert!(
        broken.stderr.contains("no compiler is installed"),
        "{}",
        broken.stderr
    );
    let once = folder.run("hunt --seed 1 -j 1 --programs 5 -o once", "wrong_once");
    let once = once.exited_with(1).json();
    assert_eq!(once["findings"], serde_json::json!([]));
    assert_eq!(once["unrepeated"][0]["reason"], "OUTPUT_MISMATCH");
}

#[test]
#[ignore = "needs PyTorch"]
fn shrinking_makes_no_divisor_zero() {
    let folder = Folder::new();
    let table = "api_name|tensor_view_shapes|tensor_dtypes|input_data_ranges\n\
                 x0 * 3 / x1|(4,), (4,)|'fp32'|((2, 3),)";
    fs::write(folder.0.path().join("t.csv"), table).unwrap();
    let run = folder.run("shrink -i t.csv -c --backend cpu", "product_divided");
    let script = run.exited_with(1).json()["cases"][0]["reproducer"].clone();
    let script = fs::read_to_string(folder.0.path().join(script.as_str().unwrap())).unwrap();
    let inputs = "torch.tensor([0.0], dtype=torch.float32),\n        torch.tensor([1.0], ";
    assert!(script.contains(inputs), "{script}");
}

#[test]
#[ignore = "needs PyTorch"]
fn a_row_with_nan_in_its_range_shrinks_too() {
    let folder = Folder::new();
    let table = "api_name|tensor_view_shapes|tensor_dtypes|input_data_ranges\n\
                 x0 * 3 + x0|((40,),)|'fp32'|((2, 3, nan),)";
    fs::write(folder.0.path().join("t.csv"), table).unwrap();
    let run = folder.run("shrink -i t.csv -c --backend cpu", "multiply_add");
    let notes = run.exited_with(1).json()["cases"][0]["notes"].to_string();
    assert!(notes.contains("inputs of [[1]]"), "{notes}");
}

#[test]
#[ignore = "needs PyTorch"]
fn a_state_of_version_1_resumes() {
    let folder = Folder::new();
    let state = include_str!("hunt-1.json").replace("leaky", "eager");
    fs::write(folder.0.path().join("hunt.json"), state).unwrap();
    let run = folder.run("hunt -j 1 --programs 1 -o .", "eager");
    let report = run.exited_with(1).json();
    assert_eq!(
        (&report["seed"], &report["cases"]),
        (&11.into(), &121.into())
    );
    assert_eq!(report["findings"][0]["operators"][1], "torch.mean");
}

#[test]
fn files_that_are_not_a_hunts_are_refused_and_kept() {
    for (name, text, cause) in [
        ("findings.csv", "my own notes", "move it"),
        ("hunt.json", "{", "expected the state of a hunt"),
        (
            "hunt.json",
            r#"{"format": "op-hunt/9", "state": 0}"#,
            "op-hunt/1",
        ),
    ] {
        let folder = Folder::new();
        let path = folder.0.path().join(name);
        fs::write(&path, text).unwrap();
        let run = folder.run("hunt -o .", "eager").exited_with(2);
        assert!(run.stderr.contains(cause), "{}", run.stderr);
        assert_eq!(fs::read_to_string(path).unwrap(), text);
    }
    let unseeded = Folder::new().run("hunt --shard 1/2 -o found", "eager");
    assert!(unseeded.exited_with(2).stderr.contains("needs --seed"));
}
