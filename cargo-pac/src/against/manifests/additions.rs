//! Gives an old manifest what today's drivers need and it lacks. What it has stays as it is.

use super::lockfile::Lockfile;
use super::manifest::{Dependency, Manifest, strings};
use super::relocation::Relocation;
use anyhow::Result;
use toml::Value;

const BUILT_IN_PROFILES: [&str; 4] = ["dev", "test", "release", "bench"];

/// An old manifest with today's dev-dependencies.
pub struct ExtendedManifest {
    /// With the features that today's tests ask of the dependencies that it had.
    pub full: Manifest,
    /// Without them, since an old version may have no such feature.
    pub modest: Manifest,
    /// The packages that it did not depend on.
    pub added: Vec<String>,
}

/// Today's dev-dependencies, and `pac-runtime` wherever it is, spelt out.
pub fn for_tests(today: &Manifest, workspace: &Manifest) -> Vec<Dependency> {
    let all = today.dependencies().into_iter().map(|it| today.spelt_out(it, workspace));
    all.filter(|it| it.is_dev() || it.is_normal() && it.is_of_runtime()).collect()
}

pub fn dev_dependencies(
    old: Manifest,
    wanted: Vec<Dependency>,
    lock: Option<&Lockfile>,
    relocation: &mut Relocation,
) -> Result<ExtendedManifest> {
    let mut extended = ExtendedManifest { full: old.clone(), modest: old, added: Vec::new() };
    for mut today in wanted {
        if today.is_normal() {
            today.section = vec!["dev-dependencies".to_owned()];
        }
        let had = (extended.full.dependencies().into_iter())
            .filter(|old| old.name == today.name && (old.is_dev() || old.is_normal()))
            .max_by_key(|old| old.section == today.section);
        let mut dependency = match had {
            Some(old) => Dependency { section: today.section.clone(), ..old },
            None => {
                extended.added.push(today.package().to_owned());
                at_old_version(relocation.adopt(today.clone())?, lock)
            }
        };
        dependency.keys.remove("optional");
        let modest = dependency.clone();
        dependency.add_features_of(&today);
        extended.modest.declare(if today.is_of_runtime() { dependency.clone() } else { modest });
        extended.full.declare(dependency);
    }
    Ok(extended)
}

/// Pins a new dependency to its version in the old lock file. The old code may have used it by way
/// of another package, and cargo would raise it for both.
fn at_old_version(mut dependency: Dependency, lock: Option<&Lockfile>) -> Dependency {
    let required = dependency.keys.get("version").and_then(Value::as_str);
    let locked = required.and_then(|required| lock?.compatible(dependency.package(), required));
    if let Some(locked) = locked.filter(|_| !dependency.is_of_runtime()) {
        dependency.keys.insert("version".to_owned(), format!("={locked}").into());
    }
    dependency
}

/// Adds the features that are new. The old code does not read them, but the flags and the drivers
/// may name them.
pub fn features(old: &mut Manifest, today: &Manifest) {
    let (had, has) = (old.entries(&["features"]), today.entries(&["features"]));
    // An optional dependency is a feature too.
    let optional: Vec<String> = (old.dependencies().into_iter())
        .filter_map(|it| it.keys.contains_key("optional").then_some(it.name))
        .collect();
    let is_new = |name: &str| {
        has.contains_key(name) && !had.contains_key(name) && !optional.iter().any(|it| it == name)
    };
    let implied = |name: &str| -> Vec<&str> {
        strings(has.get(name)).filter(|it| had.contains_key(*it) || is_new(it)).collect()
    };
    for name in has.keys() {
        let list = if is_new(name) && name != "default" {
            implied(name)
        } else if is_new(name) || had.contains_key(name) {
            // No old feature may come to turn another on.
            let inert = strings(has.get(name)).filter(|it| is_new(it) && implied(it).is_empty());
            strings(had.get(name)).chain(inert).collect()
        } else {
            continue;
        };
        old.set(&["features"], name, list);
    }
}

/// Adds the profiles that `--profile` may name, and the patches of the packages that were `added`.
pub fn workspace_settings(
    old: &mut Manifest,
    today: &Manifest,
    added: &[String],
    relocation: &mut Relocation,
) -> Result<()> {
    for (name, profile) in today.entries(&["profile"]) {
        if !BUILT_IN_PROFILES.contains(&name.as_str()) && old.get(&["profile", &name]).is_none() {
            old.set(&["profile"], &name, profile);
        }
    }
    for patch in old.dependencies().iter().filter(|it| it.is_patch() && it.is_of_runtime()) {
        old.withdraw(patch);
    }
    for patch in today.dependencies().into_iter().filter(Dependency::is_patch) {
        let is_added = added.iter().any(|name| name == patch.package())
            && !old.entries(&patch.section).contains_key(&patch.name);
        if is_added || patch.is_of_runtime() {
            old.declare(relocation.adopt(today.spelt_out(patch, today))?);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dependency_gets_the_default_features_that_today_has() {
        let declared = |keys: &str| {
            let table = format!("dev-dependencies.a = {{ version = '1'{keys} }}").parse().unwrap();
            Manifest { path: "".into(), table }.dependencies().remove(0)
        };
        for (today, has_defaults) in [("", true), (", default-features = false", false)] {
            let mut old = declared(", default-features = false");
            old.add_features_of(&declared(today));
            assert_eq!(!old.keys.contains_key("default-features"), has_defaults);
        }
    }

    #[test]
    fn a_new_feature_is_added_and_turns_no_old_one_on_unasked() {
        let manifest = |text: &str| Manifest { path: "".into(), table: text.parse().unwrap() };
        let mut old = manifest("dependencies.serde.optional = true\n[features]\nfast = []");
        let today = manifest(
            "[features]\ndefault = ['fast', 'full', 'pac']\nfast = []\nfull = ['fast']\n\
             pac = ['dep:pac-runtime']\nserde = ['dep:serde']",
        );
        features(&mut old, &today);
        let expected = manifest("default = ['pac']\nfast = []\nfull = ['fast']\npac = []");
        assert_eq!(old.entries(&["features"]), expected.table);
    }
}
