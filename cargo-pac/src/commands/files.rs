//! The files that one command reads and writes, checked before it starts its work.

use super::output_kind::OutputKind;
use crate::terminal;
use anyhow::{Context, Result, bail, ensure};
use pac_engine::files::{is_own_stream, resolve, write_atomically};
use pac_runtime::__protocol::EXTENSIONS;
use same_file::Handle;
use std::io;
use std::path::{Path, PathBuf};

/// The files that a command will read and write, gathered so that none is written over another.
#[derive(Default)]
pub struct FileUses {
    inputs: Vec<NamedFile>,
    /// Inputs that are written only when they are missing, or accepted.
    stored: Vec<NamedFile>,
    outputs: Vec<(NamedFile, OutputKind)>,
}

/// A file, however it is spelt, and whether or not it exists.
struct NamedFile {
    spelt: PathBuf,
    resolved: PathBuf,
    /// Tells hard links. Only for a regular file, since opening a pipe may block.
    handle: Option<Handle>,
}

impl NamedFile {
    fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let handle = path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        Self { spelt: path.to_owned(), resolved: resolve(path), handle }
    }

    fn is(&self, other: &Self) -> bool {
        match (&self.handle, &other.handle) {
            (Some(ours), Some(theirs)) => ours == theirs,
            // Their file systems mostly ignore case.
            _ if cfg!(any(windows, target_os = "macos")) => {
                self.resolved.as_os_str().eq_ignore_ascii_case(&other.resolved)
            }
            _ => self.resolved == other.resolved,
        }
    }

    fn is_open_as(&self, stream: io::Result<Handle>) -> bool {
        self.handle.as_ref().is_some_and(|handle| stream.is_ok_and(|stream| *handle == stream))
    }

    /// By its name, since only cargo and the tests know all that they read.
    fn is_workspace_input(&self) -> bool {
        let name = self.resolved.file_name().unwrap_or_default().to_string_lossy();
        let extension = self.resolved.extension().unwrap_or_default();
        ["Cargo.toml", "Cargo.lock"].contains(&&*name)
            || EXTENSIONS.iter().chain(&["rs"]).any(|ours| extension == *ours)
            || name.starts_with("pac-results-") && extension == "json"
    }

    /// Tests and programs read files that no flag names, so only the content can tell.
    fn check_content(&self, kind: OutputKind) -> Result<()> {
        if is_own_stream(&self.spelt) || !self.resolved.is_file() {
            return Ok(());
        }
        let path = self.spelt.display();
        let may_replace = (kind.may_replace(&self.resolved))
            .with_context(|| format!("could not read {path}, to see if it may be replaced"))?;
        ensure!(
            may_replace,
            "{path} is not {}, so writing it would lose something; delete it, or choose another name",
            kind.name()
        );
        Ok(())
    }

    /// It leaves no file and no folder.
    fn try_writing(&self) -> io::Result<()> {
        if self.spelt.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        if is_own_stream(&self.spelt) || self.spelt.exists() && !self.spelt.is_file() {
            return Ok(());
        }
        let folder = self.resolved.ancestors().skip(1).find(|folder| folder.exists());
        folder.map_or(Ok(()), |folder| tempfile::tempfile_in(folder).map(drop))
    }
}

impl FileUses {
    pub fn reading(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(paths.into_iter().map(NamedFile::new));
        self
    }

    /// For the file that standard input may come from.
    pub fn reading_standard_input(mut self) -> Self {
        self.inputs.push(NamedFile { handle: Handle::stdin().ok(), ..NamedFile::new("-") });
        self
    }

    pub fn storing(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.stored.extend(paths.into_iter().map(NamedFile::new));
        self
    }

    pub fn writing(
        mut self,
        kind: OutputKind,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Self {
        self.outputs.extend(paths.into_iter().map(|path| (NamedFile::new(path), kind)));
        self
    }

    /// Refuses to write one file over another. An output that can't be written only gets a
    /// warning, since the verdict and the other outputs are still worth having.
    pub fn check(&self) -> Result<()> {
        let outputs = || self.outputs.iter().map(|(place, _)| place);
        let written: Vec<&NamedFile> = self.stored.iter().chain(outputs()).collect();
        for (position, place) in written.iter().enumerate() {
            let path = place.spelt.display();
            let mut others = self.inputs.iter().chain(written[..position].iter().copied());
            if let Some(other) = others.find(|other| other.is(place)) {
                let alias = (other.spelt.as_os_str() != place.spelt.as_os_str())
                    .then(|| format!(" (also as {})", other.spelt.display()));
                let alias = alias.unwrap_or_default();
                bail!("{path} is named twice{alias}, so writing it would lose something");
            }
            let is_printed_to =
                place.is_open_as(Handle::stdout()) || place.is_open_as(Handle::stderr());
            if is_printed_to && !is_own_stream(&place.spelt) {
                bail!(
                    "{path} is also where this command prints, so writing it would lose something"
                );
            }
        }
        if let Some(place) = outputs().find(|place| place.is_workspace_input()) {
            bail!(
                "{} is by its name a source, a manifest or a stored file, so writing it may lose something; choose another name",
                place.spelt.display()
            );
        }
        self.outputs.iter().try_for_each(|(place, kind)| place.check_content(*kind))?;
        let missing = self.stored.iter().filter(|place| !place.spelt.exists());
        for place in missing.chain(outputs()) {
            if let Err(error) = place.try_writing() {
                let (path, cause) = (place.spelt.display(), error.kind());
                terminal::warn(&format!("{path} can't be written: {cause}"));
            }
        }
        Ok(())
    }

    /// As [`Self::check`], and then empties the reports of an earlier run. If this run ends in an error, nobody will
    /// take those for its result.
    pub fn prepare(&self) -> Result<()> {
        self.check()?;
        let reports = self.outputs.iter().filter(|it| matches!(it.1, OutputKind::Report));
        for (file, _) in reports.filter(|it| it.0.handle.is_some() && !is_own_stream(&it.0.spelt)) {
            // If that fails, so does writing the new report, which is an error.
            _ = write_atomically(&file.spelt, "");
        }
        Ok(())
    }
}
