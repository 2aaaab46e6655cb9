//! Telling a fault of the ONNX exporter from one of the runtime.

use e2e_switches::Leg;
use op_cases::Case;

use crate::context::JobContext;
use crate::{Binding, Culprit, Expected, Failure};

/// The failures that a wrong graph can cause.
const OF_A_GRAPH: [&str; 5] = [
    Failure::MISMATCH,
    Failure::SECOND_DRAW,
    "INPUT_MISMATCH",
    "OUTPUT_MISMATCH",
    "GRAPH_EXEC_FAILURE",
];

impl JobContext<'_> {
    /// Names the culprit of the runtime leg's `failure` on the inputs that are loaded.
    pub(crate) fn blame(
        &mut self,
        case: &Case,
        binding: &Binding,
        expected: &Expected,
        failure: &mut Failure,
    ) {
        if failure.reason == "COMPILER_CRASH" {
            failure.culprit = Some(Culprit::Runtime);
        }
        if !OF_A_GRAPH.contains(&failure.reason.as_str()) {
            return;
        }
        let testimonies = (0..).map_while(|index| {
            let witness = self.worker.witness(index).ok()??;
            let judge = |outputs| self.judge(case, binding, Leg::Runtime, expected, outputs);
            let is_right = witness
                .outputs
                .as_deref()
                .map(judge)
                .is_some_and(|it| it.failure.is_none());
            Some((witness.name, is_right, witness.is_seconded))
        });
        if !name_culprit(testimonies, failure) {
            failure.message +=
                "; nothing else settles whether the exporter or the runtime is at fault";
        }
    }
}

/// Notes the culprit in `failure`, and says whether there is one. Each testimony has a witness's name,
/// whether it gets the right result from the graph, and whether another agrees with it. The graph is
/// right if any does, and wrong if two agree on another result.
pub(crate) fn name_culprit(
    testimonies: impl Iterator<Item = (String, bool, bool)>,
    failure: &mut Failure,
) -> bool {
    let mut finding = None;
    for (name, is_right, is_seconded) in testimonies {
        if is_right {
            failure.culprit = Some(Culprit::Runtime);
            finding = Some(format!(
                "; the runtime is at fault: {name} gets the same graph right"
            ));
            break;
        }
        if is_seconded {
            failure.culprit = Some(Culprit::Exporter);
            finding = Some(format!(
                "; the exporter is at fault: its graph is wrong on {name} too"
            ));
        }
    }
    finding.map(|it| failure.message += &it).is_some()
}
