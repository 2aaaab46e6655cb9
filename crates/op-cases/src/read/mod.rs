//! From cells to cases.

mod columns;
mod reader;
mod slots;
mod values;

use std::collections::HashMap;

pub(crate) use self::columns::known_column;
use self::columns::{ATTRIBUTE_COLUMNS, DEFINING_COLUMNS};
use self::reader::Reader;
use crate::problem::Flaw;
use crate::{Call, Case, Golden, Literal, Problem, Reason, Slot, Table, TensorSpec, api};

/// The most values in the cases of all rows. One cell's arithmetic may make a sixteenth of that.
const MAX_VALUES: usize = 1 << 24;

/// A data row, sound or not.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// Its table and line, as `name:line`, or its name if it has no table.
    pub place: String,
    /// Its place among the table's data rows, from 0.
    pub index: u64,
    /// The case's name.
    pub name: String,
    /// The cell `api_name`.
    pub api: String,
    /// The cells that hold anything, each with its column.
    pub cells: Vec<(String, String)>,
    /// The case, or everything that is wrong with the row.
    pub case: Result<Case, Vec<Problem>>,
    pub(crate) is_enabled: bool,
    pub(crate) priority: Option<u64>,
    pub(crate) series: Vec<String>,
}

impl Row {
    /// Reads every row of `tables`. Names must differ across all of them. Once their cases hold
    /// 2<sup>24</sup> values, the rows that follow are too large.
    pub fn read_all(tables: &[Table]) -> Vec<Self> {
        let mut rows = Vec::with_capacity(tables.iter().map(|table| table.records.len()).sum());
        let mut places: HashMap<String, String> = HashMap::new();
        let mut used = 0;
        for table in tables {
            for (record, index) in table.records.iter().zip(0..) {
                let mut reader = Reader {
                    table,
                    record,
                    problems: Vec::new(),
                    used: &mut used,
                };
                let name = reader.name(rows.len() + 1);
                match places.get(&name) {
                    Some(first) => {
                        let expected = format_args!("a name other than that of {first}");
                        let flaw = Reason::DuplicateName.expected(expected, &name);
                        reader.note("testcase_name", flaw);
                    }
                    None => drop(places.insert(name.clone(), reader.place())),
                }
                rows.push(reader.row(name, index));
            }
        }
        rows
    }

    /// The row called `name` for a case that stands in no table.
    pub fn of_case(name: &str, case: Case) -> Self {
        let api = case.call.apis().join("; ") + if case.backward { ".backward" } else { "" };
        Self {
            place: name.to_owned(),
            index: 0,
            name: name.to_owned(),
            cells: vec![("api_name".to_owned(), api.clone())],
            api,
            case: Ok(case),
            is_enabled: true,
            priority: Some(0),
            series: Vec::new(),
        }
    }

    /// The text in `column`, unless that is empty.
    pub fn cell(&self, column: &str) -> Option<&str> {
        let (_, text) = self.cells.iter().find(|(name, _)| name == column)?;
        Some(text)
    }

    /// The cell `known_failure`, unless that is empty or says no.
    pub fn known_failure(&self) -> Option<&str> {
        let says_no =
            |text: &str| matches!(values::truth(text), Ok(false)) || matches!(text, "None" | "-");
        self.cell("known_failure").filter(|text| !says_no(text))
    }

    /// The [cells](Self::cells) that decide the case's inputs and its golden.
    pub fn defining_cells(&self) -> impl Iterator<Item = &(String, String)> {
        let defines =
            |name: &str| DEFINING_COLUMNS.contains(&name) || name.starts_with("attributes");
        self.cells.iter().filter(move |(name, _)| defines(name))
    }

    /// `tf` or `onnx`, if the row is for one of them and not for PyTorch.
    pub fn foreign_framework(&self) -> Option<&str> {
        api::foreign_framework(&self.api)
    }
}

impl Reader<'_> {
    fn name(&mut self, number: usize) -> String {
        let columns = &self.table.columns;
        if columns.iter().any(|name| name == "testcase_name") {
            self.require("testcase_name");
        }
        let name = self.cell("testcase_name");
        name.map_or_else(|| format!("auto_testcase_name_{number}"), str::to_owned)
    }

    fn row(mut self, name: String, index: u64) -> Row {
        let width = self.table.columns.len();
        let mut beyond = self.record.cells.iter().skip(width);
        if let Some(surplus) = beyond.find(|text| !text.is_empty()) {
            let expected = format_args!("{width} cells (put quotes round one with commas)");
            let column = format!("column {}", width + 1);
            self.note(&column, Reason::Cell.expected(expected, surplus));
        }
        let has_room = self.has_room();
        let case = has_room.then(|| self.case()).flatten();
        let series = self.cell("soc_series").filter(|_| has_room);
        let series = values::words(series.unwrap_or_default());
        *self.used += series.len();
        let priority = self
            .cell("priority")
            .map_or(Some(0), |_| self.text("priority", values::priority));
        Row {
            place: self.place(),
            index,
            name,
            api: self.cell("api_name").unwrap_or_default().to_owned(),
            cells: self
                .cells()
                .map(|(name, text)| (name.clone(), text.clone()))
                .collect(),
            is_enabled: self.text("is_enabled", values::truth).unwrap_or(true),
            priority,
            series,
            case: case
                .filter(|_| self.problems.is_empty())
                .ok_or(self.problems),
        }
    }

    fn has_room(&mut self) -> bool {
        let has_room = *self.used <= MAX_VALUES;
        if !has_room {
            let message =
                format!("expected at most {MAX_VALUES} values in the rows before this, found more");
            self.note("api_name", Flaw(Reason::TooLarge, message));
        }
        has_room
    }

    fn case(&mut self) -> Option<Case> {
        self.require("api_name");
        let slots = self.slots();
        // If the slots are unknown, a chain may name any.
        let count = slots.as_ref().map_or(slots::MAX_TENSORS, Vec::len);
        let call = self.parsed("api_name", |_, parser| Call::read(parser, count));
        let golden = self.parsed("golden_api", |text, parser| {
            match text.eq_ignore_ascii_case("disable") {
                true => Ok(Golden::Disabled),
                false => Call::read(parser, count).map(Golden::Call),
            }
        });
        let attributes = self.attributes();
        let mut indexes = |column, reason| {
            let indexes = self.value(column, |cell| {
                values::indexes(cell, slots.as_deref(), reason)
            });
            indexes.unwrap_or_default()
        };
        let out_slots = indexes("output_tensor_indexes", Reason::OpenOutput);
        let mut in_place_slots = indexes("inplace_input_indexes", Reason::OpenInPlace);
        in_place_slots.sort_unstable();
        let tolerances = self.value("precision_tolerances", values::tolerances);
        let absolute_tolerances = self.value("absolute_precision", values::absolute_tolerances);
        let devices = self.text("device_ids", values::devices);

        let mut case = Case {
            out_slots,
            in_place_slots,
            attributes,
            golden: golden.unwrap_or(Golden::Usual),
            tolerances: tolerances.unwrap_or_default(),
            absolute_tolerances: absolute_tolerances.unwrap_or_default(),
            devices: devices.unwrap_or_default(),
            ..Case::plain(self.cell("api_name")?, call?, slots?)
        };
        self.check_whole(&mut case);
        Some(case)
    }

    fn attributes(&mut self) -> Vec<(String, Literal)> {
        let mut attributes: Vec<(String, Literal)> = Vec::new();
        for column in ATTRIBUTE_COLUMNS {
            for (name, value) in self.value(column, values::attributes).unwrap_or_default() {
                attributes.retain(|(earlier, _)| *earlier != name);
                attributes.push((name, value));
            }
        }
        attributes
    }

    /// A row has one framework, and only PyTorch has chains.
    fn check_framework(&mut self, case: &Case) {
        let is_foreign = |api: &str| api::foreign_framework(api).is_some();
        let is_for_tf = matches!(&case.call, Call::Operator(api) if is_foreign(api));
        let golden = match &case.golden {
            Golden::Call(call) => Some(("golden_api", call)),
            _ => None,
        };
        for (column, call) in [("api_name", &case.call)].into_iter().chain(golden) {
            let expected = match call {
                Call::Operator(api) if is_foreign(api) == is_for_tf => continue,
                Call::Operator(_) => "an operator of the row's framework",
                Call::Chain(_) if !is_for_tf && !call.apis().into_iter().any(is_foreign) => {
                    continue;
                }
                Call::Chain(_) => "one operator's name, as TensorFlow rows have no chains",
            };
            let found = self.cell(column).unwrap_or_default();
            self.note(column, Reason::Unsupported.expected(expected, found));
        }
    }

    /// The checks that span several columns.
    fn check_whole(&mut self, case: &mut Case) {
        let is_chain = matches!(case.call, Call::Chain(_));
        self.check_framework(case);
        let api = self.cell("api_name").unwrap_or_default();
        if api.starts_with("torch.Tensor.") && api.ends_with('_') && !api.ends_with("__") {
            // The method writes to its first slot and returns it, so that is no `out=`.
            case.out_slots.retain(|&slot| slot != 0);
            let first = case.slots.first().map(Slot::tensors).unwrap_or_default();
            if first.iter().any(TensorSpec::is_open) {
                let flaw = Reason::OpenOutput.expected("known sizes", -1);
                self.note("tensor_view_shapes", flaw);
            }
        }
        // A factory such as `torch.zeros` may write to its only slot, and takes attributes.
        let has_only_outputs = !case.slots.is_empty() && case.out_slots.len() == case.slots.len();
        if has_only_outputs && case.attributes.is_empty() && !is_chain {
            let message = "expected an input among the slots, found only outputs".into();
            self.note("output_tensor_indexes", Flaw(Reason::OnlyOutputs, message));
        }
        // An attribute with the name of a slot holds its values.
        let is_slot = |name: &str| (0..case.slots.len()).any(|slot| name == format!("x{slot}"));
        let mut names = case.attributes.iter().map(|(name, _)| name);
        if let Some(name) = names.find(|name| is_chain && !is_slot(name)) {
            let flaw = Reason::Cell.expected("a chain's arguments in its calls", name);
            self.note("attributes", flaw);
        }
        let mut outs = case.out_slots.iter();
        if let Some(slot) = outs.find(|&&slot| !case.call.can_write(slot)) {
            let expected = format_args!("a slot that the chain writes to, as by out=x{slot}");
            let flaw = Reason::Index.expected(expected, slot);
            self.note("output_tensor_indexes", flaw);
        }
        self.problems.extend(case.check_size().err());
    }
}
