//! Getting a golden, and judging outputs by it.

use std::fmt::Write;

use e2e_switches::{GoldenMode, Leg};
use itertools::Itertools;
use op_cases::{Case, Golden};
use serde_json::json;
use tensor_compare::{DType, Kind, Method, Report, Settings};

use crate::array::Array;
use crate::steps::{Bound, Steps};
use crate::{Failure, Output, wire};

/// What a plugin's tolerance hook asks for one output.
#[derive(Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PluginTolerance {
    method: Option<String>,
    level: Option<String>,
    rtol: Option<f64>,
    atol: Option<f64>,
    ptol: Option<f64>,
}

/// What a case's outputs must be.
pub(crate) struct Expected {
    /// What they are compared with.
    pub(crate) goldens: Vec<Array>,
    /// The reference's outputs for the inputs as they are. Those from a plugin may have any dtype.
    pub(crate) unpromoted: Vec<Array>,
    pub(crate) source: &'static str,
    pub(crate) note: Option<String>,
}

/// A leg's outputs as they are reported, and the first thing that is wrong with them.
pub(crate) struct Verdict {
    pub(crate) outputs: Vec<Output>,
    pub(crate) failure: Option<Failure>,
}

impl Steps<'_> {
    pub(crate) fn has_golden(&self, case: &Case) -> bool {
        case.golden != Golden::Disabled
            && self.runner.switches.checking.golden_mode != GoldenMode::Disable
    }

    /// The golden of the loaded inputs.
    pub(crate) fn golden(&mut self, case: &Case, bound: &Bound) -> Result<Expected, Failure> {
        let reply = self.ask(json!({ "op": "golden" }), None, "GOLDEN_FAILURE")?;
        let count = reply.field("count")?;
        let cause: Option<String> = reply.field("unpromoted")?;
        let mut unpromoted = reply.arrays()?;
        let mut promoted = unpromoted.split_off(count).into_iter();
        let (mut goldens, mut source) = (Vec::new(), "cpu");
        for (index, plain) in unpromoted.iter().enumerate() {
            let settings = self.settings(case, bound, index)?;
            let wide = promoted
                .next()
                .filter(|wide| is_wider(wide, plain) && self.promotes(&settings, plain.dtype));
            source = if wide.is_some() {
                "cpu_promoted"
            } else {
                source
            };
            goldens.push(wide.unwrap_or_else(|| plain.clone()));
        }
        let source = match case.golden {
            Golden::Call(_) => "golden_api",
            _ if bound.has_plugin_golden => "plugin",
            _ => source,
        };
        let note = cause.map(|cause| format!("the golden is not promoted, as that gave {cause}"));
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
            _ => self.runner.switches.checking.golden_mode == GoldenMode::Promote,
        }
    }

    /// The command line beats the table, and the table beats the plugin.
    fn settings(&self, case: &Case, bound: &Bound, output: usize) -> Result<Settings, Failure> {
        let unknown = |cause| {
            Failure::new(
                "PLUGIN_FAILURE",
                format_args!("the tolerance hook: {cause}"),
            )
        };
        let plugin = entry(&bound.tolerances, output);
        let (rtol, ptol) = entry(&case.tolerances, output).copied().unwrap_or_default();
        let atol = entry(&case.absolute_tolerances, output).copied().flatten();
        let asked = self
            .runner
            .switches
            .checking
            .compare
            .map(|method| method.to_string());
        let method = asked.or_else(|| plugin?.method.clone());
        let level = plugin.and_then(|plugin| plugin.level.as_ref());

        let mut settings = Settings::default();
        settings.method = method
            .map(|name| name.parse())
            .transpose()
            .map_err(unknown)?;
        settings.level = level
            .map_or(Ok(settings.level), |name| name.parse())
            .map_err(unknown)?;
        settings.rtol = rtol.or_else(|| plugin?.rtol);
        settings.atol = atol.or_else(|| plugin?.atol);
        settings.ptol = ptol.or_else(|| plugin?.ptol);
        settings.strict = self.runner.switches.extras.strict;
        Ok(settings)
    }

    /// `outputs` are the last that the worker made.
    pub(crate) fn judge(
        &mut self,
        case: &Case,
        bound: &Bound,
        leg: Leg,
        expected: &Expected,
        outputs: &[Array],
    ) -> Verdict {
        let is_third_party = leg == Leg::Eager && self.runner.device == "cpu";
        let mut reported = unjudged(outputs);
        let mut judge = || {
            check_form(outputs, expected, bound)?;
            if bound.has_compare_hook {
                return self.ask_plugin(&expected.goldens);
            }
            for (index, output) in outputs.iter().enumerate() {
                let mut settings = self.settings(case, bound, index)?;
                // An output cannot be worse than itself.
                if is_third_party && settings.method == Some(Method::CrossCheck) {
                    settings.method = None;
                }
                let report = compare(
                    output,
                    &expected.goldens[index],
                    expected.unpromoted.get(index),
                    &settings,
                );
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

    fn ask_plugin(&mut self, goldens: &[Array]) -> Result<(), Failure> {
        let heads = goldens.iter().map(wire::head).collect_vec();
        let blobs = goldens
            .iter()
            .map(|golden| golden.bytes.as_slice())
            .collect_vec();
        let reply = self.ask(
            json!({ "op": "compare", "tensors": heads }),
            Some(&blobs),
            "COMPARE_FAILURE",
        )?;
        let cause: Option<String> = reply.field("failure")?;
        cause.map_or(Ok(()), |cause| Err(Failure::new(Failure::MISMATCH, cause)))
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

/// The number of outputs, their shapes, and their dtypes, which a wider golden cannot vouch for.
fn check_form(outputs: &[Array], expected: &Expected, bound: &Bound) -> Result<(), Failure> {
    let wrong = |message: String| Err(Failure::new("OUTPUT_MISMATCH", message));
    if outputs.is_empty() {
        return Err(Failure::new("NO_OUTPUT", "the call returned no tensor"));
    }
    if outputs.len() != expected.goldens.len() {
        return wrong(format!(
            "expected {} outputs, found {}",
            expected.goldens.len(),
            outputs.len()
        ));
    }
    for (index, (output, golden)) in outputs.iter().zip(&expected.goldens).enumerate() {
        if output.shape != golden.shape {
            return wrong(format!(
                "output {index}: expected the shape {:?}, found {:?}",
                golden.shape, output.shape
            ));
        }
        let plain = expected
            .unpromoted
            .get(index)
            .filter(|_| !bound.has_plugin_golden);
        if let Some(plain) = plain.filter(|plain| plain.dtype != output.dtype) {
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
    let (actual, golden) = (&mut output.reader()?, &mut golden.reader()?);
    match plain.filter(|_| settings.method == Some(Method::CrossCheck)) {
        Some(third) => tensor_compare::cross_check(actual, golden, &mut third.reader()?, settings),
        None => tensor_compare::compare(actual, golden, settings),
    }
}

fn check_report(index: usize, report: &Report) -> Result<(), Failure> {
    let Some(failure) = &report.failure else {
        return Ok(());
    };
    let mut message = format!("output {index} by {}: {failure}", report.method);
    if let Some(worst) = report.worst.first() {
        let _ = write!(
            message,
            "; at {:?}, {} for {}",
            worst.coordinates, worst.actual, worst.golden
        );
    }
    Err(Failure::new(Failure::MISMATCH, message))
}
