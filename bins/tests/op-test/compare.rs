//! `op-test compare`.

use std::fs;
use std::path::Path;

use serde_json::json;
use snapbox::cmd::Command;
use tensor_compare::{DType, npy_header};
use test_support::Run;

fn save(path: &Path, dtype: DType, values: [f64; 4]) {
    let mut bytes = npy_header(dtype, &[2, 2]);
    values
        .into_iter()
        .for_each(|value| dtype.encode(value, &mut bytes));
    fs::write(path, bytes).unwrap();
}

fn compare(folder: &Path, arguments: &str) -> Run {
    let command = Command::new(env!("CARGO_BIN_EXE_op-test")).current_dir(folder);
    command
        .arg("compare")
        .args(arguments.split(' '))
        .output()
        .unwrap()
        .into()
}

#[test]
fn the_verdict_sets_the_exit_code() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    save(&folder.join("a.npy"), DType::Float32, [1.0, 2.0, 3.0, 4.5]);
    save(&folder.join("g.npy"), DType::Float64, [1.0, 2.0, 3.0, 4.0]);

    let failed = compare(folder, "a.npy g.npy --format json")
        .exited_with(1)
        .json();
    assert_eq!(
        (&failed["verdict"], &failed["max_abs_error"]),
        (&json!("FAIL"), &json!(0.5))
    );
    assert_eq!(failed["worst"][0]["coordinates"], json!([1, 1]));
    assert_eq!(failed["worst"][0]["ulps"], 1 << 20);

    compare(folder, "a.npy g.npy --method close --rtol 0.125").exited_with(0);
    compare(folder, "a.npy g.npy --method cross_check --third a.npy").exited_with(0);
    compare(folder, "a.npy g.npy --third g.npy").exited_with(1);
    let beside = compare(folder, "a.npy g.npy --third a.npy").exited_with(0);
    assert!(beside.stdout.starts_with("PASS by scaled"), "{beside:?}");
    let idle = compare(folder, "a.npy g.npy --rtol 0.125").exited_with(1);
    assert!(idle.stderr.contains("--rtol has no effect"), "{idle:?}");
}

#[test]
fn raw_elements_need_their_type_and_a_short_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for name in ["raw.npy", "output_0_bfloat16.npy"] {
        save(&folder.join(name), DType::BFloat16, [1.0; 4]);
    }
    save(&folder.join("g.npy"), DType::Float32, [1.0; 4]);
    compare(folder, "output_0_bfloat16.npy g.npy").exited_with(0);
    compare(folder, "raw.npy g.npy --dtype bf16").exited_with(0);
    assert!(
        compare(folder, "raw.npy g.npy")
            .exited_with(2)
            .stderr
            .contains("raw.npy: expected a dtype")
    );

    let whole = fs::read(folder.join("g.npy")).unwrap();
    fs::write(folder.join("short.npy"), &whole[..whole.len() - 1]).unwrap();
    let stderr = compare(folder, "g.npy short.npy").exited_with(2).stderr;
    assert_eq!(
        stderr,
        "error: short.npy: expected 16 bytes of elements, found 15\n"
    );
}

#[test]
fn a_tensor_may_come_through_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    save(&folder.join("a.npy"), DType::Float32, [1.0, 2.0, 3.0, 4.5]);
    save(&folder.join("g.npy"), DType::Float32, [1.0, 2.0, 3.0, 4.0]);
    let piped = |bytes: Vec<u8>| {
        let command = Command::new(env!("CARGO_BIN_EXE_op-test")).current_dir(folder);
        Run::from(
            command
                .args(["compare", "-", "g.npy"])
                .stdin(bytes)
                .output()
                .unwrap(),
        )
    };
    let actual = fs::read(folder.join("a.npy")).unwrap();
    assert!(
        piped(actual.clone())
            .exited_with(1)
            .stdout
            .contains("at [1, 1]: 4.5 for 4.0")
    );
    let twice = piped(actual.repeat(2)).exited_with(2);
    assert!(
        twice.stderr.contains("16 bytes of elements, found more"),
        "{twice:?}"
    );
}

#[test]
#[ignore = "needs Python with NumPy"]
fn numpys_own_files_agree_in_any_order() {
    let folder = tempfile::tempdir().unwrap();
    save(
        &folder.path().join("ours.npy"),
        DType::Float16,
        [0.0, 1.0, 2.0, 3.0],
    );
    let script = "import numpy as np; x = np.load('ours.npy'); assert x[1, 0] == 2
np.save('f.npy', np.asfortranarray(x, '>f8')); np.save('t.npy', x.T)";
    Command::new("python")
        .current_dir(folder.path())
        .args(["-c", script])
        .assert()
        .success();
    compare(folder.path(), "ours.npy f.npy").exited_with(0);
    compare(folder.path(), "ours.npy t.npy").exited_with(1);
}
