//! Whether it is the exporter or the runtime that gets a few operators wrong.

use super::judging::{Fault, Trial};
use super::pieces::Piece;
use super::session::{Session, Step, Way};
use crate::{Culprit, Error, Failure};

impl Session<'_> {
    /// Names the culprit in the failure of `fault`, if its operators show it by themselves.
    pub(super) fn find_culprit(&mut self, way: &Way, fault: &mut Fault) -> Result<(), Error> {
        let pieces = fault.piece.as_slice();
        if fault.failure.reason == "COMPILER_CRASH" {
            fault.failure.culprit = Some(Culprit::Runtime);
        } else if fault.failure.reason != Failure::TIMEOUT
            && let Trial::Wrong(_) = self.trial(way, Some(pieces), fault.draws)?
            && let Ok(Some((culprit, finding))) = self.hear_witnesses(pieces)
        {
            fault.failure.culprit = Some(culprit);
            fault.failure.message += &format!("; {finding}");
        }
        self.unless_stopped()
    }

    /// The graph is right if anything else gets the right result from it, and wrong if two agree on
    /// another.
    fn hear_witnesses(&mut self, pieces: &[Piece]) -> Result<Option<(Culprit, String)>, Failure> {
        let mut verdict = None;
        for index in 0.. {
            let reply = self.ask(Step::Witness { index })?;
            let Some(name) = reply.field::<Option<String>>("name")? else {
                break;
            };
            if reply.field("has_run")? && matches!(self.judge(Some(pieces)), Trial::Right) {
                let finding = format!("the runtime is at fault: {name} gets the same graph right");
                return Ok(Some((Culprit::Runtime, finding)));
            }
            if reply.field("is_seconded")? {
                let finding = format!("the exporter is at fault: its graph is wrong on {name} too");
                verdict = Some((Culprit::Exporter, finding));
            }
        }
        Ok(verdict)
    }
}
