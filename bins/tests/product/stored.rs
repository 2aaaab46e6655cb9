//! Every stored format, as the release bec33c0 wrote it with `tests/stored/write.sh`.

use std::fs;
use std::mem::discriminant;

use serde_json::Value;
use tempfile::TempDir;

use crate::{bash, checkout, run};

/// A copy of the release's files, since opening one may change it.
fn version_1() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"cp -R "$BINS/tests/stored/version-1/." . && ln -s "$BINS/samples" samples"#;
    run(bash(folder.path(), script).env("BINS", checkout("bins"))).exited_with(0);
    folder
}

/// Notes each place under `path` at which `new` does not keep what `old` has. Fields may be added.
fn losses(old: &Value, new: Option<&Value>, with_values: bool, path: &str, lost: &mut Vec<String>) {
    match (old, new) {
        (Value::Object(old), Some(Value::Object(new))) => {
            for (key, old) in old {
                losses(
                    old,
                    new.get(key),
                    with_values,
                    &format!("{path}.{key}"),
                    lost,
                );
            }
        }
        (Value::Array(old), Some(Value::Array(new)))
            if old.len() == new.len() || !(with_values || new.is_empty()) =>
        {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                losses(
                    old,
                    Some(new),
                    with_values,
                    &format!("{path}[{index}]"),
                    lost,
                );
            }
        }
        (Value::Null, Some(_)) if !with_values => {}
        (Value::Number(_) | Value::String(_) | Value::Bool(_), Some(new))
            if !with_values && discriminant(old) == discriminant(new) => {}
        _ if Some(old) == new => {}
        (_, Some(new)) => lost.push(format!("{path} was {old} and is {new}")),
        (_, None) => lost.push(format!("{path} is gone")),
    }
}

/// The commands read the history store, the targets file, the profile and its rules, the saved devices,
/// the stamp, the result CSV and an earlier JSON document. Each must say of them what the release said.
#[test]
fn stored_files_open_whole_and_json_documents_keep_their_fields() {
    let (folder, mut lost) = (version_1(), Vec::new());
    let documents = include_str!("../stored/documents.txt").lines();
    for line in documents.filter(|line| !line.starts_with('#')) {
        let (name, rest) = line.split_once(' ').unwrap();
        let (kept, command) = rest.trim_start().split_once(' ').unwrap();
        let old = fs::read(folder.path().join(format!("json/{name}.json"))).unwrap();
        let mut old: Value = serde_json::from_slice(&old).unwrap();
        let new = run(&mut bash(folder.path(), command)).json();
        let mut kept = kept.split('-');
        let with_values = kept.next() == Some("values");
        for field in kept {
            let wrong = old.as_object_mut().unwrap().remove(field).unwrap();
            losses(&wrong, new.get(field), false, name, &mut lost);
        }
        losses(&old, Some(&new), with_values, name, &mut lost);
    }
    assert!(lost.is_empty(), "{lost:#?}");
}

#[test]
#[ignore = "needs PyTorch"]
fn a_result_file_takes_further_rows_and_keeps_its_own() {
    let folder = version_1();
    let results = || fs::read_to_string(folder.path().join("results.csv")).unwrap();
    let before = results();
    let append = "op-test e2e -i cases.csv --backend cpu -a results.csv";
    run(&mut bash(folder.path(), append)).exited_with(0);
    let after = results();
    assert_eq!(after.lines().count(), 1 + 4 + 4, "{after}");
    // Later columns may follow those of version 1.
    for (old, new) in before.lines().zip(after.lines()) {
        assert!(new.starts_with(old), "{new}");
    }
}

#[test]
#[ignore = "needs PyTorch"]
fn a_replay_set_replays_and_its_manifests_still_guard_it() {
    let folder = version_1();
    let replay = "op-test e2e -i cases.csv --backend cpu --manual-data-dirs replay -o -";
    let results = run(&mut bash(folder.path(), replay)).exited_with(0).stdout;
    assert_eq!(results.matches(",manual_data,").count(), 4, "{results}");

    // Zeros agree with their golden, so only the manifest can tell that they are not what was saved.
    for (file, bytes) in [("input_0", 24), ("input_1", 48), ("golden_0", 72)] {
        let file = format!("replay/cat_list/{file}_int32.bin");
        fs::write(folder.path().join(file), vec![0; bytes]).unwrap();
    }
    let results = run(&mut bash(folder.path(), replay)).exited_with(1).stdout;
    assert!(results.contains("cat_list,torch.cat,FAIL"), "{results}");
}
