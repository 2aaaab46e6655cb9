//! The serial log of an Ethos-U board, from Arm's ML evaluation kit or ExecuTorch's runner.

use itertools::Itertools;
use memchr::memmem;

use super::figures::{CPU_TOTAL, Figure, NPU_ACTIVE, NPU_IDLE, NPU_TOTAL};
use super::log::lines;
use super::{Imported, Reading, stem};
use crate::direction::Direction;
use crate::error::{Error, excerpt};
use crate::limits::{MAX_COLUMNS, MAX_FAULTS_IN_FILE, MAX_RESULTS, check_name, too_many_results};
use crate::metric::Metric;
use crate::row::Key;

const KIT_PROFILE: &str = "Profile for ";
const RUNNER_PROFILE: &str = "NPU Inferences";
const RUNNER_CYCLES: &str = "ethosu_pmu_cycle_cntr";
const RUNNER_COUNTER: &str = "ethosu_pmu_cntr";
const RUNNER_EVENTS: &str = "Ethos-U PMU Events";

fn has(text: &str, part: &str) -> bool {
    memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}

/// Whether `text` is from one of these programs, which may have stopped before it counted anything.
pub(super) fn is_one(text: &str) -> bool {
    has_counters(text) || has(text, "[executorch:arm_") || has(text, "INFO - Profile for ")
}

pub(super) fn has_counters(text: &str) -> bool {
    let is_kits = |(_, line): (_, std::borrow::Cow<'_, str>)| {
        let counter = message(&line).split_once(':');
        counter.is_some_and(|(label, value)| kit_metric(label, value).is_some())
    };
    has(text, RUNNER_CYCLES)
        || (["NPU TOTAL", "NPU ACTIVE", "Active NPU"]
            .iter()
            .any(|it| has(text, it))
            && lines(text).any(is_kits))
}

/// The counters of one inference.
#[derive(Default)]
struct Profile {
    line: usize,
    counters: Vec<(Metric, f64)>,
    /// ExecuTorch's counters, which a later line names.
    unnamed: Vec<f64>,
}

/// A result for each profile. The log names no model, so the file does.
pub(super) fn read(file: &str, text: &str) -> Result<Reading, Error> {
    let (mut profiles, mut faults) = (Vec::<Profile>::new(), Vec::new());
    for (number, line) in lines(text) {
        if let Err(error) = read_line(&line, number, &mut profiles) {
            faults.push(Err(error.on_line(number)));
        }
        if profiles.len() > MAX_RESULTS {
            return Err(too_many_results());
        } else if faults.len() == MAX_FAULTS_IN_FILE {
            break;
        }
    }
    let results = (1..).zip(profiles).map(|(count, profile)| {
        let line = profile.line;
        profile
            .result(stem(file), count)
            .map_err(|it| it.on_line(line))
    });
    Ok(results.chain(faults).collect())
}

/// `line` without the level, the source and whatever a terminal put before those.
fn message(line: &str) -> &str {
    let of_runner = || line.split_once("[executorch:")?.1.split_once(']');
    let of_terminal = || line.strip_prefix('[')?.split_once(']');
    let split = line
        .split_once("INFO - ")
        .or_else(of_runner)
        .or_else(of_terminal);
    split.map_or(line, |it| it.1).trim()
}

fn read_line(line: &str, number: usize, profiles: &mut Vec<Profile>) -> Result<(), Error> {
    let is_error = line.contains("ERROR - ") || line.contains("E [executorch:");
    if line.contains("F [executorch:") || (is_error && line.to_lowercase().contains("fail")) {
        return Err(Error::expected(
            "an inference that ran",
            excerpt(line.trim()),
        ));
    }
    let Some((label, value)) = message(line).split_once(':') else {
        return Ok(());
    };
    let (label, value) = (label.trim(), value.trim());
    let metric = match label {
        RUNNER_CYCLES => Some(NPU_TOTAL.metric()),
        "Inference runtime" => Some(CPU_TOTAL.metric()),
        _ => kit_metric(label, value),
    };
    // A log that was filtered has no headings, so a counter that comes again starts a profile too.
    let is_new = |metric| profiles.last().is_none_or(|it| it.get(metric).is_some());
    if label.starts_with(KIT_PROFILE)
        || label == RUNNER_PROFILE
        || metric.as_ref().is_some_and(is_new)
    {
        profiles.push(Profile {
            line: number,
            ..Profile::default()
        });
    }
    let Some(profile) = profiles.last_mut() else {
        return Ok(());
    };
    if profile.counters.len() + profile.unnamed.len() > MAX_COLUMNS {
        return Err(Error::expected(
            format_args!("at most {MAX_COLUMNS} counters"),
            "more",
        ));
    }
    if let Some(metric) = metric {
        check_name(label)?;
        profile.counters.push((metric, count(value)?));
    } else if label.starts_with(RUNNER_COUNTER) {
        profile.unnamed.push(count(value)?);
    } else if label == RUNNER_EVENTS {
        check_name(value)?;
        let events = value.trim_matches(['[', ']']).split(',');
        for (event, count) in events.zip(std::mem::take(&mut profile.unnamed)) {
            let metric = event_metric(event.trim());
            if profile.get(&metric).is_none() {
                profile.counters.push((metric, count));
            }
        }
    }
    Ok(())
}

/// The kit has put the unit both before the colon and after the number.
fn kit_metric(label: &str, value: &str) -> Option<Metric> {
    let is_unit = |word: &&str| ["cycles", "beats"].contains(word);
    let mut units = label.split_whitespace().chain(value.split_whitespace());
    units.find(is_unit)?;
    let words = label.split_whitespace().filter(|it| !is_unit(it));
    let figure = match words.map(str::to_uppercase).collect_tuple()? {
        (npu, event) if npu == "NPU" && event.contains('_') => return Some(event_metric(&event)),
        (first, second) => match (&*first, &*second) {
            ("NPU", "TOTAL") => NPU_TOTAL,
            ("NPU", "ACTIVE") | ("ACTIVE", "NPU") => NPU_ACTIVE,
            ("NPU", "IDLE") | ("IDLE", "NPU") => NPU_IDLE,
            ("CPU", "ACTIVE" | "TOTAL") => CPU_TOTAL,
            _ => return None,
        },
    };
    Some(figure.metric())
}

fn event_metric(event: &str) -> Metric {
    let name = event.trim_start_matches("ETHOSU_PMU_").to_lowercase();
    match &*name {
        "npu_active" => NPU_ACTIVE.metric(),
        "npu_idle" => NPU_IDLE.metric(),
        _ if name.contains("beat") => Metric::custom(&name, "beats", Some(Direction::Lower)),
        _ => Metric::custom(&name, "", Some(Direction::Lower)),
    }
}

/// The count for one inference: in `5`, in `10 (5.00 per inference)`, or in the kit's total, mean,
/// least and most, `10/ 5 / 4 / 6`.
fn count(text: &str) -> Result<f64, Error> {
    let each = text
        .split_once('(')
        .filter(|it| it.1.contains("per inference"));
    let mean = text.split('/').collect_tuple().map(|(_, mean, _, _)| mean);
    let figure = each.map(|it| it.1).or(mean).unwrap_or(text);
    let digits = figure.split_whitespace().next().unwrap_or_default();
    let count = digits
        .parse()
        .ok()
        .filter(|it: &f64| it.is_finite() && *it >= 0.0);
    count.ok_or_else(|| Error::expected("a count", excerpt(text)))
}

impl Profile {
    fn get(&self, metric: &Metric) -> Option<f64> {
        self.counters
            .iter()
            .find(|it| it.0 == *metric)
            .map(|it| it.1)
    }

    fn result(self, model: &str, count: usize) -> Result<Imported, Error> {
        let setting = if count > 1 {
            format!("profile {count}")
        } else {
            String::new()
        };
        let mut result = Imported::new(Key::with_batch(model, &setting, None)?, Some(self.line));
        let figures = [NPU_TOTAL, NPU_ACTIVE, NPU_IDLE]
            .each_ref()
            .map(Figure::metric);
        let [total, active, idle] = figures.each_ref().map(|it| self.get(it));
        let total = total.or(active.zip(idle).map(|(active, idle)| active + idle));
        // A log that ends within its last number has a total below its parts.
        let Some(total) = total.filter(|&it| it > 0.0 && it >= active.or(idle).unwrap_or(0.0))
        else {
            let found = "none or too few, as if the log were cut short or the NPU not used";
            return Err(Error::expected(
                "the NPU's total cycles in this profile",
                found,
            ));
        };
        let active = active.or(idle.map(|idle| total - idle));
        for (metric, value) in figures.iter().zip([Some(total), active, idle]) {
            value.inspect(|&value| result.push(metric.clone(), value));
        }
        for (metric, value) in self
            .counters
            .into_iter()
            .filter(|it| !figures.contains(&it.0))
        {
            result.push(metric, value);
        }
        Ok(result)
    }
}
