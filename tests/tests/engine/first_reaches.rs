//! A run remembers the sequences that first reached each region of the code.

use pac_engine::coverage::Meter;
use pac_engine::data::SampleValues;
use pac_engine::exec::Executor;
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
