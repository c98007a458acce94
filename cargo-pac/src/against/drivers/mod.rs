//! Puts today's drivers on the old code, and none of the code that they test.

mod graft;
mod product;
mod prune;
#[cfg(test)]
mod tests;

pub use prune::{ErrorSite, STAND_IN};

use super::job::{Job, TestTarget};
use super::manifests::{OldWorkspace, is_taken_whole, product_targets};
use super::reader::{read_crate, read_file};
use super::syntax::Module;
use super::tree::Tree;
use crate::api::ATTRIBUTE;
use crate::cargo::label;
use crate::paths::{folder_of, own_files};
use anyhow::{Context, Result, bail};
use graft::ADVICE;
use product::CodeUnderTest;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The files of the tree that hold today's test code.
pub struct Drivers<'a> {
    tree: &'a Tree,
    /// The copied files that differ from what the revision had there.
    pub replaced: BTreeSet<PathBuf>,
    /// The files that are wholly today's.
    copied: BTreeSet<PathBuf>,
    /// The old files that have got today's test code.
    grafted: BTreeSet<PathBuf>,
}

impl<'a> Drivers<'a> {
    pub fn put(job: &Job, old: &OldWorkspace, tree: &'a Tree) -> Result<Self> {
        let product = CodeUnderTest::find(job, old, tree);
        let [replaced, copied, grafted] = Default::default();
        let mut drivers = Self { tree, replaced, copied, grafted };
        // Libraries come first, since they know their modules' places best.
        let (whole, inside): (Vec<_>, Vec<_>) =
            job.wanted.iter().partition(|it| is_taken_whole(&it.binary.artifact.target));
        for wanted in inside.into_iter().chain(whole) {
            drivers.put_target(wanted, old, &product).with_context(|| {
                format!("the drivers of {wanted} can't be put on the code of {}", job.revision)
            })?;
        }
        for package in job.packages() {
            // What the drivers read as they run.
            let data = package.manifest_path.with_file_name("tests");
            for file in own_files(data.as_std_path()) {
                drivers.copy(&file, &product)?;
            }
        }
        Ok(drivers)
    }

    fn put_target(
        &mut self,
        wanted: &TestTarget,
        old: &OldWorkspace,
        product: &CodeUnderTest,
    ) -> Result<()> {
        let target = &wanted.binary.artifact.target;
        let root = target.src_path.as_std_path();
        let pairs: Vec<_> = (wanted.sources.iter())
            .filter_map(|file| Some((file, self.tree.counterpart(file)?)))
            .collect();
        if is_taken_whole(target) {
            let test = self.tree.counterpart(root).unwrap_or_default();
            for (today, old) in &pairs {
                if !product.holds(old, &test) {
                    self.copy(today, product)?;
                } else if is_rust(old) && old.exists() && !self.grafted.contains(old) {
                    // A file that is included as an expression is no module.
                    if let (Ok(today), Ok(old)) = (read_crate(today), read_crate(old)) {
                        self.graft(&today, &old, product)?;
                    }
                }
            }
        } else {
            let mut targets =
                old.package(&wanted.package.name).into_iter().flat_map(product_targets);
            let former = (targets.find(|it| label(it) == label(target)))
                .context("there was no such target; select other tests with a filter, or --test")?;
            let former = read_crate(former.src_path.as_std_path())?;
            let today = read_crate(root)?;
            self.graft(&today, &former, product)?;
            // The tests of these are in, though perhaps in another file.
            let mut reached = BTreeSet::from([&today.file]);
            today.visit(false, &mut |module, _, in_test| {
                reached.extend((!in_test).then_some(&module.file));
            });
            return self
                .refuse_left_behind(pairs.iter().filter(|(today, _)| !reached.contains(*today)));
        }
        self.refuse_left_behind(pairs.iter())
    }

    /// Fails if one of today's drivers did not get into the tree. An old driver of the same name would
    /// be compared in its place.
    fn refuse_left_behind<'p>(
        &self,
        pairs: impl Iterator<Item = &'p (&'p PathBuf, PathBuf)>,
    ) -> Result<()> {
        for (today, old) in pairs.filter(|(_, old)| is_rust(old) && !self.grafted.contains(old)) {
            let text = fs::read_to_string(today).unwrap_or_default();
            if text.contains(ATTRIBUTE) && fs::read_to_string(old).ok() != Some(text) {
                bail!(
                    "{} holds a driver, but is not test code, and is new or comes in by a macro; {ADVICE}",
                    today.display()
                );
            }
        }
        Ok(())
    }

    fn graft(&mut self, today: &Module, old: &Module, product: &CodeUnderTest) -> Result<()> {
        for (file, text) in graft::graft(today, old)? {
            // A library and a binary may share a module, and a file outside is the same for both sides.
            if file.starts_with(&self.tree.files.root) && self.grafted.insert(file.clone()) {
                self.tree.files.write(&file, text)?;
            }
        }
        let mut files = today.files(true).into_iter().filter(|file| file.is_file());
        files.try_for_each(|file| self.copy(&file, product))
    }

    fn copy(&mut self, today: &Path, product: &CodeUnderTest) -> Result<()> {
        let Some(old) = self.tree.counterpart(today) else { return Ok(()) };
        let is_settled = product.files.contains(&old) || self.grafted.contains(&old);
        if !is_settled
            && self.copied.insert(old.clone())
            && fs::read(today).ok() != fs::read(&old).ok()
        {
            self.tree.files.import(today, &old)?;
            // Rustc refuses a module that has both.
            if let Some(rival) = other_module_file(&old)
                && rival.is_file()
                && !product.files.contains(&rival)
                && other_module_file(today).is_some_and(|it| !it.exists())
            {
                self.tree.files.remove(&rival)?;
            }
            self.replaced.insert(old);
        }
        Ok(())
    }

    /// Takes the blamed test code out of a file. Returns whether there was any.
    pub fn prune(&self, file: &Path, sites: &[ErrorSite]) -> Result<bool> {
        let is_all_test = self.copied.contains(file);
        let is_ours = file.starts_with(&self.tree.files.root);
        let Some(module) = is_ours.then(|| read_file(file).ok()).flatten() else {
            return Ok(false);
        };
        let text = prune::prune(&module, is_all_test, sites);
        self.tree.files.write(file, &text)?;
        Ok(text != *module.text)
    }
}

fn is_rust(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "rs")
}

/// `a/mod.rs` for `a.rs`, and the other way round.
fn other_module_file(file: &Path) -> Option<PathBuf> {
    is_rust(file).then(|| match file.ends_with("mod.rs") {
        true => folder_of(file).with_extension("rs"),
        false => file.with_extension("").join("mod.rs"),
    })
}
