//! A table of Ethos-U layers: a run of rows with one model and setup is a network.

mod columns;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use conv_cost::ethos_u::{EthosU, ListedLayer};
use conv_cost::{Cache, CostModel};
use npu_config::ConfigFile;

use crate::estimates::Tally;
use crate::{Error, ErrorKind, Estimates, Table};
use columns::{Columns, Listed};

pub(crate) fn estimate<'a>(
    table: &'a Table<'a>,
    config: &[ConfigFile],
) -> Result<Estimates<'a>, Error> {
    let columns = Columns::find(table)?;
    let (mut npus, mut cache) = (BTreeMap::new(), Cache::default());
    let mut tally = Tally::default();
    let mut rows = table.rows().map(|row| columns.read(row?));
    let mut next = rows.next().transpose()?;
    while let Some(first) = next {
        let npu = match npus.entry(columns.setup(&first.row).join("\0")) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(columns.npu(&first.row, config)?),
        };
        let mut run = Run::new(first);
        next = rows.next().transpose()?;
        while let Some(listed) = next.take_if(|next| next.continues(&run.last, &columns)) {
            run.push(listed);
            next = rows.next().transpose()?;
        }
        if let Some(next) = next
            .as_ref()
            .filter(|next| next.is_cut_from(&run.last, &columns))
        {
            let message =
                "the layers count on, but another model or setup starts a new network here";
            tally.warn(next.row.line, message);
        }
        run.estimate(npu, &mut cache, &mut tally)?;
    }
    Ok(tally.finish(table, columns.perhaps_misnamed(table)))
}

/// The rows of one network.
struct Run {
    layers: Vec<ListedLayer>,
    lines: Vec<usize>,
    last: Listed,
}

impl Run {
    /// Where the table does not say, the ends of a run are the ends of its network.
    fn new(first: Listed) -> Self {
        let mut layer = first.layer.clone();
        layer.is_first |= first.index.is_none();
        Self {
            layers: vec![layer],
            lines: vec![first.row.line],
            last: first,
        }
    }

    fn push(&mut self, listed: Listed) {
        self.layers.push(listed.layer.clone());
        self.lines.push(listed.row.line);
        self.last = listed;
    }

    fn estimate(mut self, npu: &EthosU, cache: &mut Cache, tally: &mut Tally) -> Result<(), Error> {
        self.layers[self.lines.len() - 1].is_last |= self.last.is_last.is_none();
        let locate = |error: conv_cost::Error| {
            let listed = error.line().map(|line| line as usize - 1);
            let position = listed.or(error.node().map(|node| node.0));
            ErrorKind::Layer(error).on(self.lines[position.unwrap_or(0)])
        };
        let graph = ListedLayer::graph(&self.layers).map_err(locate)?;
        drop(self.layers);
        let estimate = npu.estimate_graph(&graph, cache).map_err(locate)?;
        if let Some(why) = estimate.unvalidated {
            let message = format_args!("the network is outside what was validated: {why}");
            tally.warn(self.lines[0], message);
        }
        if estimate.is_tight {
            let message = "SRAM is tight for the network, so its estimates are less sure";
            tally.warn(self.lines[0], message);
        }
        for (&line, layer) in self.lines.iter().zip(&estimate.layers) {
            if let Err(why) = layer.on_npu {
                let op = layer.op;
                let message = format_args!("{op} stays on the CPU and has no estimate: {why}");
                tally.warn(line, message);
            }
            tally.add(line, layer.on_npu.as_ref().ok().map(|it| it.cycles));
        }
        Ok(())
    }
}

impl Listed {
    fn continues(&self, before: &Self, columns: &Columns) -> bool {
        let indices = self.index.zip(before.index);
        let counts_on = indices.is_none_or(|(own, earlier)| own > earlier);
        counts_on && !before.layer.is_last && columns.are_alike(&self.row, &before.row)
    }

    /// Whether only a name, which may be mistyped, keeps this from being the next layer.
    fn is_cut_from(&self, before: &Self, columns: &Columns) -> bool {
        let indices = self.index.zip(before.index);
        let is_next = indices.is_some_and(|(own, earlier)| own.checked_sub(1) == Some(earlier));
        is_next && !before.layer.is_last && !columns.are_alike(&self.row, &before.row)
    }
}
