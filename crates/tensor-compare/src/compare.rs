//! The checks that come first, and each method's verdict.

use std::fmt::Display;
use std::io::{Read, Seek};

use crate::exact::{self, Rule};
use crate::limits::small_values;
use crate::real::{Real, for_each_chunk};
use crate::statistics::{Angle, PartyErrors, RELATIVE_FLOOR, RelativeErrors};
use crate::tensor::{for_each_block, rewind};
use crate::tolerance::Scan;
use crate::worst::Tally;
use crate::{DType, Element, Error, Kind, Method, Report, Settings, Tensor, compare_scaled};

const STRAY: &str = "a NaN or an infinity stands against another value";

/// Judges `actual` against `golden`.
///
/// The readers are sought only under `mixed`, when its count of mismatches needs a second look.
pub fn compare<R: Read + Seek>(
    actual: &mut Tensor<R>,
    golden: &mut Tensor<R>,
    settings: &Settings,
) -> Result<Report, Error> {
    let method = settings.method_for(actual.dtype);
    if let Some(report) = settled_unread(method, actual, golden, settings)? {
        return Ok(report);
    }
    let dtype = actual.dtype;
    let is_double = golden.dtype == DType::Float64;
    let mut pair = Both { actual, golden };
    let verdict = match method {
        Method::Scaled => return compare_scaled(actual, golden, None, None),
        Method::Binary => pair.exact(Rule::Same, 0.0),
        Method::Quant => pair.exact(Rule::NextValue, 0.0),
        Method::Requant if dtype.bytes() == 1 => {
            pair.exact(Rule::NextCode, settings.requant_share())
        }
        Method::Requant => pair.within::<f64>(0.0, 1.0, 0.0),
        Method::Close => match settings.close(dtype) {
            close if dtype.kind() == Kind::Complex => pair.exact(Rule::Close(close), close.ptol),
            close if is_double => pair.within::<f64>(close.rtol, close.atol, close.ptol),
            close => pair.within::<f32>(close.rtol, close.atol, close.ptol),
        },
        Method::Mixed if is_double => pair.mixed::<f64>(settings),
        Method::Mixed => pair.mixed::<f32>(settings),
        Method::RelativeError => pair.relative_error(settings.relative_error(dtype)),
        Method::Cosine => pair.cosine(settings.cosine_shortfall()),
        Method::CrossCheck => {
            let expected = "a third party's output for cross_check";
            Err(Error::expected(expected, "none"))
        }
    };
    Ok(verdict?.report(method, actual))
}

/// Judges each output against its golden. If their numbers differ, the one report says so.
pub fn compare_all<R: Read + Seek>(
    actual: &mut [Tensor<R>],
    golden: &mut [Tensor<R>],
    settings: impl Fn(usize) -> Settings,
) -> Result<Vec<Report>, Error> {
    if actual.len() != golden.len() {
        let failure = format!("expected {} outputs, found {}", golden.len(), actual.len());
        let method = settings(0).method.unwrap_or(Method::Scaled);
        return Ok(vec![Report::unread(method, Some(failure))]);
    }
    let pairs = actual.iter_mut().zip(golden).enumerate();
    pairs
        .map(|(index, (actual, golden))| compare(actual, golden, &settings(index)))
        .collect()
}

/// Judges `actual` by [`Method::CrossCheck`], beside a third party's output for the same golden. An
/// output that is not of a float type is judged as by [`compare`].
pub fn cross_check<R: Read + Seek>(
    actual: &mut Tensor<R>,
    golden: &mut Tensor<R>,
    third: &mut Tensor<R>,
    settings: &Settings,
) -> Result<Report, Error> {
    let method = Method::CrossCheck;
    let settings = Settings {
        method: Some(method),
        ..*settings
    };
    if settings.method_for(actual.dtype) != method {
        return compare(actual, golden, &settings);
    }
    let expected = "float16, bfloat16 or float32 for cross_check";
    let bounds =
        small_values(actual.dtype).ok_or_else(|| Error::expected(expected, actual.dtype))?;
    if let Some(report) = settled_unread(method, actual, golden, &settings)? {
        return Ok(report);
    }
    check_third(method, third, golden, &settings)?;

    let mut scan = Scan::<f64>::new(0.0, f64::MAX, f64::MAX);
    scan.overflows_in = Some(actual.dtype);
    let (mut ours, mut theirs) = (PartyErrors::default(), PartyErrors::default());
    let dtypes = [actual.dtype, golden.dtype, third.dtype];
    for_each_block([actual, golden, third], |start, blocks| {
        for_each_chunk(start, dtypes, blocks, |start, [actual, golden, third]| {
            scan.add(start, actual, golden);
            ours.add(actual, golden, bounds);
            theirs.add(third, golden, bounds);
        });
    })?;

    let (largest, typical) = settings.level.ratios();
    let ratio =
        |measure: usize| ours.measures()[measure] / theirs.measures()[measure].max(bounds.0);
    let small_ratio = ours.small_misses as f64 / theirs.small_misses.max(1) as f64;
    let mut verdict = Verdict::of_finite(scan);
    for (name, value, limit) in [
        ("mare_ratio", ratio(0), largest),
        ("mere_ratio", ratio(1), typical),
        ("rmse_ratio", ratio(2), typical),
        ("small_value_ratio", small_ratio, 2.0),
    ] {
        verdict.figure(name, value, value <= limit, format_args!("at most {limit}"));
    }
    Ok(verdict.report(method, actual))
}

/// Refuses a third output whose shape or dtype does not suit the golden.
pub(crate) fn check_third<R>(
    method: Method,
    third: &Tensor<R>,
    golden: &Tensor<R>,
    settings: &Settings,
) -> Result<(), Error> {
    let report = settled_unread(method, third, golden, settings)?;
    report.and_then(|it| it.failure).map_or(Ok(()), |failure| {
        let found = format_args!("that it fails: {failure}");
        Err(Error::expected("a third output like the golden", found))
    })
}

/// The report, if shape and dtype decide it.
pub(crate) fn settled_unread<R>(
    method: Method,
    actual: &Tensor<R>,
    golden: &Tensor<R>,
    settings: &Settings,
) -> Result<Option<Report>, Error> {
    settings.validate()?;
    let (a, g) = (actual.dtype, golden.dtype);
    let is_float32 = |dtype| matches!(dtype, DType::Float32 | DType::HiFloat32);
    let is_same = a == g || (is_float32(a) && is_float32(g));
    let is_wider =
        a.kind() == g.kind() && (g.bytes() > a.bytes() || (a, g) == (DType::Int4, DType::Int8));
    let failure = if actual.shape != golden.shape {
        let (wanted, found) = (&golden.shape, &actual.shape);
        Some(format!("expected the shape {wanted:?}, found {found:?}"))
    } else if !is_same && !is_wider {
        Some(format!(
            "expected {g}, or a narrower type of its kind, found {a}"
        ))
    } else if actual.elements == 0 {
        None
    } else if !is_same && method == Method::Binary && a.kind() != Kind::Integer {
        Some(format!(
            "the bits of {a} cannot equal those of a {g} golden"
        ))
    } else if actual.is_column_major != golden.is_column_major {
        let found = "one row-major and one column-major";
        return Err(Error::expected("tensors in the same order", found));
    } else {
        return Ok(None);
    };
    Ok(Some(Report::unread(method, failure)))
}

/// A report in the making. The first failure is the one that it gives.
struct Verdict {
    tally: Tally,
    failure: Option<String>,
    figures: Vec<(&'static str, f64)>,
}

impl Verdict {
    const fn new(tally: Tally) -> Self {
        Self {
            tally,
            failure: None,
            figures: Vec::new(),
        }
    }

    /// Fails if a value that is not finite went unmatched.
    fn of_finite<W>(scan: Scan<W>) -> Self {
        Self {
            failure: scan.has_stray.then(|| STRAY.into()),
            ..Self::new(scan.tally)
        }
    }

    fn allowing(mut self, share: f64, elements: u64) -> Self {
        // Rounding must not turn exactly the share allowed into a failure.
        let allowed = (share * elements as f64 * (1.0 + 1e-12)) as u64;
        let misses = self.tally.misses;
        if misses > allowed {
            self.failure.get_or_insert(format!(
                "{misses} of {elements} elements miss, where {allowed} may"
            ));
        }
        self
    }

    /// Notes a figure, and fails unless it `passes` its `bound`.
    fn figure(&mut self, name: &'static str, value: f64, passes: bool, bound: impl Display) {
        self.figures.push((name, value));
        if !passes {
            self.failure
                .get_or_insert(format!("{name} is {value:.4e}, and must be {bound}"));
        }
    }

    fn report<R>(self, method: Method, actual: &Tensor<R>) -> Report {
        let worst = self.tally.worst.iter();
        Report {
            method,
            failure: self.failure,
            elements: actual.elements,
            mismatches: self.tally.misses,
            figures: self.figures,
            worst: worst.map(|pair| Element::new(pair, actual)).collect(),
        }
    }
}

/// Two tensors of one shape and of kindred types.
struct Both<'a, R> {
    actual: &'a mut Tensor<R>,
    golden: &'a mut Tensor<R>,
}

impl<R: Read + Seek> Both<'_, R> {
    /// Runs `scan` over both tensors, and shows each chunk to `also`.
    fn scan<W: Real>(
        &mut self,
        mut scan: Scan<W>,
        mut also: impl FnMut(&[W], &[W]),
    ) -> Result<Scan<W>, Error> {
        let dtypes = [self.actual.dtype, self.golden.dtype];
        for_each_block([self.actual, self.golden], |start, blocks| {
            for_each_chunk(start, dtypes, blocks, |start, [actual, golden]| {
                scan.add(start, actual, golden);
                also(actual, golden);
            });
        })?;
        Ok(scan)
    }

    fn exact(&mut self, rule: Rule, share: f64) -> Result<Verdict, Error> {
        let tally = exact::tally(self.actual, self.golden, rule)?;
        Ok(Verdict::new(tally).allowing(share, self.actual.elements))
    }

    fn within<W: Real>(&mut self, rtol: f64, atol: f64, share: f64) -> Result<Verdict, Error> {
        let scan = self.scan(Scan::<W>::new(rtol, atol, f64::MAX), |_, _| {})?;
        Ok(Verdict::new(scan.tally).allowing(share, self.actual.elements))
    }

    fn mixed<W: Real>(&mut self, settings: &Settings) -> Result<Verdict, Error> {
        let dtype = self.actual.dtype;
        let (tolerance, floor) = settings.mixed(dtype);
        let capped = |cap| {
            let mut scan = Scan::<W>::new(tolerance.rtol, tolerance.atol, cap);
            scan.overflows_in = Some(dtype);
            scan
        };
        let mut scan = self.scan(capped(f64::MAX), |_, _| {})?;
        let (largest, anchor) = scan.largest;
        let limit = floor.max(32.0 * dtype.spacing(anchor));
        // The limit is known only now. If it rules out an error that agreed, count again.
        let cap = W::narrow(limit).into();
        if scan.largest_agreeing > cap {
            rewind(self.actual)?;
            rewind(self.golden)?;
            scan = self.scan(capped(cap), |_, _| {})?;
        }
        let largest = if scan.has_stray {
            f64::INFINITY
        } else {
            largest.max(0.0)
        };
        let mut verdict = Verdict::of_finite(scan).allowing(tolerance.ptol, self.actual.elements);
        let bound = format_args!("at most {limit}");
        verdict.figure("max_abs_error", largest, largest <= cap, bound);
        verdict.figures.push(("max_abs_error_limit", limit));
        Ok(verdict)
    }

    fn relative_error(&mut self, bound: f64) -> Result<Verdict, Error> {
        let (mut errors, most) = (RelativeErrors::default(), 10.0 * bound);
        let scan = Scan::new(most, most * RELATIVE_FLOOR, f64::MAX);
        let mut verdict = Verdict::of_finite(self.scan(scan, |a, g| errors.add(a, g))?);
        let (mean, largest) = (errors.mean(), errors.largest());
        for (name, value, limit) in [("mere", mean, bound), ("mare", largest, most)] {
            let under = format_args!("under {limit:.4e}");
            verdict.figure(name, value, value < limit, under);
        }
        Ok(verdict)
    }

    fn cosine(&mut self, shortfall: f64) -> Result<Verdict, Error> {
        let mut angle = Angle::new();
        let scan = Scan::new(0.0, f64::MAX, f64::MAX);
        let mut verdict = Verdict::of_finite(self.scan(scan, |a, g| angle.add(a, g))?);
        let cosine = angle.cosine();
        let bound = format_args!("at least {}", 1.0 - shortfall);
        verdict.figure("cosine", cosine, 1.0 - cosine <= shortfall, bound);
        Ok(verdict)
    }
}
