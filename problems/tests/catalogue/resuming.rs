//! A job that is stopped again and again must still get on, whatever its strategy and its threads.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use rowsweep::{Board, CellRule, Counter, ErrorKind, Query, Request, Rule, Settings};

fn output(problem: &str, job: &str, settings: &Settings) -> rowsweep::Result<String> {
    let mut printed = Vec::new();
    job.parse::<Request>()?.run(&rowsweep_problems::catalogue().get(problem)?, settings, &mut printed)?;
    Ok(String::from_utf8(printed).unwrap())
}

/// Stops a run once its sweeps have made this many reports.
fn stopping_after(reports: usize, made: &Arc<AtomicUsize>) -> Settings {
    let (stop, made) = (Arc::new(AtomicBool::new(false)), made.clone());
    Settings::new().stop_flag(stop.clone()).progress(move |progress| {
        if progress.stage != "building" && progress.fraction < Some(1.0) && made.fetch_add(1, Relaxed) >= reports {
            stop.store(true, Relaxed);
        }
    })
}

#[test]
fn stopped_jobs_go_on_from_where_they_were() {
    for (problem, job) in [
        ("knights", "count 8x900 --strategy cells"),
        ("knights", "count 8x300 --strategy cells --exact residues"),
        ("knights", "count 6x400 -k 700 --mod 1e9+7 --strategy rows"),
        ("kings", "count 4000x10 --strategy dense --mod 2^61-1"),
        ("knights", "count 13x13 --strategy ranked"),
        ("knights", "count 13x13 --strategy ranked --exact residues"),
        ("knights", "count 12x40 --strategy ranked --exact halves"),
        ("knights", "count 10x30 -k 80 --strategy cells --exact halves"),
        ("knights", "table 9x24 --strategy ranked --exact limbs"),
        ("knights", "sequence 9xN N=20..400"),
        ("knights", "max 9x2N N=10..200"),
        ("paths", "count 11x40 --strategy ranked --exact halves"),
        ("knights", "count 10x16 -k 40 --strategy ranked"),
        ("knights", "table 11x11 --strategy ranked --mod 1e9+7 --memory 12M"),
        ("dominoes", "max 14x300"),
        ("knights", "count 9x60 --strategy frontier"),
        ("kings", "table 14x16 --mod 1e9+7 --strategy frontier"),
        ("dominoes", "max 12x300 --strategy frontier"),
        ("paths", "count 11x20 --strategy frontier"),
        ("knights", "sequence 9xN N=20..900 --mod 1e9+7"),
        ("knights", "table 10x10 --shard 2/9 --strategy cells"),
        ("dominoes", "count 4x60x4 --strategy ranked"),
        ("hard-squares", "count 7x2000 --wrap moebius --strategy cells"),
        ("knight-tours", "count 5x40 --strategy frontier"),
    ] {
        let (folder, made) = (tempfile::tempdir().unwrap(), Arc::default());
        let whole = stopping_after(usize::MAX, &made).checkpoint(folder.path().join("whole"), std::time::Duration::MAX);
        let answer = output(problem, job, &whole).expect(job);
        let (reports, notes) = (made.load(Relaxed), Arc::new(Mutex::new(Vec::new())));
        assert!(reports > 8, "{job}: {reports}");
        let finish = (0..40).find_map(|round| {
            let notes = notes.clone();
            let settings = stopping_after(reports / 4, &Arc::default())
                .threads((1 + round % 3).try_into().unwrap())
                .checkpoint(folder.path(), std::time::Duration::MAX)
                .notes(move |note| notes.lock().unwrap().push(note.to_owned()));
            match output(problem, job, &settings) {
                Err(error) if error.kind() == ErrorKind::Interrupted => None,
                outcome => Some(outcome),
            }
        });
        assert_eq!(finish, Some(Ok(answer)), "{job}");
        let notes = notes.lock().unwrap();
        assert!(!notes.is_empty() && notes.iter().all(|note| note.starts_with("resuming")), "{job}: {notes:?}");
    }
}

#[test]
fn a_route_that_was_taken_for_lack_of_memory_is_left_when_there_is_more() {
    let job = "count 11x40 -k 12 --strategy ranked";
    for (memory, starts_again) in [(8 << 20, false), (1 << 30, true)] {
        let (folder, notes) = (tempfile::tempdir().unwrap(), Arc::new(Mutex::new(String::new())));
        let saving = |settings: Settings| settings.checkpoint(folder.path(), std::time::Duration::MAX);
        let stopped = output("knights", job, &saving(stopping_after(20, &Arc::default()).memory(8 << 20)));
        assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Interrupted);
        let told = notes.clone();
        let settings = if starts_again { Settings::new() } else { stopping_after(20, &Arc::default()) };
        let resumed = output(
            "knights",
            job,
            &saving(settings.memory(memory).notes(move |note| told.lock().unwrap().push_str(note))),
        );
        assert_eq!(
            resumed.ok(),
            starts_again.then(|| output("knights", "count 11x40 -k 12", &Settings::new()).unwrap())
        );
        assert_eq!(notes.lock().unwrap().contains("start again"), starts_again);
    }
}

#[test]
fn an_exact_count_keeps_to_its_saved_work() {
    let answer = output("hard-squares", "count 20x60 --exact residues", &Settings::new()).unwrap();
    // Each run has its options, whether it is stopped, a stage that only its route has, and what it must remark on.
    for runs in [
        [
            ("--exact residues", true, "bounding", ""),
            ("", true, "bounding", ""),
            ("--exact halves", false, "meeting", ""),
        ],
        [("", true, "sweeping", ""), ("--exact residues", true, "bounding", "by residues"), ("", false, "meeting", "")],
    ] {
        let folder = tempfile::tempdir().unwrap();
        for (options, is_stopped, stage, remark) in runs {
            let (told, stop) = (Arc::new(Mutex::new(String::new())), Arc::new(AtomicBool::new(false)));
            let (stages, notes) = (told.clone(), told.clone());
            let settings = Settings::new()
                .checkpoint(folder.path(), std::time::Duration::MAX)
                .stop_flag(stop.clone())
                .notes(move |note| notes.lock().unwrap().push_str(note))
                .progress(move |progress| {
                    stages.lock().unwrap().push_str(progress.stage);
                    stop.fetch_or(is_stopped && progress.stage != "building", Relaxed);
                });
            let outcome = output("hard-squares", &format!("count 20x60 --strategy ranked {options}"), &settings);
            assert_eq!(outcome.ok(), (!is_stopped).then(|| answer.clone()), "{options}");
            let told = told.lock().unwrap();
            assert!(told.contains(stage) && told.contains(remark), "{options}: {told:.300}");
        }
    }
}

#[test]
fn a_rule_needs_a_name() {
    let folder = tempfile::tempdir().unwrap();
    let settings = Settings::new().checkpoint(folder.path(), std::time::Duration::ZERO);
    let count = |rule: Rule| Counter::new(rule).with_settings(settings.clone()).count(&Board::new(2, 2), &Query::new());
    let free = |values| Rule::from(CellRule::new(values));
    assert!(count(free(2)).unwrap_err().to_string().contains("Rule::named"));
    assert_eq!(count(free(2).named("two")), Ok(16.into()));
    assert!(count(free(3).named("three")).unwrap_err().to_string().contains("another job"));
}
