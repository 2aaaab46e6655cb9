//! What a run reads and writes.

use std::path::PathBuf;

#[derive(clap::Args, Clone, Debug, PartialEq, Eq)]
pub(crate) struct FileOptions {
    /// The case table: .csv, .xlsx, .xlsm, or a .zip of CSV files (- is CSV on standard input)
    #[arg(short, long, value_name = "FILE")]
    input: String,

    /// The worksheet to read from a workbook [default: the first]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// Write the results to this CSV file, or - for standard output [default: TABLE_result.csv]
    #[arg(short, long, value_name = "FILE", conflicts_with = "append")]
    output: Option<String>,

    /// Add the results to this CSV file; one with other columns is moved aside, with a warning
    #[arg(short, long, value_name = "FILE")]
    append: Option<String>,

    /// Keep the start time, the time taken and the counts of cases up to date in this file
    #[arg(long, visible_alias = "po", value_name = "FILE")]
    progress_output: Option<String>,

    /// YAML settings, such as remote endpoints, that override ./ttk.conf.yaml and ~/.config/ttk/
    #[arg(long, value_name = "FILE")]
    config: Option<String>,
}

/// What a run reads and writes. Paths are as they were typed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Files {
    /// The case table.
    pub input: PathBuf,
    /// The worksheet, if not the first.
    pub sheet: Option<String>,
    /// The result file, if it is not to be named after the table.
    pub output: Option<PathBuf>,
    /// Whether results are added to `output`.
    pub append: bool,
    /// The file that reports progress.
    pub progress_output: Option<PathBuf>,
    /// The configuration file that overrides the usual ones.
    pub config: Option<PathBuf>,
}

impl FileOptions {
    pub(crate) fn resolve(&self) -> Files {
        let path = |text: &Option<String>| text.as_ref().map(PathBuf::from);
        Files {
            input: PathBuf::from(&self.input),
            sheet: self.sheet.clone(),
            output: path(&self.output).or(path(&self.append)),
            append: self.append.is_some(),
            progress_output: path(&self.progress_output),
            config: path(&self.config),
        }
    }
}
