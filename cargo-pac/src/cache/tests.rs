use super::Cache;
use pac_engine::model::Model;
use pac_runtime::{Learner, Report, Verdict};
use pac_tests::mutants::mutants;
use pac_tests::{black_box, generate, learned, with_snapshot};
use std::fs;
use std::path::Path;

fn with_cache(test: pac_runtime::Adequacy, path: &Path) -> Result<Report, pac_runtime::Error> {
    Cache::open(&test.plan, path, "same")?.assess(&test.plan)
}

fn run(truth: &Model, cache: &Path) -> Report {
    with_cache(black_box(truth).learner(Learner::Active), cache).unwrap()
}

#[test]
fn a_run_resumes_from_a_file_that_was_cut_anywhere() {
    let (truth, folder) = (generate::dense(10, 5, 4, 1), tempfile::tempdir().unwrap());
    let path = folder.path().join("cache");
    let first = run(&truth, &path);
    let whole = fs::read(&path).unwrap();
    for length in [0, 5, 20, 40, whole.len() / 3, whole.len() / 2 + 1, whole.len()] {
        fs::write(&path, &whole[..length]).unwrap();
        let resumed = run(&truth, &path);
        assert_eq!(
            (&resumed.details.model, resumed.bcr_lower),
            (&first.details.model, first.bcr_lower)
        );
        assert!(length < whole.len() / 3 || resumed.executions < first.executions, "{resumed}");
        assert!(!run(&truth, &path).details.cache.unwrap().was_stale);
    }
}

#[test]
fn no_change_to_one_transition_hides_behind_the_cache() {
    let (truth, folder) = (generate::dense(10, 5, 4, 1), tempfile::tempdir().unwrap());
    let path = folder.path().join("cache");
    run(&truth, &path);
    let of_the_original = fs::read(&path).unwrap();
    for mutant in mutants(&truth, 16, 0) {
        fs::write(&path, &of_the_original).unwrap();
        let report = run(&mutant.model, &path);
        assert!(report.passed() && learned(&report, &mutant.model), "{report}");
        assert!(report.details.cache.unwrap().was_stale);
    }
}

#[test]
fn a_file_that_is_no_cache_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes");
    for text in ["my notes", "my notes\n", "pac cache 2\n"] {
        fs::write(&path, text).unwrap();
        assert!(with_cache(black_box(&generate::lock(2)), &path).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn a_snapshot_is_neither_made_from_nor_compared_with_stale_answers() {
    let (truth, folder) = (generate::dense(10, 5, 4, 1), tempfile::tempdir().unwrap());
    let [cache, pinned, new] = ["cache", "pinned", "new"].map(|name| folder.path().join(name));
    let run_with = |system: &Model, snapshot: &Path| {
        let test = with_snapshot(black_box(system).learner(Learner::Active), snapshot);
        with_cache(test, &cache).unwrap()
    };
    assert!(run_with(&truth, &pinned).passed());
    let of_the_original = fs::read(&cache).unwrap();
    for mutant in mutants(&truth, 4, 0) {
        fs::write(&cache, &of_the_original).unwrap();
        assert_eq!(run_with(&mutant.model, &pinned).verdict, Verdict::Changed);
        fs::write(&cache, &of_the_original).unwrap();
        assert!(run_with(&mutant.model, &new).passed());
        assert!(black_box(&mutant.model).snapshot(&new).run().unwrap().passed());
        fs::remove_file(&new).unwrap();
    }
}

#[test]
fn the_cache_hides_no_new_state_from_a_snapshot() {
    let folder = tempfile::tempdir().unwrap();
    let [cache, pinned] = ["cache", "pinned"].map(|name| folder.path().join(name));
    let run_with =
        |system: &Model| with_cache(with_snapshot(black_box(system), &pinned), &cache).unwrap();
    assert!(run_with(&generate::lock(2_500)).passed());
    assert_eq!(run_with(&generate::lock(20)).verdict, Verdict::Changed);
}
