//! Command lines. Each exit code is the one that Python 3.11's argparse leads to.

use crate::sandbox::{DEVICE, END_TO_END, END_TO_END_REPORT, Sandbox, end_to_end_shard};

#[test]
fn help_has_argparse_s_word_and_ends_in_examples() {
    for (tool, name) in [
        (DEVICE, "merge-device-perf-results"),
        (END_TO_END, "merge-perf-results"),
    ] {
        let sandbox = Sandbox::new();
        for args in ["-h", "--help", "--he", "-hh", "--what -h", "a b c -h"] {
            let run = sandbox.run(tool, &args.split(' ').collect::<Vec<_>>());
            assert_eq!(run.code, 0, "{args}");
            assert!(run.stdout.starts_with(&format!("usage: {name} ")), "{args}");
            let last = run.stdout.rsplit("\n\n").next().unwrap();
            assert!(last.starts_with("Examples:"), "{last}");
        }
        let version = format!("{name} {}\n", env!("CARGO_PKG_VERSION"));
        assert_eq!(sandbox.run(tool, &["--version"]).stdout, version);
        assert!(sandbox.files().is_empty());
    }
}

#[test]
fn thresholds_are_read_as_argparse_reads_them() {
    for (args, band) in [
        ("--upper-threshold 1.5", "1.6000 - 3.0000"),
        ("--up=1.5 --low .25", "0.5000 - 3.0000"),
        ("--u 9 x --u 1_5e-1", "1.6000 - 3.0000"),
        ("--l -.5", "-1.0000 - 2.0000"),
        ("--l=-inf --u Infinity", "-inf - inf"),
        ("-1", "1.6000 - 2.0000"),
        ("-- --up", "1.6000 - 2.0000"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("perf_m_s_2026_03_14.csv", end_to_end_shard("m", "2, 2"));
        let run = sandbox.run(END_TO_END, &args.split(' ').collect::<Vec<_>>());
        assert_eq!(run.code, 0, "{args}: {}", run.stderr);
        assert!(run.stdout.contains(band), "{args}: {}", run.stdout);
    }
}

#[test]
fn a_mistake_exits_with_2_and_writes_nothing() {
    for args in [
        "a b",
        "--up",
        "--up x",
        "--up x -h",
        "--up -h",
        "--up -- 1",
        "--up --low 1",
        "--low -1e3",
        "--low -1.",
        "--low -inf",
        "-1e3",
        "-hx -h",
        "-V",
        "--help=1",
        "--=1",
        "--format json",
        "--upper-thresholds 1",
    ] {
        let sandbox = Sandbox::new();
        let run = sandbox.run(END_TO_END, &args.split(' ').collect::<Vec<_>>());
        assert_eq!((run.code, &*run.stdout), (2, ""), "{args}");
        assert!(sandbox.files().is_empty(), "{args}");
    }
}

#[test]
fn the_mode_is_read_as_a_path() {
    for (mode, merges, checks) in [
        ("./REPORT/", true, false),
        ("REPORT//.", true, false),
        ("./CHECK", false, false),
        ("/REPORT", true, true),
        ("x/../REPORT", true, true),
        ("report", true, true),
        ("", true, true),
    ] {
        let sandbox = Sandbox::with_samples();
        let run = sandbox.run(END_TO_END, &[mode]);
        let merged = sandbox.files().contains_key(END_TO_END_REPORT);
        assert_eq!((merged, !run.stdout.is_empty()), (merges, checks), "{mode}");
    }
}

#[test]
fn a_lone_argument_names_the_device_report() {
    for (argument, file) in [("REPORT", "REPORT"), ("-", "-"), ("./a.csv/", "a.csv")] {
        let sandbox = Sandbox::with_samples();
        assert_eq!(sandbox.run(DEVICE, &[argument]).code, 0);
        assert!(sandbox.files().contains_key(file), "{argument}");
    }
}
