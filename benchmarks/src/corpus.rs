//! The machines that a benchmark runs on: a folder of DOT files, or generated ones.

use anyhow::{Context, Result, ensure};
use cargo_pac::formats::dot;
use pac_engine::model::{Form, Model};
use pac_tests::{generate, ssh};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Corpus {
    /// A folder of Mealy machines or prefix-closed acceptors [default: generated machines]
    #[arg(long, value_name = "DIR")]
    pub models: Option<PathBuf>,
    /// Only machines whose names contain this
    #[arg(long, default_value = "")]
    only: String,
}

impl Corpus {
    pub fn load(&self) -> Result<Vec<(String, Model)>> {
        let mut all = Vec::new();
        if let Some(folder) = &self.models {
            for entry in
                folder.read_dir().with_context(|| format!("could not read {}", folder.display()))?
            {
                let path = entry?.path();
                if path.extension().is_some_and(|extension| extension == "dot") {
                    let model = dot::read(&path)?;
                    ensure!(
                        model.machine.form() == Form::Steps,
                        "{} does not answer each step",
                        path.display()
                    );
                    all.push((
                        path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
                        model,
                    ));
                }
            }
            all.sort_by(|a, b| a.0.cmp(&b.0));
        } else {
            all.push(("ssh".to_owned(), ssh::truth()));
            for (n, k) in [(10, 5), (25, 10), (40, 20), (80, 6)] {
                all.push((format!("narrow-{n}x{k}"), generate::narrow(n, k, 1)));
                all.push((format!("dense-{n}x{k}"), generate::dense(n, k, n / 2, 1)));
            }
        }
        all.retain(|(name, _)| name.contains(&self.only));
        ensure!(!all.is_empty(), "there is no machine to run on");
        Ok(all)
    }
}

pub fn median<T: Copy + PartialOrd>(values: impl IntoIterator<Item = T>) -> T {
    let mut values: Vec<T> = values.into_iter().collect();
    values.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    values[values.len() / 2]
}
