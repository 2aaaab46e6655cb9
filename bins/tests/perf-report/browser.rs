//! The page of trends, as Chromium shows it.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::Value;

use crate::Folder;

/// Uses the page as a reader would, and leaves what it saw in place of the document.
const PROBE: &str = r#"<script>
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const shown = () => all("article").filter((card) => card.checkVisibility());
const first = shown()[0];
const seen = {
  names: shown().map((card) => card.querySelector("h2").textContent),
  plots: all("svg polyline").filter((line) => line.points.length > 0).length,
  marks: [".band", ".change"].map((mark) => all(mark, first).length),
  width: first.querySelector("polyline").getBoundingClientRect().width,
  foreign: all("img, [src], [href]").length + performance.getEntriesByType("resource").length,
};
const plot = first.querySelector("svg");
plot.dispatchEvent(new PointerEvent("pointermove", { clientX: plot.getBoundingClientRect().left }));
seen.pointed = first.querySelector("p").textContent;
const box = document.querySelector("input[type=search]");
box.value = "FILTER";
box.dispatchEvent(new Event("input", { bubbles: true }));
seen.filtered = shown().length;
document.documentElement.textContent = JSON.stringify(seen).replace(/[<>&]/g, (c) => "\\u00" + c.charCodeAt(0).toString(16));
</script>"#;

fn look(folder: &Folder, page: &str, filter: &str) -> Value {
    folder.write(
        "page.html",
        page.to_owned() + &PROBE.replace("FILTER", filter),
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
        .arg(folder.path("page.html"))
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
    let seen = look(&folder, &page, "WORSE");
    assert_eq!(
        seen["names"],
        serde_json::json!([markup, "worse", "better", "steady"])
    );
    assert_eq!(seen["marks"], serde_json::json!([2, 1]));
    assert_eq!(seen["pointed"], "100 at <i>0 (run 1 of 10)");
    assert!(
        seen["foreign"] == 0 && seen["filtered"] == 1 && seen["width"].as_f64() > Some(200.0),
        "{seen}"
    );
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
        let seen = super::look(&folder, &run.exited_with(0).stdout, "cholesky");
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
