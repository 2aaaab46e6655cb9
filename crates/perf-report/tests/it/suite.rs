//! A simulation of whole suites, for the gate's false alarms and its catches.

use fastrand::Rng;
use itertools::Itertools;
use perf_report::{Direction, Gate, History, Key, Metric, Outcome, Run, Series, Status};

use crate::{normal, run_of};

const MODELS: usize = 100;
const RUNS: usize = 30;

#[derive(Clone, Copy, Debug)]
struct Machine {
    /// Each model's noise is drawn from this range, evenly in its logarithm.
    noise: [f64; 2],
    /// The share of runs that are 5% to 30% slower.
    outliers: f64,
    /// Whether the suspects are run once more.
    again: bool,
}

const QUIET: Machine = Machine {
    noise: [0.01; 2],
    outliers: 0.0,
    again: false,
};
const DISTURBED: Machine = Machine {
    outliers: 0.02,
    again: true,
    ..QUIET
};

impl Machine {
    fn time(self, noise: f64, rng: &mut Rng) -> f64 {
        let disturbance = f64::from(rng.f64() < self.outliers) * (0.05 + 0.25 * rng.f64());
        1000.0 * (noise * normal(rng)).exp() * (1.0 + disturbance)
    }

    /// A run of the `chosen` models, which are slower by `factor`.
    fn run(self, noises: &[f64], chosen: &[usize], factor: f64, rng: &mut Rng) -> Run {
        let row = |&model: &usize| format!("{model},,1,{}", factor * self.time(noises[model], rng));
        let rows = chosen.iter().map(row).join("\n");
        run_of(&[("a", &format!("Model,Setting,Batch,cycles\n{rows}"))])
    }

    /// The share of healthy runs that do not pass, and that of 5% slow-downs that are caught.
    fn rates(self, suites: usize, seed: u64) -> (f64, f64) {
        let (mut rng, mut alarms, mut caught) = (Rng::with_seed(seed), 0, 0);
        let ([least, most], models) = (self.noise, (0..MODELS).collect_vec());
        for _ in 0..suites {
            let noise = |_| least * (most / least).powf(rng.f64());
            let noises = models.iter().map(noise).collect_vec();
            let (mut gate, mut history) = (Gate::default(), History::default());
            for (model, &noise) in noises.iter().enumerate() {
                let metric = Metric::custom("cycles", "", Some(Direction::Lower));
                let mut series = Series::new(Key::new(&model.to_string(), "", 1).unwrap(), metric);
                (0..RUNS)
                    .for_each(|at| series.push(at.to_string().into(), self.time(noise, &mut rng)));
                history.series.push(series);
            }
            gate.history = Some(history);
            let mut check = |factor| {
                let first = self.run(&noises, &models, factor, &mut rng);
                let verdict = gate.check(&first);
                let suspects = verdict.failing_models().map(|it| it.parse().unwrap());
                match &suspects.collect_vec()[..] {
                    suspects @ [_, ..] if self.again => {
                        gate.check_again(&first, &self.run(&noises, suspects, factor, &mut rng))
                    }
                    _ => verdict,
                }
            };
            alarms += usize::from(check(1.0).outcome() != Outcome::Passed);
            caught += check(1.05).count(Status::Regression);
        }
        let rates = (
            alarms as f64 / suites as f64,
            caught as f64 / (suites * MODELS) as f64,
        );
        println!(
            "{self:?}: {:.1}% of healthy runs fail, {:.1}% caught",
            100.0 * rates.0,
            100.0 * rates.1
        );
        rates
    }
}

/// So few suites measure the catches well, and show only a gross excess of false alarms.
#[test]
fn a_few_suites_catch_their_slow_downs() {
    let (alarms, caught) = QUIET.rates(12, 1);
    assert!(alarms <= 0.17 && caught >= 0.8);
    let (alarms, caught) = DISTURBED.rates(8, 2);
    assert!(alarms <= 0.25 && caught >= 0.75);
}

#[test]
#[ignore = "long, and best in a release build"]
fn exhaustive_false_alarms_stay_within_their_budget() {
    let (alarms, caught) = QUIET.rates(1000, 31);
    assert!(alarms <= 0.05 && caught >= 0.8);
    let (alarms, caught) = DISTURBED.rates(1000, 32);
    assert!(alarms <= 0.1 && caught >= 0.75);
    let noise = [0.003, 0.1];
    assert!(Machine { noise, ..QUIET }.rates(1000, 33).0 <= 0.05);
    Machine {
        again: false,
        ..DISTURBED
    }
    .rates(200, 34);
}
