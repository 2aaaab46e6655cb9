//! An Ethos-U setup from the command line, with errors and warnings on the lines of its files.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use npu_config::{
    Board, Budget, ConfigFile, Error, Optimise, Options, Profile, Resolution, Setup, Span,
};
use vela_runner::Job;

use crate::input::{self, Source};
use crate::{output, units};

/// Real files have a few kilobytes.
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_FILES: usize = 16;

/// The options of Vela that choose a setup.
#[derive(Args)]
#[command(next_help_heading = "Setup (Vela's own options)")]
pub struct SetupArgs {
    /// The NPU, such as ethos-u55-128
    #[arg(long, value_name = "NAME")]
    pub accelerator_config: Option<String>,

    /// An .ini file of at most 1 MiB, up to 16 times; Arm/vela.ini is built in
    #[arg(long, value_name = "FILE")]
    pub config: Vec<String>,

    /// The name of a System_Config section
    #[arg(long, value_name = "NAME")]
    pub system_config: Option<String>,

    /// The name of a Memory_Mode section
    #[arg(long, value_name = "NAME")]
    pub memory_mode: Option<String>,

    /// A cap on a dedicated cache, or a target for a shared arena, such as 393216 or 384K
    #[arg(long, value_name = "SIZE", allow_negative_numbers = true, value_parser = signed_size)]
    pub arena_cache_size: Option<i128>,

    /// Performance (the default) or Size
    #[arg(long, value_name = "STRATEGY")]
    pub optimise: Option<Optimise>,
}

impl SetupArgs {
    /// The options, with the files that they name.
    pub fn load(self) -> Result<Options> {
        let mut options = Options::default();
        options.config = load_files(&self.config)?;
        options.accelerator = self.accelerator_config;
        options.system_config = self.system_config;
        options.memory_mode = self.memory_mode;
        options.arena_cache_size = self.arena_cache_size;
        options.optimise = self.optimise;
        Ok(options)
    }
}

/// Takes the name of one of `all`, and lists them in the help.
pub fn one_of<T>(all: &[T]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Copy + Into<&'static str> + FromStr<Err = Error> + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().map(|&it| it.into())).try_map(|name| name.parse::<T>())
}

/// The option that chooses a real chip.
#[derive(Args, Clone, Copy)]
pub struct BoardArg {
    /// A real chip's NPU and memories, in place of --accelerator-config and --config
    #[arg(
        long,
        value_name = "NAME",
        ignore_case = true,
        value_parser = one_of(Board::ALL),
        conflicts_with_all = ["accelerator_config", "config"]
    )]
    pub board: Option<Board>,
}

impl BoardArg {
    /// `options` as `change` leaves them for the board, if there is one.
    pub fn apply(self, change: fn(Board, Options) -> Options, options: Options) -> Options {
        let Some(board) = self.board else {
            return options;
        };
        let (asked, options) = (options.arena_cache_size, change(board, options));
        if let Some(size) = options.arena_cache_size.filter(|&it| Some(it) != asked) {
            output::warn(format_args!(
                "the arena size is cut to the cache of {board}, {size} bytes"
            ));
        }
        options
    }

    /// A board's sections are in no file that Vela could read.
    pub fn job<'a>(
        self,
        name: &'a str,
        model: &'a [u8],
        setup: &'a Setup,
        options: &'a Options,
    ) -> Job<'a> {
        match self.board {
            Some(_) => Job::self_contained(name, model, setup),
            None => Job::new(name, model, setup, &options.config),
        }
    }
}

/// Reads the file of each `--config`.
pub fn load_files(paths: &[String]) -> Result<Vec<ConfigFile>> {
    let count = paths.len();
    ensure!(
        count <= MAX_FILES,
        "expected at most {MAX_FILES} --config files, found {count}"
    );
    paths.iter().map(|path| load_file(path)).collect()
}

fn load_file(path: &str) -> Result<ConfigFile> {
    let file = ConfigFile::load(path, read)?;
    if Path::new(path).exists() && file == ConfigFile::standard() {
        let path = plain_text::printable(path);
        output::warn(format_args!(
            "{path} means the file that comes with Vela; write ./{path} for the one in this folder"
        ));
    }
    Ok(file)
}

/// A missing file is Vela's to reject, so it is no error here.
fn read(path: &str) -> Result<Option<Vec<u8>>> {
    let path = Path::new(path);
    (input::is_stdin(path) || path.exists())
        .then(|| Ok(input::read_bytes(path, MAX_FILE_BYTES)?))
        .transpose()
}

/// A negative size is Vela's to reject, too.
fn signed_size(text: &str) -> Result<i128, String> {
    text.parse()
        .or_else(|_| units::parse_size(text).map(i128::from))
}

/// The setup that `options` choose, with a warning for whatever Vela misreads in their files.
pub fn new(profile: Profile, options: &Options) -> Result<Setup> {
    let setup = Setup::new(profile, options).map_err(|failure| error(&failure, options))?;
    warn(setup.resolution(), options);
    Ok(setup)
}

/// As [`new`], with a warning for all else that the user may not have meant.
pub fn checked(profile: Profile, options: &Options) -> Result<Setup> {
    let setup = new(profile, options)?;
    setup.caveats().iter().for_each(output::warn);
    Ok(setup)
}

/// Refuses to judge a latency by other timings than those in the files.
pub fn check_timings(setup: &Setup, options: &Options, budget: &Budget) -> Result<()> {
    let mut misreadings = setup.resolution().misreadings().iter();
    match misreadings.find(|it| budget.latency_s.is_some() && !it.dropped.is_empty()) {
        Some(lost) => {
            let advice = "a latency cannot be judged until `npu-config lint --fix` repairs this";
            Err(locate(
                format_args!("{advice}: {lost}"),
                lost.span.as_ref(),
                options,
            ))
        }
        None => Ok(()),
    }
}

/// Refuses an `output` that would replace the `model` or one of the files of `options`.
pub fn keep_inputs(output: Option<&Path>, model: Option<&Path>, options: &Options) -> Result<()> {
    let files = options.config.iter().map(|file| Path::new(file.path()));
    let mut inputs = files.chain(model);
    output.map_or(Ok(()), |path| {
        inputs.try_for_each(|it| output::keep_apart(it, path))
    })
}

/// `error`, with the line that it is about.
pub fn error(error: &Error, options: &Options) -> anyhow::Error {
    locate(error, error.span(), options)
}

/// Warns of what the core misreads, and of the values that differ for it.
pub fn warn(resolution: &Resolution, options: &Options) {
    let rejection = resolution.accepted().err().and_then(Error::span);
    for misreading in resolution.misreadings() {
        let span = misreading.span.as_ref();
        // A rejection shows its own cause.
        if span.is_none() || span != rejection {
            output::warn(locate(misreading, span, options));
        }
    }
    resolution.differences().iter().for_each(output::warn);
}

fn locate(message: impl Display, span: Option<&Span>, options: &Options) -> anyhow::Error {
    let located = span.and_then(|span| {
        // A setup may have put `./` before the path.
        let paths = [Some(span.path.as_str()), span.path.strip_prefix("./")];
        let mut files = options.config.iter();
        let file = files.find(|file| paths.contains(&Some(file.path())))?;
        Some(source(file).error(&message, Some(span.range.clone())))
    });
    located.map_or_else(|| anyhow!("{message}"), Into::into)
}

/// The text of `file`, to quote from.
pub fn source(file: &ConfigFile) -> Source {
    Source {
        name: input::name(Path::new(file.path())),
        text: String::from_utf8_lossy(file.bytes().unwrap_or_default()).into_owned(),
    }
}
