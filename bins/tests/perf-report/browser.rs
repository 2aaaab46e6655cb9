//! The page of trends, as Chromium shows it.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::Folder;

/// Runs `STEPS` as a reader would, and leaves what they saw in place of the document.
const PROBE: &str = r#"<script>(async () => {
const shown = (selector = "article", root = document) => all(selector, root).filter((it) => it.checkVisibility());
const texts = (selector, root) => shown(selector, root).map((it) => it.textContent);
const type = (text) => {
  search.value = text;
  ["input", "change"].forEach((name) => search.dispatchEvent(new Event(name, { bubbles: true })));
};
const after = (act) => new Promise((done) => (addEventListener("hashchange", done, { once: true }), act()));
const seen = {};
try { STEPS } catch (error) { seen.error = String(error); }
document.documentElement.textContent = JSON.stringify(seen).replace(/[<>&]/g, (c) => "\\u00" + c.charCodeAt(0).toString(16));
})()</script>"#;

/// What `steps` see on the page at an address that ends in `hash`.
fn look(folder: &Folder, page: &str, hash: &str, steps: &str) -> Value {
    folder.write(
        "page.html",
        page.to_owned() + &PROBE.replace("STEPS", steps),
    );
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--dump-dom",
        "--virtual-time-budget=20000",
    ]);
    // Chromium does not start as root with its sandbox. The file's owner is this user.
    if folder.path("page.html").metadata().unwrap().uid() == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!(
        "--user-data-dir={}",
        folder.path("profile").display()
    ));
    let output = chromium
        .arg(format!(
            "file://{}{hash}",
            folder.path("page.html").display()
        ))
        .output()
        .expect("chromium on the PATH");
    let dom = String::from_utf8_lossy(&output.stdout);
    let seen = dom
        .split_once("<html lang=\"en\">")
        .and_then(|(_, rest)| rest.split_once("</html>"));
    serde_json::from_str(seen.unwrap_or_else(|| panic!("{output:?}")).0).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn the_worst_comes_first_and_names_stay_text() {
    let (folder, markup) = (
        Folder::new(),
        "</h2><img alt='x'><script>document.body.remove()</script>&amp;",
    );
    let mut text = "series,commit,value\n".to_owned();
    for (name, after) in [
        ("steady", 100),
        ("better", 50),
        ("worse", 110),
        (markup, 200),
    ] {
        text.extend(
            (0..10).map(|run| format!("{name},<i>{run},{}\n", if run < 5 { 100 } else { after })),
        );
    }
    folder.write("history.csv", text);
    let page = folder
        .run_args(&["html", "history.csv", "--title", "</title><img>"])
        .exited_with(0)
        .stdout;
    let steps = r#"
        const first = shown()[0];
        seen.names = texts("h2");
        seen.marks = [".band", ".change"].map((mark) => all(mark, first).length);
        seen.width = first.querySelector("polyline").getBoundingClientRect().width > 200;
        seen.foreign = all("img, [src], [href]:not([href^='#'])").length + performance.getEntriesByType("resource").length;
        type("WORSE");
        seen.filtered = shown().length;"#;
    let names = [markup, "worse", "better", "steady"];
    let expected =
        json!({"names": names, "marks": [2, 1], "width": true, "foreign": 0, "filtered": 1});
    assert_eq!(look(&folder, &page, "", steps), expected);
}

/// A name, how many commits it lasts, and each level with the commit at which it starts.
type Series<'a> = (&'a str, usize, &'a [(usize, u32)]);

/// A page of 30 commits.
fn page_of(folder: &Folder, series: &[Series]) -> String {
    let mut text = "series,commit,value,unit\n".to_owned();
    for run in 0..30 {
        for (name, _, levels) in series.iter().filter(|it| run < it.1) {
            let (_, value) = levels.iter().rfind(|level| level.0 <= run).unwrap();
            text += &format!("{name},c0ffee{run:02}aa,{value},cycles per inference of one batch\n");
        }
    }
    folder.write("history.csv", text);
    folder.run("html history.csv").exited_with(0).stdout
}

#[test]
#[ignore = "needs Chromium"]
fn the_address_follows_the_filter_both_ways() {
    let (folder, flat) = (Folder::new(), &[(0, 100)][..]);
    let page = page_of(
        &folder,
        &[("C++", 30, flat), ("C++ & C", 30, flat), ("Rust", 30, flat)],
    );
    let steps = r#"
        const note = (step) => (seen[step] = [location.hash, search.value, ...texts("h2")]);
        note("opened");
        type("rust");
        note("typed");
        boxes[2].click();
        note("unticked");
        await after(() => history.go(-2));
        note("back");
        await after(() => document.querySelector("article:not([hidden]) a").click());
        note("linked");
        type("++ &");
        note("encoded");"#;
    let expected = json!({
        "opened": ["#C++", "C++", "C++", "C++ & C"],
        "typed": ["#rust", "rust", "Rust"],
        "unticked": ["#rust&hide=steady", "rust"],
        "back": ["#C++", "C++", "C++", "C++ & C"],
        "linked": ["#&plot=C%2B%2B", "", "C++"],
        "encoded": ["#%2B%2B%20%26", "++ &", "C++ & C"],
    });
    assert_eq!(look(&folder, &page, "#C++", steps), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_commit_shows_what_moved_there_worst_first() {
    let folder = Folder::new();
    let buried = [(0, 100), (4, 150), (8, 90), (12, 80), (16, 70), (20, 60)];
    let page = page_of(
        &folder,
        &[
            ("slightly", 30, &[(0, 100), (4, 110), (9, 300)]),
            ("faster", 30, &[(0, 100), (4, 80), (9, 200)]),
            ("buried", 30, &buried),
            ("elsewhere", 30, &[(0, 100), (5, 900)]),
        ],
    );
    let steps = r#"
        document.body.style.height = "9000px";
        scrollTo(0, 5000);
        type("c0ffee04aa" + "b".repeat(30));
        Object.assign(seen, { names: texts("h2"), rows: texts("li b"), top: scrollY });"#;
    let rows = ["+50.0% worse", "+10.0% worse", "-20.0% better"];
    let expected = json!({"names": ["buried", "slightly", "faster"], "rows": rows, "top": 0});
    assert_eq!(look(&folder, &page, "", steps), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_point_is_read_by_tap_or_keyboard_on_a_narrow_screen() {
    let folder = Folder::new();
    let page = page_of(&folder, &[("net", 30, &[(0, 100), (29, 123_456)])]);
    let steps = r#"
        document.body.style.width = "390px";
        const [svg, out] = ["svg", "article output"].map((it) => document.querySelector(it));
        const touch = { clientX: svg.getBoundingClientRect().left, pointerType: "touch" };
        ["pointerdown", "pointerleave"].forEach((name) => svg.dispatchEvent(new PointerEvent(name, touch)));
        seen.tapped = out.textContent;
        svg.focus();
        seen.focused = document.activeElement === svg;
        ["End", "ArrowLeft", "ArrowRight"].forEach((key) => svg.dispatchEvent(new KeyboardEvent("keydown", { key })));
        seen.keyed = out.textContent;
        seen.cut = all("article, article > :not(svg)").filter((it) => it.scrollWidth > it.clientWidth).length;"#;
    let expected = json!({
        "tapped": "100 cycles per inference of one batch at c0ffee00aa (run 1 of 30)",
        "focused": true,
        "keyed": "123456 cycles per inference of one batch at c0ffee29aa (run 30 of 30)",
        "cut": 0,
    });
    assert_eq!(look(&folder, &page, "", steps), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_series_may_have_stopped_or_have_started_at_zero() {
    let folder = Folder::new();
    let page = page_of(
        &folder,
        &[
            ("old", 12, &[(0, 100), (6, 200)]),
            ("new", 30, &[(0, 0), (9, 5)]),
        ],
    );
    let steps = r#"
        seen.badges = texts("article b");
        seen.latest = texts("article p").map((it) => it.includes("latest"));
        seen.worse = boxes[0].parentElement.textContent.trim();"#;
    let badges = ["worse: up from best", "worse", "stopped", "+100.0% worse"];
    let expected =
        json!({"badges": badges, "latest": [true, false], "worse": "1 worse than their best"});
    assert_eq!(look(&folder, &page, "", steps), expected);
}

mod with_data {
    use crate::{Folder, data};

    #[test]
    #[ignore = "needs the data folder and Chromium"]
    fn the_poplibs_history_has_a_plot_for_each_series() {
        let (folder, history) = (Folder::new(), data("history/poplibs_history.csv.gz"));
        let run = folder.run_args(&[
            "html",
            &history,
            "--series",
            "target,config,benchmark",
            "--value",
            "cycles",
        ]);
        let steps = r#"
            seen.plots = all("svg polyline").filter((line) => line.points.length > 0).length;
            seen.names = cards.map((card) => card.name);
            type("cholesky");
            seen.filtered = shown().length;"#;
        let seen = super::look(&folder, &run.exited_with(0).stdout, "", steps);
        assert_eq!(seen["plots"], 775);
        let names = seen["names"].as_array().unwrap().iter();
        assert_eq!(
            seen["filtered"],
            names
                .filter(|name| name.as_str().unwrap().contains("cholesky"))
                .count()
        );
    }
}
