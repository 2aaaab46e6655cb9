//! The stages of pinned plans, and whole workloads.

use conv_cost::ipu::{Calibration, Chip, Grouping, Ipu, Job, Method, Plan, Workload};
use conv_cost::{Axis, Cycles, DataType, Layer, Pass, PlanEstimates, Stage};

use super::{best, resnet_layer};

#[test]
fn a_large_product_nears_each_chips_peak_rate() {
    use DataType::{Float, Half, Quarter};
    for (chip, data, partials, macs_per_cycle) in [
        (Chip::Mk1, Half, Half, 32.0),
        (Chip::Mk1, Float, Float, 8.0),
        (Chip::Mk2, Half, Float, 32.0),
        (Chip::Mk2, Half, Half, 64.0),
        (Chip::Mk2, Float, Float, 16.0),
        (Chip::Mk2Fp8, Quarter, Half, 128.0),
    ] {
        let ipu = Ipu::new(chip)
            .with_partials(partials)
            .unwrap()
            .with_tiles(1)
            .unwrap();
        let layer = Layer::matmul(data, 600, 32, 16).build().unwrap();
        let compute = best(&ipu, &layer, Pass::Forward).stage_cycles(Stage::Compute);
        let share = layer.macs() as f64 / compute.0 as f64 / macs_per_cycle;
        assert!(
            (0.85..1.0).contains(&share),
            "{chip} {data} {partials}: {share}"
        );
    }
}

#[test]
fn a_small_product_costs_what_the_rules_give_by_hand() {
    let ipu = Ipu::new(Chip::Mk2)
        .with_tiles(4)
        .unwrap()
        .with_calibration(Calibration::PRIOR);
    let layer = Layer::matmul(DataType::Half, 120, 64, 16).build().unwrap();
    let mut plan = Plan::default();
    (plan.partition.in_channels, plan.partition.out_channels) = (2, 2);
    let costed = ipu.cost(&layer, Pass::Forward, &plan).unwrap();

    let compute = 100 + 2 * (170 + 24 * 120 / 6);
    // Half of the 120 x 32 inputs are on the tile already, as are all of its weights.
    let (inputs, partials) = (120 * 32 * 2, 120 * 8 * 4);
    let exchange = (300 + inputs / 2 / 8) + (300 + partials / 2 / 4);
    let reduction = 288 + partials / 8;
    let stages = [Stage::Compute, Stage::Exchange, Stage::Reduction];
    assert_eq!(
        stages.map(|stage| costed.stage_cycles(stage).0),
        [compute, exchange, reduction]
    );
    assert_eq!(costed.cycles(), Cycles(compute + exchange + reduction));
}

#[test]
fn each_stage_appears_only_with_its_cause() {
    use Stage::*;
    let busy = |layer: &Layer, change: fn(&mut Plan)| {
        let mut plan = Plan::default();
        change(&mut plan);
        let costed = Ipu::new(Chip::Mk2Fp8)
            .cost(layer, Pass::Forward, &plan)
            .unwrap();
        let stages = Stage::ALL.map(|stage| costed.stage_cycles(stage).0);
        assert_eq!(costed.cycles().0, stages.iter().sum::<u64>());
        assert_eq!(
            costed.estimates.to_string().parse::<PlanEstimates>(),
            Ok(costed.estimates.clone())
        );
        let others = Stage::ALL
            .into_iter()
            .filter(|stage| ![Exchange, Compute].contains(stage));
        Vec::from_iter(others.filter(|&stage| costed.stage_cycles(stage).0 > 0))
    };
    let half = &resnet_layer();
    assert_eq!(busy(half, |_| {}), [Reduction]);
    assert_eq!(
        busy(half, |plan| plan.transform.expand[0] = true),
        [Transform, Reduction]
    );
    assert_eq!(
        busy(half, |plan| plan.partition.serial_out_channels = 2),
        [
            Broadcast,
            Rearrangement,
            DynamicSlice,
            Reduction,
            DynamicUpdate
        ]
    );
    assert_eq!(
        busy(half, |plan| plan.partition.serial_in_channels = 2),
        [Rearrangement, DynamicSlice, AddInPlace, OutputCast]
    );
    let quarter = &Layer::matmul(DataType::Quarter, 8, 9, 8).build().unwrap();
    let hmac =
        |plan: &mut Plan| (plan.method, plan.grouping) = (Method::Hmac, Grouping::new(1, 4, 1));
    assert_eq!(busy(quarter, hmac), [TileLevelTransform, InputsCast]);
}

#[test]
fn a_backward_pass_multiplies_like_the_transposed_convolution() {
    let ipu = Ipu::new(Chip::Mk2);
    let forward = Layer::convolution(DataType::Half, 32, 64, &[Axis::new(21, 3).with_stride(2)]);
    let mut axis = Axis::new(10, 3).with_padding(2, 2);
    axis.input_dilation = 2;
    let transposed = Layer::convolution(DataType::Half, 64, 32, &[axis]);
    let compute = |layer: Layer, pass| {
        ipu.cost(&layer, pass, &Plan::default())
            .unwrap()
            .stage_cycles(Stage::Compute)
    };
    assert_eq!(
        compute(forward.build().unwrap(), Pass::Backward),
        compute(transposed.build().unwrap(), Pass::Forward)
    );
}

#[test]
fn a_training_step_is_its_passes_and_the_update() {
    let (ipu, layer) = (Ipu::new(Chip::Mk2), resnet_layer());
    let step = ipu
        .estimate_workload(&layer, Workload::TrainingStep)
        .unwrap();
    let passes: u64 = Pass::ALL
        .map(|pass| best(&ipu, &layer, pass).cycles().0)
        .iter()
        .sum();
    let update = step.parts.last().unwrap();
    assert_eq!(
        (update.name, step.cycles.0),
        ("scaledAdd", passes + update.cycles.0)
    );
    assert_eq!(
        (step.bottleneck().unwrap().name, step.unvalidated),
        ("compute", None)
    );

    let halves = ipu.with_partials(DataType::Half).unwrap();
    let reason = halves
        .estimate_workload(&layer, Workload::TrainingStep)
        .unwrap()
        .unvalidated;
    assert_eq!(reason, Some("no reference figure has half partials"));
}

#[test]
fn there_are_at_most_24_fitted_constants() {
    assert!(Calibration::default().iter().count() <= 24);
}

#[test]
fn a_row_needs_few_columns_and_a_bad_cell_is_named() {
    let read = |extra: &[(&'static str, &'static str)]| {
        let base = [
            ("target", "IPU2"),
            ("in_chans", "128"),
            ("out_chans", " 128 "),
        ];
        Job::from_row(|column| {
            extra
                .iter()
                .chain(&base)
                .find(|cell| cell.0 == column)
                .map(|cell| cell.1)
        })
    };
    let job = read(&[
        ("batch", "4"),
        ("field", "28x28"),
        ("kernel", "3"),
        ("pad_lower", "1X1"),
        ("pad_upper", "1"),
    ])
    .unwrap();
    assert_eq!((job.ipu, job.layer), (Ipu::new(Chip::Mk2), resnet_layer()));
    for (cell, named) in [
        (("in_chans", ""), "in column in_chans, found nothing"),
        (("kernel", "3x3"), "as many sizes in column kernel"),
        (("passes", "all"), "in column passes"),
        (
            ("options", "use128BitConvUnitLoad=true"),
            "use128BitConvUnitLoad",
        ),
        (("options", "availableMemoryProportion=NaN"), "from 0 to 1"),
    ] {
        let error = read(&[cell]).unwrap_err().to_string();
        assert!(error.contains(named), "{error}");
    }
}
