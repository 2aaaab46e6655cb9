//! Comparing two runs.

use perf_report::{Comparison, Difference, Direction, Key, Metric, Samples, Status};

fn compare(old: &[f64], new: &[f64]) -> Difference {
    let [old, new] = [old, new].map(|values| {
        let mut samples = Samples::default();
        let (key, metric) = (
            Key::new("net", "", 1).unwrap(),
            Metric::custom("t", "ns", Some(Direction::Lower)),
        );
        values
            .iter()
            .for_each(|&value| samples.push(key.clone(), metric.clone(), value));
        samples
    });
    Comparison::default()
        .samples(&old, &new)
        .differences
        .remove(0)
}

#[test]
fn single_values_are_held_to_the_margin() {
    for (old, new, status) in [
        (&[100.0][..], &[101.0][..], Status::Pass),
        (&[100.0], &[102.0], Status::Regression),
        (&[100.0], &[98.0], Status::Improvement),
        (&[100.0], &[], Status::Missing),
        (&[], &[100.0], Status::Unchecked),
        (&[100.0], &[f64::NAN], Status::Invalid),
        // Three a side can never reach 0.05, so the test must not excuse them.
        (&[100.0; 3], &[200.0; 3], Status::Regression),
    ] {
        assert_eq!(compare(old, new).status, status, "{old:?} {new:?}");
    }
}

#[test]
fn small_samples_get_an_exact_p() {
    // Of the 70 ways to pick four of eight, one puts them lowest and one highest.
    let apart = compare(&[1.0, 2.0, 3.0, 4.0], &[5.0, 6.0, 7.0, 8.0]);
    assert_eq!(
        (apart.u, apart.p_value, apart.status),
        (Some(0.0), Some(2.0 / 70.0), Status::Regression)
    );
    let touching = compare(&[1.0, 2.0, 3.0, 5.0], &[4.0, 6.0, 7.0, 8.0]);
    assert_eq!(
        (touching.p_value, touching.status),
        (Some(4.0 / 70.0), Status::Pass)
    );
    assert_eq!(compare(&[1.0; 4], &[2.0; 4]).p_value, Some(2.0 / 70.0));
    assert_eq!(compare(&[1.0; 40], &[1.0; 40]).p_value, Some(1.0));
}

#[test]
fn large_samples_with_ties_agree_with_scipy() {
    let [old, new] = [0, 3].map(|shift| {
        (0..40)
            .map(|n| f64::from(n / 2 + shift))
            .collect::<Vec<_>>()
    });
    let difference = compare(&old, &new);
    // scipy.stats.mannwhitneyu(old, new, method="asymptotic")
    assert_eq!(difference.u, Some(578.0));
    assert!((difference.p_value.unwrap() - 0.03287664528842724).abs() < 1e-12);
}
