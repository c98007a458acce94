//! Splits the time of an adequacy test into the driver's and the engine's. Build it as `cargo pac`
//! builds tests:
//!
//! ```text
//! cargo run -p pac-real-crates --example overhead --config profile.dev.package.pac-engine.opt-level=2
//! ```

#[path = "../tests/drivers/http2.rs"]
mod http2;
#[path = "../tests/drivers/noise.rs"]
mod noise;
#[path = "../tests/drivers/oneshot.rs"]
mod oneshot;
#[path = "../tests/drivers/websocket.rs"]
mod websocket;

use pac_runtime::{Adequacy, Error, Run, driver, pac_adequate};
use std::sync::Mutex;
use std::time::{Duration, Instant};

static IN_DRIVER: Mutex<Duration> = Mutex::new(Duration::ZERO);

/// Books its lifetime to the driver, even when a panic unwinds through it.
struct Stopwatch(Instant);

impl Drop for Stopwatch {
    fn drop(&mut self) {
        *IN_DRIVER.lock().unwrap() += self.0.elapsed();
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> T {
    let _stopwatch = Stopwatch(Instant::now());
    work()
}

#[pac_adequate(expect_panic = oneshot::POLLED_TWICE)]
fn tokio_oneshot(run: &mut Run<oneshot::Call>) {
    let mut ends = timed(oneshot::Ends::default);
    while let Some(call) = run.next() {
        run.report(timed(|| oneshot::channel(&mut ends, call)));
    }
    timed(|| drop(ends));
}

#[pac_adequate(observe = variant)]
fn tungstenite(run: &mut Run<websocket::Event>) {
    let mut socket = timed(websocket::connect);
    while let Some(event) = run.next() {
        run.report(timed(|| websocket::client(&mut socket, event)));
    }
    timed(|| drop(socket));
}

#[pac_adequate]
fn h2(run: &mut Run<http2::Call>) {
    let runtime = timed(http2::paused);
    let mut exchange = timed(|| runtime.block_on(http2::open()));
    while let Some(call) = run.next() {
        run.report(timed(|| runtime.block_on(http2::stream(&mut exchange, call))));
    }
    timed(|| drop((exchange, runtime)));
}

#[pac_adequate]
fn snow(run: &mut Run<noise::Call>) {
    let mut peers = timed(noise::Peers::default);
    while let Some(call) = run.next() {
        run.report(timed(|| noise::session(&mut peers, call)));
    }
    timed(|| drop(peers));
}

fn print_row(name: &str, test: Adequacy) -> Result<(), Error> {
    let start = Instant::now();
    let report = test.run()?;
    let total = start.elapsed();
    let driver = std::mem::take(&mut *IN_DRIVER.lock().unwrap());
    println!(
        "| {name} | {} | {} | {} | {:.2} s | {:.2} s |",
        report.verdict,
        report.states,
        report.executions,
        driver.as_secs_f64(),
        (total - driver).as_secs_f64(),
    );
    Ok(())
}

fn main() -> Result<(), Error> {
    println!("| crate | verdict | states | executions | in the driver | in the engine |");
    println!("|---|---|---|---|---|---|");
    print_row("tokio oneshot", driver!(tokio_oneshot))?;
    print_row("tungstenite", driver!(tungstenite))?;
    print_row("h2", driver!(h2))?;
    print_row("snow", driver!(snow))
}
