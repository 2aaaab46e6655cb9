//! Fitting the constants. For fixed plans the cycles are linear in them, so the fit takes turns:
//! it plans every layer, then solves for the least relative error under those plans.

use anyhow::Result;
use conv_cost::ipu::{Calibration, Chip, Constraints, Ipu, Method, Plan};
use conv_cost::{DataType, Layer, Pass, Stage};

use crate::reference::{Case, Timing};

const ROUNDS: usize = 12;
const SWEEPS: usize = 400;
/// No constant strays further from its prior than this factor, so each keeps its meaning.
const REACH: f64 = 4.0;
/// The pull towards the prior: doubling a constant costs as much as this error in one layer.
const PULL: f64 = 0.02;
/// Errors below this are weighed as squares, and larger ones by their size.
const SMALL_ERROR: f64 = 0.02;
/// The constant that hardware timings fix, and that the layers therefore leave alone.
const AMP_START: &str = "amp_start";

/// The compute stage of the vertex that was timed on hardware.
pub(crate) fn vertex_cycles(calibration: &Calibration, rows: u32) -> Result<f64> {
    let ipu = Ipu::new(Chip::Mk2)
        .with_partials(DataType::Half)?
        .with_calibration(calibration.clone());
    let layer = Layer::matmul(DataType::Half, rows, 16, 16).build()?;
    let mut plan = Plan::default();
    plan.method = Method::Amp { engines: 16 };
    plan.grouping.out_channels = 16;
    Ok(ipu
        .cost(&layer, Pass::Forward, &plan)?
        .stage_cycles(Stage::Compute)
        .0 as f64)
}

pub(crate) fn fit(cases: &[&Case], timings: &[&Timing]) -> Result<Calibration> {
    let mut calibration = Calibration::PRIOR;
    calibration.set(AMP_START, 0.0)?;
    let mut start = 0.0;
    for timing in timings {
        start += (timing.cycles - vertex_cycles(&calibration, timing.rows)?) / timings.len() as f64;
    }
    calibration.set(AMP_START, start.round())?;

    for _ in 0..ROUNDS {
        let lines = cases.iter().map(|case| Line::new(case, &calibration));
        let solved = solve(lines.collect::<Result<_>>()?, &calibration);
        // Half steps keep the plans from flipping to and fro.
        for ((name, old), new) in calibration.iter().zip(solved) {
            calibration.set(name, three_digits((old + new) / 2.0))?;
        }
    }
    Ok(calibration)
}

fn three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

/// A layer's relative error, and how it moves with each constant while its plans stay.
struct Line {
    error: f64,
    slopes: Vec<f64>,
}

impl Line {
    fn new(case: &Case, calibration: &Calibration) -> Result<Self> {
        let (layer, workload) = (&case.job.layer, case.job.workload);
        let ipu =
            |calibration: &Calibration| case.job.ipu.clone().with_calibration(calibration.clone());
        let mut plans = Vec::new();
        for &pass in workload.passes() {
            plans.push((
                pass,
                ipu(calibration)
                    .plan(layer, pass, &Constraints::default())?
                    .best
                    .plan,
            ));
        }
        let error = |ipu: Ipu| -> Result<f64> {
            let costed = plans
                .iter()
                .map(|(pass, plan)| ipu.cost(layer, *pass, plan));
            let estimate = ipu.combine(layer, workload, &costed.collect::<Result<Vec<_>, _>>()?)?;
            Ok(estimate.cycles.0 as f64 / case.cycles - 1.0)
        };
        let here = error(ipu(calibration))?;
        let slope = |(name, value): (&str, f64)| {
            let (mut nudged, step) = (calibration.clone(), value / 8.0);
            nudged.set(name, value - step)?;
            Ok((here - error(ipu(&nudged))?) / step)
        };
        Ok(Self {
            error: here,
            slopes: calibration.iter().map(slope).collect::<Result<_>>()?,
        })
    }
}

/// Reweighted least squares, one constant at a time.
fn solve(mut lines: Vec<Line>, start: &Calibration) -> Vec<f64> {
    let mut values = Vec::from_iter(start.iter().map(|(_, value)| value));
    for _ in 0..SWEEPS {
        for (index, (name, prior)) in Calibration::PRIOR.iter().enumerate() {
            if name == AMP_START {
                continue;
            }
            let mut curvature = 2.0 * PULL / (prior * prior);
            let mut gradient = curvature * (values[index] - prior);
            for line in &lines {
                let weighted = line.slopes[index] / line.error.abs().max(SMALL_ERROR);
                gradient += weighted * line.error;
                curvature += weighted * line.slopes[index];
            }
            let value = (values[index] - gradient / curvature).clamp(prior / REACH, prior * REACH);
            for line in &mut lines {
                line.error += line.slopes[index] * (value - values[index]);
            }
            values[index] = value;
        }
    }
    values
}
