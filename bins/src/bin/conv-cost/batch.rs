//! `batch`

use accelkit::output::{self, Format};
use accelkit::{input, setup};
use anyhow::{Result, anyhow, ensure};
use layer_table::{Error, ErrorKind, Estimates, Hardware, Table};
use npu_config::Options;

use crate::args::Batch;

const MAX_TABLE_BYTES: u64 = 64 << 20;

pub(crate) fn run(args: &Batch, format: Format) -> Result<()> {
    let source = args.encoding.decoding().read(&args.file, MAX_TABLE_BYTES)?;
    let mut options = Options::default();
    options.config = setup::load_files(&args.config)?;
    setup::keep_inputs(args.output.as_deref(), None, &options)?;
    let locate = |error: Error| match error.kind() {
        ErrorKind::Setup(cause) => {
            let cause = setup::error(cause, &options);
            anyhow!("{}:{}: {cause}", source.name, error.line())
        }
        _ => anyhow!("{}:{}: {error}", source.name, error.line()),
    };
    let table = Table::parse(&source.text).map_err(locate)?;
    ensure!(
        args.config.is_empty() || table.hardware() == Hardware::EthosU,
        "--config does not apply to a table of IPU layers"
    );
    let estimates = table.estimate(&options.config).map_err(locate)?;
    warn(&estimates, &source.name);

    match (
        format,
        args.output.as_deref().filter(|path| !input::is_stdin(path)),
    ) {
        (_, Some(path)) => output::write_file(path, estimates.csv().as_bytes())?,
        (Format::Text, None) => output::print_raw(estimates.csv())?,
        (Format::Json, None) => {}
    }
    if format == Format::Json {
        output::print_json(&estimates)?;
    }
    Ok(())
}

fn warn(estimates: &Estimates<'_>, file: &str) {
    if !estimates.absent_columns.is_empty() {
        output::note(format_args!(
            "these columns are absent and take their defaults: {}",
            estimates.absent_columns.join(", ")
        ));
    }
    for warning in &estimates.warnings {
        output::warn(format_args!("{file}:{}: {warning}", warning.line));
    }
}
