//! `batch`, for a table of Ethos-U layers.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use accelkit::{setup, units};
use anyhow::Result;
use conv_cost::Cycles;
use conv_cost::ethos_u::{BlockCache, EthosU, ListedLayer, Network, Weights};
use itertools::Itertools;
use npu_config::{ConfigFile, Options};

use crate::remarks::Remarks;
use crate::table::{Column, Row, Table, without_point};

/// The column by which a table is known to be of Ethos-U layers.
pub(crate) const KEY_COLUMN: &str = "accelerator";

/// Each row's cycles, unless its operator stays on the CPU.
pub(crate) fn batch(table: &Table<'_>, config: &[String]) -> Result<Vec<Option<Cycles>>> {
    let columns = Columns::find(table)?;
    let files = setup::load_files(config)?;
    let entries = table
        .rows()
        .map(|row| columns.entry(row))
        .collect::<Result<Vec<_>>>()?;

    let (mut npus, mut cache) = (BTreeMap::new(), BlockCache::default());
    let (mut cycles, mut remarks) = (Vec::new(), Remarks::default());
    for (_, next) in entries
        .iter()
        .tuple_windows()
        .filter(|(before, next)| next.is_cut_from(before))
    {
        remarks.add(
            "the layers count on, but another model or setup starts a new network here".into(),
            next.row,
        );
    }
    for run in entries.chunk_by(|before, next| next.continues(before)) {
        let npu = match npus.entry(run[0].setup) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(columns.npu(run[0].row, &files)?),
        };
        let network = network(run)?;
        let estimate = npu.estimate_network(&network, &mut cache);
        if let Some(why) = estimate.unvalidated {
            remarks.add(
                format!("the network is outside what was validated: {why}"),
                run[0].row,
            );
        }
        if estimate.is_tight {
            remarks.add(
                "SRAM is tight for the network, so its estimates are less sure".into(),
                run[0].row,
            );
        }
        for (entry, layer) in run.iter().zip(&estimate.layers) {
            if let Err(why) = layer.on_npu {
                remarks.add(
                    format!("{} stays on the CPU and has no estimate: {why}", layer.op),
                    entry.row,
                );
            }
            cycles.push(layer.on_npu.as_ref().ok().map(|estimate| estimate.cycles));
        }
    }
    remarks.print();
    Ok(cycles)
}

fn network(run: &[Listed<'_>]) -> Result<Network> {
    let mut layers: Vec<_> = run.iter().map(|entry| entry.layer.clone()).collect();
    // Where the table does not say, the ends of a run are the ends of its network.
    layers[0].is_first |= run[0].index.is_none();
    layers[run.len() - 1].is_last |= run[run.len() - 1].is_last.is_none();
    Network::from_listing(&layers).map_err(|error| {
        let position = error.line().map_or(0, |line| line as usize - 1);
        run[position].row.error(error)
    })
}

/// A row, read.
struct Listed<'a> {
    row: Row<'a>,
    model: &'a str,
    setup: [&'a str; 5],
    index: Option<u32>,
    is_last: Option<bool>,
    layer: ListedLayer,
}

impl Listed<'_> {
    fn continues(&self, before: &Self) -> bool {
        let indices = self.index.zip(before.index);
        let counts_on = indices.is_none_or(|(own, earlier)| own > earlier);
        self.is_named_as(before) && counts_on && !before.layer.is_last
    }

    /// Whether only a name, which may be mistyped, keeps this from being the next layer.
    fn is_cut_from(&self, before: &Self) -> bool {
        let indices = self.index.zip(before.index);
        let is_next = indices.is_some_and(|(own, earlier)| own.checked_sub(1) == Some(earlier));
        is_next && !before.layer.is_last && !self.is_named_as(before)
    }

    fn is_named_as(&self, other: &Self) -> bool {
        self.model.eq_ignore_ascii_case(other.model) && self.setup == other.setup
    }
}

struct Columns {
    model: Column,
    setup: [Column; 5],
    index: Column,
    is_last: Column,
    op: Column,
    shapes: [Column; 6],
    window: [Column; 6],
    padding: Column,
    activation: Column,
    weights: [Column; 2],
}

impl Columns {
    fn find(table: &Table<'_>) -> Result<Self> {
        let optional = |name| table.optional(name);
        Ok(Self {
            model: optional("model")?,
            setup: each(
                [
                    KEY_COLUMN,
                    "system_config",
                    "memory_mode",
                    "optimise",
                    "arena",
                ],
                optional,
            )?,
            index: optional("layer")?,
            is_last: optional("is_last")?,
            op: table.column("op")?,
            shapes: each(
                ["ifm_h", "ifm_w", "ifm_c", "ofm_h", "ofm_w", "ofm_c"],
                |name| table.column(name),
            )?,
            window: each(
                ["k_h", "k_w", "stride_h", "stride_w", "dil_h", "dil_w"],
                optional,
            )?,
            padding: optional("padding")?,
            activation: optional("act")?,
            weights: each(["weight_entropy_bits", "weight_zero_frac"], optional)?,
        })
    }

    fn entry<'a>(&self, row: Row<'a>) -> Result<Listed<'a>> {
        let (index, is_last) = (row.whole(self.index)?, row.flag(self.is_last)?);
        let mut layer = self.layer(row)?;
        layer.is_first = index == Some(0);
        layer.is_last = is_last == Some(true);
        Ok(Listed {
            row,
            model: row.text(self.model),
            setup: self.setup.map(|column| row.text(column)),
            index,
            is_last,
            layer,
        })
    }

    fn layer(&self, row: Row<'_>) -> Result<ListedLayer> {
        let op = row.text(self.op).to_ascii_uppercase();
        let [in_h, in_w, in_c, out_h, out_w, out_c] =
            each(self.shapes, |column| row.required(column))?;
        let mut layer = ListedLayer::new(op, [in_h, in_w, in_c], [out_h, out_w, out_c]);

        let [k_h, k_w, steps @ ..] = self.window;
        if layer.op.ends_with("_2D") {
            layer.kernel = [row.required(k_h)?, row.required(k_w)?];
        } else {
            layer.kernel = each([k_h, k_w], |column| Ok(row.whole(column)?.unwrap_or(1)))?;
        }
        let [stride_h, stride_w, dil_h, dil_w] =
            each(steps, |column| Ok(row.whole(column)?.unwrap_or(1)))?;
        (layer.stride, layer.dilation) = ([stride_h, stride_w], [dil_h, dil_w]);
        let padded = row.parse(self.padding, "SAME or VALID", |text| {
            ["VALID", "SAME"]
                .iter()
                .position(|word| word.eq_ignore_ascii_case(text))
        })?;
        layer.padded = padded == Some(1);
        let activation = row.text(self.activation);
        layer.activated = !activation.is_empty() && !activation.eq_ignore_ascii_case("NONE");

        let [entropy, zeros] = each(self.weights, |column| row.real(column))?;
        let weights = Weights::new(
            entropy.unwrap_or(Weights::TYPICAL_ENTROPY_BITS),
            zeros.unwrap_or(Weights::TYPICAL_ZERO_SHARE),
        );
        layer.weights = weights.map_err(|error| row.error(error))?;
        Ok(layer)
    }

    fn npu(&self, row: Row<'_>, files: &[ConfigFile]) -> Result<EthosU> {
        let [accelerator, system_config, memory_mode, optimise, arena] = self.setup;
        let name = |column| Some(row.text(column).to_owned()).filter(|name| !name.is_empty());
        let mut options = Options::default();
        options.config = files.to_vec();
        options.accelerator = Some(row.text(accelerator).into());
        options.system_config = name(system_config);
        options.memory_mode = name(memory_mode);
        options.optimise = row.parse(optimise, "Performance or Size", |text| text.parse().ok())?;
        let size = |text: &str| units::parse_size(without_point(text)).ok();
        options.arena_cache_size = row.parse(arena, "a size in bytes", size)?.map(i128::from);
        let setup = super::load(&options).map_err(|error| row.error(error))?;
        Ok(EthosU::as_given(&setup))
    }
}

fn each<T, U: Copy + Default, const N: usize>(
    items: [T; N],
    read: impl Fn(T) -> Result<U>,
) -> Result<[U; N]> {
    let mut values = [U::default(); N];
    for (value, item) in values.iter_mut().zip(items) {
        *value = read(item)?;
    }
    Ok(values)
}
