//! A run remembers the sequences that first reached each region of the code.

use pac_engine::coverage::Meter;
use pac_engine::data::SampleValues;
use pac_engine::exec::Executor;
use pac_engine::explore::{CoverageSearch, Effort};
use pac_engine::system::Wants;
use pac_runtime::{Action, Adequacy};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Action, Clone, Debug)]
struct Put(u32);

#[test]
fn they_stay_the_same_when_the_sample_values_change() {
    static COUNTERS: [AtomicU64; 1] = [AtomicU64::new(0)];
    let count = |_: &mut (), Put(item)| _ = COUNTERS[0].fetch_add(item.into(), Relaxed);
    let mut plan = Adequacy::steps(Put::all, || (), count).plan;
    plan.options.meter = Some(Arc::new(Meter::new(&COUNTERS, vec![vec![(0, 1)]])));
    let mut executor = Executor::new(plan.source, &plan.options, &plan.instruments).unwrap();
    let word = executor.word(&["Put(77777)"]).unwrap();
    executor.run(&[word], Wants::REPLIES).unwrap();
    executor.set_sample_values(SampleValues::default()).unwrap();
    assert_eq!(executor.take_first_reaches()[0].sequences, [["Put(77777)"]]);
}

#[test]
fn the_code_just_behind_them_is_searched_for() {
    static COUNTERS: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];
    let step = |is_open: &mut bool, Put(item)| {
        COUNTERS[1].fetch_add((*is_open).into(), Relaxed);
        *is_open = item == 1_234_567_891;
        COUNTERS[0].fetch_add((*is_open).into(), Relaxed);
    };
    let mut plan = Adequacy::steps(Put::all, || false, step).plan;
    plan.options.meter = Some(Arc::new(Meter::new(&COUNTERS, vec![vec![(0, 1)], vec![(1, 1)]])));
    let mut executor = Executor::new(plan.source, &plan.options, &plan.instruments).unwrap();
    let word = executor.word(&["Put(1234567891)"]).unwrap();
    executor.run(&[word], Wants::REPLIES).unwrap();
    let mut search = CoverageSearch::start(&mut executor, Effort::of(&plan.options), &[]).unwrap();
    search.recover_earlier(&mut executor).unwrap();
    let added = search.additions(&mut executor, 8, false).unwrap();
    assert_eq!(Vec::from_iter(added.iter().map(Vec::len)), [2]);
}
