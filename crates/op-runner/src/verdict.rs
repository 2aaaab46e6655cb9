//! Judging what one call gave and did.

use std::fmt::Display;

use e2e_switches::Leg;
use op_cases::Case;
use tensor_compare::{DType, Kind, Method, Report, Settings, compare_in_any_order, compare_scaled};

use crate::comparison::Basis;
use crate::context::JobContext;
use crate::golden::is_wider;
use crate::{Array, Binding, Expected, Failure, Output};

/// A call's outputs as they are reported, and the first thing that is wrong with it.
pub(crate) struct Verdict {
    pub(crate) outputs: Vec<Output>,
    pub(crate) failure: Option<Failure>,
    /// Why it proves nothing that the call was right, if so.
    pub(crate) untested: Option<Failure>,
    /// The index and the dtype of each tensor whose values failed, and what they were judged by.
    pub(crate) missed: Vec<(usize, DType, Basis)>,
}

/// The last call that the worker made, before its judge.
struct Hearing<'a, 'b> {
    context: &'b mut JobContext<'a>,
    case: &'b Case,
    binding: &'b Binding,
    expected: &'b Expected,
    /// Whether the call is the reference's own.
    is_itself: bool,
    /// That of the comparison in hand.
    basis: Basis,
    missed: Vec<(usize, DType, Basis)>,
}

/// What the default method measures an error by.
#[derive(Clone, Copy)]
enum Standard<'a> {
    /// The reference's errors, and its result at the tested precision if that goes with the golden.
    Reference(Option<&'a Array>),
    /// Only how the golden answers to rounding, as when the reference itself is judged.
    Conditioning,
}

impl JobContext<'_> {
    /// Judges the last call that the worker made, which gave `outputs`.
    pub(crate) fn judge(
        &mut self,
        case: &Case,
        binding: &Binding,
        leg: Leg,
        expected: &Expected,
        outputs: &[Array],
    ) -> Verdict {
        let is_itself = is_reference(binding, leg) && expected.source != "manual_data";
        let mut hearing = Hearing {
            context: self,
            case,
            binding,
            expected,
            is_itself,
            basis: Basis::default(),
            missed: Vec::new(),
        };
        let mut reported = unjudged(outputs);
        Verdict {
            failure: hearing.check(outputs, &mut reported).err(),
            untested: hearing.untested(),
            outputs: reported,
            missed: hearing.missed,
        }
    }
}

/// Whether `leg` makes the very call that the reference makes.
pub(crate) fn is_reference(binding: &Binding, leg: Leg) -> bool {
    leg == Leg::Eager && binding.is_eager_reference
}

impl Hearing<'_, '_> {
    fn untested(&self) -> Option<Failure> {
        let Expected {
            goldens,
            unpromoted,
            written,
            source,
            ..
        } = self.expected;
        let written = written.iter().map(|it| (&it.golden, &it.unpromoted));
        let mut pairs = goldens.iter().zip(unpromoted).chain(written.clone());
        let mut values = goldens.iter().chain(written.map(|(golden, _)| golden));
        let (reason, cause) = if self.binding.has_compare_hook {
            return None;
        } else if self.binding.is_own_golden && *source != "manual_data" {
            (
                "NO_REFERENCE",
                "a custom operator is its own golden; give it a golden_api or a plugin's golden",
            )
        } else if self.expected.is_undefined {
            ("NO_REFERENCE", "the call leaves its output uninitialised")
        } else if !values.any(Array::has_finite_value) {
            (
                "NO_FINITE_VALUE",
                "the golden is empty, or all NaN or infinite",
            )
        } else if self.is_itself && !pairs.any(|(golden, plain)| is_wider(golden, plain)) {
            (
                "NO_REFERENCE",
                "the CPU would be compared with itself; add -c, another device or another golden",
            )
        } else {
            return None;
        };
        Some(Failure::new(reason, cause))
    }

    fn check(&mut self, outputs: &[Array], reported: &mut [Output]) -> Result<(), Failure> {
        let (binding, expected) = (self.binding, self.expected);
        check_form(outputs, expected, binding)?;
        // A call does what it does itself, but a custom operator can break its schema.
        let has_contract =
            !expected.unpromoted.is_empty() && (!self.is_itself || binding.is_own_golden);
        let effects = match has_contract {
            true => self.context.worker.effects()?,
            false => Default::default(),
        };
        let values = match binding.has_compare_hook {
            true => self.context.worker.compare(&expected.goldens),
            false if expected.is_undefined || (self.is_itself && binding.is_own_golden) => Ok(()),
            false => self.check_values(outputs, &effects.written, reported),
        };
        values?;
        effects.breach.map_or(Ok(()), Err)
    }

    fn check_values(
        &mut self,
        outputs: &[Array],
        inputs: &[Array],
        reported: &mut [Output],
    ) -> Result<(), Failure> {
        let expected = self.expected;
        let mut failure = None;
        for (index, (output, golden)) in outputs.iter().zip(&expected.goldens).enumerate() {
            let report = self.compare(index, output, golden, expected.unpromoted.get(index))?;
            self.note(index, output, &report);
            failure = failure.or(mismatch(Failure::MISMATCH, "output", index, &report));
            reported[index].report = Some(report);
        }
        for (index, (found, wanted)) in (outputs.len()..).zip(inputs.iter().zip(&expected.written))
        {
            let report = self.compare(index, found, &wanted.golden, Some(&wanted.unpromoted))?;
            self.note(index, found, &report);
            failure = failure.or(mismatch("INPUT_MISMATCH", "input", wanted.input, &report));
        }
        let may_differ = failure.is_some() && expected.is_random && !self.is_itself;
        if may_differ && self.context.worker.has_right_distribution()? {
            reported.iter_mut().for_each(|output| output.report = None);
            return Ok(());
        }
        failure.map_or(Ok(()), Err)
    }

    fn note(&mut self, index: usize, actual: &Array, report: &Report) {
        let missed = (!report.passed()).then_some((index, actual.dtype, self.basis));
        self.missed.extend(missed);
    }

    /// `plain` is the reference's result at the tested precision.
    fn compare(
        &mut self,
        index: usize,
        actual: &Array,
        golden: &Array,
        plain: Option<&Array>,
    ) -> Result<Report, Failure> {
        let mut settings = self.context.comparison(self.case, self.binding, index)?;
        // An output cannot be worse than itself.
        if self.is_itself && settings.method == Some(Method::CrossCheck) {
            settings.method = Some(Method::Mixed);
        }
        (self.basis.settings, self.basis.has_third) = (settings, true);
        if settings.method != Some(Method::Scaled) {
            return by_name(actual, golden, plain, &settings).map_err(incomparable);
        }
        if self.is_itself {
            return self.by_default(index, actual, golden, plain, Standard::Conditioning);
        }
        let is_yardstick = |plain: &&Array| {
            let suits = plain.dtype == golden.dtype || is_wider(golden, plain);
            suits && plain.shape == golden.shape && !self.expected.is_foreign
        };
        let standard = match plain.filter(is_yardstick) {
            Some(plain) if self.is_faulty(index, plain, golden)? => Standard::Conditioning,
            third => Standard::Reference(third),
        };
        self.by_default(index, actual, golden, plain, standard)
    }

    /// Whether the reference is itself too far from its golden to be a yardstick.
    fn is_faulty(&mut self, index: usize, plain: &Array, golden: &Array) -> Result<bool, Failure> {
        if !is_wider(golden, plain) {
            return Ok(false);
        }
        let report = self.by_default(index, plain, golden, Some(plain), Standard::Conditioning)?;
        Ok(!report.passed())
    }

    fn by_default(
        &mut self,
        index: usize,
        actual: &Array,
        golden: &Array,
        plain: Option<&Array>,
        standard: Standard,
    ) -> Result<Report, Failure> {
        let (third, is_itself) = match standard {
            Standard::Reference(third) => (third, false),
            Standard::Conditioning => (None, true),
        };
        (self.basis.has_third, self.basis.is_itself) = (third.is_some(), is_itself);
        let is_whole = matches!(actual.dtype.kind(), Kind::Bool | Kind::Integer);
        let is_scaled = Settings::default().method_for(actual.dtype) == Method::Scaled;
        // Margins are dear to measure, and most outputs need none.
        let first = match is_scaled {
            true => scaled(actual, golden, third, Some(&no_margins(golden))),
            false => by_name(actual, golden, None, &Settings::default()),
        };
        let first = first.map_err(incomparable)?;
        if first.mismatches == 0 || !(is_scaled || is_whole) || plain.is_none() {
            return Ok(first);
        }
        let known = &self.expected.margins[usize::from(is_itself)];
        let own;
        let margins = match known.get() {
            // Those of indices depend on the call in hand.
            Some(_) if is_whole => {
                own = self.context.worker.margins(is_itself)?;
                &own
            }
            Some(margins) => margins,
            None => {
                let measured = self.context.worker.margins(is_itself)?;
                known.get_or_init(|| measured)
            }
        };
        let margins = margins.get(index).filter(|it| it.shape == golden.shape);
        let second = scaled(actual, golden, third, margins).map_err(incomparable)?;
        Ok(match is_whole && second.mismatches == first.mismatches {
            true => first,
            false => second,
        })
    }
}

pub(crate) fn unjudged(outputs: &[Array]) -> Vec<Output> {
    let output = |array: &Array| Output {
        shape: array.shape.clone(),
        dtype: array.dtype.name(),
        report: None,
    };
    outputs.iter().map(output).collect()
}

/// Checks the number of outputs, their shapes, and their dtypes, which a wider golden cannot vouch for.
fn check_form(outputs: &[Array], expected: &Expected, binding: &Binding) -> Result<(), Failure> {
    let wrong = |message: String| Err(Failure::new("OUTPUT_MISMATCH", message));
    if outputs.is_empty() {
        return Err(Failure::new("NO_OUTPUT", "the call returned no tensor"));
    }
    let (wanted, found) = (expected.goldens.len(), outputs.len());
    if found != wanted {
        return wrong(format!("expected {wanted} outputs, found {found}"));
    }
    for (index, (output, golden)) in outputs.iter().zip(&expected.goldens).enumerate() {
        if output.shape != golden.shape {
            return wrong(format!(
                "output {index}: expected the shape {:?}, found {:?}",
                golden.shape, output.shape
            ));
        }
        if let Some(plain) = expected.unpromoted.get(index)
            && plain.dtype != output.dtype
            && !binding.has_plugin_golden
        {
            return wrong(format!(
                "output {index}: expected {}, found {}",
                plain.dtype, output.dtype
            ));
        }
    }
    Ok(())
}

fn no_margins(golden: &Array) -> Array {
    let (count, dtype) = (golden.bytes.len() / golden.dtype.bytes(), DType::BFloat16);
    Array::new(dtype, golden.shape.clone(), vec![0; count * dtype.bytes()])
}

pub(crate) fn scaled(
    actual: &Array,
    golden: &Array,
    third: Option<&Array>,
    margins: Option<&Array>,
) -> Result<Report, tensor_compare::Error> {
    let mut third = third.map(Array::reader).transpose()?;
    let mut margins = margins.map(Array::reader).transpose()?;
    let (mut actual, mut golden) = (actual.reader()?, golden.reader()?);
    compare_scaled(&mut actual, &mut golden, third.as_mut(), margins.as_mut())
}

/// Under `cross_check`, the third party is the CPU at the output's own width.
fn by_name(
    actual: &Array,
    golden: &Array,
    plain: Option<&Array>,
    settings: &Settings,
) -> Result<Report, tensor_compare::Error> {
    let third = plain.filter(|_| settings.method == Some(Method::CrossCheck));
    let third = third.map(Array::reader).transpose()?;
    compare_in_any_order(actual.reader()?, golden.reader()?, third, settings)
}

fn incomparable(cause: tensor_compare::Error) -> Failure {
    Failure::new("COMPARE_FAILURE", cause)
}

fn mismatch(reason: &str, role: &str, index: usize, report: &Report) -> Option<Failure> {
    let subject = format_args!("{role} {index} by {}", report.method);
    mismatch_of(reason, subject, report)
}

/// The failure of `report`, if it has one, with its worst element.
pub(crate) fn mismatch_of(reason: &str, subject: impl Display, report: &Report) -> Option<Failure> {
    let mut message = format!("{subject}: {}", report.failure.as_ref()?);
    if let Some(worst) = report.worst.first() {
        let (place, actual, golden) = (&worst.coordinates, worst.actual, worst.golden);
        message += &format!("; at {place:?}, {actual} for {golden}");
    }
    Some(Failure::new(reason, message))
}
