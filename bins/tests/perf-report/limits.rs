//! Inputs past each limit, under a cap on memory.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;
use std::thread;

use flate2::Compression;
use flate2::write::GzEncoder;
use test_support::{Run, capped};

use crate::{Folder, TOOL, shard};

const RESULTS: &str = "Model, Setting, Batch, cycles\n";
const OPS: &str = "OP CODE,DEVICE ID,DEVICE FW DURATION [ns],DEVICE KERNEL DURATION [ns],\
                   DEVICE BRISC KERNEL DURATION [ns]\n";
const HISTORY: &str = "series,commit,value\n";
const BENCHMARKS: &str = r#"{"context": {}, "benchmarks": ["#;

#[track_caller]
fn assert_refused(run: Run, cause: &str) {
    let run = run.exited_with(2);
    assert!(run.stderr.contains(cause), "{}", run.stderr);
}

/// Runs the tool on a file `in` with this content.
fn on_file(words: &str, mebibytes: u32, content: impl AsRef<[u8]>) -> Run {
    let folder = Folder::new();
    folder.write("in", content);
    folder.write("good", shard("net", "100"));
    folder.run_under(capped(TOOL, mebibytes), words)
}

/// Runs the tool on a standard input of `start`, and then of `piece` 0, 1 and so on without end.
fn on_stream(
    words: &str,
    mebibytes: u32,
    start: &str,
    piece: impl Fn(usize) -> String + Send,
) -> Run {
    let mut command = capped(TOOL, mebibytes);
    let command = command.args(words.split(' ')).stdin(Stdio::piped());
    let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = std::io::BufWriter::new(child.stdin.take().unwrap());
    thread::scope(|scope| {
        scope.spawn(move || {
            input.write_all(start.as_bytes())?;
            (0..).try_for_each(|index| input.write_all(piece(index).as_bytes()))
        });
        child.wait_with_output().unwrap().into()
    })
}

#[test]
fn a_huge_file_is_refused_unread() {
    let folder = Folder::new();
    folder.write("good", shard("net", "100"));
    folder.write("run/perf_a_b_2026_03_14.csv", "");
    folder.write("found/big.json", format!("{BENCHMARKS}{{\"real_time\": 1"));
    for name in ["huge", "run/perf_a_b_2026_03_14.csv", "found/big.json"] {
        let mut file = File::options();
        let file = file.create(true).append(true).open(folder.path(name));
        file.unwrap().set_len(1 << 36).unwrap();
    }
    for (words, cause) in [
        ("check huge", "at most 268435456 bytes"),
        ("check found", "at most 268435456 bytes"),
        ("merge run -o out", "at most 16777216 bytes"),
        ("check good --targets huge", "at most 16777216 bytes"),
        ("ops huge", "expected a header"),
        ("changes huge", "expected a header"),
        ("check good --history huge", "not a database"),
    ] {
        assert_refused(folder.run_under(capped(TOOL, 100), words), cause);
    }
}

#[test]
fn endless_input_is_cut_off() {
    for (words, mebibytes, start, piece, cause) in [
        ("check -", 600, RESULTS, "a", "at most 268435456 bytes"),
        (
            "diff - -",
            600,
            BENCHMARKS,
            "{},",
            "at most 268435456 bytes",
        ),
        ("ops -", 50, OPS, "a", "a row of at most 4194304 bytes"),
        ("ops -", 50, OPS, "\n", "at most 100000000 lines"),
        (
            "changes -",
            50,
            "series,commit,value\n\"",
            "a\n",
            "is a quote left open?",
        ),
        ("changes -", 50, "", "\n", "expected a header"),
    ] {
        let run = on_stream(words, mebibytes, start, |_| piece.repeat(1 << 16));
        assert_refused(run, cause);
    }
}

#[test]
fn a_gzip_bomb_is_cut_off() {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&[b'a'; 1 << 20]).unwrap();
    let bomb = packer.finish().unwrap().repeat(1000);
    assert_refused(on_file("ops in", 50, &bomb), "expected a header");
    assert_refused(on_file("diff in in", 600, &bomb), "at most 268435456 bytes");
}

#[test]
fn a_run_has_at_most_a_million_results() {
    let rows = RESULTS.to_owned() + &"a,,1,1\n".repeat(3_000_000);
    assert_refused(
        on_file("check in", 600, rows),
        "in:1000002: expected at most 1000000 results",
    );
    let entries = BENCHMARKS.to_owned() + &r#"{"name":"a"},"#.repeat(1_000_001);
    assert_refused(on_file("check in", 600, entries), "over 1000000 items");
}

#[test]
fn a_long_table_is_not_held_in_memory() {
    let rows: String = (0..50_000).map(|n| format!("model_{n},,1,{n}\n")).collect();
    for (words, code) in [("diff in in", 0), ("check in --all", 2)] {
        let run = on_file(words, 100, RESULTS.to_owned() + &rows).exited_with(code);
        assert_eq!(run.stdout.matches(" model_").count(), 50_000, "{words}");
    }
}

#[test]
fn a_stream_has_only_so_many_names() {
    let names = on_stream("ops -", 100, OPS, |n| format!("op{n},0,1,1,1\n"));
    assert_refused(names, "at most 100000 op names");
    let devices = on_stream("ops -", 100, OPS, |n| format!("op,{n},1,1,1\n"));
    assert_refused(devices, "1024 devices");
    let commits = on_stream("changes -", 300, HISTORY, |n| format!("a,{n},1\n"));
    assert_refused(commits, "1000000 series or commits");
}

#[test]
fn what_would_be_repeated_in_every_result_is_short() {
    let long = "x".repeat(4097);
    for (words, text) in [
        ("check in", format!("{RESULTS}{long},,1,1")),
        ("check in", format!("Model, Setting, Batch, {long}\na,,1,1")),
        ("check in", format!("hash: {long}\n{RESULTS}a,,1,1")),
        (
            "check in",
            format!(r#"{BENCHMARKS}{{"name": "a", "real_time": 1, "{long}": 1}}]}}"#),
        ),
        ("check good --targets in", format!("required = ['{long}*']")),
        (
            "changes in",
            format!("series,commit,value,unit\na,c,1,{long}"),
        ),
    ] {
        assert_refused(on_file(words, 50, text), "expected a name of at most");
    }
}

#[test]
fn wide_deep_and_broken_files_are_refused() {
    let deep = "[".repeat(1_000_000);
    for (words, text, cause) in [
        (
            "check in",
            format!("Model,Setting{}", ",a".repeat(1_000_000)),
            "at most 256 columns",
        ),
        (
            "ops in",
            format!("OP CODE{}", ",a".repeat(5000)),
            "at most 4096 columns",
        ),
        (
            "check in",
            "x\n".repeat(200_000),
            "over 100000 lines without one",
        ),
        (
            "check in",
            RESULTS.to_owned() + &"x\n".repeat(1_000_000),
            "fewer than 1000 bad lines",
        ),
        (
            "check in",
            format!(r#"{BENCHMARKS}{{"name": "a", "x": {deep}"#),
            "EOF while parsing",
        ),
        (
            "check in",
            format!(r#"{BENCHMARKS}{{{}"#, r#""a":1,"#.repeat(300)),
            "over 256 counters",
        ),
        (
            "check good --targets in",
            format!("required = {deep}"),
            "recurs",
        ),
        (
            "check good --targets in",
            format!("required = [{}]", "'*',".repeat(10_001)),
            "wildcard",
        ),
    ] {
        assert_refused(on_file(words, 200, text), cause);
    }
}
