//! The script for a TensorFlow row, which needs only TensorFlow.

use e2e_switches::LegSettings;
use itertools::{Itertools, chain};
use op_cases::Literal;

use super::literals::{array, list, slots};
use super::{assembled, checks, library, plugins};
use crate::pytorch::installation::Installation;
use crate::pytorch::protocol::Repeats;
use crate::{Counterexample, Expected, Failure};

pub(in crate::pytorch) fn script(
    installation: &Installation,
    example: &Counterexample,
) -> Option<String> {
    let (leg, settings) = (
        installation.leg_settings(example.leg)?,
        &installation.settings,
    );
    let mut main = vec!["set_up()".to_owned()];
    main.extend(plugins(settings));
    if settings.deterministic_level > 0 {
        main.push("tf.config.experimental.enable_op_determinism()".into());
    }
    main.push(made(installation, &leg, example));
    let count = Repeats::new(settings).calls(&leg);
    for (index, sample) in example.samples.iter().enumerate() {
        let upstream = sample.upstream.filter(|_| sample.case.backward);
        let upstream = upstream.map_or(Literal::None, |it| Literal::Int(it.into()));
        let calls = if index == 0 { count } else { 1 };
        main.push(format!("inputs = [\n{}    ]", slots(sample, array)));
        main.push(format!("for _ in range({calls}):"));
        main.push(format!("    leg.run(inputs, upstream={upstream})"));
    }
    // These go on with the last loop.
    main.push("    print(*leg.outputs, sep=\"\\n\")".into());
    let checks = checks_of(example)
        .into_iter()
        .map(|it| it.replace('\n', "\n    "));
    main.extend(checks.map(|check| format!("    require({check})")));

    let main = main.iter().map(|line| format!("    {line}")).join("\n");
    let case = format!("{}\n\n\ndef main():\n{main}", example.source);
    let (mut imports, library) = library::needed_from(library::OF_TENSORFLOW, &case);
    imports.insert("from math import inf, nan".into());
    Some(assembled(installation, example, &case, &imports, &library))
}

fn made(installation: &Installation, leg: &LegSettings, example: &Counterexample) -> String {
    let is_xla = leg.compile.is_some() && installation.settings.execution.compile_backend.is_some();
    let is_backward = example.samples.iter().any(|it| it.case.backward);
    let (mode, [xla, backward]) = (leg.leg, [is_xla, is_backward].map(Literal::Bool));
    let device = Literal::Str(format!(
        "{}:0",
        installation.environment.device.to_uppercase()
    ));
    format!(
        "leg = Leg(call, \"{mode}\", xla={xla}, device={device}, variables=VARIABLES, backward={backward})"
    )
}

/// As [`checks::of`].
fn checks_of(example: &Counterexample) -> Vec<String> {
    let reason = example.failure.reason.as_str();
    if reason == Failure::NOT_DETERMINISTIC {
        return vec!["differing_repeats(leg, 16)".into()];
    }
    let Some(expected) = &example.expected else {
        return Vec::new();
    };
    let own = match reason {
        "INPUT_MISMATCH" => vec![format!("leg.changed_input({:?})", expected.writable)],
        _ if example.binding.has_compare_hook => vec![hook(example, expected)],
        _ => example.comparisons.iter().map(checks::comparison).collect(),
    };
    let shapes = expected.goldens.iter().map(|it| &it.shape).collect_vec();
    let dtypes = expected
        .unpromoted
        .iter()
        .map(|it| Literal::Str(it.dtype.to_string()));
    let dtypes = match example.binding.has_plugin_golden {
        true => Literal::None,
        false => Literal::List(dtypes.collect()),
    };
    chain!([format!("wrong_form(leg, {shapes:?}, {dtypes})")], own).collect()
}

fn hook(example: &Counterexample, expected: &Expected) -> String {
    let goldens = expected.goldens.iter();
    let goldens =
        goldens.map(|it| format!("array_of({}, \"{}\", {:?})", list(it), it.dtype, it.shape));
    let (api, goldens) = (Literal::Str(example.api.clone()), goldens.format(", "));
    format!("plugins.judge({api}, leg.outputs, [{goldens}])")
}
