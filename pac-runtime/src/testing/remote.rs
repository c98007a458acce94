//! Starts this test in another process, and is that process.

use super::protocol::{self, Against};
use super::site::Site;
use crate::Error;
use crate::assess::{Plan, Revision};
use crate::remote::{REMOTE_VARIABLE, RemoteCommand};
use crate::system::{Answers, Local};
use std::env;
use std::sync::Arc;

/// `Some` if this process is only to answer sequences, and has done so.
pub(super) fn serve(site: &Site, plan: &Plan) -> Option<Result<(), String>> {
    env::var(REMOTE_VARIABLE).ok().filter(|test| *test == site.name)?;
    let (options, variation) = crate::remote::conditions(&plan.options).unwrap_or_default();
    let mut local =
        Local::in_world(Arc::clone(&plan.source), &options, variation.world(&options, false))
            .map_err(|error| error.to_string());
    let served = crate::remote::serve(|sequences| {
        local
            .as_mut()
            .map_err(|error| error.clone())?
            .transcribe(sequences)
            .map_err(|error| error.to_string())
    });
    Some(served.map_err(|error| error.to_string()))
}

pub(super) fn of_this_build(site: &Site) -> Option<RemoteCommand> {
    let program = site.gated.then(super::site::binary)?;
    Some(protocol::answering(&site.name, RemoteCommand { program, ..RemoteCommand::default() }))
}

pub(super) fn of_revision(
    site: &Site,
    Against { revision, remotes }: &Against,
) -> Result<Revision, Error> {
    let binary = super::site::binary();
    let remote = binary.file_name().and_then(|name| remotes.get(name.to_str()?)).cloned();
    let remote = remote.ok_or_else(|| {
        Error::Options(format!("{} was not built at {revision}", binary.display()))
    })?;
    Ok(Revision { name: revision.clone(), remote: protocol::answering(&site.name, remote) })
}
