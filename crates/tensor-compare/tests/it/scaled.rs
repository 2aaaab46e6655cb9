//! The default method.

use tensor_compare::{DType, Method, Report, Settings, compare, compare_scaled};

use crate::vector;

const FLOATS: [DType; 4] = [
    DType::Float16,
    DType::BFloat16,
    DType::Float32,
    DType::Float64,
];

fn alone(dtype: DType, actual: &[f64], golden: &[f64]) -> Report {
    let (mut actual, mut golden) = (vector(dtype, actual), vector(DType::Float64, golden));
    compare(&mut actual, &mut golden, &Settings::default()).unwrap()
}

fn beside(dtype: DType, actual: &[f64], golden: &[f64], third: &[f64]) -> Report {
    let (mut actual, mut golden) = (vector(dtype, actual), vector(DType::Float64, golden));
    compare_scaled(
        &mut actual,
        &mut golden,
        Some(&mut vector(dtype, third)),
        None,
    )
    .unwrap()
}

fn wave(count: u32, scale: f64) -> Vec<f64> {
    Vec::from_iter((1..=count).map(|index| f64::from(index).sin() * scale))
}

/// `values`, each off by up to `error` either way.
fn noisy(values: &[f64], error: f64, pace: f64) -> Vec<f64> {
    let noise = (1..).map(|index| (f64::from(index) * pace).cos() * error);
    Vec::from_iter(values.iter().zip(noise).map(|(value, noise)| value + noise))
}

#[test]
fn rounding_passes_and_one_wrong_element_fails_at_any_scale() {
    for (dtype, scale) in FLOATS.into_iter().flat_map(|it| [(it, 1e-4), (it, 1e3)]) {
        let golden = wave(40_000, scale);
        let right = alone(dtype, &golden, &golden);
        assert_eq!((right.method, right.passed()), (Method::Scaled, true));
        for place in [0, 20_000, 39_999] {
            let mut actual = golden.clone();
            actual[place] += scale / 8.0;
            let report = alone(dtype, &actual, &golden);
            assert_eq!(report.mismatches, 1, "{dtype} at {scale}");
            assert_eq!(report.worst[0].coordinates, [place as u64]);
        }
    }
}

#[test]
fn every_miss_is_counted_and_a_mask_hides_none() {
    let mut golden = wave(9_000, 1.0);
    golden.iter_mut().step_by(2).for_each(|it| *it = -1e30);
    let actual = Vec::from_iter(golden.iter().map(|it| it + 0.01));
    assert_eq!(alone(DType::Float32, &actual, &golden).mismatches, 4_500);
}

#[test]
fn float64_is_held_to_its_own_precision() {
    let golden = wave(100, 1.0);
    let single = Vec::from_iter(golden.iter().map(|&it| f64::from(it as f32)));
    assert!(alone(DType::Float32, &single, &golden).passed());
    assert!(!alone(DType::Float64, &single, &golden).passed());
}

#[test]
fn a_third_output_is_the_yardstick() {
    let golden = wave(2_000, 1.0);
    let judged = |ours, theirs| {
        let (actual, third) = (noisy(&golden, ours, 0.7), noisy(&golden, theirs, 1.9));
        beside(DType::Float32, &actual, &golden, &third)
    };
    assert!(judged(1.7e-3, 1e-4).passed());
    let worse = judged(9.6e-3, 1e-4);
    let ratio = worse.figure("error_ratio").unwrap();
    assert!((2.9..3.2).contains(&ratio), "96 over 32 is not {ratio}");
    assert!(
        worse
            .failure
            .unwrap()
            .contains("where the reference is off by")
    );
}

#[test]
fn beside_a_third_small_values_count_in_relative_terms() {
    let golden = [1.1e-9, 0.7, 1.3, 900.1];
    let flushed = [0.0, 0.7, 1.3, 900.1];
    assert_eq!(
        beside(DType::Float32, &flushed, &golden, &golden).mismatches,
        1
    );
}

#[test]
fn a_margin_or_the_thirds_side_of_a_jump_is_allowed_and_no_more() {
    let misses = |dtype, wide, actual: [f64; 3]| {
        let (mut actual, mut golden) = (vector(dtype, &actual), vector(wide, &[5.0; 3]));
        let mut third = vector(dtype, &[6.0, 5.0, 5.0]);
        let mut margins = vector(DType::Float64, &[0.0, 1.0, 0.0]);
        let report = compare_scaled(
            &mut actual,
            &mut golden,
            Some(&mut third),
            Some(&mut margins),
        );
        report.unwrap().mismatches
    };
    for (dtype, wide) in [
        (DType::Float16, DType::Float64),
        (DType::Int32, DType::Int32),
    ] {
        assert_eq!(misses(dtype, wide, [6.0, 4.0, 5.0]), 0);
        assert_eq!(misses(dtype, wide, [4.0, 7.0, 6.0]), 3);
    }
}

#[test]
fn values_that_are_not_finite_must_agree() {
    let (inf, nan) = (f64::INFINITY, f64::NAN);
    assert!(alone(DType::Float16, &[nan, -inf, inf], &[nan, -inf, 1e6]).passed());
    let report = alone(
        DType::Float16,
        &[nan, 1.0, inf, inf],
        &[1.0, nan, -inf, 6e4],
    );
    assert_eq!(report.mismatches, 4);
}

#[test]
fn a_complex_number_counts_by_its_modulus() {
    let passes = |imaginary| {
        let mut actual = vector(DType::Complex64, &[3.0, imaginary]);
        let mut golden = vector(DType::Complex128, &[3.0, 0.0]);
        compare(&mut actual, &mut golden, &Settings::default())
            .unwrap()
            .passed()
    };
    assert!(passes(1e-6) && !passes(1e-4));
}

#[test]
fn a_mask_does_not_set_the_scale_of_the_other_values() {
    let masked = |scores: Vec<f64>| {
        let kept = |(at, score)| if at % 64 == 5 { score } else { -1e9 };
        Vec::from_iter(scores.into_iter().enumerate().map(kept))
    };
    let (golden, zeros) = (masked(wave(4096, 3.0)), masked(vec![0.0; 4096]));
    assert!(alone(DType::Float32, &golden, &golden).passed());
    assert!(!alone(DType::Float32, &zeros, &golden).passed());
}
