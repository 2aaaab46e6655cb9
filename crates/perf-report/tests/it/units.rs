//! Units, their directions, and dates in a history.

use perf_report::Direction::{Higher, Lower};
use perf_report::{
    Comparison, CsvColumns, Error, Gate, History, Metric, Run, Samples, Series, Status,
};

use crate::{run_of, statuses};

fn metric(name: &str) -> Metric {
    name.parse().unwrap()
}

fn shard(column: &str, value: f64) -> Run {
    run_of(&[("f", &format!("Model,Setting,Batch,{column}\nm,s,1,{value}"))])
}

fn history(text: &str) -> Result<History, Error> {
    CsvColumns::default().read(text.as_bytes())
}

#[test]
fn a_count_over_a_time_is_a_rate_and_a_time_for_each_a_cost() {
    let rates = "Score (ops/ms),Memory (bytes/cycle),tokens_per_us,x (frames per minute),QPS,Peak [GFLOPS],\
        tflops,TOPS,x (TOPS/W),x (MS/s),x (MACs/cycle),x (inferences/mJ),Link (Gbps),x (cycles/us),Bandwidth (GB)";
    let costs = "x (ms/op),x (ns/iter),x (cycles/byte),Throughput (ms/op),Latency at 100 QPS (ms),LAG (MS),\
        latency_at_9_qps,cycles per byte,x (µs),Peak (MiB),x (allocs/op),x (mJ/inference),pause (ms/s),time_per_cycle";
    let unknown = "Accuracy (min),Score (p99),ops,stops,laptops,Top1";
    for (names, direction) in [(rates, Some(Higher)), (costs, Some(Lower)), (unknown, None)] {
        for name in names.split(',') {
            assert_eq!(metric(name).direction(), direction, "{name}");
        }
    }
}

#[test]
fn a_cost_s_word_is_not_enough_beside_one_that_may_turn_it() {
    for name in ["Free memory (MB)", "Compute time utilization (%)"] {
        assert_eq!(metric(name).direction(), None, "{name}");
    }
}

#[test]
fn units_of_one_kind_convert() {
    for (from, to, expected) in [
        ("Latency (ms)", "latency [us]", Some(1100.0)),
        ("latency_ms", "latency_s", Some(0.0011)),
        ("Inference Time (ms)", "Inference Time (sec)", Some(0.0011)),
        ("x (ops/ms)", "x (Kops/s)", Some(1.1)),
        ("x (TFLOPS)", "x (GFLOP/s)", Some(1100.0)),
        ("x (MiB)", "x (KiB)", Some(1126.4)),
        ("x (MB/s)", "x (Mbps)", Some(8.8)),
        ("x (us/iter)", "x (ns)", Some(1100.0)),
        ("x (W)", "x (mW)", Some(1100.0)),
        ("x (ms)", "x (cycles)", None),
        ("x (ms)", "xy (ms)", None),
        ("x (ms/token)", "x (ms)", None),
        ("x (min)", "x (ms)", None),
    ] {
        assert_eq!(
            metric(from).convert(1.1, &metric(to)),
            expected,
            "{from} {to}"
        );
    }
}

#[test]
fn a_column_that_changed_its_unit_is_still_compared() {
    let old = shard("Latency (ms)", 2.0);
    let mut by_target = Gate::default();
    let target = "target = [{model = 'm', metric = 'Latency (ms)', value = 2, floor = 0.1}]";
    by_target.targets = target.parse().unwrap();
    let key = old.rows().next().unwrap().0.key().clone();
    let (mut series, mut earlier) = (Series::new(key, metric("Latency (ms)")), History::default());
    (0..5).for_each(|at| series.push(format!("c{at}").into(), 2.0));
    earlier.series.push(series);
    let mut by_history = Gate::default();
    by_history.history = Some(earlier);
    for (column, value, status) in [
        ("Latency (us)", 2000.0, Status::Pass),
        ("Latency (s)", 0.003, Status::Regression),
        ("Latency (cycles)", 2.0, Status::Invalid),
    ] {
        let new = shard(column, value);
        let diff = Comparison::default().samples(&Samples::from(&old), &Samples::from(&new));
        assert!(
            diff.differences.iter().map(|it| it.status).eq([status]),
            "{diff:?}"
        );
        for gate in [&by_target, &by_history] {
            let mut found = statuses(&gate.check(&new));
            found.retain(|&it| status != Status::Invalid || it != Status::Unchecked);
            assert_eq!(found, [status], "{column}");
        }
    }
    let within_the_floor = by_target.check(&shard("Latency (us)", 2090.0));
    assert_eq!(statuses(&within_the_floor), [Status::Pass]);
}

#[test]
fn each_series_of_a_history_has_its_own_unit_and_direction() {
    let text = "series,commit,value,unit\na,x,900,us\nb,x,5,img/s\nc,x,1,points\na,y,1.5,ms\n";
    let directions =
        |it: &History| Vec::from_iter(it.series.iter().flat_map(|it| it.metric().direction()));
    let read = history(text).unwrap();
    assert_eq!(read.series[0].values(), [900.0, 1500.0]);
    assert_eq!(directions(&read), [Lower, Higher, Lower]);
    let mut fixed = CsvColumns::default();
    fixed.is_direction_fixed = true;
    assert_eq!(
        directions(&fixed.read(text.as_bytes()).unwrap()),
        [Lower; 3]
    );
    for unit in ["cycles", ""] {
        let error = history(&format!("{text}a,z,1,{unit}")).unwrap_err();
        assert_eq!(error.line(), Some(6), "{error}");
    }
}

fn dated(dates: &str) -> Result<History, Error> {
    let rows = (1..)
        .zip(dates.split('|'))
        .map(|(at, date)| format!("\"{date}\",a,c{at},{at}\n"));
    history(&format!(
        "Date,series,commit,value\n{}",
        String::from_iter(rows)
    ))
}

#[test]
fn dates_order_the_rows_however_they_are_spelt() {
    for dates in [
        "2026-02-01|2025-12-31|2026-01-13",
        "2026_02_01|2025.12.31|2026/1/13",
        "01/02/2026|31/12/2025|13/01/2026",
        "2/1/26|12/31/25|1/13/26",
        "01.02.2026|02.12.2025|03.01.2026",
        "1 Feb 2026|December 31st, 2025|13-Jan-26",
        "20260201|20251231|20260113",
        "1769904000|1767139200|1768262400",
        "2026-01-01T09:00:00Z|2026-01-01T12:00:00+05:30|2026-01-01 03:00 -0400",
        "1/1/2026 1:00 PM|1/1/2026 12:30 AM|1/1/2026 11:00 AM",
        "Sun Feb 1 10:00:00 2026 +0100|Wed Dec 31 10:00:00 2025 +0100|Tue, 13 Jan 2026 10:00:00 GMT",
    ] {
        let read = dated(dates).unwrap();
        assert_eq!(read.series[0].values(), [2.0, 3.0, 1.0], "{dates}");
        assert_eq!(read.commits, ["c2", "c3", "c1"].map(Into::into));
    }
    let newest_first = dated("2026-01-02|2026-01-02|2026-01-01").unwrap();
    assert_eq!(newest_first.series[0].values(), [3.0, 2.0, 1.0]);
    let durations = history("series,commit,value,time\na,x,1,9.5\na,y,2,3.5").unwrap();
    assert_eq!(durations.series[0].values(), [1.0, 2.0]);
}

#[test]
fn a_date_that_settles_no_order_is_named() {
    for (dates, line, cause) in [
        ("01/02/2026|02/01/2026", 2, "ambiguous"),
        ("13/02/2026|02/13/2026", 3, "in the order of the rows above"),
        ("2026-01-01|soon", 3, "a date such as"),
        ("2026-01-01|", 3, "in every row"),
    ] {
        let error = dated(dates).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(error.line(), Some(line));
    }
}
