//! A Python script that shows a failure, and needs only PyTorch.

use e2e_switches::{CompileBackend, LegSettings};
use itertools::Itertools;
use op_cases::{Literal, Slot, TensorSpec};
use tensor_compare::{DType, Element, Value};

use super::installation::Installation;
use crate::{Counterexample, Sample};

const OUTPUTS: &str = include_str!("../../op_worker/outputs.py");
/// No text of the table may stand in the first two lines, where a comment can name an encoding.
const OPENING: &str = "\
# Written by `op-test shrink`. It fails for as long as the fault is there.
import os
import sys

# A script here may have the name of a module, as that of a case called `copy` has.
sys.path[:] = [path for path in sys.path if path != os.path.dirname(os.path.realpath(__file__))]
";

pub(super) fn script(installation: &Installation, example: &Counterexample) -> Option<String> {
    let (settings, environment) = (&installation.settings, &installation.environment);
    let (version, device) = (&environment.version, &environment.device);
    let leg = installation.leg_settings(example.leg)?;
    let about = format!("{}, {} leg, PyTorch {version}", example.name, leg.leg);
    let failure = example.failure.to_string();
    let mut lines = vec![OPENING.to_owned()];
    lines.extend([about, failure].map(|text| format!("# {}", text.replace(char::is_control, " "))));
    lines.push("from math import inf, nan  # noqa: F401".into());
    lines.extend(OUTPUTS.lines().skip(2).map(str::to_owned));
    lines.push(format!("\n\n{}\n\n", example.source));

    let plugins = &settings.plugins;
    let is_registered =
        settings.execution.compile_backend.is_some() || example.source.contains("torch.ops.");
    if is_registered && !plugins.is_empty() {
        lines.push("# The backend or the operator may come from a plugin.\nimport runpy".into());
        let paths = plugins.iter().filter_map(|path| path.canonicalize().ok());
        let files = paths.filter(|path| path.is_file());
        let paths = files.map(|path| Literal::Str(path.display().to_string()));
        lines.extend(paths.map(|path| format!("runpy.run_path({path})")));
    }
    if device == "npu" {
        lines.push("import torch_npu".into());
    }
    let (device, seed) = (Literal::Str(device.clone()), example.seed);
    lines.push(format!("torch.set_default_device({device})"));
    lines.push("torch.set_num_threads(1)".into());
    lines.push(format!("torch.manual_seed({seed})"));
    lines.push(format!("function = {}", function(&leg)));
    for sample in &example.samples {
        let backward = Literal::Bool(sample.case.backward);
        let upstream = sample
            .upstream
            .map_or("None".to_owned(), |it| it.to_string());
        lines.push(format!("inputs = [\n{}]", slots(sample)));
        lines.push(format!(
            "outputs = outputs_of(function, inputs, backward={backward}, upstream={upstream})"
        ));
    }
    lines.push("print(*outputs, sep=\"\\n\")".into());
    if leg.compile.is_some() {
        lines.push("assert torch._dynamo.utils.counters[\"stats\"][\"unique_graphs\"], \"no graph was built\"".into());
    }
    lines.extend(checks(example));
    Some(lines.join("\n") + "\n")
}

fn function(leg: &LegSettings) -> String {
    let Some(compile) = &leg.compile else {
        return "call".to_owned();
    };
    let backend = match &compile.backend {
        CompileBackend::Torchair => "__import__(\"torchair\").get_npu_backend()".to_owned(),
        named => Literal::Str(named.to_string()).to_string(),
    };
    let [dynamic, fullgraph] = [compile.dynamic, compile.fullgraph].map(Literal::Bool);
    format!("torch.compile(call, backend={backend}, dynamic={dynamic}, fullgraph={fullgraph})")
}

fn slots(sample: &Sample) -> String {
    let mut storages = sample.storages.iter();
    let lines = sample.case.slots.iter().map(|slot| {
        let tensors = slot.tensors().iter().zip(&mut storages);
        let tensors = tensors
            .map(|(spec, storage)| tensor(spec, storage))
            .join(", ");
        match slot {
            Slot::Omitted => "    None,\n".to_owned(),
            Slot::Tensor(_) => format!("    {tensors},\n"),
            Slot::List(_) => format!("    [{tensors}],\n"),
        }
    });
    lines.collect()
}

fn tensor(spec: &TensorSpec, storage: &[u8]) -> String {
    let (dtype, shape, strides, offset) = (spec.dtype, &spec.shape, &spec.strides, spec.offset);
    let values = dtype.decode(storage).map(|it| number(it, dtype)).join(", ");
    let flat = format!("torch.tensor([{values}], dtype={})", torch_dtype(dtype));
    match shape.len() {
        _ if spec.is_view() => format!("{flat}.as_strided({shape:?}, {strides:?}, {offset})"),
        1 => flat,
        _ => format!("{flat}.reshape({shape:?})"),
    }
}

fn torch_dtype(dtype: DType) -> String {
    match dtype {
        DType::Float8E8M0 => format!("torch.{dtype}fnu"),
        _ => format!("torch.{dtype}"),
    }
}

fn number(value: Value, dtype: DType) -> String {
    let float = |value: f64| match dtype.part() {
        DType::Float32 if value.is_finite() => format!("{:?}", value as f32),
        _ => Literal::Float(value).to_string(),
    };
    match value {
        Value::Integer(value) => value.to_string(),
        Value::Float(value) => float(value),
        Value::Complex(real, imaginary) => {
            format!("complex({}, {})", float(real), float(imaginary))
        }
    }
}

/// Assertions on the outputs' form, and on the worst element of each that fails.
fn checks(example: &Counterexample) -> Vec<String> {
    let Some(expected) = &example.expected else {
        return Vec::new();
    };
    let shapes = Vec::from_iter(expected.goldens.iter().map(|golden| &golden.shape));
    let mut lines = vec![format!(
        "assert [list(output.shape) for output in outputs] == {shapes:?}"
    )];
    if expected.source != "plugin" {
        let dtypes = expected.unpromoted.iter().map(|plain| plain.dtype);
        let dtypes = dtypes.map(torch_dtype).join(", ");
        lines.push(format!(
            "assert [output.dtype for output in outputs] == [{dtypes}]"
        ));
    }
    for (index, output) in example.outputs.iter().enumerate() {
        let failed = output.report.iter().filter(|report| !report.passed());
        for worst in failed.filter_map(|report| report.worst.first()) {
            let place = worst.coordinates.iter().map(|&at| Literal::Int(at.into()));
            let place = Literal::Tuple(place.collect());
            let golden = number(worst.golden, DType::Float64);
            lines.push(format!(
                "found, expected = outputs[{index}][{place}].item(), {golden}"
            ));
            lines.push(format!(
                "assert {}, f\"found {{found}}, expected {{expected}}\"",
                agreement(worst)
            ));
        }
    }
    lines
}

/// A test that the element fails now, and passes once it is much nearer to the golden.
fn agreement(worst: &Element) -> String {
    match worst.golden {
        Value::Float(golden) if golden.is_finite() && !worst.error.is_finite() => {
            "abs(found) < inf".to_owned()
        }
        Value::Float(_) | Value::Complex(..) if worst.error.is_normal() => {
            format!("abs(found - expected) < {:.1e}", worst.error / 2.0)
        }
        Value::Integer(_) => "found == expected".to_owned(),
        // This tells the zeros apart, and takes one NaN for another.
        _ => "repr(found) == repr(expected)".to_owned(),
    }
}
