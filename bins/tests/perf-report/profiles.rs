//! `ops`, `shard`, and `diff` of profiler files.

use std::io::Write;

use flate2::write::GzEncoder;

use crate::{Folder, on_samples, samples};

#[test]
fn the_samples() {
    let ops = on_samples("ops profiles/before.csv --from start --to stop --devices slowest")
        .exited_with(0);
    let diff = on_samples("diff profiles/before.csv profiles/after.csv").exited_with(1);
    insta::assert_snapshot!(ops.stdout + &diff.stdout);
}

#[test]
fn a_gzipped_file_gives_the_same_totals_unless_it_is_cut_short() {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder
        .write_all(&std::fs::read(samples().join("profiles/before.csv")).unwrap())
        .unwrap();
    let (folder, bytes) = (Folder::new(), encoder.finish().unwrap());
    folder.write("whole", &bytes);
    folder.write("cut", &bytes[..bytes.len() - 9]);
    let totals = folder.run("ops whole --format json").exited_with(0).json();
    assert_eq!(
        totals,
        on_samples("ops profiles/before.csv --format json").json()
    );
    assert_eq!(
        totals["kernel_ns"],
        f64::from(3000 + 2 * (41_000 + 9200 + 15_000 + 38_000) + 4 * 400)
    );
    folder.run("ops cut").exited_with(2);
}

#[test]
fn a_shard_is_checked_against_its_target() {
    let (folder, profile) = (Folder::new(), samples().join("profiles/before.csv"));
    let start = [
        "shard",
        profile.to_str().unwrap(),
        "--model",
        "org/net",
        "--batch",
        "1",
        "--date",
        "2026_03_14",
        "--target",
    ];
    let write = |target| folder.run_args(&[&start[..], &[target]].concat());
    let run = write("AVG DEVICE KERNEL DURATION [ns]=200000").exited_with(0);
    assert_eq!(run.stdout, "device_perf_org_net__2026_03_14.csv\n");
    folder.run("check .").exited_with(1);
    write("AVG DEVICE KERNAL DURATION [ns]=200000").exited_with(2);
}

#[test]
fn a_corrupt_row_is_in_no_verdict() {
    let folder = Folder::new();
    let profile = |times: [i32; 2]| {
        let rows = times
            .map(|ns| format!("Matmul,0,{ns},{ns},{ns}\n"))
            .concat();
        "OP CODE,DEVICE ID,DEVICE FW DURATION [ns],DEVICE KERNEL DURATION [ns],DEVICE BRISC KERNEL DURATION [ns]\n".to_owned() + &rows
    };
    folder.write("old.csv", profile([500, 500]));
    folder.write("new.csv", profile([2000, -1000]));
    folder.run("ops new.csv").exited_with(0);
    for command in [
        "diff old.csv new.csv",
        "shard new.csv --model m --batch 1 -o -",
    ] {
        let run = folder.run(command).exited_with(2);
        assert!(run.stderr.contains("is corrupt"), "{run:?}");
    }
}

mod with_data {
    use crate::{Folder, data};

    #[test]
    #[ignore = "needs the data folder"]
    fn shards_are_those_of_tt_metal() {
        let cases = test_support::data_jsonl("perf-report/ops/expected_shards.jsonl");
        assert_eq!(cases.len(), 5);
        for case in cases {
            let inputs = case["inputs"].as_array().unwrap().iter();
            let mut args = vec!["shard".to_owned()];
            args.extend(inputs.map(|file| data(&format!("ops/{}", file.as_str().unwrap()))));
            for option in ["model", "setting", "batch", "op", "margin", "date"]
                .into_iter()
                .filter(|o| !case[o].is_null())
            {
                args.push(format!(
                    "--{option}={}",
                    case[option].to_string().trim_matches('"')
                ));
            }
            args.extend(
                case["targets"]
                    .as_object()
                    .unwrap()
                    .iter()
                    .map(|(metric, value)| format!("--target={metric}={value}")),
            );
            if case["signposts"] == true {
                args.extend(["--from=start".into(), "--to=stop".into()]);
            }
            let (folder, file) = (Folder::new(), case["file"].as_str().unwrap());
            let run = folder.run_args(&args.iter().map(String::as_str).collect::<Vec<_>>());
            if case["model"] == "nomatch" {
                assert!(run.exited_with(2).stderr.contains("`MoveDeviceOperation`"));
                assert!(!folder.path(file).exists());
            } else {
                assert_eq!(case["content"], folder.read(file), "{run:?}");
            }
        }
    }
}
