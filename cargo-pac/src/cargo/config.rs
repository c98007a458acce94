//! The targets, runners and profiles in cargo's configuration.
//!
//! cargo-config2 follows no `include`, and takes `debug_assertions` in a `cfg(..)` for false.

use super::read_toml;
use crate::interrupt::Interruptible;
use crate::source::Conditions;
use anyhow::{Context, Result, bail};
use cargo_config2::ResolveOptions;
use cargo_metadata::Artifact;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use toml::{Table, Value};

/// Ends a cycle of includes or of profiles, which cargo refuses only after we have followed it.
const MOST_LINKS: usize = 32;

/// The configuration that cargo reads in the current folder.
pub struct Config {
    /// Each file with its path. An earlier one overrules a later one.
    files: Vec<(PathBuf, Table)>,
    host: String,
    config: cargo_config2::Config,
}

/// The environment variable that names the runner of a target.
pub fn runner_variable(triple: &str) -> String {
    format!("CARGO_TARGET_{}_RUNNER", triple.to_uppercase().replace(['-', '.'], "_"))
}

/// Makes cargo or nextest start the tests of `triple` through these words.
pub fn impose_runner(cargo: &mut Command, triple: &str, words: &[OsString]) -> Result<()> {
    let texts = Vec::from_iter(words.iter().map(|word| word.to_string_lossy()));
    if has_spaces(words) {
        // Both split the variable at spaces. The variable is still better where it will do,
        // since `--config` can't replace a runner that is configured as a string.
        let value = serde_json::to_string(&texts)?;
        cargo.arg("--config").arg(format!("target.\"{triple}\".runner={value}"));
        cargo.env_remove(runner_variable(triple));
    } else {
        cargo.env(runner_variable(triple), texts.join(" "));
    }
    Ok(())
}

fn has_spaces(words: &[OsString]) -> bool {
    words.iter().any(|word| word.to_string_lossy().contains(char::is_whitespace))
}

fn list(value: &Value) -> Vec<&Value> {
    value.as_array().map_or(vec![value], |items| items.iter().collect())
}

fn words(value: &Value) -> Vec<&str> {
    match value {
        Value::String(words) => words.split_whitespace().collect(),
        words => list(words).into_iter().filter_map(Value::as_str).collect(),
    }
}

/// A package's name is the last part of its spec, but for a version.
pub(super) fn package_in(spec: &str) -> Option<&str> {
    spec.rsplit(['/', '#', '@', ':']).find(|part| !part.starts_with(|it: char| it.is_ascii_digit()))
}

impl Config {
    pub fn load() -> Result<Self> {
        // Cargo is asked for it only once, since that takes as long as a small test does.
        static HOST: OnceLock<String> = OnceLock::new();
        let mut options = ResolveOptions::default();
        if let Some(host) = HOST.get() {
            options = options.host_triple(host);
        }
        let folder = env::current_dir()?;
        let config = cargo_config2::Config::load_with_options(&folder, options)
            .context("could not read cargo's configuration")?;
        let host = config.host_triple()?.to_owned();
        HOST.get_or_init(|| host.clone());
        let mut this = Self { files: Vec::new(), host, config };
        for path in cargo_config2::Walk::new(&folder) {
            this.read(path, 0)?;
        }
        Ok(this)
    }

    /// Adds a file, and then those that it includes. Of those, the last that it names counts most.
    fn read(&mut self, path: PathBuf, depth: usize) -> Result<()> {
        let table: Table = read_toml(&path)?;
        let included = table.get("include").map(list).unwrap_or_default().into_iter().rev();
        let named = |it: &Value| Some(path.with_file_name(it.get("path").unwrap_or(it).as_str()?));
        let included: Vec<PathBuf> = included.filter_map(named).collect();
        self.files.push((path, table));
        let is_read = |path: &PathBuf| path.exists() && depth < MOST_LINKS;
        included.into_iter().filter(is_read).try_for_each(|path| self.read(path, depth + 1))
    }

    /// The files' contents. An earlier one overrules a later one.
    fn tables(&self) -> impl Iterator<Item = &Table> {
        self.files.iter().map(|(_, table)| table)
    }

    /// The specs of the packages that have settings of their own in `profile`, or in one that it
    /// inherits from. `manifest` is the workspace's.
    pub(super) fn overridden_packages(&self, profile: &str, manifest: &Table) -> Vec<String> {
        let settings = |profile: &str, key: &str| -> Vec<&Value> {
            let tables = self.tables().chain([manifest]);
            tables.filter_map(|it| it.get("profile")?.get(profile)?.get(key)).collect()
        };
        let parent = |&profile: &&str| match profile {
            "test" => Some("dev"),
            "bench" => Some("release"),
            _ => settings(profile, "inherits").first()?.as_str(),
        };
        let lineage = std::iter::successors(Some(profile), parent).take(MOST_LINKS);
        let overrides = lineage.flat_map(|profile| settings(profile, "package"));
        overrides.filter_map(Value::as_table).flat_map(Table::keys).cloned().collect()
    }

    /// The spec by which the `dev` profile names the package of `artifact`, or else a full one. Cargo
    /// refuses two specs for one package.
    pub fn spec_for(&self, artifact: &Artifact, manifest: &Table) -> String {
        let mut specs = self.overridden_packages("dev", manifest).into_iter();
        let own = specs.find(|spec| package_in(spec) == Some(super::name_and_version(artifact).0));
        own.unwrap_or_else(|| artifact.package_id.repr.clone())
    }

    /// The compiler's flags for `target`, from included files too. A `--cfg` among them can choose the runner.
    pub fn rustflags(&self, target: &str) -> Vec<String> {
        let included = || {
            let of_target =
                |it: &Table| it.get("target")?.get(triple(target))?.get("rustflags").cloned();
            let of_build = |it: &Table| it.get("build")?.get("rustflags").cloned();
            let flags =
                self.tables().find_map(of_target).or_else(|| self.tables().find_map(of_build))?;
            Some(words(&flags).into_iter().map(str::to_owned).collect())
        };
        let direct = self.config.rustflags(target).ok().flatten();
        direct.map(|it| it.flags).or_else(included).unwrap_or_default()
    }

    /// The `cfg` options that the compiler sets for `target`, with those of the rustflags. There are
    /// none if it can't be asked.
    pub fn conditions(&self, target: &str) -> Conditions {
        Conditions::default().with(self.ask_rustc("cfg", target).lines().map(str::to_owned))
    }

    /// The folder of the compiled standard library for `target`.
    pub fn standard_libraries(&self, target: &str) -> PathBuf {
        self.ask_rustc("target-libdir", target).into()
    }

    /// The answer is empty if the compiler can't be asked.
    fn ask_rustc(&self, what: &str, target: &str) -> String {
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.arg(format!("--print={what}")).args(self.rustflags(target));
        rustc.args((target != self.host).then(|| format!("--target={target}")));
        rustc.read_output().unwrap_or_default()
    }

    /// The user's own program in front of rustc, such as sccache.
    pub fn rustc_wrapper(&self) -> Option<PathBuf> {
        self.config.build.rustc_wrapper.clone()
    }

    /// What tests are built for, as cargo takes it: a triple, or the path of a specification.
    pub fn target(&self, flag: Option<&str>) -> Result<String> {
        let mut target = flag.map(str::to_owned).or(env::var("CARGO_BUILD_TARGET").ok());
        if target.is_none() {
            let configured = self.tables().find_map(|it| it.get("build")?.get("target"));
            target = match configured.map(list).unwrap_or_default()[..] {
                [] => None,
                [only] => only.as_str().map(str::to_owned),
                _ => bail!("`build.target` names several targets; choose one with --target"),
            };
        }
        Ok(target.filter(|it| it != "host-tuple").unwrap_or_else(|| self.host.clone()))
    }

    /// The target, and then the host if that is another: procedural macros are tested there.
    pub fn targets(&self, flag: Option<&str>) -> Result<Vec<String>> {
        let mut targets = vec![self.target(flag)?, self.host.clone()];
        targets.dedup();
        Ok(targets)
    }

    /// Tells nextest of the user's runners. It reads the configuration itself, but misses the same
    /// runners as cargo-config2.
    pub fn pass_on(&self, nextest: &mut Command, flag: Option<&str>) -> Result<()> {
        for target in self.targets(flag)? {
            let (words, is_seen) = (self.runner(&target)?, self.config.runner(&target)?.is_some());
            // With spaces it takes `--config`, which clashes with a string that nextest finds anyway.
            if !(words.is_empty() || is_seen && has_spaces(&words)) {
                impose_runner(nextest, triple(&target), &words)?;
            }
        }
        Ok(())
    }

    /// The user's runner, such as an emulator, with its arguments. It is empty if there is none.
    pub fn runner(&self, target: &str) -> Result<Vec<OsString>> {
        let triple = triple(target);
        if let Ok(words) = env::var(runner_variable(triple)) {
            return Ok(command(words.split_whitespace(), &env::current_dir()?));
        }
        let runners = self.files.iter().flat_map(|(path, table)| {
            let targets = table.get("target").and_then(Value::as_table).into_iter().flatten();
            targets.filter_map(move |(key, it)| Some((key, it.get("runner")?, path)))
        });
        let runners = Vec::from_iter(runners);
        let mut chosen = runners.iter().find(|(key, ..)| *key == triple);
        // The conditions cost a run of the compiler.
        if chosen.is_none() && !runners.is_empty() {
            let conditions = self.conditions(target);
            chosen = runners.iter().find(|(key, ..)| conditions.admit(key));
        }
        let Some((_, runner, path)) = chosen else { return Ok(Vec::new()) };
        let root = path.ancestors().nth(2).unwrap_or(path);
        Ok(command(words(runner).into_iter(), root))
    }
}

/// The target's name, also where it is given as the path of a specification.
pub fn triple(target: &str) -> &str {
    target.strip_suffix(".json").map_or(target, |it| it.rsplit(['/', '\\']).next().unwrap_or(it))
}

/// The words of a runner's command. A program with a separator in it is a path from `root`.
fn command<'w>(mut words: impl Iterator<Item = &'w str>, root: &Path) -> Vec<OsString> {
    let placed = |it: &str| match it.contains(std::path::is_separator) {
        true => root.join(it).into(),
        false => OsString::from(it),
    };
    words.next().map(placed).into_iter().chain(words.map(OsString::from)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cfg_among_the_rustflags_chooses_the_runner() {
        let runner = |rustflags: &str| {
            let text =
                format!("build.rustflags = '{rustflags}'\ntarget.'cfg(emulated)'.runner = 'qemu'");
            let bare = ResolveOptions::default().env::<_, &str, &str>([]).cargo_home(None);
            let config = cargo_config2::Config::load_with_options(env::temp_dir(), bare).unwrap();
            let host = config.host_triple().unwrap().to_owned();
            let files = vec![("config.toml".into(), text.parse().unwrap())];
            Config { files, host: host.clone(), config }.runner(&host).unwrap()
        };
        assert_eq!(runner("--cfg emulated"), ["qemu"]);
        assert!(runner("--cfg other").is_empty());
    }
}
