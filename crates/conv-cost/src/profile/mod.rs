//! What ran on the device, and which stage each part of it belongs to.

mod attribution;
#[cfg(feature = "serde")]
mod json;
mod measure;
mod rules;

use alloc::collections::BTreeMap;

use crate::prelude::*;
use crate::{Bytes, Error};

pub use attribution::{Attribution, Charge};
pub(crate) use measure::measure;
pub use rules::{Rule, Rules};

/// The programs of a Poplar graph and the steps that executed them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    tiles: u64,
    programs: Vec<Program>,
    /// For each program, whether it lies under a `Repeat`.
    in_loop: Vec<bool>,
    /// Each step's program, as an index into `programs`, and its cycles.
    steps: Vec<(usize, TileCycles)>,
}

/// A node of the program tree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Program {
    /// What steps and parents call the program.
    pub id: u64,
    /// What it does.
    pub kind: ProgramKind,
    /// Its debug name, such as `fwd/Conv_3x3/Convolve`.
    pub name: String,
    /// The ids of the programs that it runs.
    pub children: Vec<u64>,
    /// The variables that it uses.
    pub variables: Vec<Variable>,
}

impl Program {
    /// A program with neither children nor variables.
    pub fn new(id: u64, kind: ProgramKind, name: impl Into<String>) -> Self {
        Self {
            id,
            kind,
            name: name.into(),
            children: Vec::new(),
            variables: Vec::new(),
        }
    }
}

/// Poplar's program types, as far as they bear on cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProgramKind {
    /// `Repeat`: the serial loop.
    Repeat,
    /// `DoExchange`: moves data between tiles.
    Exchange,
    /// `OnTileExecute`: runs vertices.
    Compute,
    /// `Sequence` and all the rest.
    Other,
}

/// A variable that a program uses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// Its debug name.
    pub name: String,
    /// Its size over all tiles.
    pub bytes: Bytes,
    /// Whether it holds its memory throughout the run.
    pub always_live: bool,
}

impl Variable {
    /// A variable with the given fields.
    pub fn new(name: impl Into<String>, bytes: Bytes, always_live: bool) -> Self {
        Self {
            name: name.into(),
            bytes,
            always_live,
        }
    }
}

/// One execution of a program. Its size does not depend on the number of tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    program: u64,
    cycles: TileCycles,
}

impl Step {
    /// A run of the program whose id is `program`, with the cycles that each tile spent on it.
    pub fn new(program: u64, cycles_by_tile: impl IntoIterator<Item = u64>) -> Self {
        let mut cycles = TileCycles::default();
        cycles_by_tile.into_iter().for_each(|tile| cycles.add(tile));
        Self { program, cycles }
    }
}

/// All that a comparison needs of one step's cycles by tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct TileCycles {
    tiles: u64,
    active_tiles: u64,
    slowest: u64,
    sum: u128,
}

impl TileCycles {
    #[inline]
    fn add(&mut self, cycles: u64) {
        self.tiles += 1;
        self.active_tiles += u64::from(cycles != 0);
        self.slowest = self.slowest.max(cycles);
        self.sum += u128::from(cycles);
    }
}

/// The entry of a profile that an error is about, by its index.
#[derive(Clone, Copy)]
#[cfg_attr(
    not(feature = "serde"),
    expect(dead_code, reason = "only JSON has spans")
)]
enum Entry {
    Program(usize),
    Step(usize),
}

impl Profile {
    /// A profile of `steps`, in the order that they ran, on a device of so many tiles.
    ///
    /// # Errors
    /// If two programs share an id, an id names no program, or a step covers another number of
    /// tiles.
    pub fn new(tiles: u64, programs: Vec<Program>, steps: &[Step]) -> Result<Self, Error> {
        Self::link(tiles, programs, steps).map_err(|(_, error)| error)
    }

    fn link(tiles: u64, programs: Vec<Program>, steps: &[Step]) -> Result<Self, (Entry, Error)> {
        let mut indices = BTreeMap::new();
        for (index, Program { id, .. }) in programs.iter().enumerate() {
            if indices.insert(*id, index).is_some() {
                let error = Error::expected("a new program id", format!("{id} again"));
                return Err((Entry::Program(index), error));
            }
        }
        let index_of = |id: &u64, entry| {
            let unknown = || (entry, Error::expected("the id of a listed program", id));
            indices.get(id).copied().ok_or_else(unknown)
        };

        let children = programs.iter().enumerate().map(|(index, program)| {
            let ids = program.children.iter();
            ids.map(|id| index_of(id, Entry::Program(index))).collect()
        });
        let children: Vec<Vec<usize>> = children.collect::<Result<_, _>>()?;

        let steps = steps.iter().enumerate().map(|(index, step)| {
            if step.cycles.tiles != tiles {
                let expected = format!("cycles for {tiles} tiles");
                let error = Error::expected(expected, step.cycles.tiles);
                return Err((Entry::Step(index), error));
            }
            Ok((index_of(&step.program, Entry::Step(index))?, step.cycles))
        });
        Ok(Self {
            tiles,
            steps: steps.collect::<Result<_, _>>()?,
            in_loop: under_repeats(&programs, &children),
            programs,
        })
    }

    /// The number of tiles of the device.
    pub fn tiles(&self) -> u64 {
        self.tiles
    }
}

/// Marks every descendant of a `Repeat`. Each is visited once, whatever the depth or sharing.
fn under_repeats(programs: &[Program], children: &[Vec<usize>]) -> Vec<bool> {
    let mut marked = vec![false; programs.len()];
    let is_repeat = |&index: &usize| programs[index].kind == ProgramKind::Repeat;
    let mut parents = Vec::from_iter((0..programs.len()).filter(is_repeat));
    while let Some(parent) = parents.pop() {
        for &child in &children[parent] {
            if !marked[child] {
                marked[child] = true;
                parents.push(child);
            }
        }
    }
    marked
}
