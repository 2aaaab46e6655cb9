//! Whether it is the exporter or the runtime that gets a few operators wrong.

use super::judging::{Fault, Trial};
use super::pieces::Piece;
use super::session::{Session, Step, Way};
use crate::blame::name_culprit;
use crate::{Culprit, Error, Failure};

impl Session<'_> {
    /// Names the culprit in the failure of `fault`, if its operators show it by themselves.
    pub(super) fn find_culprit(&mut self, way: &Way, fault: &mut Fault) -> Result<(), Error> {
        let pieces = fault.piece.as_slice();
        if fault.failure.reason == "COMPILER_CRASH" {
            fault.failure.culprit = Some(Culprit::Runtime);
        } else if fault.failure.reason != Failure::TIMEOUT
            && let Trial::Wrong(_) = self.trial(way, Some(pieces), fault.draws)?
        {
            let testimonies = (0..).map_while(|index| self.testimony(index, pieces).ok()?);
            name_culprit(testimonies, &mut fault.failure);
        }
        self.unless_stopped()
    }

    fn testimony(
        &mut self,
        index: usize,
        pieces: &[Piece],
    ) -> Result<Option<(String, bool, bool)>, Failure> {
        let reply = self.ask(Step::Witness { index })?;
        let Some(name) = reply.field("name")? else {
            return Ok(None);
        };
        let is_right = reply.field("has_run")? && matches!(self.judge(Some(pieces)), Trial::Right);
        Ok(Some((name, is_right, reply.field("is_seconded")?)))
    }
}
