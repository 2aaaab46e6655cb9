//! Whole runs on something other than PyTorch: a runtime in this process, with three operators.

use std::fs;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;

use e2e_switches::{DumpItem, Leg};
use op_cases::{Case, Row, Slot, TensorSpec};
use op_runner::{
    Array, Binding, Counterexample, Deadline, Environment, Error, Event, Failure, Job, LegRun,
    Reference, Runner, Sample, Settings, Status, Summary, SystemUnderTest, Task, Worker, run,
};
use tempfile::TempDir;
use tensor_compare::DType;

/// Its `neg` is right, its `abs` negates only -1, and its `sign` never returns.
struct Toy(Environment);

#[derive(Default)]
struct ToyWorker {
    api: String,
    deadline: Option<Deadline>,
    input: Option<Sample>,
}

impl Toy {
    fn start(_: &Settings) -> Result<Self, Error> {
        Ok(Self(Environment::new("toy", "1.0")))
    }
}

impl SystemUnderTest for Toy {
    fn environment(&self) -> &Environment {
        &self.0
    }

    fn worker(&self, _: u16) -> Box<dyn Worker + '_> {
        Box::new(ToyWorker::default())
    }

    fn reproducer(&self, example: &Counterexample) -> Option<String> {
        Some(format!(
            "{}({})",
            example.source,
            example.samples[0].storages[0]
                .iter()
                .map(|&it| (it as i8).to_string())
                .collect::<Vec<_>>()
                .join(", ")
        ))
    }
}

impl ToyWorker {
    fn map(&self, operator: fn(i8) -> i8) -> Vec<Array> {
        let input = self.input.as_ref().unwrap();
        let shape = input.case.tensors().next().unwrap().shape.clone();
        let bytes = input.storages[0].iter().map(|&it| operator(it as i8) as u8);
        vec![Array::new(DType::Int8, shape, bytes.collect())]
    }
}

impl Worker for ToyWorker {
    fn bind(
        &mut self,
        api: &str,
        _: &Case,
        _: u32,
        deadline: Deadline,
    ) -> Result<Binding, Failure> {
        (self.api, self.deadline) = (api.to_owned(), Some(deadline));
        let mut binding = Binding::default();
        binding.source = api.to_owned();
        Ok(binding)
    }

    fn load(&mut self, inputs: &Sample) -> Result<(), Failure> {
        self.input = Some(inputs.clone());
        Ok(())
    }

    fn reference(&mut self) -> Result<Reference, Failure> {
        let mut reference = Reference::default();
        reference.outputs = match self.api.as_str() {
            "torch.neg" => self.map(|x| -x),
            "torch.abs" => self.map(i8::abs),
            _ => self.map(i8::signum),
        };
        Ok(reference)
    }

    fn run_leg(&mut self, _: Leg) -> Result<LegRun, Failure> {
        let mut run = LegRun::default();
        run.outputs = self.call_again()?;
        Ok(run)
    }

    fn call_again(&mut self) -> Result<Vec<Array>, Failure> {
        match self.api.as_str() {
            "torch.neg" => Ok(self.map(|x| 0 - x)),
            "torch.abs" => Ok(self.map(|x| if x == -1 { 1 } else { x })),
            _ => loop {
                self.deadline.as_ref().unwrap().check()?;
                std::thread::sleep(Duration::from_millis(5));
            },
        }
    }
}

/// A table with a row for each operator, and settings that run it in order.
fn suite(operators: &[&str]) -> (TempDir, Settings) {
    let folder = TempDir::new().unwrap();
    let row = |name| format!("{name}|torch.{name}|(40,)|'int8'\n");
    let rows = String::from_iter(operators.iter().map(row));
    let mut settings = Settings::default();
    settings.table = folder.path().join("t.csv");
    settings.dump_folder = folder.path().join("dump");
    (settings.seed, settings.workers) = (Some(7), Some(1));
    let header = "testcase_name|api_name|tensor_view_shapes|tensor_dtypes";
    fs::write(&settings.table, format!("{header}\n{rows}")).unwrap();
    (folder, settings)
}

fn test(settings: &Settings) -> Summary {
    run(settings, Toy::start, |_| {}).unwrap()
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().flatten();
    let mut names = Vec::from_iter(entries.map(|it| it.file_name().display().to_string()));
    names.sort();
    names
}

#[test]
fn one_call_gives_the_verdicts_the_files_and_the_progress() {
    let (folder, mut settings) = suite(&["neg", "abs"]);
    let [results, junit] = ["r.csv", "r.xml"].map(|name| folder.path().join(name));
    (settings.results, settings.junit) = (Some(results.clone()), Some(junit.clone()));
    settings.execution.legs.insert(Leg::Dynamic);
    let mut events = Vec::new();
    let note = |event: Event| match event {
        Event::Finished(outcome) => events.push(outcome.status.to_string()),
        other => events.push(format!("{other:?}")),
    };
    let summary = run(&settings, Toy::start, note).unwrap();

    assert_eq!(events, ["Started(2)", "PASS", "FAIL"]);
    assert!(!summary.passed());
    assert_eq!(summary.outcomes[0].legs[1].further_shapes, [[[43]], [[80]]]);
    let closing = "1 passed, 1 failed, 0 not compared (eager, dynamic on cpu, toy 1.0)";
    assert!(summary.to_string().contains(closing), "{summary}");
    assert_eq!(
        serde_json::to_value(&summary).unwrap()["toy_version"],
        "1.0"
    );
    assert!(
        fs::read_to_string(results)
            .unwrap()
            .contains("\nabs,torch.abs,FAIL,")
    );
    let junit = fs::read_to_string(junit).unwrap();
    assert_eq!(junit.matches("<testcase ").count(), 2);
    assert_eq!(
        junit.matches("<failure message=\"eager: MISMATCH").count(),
        1
    );
}

#[test]
fn a_callers_time_limit_fails_the_case_that_hangs() {
    let (_folder, mut settings) = suite(&["sign", "neg"]);
    settings.timeout = Duration::from_millis(20);
    let outcomes = test(&settings).outcomes;
    assert_eq!(
        outcomes[0].failures(),
        ["eager: TIMEOUT: no answer within 0.02 s"]
    );
    assert_eq!(outcomes[1].status, Status::Pass);
}

#[test]
fn a_run_that_is_stopped_is_an_error_that_keeps_its_outcomes() {
    let (_folder, settings) = suite(&["neg", "sign"]);
    let stopped = run(&settings, Toy::start, |event| {
        if let Event::Finished(_) = event {
            settings.stop.store(true, Ordering::Relaxed);
        }
    });
    let error = stopped.unwrap_err();
    assert_eq!(error.to_string(), "interrupted, after 1 of 2 cases");
    let Error::Incomplete { summary, .. } = error else {
        panic!("{error:?}");
    };
    assert_eq!((summary.count(Status::Pass), summary.passed()), (1, false));
}

#[test]
fn a_case_that_a_program_made_is_shrunk_to_the_wrong_element() {
    let (folder, mut settings) = suite(&[]);
    settings.task = Task::Shrink(folder.path().to_owned());
    let x = Slot::Tensor(TensorSpec::new(DType::Int8, vec![6, 9]));
    let row = Row::of_case("made", Case::new("torch.abs", vec![x]).unwrap());
    let (toy, jobs) = (Toy::start(&settings).unwrap(), [Job::new(row, 7)]);
    let runner = Runner::new(&settings, &toy, &jobs).unwrap();
    runner.run(|_, _| {}).unwrap();
    let script = fs::read_to_string(folder.path().join("made.py")).unwrap();
    assert_eq!(script, "torch.abs(-2)");
}

#[test]
fn a_dump_replaces_all_of_an_earlier_one_and_nothing_else() {
    let (_folder, mut settings) = suite(&["neg"]);
    let case = settings.dump_folder.join("neg");
    settings.dump = [DumpItem::Input, DumpItem::Output].into();
    test(&settings);
    assert_eq!(
        names_in(&case),
        ["input_0_int8.bin", "output_eager_0_int8.bin"]
    );

    fs::write(case.join("input_mine.bin"), "").unwrap();
    (settings.seed, settings.dump) = (Some(8), [DumpItem::Input].into());
    test(&settings);
    assert_eq!(names_in(&case), ["input_0_int8.bin", "input_mine.bin"]);
    assert_eq!(names_in(&settings.dump_folder), ["neg"]);
}

#[test]
fn saving_removes_what_a_killed_run_left_and_can_be_replayed() {
    let (folder, mut settings) = suite(&["neg"]);
    let store = folder.path().join("saved");
    fs::create_dir_all(store.join(".accelkit-tmp-killed/new")).unwrap();
    (settings.task, settings.replay_folders) = (Task::Save, vec![store.clone()]);
    settings.dump = [DumpItem::Input, DumpItem::Golden].into();
    test(&settings);
    settings.seed = Some(8);
    test(&settings);
    assert_eq!(names_in(&store), [".manifests", "neg"]);

    (settings.task, settings.dump) = (Task::Test, [].into());
    let replayed = &test(&settings).outcomes[0];
    assert_eq!(
        (replayed.status, replayed.golden_source),
        (Status::Pass, Some("manual_data"))
    );
}

#[test]
fn validating_spares_results_that_a_spreadsheet_saved_in_another_encoding() {
    let (folder, mut settings) = suite(&["neg"]);
    let results = folder.path().join("r.csv");
    (settings.task, settings.results) = (Task::Validate, Some(results.clone()));
    let text = "\u{feff}testcase_name,precision_status\nneg,FAIL\n".encode_utf16();
    let utf16 = Vec::from_iter(text.flat_map(u16::to_le_bytes));
    let gbk = b"testcase_name,precision_status\n\xbe\xed\xbb\xfd,FAIL\n".to_vec();
    for saved in [utf16, gbk] {
        fs::write(&results, &saved).unwrap();
        let refusal = run(&settings, Toy::start, |_| {}).unwrap_err().to_string();
        assert!(refusal.contains("would replace the results"), "{refusal}");
        assert_eq!(fs::read(&results).unwrap(), saved);
    }
}

#[test]
fn validating_replaces_its_own_report_and_spares_results_with_an_odd_row() {
    let (folder, mut settings) = suite(&["neg"]);
    let path = folder.path().join("r.csv");
    (settings.task, settings.results) = (Task::Validate, Some(path.clone()));
    test(&settings);
    test(&settings);

    let saved = "testcase_name,precision_status\nneg,FAIL,a note beyond the header\n";
    fs::write(&path, saved).unwrap();
    let refusal = run(&settings, Toy::start, |_| {}).unwrap_err().to_string();
    assert!(refusal.contains("would replace the results"), "{refusal}");
    assert_eq!(fs::read_to_string(&path).unwrap(), saved);
}
