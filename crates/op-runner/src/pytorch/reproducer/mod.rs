//! A Python script that makes the check that a leg failed, and needs only PyTorch and its runtime.

mod checks;
pub(super) mod library;
mod literals;
pub(super) mod tensorflow;

use std::collections::BTreeSet;

use e2e_switches::{CompileBackend, Leg, LegSettings, Runtime};
use itertools::{Itertools, chain};
use op_cases::Literal;

use super::installation::Installation;
use super::protocol::Repeats;
use super::runtime::Target;
use crate::{Counterexample, Settings};

/// No text of the table may stand in the first two lines, where a comment can name an encoding.
const OPENING: &str = "\
# Written by op-test. It fails for as long as the fault is there.
import os
import sys

# A script here may have the name of a module, as that of a case called `copy` has.
sys.path[:] = [path for path in sys.path if path != os.path.dirname(os.path.realpath(__file__))]
";
/// What a call and its literals may use.
const IMPORTS: [&str; 3] = ["from math import inf, nan", "import math", "import torch"];

pub(super) fn script(installation: &Installation, example: &Counterexample) -> Option<String> {
    let leg = installation.leg_settings(example.leg)?;
    let main = chain!(
        setup(installation, &leg),
        calls(installation, &leg, example)
    );
    let main = main.map(|line| format!("    {line}")).join("\n");
    let mut case = format!("{}\n\n\n", example.source);
    if main.contains("(leg, reference") {
        case += &format!("{}\n\n\n", example.binding.reference_source);
    }
    case += &format!("def main():\n{main}");
    let (mut imports, library) = library::needed_by(&case);
    imports.extend(IMPORTS.map(String::from));
    Some(assembled(installation, example, &case, &imports, &library))
}

fn assembled(
    installation: &Installation,
    example: &Counterexample,
    case: &str,
    imports: &BTreeSet<String>,
    library: &str,
) -> String {
    let (tested, leg) = (&installation.environment, example.leg);
    let mut about = format!(
        "{}, {leg} leg, {} {}",
        example.name, tested.name, tested.version
    );
    if let (Leg::Runtime, Some(it)) = (leg, &tested.runtime) {
        about += &format!(", {} {} on {}", it.name, it.version, it.device);
    }
    framed([about, example.failure.to_string()], imports, case, library)
}

/// A whole script, which ends by calling the `main` of `case`.
pub(super) fn framed(
    comments: [String; 2],
    imports: &BTreeSet<String>,
    case: &str,
    library: &str,
) -> String {
    let comments = comments.map(|text| format!("# {}", text.replace(char::is_control, " ")));
    let (comments, imports) = (comments.join("\n"), imports.iter().join("\n"));
    format!(
        "{OPENING}\n{comments}\n{imports}\n\n\n{case}\n\n\n\
         # The rest is op-test's own code for these checks.\n\n\n{library}\n\n\nmain()\n"
    )
}

/// The lines that load the run's plugins, if it has any.
fn plugins(settings: &Settings) -> Option<String> {
    let paths = settings
        .plugins
        .iter()
        .filter_map(|it| it.canonicalize().ok());
    let mut paths = paths.map(|path| Literal::Str(path.display().to_string()));
    let paths = paths.join(", ");
    (!settings.plugins.is_empty())
        .then(|| format!("global plugins\n    plugins = Plugins([{paths}])"))
}

/// What a worker does before its first case.
pub(super) fn setup(installation: &Installation, leg: &LegSettings) -> Vec<String> {
    let settings = &installation.settings;
    let mut lines = vec![
        "torch.set_num_threads(1)".to_owned(),
        "use_full_precision()".into(),
    ];
    if installation.environment.device == "npu" {
        lines.push("global torch_npu\n    import torch_npu".into());
        lines.push("use_full_precision_on_ascend()".into());
    }
    lines.extend(plugins(settings));
    if settings.deterministic_level > 0 {
        lines.push("torch.use_deterministic_algorithms(True)".into());
    }
    if leg.compile.is_some() {
        lines.push("start_afresh()".into());
    }
    lines
}

/// The leg's calls, as many as it made, and the checks of each call on the last inputs.
fn calls(installation: &Installation, leg: &LegSettings, example: &Counterexample) -> Vec<String> {
    let device = Literal::Str(installation.environment.device.clone());
    let is_backward = example.samples.iter().any(|it| it.case.backward);
    let (backward, seed) = (Literal::Bool(is_backward), example.seed);
    let runtime = installation
        .runtime
        .as_ref()
        .filter(|_| leg.leg == Leg::Runtime);
    let device = runtime.map_or(device, |_| Literal::Str("cpu".into()));
    let function = runtime.map_or_else(|| function(leg), on_runtime);
    let mut lines = Vec::new();
    let count = Repeats::new(&installation.settings).calls(leg);
    for (index, sample) in example.samples.iter().enumerate() {
        let upstream = sample.upstream.filter(|_| is_backward);
        let upstream = upstream.map_or(Literal::None, |it| Literal::Int(it.into()));
        lines.push(format!(
            "inputs = [\n{}    ]",
            literals::slots(sample, literals::tensor)
        ));
        if index == 0 {
            lines.push(format!("function = {function}"));
            lines.push(format!(
                "leg = Leg(function, {device}, backward={backward}, seed={seed})"
            ));
        }
        lines.push(format!(
            "for _ in range({}):",
            if index == 0 { count } else { 1 }
        ));
        lines.push(format!("    leg.run(inputs, upstream={upstream})"));
    }
    // These go on with the last loop.
    lines.push("    print(*leg.outputs, sep=\"\\n\")".into());
    let backend = leg.compile.as_ref().map(|it| it.backend.to_string());
    if backend.is_some() {
        lines.push("    assert has_graph(), \"no graph was built\"".into());
    }
    let is_captured = leg.leg == Leg::Aclgraph || backend.as_deref() == Some("cudagraphs");
    let checks = checks::of(example, count, is_captured);
    let checks = checks.iter().map(|it| it.replace('\n', "\n    "));
    lines.extend(checks.map(|check| format!("    require({check})")));
    lines
}

fn on_runtime(target: &Target) -> String {
    if target.name == Runtime::OnnxRuntime {
        return "build(call, inputs, OnnxRuntime())".to_owned();
    }
    let flags = Literal::List(target.flags.iter().cloned().map(Literal::Str).collect());
    let uri = Literal::Str(target.uri.clone());
    format!("build(call, inputs, Iree({flags}, {uri}, refused={{}}))")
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
