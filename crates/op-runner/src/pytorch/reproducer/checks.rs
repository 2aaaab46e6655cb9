//! The check that a leg failed, as calls of the functions in `op_worker`.

use e2e_switches::Leg;
use itertools::{Itertools, chain};
use op_cases::Literal;
use tensor_compare::Method;

use super::literals::{list, torch_dtype};
use crate::comparison::{Comparison, Subject};
use crate::{Counterexample, Expected, Failure};

/// Each is an expression that gives the cause of a failure, or nothing. An exception, a crash and a
/// hang need none.
pub(super) fn of(example: &Counterexample, repeats: u64, is_captured: bool) -> Vec<String> {
    let reason = example.failure.reason.as_str();
    if reason == Failure::NOT_DETERMINISTIC {
        // Two calls of a small case may agree by chance.
        return vec![format!("differing_repeats(leg, {})", repeats.max(16))];
    }
    let Some(expected) = &example.expected else {
        return Vec::new();
    };
    let values = || example.comparisons.iter().map(comparison);
    let contract = || {
        let (writable, is_captured) = (&expected.writable, Literal::Bool(is_captured));
        let layout = if example.leg == Leg::Runtime {
            ", has_layout=False"
        } else {
            ""
        };
        format!(
            "broken_contract(leg, call, writable={writable:?}, is_captured={is_captured}{layout})"
        )
    };
    let own = match reason {
        Failure::MISMATCH | "PLUGIN_FAILURE" if example.binding.has_compare_hook => {
            vec![hook(example, expected)]
        }
        Failure::MISMATCH => values().collect(),
        "INPUT_MISMATCH" if !example.comparisons.is_empty() => values().collect(),
        "INPUT_MISMATCH" | "WRITE_OUTSIDE_VIEW" | "ALIAS_MISMATCH" | "STRIDE_MISMATCH" => {
            vec![contract()]
        }
        "DISTRIBUTION_MISMATCH" => {
            let written = expected.written.iter().map(|it| it.input).collect_vec();
            vec![format!(
                "other_distribution(leg, reference, written={written:?})"
            )]
        }
        _ => Vec::new(),
    };
    chain!([form(example, expected)], own).collect()
}

fn form(example: &Counterexample, expected: &Expected) -> String {
    let shapes = Vec::from_iter(expected.goldens.iter().map(|golden| &golden.shape));
    let mut dtypes = expected.unpromoted.iter().map(|it| torch_dtype(it.dtype));
    let dtypes = match example.binding.has_plugin_golden {
        true => "None".to_owned(),
        false => format!("[{}]", dtypes.join(", ")),
    };
    format!("wrong_form(leg, {shapes:?}, {dtypes})")
}

fn hook(example: &Counterexample, expected: &Expected) -> String {
    let goldens = expected.goldens.iter().map(|it| {
        let (values, dtype, shape) = (list(it), torch_dtype(it.dtype), &it.shape);
        format!("torch.tensor({values}, dtype={dtype}).reshape({shape:?})")
    });
    let (api, goldens) = (Literal::Str(example.api.clone()), goldens.format(", "));
    format!("plugins.judge({api}, leg.outputs, [{goldens}])")
}

pub(super) fn comparison(it: &Comparison) -> String {
    let subject = match it.subject {
        Subject::Output(index) => format!("leg.outputs[{index}]"),
        Subject::Input(index) => format!("flatten(leg.slots)[{index}]"),
    };
    let method = it.method;
    let beside = [("third", &it.third), ("margins", &it.margins)];
    let beside = match method {
        Method::Scaled => &beside[..],
        Method::CrossCheck => &beside[..1],
        _ => &[],
    };
    let beside = beside
        .iter()
        .map(|(name, array)| format!("{name}={}", array.as_ref().map_or("None".to_owned(), list)));
    let limits = it.limits.iter().copied();
    let limits = limits.map(|(name, value)| format!("{name}={}", Literal::Float(value)));
    let golden = format!("golden={}", list(&it.golden));
    let words = chain!([subject, golden], beside, limits);
    format!(
        "{method}(\n{}    )",
        words.map(|it| format!("        {it},\n")).join("")
    )
}
