//! Getting a golden, and choosing how each output is compared with it.

use e2e_switches::GoldenMode;
use op_cases::{Case, Golden};
use tensor_compare::{DType, Method, Settings};

use crate::context::JobContext;
use crate::{Array, Binding, Expected, Failure, Written};

impl JobContext<'_> {
    pub(crate) fn has_golden(&self, case: &Case) -> bool {
        case.golden != Golden::Disabled && self.settings.golden_mode != GoldenMode::Disable
    }

    /// The golden of the loaded inputs.
    pub(crate) fn golden(&mut self, case: &Case, binding: &Binding) -> Result<Expected, Failure> {
        let reference = self.worker.reference()?;
        let (mut unpromoted, mut promoted) = (reference.outputs, reference.promoted.into_iter());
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
        let outputs = goldens.len().saturating_sub(reference.written.len());
        let inputs = goldens.drain(outputs..).zip(unpromoted.drain(outputs..));
        let written = inputs.zip(reference.written);
        let written = written.map(|((golden, unpromoted), input)| Written {
            input,
            golden,
            unpromoted,
        });
        Ok(Expected {
            written: written.collect(),
            goldens,
            unpromoted,
            source,
            writable: reference.writable,
            is_random: reference.is_random,
            is_undefined: reference.is_undefined,
            note,
            ..Expected::default()
        })
    }

    fn promotes(&self, settings: &Settings, dtype: DType) -> bool {
        match settings.method_for(dtype) {
            Method::Binary | Method::Requant | Method::Quant => false,
            Method::Scaled | Method::Mixed | Method::CrossCheck => true,
            _ => self.settings.golden_mode == GoldenMode::Promote,
        }
    }

    /// How to compare one output. The settings beat the table, and the table beats the plugin.
    pub(crate) fn comparison(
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
        settings.method = Some(method.unwrap_or(Ok(Method::Scaled)).map_err(unknown)?);
        settings.level = level
            .map_or(Ok(settings.level), |name| name.parse())
            .map_err(unknown)?;
        settings.rtol = rtol.or_else(|| plugin?.rtol);
        settings.atol = atol.or_else(|| plugin?.atol);
        settings.ptol = ptol.or_else(|| plugin?.ptol);
        settings.strict = self.settings.strict;
        Ok(settings)
    }
}

/// A list of one applies to every output.
fn entry<T>(entries: &[T], output: usize) -> Option<&T> {
    entries.get(if entries.len() == 1 { 0 } else { output })
}

pub(crate) fn is_wider(wide: &Array, plain: &Array) -> bool {
    wide.shape == plain.shape
        && wide.dtype.kind() == plain.dtype.kind()
        && wide.dtype.bytes() > plain.dtype.bytes()
}
