//! One self-contained page of trends.

mod plot;
mod trend;

use std::fmt::Display;

use itertools::Itertools;
use plain_text::markup;

use crate::gate::Status;
use crate::history::{Baseline, Change, Detector, History};
use crate::number::{percent, short};

use trend::{Standing, Trend, abbreviated};

/// How many of a series' changes are listed under its plot, from the latest back.
const CHANGES_LISTED: usize = 3;

/// A page with a plot of each series, its band and its changes, the worst regressions first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Page {
    /// Its heading.
    pub title: String,
    /// What finds the levels.
    pub detector: Detector,
    /// What gives each level its band.
    pub baseline: Baseline,
}

impl Default for Page {
    fn default() -> Self {
        Self {
            title: "Performance history".to_owned(),
            detector: Detector::default(),
            baseline: Baseline::default(),
        }
    }
}

impl Page {
    /// The HTML, which loads nothing else. Only the filter, links and read-outs need script.
    pub fn render(&self, history: &History) -> String {
        let filled = history.series.iter().filter(|it| !it.values().is_empty());
        let ages = history
            .commits
            .iter()
            .rev()
            .map(|it| &**it)
            .zip(0..)
            .collect();
        let trends = filled.map(|series| Trend::new(series, &ages, self.detector, self.baseline));
        let trends = trends.sorted_by(Trend::worst_first).collect_vec();
        let checkboxes = Standing::ALL.map(|standing| {
            let count = trends.iter().filter(|it| it.standing == standing).count();
            let (class, words) = standing.names();
            format!(
                r#"<label class="{class}"><input type="checkbox" value="{class}" checked> {count} {words}</label>"#
            )
        });
        format!(
            include_str!("page.html"),
            title = markup(&self.title),
            style = include_str!("page.css"),
            series = trends.len(),
            commits = history.commits.len(),
            checkboxes = checkboxes.join("\n"),
            cards = trends.iter().map(card).format(""),
            script = include_str!("page.js"),
        )
    }
}

fn card(trend: &Trend<'_>) -> String {
    let (metric, class) = (trend.series.metric(), trend.standing.names().0);
    let badge = match trend.standing {
        Standing::Worse => format!("worse: {} from best", size(trend.shift)),
        Standing::Better => format!("better: {} from first", size(trend.shift)),
        Standing::Steady | Standing::Stopped => trend.standing.names().1.to_owned(),
    };
    let amount = format!("{} {}", short(trend.latest), metric.unit());
    let latest = match (trend.standing, trend.series.commits().next_back()) {
        (Standing::Stopped, Some(at)) => format!("{} at {}", amount.trim_end(), abbreviated(at)),
        _ => format!("latest {amount}"),
    };
    let about = [
        Some(metric.to_string()).filter(|name| !name.is_empty()),
        Some(latest.trim_end().to_owned()),
        metric.direction().map(|it| format!("{it} is better")),
    ];
    let about = markup(about.iter().flatten().join(" · "));
    let (name, plot) = (breakable(trend.series.subject()), plot::draw(trend));
    let mut changes = trend.changes.iter().rev().map(change);
    let listed = changes.by_ref().take(CHANGES_LISTED).join("");
    let earlier = match (changes.len(), changes.join("")) {
        (0, _) => String::new(),
        (count, items) => {
            format!("<details><summary>{count} earlier</summary><ul>{items}</ul></details>\n")
        }
    };
    format!(
        r#"<article data-standing="{class}">
<h2><a>{name}</a></h2><b class="{class}">{badge}</b>
<p>{about}</p>
{plot}<output></output><ul>{listed}</ul>
{earlier}</article>
"#
    )
}

fn change(change: &Change) -> impl Display {
    let (status, share) = (
        change.status,
        Some(change.share()).filter(|it| it.is_finite()),
    );
    let share = share.map_or(String::new(), |it| format!("{} ", percent(it)));
    let (word, sign) = match status {
        Status::Regression => ("worse", 1.0),
        _ => ("better", -1.0),
    };
    let worsening = sign * change.share().abs().min(1e9);
    let (commit, start) = (markup(&change.commit), markup(abbreviated(&change.commit)));
    let (before, after) = (short(change.before), short(change.after));
    format!(
        r#"<li data-worsening="{worsening:.5}"><code title="{commit}">{start}</code><span>{before} → {after}</span><b class="{status}">{share}{word}</b></li>"#
    )
}

/// A rise from 0 is no share of anything.
fn size(share: f64) -> String {
    match (share.is_finite(), share > 0.0) {
        (true, _) => percent(share).to_string(),
        (false, true) => "up".to_owned(),
        (false, false) => "down".to_owned(),
    }
}

/// A name that may wrap between its words.
fn breakable(name: impl Display) -> String {
    markup(name)
        .to_string()
        .replace('/', "/<wbr>")
        .replace('_', "_<wbr>")
}
