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
    /// Names the culprit of the runtime leg's `failure` on the inputs that are loaded. The graph is
    /// right if anything else gets the right result from it, and wrong if two agree on another.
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
        let mut finding =
            "nothing else settles whether the exporter or the runtime is at fault".to_owned();
        for index in 0.. {
            let Ok(Some(witness)) = self.worker.witness(index) else {
                break;
            };
            let (name, outputs) = (&witness.name, witness.outputs.as_ref());
            let verdict = outputs.map(|it| self.judge(case, binding, Leg::Runtime, expected, it));
            if verdict.is_some_and(|it| it.failure.is_none()) {
                failure.culprit = Some(Culprit::Runtime);
                finding = format!("the runtime is at fault: {name} gets the same graph right");
                break;
            }
            if witness.is_seconded {
                failure.culprit = Some(Culprit::Exporter);
                finding = format!("the exporter is at fault: its graph is wrong on {name} too");
            }
        }
        failure.message += &format!("; {finding}");
    }
}
