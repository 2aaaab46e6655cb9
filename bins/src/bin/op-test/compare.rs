//! `op-test compare`.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use accelkit::Answer;
use accelkit::output::{self, Format};
use anyhow::{Context, Result, ensure};
use tensor_compare::{DType, Level, Method, Report, Settings, Tensor};

/// Files in different orders cannot be read side by side, so they are loaded, up to this size each.
const MAX_LOADED: u64 = 2 << 30;

/// Judge a tensor against its golden: shape and dtype first, then the values
#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 it passes; 1 it fails; 2 the files could not be compared.

Examples:
  op-test compare actual.npy golden.npy
  op-test compare actual.npy golden.npy --method close --rtol 1e-5 --format json
  op-test compare actual.npy golden.npy --dtype bfloat16 --method cross_check --third gpu.npy")]
pub(crate) struct Compare {
    /// The output under test, as numpy.save writes it
    actual: PathBuf,
    /// What it should be, in the same type or a wider one of its kind
    golden: PathBuf,
    /// For floats: mixed, close, stat_rel_err, cosine, binary, requant or cross_check. For 4- and
    /// 8-bit integers: binary or quant [default: mixed for floats, binary for integers]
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
    /// A third party's output, for cross_check
    #[arg(long, value_name = "FILE", required_if_eq("method", "cross_check"))]
    third: Option<PathBuf>,
    /// How strict cross_check is: L0, L1 or L2
    #[arg(long, default_value_t, requires = "third")]
    level: Level,
    /// How many of the worst elements to list
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u8).range(..=100))]
    worst: u8,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(crate) fn run(arguments: &Compare) -> Result<Answer> {
    let mut tensors = vec![open(&arguments.actual, arguments.dtype, None)?];
    tensors.push(open(
        &arguments.golden,
        arguments.golden_dtype,
        arguments.dtype,
    )?);
    if let Some(third) = &arguments.third {
        tensors.push(open(third, arguments.dtype, None)?);
    }
    let settings = arguments.settings(tensors[0].dtype());

    let order = tensors[0].is_column_major();
    let mut report = if tensors
        .iter()
        .all(|tensor| tensor.is_column_major() == order)
    {
        judge(&mut tensors, &settings)?
    } else {
        let fits = tensors.iter().all(|tensor| tensor.bytes() <= MAX_LOADED);
        ensure!(
            fits,
            "expected files over 2 GiB to be in one order, found C and Fortran order; save numpy.ascontiguousarray(x)"
        );
        let loaded = tensors.into_iter().map(Tensor::load);
        judge(&mut loaded.collect::<Result<Vec<_>, _>>()?, &settings)?
    };
    report.worst.truncate(arguments.worst.into());
    match arguments.format {
        Format::Text => output::print(format_args!("{report:.100}"))?,
        Format::Json => output::print_json(&report)?,
    }
    Ok(report.passed().into())
}

fn judge<R: Read + Seek>(tensors: &mut [Tensor<R>], settings: &Settings) -> Result<Report> {
    Ok(match tensors {
        [actual, golden] => tensor_compare::compare(actual, golden, settings)?,
        [actual, golden, third] => tensor_compare::cross_check(actual, golden, third, settings)?,
        _ => unreachable!("there are two files or three"),
    })
}

impl Compare {
    /// The settings for an output of `dtype`, with a warning for each flag that has no effect.
    fn settings(&self, dtype: DType) -> Settings {
        let mut settings = Settings::default();
        settings.method = self
            .third
            .as_ref()
            .map_or(self.method, |_| Some(Method::CrossCheck));
        (settings.rtol, settings.atol, settings.ptol) = (self.rtol, self.atol, self.ptol);
        (settings.level, settings.strict) = (self.level, self.strict);

        use Method::{Close, Cosine, Mixed, RelativeError, Requant};
        let used = settings.method_for(dtype);
        for (flag, is_idle) in [
            ("--method", self.method.is_some_and(|asked| asked != used)),
            (
                "--rtol",
                self.rtol.is_some() && !matches!(used, Close | Cosine),
            ),
            ("--atol", self.atol.is_some() && used != Close),
            (
                "--ptol",
                self.ptol.is_some() && !matches!(used, Close | Requant),
            ),
            (
                "--strict",
                self.strict && !matches!(used, Close | Mixed | RelativeError),
            ),
        ] {
            if is_idle {
                output::warn(format_args!(
                    "{flag} has no effect: this {dtype} is judged by {used}"
                ));
            }
        }
        settings
    }
}

/// A file of raw bytes has the type `given`, else that in its name, else `fallback`.
fn open(path: &Path, given: Option<DType>, fallback: Option<DType>) -> Result<Tensor<File>> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let named = DType::ALL
        .iter()
        .find(|dtype| stem.ends_with(&format!("_{dtype}")));
    let open = || {
        let mut file = File::open(path)?;
        let tensor = Tensor::from_npy(file.try_clone()?, given.or(named.copied()).or(fallback))?;
        if file.metadata()?.is_file() {
            let (expected, found) = (
                tensor.bytes(),
                file.metadata()?.len() - file.stream_position()?,
            );
            ensure!(
                found == expected,
                "expected {expected} bytes of elements, found {found}"
            );
        }
        Ok(tensor)
    };
    open().with_context(|| path.display().to_string())
}
