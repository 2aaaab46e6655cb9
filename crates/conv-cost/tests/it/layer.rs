//! Layers, their JSON and the roofline model.

use conv_cost::{Axis, Bytes, CostModel, Cycles, DataType, Layer, LayerBuilder, Roofline};
use proptest::prelude::*;

fn along(axis: Axis) -> LayerBuilder {
    Layer::convolution(DataType::Half, 1, 1, &[axis])
}

/// The output's size, found by laying the positions out.
fn count_outputs(axis: &Axis) -> Option<usize> {
    let lay_out = |size: u32, cut: [u32; 2], step: u32, pad: [u32; 2]| {
        let last = (cut[0]..size.checked_sub(cut[1])?).last()?;
        Some(vec![
            ();
            ((last - cut[0]) * step + 1 + pad[0] + pad[1]) as usize
        ])
    };
    let a = axis;
    let input = lay_out(
        a.field,
        a.input_truncation,
        a.input_dilation,
        a.input_padding,
    )?;
    let kernel = lay_out(
        a.kernel,
        a.kernel_truncation,
        a.kernel_dilation,
        a.kernel_padding,
    )?;
    let [lower, upper] = a.output_truncation.map(|cut| cut as usize);
    let windows = input.windows(kernel.len()).rev().skip(upper).rev();
    let kept = windows.skip(lower).step_by(a.stride as usize).count();
    (kept > 0).then(|| kept + (a.output_padding[0] + a.output_padding[1]) as usize)
}

fn axes(number: impl Strategy<Value = u32> + Clone) -> impl Strategy<Value = Axis> {
    let pairs = prop::array::uniform6(prop::array::uniform2(number.clone()));
    (prop::array::uniform5(number), pairs).prop_map(|(sizes, pairs)| {
        let [field, kernel, stride, dilation, input_dilation] = sizes.map(|n| n.saturating_add(1));
        let mut axis = Axis::new(field.saturating_mul(4), kernel.saturating_mul(2))
            .with_stride(stride)
            .with_dilation(dilation);
        axis.input_dilation = input_dilation;
        [
            axis.input_padding,
            axis.kernel_padding,
            axis.output_padding,
            ..,
        ] = pairs;
        [
            ..,
            axis.input_truncation,
            axis.kernel_truncation,
            axis.output_truncation,
        ] = pairs;
        axis
    })
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn the_output_is_what_sliding_the_kernel_gives(axis in axes(0..3u32)) {
        let outputs = along(axis).build().ok().map(|layer| layer.output_elements() as usize);
        prop_assert_eq!(outputs, count_outputs(&axis));
    }

    #[test]
    fn same_padding_divides_the_field_by_the_stride(sizes in prop::array::uniform4(1..20u32)) {
        let [field, kernel, stride, dilation] = sizes;
        let axis = Axis::new(field, kernel).with_stride(stride).with_dilation(dilation);
        prop_assert_eq!(axis.with_same_padding().output(), u64::from(field.div_ceil(stride)));
    }

    #[test]
    fn no_size_overflows(axis in axes(prop_oneof![Just(0), Just(u32::MAX), any::<u32>()].boxed())) {
        for axis in [axis, axis.with_same_padding()] {
            if let Ok(layer) = Layer::convolution(DataType::Float, 9, 9, &[axis; 3]).build() {
                prop_assert!(layer.macs() < 1 << 52);
            }
        }
    }
}

#[test]
fn an_impossible_layer_names_its_fault() {
    let huge = 1 << 20;
    let messages = [
        along(Axis::new(0, 1)),
        along(Axis::new(4, 3).with_stride(0)),
        along(Axis::new(4, 3).with_dilation(2)),
        along(Axis::new(4, 1).with_padding(u32::MAX, 0)),
        along(Axis::new(4, 3)).groups(0),
        Layer::depthwise(DataType::Int8, 8, &[Axis::new(4, 3); 4]),
        Layer::matmul(DataType::Half, huge, huge, huge),
    ]
    .map(|layer| layer.build().unwrap_err().to_string());
    insta::assert_snapshot!(messages.join("\n"), @r"
    expected a field size of at least 1 in dimension 0, found 0
    expected a stride of at least 1 in dimension 0, found 0
    expected a kernel no larger than the padded input of 4 in dimension 0, found one that spans 5
    expected fewer than 2^32 positions with the padding in dimension 0, found 4294967299
    expected at least 1 group, found 0
    expected 1 to 3 spatial dimensions, found 4
    expected fewer than 2^52 MACs, found more
    ");
}

#[test]
fn a_roofline_is_bound_by_its_slower_rate() {
    let model: &dyn CostModel = &Roofline::new(100, 2.0).unwrap();
    let vector = Layer::matmul(DataType::Half, 1, 100, 10).build().unwrap();
    let estimate = model.estimate(&vector).unwrap();
    assert_eq!(estimate.memory, Bytes(2 * (100 + 1000 + 10)));
    assert_eq!(estimate.cycles, Cycles(1110));
    assert_eq!(estimate.bottleneck().unwrap().name, "memory");

    let square = Layer::matmul(DataType::Half, 900, 900, 900);
    let estimate = model.estimate(&square.build().unwrap()).unwrap();
    assert_eq!(estimate.bottleneck().unwrap().name, "compute");
    assert_eq!(estimate.utilisation(), 1.0);

    for rate in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(Roofline::new(1, rate).is_err(), "{rate}");
    }
}

#[cfg(feature = "serde")]
mod json {
    use super::*;

    const LAYER: &str = r#"{
        "inputType": "quarter", "outputType": "half", "fp8ScaleFwd": 1,
        "batchSize": 2, "numConvGroups": 3,
        "inputChannelsPerConvGroup": 4, "outputChannelsPerConvGroup": 5,
        "inputFieldShape": [20, 30], "kernelShape": [3, 1],
        "inputTransform": {"paddingLower": [1, 0], "paddingUpper": [2, 0], "flip": [true, false]},
        "kernelTransform": {"dilation": [2, 1]},
        "outputTransform": {"stride": [1, 2]}
    }"#;

    #[test]
    fn every_key_reaches_the_layer() {
        let height = Axis::new(20, 3).with_padding(1, 2).with_dilation(2);
        let axes = [height, Axis::new(30, 1).with_stride(2)];
        let layer = Layer::convolution(DataType::Quarter, 4, 5, &axes);
        assert_eq!(Layer::from_json(LAYER), layer.batch(2).groups(3).build());
    }

    #[test]
    fn a_slip_is_named() {
        for (right, wrong, named) in [
            ("outputTransform", "outputTransfrom", "`outputTransfrom`"),
            ("\"stride\"", "\"strides\"", "`strides`"),
            ("\"dilation\"", "\"stride\"", "only in outputTransform"),
            ("[3, 1]", "[3]", "2 entries in kernelShape"),
            ("quarter", "double", "`double`"),
        ] {
            let error = Layer::from_json(&LAYER.replace(right, wrong)).unwrap_err();
            assert!(error.to_string().contains(named), "{error}");
        }
    }
}
