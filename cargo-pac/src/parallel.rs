//! Shares jobs out among threads.

use std::sync::Mutex;

/// As many as `cargo test` would run at once.
pub fn jobs() -> usize {
    let asked = std::env::var("RUST_TEST_THREADS").ok().and_then(|threads| threads.parse().ok());
    asked.or(std::thread::available_parallelism().ok()).map_or(1, std::num::NonZero::get)
}

/// Does the jobs on at most `threads` threads, and returns the results in the jobs' order.
pub fn map<J: Send, R: Send>(threads: usize, jobs: Vec<J>, work: impl Fn(J) -> R + Sync) -> Vec<R> {
    let mut results: Vec<Option<R>> = jobs.iter().map(|_| None).collect();
    let threads = threads.min(jobs.len());
    let queue = Mutex::new(jobs.into_iter().zip(&mut results));
    let next = || queue.lock().ok()?.next();
    let drain = || {
        while let Some((job, result)) = next() {
            *result = Some(work(job));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..threads {
            scope.spawn(drain);
        }
        drain();
    });
    results.into_iter().flatten().collect()
}
