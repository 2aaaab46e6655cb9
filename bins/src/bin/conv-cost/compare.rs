//! `compare`

use accelkit::input;
use accelkit::output::{self, Format};
use anyhow::{Context, Result, ensure};
use conv_cost::{Comparison, Profile, Rules};

use crate::args::Compare;
use crate::load::{self, MAX_TEXT_BYTES};

const MAX_PROFILE_BYTES: u64 = 1 << 30;

pub(crate) fn run(args: &Compare, format: Format) -> Result<()> {
    let comparison = load_comparison(args)?;
    comparison.warnings.iter().for_each(output::warn);
    let (text, variables) = (comparison.text(args.verbose), comparison.variables_text());
    match (format, args.print_vars) {
        (Format::Json, false) => output::print_json(&comparison),
        (Format::Json, true) => output::print_json(&comparison.with_variables()),
        (Format::Text, false) => output::print(text),
        (Format::Text, true) => output::print(format_args!("{text}{variables}")),
    }
}

fn load_comparison(args: &Compare) -> Result<Comparison> {
    let Compare { dir, pass, .. } = args;
    let estimates_name = format!("{pass}-plan-estimates.txt");
    ensure!(
        !dir.is_file(),
        "{}: expected a folder that holds profile.json and {estimates_name}, found a file",
        input::name(dir)
    );
    let from_file = match &args.rules {
        Some(path) => load::file(path, MAX_TEXT_BYTES, str::parse)?,
        None => Rules::default(),
    };
    let rules = args.rule.iter().chain(from_file.as_slice());
    let rules = rules.cloned().collect();
    let estimates = load::file(&dir.join(estimates_name), MAX_TEXT_BYTES, str::parse)?;
    let profile = dir.join("profile.json");
    let profile = load::file(&profile, MAX_PROFILE_BYTES, Profile::from_json)?;
    Comparison::new(&profile, &estimates, *pass, &rules, args.scope.into())
        .with_context(|| input::name(dir))
}
