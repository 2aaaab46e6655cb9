//! A report in which each row is spelt as in its shard, where that is right.

use csv_dialect::shield;

use crate::column::Column;
use crate::report::Report;
use crate::revision::Revision;
use crate::run::Run;
use crate::schema::Schema;

/// The rows of shards as they were written.
#[derive(Clone, Debug)]
pub struct Merge {
    schema: Schema,
    names: Vec<String>,
    /// There are none once a shard has had other columns than the report's.
    lines: Option<String>,
}

impl Merge {
    /// No shard of this `schema` yet.
    pub fn new(schema: Schema) -> Self {
        Self {
            schema,
            names: schema
                .columns()
                .iter()
                .map(Column::name_in_report)
                .collect(),
            lines: Some(String::new()),
        }
    }

    /// Adds the text of a shard.
    pub fn add(&mut self, shard: &str) {
        let lines = shard.trim_start_matches('\u{feff}').split(['\r', '\n']);
        let mut lines = lines.map(str::trim).filter(|line| !line.is_empty());
        let mut names = lines.next().unwrap_or_default().split(',').map(str::trim);
        let mut is_next =
            |own: &String| names.next().is_some_and(|it| it.eq_ignore_ascii_case(own));
        if !self.names.iter().all(&mut is_next) || names.next().is_some() {
            self.lines = None;
        }
        if let Some(all) = &mut self.lines {
            all.extend(lines.flat_map(|line| [line, "\n"]));
        }
    }

    /// The report of `run`, which was read from the same shards. It has their lines if each is one
    /// sound row in the report's columns. Otherwise it is as [`Run::merge`] gives it.
    pub fn finish(self, run: &Run, revision: &Revision) -> String {
        let empty = Report::new(self.schema, revision.clone(), []).to_string();
        let mut names = run
            .rows()
            .flat_map(|(row, _)| [row.key().model(), row.key().setting()]);
        let is_sound = run.faults().is_empty() && names.all(|name| shield(name) == name);
        match self.lines {
            Some(lines) if is_sound && lines.lines().count() == run.rows().len() => empty + &lines,
            _ if run.rows().len() == 0 => empty + &run.clone().merge(revision).to_string(),
            _ => run.clone().merge(revision).to_string(),
        }
    }
}
