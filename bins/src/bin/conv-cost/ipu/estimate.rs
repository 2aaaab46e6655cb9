//! Planning each pass.

use accelkit::Answer;
use accelkit::output::{self, Format};
use anyhow::{Result, anyhow};
use conv_cost::ipu::{Chip, Constraints, CostedPlan, Ipu, Search, Stop};
use conv_cost::{DataType, Error, ErrorKind, Layer, Pass};

use super::{json, text};
use crate::{args, explain};

/// What the searches for one pass found.
pub(super) struct Planned {
    pub(super) pass: Pass,
    pub(super) search: Search<CostedPlan>,
    pub(super) front: Option<Search<Vec<CostedPlan>>>,
}

pub(crate) fn estimate(args: &args::Estimate, chip: Chip, format: Format) -> Result<Answer> {
    let (layer, flags) = (args.layer.layer(DataType::Half)?, &args.ipu);
    let ipu = flags.ipu(chip)?;
    let mut passes = Vec::new();
    for (pass, constraints) in flags.passes()? {
        match Planned::new(&ipu, &layer, pass, &constraints, flags.front) {
            Ok(planned) => passes.push(planned),
            Err(error) => return refuse(error, chip, pass, format),
        }
    }
    let plans = Vec::from_iter(passes.iter().map(|planned| planned.search.best.clone()));
    let estimate = ipu.combine(&layer, flags.workload(), &plans)?;
    explain::warn_if_unvalidated(estimate.unvalidated);

    if let Some(folder) = &flags.write_estimates {
        output::create_folder(folder)?;
        for Planned { pass, search, .. } in &passes {
            let path = folder.join(format!("{pass}-plan-estimates.txt"));
            output::write_file(&path, search.best.estimates.to_string().as_bytes())?;
        }
    }
    match format {
        Format::Json => output::print_json(&json::report(chip, &estimate, &passes))?,
        Format::Text => output::print(text::report(chip, &estimate, &passes))?,
    }
    Ok(Answer::Yes)
}

/// That a layer does not fit is an answer. Any other failure is an error.
fn refuse(error: Error, chip: Chip, pass: Pass, format: Format) -> Result<Answer> {
    let ErrorKind::DoesNotFit {
        needed, allowed, ..
    } = *error.kind()
    else {
        return Err(match error.kind() {
            ErrorKind::OutOfBudget => anyhow!("{pass}: {error}; raise --budget"),
            _ => anyhow!("{pass}: {error}"),
        });
    };
    match format {
        Format::Text => output::print_lines([format_args!("{pass} {error} on each tile")])?,
        Format::Json => output::print_json(&serde_json::json!({
            "target": chip.name(),
            "fits": false,
            "pass": pass.name(),
            "needed_bytes": needed.0,
            "allowed_bytes": allowed.0,
        }))?,
    }
    Ok(Answer::No)
}

impl Planned {
    fn new(
        ipu: &Ipu,
        layer: &Layer,
        pass: Pass,
        constraints: &Constraints,
        with_front: bool,
    ) -> Result<Self, Error> {
        let search = ipu.plan(layer, pass, constraints)?;
        let front = with_front
            .then(|| ipu.front(layer, pass, constraints))
            .transpose()?;
        if search.stop != Stop::Complete
            || front
                .as_ref()
                .is_some_and(|front| front.stop != Stop::Complete)
        {
            output::warn(format_args!(
                "a search for {pass} ran out of --budget, so better plans may exist"
            ));
        }
        Ok(Self {
            pass,
            search,
            front,
        })
    }
}
