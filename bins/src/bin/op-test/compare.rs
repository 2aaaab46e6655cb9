//! `op-test compare`.

use std::path::PathBuf;

use accelkit::Answer;
use accelkit::output::{self, Format};
use anyhow::Result;
use op_runner::open_npy;
use tensor_compare::{DType, Level, Method, Settings, compare_in_any_order};

/// Judge a tensor against its golden: shape and dtype first, then the values
#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 it passes; 1 it fails; 2 the files could not be compared.

Examples:
  op-test compare actual.npy golden.npy
  op-test compare actual.npy float64.npy --third cpu.npy
  op-test compare actual.npy golden.npy --method close --rtol 1e-5 --format json
  op-test compare raw.npy golden.npy --dtype bfloat16
  op-test compare actual.npy golden.npy --method cross_check --third gpu.npy")]
pub(crate) struct Compare {
    /// The output under test, as numpy.save writes it (- is standard input)
    actual: PathBuf,
    /// What it should be, in the same type or a wider one of its kind
    golden: PathBuf,
    /// For floats: scaled, mixed, close, stat_rel_err, cosine, binary, requant or cross_check. For
    /// 4- and 8-bit integers: binary or quant [default: scaled for floats, binary for integers]
    #[arg(long)]
    method: Option<Method>,
    /// The type in files that hold it as raw bytes, such as bfloat16 or float8_e4m3fn [default: the
    /// one that ends the file's name]
    #[arg(long)]
    dtype: Option<DType>,
    /// The golden's, if that differs
    #[arg(long, value_name = "DTYPE")]
    golden_dtype: Option<DType>,
    /// The relative tolerance of close, or how far cosine may fall short of 1
    #[arg(long, value_name = "X")]
    rtol: Option<f64>,
    /// The absolute tolerance of close
    #[arg(long, value_name = "X")]
    atol: Option<f64>,
    /// The share of elements that may miss under close and requant
    #[arg(long, value_name = "X")]
    ptol: Option<f64>,
    /// Use the tolerances of torch.testing.assert_close, and allow no mismatch
    #[arg(long)]
    strict: bool,
    /// A trusted output at the tested precision, whose error is the yardstick of scaled and cross_check
    #[arg(long, value_name = "FILE", required_if_eq("method", "cross_check"))]
    third: Option<PathBuf>,
    /// How strict cross_check is: L0, L1 or L2 [default: L1]
    #[arg(long, requires = "third")]
    level: Option<Level>,
    /// How many of the worst elements to list
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u8).range(..=100))]
    worst: u8,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(crate) fn run(arguments: &Compare) -> Result<Answer> {
    let actual = open_npy(&arguments.actual, arguments.dtype, None)?;
    let golden = open_npy(&arguments.golden, arguments.golden_dtype, arguments.dtype)?;
    let open = |path| open_npy(path, arguments.dtype, None);
    let third = arguments.third.as_deref().map(open).transpose()?;
    let settings = arguments.settings(actual.dtype());
    let mut report = compare_in_any_order(actual, golden, third, &settings)?;
    report.worst.truncate(arguments.worst.into());
    match arguments.format {
        Format::Text => output::print(format_args!("{report:.100}"))?,
        Format::Json => output::print_json(&report)?,
    }
    Ok(report.passed().into())
}

impl Compare {
    /// The settings for an output of `dtype`, with a warning for each flag that has no effect.
    fn settings(&self, dtype: DType) -> Settings {
        let mut settings = Settings::default();
        settings.method = match (&self.third, self.method, self.level) {
            (None, asked, _) => asked,
            (_, None | Some(Method::Scaled), None) => Some(Method::Scaled),
            _ => Some(Method::CrossCheck),
        };
        (settings.rtol, settings.atol, settings.ptol) = (self.rtol, self.atol, self.ptol);
        (settings.level, settings.strict) = (self.level.unwrap_or_default(), self.strict);

        let used = settings.method_for(dtype);
        if let Some(asked) = self.method.filter(|_| self.method != settings.method) {
            output::warn(format_args!(
                "--method has no effect: --third replaces {asked} with cross_check"
            ));
        }
        for name in settings.idle_for(dtype) {
            output::warn(format_args!(
                "--{name} has no effect: this {dtype} is judged by {used}"
            ));
        }
        settings
    }
}
