//! One self-contained page of trends.

mod plot;
mod trend;

use std::fmt::{self, Display};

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
        let filled = history
            .series
            .iter()
            .filter(|series| !series.values().is_empty());
        let mut trends = filled
            .map(|series| Trend::new(series, self.detector, self.baseline))
            .collect_vec();
        trends.sort_by(Trend::worst_first);
        fmt::from_fn(|f| {
            writeln!(
                f,
                "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">"
            )?;
            writeln!(
                f,
                r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#
            )?;
            writeln!(
                f,
                "<title>{}</title>\n<style>\n{}</style>",
                markup(&self.title),
                include_str!("page.css")
            )?;
            self.header(f, history, &trends)?;
            writeln!(f, "<main>")?;
            trends.iter().try_for_each(|trend| card(f, trend))?;
            writeln!(
                f,
                "</main>\n<script>\n{}</script>\n</html>",
                include_str!("page.js")
            )
        })
        .to_string()
    }

    fn header(
        &self,
        f: &mut fmt::Formatter<'_>,
        history: &History,
        trends: &[Trend<'_>],
    ) -> fmt::Result {
        let (series, commits) = (trends.len(), history.commits.len());
        writeln!(f, "<header>\n<h1>{}</h1>", markup(&self.title))?;
        writeln!(
            f,
            "<p>{series} series over {commits} commits. Those furthest from their best level come first. \
             The shaded band is what noise and the margin allow; a <b class=\"regression\">regression</b> is marked \
             with a solid line and an <b class=\"improvement\">improvement</b> with a dashed one.</p>"
        )?;
        writeln!(f, "</header>\n<nav>")?;
        writeln!(
            f,
            r#"<input type="search" placeholder="Filter by name or commit" aria-label="Filter">"#
        )?;
        for standing in Standing::ALL {
            let count = trends
                .iter()
                .filter(|trend| trend.standing == standing)
                .count();
            let (class, words) = standing.names();
            writeln!(
                f,
                r#"<label class="{class}"><input type="checkbox" value="{class}" checked> {count} {words}</label>"#
            )?;
        }
        writeln!(f, "<output></output>\n</nav>")
    }
}

fn card(f: &mut fmt::Formatter<'_>, trend: &Trend<'_>) -> fmt::Result {
    let (series, class) = (trend.series, trend.standing.names().0);
    let badge = match trend.standing {
        Standing::Worse => format!("{} from best", percent(trend.shift)),
        Standing::Better => format!("{} from first", percent(trend.shift)),
        Standing::Steady => "steady".to_owned(),
    };
    let metric = series.metric();
    let about = [
        Some(metric.to_string()).filter(|name| !name.is_empty()),
        Some(
            format!("latest {} {}", short(trend.latest), metric.unit())
                .trim_end()
                .to_owned(),
        ),
        metric
            .direction()
            .map(|direction| format!("{direction} is better")),
    ];
    writeln!(f, r#"<article data-standing="{class}">"#)?;
    writeln!(
        f,
        r#"<h2>{}</h2><b class="{class}">{badge}</b>"#,
        breakable(series.key())
    )?;
    writeln!(
        f,
        "<p>{}</p>",
        markup(about.iter().flatten().format(" · ").to_string())
    )?;
    f.write_str(&plot::draw(trend))?;
    let mut changes = trend.changes.iter().rev().map(change);
    writeln!(
        f,
        "<ul>{}</ul>",
        changes.by_ref().take(CHANGES_LISTED).format("")
    )?;
    if changes.len() > 0 {
        writeln!(
            f,
            "<details><summary>{} earlier</summary><ul>{}</ul></details>",
            changes.len(),
            changes.format("")
        )?;
    }
    writeln!(f, "</article>")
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
