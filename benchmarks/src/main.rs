//! Measures the figures in the docs. Run it with `cargo run --release -p pac-benchmarks -- NAME`.

mod exactness;
mod rare_class;

use clap::Parser;

#[derive(Parser)]
enum Benchmark {
    /// Does the rare-class bound hold for BCR, where the plain bound does not?
    RareClass(rare_class::Args),
    /// Is the SSH client learned exactly, and how fast? Run it without --release for a debug time
    Ssh(exactness::Seeds),
    /// Are long, narrow protocols learned exactly, and how do executions grow?
    Narrow(exactness::Seeds),
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::RareClass(args) => rare_class::run(&args),
        Benchmark::Ssh(seeds) => exactness::ssh(&seeds),
        Benchmark::Narrow(seeds) => exactness::narrow(&seeds),
    }
}
