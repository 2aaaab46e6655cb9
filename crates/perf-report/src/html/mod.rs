//! One self-contained page of trends.

mod plot;
mod trend;

use std::fmt::Display;

use itertools::Itertools;
use plain_text::markup;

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
    /// The HTML, which loads nothing else. Only the filter and the pointer's read-out need script.
    pub fn render(&self, history: &History) -> String {
        let filled = history.series.iter().filter(|it| !it.values().is_empty());
        let trends = filled.map(|series| Trend::new(series, self.detector, self.baseline));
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
        Standing::Worse => format!("{} from best", percent(trend.shift)),
        Standing::Better => format!("{} from first", percent(trend.shift)),
        Standing::Steady => "steady".to_owned(),
    };
    let latest = format!("latest {} {}", short(trend.latest), metric.unit());
    let about = [
        Some(metric.to_string()).filter(|name| !name.is_empty()),
        Some(latest.trim_end().to_owned()),
        metric.direction().map(|it| format!("{it} is better")),
    ];
    let about = markup(about.iter().flatten().join(" · "));
    let (name, plot) = (breakable(trend.series.key()), plot::draw(trend));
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
<h2>{name}</h2><b class="{class}">{badge}</b>
<p>{about}</p>
{plot}<ul>{listed}</ul>
{earlier}</article>
"#
    )
}

fn change(change: &Change) -> impl Display {
    let (status, share) = (change.status, percent(change.share()));
    let (commit, start) = (markup(&change.commit), markup(abbreviated(&change.commit)));
    let (before, after) = (short(change.before), short(change.after));
    format!(
        r#"<li><code title="{commit}">{start}</code><span>{before} → {after}</span><b class="{status}">{share}</b></li>"#
    )
}

/// A name that may wrap between its words.
fn breakable(name: impl Display) -> String {
    markup(name)
        .to_string()
        .replace('/', "/<wbr>")
        .replace('_', "_<wbr>")
}
