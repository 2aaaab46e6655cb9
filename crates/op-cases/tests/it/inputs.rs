use op_cases::{Distribution, Generator, case_seed};
use tensor_compare::Value;

fn draw(cells: &str, distribution: Distribution) -> Vec<f64> {
    let header = "api_name|tensor_view_shapes|tensor_dtypes|input_data_ranges";
    let case = crate::rows(&[header, &format!("torch.abs|{cells}")])
        .remove(0)
        .case
        .unwrap();
    let storage = Generator::new(case_seed(1, "a"), distribution)
        .inputs(&case)
        .remove(0);
    let values = case.tensors().next().unwrap().dtype.decode(&storage);
    let real = |value| match value {
        Value::Integer(value) => value as f64,
        Value::Float(value) | Value::Complex(value, _) => value,
    };
    values.map(real).collect()
}

#[test]
fn ends_and_extras_are_planted() {
    for (elements, copies) in [(5, 1), (20, 1), (100, 5), (50_000, 2048)] {
        let values = draw(
            &format!("({elements},)|'fp64'|(1, 2, inf, -0.0, 0.0)"),
            Distribution::Uniform,
        );
        for planted in [1.0, 2.0, f64::INFINITY, -0.0, 0.0] {
            assert_eq!(
                values
                    .iter()
                    .filter(|value| value.to_bits() == planted.to_bits())
                    .count(),
                copies
            );
        }
    }
}

#[test]
fn integer_ends_are_rounded_inward_and_clamped() {
    let values = draw("(200,)|'uint8'|(-7, 2.9)", Distribution::Uniform);
    let counts =
        [0.0, 1.0, 2.0].map(|whole| values.iter().filter(|&&value| value == whole).count());
    assert!(counts.iter().sum::<usize>() == 200 && !counts.contains(&0));
}

#[test]
fn a_normal_draw_has_a_sixth_of_the_range_as_sigma() {
    let values = draw("(100000,)|'fp32'|(0, 6)", Distribution::Normal);
    let near = values
        .iter()
        .filter(|value| (2.0..4.0).contains(*value))
        .count();
    // 68.27 of 99.73, of those that are not planted.
    assert!((near as f64 / (100_000.0 - 4096.0) - 0.6845).abs() < 0.01);
}

#[test]
fn a_whole_type_is_drawn_at_every_magnitude() {
    let values = draw("(1000,)|'fp32'|(-inf, inf)", Distribution::Uniform);
    assert!((300..450).contains(&values.iter().filter(|value| value.abs() < 1.0).count()));
}
