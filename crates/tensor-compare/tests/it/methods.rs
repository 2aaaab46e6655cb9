//! The checks that come first, and the methods.

use std::io::Cursor;

use proptest::prelude::*;
use tensor_compare::DType::{self, *};
use tensor_compare::{Level, Method, Settings, Tensor, compare, compare_all, cross_check};

use super::{asking, encoded, judge, vector};

#[test]
fn count_shape_and_dtype_come_first() {
    let failure = |actual, golden| judge(Method::Mixed, actual, golden).failure;
    let square = Tensor::new(Float32, vec![2, 2], Cursor::new(vec![0; 16])).unwrap();
    assert_eq!(
        failure(square, vector(Float32, &[0.0; 4])).unwrap(),
        "expected the shape [4], found [2, 2]"
    );
    for (actual, golden, passes) in [
        (Float16, Float32, true),
        (Float32, Float16, false),
        (Float16, BFloat16, false),
        (Int32, Float64, false),
        (Int32, Int64, true),
        (UInt8, Int8, false),
        (Bool, Int8, false),
        (Complex64, Complex128, true),
    ] {
        let found = failure(vector(actual, &[1.0; 2]), vector(golden, &[1.0; 2]));
        assert_eq!(found.is_none(), passes, "{actual} {golden}");
    }
    let one = || vector(Int8, &[1.0]);
    let reports = compare_all(&mut [one(), one()], &mut [one()], |_| Settings::default()).unwrap();
    assert_eq!(
        reports[0].failure.as_deref(),
        Some("expected 1 outputs, found 2")
    );
}

#[test]
fn the_outputs_dtype_picks_the_method() {
    use Method::*;
    for (dtype, asked, used) in [
        (BFloat16, Cosine, Cosine),
        (Float32, Quant, Mixed),
        (Int8, Quant, Quant),
        (Int32, Quant, Binary),
        (Float8E8M0, Close, Binary),
        (Complex64, Mixed, Close),
        (Complex64, Binary, Binary),
        (HiFloat8, Mixed, Requant),
    ] {
        assert_eq!(asking(asked).method_for(dtype), used, "{dtype}");
    }
}

#[test]
fn complex_numbers_are_judged_by_their_modulus() {
    let passes = |actual: [f64; 2], golden: [f64; 2]| {
        judge(
            Method::Close,
            vector(Complex128, &actual),
            vector(Complex128, &golden),
        )
        .passed()
    };
    assert!(passes([1000.0, 0.09], [1000.0, 0.0]));
    assert!(!passes([1000.08, 0.08], [1000.0, 0.0]));
    assert!(passes([f64::NAN, 0.0], [1.0, f64::NAN]));
    assert!(!passes([1.0, 0.0], [f64::INFINITY, 0.0]));
}

#[test]
fn requant_rounds_a_wider_golden_to_a_code() {
    let passes = |actual| {
        judge(
            Method::Requant,
            vector(Float8E4M3, &[actual]),
            vector(Float32, &[1.01]),
        )
        .passed()
    };
    assert!(passes(1.125) && !passes(1.25));
}

#[test]
fn cosine_survives_the_ends_of_float64() {
    for scale in [1e-300, 1e300] {
        let report = judge(
            Method::Cosine,
            vector(Float64, &[3.0 * scale, 4.0 * scale]),
            vector(Float64, &[scale, 0.0]),
        );
        assert!(
            (report.figure("cosine").unwrap() - 0.6).abs() < 1e-12,
            "{report}"
        );
    }
}

#[test]
fn strict_gives_float64_its_own_tolerance() {
    for method in [Method::Mixed, Method::Close, Method::RelativeError] {
        let mut settings = asking(method);
        let passes = |settings: &Settings| {
            compare(
                &mut vector(Float64, &[1.00001]),
                &mut vector(Float64, &[1.0]),
                settings,
            )
            .unwrap()
            .passed()
        };
        assert!(passes(&settings));
        settings.strict = true;
        assert!(!passes(&settings));
    }
}

#[test]
fn cross_check_divides_our_errors_by_a_third_partys() {
    // Every error is 1.375 times the third party's.
    let check = |level, small: f64| {
        let mut settings = Settings::default();
        settings.level = level;
        let [mut actual, mut golden, mut third] = [(1.34375, small), (1.0, 0.0), (1.25, 0.0)]
            .map(|(large, small)| vector(Float32, &[large, large, small, small, small]));
        cross_check(&mut actual, &mut golden, &mut third, &settings).unwrap()
    };
    assert!(check(Level::L1, 0.0).passed());
    assert_eq!(check(Level::L1, 0.0).figure("rmse_ratio"), Some(1.375));
    assert!(
        check(Level::L2, 0.0)
            .failure
            .unwrap()
            .starts_with("mere_ratio")
    );
    assert_eq!(
        check(Level::L0, 1e-6).failure.unwrap(),
        "small_value_ratio is 3.0000e0, and must be at most 2"
    );
}

#[test]
fn the_report() {
    let tensor = |dtype: DType, values: &[f64]| {
        Tensor::new(dtype, vec![2, 2], Cursor::new(encoded(dtype, values))).unwrap()
    };
    let actual = tensor(Float16, &[1.0009765625, -0.5, f64::NAN, 4.0]);
    insta::assert_snapshot!(judge(Method::Mixed, actual, tensor(Float32, &[1.0, 0.5, 3.0, 4.0])), @r"
    FAIL by mixed: a NaN or an infinity stands against another value
      mismatches: 2 of 4
      max_abs_error: inf
      max_abs_error_limit: 0.1
      at [1, 0]: NaN for 3.0, off by inf, a mismatch
      at [0, 1]: -0.5 for 0.5, off by 1.000e0 (28672 ULP), a mismatch
      at [0, 0]: 1.0009765625 for 1.0, off by 9.766e-4 (1 ULP)
    ");
}

/// `mixed` for finite float32 values as the reference words it: the verdict, and each mismatch.
fn plain_mixed(pairs: &[(f32, f32)]) -> (bool, Vec<bool>) {
    let error = |&(a, g): &(f32, f32)| (a - g).abs();
    let largest = pairs.iter().map(error).fold(0.0, f32::max);
    let anchor = pairs
        .iter()
        .find(|pair| error(pair) == largest)
        .unwrap()
        .1
        .abs();
    let limit = 0.01f32.max(32.0 * (anchor.next_up() - anchor));
    let tolerance = |golden: f32| 2f32.powi(-16) + 2f32.powi(-10) * golden.abs();
    let misses = Vec::from_iter(
        pairs
            .iter()
            .map(|pair| error(pair) > tolerance(pair.1).min(limit)),
    );
    let count = misses.iter().filter(|&&miss| miss).count();
    (count * 100 <= pairs.len() && largest <= limit, misses)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..test_support::seeded() })]

    #[test]
    fn the_fast_scan_equals_a_plain_one(
        seed: u64,
        length in prop_oneof![1..3000usize, 32_000..34_000usize],
        scale in prop::sample::select(&[1.0f32, 9.0, 500.0]),
        noise in prop::sample::select(&[0.0f32, 1e-7, 9.9e-4, 3e-3]),
    ) {
        let mut state = seed;
        let mut draw = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 40) as f32 / 2f32.powi(23) - 1.0
        };
        let pairs = Vec::from_iter((0..length).map(|_| {
            let golden = scale * draw();
            (golden * (1.0 + noise * draw()), golden)
        }));
        let side = |pick: fn(&(f32, f32)) -> f32| vector(Float32, &Vec::from_iter(pairs.iter().map(|pair| pick(pair).into())));
        let report = judge(Method::Mixed, side(|pair| pair.0), side(|pair| pair.1));

        let (passes, misses) = plain_mixed(&pairs);
        prop_assert_eq!(report.passed(), passes);
        prop_assert_eq!(report.mismatches as usize, misses.iter().filter(|&&miss| miss).count());
        let rank = |index: usize| (misses[index], (pairs[index].0 - pairs[index].1).abs().to_bits());
        let mut worst = Vec::from_iter((0..length).filter(|&index| rank(index).1 > 0));
        worst.sort_by_key(|&index| std::cmp::Reverse(rank(index)));
        worst.truncate(100);
        prop_assert_eq!(Vec::from_iter(report.worst.iter().map(|each| each.coordinates[0] as usize)), worst);
    }
}
