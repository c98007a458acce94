//! Shares jobs out among threads.

use crate::collections::CollectVec;
use crate::sync::lock;
use std::sync::Mutex;

/// As many as `cargo test` would run at once.
pub fn jobs() -> usize {
    let asked = std::env::var("RUST_TEST_THREADS").ok().and_then(|threads| threads.parse().ok());
    asked.or(std::thread::available_parallelism().ok()).map_or(1, std::num::NonZero::get)
}

/// Does the jobs on at most `threads` threads, and returns the results in the jobs' order.
pub fn map<J: Send, R: Send>(threads: usize, jobs: Vec<J>, work: impl Fn(J) -> R + Sync) -> Vec<R> {
    let mut results = jobs.iter().map(|_| None).collect_vec();
    let threads = threads.min(jobs.len());
    let queue = Mutex::new(jobs.into_iter().zip(&mut results));
    let next = || lock(&queue).next();
    on_threads(threads, &|| {
        while let Some((job, result)) = next() {
            *result = Some(work(job));
        }
    });
    results.into_iter().flatten().collect_vec()
}

/// The calling thread is one of the `threads`.
fn on_threads(threads: usize, work: &(dyn Fn() + Sync)) {
    std::thread::scope(|scope| {
        for _ in 1..threads {
            scope.spawn(work);
        }
        work();
    });
}
