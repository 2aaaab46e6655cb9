//! The cells that hold one setting each.

use csv_dialect::as_whole;
use itertools::Itertools;

use crate::problem::Flaw;
use crate::{Literal, Reason, Slot, api};

const MAX_ATTRIBUTES: usize = 256;

/// The items of a tuple or list, or else the value alone.
pub(super) fn entries(cell: &Literal) -> &[Literal] {
    match cell {
        Literal::None => &[],
        _ => cell.items().unwrap_or(std::slice::from_ref(cell)),
    }
}

pub(super) fn truth(text: &str) -> Result<bool, Flaw> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "1" => Ok(true),
        "false" | "no" | "0" => Ok(false),
        _ => Err(Reason::Cell.expected("True or False", text)),
    }
}

pub(super) fn priority(text: &str) -> Result<u64, Flaw> {
    let number = as_whole(text).parse();
    number.map_err(|_| Reason::Cell.expected("a whole number of at least 0", text))
}

/// The words of a list, with or without brackets and quotes.
pub(super) fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| c.is_whitespace() || ",;()[]'\"".contains(c));
    words
        .filter(|word| !matches!(*word, "" | "None"))
        .map(str::to_owned)
        .collect()
}

pub(super) fn devices(text: &str) -> Result<Vec<u16>, Flaw> {
    if text.eq_ignore_ascii_case("all") {
        return Ok(Vec::new());
    }
    let ids: Result<_, _> = words(text).iter().map(|word| word.parse()).collect();
    ids.map_err(|_| Reason::Cell.expected("ids such as 0,1, or all", text))
}

pub(super) fn attributes(cell: &Literal) -> Result<Vec<(String, Literal)>, Flaw> {
    let named = |(key, value): &(Literal, Literal)| match key {
        Literal::Str(name) if api::is_identifier(name) => Ok((name.clone(), value.clone())),
        _ => Err(Reason::Cell.expected("the name of a parameter", key)),
    };
    match cell {
        Literal::Dict(pairs) if pairs.len() <= MAX_ATTRIBUTES => pairs.iter().map(named).collect(),
        _ => Err(Reason::Cell.expected(
            format_args!("a dict of at most {MAX_ATTRIBUTES} items"),
            cell,
        )),
    }
}

/// Indexes of `slots`, if those are known. Naming a slot that has a size of -1 is a
/// problem of the kind `if_open`.
pub(super) fn indexes(
    cell: &Literal,
    slots: Option<&[Slot]>,
    if_open: Reason,
) -> Result<Vec<usize>, Flaw> {
    let read = |entry: &Literal| {
        let invalid = || Reason::Index.expected("the index of a slot that holds a tensor", entry);
        let index = entry
            .integer()
            .and_then(|index| usize::try_from(index).ok());
        let index = index.ok_or_else(invalid)?;
        match slots.map(|slots| slots.get(index)) {
            Some(None | Some(Slot::Omitted)) => Err(invalid()),
            Some(Some(Slot::Tensor(tensor))) if tensor.is_open() => {
                Err(if_open.expected(format_args!("known sizes in slot {index}"), -1))
            }
            _ => Ok(index),
        }
    };
    let indexes: Vec<_> = entries(cell).iter().map(read).try_collect()?;
    Ok(indexes.into_iter().unique().collect())
}

fn tolerance(value: &Literal) -> Result<Option<f64>, Flaw> {
    match value.real() {
        Some(number @ 0.0..=f64::MAX) => Ok(Some(number)),
        _ if *value == Literal::None => Ok(None),
        _ => Err(Reason::Cell.expected("a finite tolerance of at least 0", value)),
    }
}

type Pair = (Option<f64>, Option<f64>);

pub(super) fn tolerances(cell: &Literal) -> Result<Vec<Pair>, Flaw> {
    let pair = |entry: &Literal| match entries(entry) {
        [] => Ok((None, None)),
        [rtol, ptol] => Ok((tolerance(rtol)?, tolerance(ptol)?)),
        _ => Err(Reason::Cell.expected("(rtol, ptol)", entry)),
    };
    if entries(cell).iter().any(|entry| entry.real().is_some()) {
        return Ok(vec![pair(cell)?]);
    }
    entries(cell).iter().map(pair).collect()
}

pub(super) fn absolute_tolerances(cell: &Literal) -> Result<Vec<Option<f64>>, Flaw> {
    entries(cell).iter().map(tolerance).collect()
}
