//! Graphcore's own files.

use std::collections::{BTreeMap, BTreeSet};

use conv_cost::ipu::{Calibration, Chip, Constraints, Ipu, Job, Method, Plan};
use conv_cost::{Axis, DataType, Layer, Pass, Stage};
use test_support::{data, data_text};

fn files(folder: &str) -> Vec<(String, String)> {
    let paths = data(folder)
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let read = |path: std::path::PathBuf| {
        (
            path.display().to_string(),
            std::fs::read_to_string(path).unwrap(),
        )
    };
    paths.map(read).collect()
}

/// The rows of a table that has no quotes, each by its columns' names.
fn rows(table: &str) -> Vec<BTreeMap<&str, &str>> {
    let header = table.lines().next().unwrap();
    let row = |line| header.split(',').zip(str::split(line, ',')).collect();
    table.lines().skip(1).map(row).collect()
}

/// For each of five folds, the constants that `ipu-fit refit` fitted to the other four. The reference
/// timings, and the shapes of the reference layers in sorted order, are dealt to the folds in turn.
fn folds() -> [Calibration; 5] {
    let rows = rows(include_str!("folds.csv"));
    std::array::from_fn(|fold| {
        let mut calibration = Calibration::PRIOR;
        for (name, _) in Calibration::PRIOR.iter() {
            calibration
                .set(name, rows[fold][name].parse().unwrap())
                .unwrap();
        }
        calibration
    })
}

#[test]
#[ignore = "needs the data folder"]
fn layers_that_were_not_fitted_are_within_the_targets() {
    let table = data_text("conv-cost/ipu_layers_dev.csv");
    let (rows, folds) = (rows(&table), folds());
    let shapes = BTreeSet::from_iter(rows.iter().map(|row| row["shape_group"]));
    let fold_of = BTreeMap::from_iter(shapes.into_iter().zip(folds.iter().cycle()));
    let mut errors = Vec::from_iter(rows.iter().map(|row| {
        let job = Job::from_row(|column| row.get(column).copied()).unwrap();
        let ipu = job
            .ipu
            .with_calibration(fold_of[row["shape_group"]].clone());
        let estimate = ipu.estimate_workload(&job.layer, job.workload).unwrap();
        (estimate.cycles.0 as f64 / row["cycles"].parse::<f64>().unwrap() - 1.0).abs()
    }));
    errors.sort_by(f64::total_cmp);
    assert_eq!(errors.len(), 240);
    let (mean, median) = (errors.iter().sum::<f64>() / 240.0, errors[120]);
    assert!(mean <= 0.07 && median <= 0.035, "{mean} {median}");
}

#[test]
#[ignore = "needs the data folder"]
fn the_compute_stage_is_within_2_percent_of_timings_that_were_not_fitted() {
    let ipu = Ipu::new(Chip::Mk2).with_partials(DataType::Half).unwrap();
    let folds = folds().map(|calibration| ipu.clone().with_calibration(calibration));
    let mut plan = Plan::default();
    (plan.method, plan.grouping.out_channels) = (Method::Amp { engines: 16 }, 16);
    let table = data_text("conv-cost/amp_1x1_mk2_hardware.csv");
    assert_eq!(table.lines().count(), 1 + 96);
    for (line, ipu) in table.lines().skip(1).zip(folds.iter().cycle()) {
        let rows = line.split(',').next().unwrap().parse().unwrap();
        let measured: f64 = line.rsplit(',').next().unwrap().parse().unwrap();
        let layer = Layer::matmul(DataType::Half, rows, 16, 16).build().unwrap();
        let compute = ipu
            .cost(&layer, Pass::Forward, &plan)
            .unwrap()
            .stage_cycles(Stage::Compute);
        assert!(
            (compute.0 as f64 / measured - 1.0).abs() <= 0.02,
            "{line}: {compute:?}"
        );
    }
}

#[test]
#[ignore = "needs the data folder"]
fn every_layer_file_is_planned() {
    let (ipu, files) = (Ipu::new(Chip::Mk2Fp8), files("conv-cost/conv_params"));
    assert_eq!(files.len(), 5);
    for (name, json) in files {
        let layer = Layer::from_json(&json).unwrap();
        for pass in Pass::ALL {
            let plan = super::best(&ipu, &layer, pass).plan;
            assert_eq!(ipu.check(&layer, pass, &plan), Ok(Vec::new()), "{name}");
        }
    }
}

#[test]
#[ignore = "needs the data folder"]
fn every_constraints_file_is_honoured() {
    let axis = Axis::new(56, 7).with_stride(2).with_padding(3, 3);
    let dense = Layer::convolution(DataType::Half, 1024, 512, &[axis, axis]).batch(8);
    let depthwise = Layer::depthwise(DataType::Half, 24, &[Axis::new(28, 5); 2]);
    let ipu = Ipu::new(Chip::Mk2).with_memory_proportion(1.0).unwrap();
    let files = files("conv-cost/plan_constraints");
    assert_eq!(files.len(), 12);
    for (name, json) in files {
        let layer = if name.contains("/pc_") {
            dense
        } else {
            depthwise
        }
        .build()
        .unwrap();
        let constraints = Constraints::from_json(&json).unwrap();
        let plan = ipu
            .plan(&layer, Pass::Forward, &constraints)
            .expect(&name)
            .best
            .plan;
        let asked = serde_json::from_str(&json).unwrap();
        assert!(
            meets(&serde_json::to_value(plan).unwrap(), &asked),
            "{name}: {plan}"
        );
    }
}

/// Whether `plan` has all that is `asked`. Level "1" only repeats level "0" in these files.
fn meets(plan: &serde_json::Value, asked: &serde_json::Value) -> bool {
    let Some(asked) = asked.as_object() else {
        return plan == asked;
    };
    asked.iter().all(|(key, value)| match key.as_str() {
        "combineConvGroupsFactor" => value.as_array().unwrap().contains(&plan[key][0]),
        "1" if value.is_object() => meets(&plan["0"], value),
        _ => meets(&plan[key], value),
    })
}
