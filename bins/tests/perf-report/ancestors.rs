//! Which earlier runs a check is held to, and the commands that amend them.

use std::process::Command;

use crate::{Folder, column};

impl Folder {
    fn git(&self, words: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.org"]);
        git.args(words.split(' ')).current_dir(self.path(""));
        let run = test_support::Run::from(git.output().unwrap());
        run.exited_with(0).stdout.trim().to_owned()
    }

    fn repository() -> Self {
        let folder = Self::new();
        folder.git("init -b main");
        folder
    }

    fn commit(&self, name: &str) -> String {
        self.git(&format!("commit --allow-empty -m {name}"));
        self.git("rev-parse HEAD")
    }

    /// Writes `r.csv` from words such as `net=1000`.
    fn measure(&self, models: &str) {
        let rows = models.split(' ').map(|it| it.replace('=', ",,1,") + "\n");
        self.write(
            "r.csv",
            "Model,Setting,Batch,cycles\n".to_owned() + &rows.collect::<String>(),
        );
    }

    fn record(&self, models: &str, options: &str) {
        self.measure(models);
        let line = format!("record r.csv --history db {options}");
        self.run(line.trim_end()).exited_with(0);
    }

    /// Records `count` commits, which git does not know.
    fn record_runs(&self, name: &str, count: usize, models: &str, options: &str) {
        (0..count).for_each(|run| self.record(models, &format!("--commit {name}{run} {options}")));
    }

    /// Makes and records `count` commits.
    fn push(&self, count: usize, models: &str) {
        for _ in 0..count {
            self.commit(&models.replace(' ', "_"));
            self.record(models, "");
        }
    }

    fn check(&self, models: &str, options: &str) -> i32 {
        self.measure(models);
        let line = format!("check r.csv --history db {options}");
        self.run(line.trim_end()).code
    }
}

#[test]
fn a_regression_is_red_until_it_is_fixed_or_accepted() {
    let folder = Folder::repository();
    folder.push(4, "net=1000 other=50");
    folder.git("branch old");
    folder.push(6, "net=1100 other=50");
    assert_eq!(folder.check("net=1100 other=50", ""), 1);
    folder.commit("next");
    let statuses = [1100, 1000, 900].map(|it| folder.check(&format!("net={it} other=50"), ""));
    assert_eq!(statuses, [1, 0, 0]);

    folder.run("accept --history db net typo").exited_with(2);
    assert_eq!(folder.check("net=1100 other=50", ""), 1);
    let accepted = folder.run("accept --history db net").exited_with(0).stdout;
    assert!(
        accepted.contains(&folder.git("rev-parse HEAD~6")),
        "{accepted}"
    );
    assert_eq!(folder.check("net=1100 other=50", ""), 0);
    assert_eq!(folder.check("net=1150 other=50", ""), 1);
    folder.git("checkout HEAD~6");
    assert_eq!(folder.check("net=1100 other=50", ""), 0);
    folder.git("checkout old");
    folder.commit("fork");
    assert_eq!(folder.check("net=1100 other=50", ""), 1);
}

#[test]
fn a_branch_is_held_to_its_own_ancestors() {
    let folder = Folder::repository();
    folder.push(4, "net=1000");
    folder.git("checkout -b quick");
    folder.push(4, "net=500");
    folder.git("checkout -b fork main");
    folder.commit("fork");
    folder.git("checkout main");
    folder.push(4, "net=800");
    folder.commit("next");
    assert_eq!(
        [800, 1000].map(|it| folder.check(&format!("net={it}"), "")),
        [0, 1]
    );
    folder.git("checkout fork");
    assert_eq!(
        [1000, 1100].map(|it| folder.check(&format!("net={it}"), "")),
        [0, 1]
    );
    folder.git("merge --no-edit main");
    assert_eq!(folder.check("net=1000", ""), 1);
}

#[test]
fn a_merged_branch_changes_neither_main_s_baseline_nor_what_it_accepted() {
    let folder = Folder::repository();
    folder.push(3, "net=100");
    folder.git("branch old");
    folder.push(1, "net=120");
    folder.run("accept --history db net").exited_with(0);
    folder.git("checkout old");
    folder.push(4, "net=100");
    folder.push(1, "net=150");
    folder.run("accept --history db net").exited_with(0);
    folder.git("checkout main");
    folder.git("merge --no-edit old");
    assert_eq!(
        [120, 150].map(|it| folder.check(&format!("net={it}"), "")),
        [0, 1]
    );
}

#[test]
fn accepting_ends_the_error_of_two_populations() {
    let folder = Folder::new();
    (0..10).for_each(|run| {
        folder.record(
            &format!("net={}", 1000 + run % 2 * 500 + run),
            &format!("--commit c{run}"),
        )
    });
    assert_eq!(folder.check("net=1505", ""), 2);
    folder.run("accept --history db net").exited_with(0);
    assert_eq!(
        [1505, 1700].map(|it| folder.check(&format!("net={it}"), "")),
        [0, 1]
    );
}

#[test]
fn commits_that_are_recorded_late_take_their_place_in_git_s_order() {
    let folder = Folder::repository();
    let old = ["a", "b", "c", "d"].map(|name| folder.commit(name));
    folder.push(4, "net=1000");
    for commit in &old {
        folder.record("net=800", &format!("--commit {}", &commit[..8]));
    }
    let found = folder.run("changes db --format json").json();
    assert_eq!(
        column(&found["series"][0]["changes"], "status"),
        ["regression"]
    );
    folder.run("accept --history db net").exited_with(0);
    folder.commit("next");
    assert_eq!(folder.check("net=1000", ""), 0);
}

#[test]
fn without_git_the_shards_days_give_the_order() {
    let folder = Folder::new();
    for (day, cycles) in [
        (11, 800),
        (12, 800),
        (13, 800),
        (1, 1000),
        (2, 1000),
        (3, 1000),
    ] {
        let shard = format!("perf_net_2026_03_{day:02}.csv");
        folder.write(
            &shard,
            format!("Model,Setting,Batch,cycles\nnet,,1,{cycles}"),
        );
        folder
            .run(&format!("record {shard} --history db"))
            .exited_with(0);
    }
    let found = folder.run("changes db --format json").json();
    assert_eq!(
        column(&found["series"][0]["changes"], "status"),
        ["improvement"]
    );
    assert_eq!(folder.check("net=1000", ""), 1);
    folder.write("perf_net_2026_03_04.csv", folder.read("r.csv"));
    folder
        .run("check perf_net_2026_03_04.csv --history db")
        .exited_with(0);
}

#[test]
fn a_shallow_clone_is_held_to_the_main_branch() {
    let folder = Folder::repository();
    folder.push(4, "net=1000");
    folder.record_runs("quick", 4, "net=500", "--branch quick");
    folder.commit("next");
    folder.write(".git/shallow", folder.git("rev-parse HEAD") + "\n");
    assert_eq!(
        [1000, 1100].map(|it| folder.check(&format!("net={it}"), "")),
        [0, 1]
    );
}

#[test]
fn each_machine_has_its_own_series_and_targets() {
    let folder = Folder::new();
    folder.record_runs("c", 4, "net=1000", "--machine fast");
    folder.record_runs("c", 4, "net=1500", "--machine slow");
    folder.run("propose --history db -o t.toml").exited_with(0);
    folder.measure("net=1500");
    for gate in ["--history db", "--targets t.toml"] {
        for (machine, code) in [
            (" --machine fast", 1),
            (" --machine slow", 0),
            (" --machine fsat", 2),
            ("", 2),
        ] {
            folder
                .run(&format!("check r.csv {gate}{machine}"))
                .exited_with(code);
        }
    }
    folder.run("accept --history db net").exited_with(2);
    let found = folder.run("changes db --format json").json();
    let names = [
        "net (batch 1) on fast: cycles",
        "net (batch 1) on slow: cycles",
    ];
    assert_eq!(column(&found["series"], "name"), names);
}

#[test]
fn a_model_is_missing_until_it_is_forgotten_or_renamed() {
    let folder = Folder::new();
    folder.record_runs("a", 3, "net=1000 gone=70 old=50", "");
    folder.record_runs("b", 2, "net=1000 new=50", "");
    let failing = || {
        folder
            .run("check r.csv --history db --format failing")
            .stdout
    };
    assert_eq!(failing(), "gone\nold\n");
    folder.run("forget --history db gone").exited_with(0);
    folder.run("rename --history db old net").exited_with(2);
    assert_eq!(failing(), "old\n");
    folder.run("rename --history db old new").exited_with(0);
    assert_eq!(folder.check("net=1000 new=50", ""), 0);
    assert_eq!(folder.check("net=1000 new=60", ""), 1);
    folder.record("net=1000 new=50 gone=70", "--commit back");
    assert_eq!(folder.check("net=1000 new=50", ""), 1);
}

#[test]
fn a_result_fails_only_if_its_second_run_does_too() {
    let folder = Folder::new();
    folder.record_runs("c", 3, "a=100 b=100 c=100", "");
    for (first, second, code) in [
        ("a=120 b=100 c=100", "a=100", 0),
        ("a=120 b=100 c=100", "a=100 b=120", 0),
        ("a=120 b=100 c=100", "a=120", 1),
        ("a=120 b=120 c=100", "a=100", 1),
        ("a=100 b=100", "c=100", 0),
        ("a=100 b=100", "c=120", 1),
        ("a=100 b=100", "a=100", 1),
        ("a=nan b=100 c=100", "a=100", 0),
        ("a=120 b=100 c=100", "a=nan", 1),
        ("a=120 b=100 c=100", "a=100 a=120", 1),
    ] {
        folder.measure(second);
        folder.write("again.csv", folder.read("r.csv"));
        assert_eq!(
            folder.check(first, "--again again.csv"),
            code,
            "{first}, {second}"
        );
    }
}

#[test]
fn a_proposed_name_with_a_star_is_no_pattern() {
    let folder = Folder::new();
    folder.record_runs("c", 3, "copy<char*>=100 copy<char>=100", "");
    folder.run("propose --history db -o t.toml").exited_with(0);
    folder.run("check r.csv --targets t.toml").exited_with(0);
    folder.measure("copy<char>=100");
    let run = folder.run("check r.csv --targets t.toml --format failing");
    assert_eq!(run.exited_with(1).stdout, "copy<char*>\n");
}

#[test]
fn a_repository_that_git_cannot_read_gives_no_verdict_and_names_no_run() {
    let folder = Folder::repository();
    folder.push(4, "net=1000");
    assert_eq!(folder.check("net=1000", ""), 0);
    folder.write(".git/HEAD", "damaged");
    for command in ["check", "record"] {
        let run = folder
            .run(&format!("{command} r.csv --history db"))
            .exited_with(2);
        assert!(
            run.stderr.contains("error: cannot read the repository"),
            "{run:?}"
        );
    }
}
