//! Profiler files.

use itertools::Itertools;
use perf_report::{DeviceRule, Error, OpsQuery, Profile};

const HEADER: &str = "OP CODE,OP TYPE,DEVICE ID,ATTRIBUTES,DEVICE FW START CYCLE,DEVICE FW END CYCLE,\
    OP TO OP LATENCY [ns],DEVICE FW DURATION [ns],DEVICE KERNEL DURATION [ns],DEVICE BRISC KERNEL DURATION [ns],NOTE";

fn op(name: &str, device: u32, ns: u32) -> String {
    format!("{name},tt_dnn_device,{device},\"{{\"\"a\"\": 1,\n2}}\",,,0,{ns},{ns},-,")
}

fn signpost(label: &str) -> String {
    format!("{label},signpost,,,,,,,,,")
}

fn read(rows: &[String], set: impl FnOnce(&mut OpsQuery)) -> Result<Profile, Error> {
    let mut query = OpsQuery::default();
    set(&mut query);
    query.read(format!("{HEADER}\r\n{}", rows.join("\r\n")).as_bytes())
}

fn slowest(query: &mut OpsQuery) {
    query.devices = DeviceRule::Slowest;
}

#[test]
fn a_window_runs_from_one_signpost_to_the_next() {
    let rows = [
        op("A", 0, 1),
        signpost("go"),
        op("A", 0, 20),
        signpost("go"),
        op("B", 0, 300),
        signpost("end"),
    ];
    let total = |from: Option<&str>, to: Option<&str>| {
        let profile = read(&rows, |query| {
            (query.from, query.to) = (from.map(Into::into), to.map(Into::into))
        });
        profile
            .map(|profile| profile.times.kernel_ns)
            .map_err(|error| error.to_string())
    };
    assert_eq!(total(None, None), Ok(321.0));
    assert_eq!(total(None, Some("go")), Ok(1.0));
    assert_eq!(total(Some("go"), Some("go")), Ok(20.0));
    assert_eq!(total(Some("go"), Some("end")), Ok(320.0));
    for (from, to) in [
        (Some("end"), None),
        (Some("Go"), None),
        (Some("end"), Some("go")),
    ] {
        assert!(
            total(from, to)
                .unwrap_err()
                .ends_with("signposts in the file: `go`, `end`")
        );
    }
    let error = read(&rows, |query| query.op = Some("C".into())).unwrap_err();
    assert!(
        error.to_string().ends_with("ops present: `A`, `B`"),
        "{error}"
    );
}

#[test]
fn extra_ops_on_any_device_leave_the_others_paired() {
    let layer = ["Matmul", "Add", "Norm", "Matmul", "AllGatherAsync"];
    let mut rng = fastrand::Rng::with_seed(2);
    let (mut queues, mut expected) = ([const { Vec::new() }; 3], 0.0);
    for name in layer.into_iter().cycle().take(5000) {
        let times = [(); 3].map(|()| 3 * rng.u32(1..1000));
        (0..3).for_each(|device| queues[device].push(op(name, device as u32, times[device])));
        let paired = if name == "AllGatherAsync" {
            times.iter().sum::<u32>() / 3
        } else {
            times.into_iter().max().unwrap()
        };
        expected += f64::from(paired);
        if name == "Matmul" && rng.u32(0..4) == 0 {
            let device = rng.usize(0..3);
            queues[device].push(op(&format!("Only{device}"), device as u32, 7));
            expected += 7.0;
        }
    }
    assert_eq!(
        read(&queues.concat(), slowest).unwrap().times.kernel_ns,
        expected
    );
}

/// How many ops two devices that run these names come to.
fn paired_count(devices: [&[u32]; 2]) -> usize {
    let queue = |(device, names): (u32, &[u32])| {
        names
            .iter()
            .map(|name| op(&format!("Op{name}"), device, 1))
            .collect_vec()
    };
    let rows = (0..).zip(devices).flat_map(queue).collect_vec();
    read(&rows, slowest).unwrap().times.count
}

#[test]
fn as_many_ops_are_paired_as_the_textbook_table_finds() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..200 {
        let [left, right] = [(); 2].map(|()| {
            let (length, names) = (rng.usize(1..60), rng.u32(1..6));
            (0..length).map(|_| rng.u32(0..names)).collect_vec()
        });
        let mut common = vec![vec![0; right.len() + 1]; left.len() + 1];
        for (x, y) in (0..left.len()).cartesian_product(0..right.len()) {
            let both = common[x][y] + usize::from(left[x] == right[y]);
            common[x + 1][y + 1] = both.max(common[x][y + 1]).max(common[x + 1][y]);
        }
        let expected = left.len() + right.len() - common[left.len()][right.len()];
        assert_eq!(
            paired_count([&left, &right]),
            expected,
            "{left:?} {right:?}"
        );
    }
}

#[test]
fn devices_stay_in_step_through_a_thousand_differences() {
    // With short layers or evenly spaced gaps, slipping by a layer would match more names.
    let layer = (0..50).map(|name| format!("Op{name}")).collect_vec();
    let mut rng = fastrand::Rng::with_seed(6);
    let (mut rows, mut expected, mut next_gap) = (Vec::new(), 0.0, 0);
    for (index, name) in layer.iter().cycle().take(40_000).enumerate() {
        let times = [(); 2].map(|()| rng.u32(1..1000));
        let absent = (index == next_gap).then(|| {
            next_gap += rng.usize(8..60);
            rng.usize(0..2)
        });
        let devices = (0..2).filter(|&device| Some(device) != absent);
        rows.extend(
            devices
                .clone()
                .map(|device| op(name, device as u32, times[device])),
        );
        expected += f64::from(devices.map(|device| times[device]).max().unwrap());
    }
    assert_eq!(read(&rows, slowest).unwrap().times.kernel_ns, expected);
}

#[test]
fn one_long_stretch_of_extra_ops_is_passed_over() {
    let mut rng = fastrand::Rng::with_seed(8);
    let all = (0..4000).map(|_| rng.u32(0..20)).collect_vec();
    assert_eq!(
        paired_count([&all, &[&all[..500], &all[3500..]].concat()]),
        4000
    );
}

#[test]
fn overlap_counts_once_in_the_elapsed_time() {
    // At two cycles a nanosecond, device 0 is busy from 0 to 300 and from 1000 to 1100.
    let spans = [
        (0, 1000, 1100),
        (0, 0, 200),
        (0, 100, 300),
        (0, 120, 140),
        (1, 5000, 5300),
    ];
    let rows = spans.map(|(device, start, end)| {
        format!("A,,{device},,{start},{end},0,{},1,1,", (end - start) / 2)
    });
    let profile = read(&rows, |_| ()).unwrap();
    assert_eq!(
        (profile.times.fw_ns, profile.elapsed_ns.map(f64::round)),
        (410.0, Some(200.0))
    );
}

#[test]
fn a_corrupt_row_is_flagged_and_only_the_sum_counts_it() {
    let rows = [
        op("A", 0, 5),
        "B,,0.0,,,,-8000000,9000000,9000000,,".to_owned(),
    ];
    let (sum, slowest) = (read(&rows, |_| ()).unwrap(), read(&rows, slowest).unwrap());
    assert_eq!(
        (sum.times.kernel_ns, slowest.times.kernel_ns),
        (9_000_005.0, 5.0)
    );
    assert_eq!((sum.corrupt[0].line, &sum.corrupt), (4, &slowest.corrupt));
}

#[test]
fn a_damaged_row_is_an_error_on_its_line() {
    for row in [
        "B,,0,,,,0,5,5,5",
        "Total,,,,,,0,5,5,5,",
        ",,,,,,,,,,ns",
        "B,,0,,,,0,5,five,5,",
        "B,,0,,,,0,5,nan,5,",
        "B,,0.5,,,,0,5,5,5,",
        "B,,0,\"open",
    ] {
        let error = read(&[op("A", 0, 5), row.to_owned()], |_| ()).unwrap_err();
        assert_eq!(error.line(), Some(4), "{row}: {error}");
    }
}

#[test]
fn a_point_between_thousands_is_not_read_as_a_decimal_one() {
    let text = format!("{HEADER}\nA,,0,,,,0,3.000,3.000,,").replace(',', ";");
    let error = OpsQuery::default().read(text.as_bytes()).unwrap_err();
    assert!(error.to_string().contains("thousands"), "{error}");
}

#[test]
fn a_file_from_a_spreadsheet_gives_the_same_totals() {
    let text = format!("{HEADER}\n{}\n{}\n", op("A", 0, 5), op("B", 1, 7));
    let read = |text: &str| OpsQuery::default().read(text.as_bytes()).unwrap();
    for variant in [
        text.replace(',', ";"),
        text.replace(',', "\t"),
        format!("Nightly, March\n\n{text},,,\n"),
        text.replace(HEADER, &HEADER.to_lowercase()),
        text.replace(
            HEADER,
            &HEADER
                .split(',')
                .map(|name| format!("\"{name}\""))
                .join(","),
        ),
    ] {
        assert_eq!(read(&variant), read(&text), "{variant}");
    }
}

mod with_data {
    use serde_json::Value;

    use super::*;

    fn close(found: f64, expected: &Value, case: &str) {
        assert!(
            (found - expected.as_f64().unwrap()).abs() <= 0.01,
            "{case}: {found}, not {expected}"
        );
    }

    fn each_case(vendor: &str, mut check: impl FnMut(&str, &str, &Value)) {
        let expected: Value = serde_json::from_str(&test_support::data_text(
            "perf-report/ops/expected_totals.json",
        ))
        .unwrap();
        assert_eq!(expected.as_object().unwrap().len(), 9);
        for (file, cases) in expected.as_object().unwrap() {
            let text = test_support::data_text(&format!("perf-report/ops/{file}"));
            cases[vendor]
                .as_array()
                .unwrap()
                .iter()
                .for_each(|case| check(file, &text, case));
        }
    }

    #[test]
    #[ignore = "needs the data folder"]
    fn sums_are_those_of_tt_metal() {
        each_case("tt_metal", |file, text, case| {
            let mut query = OpsQuery::default();
            query.op = case["op"].as_str().map(Into::into);
            if case["signposts"] == true {
                (query.from, query.to) = (Some("start".into()), Some("stop".into()));
            }
            let times = query.read(text.as_bytes()).unwrap().times;
            for (found, field) in [
                (times.fw_ns, "fw_ns"),
                (times.kernel_ns, "kernel_ns"),
                (times.brisc_ns, "brisc_ns"),
            ] {
                close(found, &case[field], file);
            }
        });
    }

    /// The query that means what these arguments do to tt-perf-report.
    fn query_of(args: &[&str], text: &str) -> OpsQuery {
        let mut query = OpsQuery::default();
        slowest(&mut query);
        match args {
            [] => {
                query.from = text
                    .lines()
                    .rev()
                    .find_map(|line| Some(line.split_once(",signpost,")?.0.into()))
            }
            ["--no-merge-devices"] => query.devices = DeviceRule::Sum,
            [_, from, _, to] => (query.from, query.to) = (Some((*from).into()), Some((*to).into())),
            _ => assert_eq!(args, ["--ignore-signposts"]),
        }
        query
    }

    #[test]
    #[ignore = "needs the data folder"]
    fn slowest_devices_are_those_of_tt_perf_report() {
        each_case("tt_perf_report", |file, text, case| {
            let args = case["args"]
                .as_array()
                .unwrap()
                .iter()
                .map(|arg| arg.as_str().unwrap())
                .collect_vec();
            let (profile, name) = (
                query_of(&args, text).read(text.as_bytes()),
                format!("{file} {args:?}"),
            );
            if case["ops"] == 0 {
                return assert!(profile.is_err(), "{name}");
            }
            let profile = profile.unwrap();
            if file == "composed_uneven_devices.csv" && profile.rule == DeviceRule::Slowest {
                // The vendor's 970 counts the last op twice.
                return assert_eq!((profile.times.count, profile.times.kernel_ns), (4, 790.0));
            }
            assert_eq!(case["ops"], profile.times.count, "{name}");
            close(profile.times.kernel_ns, &case["device_ns"], &name);
            close(profile.times.gap_ns, &case["gap_ns"], &name);
            for op in profile.ops {
                assert_eq!(
                    case["by_op"][&op.name][0], op.times.count,
                    "{name}: {}",
                    op.name
                );
                close(op.times.kernel_ns, &case["by_op"][&op.name][1], &name);
            }
        });
    }
}
