//! What `fit` prints for programs.

use npu_config::{Excess, Setup, Usage};
use npu_fit::{Candidate, Fit};
use serde::Serialize;

use super::settings::Settings;

#[derive(Serialize)]
pub(super) struct Report<'a> {
    fits: bool,
    vela_version: Option<&'a str>,
    settings: Option<&'a Settings>,
    candidates: Vec<Entry<'a>>,
    trade_off: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    setup: &'a Setup,
    #[serde(flatten)]
    usage: Usage,
    fits: bool,
    excesses: &'a [Excess],
    estimated: Usage,
    measured: Option<Usage>,
    doubts: Vec<Doubt>,
    peak_layer: Layer<'a>,
}

#[derive(Serialize)]
struct Doubt {
    code: &'static str,
    message: String,
}

#[derive(Serialize)]
struct Layer<'a> {
    index: usize,
    op: &'a str,
    name: &'a str,
}

pub(super) fn report<'a>(
    fit: &'a Fit,
    settings: Option<&'a Settings>,
    vela_version: Option<&'a str>,
) -> Report<'a> {
    Report {
        fits: fit.winner().is_some(),
        vela_version,
        settings,
        candidates: fit.candidates().map(entry).collect(),
        trade_off: fit.trade_off().into_iter().map(entry).collect(),
    }
}

fn entry(candidate: &Candidate) -> Entry<'_> {
    let (setup, peak) = (&candidate.setup, &candidate.peak_layer);
    let doubts = candidate.doubts.iter().map(|doubt| Doubt {
        code: doubt.code(),
        message: doubt.to_string(),
    });
    Entry {
        setup,
        usage: *candidate.usage(),
        fits: candidate.fits(),
        excesses: &candidate.excesses,
        estimated: candidate.estimated,
        measured: candidate.measured,
        doubts: doubts.collect(),
        peak_layer: Layer {
            index: peak.index,
            op: &peak.op,
            name: &peak.name,
        },
    }
}
