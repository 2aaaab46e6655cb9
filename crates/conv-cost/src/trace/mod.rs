//! Where the cycles of a simulator trace go, by tile, context and loop.
//!
//! A line costs the cycles since its tile's previous line. Offset 0 of a
//! `__runCodelet_poplin__ConvPartial...` symbol starts a vertex run, which is one serial split, and
//! costs 1, as does each stall there. Lines before a tile's first run are left out, with a warning;
//! lines after a run count with it until the next starts.
//!
//! A label that has `Loop`, `ZeroConvGroup` or `ZeroOutChanGroup`, and not `end`, opens a loop, which
//! reaches to its last branch back or to the end of its `rpt`. A line is charged to the innermost open
//! loop alone, or else to its context's first label. Stalls after `sync`, a branch or call, `put`,
//! `uput` or `get` go with that instruction; others go with the next.
//!
//! A trace shows only the code that ran, so a jump out of a loop can be misjudged until the context
//! has met that loop's last branch back. If it has met none, the loop stays open until an enclosing
//! one branches back, the worker exits or the next run starts. A context's totals are not affected.
//!
//! The report ends with g1, ic1, oc1, ky and kx: the Count of ConvGroupLoop, InChanLoop, OutChanLoop,
//! KyLoop and KxLoop, each over that of the one before (the first, over the vertex runs), with its
//! Cyc/Cnt as the overhead. Loops that the vertex lacks are left out.

mod analyzer;
mod context;
mod cursor;
#[cfg(feature = "serde")]
mod json;
mod label;
mod line;
mod nest;
mod report;
mod site;
mod text;
mod tile;

pub use analyzer::{TraceAnalyzer, TraceOptions};
pub use report::{
    Activity, ContextReport, Counters, Dimension, LoopReport, TileReport, TraceReport,
};
