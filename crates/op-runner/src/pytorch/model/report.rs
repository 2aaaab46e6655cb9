//! What came of testing a model.

use std::fmt::{self, Display};
use std::path::PathBuf;

use itertools::Itertools;
use plain_text::printable;
use serde::{Deserialize, Serialize};

use super::search::Found;
use super::session::Session;
use crate::{Failure, Status};

/// One call of an operator in a model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelOperator {
    /// What is called, such as `torch.nn.functional.gelu`.
    pub op: String,
    /// The dotted path of the module that calls it. That of the model itself is empty.
    pub module: String,
    /// The file of the innermost line of the user's own that leads to it.
    pub file: Option<PathBuf>,
    /// That line's number.
    pub line: Option<u32>,
    /// That line's text.
    pub source: Option<String>,
    /// The dtype and the shape of each tensor that it takes, such as `float32[2, 8]`.
    pub inputs: Vec<String>,
}

/// What came of testing a model. `Display` gives its text, and `Serialize` its JSON.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModelReport {
    /// [`Status::Pass`] or [`Status::Fail`].
    pub verdict: Status,
    /// The first operator that gives a wrong result, raises, crashes or hangs.
    pub first_wrong: Option<ModelOperator>,
    /// The operators before it without which it is right.
    pub fused_with: Vec<ModelOperator>,
    /// What is wrong with those operators, on the CPU's values.
    pub operator_failure: Option<Failure>,
    /// What is wrong with the model's own results. A small fault may not show there.
    pub model_failure: Option<Failure>,
    /// A script that was seen to fail.
    pub reproducer: Option<PathBuf>,
    /// The ways in which the model was run, up to the one that failed.
    pub legs: Vec<String>,
    /// The number of calls of operators in the model's graphs.
    pub operators: usize,
    /// The number of graphs that Dynamo makes of it.
    pub graphs: usize,
    /// The operators that run outside those, and so were not compiled.
    pub eager_operators: Vec<String>,
    /// How often the model, pieces of it or a reproducer were compiled.
    pub compilations: usize,
    /// The seed under which the model was made.
    pub seed: u32,
    /// The version of PyTorch.
    pub torch_version: String,
    /// Whatever else a reader should know.
    pub notes: Vec<String>,
}

impl ModelReport {
    pub(super) fn new(session: &Session) -> Self {
        let (outputs, environment) = (&session.outputs, &session.installation.environment);
        let untraced = session.untraced.as_ref().map(|it| &it.message);
        let (eager, with_nan) = (session.eager.join(", "), outputs.with_nan.join(", "));
        let notes = [
            untraced.map(|it| format!("it was only judged whole, as it cannot be traced: {it}")),
            (!eager.is_empty()).then(|| format!("torch.compile leaves out of its graphs: {eager}")),
            (!with_nan.is_empty()).then(|| format!("on the CPU too, there is NaN in {with_nan}")),
            (outputs.draws < 2).then(|| "it refuses other values, so it was called once".into()),
        ];
        let warnings = environment.warnings_without_table().cloned();
        Self {
            verdict: Status::Pass,
            first_wrong: None,
            fused_with: Vec::new(),
            operator_failure: None,
            model_failure: None,
            reproducer: None,
            legs: Vec::new(),
            operators: session.operators.len(),
            graphs: session.graphs,
            eager_operators: session.eager.clone(),
            compilations: 0,
            seed: session.seed(),
            torch_version: environment.version.clone(),
            notes: warnings.chain(notes.into_iter().flatten()).collect(),
        }
    }

    pub(super) fn blame(&mut self, session: &Session, Found { whole, small }: &Found) {
        self.verdict = Status::Fail;
        self.model_failure = whole.as_ref().map(|it| it.failure.clone());
        self.operator_failure = small.as_ref().map(|it| it.failure.clone());
        let piece = small.iter().flat_map(|it| it.piece.iter().flatten());
        let named = piece.map(|&at| session.operators[at].operator.clone());
        self.fused_with = named.collect();
        self.first_wrong = self.fused_with.pop();
    }
}

impl Display for ModelOperator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.module.as_str() {
            "" => write!(f, "{} in the model itself", self.op),
            module => write!(f, "{} in {module}", self.op),
        }
    }
}

impl Display for ModelReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = |count, what| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
        let is_pass = self.verdict == Status::Pass;
        let legs = (self.legs.iter()).tail(if is_pass { self.legs.len() } else { 1 });
        writeln!(
            f,
            "{} with {}: {} in {}, {}",
            self.verdict,
            printable(legs.format(" and ").to_string()),
            counted(self.operators, "operator"),
            counted(self.graphs, "graph"),
            counted(self.compilations, "compilation"),
        )?;
        let mut line =
            |label: &str, text: &dyn Display| writeln!(f, "  {label:<12} {}", printable(text));
        let first = self.first_wrong.iter().map(|it| ("first wrong:", it));
        for (label, it) in first.chain(self.fused_with.iter().map(|it| ("only after:", it))) {
            line(label, &format_args!("{it}, on {}", it.inputs.join(", ")))?;
            if let (Some(file), Some(number), Some(source)) = (&it.file, it.line, &it.source) {
                line("", &format_args!("{}:{number}: {source}", file.display()))?;
            }
        }
        if let Some(failure) = &self.operator_failure {
            line("there:", failure)?;
        }
        match &self.model_failure {
            Some(failure) => line("the model:", failure)?,
            None if is_pass => {}
            None => line("the model:", &"its outputs hide this, on these inputs")?,
        }
        if let Some(path) = &self.reproducer {
            line("reproducer:", &path.display())?;
        }
        self.notes.iter().try_for_each(|note| line("note:", note))
    }
}
