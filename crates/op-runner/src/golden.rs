//! Getting a golden, and judging outputs by it.

use e2e_switches::{GoldenMode, Leg};
use op_cases::{Case, Golden};
use tensor_compare::{DType, Kind, Method, Report, Settings, compare_in_any_order};

use crate::context::JobContext;
use crate::{Array, Binding, Expected, Failure, Output};

/// A leg's outputs as they are reported, and the first thing that is wrong with them.
pub(crate) struct Verdict {
    pub(crate) outputs: Vec<Output>,
    pub(crate) failure: Option<Failure>,
}

impl JobContext<'_> {
    pub(crate) fn has_golden(&self, case: &Case) -> bool {
        case.golden != Golden::Disabled && self.settings.golden_mode != GoldenMode::Disable
    }

    /// The golden of the loaded inputs.
    pub(crate) fn golden(&mut self, case: &Case, binding: &Binding) -> Result<Expected, Failure> {
        let reference = self.worker.reference()?;
        let (unpromoted, mut promoted) = (reference.outputs, reference.promoted.into_iter());
        let (mut goldens, mut source) = (Vec::new(), "cpu");
        for (index, plain) in unpromoted.iter().enumerate() {
            let settings = self.comparison(case, binding, index)?;
            let wide = promoted
                .next()
                .filter(|wide| is_wider(wide, plain) && self.promotes(&settings, plain.dtype));
            if wide.is_some() {
                source = "cpu_promoted";
            }
            goldens.push(wide.unwrap_or_else(|| plain.clone()));
        }
        let source = match case.golden {
            Golden::Call(_) => "golden_api",
            _ if binding.has_plugin_golden => "plugin",
            _ => source,
        };
        let note = reference
            .promotion_failure
            .map(|cause| format!("the golden is not promoted, as that gave {cause}"));
        Ok(Expected {
            goldens,
            unpromoted,
            source,
            note,
        })
    }

    fn promotes(&self, settings: &Settings, dtype: DType) -> bool {
        match settings.method_for(dtype) {
            Method::Binary | Method::Requant | Method::Quant => false,
            Method::Mixed | Method::CrossCheck => true,
            _ if dtype.kind() == Kind::Complex && settings.method.is_none() => true,
            _ => self.settings.golden_mode == GoldenMode::Promote,
        }
    }

    /// How to compare one output. The settings beat the table, and the table beats the plugin.
    fn comparison(
        &self,
        case: &Case,
        binding: &Binding,
        output: usize,
    ) -> Result<Settings, Failure> {
        let unknown =
            |cause| Failure::new("PLUGIN_FAILURE", format!("the tolerance hook: {cause}"));
        let plugin = entry(&binding.tolerances, output);
        let (rtol, ptol) = entry(&case.tolerances, output).copied().unwrap_or_default();
        let atol = entry(&case.absolute_tolerances, output).copied().flatten();
        let method = plugin.and_then(|plugin| plugin.method.as_ref());
        let level = plugin.and_then(|plugin| plugin.level.as_ref());

        let mut settings = Settings::default();
        let asked = self.settings.method.map(Ok);
        let method = asked.or(method.map(|name| name.parse()));
        settings.method = method.transpose().map_err(unknown)?;
        settings.level = level
            .map_or(Ok(settings.level), |name| name.parse())
            .map_err(unknown)?;
        settings.rtol = rtol.or_else(|| plugin?.rtol);
        settings.atol = atol.or_else(|| plugin?.atol);
        settings.ptol = ptol.or_else(|| plugin?.ptol);
        settings.strict = self.settings.strict;
        Ok(settings)
    }

    /// Judges `outputs`, which must be the last that the worker made.
    pub(crate) fn judge(
        &mut self,
        case: &Case,
        binding: &Binding,
        leg: Leg,
        expected: &Expected,
        outputs: &[Array],
    ) -> Verdict {
        let is_third_party = leg == Leg::Eager && self.system.environment().device == "cpu";
        let mut reported = unjudged(outputs);
        let mut judge = || {
            check_form(outputs, expected, binding)?;
            if binding.has_compare_hook {
                return self.worker.compare(&expected.goldens);
            }
            for (index, output) in outputs.iter().enumerate() {
                let mut settings = self.comparison(case, binding, index)?;
                // An output cannot be worse than itself.
                if is_third_party && settings.method == Some(Method::CrossCheck) {
                    settings.method = None;
                }
                let (golden, plain) = (&expected.goldens[index], expected.unpromoted.get(index));
                let report = compare(output, golden, plain, &settings);
                reported[index].report =
                    Some(report.map_err(|cause| Failure::new("COMPARE_FAILURE", cause))?);
            }
            let reports = reported.iter().flat_map(|output| &output.report);
            reports
                .enumerate()
                .try_for_each(|(index, report)| check_report(index, report))
        };
        Verdict {
            failure: judge().err(),
            outputs: reported,
        }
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

/// A list of one applies to every output.
fn entry<T>(entries: &[T], output: usize) -> Option<&T> {
    entries.get(if entries.len() == 1 { 0 } else { output })
}

fn is_wider(wide: &Array, plain: &Array) -> bool {
    wide.shape == plain.shape
        && wide.dtype.kind() == plain.dtype.kind()
        && wide.dtype.bytes() > plain.dtype.bytes()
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

/// Under `cross_check`, the third party is the CPU at the output's own width.
fn compare(
    output: &Array,
    golden: &Array,
    plain: Option<&Array>,
    settings: &Settings,
) -> Result<Report, tensor_compare::Error> {
    let third = plain.filter(|_| settings.method == Some(Method::CrossCheck));
    let third = third.map(Array::reader).transpose()?;
    compare_in_any_order(output.reader()?, golden.reader()?, third, settings)
}

fn check_report(index: usize, report: &Report) -> Result<(), Failure> {
    let Some(failure) = &report.failure else {
        return Ok(());
    };
    let mut message = format!("output {index} by {}: {failure}", report.method);
    if let Some(worst) = report.worst.first() {
        let (place, actual, golden) = (&worst.coordinates, worst.actual, worst.golden);
        message += &format!("; at {place:?}, {actual} for {golden}");
    }
    Err(Failure::new(Failure::MISMATCH, message))
}
