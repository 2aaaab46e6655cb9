//! `conv-cost model`, `npu-config fit` and `npu-config advise`.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use accelkit::fit::Question;
use accelkit::setup::{self, BoardArg, SetupArgs};
use accelkit::vela::VelaArgs;
use accelkit::{input, model, output, units};
use anyhow::{Context, Result, anyhow, ensure};
use conv_cost::ethos_u::{Network, NetworkReport, read_graph};
use npu_config::{Board, Budget, Options, Profile};
use npu_fit::Progress;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::answer::{Answer, Reports, answer};
use crate::graph::Builder;
use crate::tflite;

#[derive(FromPyObject)]
pub(crate) enum Model {
    Graph(Builder),
    Bytes(PyBackedBytes),
    File(PathBuf),
}

impl Model {
    fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            _ => None,
        }
    }

    /// What errors call it.
    fn name(&self) -> String {
        self.path().map_or("the model".into(), input::name)
    }

    fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        Ok(match self {
            Self::Graph(builder) => tflite::write(&builder.graph()?)?.into(),
            Self::Bytes(bytes) => bytes[..].into(),
            Self::File(path) => model::read(path)?.into(),
        })
    }

    fn network(&self) -> Result<Network> {
        let graph = match self {
            Self::Graph(builder) => Ok(builder.graph()?),
            _ => read_graph(&self.bytes()?),
        };
        graph.and_then(Network::new).with_context(|| self.name())
    }
}

/// The keywords that choose a setup. Sizes are as they would be typed.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Setup {
    accelerator: Option<String>,
    board: Option<String>,
    config: Vec<String>,
    system_config: Option<String>,
    memory_mode: Option<String>,
    arena_cache_size: Option<String>,
    optimise: Option<String>,
}

impl Setup {
    fn load(self, for_board: fn(Board, Options) -> Options) -> Result<(Options, BoardArg)> {
        let names_npu = self.accelerator.is_some() || !self.config.is_empty();
        let clash = "expected a board, or else an accelerator and its config, found both";
        ensure!(self.board.is_none() || !names_npu, clash);
        let board = parse("board", self.board, str::parse)?;
        let size = parse("arena_cache_size", self.arena_cache_size, units::parse_size)?;
        let args = SetupArgs {
            accelerator_config: self.accelerator,
            config: self.config,
            system_config: self.system_config,
            memory_mode: self.memory_mode,
            arena_cache_size: size.map(i128::from),
            optimise: parse("optimise", self.optimise, str::parse)?,
        };
        let board = BoardArg { board };
        Ok((board.apply(for_board, args.load()?), board))
    }
}

/// The other keywords of `fit`. Sizes and times are as they would be typed.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Search {
    sram: Option<String>,
    flash: Option<String>,
    dram: Option<String>,
    latency: Option<String>,
    cpu_time: Option<String>,
    own_runtime: bool,
    confirm: Option<bool>,
    vela: Option<PathBuf>,
    usual_vela: Option<PathBuf>,
    timeout: Option<String>,
}

impl Search {
    fn question(self, setup: Setup) -> Result<Question> {
        let (options, board) = setup.load(Board::narrow)?;
        let mut budget = Budget::default();
        budget.sram_bytes = parse("sram", self.sram, units::parse_size)?;
        budget.flash_bytes = parse("flash", self.flash, units::parse_size)?;
        budget.dram_bytes = parse("dram", self.dram, units::parse_size)?;
        let latency = parse("latency", self.latency, units::parse_latency)?;
        let cpu_time = parse("cpu_time", self.cpu_time, units::parse_allowance)?;
        budget.latency_s = latency.map(|time| time.as_secs_f64());
        budget.cpu_time_s = cpu_time.map(|time| time.as_secs_f64());
        budget.own_runtime = self.own_runtime;
        let vela = VelaArgs {
            vela: self.vela,
            timeout: parse("timeout", self.timeout, units::parse_time_limit)?,
            usual: self.usual_vela,
        };
        Ok(Question {
            options,
            board,
            budget,
            confirm: self.confirm,
            vela,
        })
    }
}

fn parse<T, E: Display>(
    keyword: &str,
    text: Option<String>,
    read: fn(&str) -> Result<T, E>,
) -> Result<Option<T>> {
    let read = |text: String| read(&text).map_err(|why| anyhow!("{keyword}={text:?}: {why}"));
    text.map(read).transpose()
}

#[pyfunction]
pub(crate) fn estimate(py: Python, model: Model, setup: Setup) -> Answer {
    answer(py, || {
        let (options, _) = setup.load(Board::complete)?;
        let setup = setup::new(Profile::Vela, &options)?;
        let network = model.network()?;
        let report = NetworkReport::new(&setup, &network, None);
        let mut report = report.with_context(|| model.name())?;
        (report.model, report.top) = (model.path().and_then(model::stem), model::TOP_LAYERS);
        report.warnings().iter().for_each(output::warn);
        Reports::of(&report, Some(report.svg()))
    })
}

#[pyfunction]
pub(crate) fn fit(py: Python, model: Model, setup: Setup, search: Search) -> Answer {
    let progress = |progress| {
        if let Progress::Warning(warning) = progress {
            output::warn(warning);
        }
    };
    answer(py, || {
        let question = search.question(setup)?;
        let search = question.search(&model.name(), &model.bytes()?, || Ok(progress))?;
        search.warn();
        let path = model.path().unwrap_or("model.tflite".as_ref());
        let report = search.report(&path.to_string_lossy())?;
        Reports::of(&report, Some(search.fit.svg()))
    })
}

#[pyfunction]
pub(crate) fn advise(py: Python, model: Model, setup: Setup) -> Answer {
    answer(py, || {
        let (options, board) = setup.load(Board::complete)?;
        let setup = setup::checked(Profile::Vela, &options)?;
        let network = model.network()?;
        let mut report = npu_advice::Report::new(&network, &setup, &options, board.board);
        report.model = model.path().and_then(model::stem);
        report.warnings().iter().for_each(output::warn);
        Reports::of(&report, Some(report.svg()))
    })
}
