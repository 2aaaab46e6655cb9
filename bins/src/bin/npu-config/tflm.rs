//! `emit tflm`

use std::path::{Path, PathBuf};

use accelkit::setup::{self, BoardArg};
use accelkit::{input, model, output};
use anyhow::{Context, Result, ensure};
use clap::Args;
use npu_config::{Firmware, Options, Profile, Settings, TflmHeader};

#[derive(Args, Default, PartialEq)]
pub(crate) struct TflmArgs {
    /// For `emit tflm`: a .tflite file that Vela has written, or - for standard input
    #[arg(value_name = "COMPILED")]
    pub(crate) model: Option<PathBuf>,

    /// The C++ namespace of the header [default: npu_model]
    #[arg(long, value_name = "NAME", help_heading = "TFLite Micro")]
    namespace: Option<String>,
}

impl TflmArgs {
    pub(crate) fn settings(
        &self,
        path: &Path,
        profile: Profile,
        board: BoardArg,
        options: &Options,
    ) -> Result<Settings> {
        let namespace = self.namespace.as_deref().unwrap_or(TflmHeader::NAMESPACE);
        let name = || input::name(path);
        let header = TflmHeader::new(&model::read_compiled(path)?, namespace).with_context(name)?;
        let firmware = match board.board {
            Some(board) => Firmware::on_board(board, options, header.model()),
            None => Firmware::stated(profile, options, header.model()),
        };
        let firmware = firmware.map_err(|error| setup::error(&error, options))?;
        let is_plain = (profile, options) == (Profile::default(), &Options::default());
        ensure!(
            options.optimise.is_none() && (is_plain || firmware != Firmware::default()),
            "expected options that a compiled model can be checked against, such as \
             --accelerator-config or --memory-mode; it does not record --optimise, and --config or \
             --profile alone state nothing"
        );
        let settings = header.settings(&firmware).with_context(name)?;
        header.warning().iter().for_each(output::warn);
        Ok(settings)
    }
}
