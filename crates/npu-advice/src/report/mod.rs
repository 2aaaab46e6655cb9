//! All advice for one model on one setup.

#[cfg(feature = "svg")]
mod chart;
#[cfg(feature = "serde")]
mod json;
mod text;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use conv_cost::ethos_u::{BlockCache, Network};
use nn_graph::{Graph, TensorId};
use npu_config::{Board, Options, Setup};

use crate::costing::Cost;
use crate::ideas::setups::Choice;
use crate::ideas::{activations, channels, cpu, edges, pads, peak, setups, shuffles, transposes};
use crate::subject::Subject;
use crate::trial::Trials;
use crate::widths::Widths;
use crate::wording::counted;
use crate::{Advice, Figures};

/// What a model takes, and what to change. `Display` and `Serialize` give the two reports of
/// `npu-config advise`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report<'a> {
    /// The model's name in the JSON.
    pub model: Option<String>,
    /// Whether the JSON has the graph of the model and of each change to it. At first it does not.
    pub shows_graphs: bool,
    /// What the model takes as it is.
    pub now: Figures,
    /// Where its SRAM peaks, unless nothing runs on the NPU.
    pub peak: Option<Peak>,
    /// The most cycles saved first, and of equals the most SRAM.
    pub advice: Vec<Advice>,
    /// Why Vela would not compile the model as it is, if it would not.
    pub refusal: Option<String>,
    /// How many changes were not costed, because the model is too long for so many.
    pub untried: usize,
    graph: &'a Graph,
    setup: &'a Setup,
    /// The time of the model as it is at the true width of the ports, if Vela takes another.
    narrow_latency_s: Option<f64>,
    is_tight: bool,
    unvalidated: Option<&'static str>,
}

/// Where a model's SRAM peaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Peak {
    /// The first layer during which it does.
    pub layer: usize,
    /// The largest map in use then.
    pub tensor: TensorId,
}

impl<'a> Report<'a> {
    /// Tries changes to `network` and to `setup`. Other setups are made of the sections in the
    /// files of `options`, from which `setup` was. With a `board`, the NPU stays as it is.
    pub fn new(
        network: &'a Network,
        setup: &'a Setup,
        options: &Options,
        board: Option<Board>,
    ) -> Self {
        let mut cache = BlockCache::default();
        let now = Cost::of(network, setup, &mut cache);
        let narrow = setup
            .with_narrow_ports()
            .map(|it| Cost::of(network, &it, &mut cache));
        let subject = Subject::new(network.graph(), setup.accelerator().family(), &now);
        let widths = Widths::of(&subject);

        // In the order in which they get the trials of a long model.
        let mut ideas = edges::ideas(&subject);
        let mut at_edges = Vec::from_iter(ideas.iter().flat_map(|idea| &idea.layers).copied());
        at_edges.sort_unstable();
        ideas.extend(cpu::ideas(&subject, &at_edges));
        ideas.extend(pads::ideas(&subject));
        let shuffles = shuffles::ideas(&subject);
        let shuffling = BTreeSet::from_iter(shuffles.iter().flat_map(|idea| &idea.layers).copied());
        ideas.extend(shuffles);
        ideas.extend(transposes::ideas(&subject, &shuffling));
        ideas.extend(activations::idea(&subject));
        ideas.extend(peak::idea(&subject, &widths));
        ideas.extend(setups::ideas(
            &subject,
            Choice {
                setup,
                options,
                board,
            },
        ));
        ideas.extend(channels::ideas(&subject, &widths));

        let mut trials = Trials::new(network, setup, &now, cache);
        let mut advice = Vec::from_iter(ideas.into_iter().filter_map(|idea| trials.judge(idea)));
        advice.sort_by_key(|it| {
            Reverse((it.saves.cycles, it.saves.sram_bytes, it.saves.cpu_operators))
        });
        let layer = now.peak_layer;
        Self {
            model: None,
            shows_graphs: false,
            now: now.figures,
            peak: peak::largest_tensor(&subject).map(|tensor| Peak { layer, tensor }),
            advice,
            refusal: now.refusal.clone(),
            untried: trials.untried,
            graph: network.graph(),
            setup,
            narrow_latency_s: narrow.map(|it| it.figures.latency_s),
            is_tight: now.is_tight,
            unvalidated: now.unvalidated,
        }
    }

    /// The reasons to read the report with care.
    pub fn warnings(&self) -> Vec<String> {
        let is_idle = self.now.cycles == 0 && self.now.cpu_operators > 0;
        let warnings = [
            (self.refusal.as_ref()).map(|why| format!("Vela would not compile the model as it is: {why}")),
            is_idle.then(|| {
                "nothing runs on the NPU, so no SRAM is counted now; what a change seems to cost is \
                 the whole arena, and the CPU needs one too"
                    .into()
            }),
            (self.is_tight).then(|| "SRAM is tight for the network, so the savings are less sure".into()),
            (self.unvalidated).map(|why| format!("the estimates lie outside what was validated: {why}")),
            (self.untried > 0).then(|| {
                format!("the model is so long that {} had to be left untried", counted(self.untried, "change"))
            }),
        ];
        warnings.into_iter().flatten().collect()
    }
}
