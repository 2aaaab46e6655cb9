//! Advice that has not been costed yet.

use nn_graph::Graph;
use npu_config::Setup;

use crate::{Change, Code, Needs};

/// Something that may be worth changing.
pub(crate) struct Idea<'a> {
    pub(crate) code: Code,
    pub(crate) layers: Vec<usize>,
    /// The sentences that say what is wrong.
    pub(crate) finding: String,
    /// Of those that help, the one that needs least is advised, and of those the fastest.
    pub(crate) remedies: Vec<Remedy<'a>>,
    /// Whether the first that helps is advised instead.
    pub(crate) takes_first: bool,
    /// What to say if none helps. Without it the idea is then dropped.
    pub(crate) otherwise: Option<(String, Needs)>,
    /// What to add in either case.
    pub(crate) aside: String,
}

pub(crate) struct Remedy<'a> {
    /// The sentences that say what to do.
    pub(crate) text: String,
    pub(crate) needs: Needs,
    /// It gives nothing if the rest of the model cannot follow.
    pub(crate) make: Box<dyn FnOnce() -> Option<Change> + 'a>,
}

impl<'a> Idea<'a> {
    pub(crate) fn new(code: Code, layers: &[usize], finding: impl Into<String>) -> Self {
        let mut layers = layers.to_vec();
        layers.sort_unstable();
        layers.dedup();
        Self {
            code,
            layers,
            finding: finding.into(),
            remedies: Vec::new(),
            takes_first: false,
            otherwise: None,
            aside: String::new(),
        }
    }

    /// The idea with one more remedy, which changes the model.
    pub(crate) fn rewriting(
        mut self,
        text: impl Into<String>,
        needs: Needs,
        rewrite: impl FnOnce() -> Option<Graph> + 'a,
    ) -> Self {
        let (text, make) = (text.into(), Box::new(|| rewrite().map(Change::Model)));
        self.remedies.push(Remedy { text, needs, make });
        self
    }

    /// The idea with one more remedy, which is `setup`.
    pub(crate) fn using(mut self, text: String, needs: Needs, setup: Setup) -> Self {
        let make = Box::new(|| Some(Change::Setup(Box::new(setup))));
        self.remedies.push(Remedy { text, needs, make });
        self
    }
}
