//! Measures the figures in the docs. Run it with `cargo run --release -p pac-benchmarks -- NAME`.

mod accuracy;
mod active;
mod alarms;
mod approximate_calibration;
mod build;
mod calibration;
mod changes;
mod corpus;
mod cost;
mod counters;
mod coverage;
mod dense;
mod depth;
mod detection;
mod edits;
mod exactness;
mod first_attempts;
mod first_try;
mod laws;
mod panics;
mod peers;
mod protocol;
mod ranks;
mod rare_class;
mod rules;
mod runs;
mod scaling;
mod snapshots;
mod steps;
mod suites;
mod trap;
mod workspace;

use clap::Parser;

#[derive(Parser)]
enum Benchmark {
    /// How accurate is `cargo pac infer` on pairs of trace files, without and with --search?
    Accuracy(accuracy::Args),
    /// Does the rare-class bound hold for BCR, where the plain bound does not?
    RareClass(rare_class::Args),
    /// Is the SSH client learned exactly, and how fast?
    Ssh(exactness::Seeds),
    /// Are long, narrow protocols learned exactly, and how do executions grow?
    Narrow(exactness::Seeds),
    /// What share of mutants do the executions of an adequate run catch?
    Detection(detection::Args),
    /// How often is the lower bound above the truth?
    Calibration(calibration::Args),
    /// How often is either bound of the approximate claim wrong?
    ApproximateCalibration(approximate_calibration::Args),
    /// Do drivers of real types pass as a new user first writes them, and at what cost?
    FirstAttempts(first_attempts::Args),
    /// What do `init` and one short run find in published crates, with no line written?
    FirstTry(first_try::Args),
    /// What do the laws that `init` writes add to the time of a run?
    Laws(first_try::Cases),
    /// What do the first run of a generated driver, and a later one, cost?
    Runs(runs::Args),
    /// Which of a type's lines does a generated driver reach, beside the crate's own tests and a fuzzer?
    Coverage(coverage::Args),
    /// With data beside a protocol, does a pass still wait for every state of the protocol?
    Trap(trap::Args),
    /// Which of cargo-mutants' edits do a crate's adequacy tests catch, and which its own?
    Edits(edits::Args),
    /// Does the score of a crate's own tests rank them as those edits do, and do its suggestions pay?
    Existing(edits::existing::Args),
    /// Are counters on cycles of up to four steps found?
    Counters(exactness::Seeds),
    /// How deep are secrets and locks found?
    Depth(exactness::Seeds),
    /// Does a view lead to a long secret and a late lock, with a counter in it too?
    View(exactness::Seeds),
    /// Are mutants that break a rule found, and with the shortest witness?
    Rules(rules::Args),
    /// What does the active learner cost, beside the default and AALpy?
    Active(active::Args),
    /// Does a suite's score rank suites as their mutant catch does, and do suggestions pay?
    Suites(suites::Args),
    /// Do snapshots report mutants, and stay quiet on other seeds?
    Snapshots(snapshots::Args),
    /// Does a harmless change hide a bug that comes in the same commit?
    Hidden(changes::hidden::Args),
    /// How well does `cargo pac` tell the cargo-mutants edits that it catches, and what does --against add?
    Told(changes::told::Args),
    /// Do the snapshots of two branches that change different methods merge, and pass?
    Merges,
    /// Do snapshots of real types stay quiet when their values hold a hash map, an address, times, dates and uuids?
    Alarms(alarms::Args),
    #[command(hide = true)]
    Alarm(alarms::Once),
    /// Are planted panics found and shrunk, and does proptest find them?
    Panics(panics::Args),
    /// How many steps a second go through the line protocol?
    Protocol(protocol::Args),
    /// What does `cargo pac` add to the time of `cargo test` in a large workspace?
    Workspace(workspace::Args),
    /// How do the time, memory and BCR of `cargo pac infer` compare with those of FlexFringe?
    Peers(peers::Args),
    /// What do ten times the traces cost `cargo pac infer`?
    Scaling(scaling::Args),
    /// What do ten times the states cost `cargo pac assess`?
    Dense(dense::Args),
    /// What does the engine add to a step?
    Steps,
    /// How long does a cold build take beside proptest-state-machine's, and how long `init` and a first run?
    Build(build::Args),
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Accuracy(args) => accuracy::run(&args),
        Benchmark::RareClass(args) => rare_class::run(&args),
        Benchmark::Ssh(seeds) => exactness::ssh(&seeds),
        Benchmark::Detection(args) => detection::run(&args),
        Benchmark::Calibration(args) => calibration::run(&args),
        Benchmark::ApproximateCalibration(args) => approximate_calibration::run(&args),
        Benchmark::FirstAttempts(args) => first_attempts::run(&args),
        Benchmark::FirstTry(args) => first_try::run(&args),
        Benchmark::Laws(cases) => laws::run(&cases),
        Benchmark::Runs(args) => runs::run(&args),
        Benchmark::Coverage(args) => coverage::run(&args),
        Benchmark::Edits(args) => edits::run(&args),
        Benchmark::Existing(args) => edits::existing::run(&args),
        Benchmark::Trap(args) => trap::run(&args),
        Benchmark::Counters(seeds) => counters::run(&seeds),
        Benchmark::Depth(seeds) => depth::run(&seeds),
        Benchmark::View(seeds) => depth::with_view(&seeds),
        Benchmark::Rules(args) => rules::run(&args),
        Benchmark::Workspace(args) => workspace::run(&args),
        Benchmark::Protocol(args) => protocol::run(&args),
        Benchmark::Panics(args) => panics::run(&args),
        Benchmark::Peers(args) => peers::run(&args),
        Benchmark::Scaling(args) => scaling::run(&args),
        Benchmark::Dense(args) => dense::run(&args),
        Benchmark::Build(args) => build::run(&args),
        Benchmark::Steps => steps::run(),
        Benchmark::Snapshots(args) => snapshots::run(&args),
        Benchmark::Hidden(args) => changes::hidden::run(&args),
        Benchmark::Told(args) => changes::told::run(&args),
        Benchmark::Merges => changes::merges::run(),
        Benchmark::Alarms(args) => alarms::run(&args),
        Benchmark::Alarm(once) => alarms::once(&once),
        Benchmark::Suites(args) => suites::run(&args),
        Benchmark::Active(args) => active::run(&args),
        Benchmark::Narrow(seeds) => exactness::narrow(&seeds),
    }
}
