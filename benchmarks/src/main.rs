//! Measures the figures in the docs. Run it with `cargo run --release -p pac-benchmarks -- NAME`.

mod exactness;

use clap::Parser;

#[derive(Parser)]
enum Benchmark {
    /// Is the SSH client learned exactly, and how fast? Run it without --release for a debug time
    Ssh(exactness::Seeds),
    /// Are long, narrow protocols learned exactly, and how do executions grow?
    Narrow(exactness::Seeds),
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Ssh(seeds) => exactness::ssh(&seeds),
        Benchmark::Narrow(seeds) => exactness::narrow(&seeds),
    }
}
