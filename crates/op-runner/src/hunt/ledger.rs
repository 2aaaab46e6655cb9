//! Which program is next, and what has come of those before it.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use op_cases::{Row, case_seed};
use op_programs::Programs;

use super::inquiry::Verdict;
use super::likeness::Likeness;
use super::record::{Record, State};
use super::{Finding, Hunt, HuntReport, row};
use crate::error::refuse_unless;
use crate::{Error, Job, Settings};

/// After a fault has come again this often in the same operators, programs that hold them are not run.
const ENOUGH_REPEATS: u32 = 2;

/// A fault that need not be shrunk again.
struct Group {
    likeness: Likeness,
    /// Its place among the findings, unless it was known beforehand.
    finding: Option<usize>,
    repeats: u32,
}

pub(super) struct Ledger<'a> {
    hunt: &'a Hunt,
    settings: &'a Settings,
    record: Record,
    state: State,
    groups: Vec<Group>,
    programs: Programs,
    /// The number of programs taken from the stream.
    drawn: u64,
    /// The places of the programs that an earlier run left unfinished.
    owed: BTreeSet<u64>,
    /// The number of programs that may still start.
    left: u64,
    started: Instant,
    earlier_seconds: f64,
}

impl<'a> Ledger<'a> {
    pub(super) fn open(
        hunt: &'a Hunt,
        settings: &'a Settings,
        started: Instant,
    ) -> Result<Self, Error> {
        let mut groups = Vec::new();
        for path in &hunt.known {
            groups.extend(row::known(path, settings)?.into_iter().map(Group::new));
        }
        let seed = settings.seed.map(u32::try_from).transpose();
        let seed = seed.or(Err(Error::Refused(
            "--seed: expected a number from 0 to 4294967295".into(),
        )))?;
        let (record, earlier) = Record::open(hunt)?;
        let message = "--shard needs --seed, so that every job draws the same programs";
        refuse_unless(
            seed.is_some() || earlier.is_some() || hunt.shard.is_none(),
            message,
        )?;

        let seed = seed.or(earlier.as_ref().map(|it| it.report.seed));
        let seed = seed.unwrap_or_else(|| RandomState::new().hash_one(()) as u32);
        let mut state = earlier.unwrap_or_default();
        if std::mem::replace(&mut state.report.seed, seed) != seed {
            (state.next, state.unfinished) = Default::default();
        }
        state.report.table.clone_from(&record.table);
        for (place, finding) in state.report.findings.iter_mut().enumerate() {
            // The folder may have moved.
            let name = finding.reproducer.as_ref().and_then(|it| it.file_name());
            finding.reproducer = name.map(|name| hunt.folder.join(name));
            finding.is_new = false;
            groups.push(Group::of(finding, place));
        }
        Ok(Self {
            hunt,
            settings,
            record,
            groups,
            programs: Programs::new(case_seed(seed.into(), "hunt").into()),
            drawn: 0,
            owed: state.unfinished.clone(),
            left: hunt.programs.unwrap_or(u64::MAX),
            started,
            earlier_seconds: state.report.seconds,
            state,
        })
    }

    /// Refuses to mix the findings of two subjects, and tries the files.
    pub(super) fn take_up(&mut self, subject: String) -> Result<(), Error> {
        let report = &mut self.state.report;
        if report.cases > 0 && report.subject != subject {
            let earlier = plain_text::printable(&report.subject);
            let message = format!(
                "expected a hunt of {subject}, found one of {earlier}; name another folder"
            );
            return Err(Error::file(&self.record.state, message));
        }
        report.subject = subject;
        self.record.save(&self.state)?;
        self.record.add_rows(&[])
    }

    pub(super) fn report(&self) -> &HuntReport {
        &self.state.report
    }

    /// Lets no further program start.
    pub(super) fn close(&mut self) {
        self.left = 0;
    }

    /// The next program to run, with its place in the stream.
    pub(super) fn next(&mut self) -> Option<(u64, Job)> {
        let (k, n) = self.hunt.shard.unwrap_or((1, 1));
        while self.left > 0
            && self.started.elapsed() < self.hunt.time
            && !self.settings.is_stopped()
        {
            let (place, case) = (self.drawn, self.programs.next()?);
            self.drawn += 1;
            let is_due = self.owed.remove(&place) || place >= self.state.next;
            if !is_due || place % u64::from(n) != u64::from(k - 1) {
                continue;
            }
            self.state.next = self.state.next.max(place + 1);
            self.left -= 1;
            let mut frequent = self.groups.iter().filter(|it| it.repeats >= ENOUGH_REPEATS);
            if frequent.any(|it| it.likeness.may_be_in(&case)) {
                self.state.unfinished.remove(&place);
                self.state.report.passed_over += 1;
                continue;
            }
            self.state.unfinished.insert(place);
            let report = &mut self.state.report;
            report
                .apis
                .extend(op_programs::operators(&case).into_iter().map(String::from));
            let row = Row::of_case(&format!("seed{}_{place}", report.seed), case);
            return Some((place, Job::new(row, report.seed.into())));
        }
        None
    }

    pub(super) fn is_new(&self, finding: &Finding) -> bool {
        let likeness = finding.likeness();
        !self.groups.iter().any(|it| it.likeness.is_like(&likeness))
    }

    /// Writes down what came of the program at `place`, and gives its finding if that is new.
    pub(super) fn enter(
        &mut self,
        place: u64,
        verdict: Verdict,
    ) -> Result<Option<&Finding>, Error> {
        let before = self.state.report.findings.len();
        match verdict {
            Verdict::Passed => self.state.report.passed += 1,
            Verdict::Invalid => self.state.report.invalid += 1,
            Verdict::Skipped => self.state.report.skipped += 1,
            Verdict::Unrepeated(finding) => self.state.report.unrepeated.push(finding),
            Verdict::Found {
                finding,
                script,
                row,
            } if self.is_new(&finding) => self.add(finding, script, *row)?,
            Verdict::Seen(finding) | Verdict::Found { finding, .. } => self.add_duplicate(finding),
        }
        let report = &mut self.state.report;
        report.cases += 1;
        report.seconds = self.earlier_seconds + self.started.elapsed().as_secs_f64();
        self.state.unfinished.remove(&place);
        self.record.save(&self.state)?;
        Ok(self.state.report.findings.get(before))
    }

    fn add(
        &mut self,
        mut finding: Finding,
        script: Option<String>,
        row: row::Cells,
    ) -> Result<(), Error> {
        if let Some(script) = script {
            let path = self.hunt.folder.join(format!("{}.py", finding.name));
            let written = whole_file::write(&path, script.as_bytes());
            written.map_err(|cause| Error::unwritten(&path, cause))?;
            finding.reproducer = Some(path);
        }
        self.record.add_rows(&[row])?;
        let findings = &mut self.state.report.findings;
        self.groups.push(Group::of(&finding, findings.len()));
        findings.push(finding);
        Ok(())
    }

    /// A duplicate in other operators stands for those from then on.
    fn add_duplicate(&mut self, duplicate: Finding) {
        let likeness = duplicate.likeness();
        let mut alike = self
            .groups
            .iter_mut()
            .filter(|it| it.likeness.is_like(&likeness))
            .peekable();
        let finding = alike.peek().and_then(|it| it.finding);
        match alike.find(|it| it.likeness.has_operators_of(&likeness)) {
            Some(group) => group.repeats += 1,
            None => self.groups.push(Group {
                finding,
                ..Group::new(likeness)
            }),
        }
        let report = &mut self.state.report;
        match finding {
            Some(place) => report.findings[place].duplicates.push(duplicate.program),
            None => report.known += 1,
        }
    }
}

impl Group {
    fn new(likeness: Likeness) -> Self {
        Self {
            likeness,
            finding: None,
            repeats: 0,
        }
    }

    fn of(finding: &Finding, place: usize) -> Self {
        Self {
            finding: Some(place),
            ..Self::new(finding.likeness())
        }
    }
}
