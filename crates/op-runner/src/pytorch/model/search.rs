//! From the model's verdict to the fewest operators that show its first fault.

use super::judging::{Fault, Trial};
use super::pieces::{Piece, before, feeding_last, tiling, tilings};
use super::session::{Session, Way};
use crate::{Error, Failure};

/// A fault that needs more operators than this is not that of one of them.
const FEW: usize = 8;

/// What is wrong with a model.
pub(super) struct Found {
    /// The fault in its own results, unless those are within their margins.
    pub(super) whole: Option<Fault>,
    /// That of a few of its operators, of which the last is the first to give a wrong result.
    pub(super) small: Option<Fault>,
}

pub(super) struct Search<'a, 'b> {
    session: &'b mut Session<'a>,
    way: &'b Way,
    notes: &'b mut Vec<String>,
    /// The number of calls in each trial.
    draws: usize,
    /// Whether the model's values could not be compared one by one.
    has_own_numbers: bool,
}

impl<'a, 'b> Search<'a, 'b> {
    pub(super) fn new(
        session: &'b mut Session<'a>,
        way: &'b Way,
        notes: &'b mut Vec<String>,
    ) -> Self {
        Self {
            session,
            way,
            notes,
            draws: 1,
            has_own_numbers: false,
        }
    }

    pub(super) fn run(&mut self) -> Result<Option<Found>, Error> {
        let (mut whole, mut small) = (self.whole(false)?, None);
        if whole.as_ref().is_none_or(|it| it.has_results) {
            small = self.in_pieces()?;
            // A model's margins take minutes to measure, so they wait until no piece is at fault.
            if whole.is_some() && small.is_none() {
                whole = self.whole(true)?;
            }
        }
        if let (Some(whole), None) = (&whole, &small) {
            small = self.by_halves(whole)?;
        }
        Ok((whole.is_some() || small.is_some()).then_some(Found { whole, small }))
    }

    fn whole(&mut self, measures: bool) -> Result<Option<Fault>, Error> {
        self.session.measures_model = measures;
        let draws = self.session.outputs.draws;
        match self.session.trial(self.way, None, draws)? {
            Trial::Untested(cause) => return Err(super::unproven(&cause)),
            Trial::Wrong(fault) => {
                self.draws = fault.draws;
                return Ok(Some(fault));
            }
            Trial::Right => {}
            Trial::AlikeInDistribution => {
                self.has_own_numbers = true;
                self.note("its random numbers are not the CPU's, and were judged by distribution");
            }
        }
        Ok(None)
    }

    /// Each piece gets the CPU's values, so no rounding builds up, and no later layer hides a fault.
    fn in_pieces(&mut self) -> Result<Option<Fault>, Error> {
        let nodes = &self.session.operators;
        let (mut end, mut sets, mut first) = (nodes.len(), tilings(nodes), None);
        if self.has_own_numbers {
            sets.push(tiling(nodes, usize::MAX, 0));
        }
        // These draw from one stream, so they are judged as one.
        sets.push(vec![(0..end).filter(|&at| nodes[at].is_random).collect()]);
        for (index, set) in sets.iter().enumerate() {
            let set = before(set, end);
            let has_news = index == 0 || !set.iter().all(|it| self.is_lone(it));
            if set.is_empty() || !has_news {
                continue;
            }
            let cause = match self.session.trial(self.way, Some(&set), self.draws)? {
                Trial::Wrong(fault) if fault.has_results => {
                    let fault = self.within(&set, fault)?;
                    // Only an earlier fault is of interest from here on.
                    end = operators(&fault).last().copied().unwrap_or(0);
                    first = Some(fault);
                    continue;
                }
                Trial::Wrong(Fault { failure, .. }) | Trial::Untested(failure) => failure,
                _ => continue,
            };
            self.note(&format!("some pieces could not be judged: {cause}"));
        }
        Ok(first)
    }

    /// Whether the first set had `piece` already.
    fn is_lone(&self, piece: &[usize]) -> bool {
        matches!(piece, &[only] if !self.session.operators[only].is_random)
    }

    /// Cuts down the piece of `set` that has `fault`.
    fn within(&mut self, set: &[Piece], fault: Fault) -> Result<Fault, Error> {
        let piece = operators(&fault).to_vec();
        if piece.len() == 1 {
            return Ok(fault);
        }
        match self.shows(&fault, std::slice::from_ref(&piece))? {
            Some(alone) => self.shrink(alone),
            // The fault depends on what else is in the graph.
            None => self.bisect(fault, |count| before(set, piece[count])),
        }
    }

    /// For a fault that only a long stretch shows, and for one that leaves no results.
    fn by_halves(&mut self, whole: &Fault) -> Result<Option<Fault>, Error> {
        let all = Vec::from_iter(0..self.session.operators.len());
        if all.is_empty() {
            return Ok(None);
        }
        let Some(fault) = self.shows(whole, &[all])? else {
            self.note("no operator was found: the fault does not show in the traced graph");
            return Ok(None);
        };
        let fault = self.shrink(fault)?;
        let piece = operators(&fault);
        // Many operators take long with no fault in any.
        let most = match fault.failure.reason.as_str() {
            Failure::TIMEOUT => 3,
            _ => FEW,
        };
        if piece.len() > most {
            let last = &self.session.operators[piece[piece.len() - 1]].operator;
            let count = piece.len();
            self.note(&format!(
                "no operator is wrong by itself or beside a few: it takes {count}, up to {last}"
            ));
            return Ok(None);
        }
        Ok(Some(fault))
    }

    /// Finds where the piece can end, then where it can start, and then what can go in between.
    fn shrink(&mut self, fault: Fault) -> Result<Fault, Error> {
        let piece = operators(&fault).to_vec();
        let mut fault = self.bisect(fault, |count| vec![piece[..count].to_vec()])?;
        let needed = feeding_last(&self.session.operators, operators(&fault));
        if needed != operators(&fault) {
            fault = self.shows(&fault, &[needed])?.unwrap_or(fault);
        }
        let piece = operators(&fault).to_vec();
        fault = self.bisect(fault, |count| vec![piece[piece.len() - count..].to_vec()])?;
        let piece = operators(&fault).to_vec();
        if let [_, between @ .., _] = &piece[..]
            && piece.len() <= 2 * FEW
        {
            for spare in between {
                let mut rest = operators(&fault).to_vec();
                rest.retain(|it| it != spare);
                fault = self.shows(&fault, &[rest])?.unwrap_or(fault);
            }
        }
        Ok(fault)
    }

    /// The least count of the operators of `fault` for which `pieces` still show it.
    fn bisect(
        &mut self,
        mut fault: Fault,
        pieces: impl Fn(usize) -> Vec<Piece>,
    ) -> Result<Fault, Error> {
        let (mut right, mut wrong) = (0, operators(&fault).len());
        while wrong - right > 1 {
            let count = right.midpoint(wrong);
            match self.shows(&fault, &pieces(count))? {
                Some(smaller) => (fault, wrong) = (smaller, count),
                None => right = count,
            }
        }
        Ok(fault)
    }

    fn shows(&mut self, fault: &Fault, pieces: &[Piece]) -> Result<Option<Fault>, Error> {
        let trial = self.session.trial(self.way, Some(pieces), self.draws)?;
        Ok(match trial {
            Trial::Wrong(found) if found.is_like(fault) => Some(found),
            _ => None,
        })
    }

    fn note(&mut self, text: &str) {
        let note = format!("{}: {text}", self.way);
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

fn operators(fault: &Fault) -> &[usize] {
    fault.piece.as_deref().unwrap_or_default()
}
