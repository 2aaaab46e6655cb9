//! Comparing profiler files.

use perf_report::{Comparison, Error, OpsDiff, OpsQuery, Profile, Status};

const HEADER: &str = "OP CODE,DEVICE ID,METAL TRACE ID,METAL TRACE REPLAY SESSION ID,DEVICE KERNEL DURATION [ns],\
    DEVICE FW DURATION [ns],DEVICE FW START CYCLE,DEVICE FW END CYCLE,DEVICE BRISC KERNEL DURATION [ns]";

/// The rows have spaces between them, and may lack their last cells.
fn read(rows: &str) -> Result<Profile, Error> {
    let pad = |row: &str| format!("\n{row}{}", ",".repeat(9 - row.split(',').count()));
    let text = HEADER.to_owned() + &String::from_iter(rows.split(' ').map(pad));
    OpsQuery::default().read_to_compare(text.as_bytes())
}

fn diff(old: &str, new: &str) -> OpsDiff {
    Comparison::default().profiles(&read(old).unwrap(), &read(new).unwrap())
}

#[test]
fn the_number_of_replays_makes_no_difference() {
    let old = "A,0,,,500 A,0,0,1,100 A,0,0,2,100 B,0,1,1,40";
    let same = diff(
        old,
        "A,0,,,500 A,0,0,1,100 B,0,1,1,40 B,0,1,2,40 B,0,1,3,40",
    );
    assert_eq!(
        (same.status, same.new.kernel_ns, same.new.count),
        (Status::Pass, 140.0, 2)
    );
    for slower in [
        "A,0,,,500 A,0,0,1,104 B,0,1,1,40",
        "A,0,,,600 A,0,0,1,100 B,0,1,1,40",
    ] {
        assert_eq!(diff(old, slower).status, Status::Regression, "{slower}");
    }
    let cut_short = diff(old, "A,0,0,1,10 A,0,0,1,90 A,0,0,2,10");
    assert_eq!(cut_short.new.kernel_ns, 100.0);
    let uneven = read("A,0,7,1,10 A,0,7,2,10 A,0,7,2,90").unwrap_err();
    assert!(uneven.to_string().contains("each replay of trace 7"));
}

#[test]
fn the_slowest_device_and_the_elapsed_time_are_judged_too() {
    for (old, new, name, ns) in [
        (
            "A,0,,,100 A,1,,,100",
            "A,0,,,150 A,1,,,40",
            "slowest device",
            150.0,
        ),
        (
            "A,0,,,9,10,0,10 B,0,,,9,10,0,10",
            "A,0,,,9,10,0,10 B,0,,,9,10,10,20",
            "elapsed",
            20.0,
        ),
    ] {
        let diff = diff(old, new);
        assert_eq!(diff.status, Status::Regression);
        assert_eq!((&*diff.figures[0].name, diff.figures[0].new_ns), (name, ns));
    }
}

#[test]
fn an_op_that_lost_its_times_is_refused() {
    let whole = "A,0,,,100 B,0,,,50 B,0,,,50";
    for lost in [
        "A,0,,,130 B,0 B,0",
        "A,0,,,100 B,0,,,50 B,0,,,-",
        "A,0,,,100 B",
        "A,0,,,100 B,0,,,0",
    ] {
        for diff in [diff(whole, lost), diff(lost, whole)] {
            assert_eq!(diff.status, Status::Invalid, "{lost}");
            assert!(diff.fault().unwrap().ends_with("`B`"));
        }
        assert_eq!(diff(lost, lost).status, Status::Pass);
    }
    assert_eq!(diff(whole, "A,0,,,100").status, Status::Improvement);
}
