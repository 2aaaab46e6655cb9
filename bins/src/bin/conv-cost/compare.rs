//! `compare`

use accelkit::output::{self, Format};
use anyhow::{Context, Result, ensure};
use conv_cost::{Attribution, Comparison, Profile, Rules};
use serde::Serialize;

use crate::args::Compare;
use crate::load::{self, MAX_TEXT_BYTES};

const MAX_PROFILE_BYTES: u64 = 1 << 30;

pub(crate) fn run(args: &Compare, format: Format) -> Result<()> {
    #[derive(Serialize)]
    struct Json<'a> {
        #[serde(flatten)]
        comparison: &'a Comparison,
        #[serde(skip_serializing_if = "Option::is_none")]
        programs: Option<&'a [Attribution]>,
    }

    let comparison = &load_comparison(args)?;
    comparison.warnings.iter().for_each(output::warn);
    match format {
        Format::Json => output::print_json(&Json {
            comparison,
            programs: args.print_vars.then_some(&comparison.programs),
        }),
        Format::Text => {
            output::print(comparison.text(args.verbose))?;
            if args.print_vars {
                output::print(comparison.variables_text())?;
            }
            Ok(())
        }
    }
}

fn load_comparison(args: &Compare) -> Result<Comparison> {
    let Compare { dir, pass, .. } = args;
    let estimates_name = format!("{pass}-plan-estimates.txt");
    ensure!(
        !dir.is_file(),
        "{}: expected a folder that holds profile.json and {estimates_name}, found a file",
        dir.display()
    );
    let from_file = match &args.rules {
        Some(path) => load::file(path, MAX_TEXT_BYTES, str::parse)?,
        None => Rules::default(),
    };
    let rules = args
        .rule
        .iter()
        .chain(from_file.as_slice())
        .cloned()
        .collect();
    let estimates = load::file(&dir.join(estimates_name), MAX_TEXT_BYTES, str::parse)?;
    let profile = load::file(
        &dir.join("profile.json"),
        MAX_PROFILE_BYTES,
        Profile::from_json,
    )?;
    Comparison::new(&profile, &estimates, *pass, &rules, args.scope.into())
        .with_context(|| dir.display().to_string())
}
