//! Small profiles and plans, composed in code.

use std::num::NonZeroU64;

use conv_cost::{
    Bytes, Comparison, Cost, Cycles, Pass, PerStage, PlanEstimates, Profile, Program, ProgramKind,
    Rules, Scope, Step, Variable,
};

pub(crate) const ALL_TILES: Scope = Scope {
    all_tiles: true,
    all_splits: false,
};
pub(crate) const ALL_SPLITS: Scope = Scope {
    all_tiles: false,
    all_splits: true,
};

pub(crate) fn cost(cycles: u64, memory: u64) -> Cost {
    Cost::new(Cycles(cycles), Bytes(memory))
}

/// A plan whose every stage, and whose total, cost the same.
pub(crate) fn plan(tiles: u64, splits: u64, each: Cost) -> PlanEstimates {
    let [tiles, splits] = [tiles, splits].map(|n| NonZeroU64::new(n).expect("a split above 0"));
    PlanEstimates::new(tiles, splits, PerStage::from_fn(|_| each), each)
}

/// A run on two tiles. A variable whose name ends in `!` is always live.
#[derive(Default)]
pub(crate) struct Run {
    programs: Vec<Program>,
    steps: Vec<Step>,
}

impl Run {
    pub(crate) fn compute(self, name: &str, cycles: [u64; 2], variables: &[(&str, u64)]) -> Self {
        self.step(ProgramKind::Compute, name, cycles, variables)
    }

    pub(crate) fn exchange(self, name: &str, cycles: [u64; 2], variables: &[(&str, u64)]) -> Self {
        self.step(ProgramKind::Exchange, name, cycles, variables)
    }

    pub(crate) fn step(
        mut self,
        kind: ProgramKind,
        name: &str,
        cycles: [u64; 2],
        variables: &[(&str, u64)],
    ) -> Self {
        let mut program = Program::new(self.programs.len() as u64, kind, name);
        program
            .variables
            .extend(variables.iter().map(|&(name, bytes)| {
                Variable::new(
                    name.trim_end_matches('!'),
                    Bytes(bytes),
                    name.ends_with('!'),
                )
            }));
        self.steps.push(Step::new(program.id, cycles));
        self.programs.push(program);
        self
    }

    /// Puts everything so far under a `Repeat`, and runs it so many times.
    pub(crate) fn repeat(mut self, times: usize) -> Self {
        let id = self.programs.len() as u64;
        let mut sequence = Program::new(id, ProgramKind::Other, "");
        sequence.children.extend(0..id);
        let mut repeat = Program::new(id + 1, ProgramKind::Repeat, "");
        repeat.children.push(id);
        self.programs.extend([sequence, repeat]);
        self.steps = self.steps.repeat(times);
        self
    }

    pub(crate) fn profile(&self) -> Profile {
        Profile::new(2, self.programs.clone(), &self.steps).expect("a consistent profile")
    }

    pub(crate) fn compare(&self, plan: &PlanEstimates, scope: Scope) -> Comparison {
        Comparison::new(
            &self.profile(),
            plan,
            Pass::Forward,
            &Rules::default(),
            scope,
        )
        .expect("no overflow")
    }

    /// The comparison with a plan of no serial loop, for the slowest tile.
    pub(crate) fn measure(&self) -> Comparison {
        self.compare(&plan(2, 1, cost(1, 1)), Scope::default())
    }
}
