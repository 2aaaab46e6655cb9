//! The default method: no element may be further off than the computation's own rounding explains.

use std::io::{Read, Seek};
use std::ops::Range;

use crate::compare::{check_third, settled_unread};
use crate::exact::distance;
use crate::real::{CHUNK, Real, widen};
use crate::tensor::{for_each_block, for_each_block_of, rewind};
use crate::worst::{Pair, Tally};
use crate::yardstick::{Precision, ThirdErrors, magnitude, typical_magnitude};
use crate::{DType, Element, Error, Kind, Method, Report, Settings, Tensor, Value};

/// The elements that are judged one by one if one of them may set a record.
const FEW: usize = 32;

/// Judges `actual` by [`Method::Scaled`]. Each element must be near the golden or near `third`, a
/// trusted implementation's output at the tested precision.
///
/// Near is within a few steps of the output's type, or within the element's margin. `margins` holds
/// those, as real floats. Without it, they are a multiple of the errors of `third`; and without
/// `third`, they are at least a bound that is scaled to the golden. Integers and bools have no margin
/// but that in `margins`.
pub fn compare_scaled<R: Read + Seek>(
    actual: &mut Tensor<R>,
    golden: &mut Tensor<R>,
    mut third: Option<&mut Tensor<R>>,
    margins: Option<&mut Tensor<R>>,
) -> Result<Report, Error> {
    let (method, settings) = (Method::Scaled, Settings::default());
    if let Some(report) = settled_unread(method, actual, golden, &settings)? {
        return Ok(report);
    }
    let mut scan = Scan::new(actual.dtype, golden.dtype);
    if let Some(margins) = &margins {
        let fits = margins.shape == golden.shape && margins.dtype.kind() == Kind::Float;
        if !fits || margins.is_column_major != golden.is_column_major {
            let found = format_args!("{} of the shape {:?}", margins.dtype, margins.shape);
            return Err(Error::expected("a real margin for each element", found));
        }
        scan.margins = Some(margins.dtype);
    }
    if let Some(third) = &mut third {
        check_third(method, third, golden, &settings)?;
        scan.third = Some(third.dtype);
        if margins.is_none() && scan.is_inexact() {
            scan.third_errors = Some(third_errors(third, golden, scan.precision)?);
        }
    }
    let mut tensors = vec![&mut *actual, golden];
    tensors.extend(third.into_iter().chain(margins));
    for_each_block_of(&mut tensors, |start, blocks| scan.add_block(start, blocks))?;
    Ok(scan.report(actual))
}

/// Reads both tensors, and goes back to their starts.
fn third_errors<R: Read + Seek>(
    third: &mut Tensor<R>,
    golden: &mut Tensor<R>,
    precision: Precision,
) -> Result<ThirdErrors, Error> {
    let (mut errors, dtypes) = (ThirdErrors::new(precision), [third.dtype, golden.dtype]);
    for_each_block([third, golden], |_, [third, golden]| {
        errors.add_block(dtypes, third, golden);
    })?;
    rewind(third)?;
    rewind(golden)?;
    Ok(errors.settled())
}

/// The element with the largest ratio of its error to what it is allowed.
#[derive(Clone, Copy, Default)]
struct Worst {
    ratio: f64,
    error: f64,
    allowed: f64,
    third_error: Option<f64>,
}

/// A running comparison. Its tally ranks elements by their ratios.
struct Scan {
    actual: DType,
    golden: DType,
    third: Option<DType>,
    margins: Option<DType>,
    precision: Precision,
    third_errors: Option<ThirdErrors>,
    /// The typical magnitude of the golden in this block.
    scale: f64,
    tally: Tally,
    worst: Worst,
    largest_error: f64,
}

/// The same elements of each tensor. Those of an absent one are empty.
#[derive(Clone, Copy)]
struct Run<'a> {
    actual: &'a [u8],
    golden: &'a [u8],
    third: &'a [u8],
    margins: &'a [u8],
}

impl Scan {
    fn new(actual: DType, golden: DType) -> Self {
        Self {
            actual,
            golden,
            third: None,
            margins: None,
            precision: Precision::of(actual),
            third_errors: None,
            scale: 0.0,
            tally: Tally::default(),
            worst: Worst::default(),
            largest_error: 0.0,
        }
    }

    const fn is_inexact(&self) -> bool {
        matches!(self.actual.kind(), Kind::Float | Kind::Complex)
    }

    fn add_block(&mut self, start: u64, blocks: &[Vec<u8>]) {
        let mut rest = blocks[2..].iter().map(Vec::as_slice);
        let mut next = |dtype: Option<DType>| dtype.and_then(|_| rest.next()).unwrap_or_default();
        let block = Run {
            actual: &blocks[0],
            golden: &blocks[1],
            third: next(self.third),
            margins: next(self.margins),
        };
        let count = block.actual.len() / self.actual.bytes();
        if self.third.is_none() && self.is_inexact() {
            let typical = typical_magnitude(self.golden, block.golden);
            // A short last block says too little by itself.
            self.scale = typical.max(if count < CHUNK { self.scale } else { 0.0 });
        }
        if self.actual == self.golden && block.actual == block.golden {
            return;
        }
        let are_single = self.golden.bytes() <= 4 && self.margins != Some(DType::Float64);
        match self.actual.kind() {
            Kind::Float if are_single => self.add_floats::<f32>(start, block, count),
            Kind::Float => self.add_floats::<f64>(start, block, count),
            _ => self.add_each(start, block, 0..count),
        }
    }

    /// Narrows down to the few elements that need a closer look.
    fn add_floats<W: Real>(&mut self, start: u64, block: Run, count: usize) {
        let mut room = [[W::default(); CHUNK]; 3];
        let pieces = |all: Range<usize>, size: usize| {
            let end = all.end;
            all.step_by(size)
                .map(move |first| first..end.min(first + size))
        };
        for chunk in pieces(0..count, CHUNK) {
            if self.count(self.part(block, &chunk), &mut room) {
                continue;
            }
            for few in pieces(chunk, FEW) {
                if !self.count(self.part(block, &few), &mut room) {
                    self.add_each(start, block, few);
                }
            }
        }
    }

    fn add_each(&mut self, start: u64, block: Run, places: Range<usize>) {
        for at in places {
            self.add_one(start + at as u64, self.part(block, &(at..at + 1)));
        }
    }

    fn part<'a>(&self, run: Run<'a>, places: &Range<usize>) -> Run<'a> {
        let part = |bytes: &'a [u8], dtype: Option<DType>| {
            let width = dtype.map_or(0, DType::bytes);
            &bytes[places.start * width..places.end * width]
        };
        Run {
            actual: part(run.actual, Some(self.actual)),
            golden: part(run.golden, Some(self.golden)),
            third: part(run.third, self.third),
            margins: part(run.margins, self.margins),
        }
    }

    /// The hot loop. Most chunks set no record and hold only finite values, and are merely counted.
    /// It says whether this is one.
    fn count<W: Real>(
        &mut self,
        chunk: Run,
        [actual, golden, margins]: &mut [[W; CHUNK]; 3],
    ) -> bool {
        let length = chunk.actual.len() / self.actual.bytes();
        let (actual, golden) = (&mut actual[..length], &mut golden[..length]);
        widen(self.actual, chunk.actual, actual);
        widen(self.golden, chunk.golden, golden);
        let margins = &mut margins[..length];
        if let Some(dtype) = self.margins {
            widen(dtype, chunk.margins, margins);
        } else if let Some(errors) = &self.third_errors {
            for (margin, &golden) in margins.iter_mut().zip(&*golden) {
                *margin = W::narrow(errors.margin(golden.abs().into()));
            }
        }
        let (miss_bar, agreeing_bar) = self.tally.bars();
        let (share, bar) = match self.third {
            // Whether an element is near the third's instead, only a closer look tells.
            Some(_) => (0.0, agreeing_bar.min(1.0)),
            None if agreeing_bar.is_finite() => (self.precision.share, agreeing_bar),
            None => (self.precision.share, miss_bar),
        };
        let Precision {
            steps,
            epsilon,
            least_normal,
            ..
        } = self.precision;
        let [floor, least, share, scale, bar, largest] = [
            steps * epsilon,
            least_normal,
            share,
            self.scale,
            bar,
            self.largest_error,
        ]
        .map(|value| W::narrow(value.min(W::MAX.into())));

        // In a tensor that passes, the share of the golden settles nearly every chunk by itself.
        if self.third.is_none() && self.tally.misses == 0 {
            let (bound, mut are_within) = (bar * share, true);
            for (&actual, &golden) in actual.iter().zip(&*golden) {
                let error = (actual - golden).abs();
                are_within &= (error <= bound * golden.abs().larger(scale)) & (error <= largest);
            }
            if are_within {
                return true;
            }
        }
        let (mut agreeing, mut plain) = (0u32, 0u32);
        for ((&actual, &golden), &margin) in actual.iter().zip(&*golden).zip(&*margins) {
            let (error, size) = ((actual - golden).abs(), golden.abs());
            let allowed = (floor * size.binade().larger(least))
                .larger(share * size.larger(scale))
                .larger(margin);
            agreeing += u32::from(error <= allowed);
            plain += u32::from((error <= bar * allowed) & (error <= largest));
        }
        let is_plain = plain as usize == length;
        if is_plain {
            self.tally.misses += u64::from(plain - agreeing);
        }
        is_plain
    }

    fn add_one(&mut self, index: u64, element: Run) {
        let actual = self.actual.value(element.actual);
        let golden = self.golden.value(element.golden);
        let error = self.error(actual, golden);
        if error == 0.0 {
            return;
        }
        let third = self.third.map(|dtype| dtype.value(element.third));
        let margin = self.margin(element, magnitude(golden));
        let against = |target: Value, error: f64| {
            let allowed = self.precision.floor(magnitude(target)).max(margin);
            let ratio = match error == 0.0 || allowed == f64::INFINITY {
                true => 0.0,
                false => error / allowed,
            };
            (ratio, allowed)
        };
        let (mut ratio, allowed) = against(golden, error);
        if let Some(third) = third.filter(|_| ratio > 1.0) {
            let (near_third, _) = against(third, self.error(actual, third));
            if near_third <= 1.0 {
                ratio = near_third;
            }
        }
        if error.is_finite() || ratio > 1.0 {
            self.largest_error = self.largest_error.max(error);
        }
        if ratio > self.worst.ratio {
            let third_error = third.map(|third| self.error(third, golden));
            self.worst = Worst {
                ratio,
                error,
                allowed,
                third_error,
            };
        }
        self.tally.add(Pair {
            index,
            actual,
            golden,
            error: ratio,
            agrees: ratio <= 1.0,
        });
    }

    fn margin(&self, element: Run, size: f64) -> f64 {
        let given = self.margins.map(|dtype| dtype.float(element.margins));
        let own = match (&self.third_errors, self.third) {
            _ if !size.is_finite() => 0.0,
            (Some(errors), _) => errors.margin(size),
            (None, Some(_)) => 0.0,
            (None, None) => self.precision.share * size.max(self.scale),
        };
        own.max(given.unwrap_or(0.0))
    }

    /// An output that is not finite equals a target which its type rounds to that.
    fn error(&self, actual: Value, target: Value) -> f64 {
        let seen = |actual: f64, target: f64| match actual.is_finite() {
            true => target,
            false => self.actual.round(target),
        };
        let target = match (actual, target) {
            (Value::Float(a), Value::Float(g)) => Value::Float(seen(a, g)),
            (Value::Complex(a, ai), Value::Complex(g, gi)) => {
                if (a.is_nan() || ai.is_nan()) && (g.is_nan() || gi.is_nan()) {
                    return 0.0;
                }
                Value::Complex(seen(a, g), seen(ai, gi))
            }
            _ => target,
        };
        distance(actual, target)
    }

    fn report<R>(self, actual: &Tensor<R>) -> Report {
        let Worst {
            ratio,
            error,
            allowed,
            third_error,
        } = self.worst;
        let (misses, elements) = (self.tally.misses, actual.elements);
        let failure = (misses > 0).then(|| {
            let times = match ratio < 1e4 {
                true => format!("{ratio:.1}"),
                false => format!("{ratio:.1e}"),
            };
            let how = match allowed {
                _ if !error.is_finite() => {
                    "a NaN or an infinity stands against another value".into()
                }
                0.0 => format!("the worst is off by {error}"),
                _ => format!(
                    "the worst is off by {error:.2e}, {times} times the {allowed:.2e} allowed"
                ),
            };
            let beside = third_error.filter(|_| error.is_finite() && allowed > 0.0);
            let beside = beside.map(|own| format!(", where the reference is off by {own:.2e}"));
            format!(
                "{misses} of {elements} elements miss; {how}{}",
                beside.unwrap_or_default()
            )
        });
        let mut figures = vec![
            ("error_ratio", ratio),
            ("max_abs_error", self.largest_error),
        ];
        figures.extend((ratio > 0.0).then_some(("allowed_error", allowed)));
        figures.extend(third_error.map(|error| ("reference_error", error)));
        let element = |pair: &Pair| {
            let error = self.error(pair.actual, pair.golden);
            Element::new(&Pair { error, ..*pair }, actual)
        };
        Report {
            method: Method::Scaled,
            failure,
            elements,
            mismatches: misses,
            figures,
            worst: self.tally.worst.iter().map(element).collect(),
        }
    }
}
