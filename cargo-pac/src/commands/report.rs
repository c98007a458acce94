//! `cargo pac report`: merge the results of shards, and gate once.

use super::files::FileUses;
use super::output_kind::OutputKind;
use crate::exit::Exit;
use crate::gate::{self, Thresholds};
use crate::reports::Output;
use crate::workspace::origin;
use anyhow::Result;
use std::path::PathBuf;

/// The flags of `cargo pac report`.
#[derive(clap::Args)]
pub struct Args {
    /// Folders that --results-dir wrote, or a folder of such folders
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,

    /// Refuse the results of any other run [default: the CI service's]
    #[arg(long, value_name = "ID", env = "PAC_RUN_ID")]
    run_id: Option<String>,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    thresholds: Thresholds,
}

pub fn run(args: &Args) -> Result<Exit> {
    FileUses::default()
        .reading(&args.folders)
        .writing(OutputKind::Report, args.output.files())
        .prepare()?;
    let expected = origin::expected(args.run_id.as_deref());
    let summary = gate::merge(&args.folders, &expected, &args.thresholds)?;
    args.output.publish(&summary)?;
    Ok(summary.exit())
}
