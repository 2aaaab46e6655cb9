//! One compilation, and the verdict on what it gave.

use itertools::Itertools;
use serde::Deserialize;
use tensor_compare::Report;

use super::pieces::Piece;
use super::session::{Session, Step, Way};
use crate::golden::is_wider;
use crate::verdict::{mismatch_of, scaled};
use crate::{Array, Error, Failure};

/// The reasons for which a run shows nothing.
const UNTESTED: [&str; 5] = [
    "NO_GRAPH",
    "NOT_EXPORTED",
    "NOT_IMPORTED",
    "UNSUPPORTED",
    Failure::GOLDEN,
];
/// PyTorch leaves open the signs or the order of what these give, so float64 may give others.
const NOT_UNIQUE: [&str; 2] = ["svd", "eig"];

/// What went wrong in a run.
#[derive(Clone)]
pub(super) struct Fault {
    pub(super) failure: Failure,
    /// The operators that show it, unless it is the model that does.
    pub(super) piece: Option<Piece>,
    /// The number of calls that it takes.
    pub(super) draws: usize,
    /// Whether the call gave results, and did not raise, crash or hang.
    pub(super) has_results: bool,
    /// Whether the CPU's own result was a yardstick.
    pub(super) trusts_reference: bool,
}

impl Fault {
    /// Whether both may have one cause.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let kind = |it: &Self| (!it.has_results).then(|| it.failure.reason.clone());
        kind(self) == kind(other)
    }
}

pub(super) enum Trial {
    Right,
    /// Its random numbers are not the CPU's, and only their distribution was judged.
    AlikeInDistribution,
    Wrong(Fault),
    Untested(Failure),
}

/// One of the tensors that a run gave.
#[derive(Deserialize)]
struct Given {
    name: String,
    draw: usize,
    role: String,
}

impl Session<'_> {
    /// Runs the model, or else `pieces` side by side, of which the first that is wrong counts.
    pub(super) fn trial(
        &mut self,
        way: &Way,
        pieces: Option<&[Piece]>,
        draws: usize,
    ) -> Result<Trial, Error> {
        self.revive()?;
        self.compilations += usize::from(way.compiles());
        let what = match pieces {
            None => "the model".to_owned(),
            Some(all) => format!("{} operators in pieces", all.concat().len()),
        };
        (self.progress)(&format!("{way}: {what}"));
        let trial = match self.ask(Step::Run { way, pieces, draws }) {
            Ok(_) => self.judge(pieces),
            Err(failure) if UNTESTED.contains(&failure.reason.as_str()) => Trial::Untested(failure),
            Err(failure) => Trial::Wrong(Fault {
                failure,
                piece: pieces.map(|all| all.concat().into_iter().sorted().collect()),
                draws,
                has_results: false,
                trusts_reference: true,
            }),
        };
        self.unless_stopped()?;
        Ok(trial)
    }

    pub(super) fn judge(&mut self, pieces: Option<&[Piece]>) -> Trial {
        let Some(pieces) = pieces else {
            return self.judge_one(0, None).unwrap_or_else(Trial::Untested);
        };
        let mut verdict = Trial::Right;
        for (index, piece) in pieces.iter().enumerate() {
            let own = self.judge_one(index, Some(piece));
            match own.unwrap_or_else(Trial::Untested) {
                wrong @ Trial::Wrong(_) => return wrong,
                Trial::Right => {}
                other => verdict = other,
            }
        }
        verdict
    }

    fn judge_one(&mut self, index: usize, piece: Option<&Piece>) -> Result<Trial, Failure> {
        // Only for one operator is it known how far from the golden the CPU itself may be.
        let doubts_reference = matches!(piece.map(Vec::as_slice), Some(&[only])
            if !NOT_UNIQUE.iter().any(|it| self.operators[only].operator.op.contains(it)));
        let reply = self.ask(Step::Results {
            piece: index,
            trusts_reference: !doubts_reference,
        })?;
        let wrong = |failure, draws, trusts_reference| {
            Ok(Trial::Wrong(Fault {
                failure,
                piece: piece.cloned(),
                draws,
                has_results: true,
                trusts_reference,
            }))
        };
        if let Some(breach) = reply.field("breach")? {
            return wrong(breach, reply.field("draws")?, true);
        }
        let (results, is_random): (Vec<Given>, bool) =
            (reply.field("results")?, reply.field("is_random")?);
        let (arrays, mut margins) = (reply.arrays()?, Margins::default());
        margins.may_measure = piece.is_some() || self.measures_model;
        let tensors = arrays.iter().tuples();
        for (at, (given, (found, golden, plain))) in results.iter().zip(tensors).enumerate() {
            let mut against = |tensor, third| margins.compare(self, at, tensor, golden, third);
            let is_faulty =
                doubts_reference && is_wider(golden, plain) && !against(plain, None)?.passed();
            let report = against(found, (!is_faulty).then_some(plain))?;
            let Some(mut failure) = given.mismatch(&report) else {
                continue;
            };
            if is_faulty {
                failure.message += "; the CPU's own kernel is wrong here too";
            }
            if is_random && self.ask_about_numbers(&mut failure)? {
                return Ok(Trial::AlikeInDistribution);
            }
            return wrong(failure, given.draw + 1, !is_faulty);
        }
        Ok(Trial::Right)
    }

    /// Whether other random numbers explain `failure`. If they are wrong, they become its cause.
    fn ask_about_numbers(&mut self, failure: &mut Failure) -> Result<bool, Failure> {
        let reply = self.ask(Step::Distribution)?;
        let Some(cause) = reply.field::<Option<String>>("failure")? else {
            return reply.field("has_own_numbers");
        };
        *failure = Failure::new("DISTRIBUTION_MISMATCH", cause);
        Ok(false)
    }
}

#[derive(Default)]
struct Margins {
    may_measure: bool,
    /// With the reference as a yardstick, and without.
    measured: [Option<Vec<Array>>; 2],
}

impl Margins {
    /// Measuring takes some sixty calls, so it waits until the tensors alone give a failure.
    fn compare(
        &mut self,
        session: &mut Session,
        index: usize,
        found: &Array,
        golden: &Array,
        third: Option<&Array>,
    ) -> Result<Report, Failure> {
        let by = |margins| {
            let report = scaled(found, golden, third, margins);
            report.map_err(|cause| Failure::new("COMPARE_FAILURE", cause))
        };
        let first = by(None)?;
        if first.passed() || !self.may_measure {
            return Ok(first);
        }
        let is_itself = third.is_none();
        let all = match &mut self.measured[usize::from(is_itself)] {
            Some(all) => all,
            none => none.insert(session.ask(Step::Margins { is_itself })?.arrays()?),
        };
        by(all.get(index))
    }
}

impl Given {
    fn mismatch(&self, report: &Report) -> Option<Failure> {
        let reason = match (self.draw, self.role.as_str()) {
            (0, "written") => "INPUT_MISMATCH",
            (0, _) => Failure::MISMATCH,
            _ => Failure::SECOND_DRAW,
        };
        mismatch_of(reason, &self.name, report)
    }
}
