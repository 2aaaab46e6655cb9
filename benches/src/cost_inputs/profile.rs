//! The profile of a training step of many layers on a whole Mk2.

use std::num::NonZeroU64;

use conv_cost::{Bytes, Cost, Cycles, Pass, PerStage, PlanEstimates};
use fastrand::Rng;

const TILES: u64 = 1472;
const STEPS: usize = 5000;
const SERIAL_SPLIT: u64 = 3;

/// A program's type, name, usual cycles and variables.
type Template = (&'static str, &'static str, u64, &'static [&'static str]);

const EXCHANGE: &str = "DoExchange";
const COMPUTE: &str = "OnTileExecute";

const BEFORE_LOOP: &[Template] = &[
    (
        EXCHANGE,
        "tileLevelActsCopy/ExchangePre",
        900,
        &["tileLevelActsRearranged"],
    ),
    (
        COMPUTE,
        "weightsRearranged/OnTileCopy",
        600,
        &["weightsRearranged"],
    ),
];
const IN_LOOP: &[Template] = &[
    (COMPUTE, "dynamicSlice/slice", 150, &["slice"]),
    (
        EXCHANGE,
        "Convolve/ExchangePre",
        2500,
        &["message#0", "weights", "zeroPadding#0"],
    ),
    (
        COMPUTE,
        "Convolve",
        18_000,
        &["partials", "message#0", "worklists"],
    ),
    (
        EXCHANGE,
        "Reduce0/ExchangePre",
        1100,
        &["message#1", "partialReduceOut"],
    ),
    (COMPUTE, "Reduce0", 700, &["message#1", "partialReduceOut"]),
    (COMPUTE, "dynamicUpdate/update", 160, &["out"]),
    (COMPUTE, "loopIncrement/Op/Add", 25, &[]),
];
const AFTER_LOOP: &[Template] = &[(COMPUTE, "Cast", 250, &["castOut"])];

/// A `conv-profile/1` document of 1,472 tiles by 5,000 steps, without spaces.
pub fn profile() -> String {
    let mut graph = Graph {
        rng: Rng::with_seed(1),
        programs: Vec::new(),
        steps: Vec::new(),
    };
    for (layer, pass) in (0..).flat_map(|layer| Pass::ALL.map(|pass| (layer, pass))) {
        if graph.steps.len() >= STEPS {
            break;
        }
        graph.convolution(&format!("layer{layer}/{pass}/Conv_3x3"));
    }
    let (programs, steps) = (graph.programs.join(","), graph.steps[..STEPS].join(","));
    format!(
        r#"{{"format":"conv-profile/1","tiles":{TILES},"programs":[{programs}],"steps":[{steps}]}}"#
    )
}

/// Estimates for any pass of [`profile`].
pub fn estimates() -> PlanEstimates {
    let mut rng = Rng::with_seed(2);
    let mut cost = |scale| Cost::new(Cycles(rng.u64(scale..2 * scale)), Bytes(rng.u64(..90_000)));
    PlanEstimates::new(
        const { NonZeroU64::new(TILES).unwrap() },
        const { NonZeroU64::new(SERIAL_SPLIT).unwrap() },
        PerStage::from_fn(|_| cost(100_000)),
        cost(4_000_000),
    )
}

/// Programs and steps, each as JSON.
struct Graph {
    rng: Rng,
    programs: Vec<String>,
    steps: Vec<String>,
}

impl Graph {
    fn convolution(&mut self, prefix: &str) {
        let [before, body, after] = [BEFORE_LOOP, IN_LOOP, AFTER_LOOP].map(|templates| {
            let leaves = templates.iter().map(|&(kind, name, cycles, variables)| {
                let id = self.program(kind, &format!("{prefix}/{name}"), &[], variables);
                (id, self.rng.u64(cycles / 2..cycles * 2))
            });
            Vec::from_iter(leaves)
        });
        let sequence = self.program(
            "Sequence",
            "",
            &Vec::from_iter(body.iter().map(|leaf| leaf.0)),
            &[],
        );
        self.program("Repeat", "", &[sequence], &[]);

        let used_tiles = self.rng.u64(TILES * 7 / 8..=TILES);
        for (id, cycles) in [before, body.repeat(SERIAL_SPLIT as usize), after].concat() {
            let by_tile = (0..TILES).map(|tile| {
                let busy = self.rng.u64(cycles * 4 / 5..=cycles);
                if tile < used_tiles { busy } else { 0 }
            });
            let by_tile = list(by_tile);
            self.steps
                .push(format!(r#"{{"program":{id},"cyclesByTile":[{by_tile}]}}"#));
        }
    }

    fn program(&mut self, kind: &str, name: &str, children: &[usize], variables: &[&str]) -> usize {
        let id = self.programs.len();
        let variables = list(variables.iter().map(|&name| {
            let bytes = self.rng.u64(64..40_000) * TILES;
            let always_live = matches!(name, "weights" | "worklists");
            format!(r#"{{"name":"{name}","bytes":{bytes},"alwaysLive":{always_live}}}"#)
        }));
        let children = list(children.iter());
        self.programs.push(format!(
            r#"{{"id":{id},"type":"{kind}","name":"{name}","children":[{children}],"vars":[{variables}]}}"#
        ));
        id
    }
}

fn list(items: impl Iterator<Item: ToString>) -> String {
    Vec::from_iter(items.map(|item| item.to_string())).join(",")
}
