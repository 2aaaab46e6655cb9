//! Matrix products, convolutions, pooling, normalisation and losses.

use super::family;
use crate::catalog::{Family, op};
use crate::draft::Value;
use crate::span::Domain::{Any, Finite, Within};
use crate::span::{SIGNED_UNIT, Span, UNIT, span};
use crate::step::{Made, Step};
use crate::types::FLOATS;

pub(super) const FAMILIES: &[&Family] = &[&PRODUCTS, &CONVOLUTIONS, &POOLS, &NORMS, &LOSSES];

const WEIGHTS: Span = span(-0.5, 0.5);
const SCALES: Span = span(0.5, 1.5);

#[rustfmt::skip]
const PRODUCTS: Family = family("matmul", &[
    op("matmul*", FLOATS, Finite, |s| times(s, 0, |x, y| format!("{x}, {y}"))),
    op("mm*", FLOATS, Finite, |s| times(s, 0, |x, y| format!("{x}, {y}")).filter(|_| s.rank() == 2)),
    op("bmm*", FLOATS, Finite, |s| times(s, 1, |x, y| format!("{x}, {y}")).filter(|_| s.rank() == 3)),
    op("einsum", FLOATS, Finite, |s| times(s, 0, |x, y| format!("'...i,ij->...j', {x}, {y}"))),
    op("addmm*", FLOATS, Finite, |s| with_bias(s, 0).filter(|_| s.rank() == 2)),
    op("baddbmm", FLOATS, Finite, |s| with_bias(s, 1).filter(|_| s.rank() == 3)),
    op("F.linear*", FLOATS, Finite, |s| {
        let (terms, width) = (*s.x.shape.last()?, s.size());
        let (weight, bias) = (s.input(&[width, terms], WEIGHTS), bias(s, width));
        Some(s.call(format!("{weight}, {bias}")).resized(s.rank() - 1, width).span(weighed(s, terms)))
    }),
    op("mv", FLOATS, Finite, |s| with_vector(s).filter(|_| s.rank() == 2)),
    op("dot", FLOATS, Finite, |s| with_vector(s).filter(|_| s.rank() == 1)),
    op("inner linalg.vecdot", FLOATS, Finite, with_vector),
    op("outer", FLOATS, Finite, |s| {
        let ([rows], columns) = (s.x.shape[..].try_into().ok()?, s.size());
        let other = s.input(&[columns], WEIGHTS);
        Some(s.call(other).shape(vec![rows, columns]).span(weighed(s, 1)))
    }),
    op("F.scaled_dot_product_attention*", FLOATS, Within(-8.0, 8.0), |s| {
        let shape = Some(s.x.shape.clone()).filter(|it| it.len() > 2 && it[it.len() - 2] < 100)?;
        let (key, value, (_, causal)) = (s.input(&shape, WEIGHTS), s.alike(&shape)?, s.flag());
        Some(s.call(format!("{key}, {value}, is_causal={causal}")).span(value.span))
    }),
]);

#[rustfmt::skip]
const CONVOLUTIONS: Family = family("convolution", &[
    op("F.conv1d* F.conv2d* F.conv3d", FLOATS, Finite, convolution),
    op("F.conv_transpose1d F.conv_transpose2d", FLOATS, Finite, convolution),
]);

#[rustfmt::skip]
const POOLS: Family = family("pooling", &[
    op("F.max_pool1d F.max_pool2d* F.max_pool3d", FLOATS, Any, pool),
    op("F.avg_pool1d F.avg_pool2d* F.avg_pool3d", FLOATS, Finite, pool),
    op("F.adaptive_avg_pool1d F.adaptive_avg_pool2d* F.adaptive_max_pool1d F.adaptive_max_pool2d", FLOATS, Finite, |s| {
        let size = s.between(1..=5);
        spatial(s, s.call(size), |_| Some(size))
    }),
    op("F.interpolate*", FLOATS, Finite, |s| {
        let mode = match s.rank() {
            3 => s.pick(&["nearest", "nearest-exact", "linear"]),
            4 => s.pick(&["nearest", "nearest-exact", "bilinear", "bicubic"]),
            _ => return None,
        };
        let size = s.between(1..=12);
        let mut made = s.call(format!("size={size}, mode='{mode}'"));
        made.shape[2..].fill(size);
        Some(made.span(if mode == "bicubic" { s.x.span.around_zero(s.x.span.largest()) } else { s.x.span }))
    }),
]);

#[rustfmt::skip]
const NORMS: Family = family("normalisation", &[
    op("F.layer_norm* F.rms_norm*", FLOATS, Finite, |s| {
        let size = *s.x.shape.last().filter(|&&size| size > 2)?;
        let scale = s.input(&[size], SCALES);
        let bias = if s.name() == "F.rms_norm" { "eps=1e-5".into() } else { bias(s, size) };
        Some(s.call(format!("{scale}.shape, {scale}, {bias}")).span(normalised(size)))
    }),
    op("F.group_norm*", FLOATS, Finite, |s| {
        let (channels, terms) = (*s.x.shape.get(1)?, s.x.elements() / s.x.shape[0]);
        let groups = s.pick(&[1, 2, channels]);
        let suits = channels.is_multiple_of(groups) && terms / groups > 2;
        let (scale, bias) = (s.input(&[channels], SCALES), bias(s, channels));
        suits.then(|| s.call(format!("{groups}, {scale}, {bias}")).span(normalised(terms)))
    }),
    op("F.batch_norm*", FLOATS, Finite, |s| {
        let channels = *s.x.shape.get(1)?;
        let (terms, scale, bias) = (s.x.elements() / channels, s.input(&[channels], SCALES), bias(s, channels));
        // Running statistics have no gradient.
        if s.is_backward() || s.one_in(2) {
            let made = s.call(format!("None, None, {scale}, {bias}, training=True"));
            return (terms > 2).then(|| made.span(normalised(terms)));
        }
        let (mean, variance) = (s.input(&[channels], WEIGHTS), s.input(&[channels], SCALES));
        let values = s.x.span.around_zero(1.0).map(|it| 2.2 * it);
        Some(s.call(format!("{mean}, {variance}, {scale}, {bias}")).span(values))
    }),
    op("F.instance_norm", FLOATS, Finite, |s| {
        let terms = s.x.shape.get(2..)?.iter().product();
        (terms > 2).then(|| s.call("").span(normalised(terms)))
    }),
    op("F.normalize", FLOATS, Finite, |s| {
        let (axis, _) = s.axis()?;
        Some(s.call(format!("dim={axis}, eps=0.01")).span(SIGNED_UNIT))
    }),
    op("F.glu", FLOATS, Finite, |s| {
        let (axis, size) = s.axis().filter(|(_, size)| size % 2 == 0)?;
        Some(s.call(axis).resized(axis, size / 2).span(s.x.span.with(0.0)))
    }),
]);

#[rustfmt::skip]
const LOSSES: Family = family("loss", &[
    op("F.mse_loss F.l1_loss F.smooth_l1_loss F.huber_loss", FLOATS, Finite, |s| {
        let target = s.alike(&s.x.shape.clone())?;
        let gap = s.x.span.largest() + target.span.largest();
        Some(loss(s, &target, gap.max(gap * gap)))
    }),
    op("F.binary_cross_entropy_with_logits", FLOATS, Finite, |s| {
        let target = s.input(&s.x.shape.clone(), UNIT);
        Some(loss(s, &target, s.x.span.largest() + 1.0))
    }),
    op("F.cross_entropy", FLOATS, Finite, |s| {
        let [rows, classes] = s.x.shape[..].try_into().ok()?;
        let target = s.indices(&[rows], classes);
        Some(loss(s, &target, 2.0 * s.x.span.largest() + 10.0))
    }),
]);

/// The values of `terms` products with weights, and a bias.
fn weighed(s: &Step, terms: u64) -> Span {
    let products = s.x.span.pair(WEIGHTS, |x, weight| x * weight);
    products.summed(terms).around_zero(WEIGHTS.high)
}

fn normalised(terms: u64) -> Span {
    SCALES.map(|it| it * (terms as f64).sqrt()).around_zero(0.5)
}

fn bias(s: &mut Step, size: u64) -> String {
    match s.one_in(3) {
        true => "None".into(),
        false => s.input(&[size], WEIGHTS).name,
    }
}

/// The product of `x` and a matrix that shares its first `batch` dimensions.
fn times(s: &mut Step, batch: usize, arguments: impl Fn(&Value, &Value) -> String) -> Option<Made> {
    let (terms, width) = (*s.x.shape.last()?, s.size());
    let shape = [s.x.shape.get(..batch)?, &[terms, width]].concat();
    let other = s.input(&shape, WEIGHTS);
    let made = s.call_on(arguments(&s.x, &other));
    Some(made.resized(s.rank() - 1, width).span(weighed(s, terms)))
}

fn with_bias(s: &mut Step, batch: usize) -> Option<Made> {
    let mut made = times(s, batch, |x, y| format!("?, {x}, {y}, ??"))?;
    let start = s.pick(&[0, s.rank() - 1]);
    let bias = s.input(&made.shape[start..], WEIGHTS);
    let factors = s.pick(&["beta=1", "beta=0", "beta=0.5, alpha=-1"]);
    made.statement = made
        .statement
        .replace("??", factors)
        .replace('?', &bias.name);
    Some(made)
}

fn with_vector(s: &mut Step) -> Option<Made> {
    let (&terms, rest) = s.x.shape.split_last()?;
    let shape = rest.to_vec();
    let other = s.input(&[terms], WEIGHTS);
    Some(s.call(other).shape(shape).span(weighed(s, terms)))
}

/// `made` with other spatial sizes, if `x` has as many as the operator's name says.
fn spatial(s: &Step, mut made: Made, resize: impl Fn(u64) -> Option<u64>) -> Option<Made> {
    let count = s.name().chars().find_map(|it| it.to_digit(10))? as usize;
    for size in made.shape.get_mut(2..).filter(|it| it.len() == count)? {
        *size = resize(*size)?;
    }
    Some(made)
}

fn convolution(s: &mut Step) -> Option<Made> {
    let channels = *s.x.shape.get(1).filter(|&&it| it < 100)?;
    let groups = s.pick(&[1, 1, channels]);
    let outputs = groups * s.pick(&[1, 2, 3, if groups == 1 { 16 } else { 1 }]);
    let (kernel, stride) = (s.between(1..=3), s.between(1..=2));
    let (padding, dilation) = (s.between(0..=kernel / 2), s.pick(&[1, 1, 2]));
    let (reach, is_transposed) = (dilation * (kernel - 1) + 1, s.name().contains("transpose"));
    let mut shape = match is_transposed {
        true => vec![channels, outputs / groups],
        false => vec![outputs, channels / groups],
    };
    shape.resize(s.rank(), kernel);
    let terms = channels / groups * shape[2..].iter().product::<u64>();
    let (weight, bias) = (s.input(&shape, WEIGHTS), bias(s, outputs));
    let made = s.call(format!(
        "{weight}, {bias}, {stride}, {padding}, dilation={dilation}, groups={groups}"
    ));
    let made = made.resized(1, outputs).span(weighed(s, terms));
    spatial(s, made, |size| match is_transposed {
        true => ((size - 1) * stride + reach).checked_sub(2 * padding),
        false => Some((size + 2 * padding).checked_sub(reach)? / stride + 1),
    })
}

fn pool(s: &mut Step) -> Option<Made> {
    let (kernel, stride) = (s.between(1..=3), s.between(1..=3));
    let (padding, (rounds_up, ceil_mode)) = (s.between(0..=kernel / 2), s.flag());
    let mut arguments = format!("{kernel}, {stride}, {padding}, ceil_mode={ceil_mode}");
    if s.name().contains("avg") {
        arguments += &format!(", count_include_pad={}", s.flag().1);
    }
    spatial(s, s.call(arguments).span(s.x.span.with(0.0)), |size| {
        let room = size.checked_sub(kernel)? + 2 * padding;
        let steps = (room + u64::from(rounds_up) * (stride - 1)) / stride;
        // No window may start in the padding at the end.
        Some(steps + u64::from(steps * stride < size + padding))
    })
}

fn loss(s: &mut Step, target: &Value, most: f64) -> Made {
    let (way, shape) = s.pick(&[("mean", Vec::new()), ("none", target.shape.clone())]);
    let made = s.call(format!("{target}, reduction='{way}'"));
    made.shape(shape).span(span(0.0, most))
}
