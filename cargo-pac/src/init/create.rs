//! `init TYPE`: writes a new driver.

use super::compile::Compiler;
use super::sources::Sources;
use super::subject::Subject;
use super::{Written, coverage};
use crate::api::{Method, Paths, Ty};
use crate::coverage::Instrumentation;
use crate::{cargo, rustfmt};
use anyhow::{Context, Result, anyhow};
use heck::ToSnakeCase;
use pac_codegen::plan::{Arm, Choice, Plan, Planner, RESERVED};
use pac_codegen::print::{NewFile, Printed, Printer};
use std::collections::BTreeSet;

impl Sources {
    pub fn create(&self, wanted: &str) -> Result<Written> {
        let (project, subject) = (&self.project, self.find(wanted)?);
        let reading = self.expanded(&[subject.home, subject.origin]);
        let index = &reading.index;
        let named = subject.named.find(index).context("its source changed while it was read")?;
        let ty = index.type_with_defaults(named).unwrap_or(Ty::of(named));
        let (def, name) = (ty.def().unwrap_or(named), index.name(named).to_snake_case());
        let place = self.make_place(&reading, &subject, named, &format!("pac_{name}"))?;
        let mut dependencies = Vec::from_iter(project.add_runtime()?);
        for (dependency, feature) in project.flags.dependency_features(&project.package) {
            dependencies.extend(project.add_features(dependency, &[feature])?);
        }
        // The user sees this one, since it builds the runtime.
        project.check(&project.flags, cargo::Checker::Rustc, &place.target, false)?;

        let (paths, runtime) =
            (Paths::new(index, place.module, subject.home), project.runtime_name());
        let is_free = syn::parse_str::<syn::Ident>(&name).is_ok() && !RESERVED.contains(&&*name);
        let function = if is_free { name } else { format!("{name}_api") };
        let print = |plan: &Plan, features: &[String]| {
            let file = |externs| NewFile {
                subject: subject.path.clone(),
                function: function.clone(),
                externs,
                features: features.to_vec(),
            };
            let printed = file(Vec::new()).print(Printer::new(index, &paths, plan, &runtime));
            let externs = Vec::from_iter(
                printed
                    .crates
                    .iter()
                    .filter(|it| !["std", "crate"].contains(&it.as_str()))
                    .cloned(),
            );
            match index.source(place.module.0).is_2015 {
                true => file(externs).print(Printer::new(index, &paths, plan, &runtime)),
                false => printed,
            }
        };
        let mut compiler = Compiler {
            sources: self,
            index,
            paths: &paths,
            target: &place.target,
            path: &place.path,
            added: Default::default(),
        };
        let best = self.best_plan(&mut compiler, &ty, &|plan| print(plan, &[]), &mut dependencies);
        let mut plan =
            best.with_context(|| format!("no driver could be written for `{}`", subject.path))?;
        let gated = self.feature_arms(&subject, &plan);
        plan.arms_mut().extend(gated);
        dependencies.extend(project.add_features_for(&plan.world_options())?);
        dependencies.extend(compiler.keep_dependencies(&print(&plan, &[]))?);

        let write = |printed: Printed| {
            project.write(
                &place.path,
                &rustfmt::formatted(&project.package, &printed.text).unwrap_or(printed.text),
            )
        };
        write(print(&plan, &[]))?;
        plan.allowed_lints.extend(compiler.lints()?);
        let features = project.needed_features(&place.target);
        write(print(&plan, &features))?;
        if let Some(tested) = self.artifact(&index.source(def.0).root) {
            // So that the first `cargo pac` builds the right packages at once.
            let mut instrumentation =
                Instrumentation::remembered(&cargo::metadata(&project.flags)?, &project.flags);
            instrumentation.add(&project.package.name, cargo::name_and_version(tested).0);
        }
        let constants = BTreeSet::from_iter(
            plan.steps().flat_map(|step| plan.constants(&step.value)).map(str::to_owned),
        );
        Ok(Written {
            coverage: coverage(index, def, &plan, &[]),
            laws: plan.laws.iter().filter(|it| !it.is_dropped && !it.is_offer).count(),
            constants: constants.into_iter().collect(),
            undrawn: print(&plan, &features).undrawn.into_iter().collect(),
            path: place.path,
            declared_in: place.declared_in,
            test: function,
            dependencies,
            ..Written::default()
        })
    }

    /// Tries types for the subject's parameters, until most of its methods can be called.
    fn best_plan(
        &self,
        compiler: &mut Compiler,
        ty: &Ty,
        print: &dyn Fn(&Plan) -> Printed,
        dependencies: &mut Vec<String>,
    ) -> Result<Plan> {
        let def = ty.def().context("it is no struct or enum")?;
        let (index, paths) = (compiler.index, compiler.paths);
        let share = |plan: &Plan| coverage(index, def, plan, &[]).map_or(1.0, |it| it.share());
        let is_empty = |plan: &Plan| plan.steps().next().is_none();
        let (mut best, mut failure, mut tried) = (None, None, Vec::new());
        for choice in Choice::ALL {
            let mut plan = match Planner::new(index, paths, def).new_driver(ty, choice) {
                Ok(plan) if tried.contains(&plan.parts[0].ty) => continue,
                Ok(plan) => plan,
                Err(reason) => {
                    failure.get_or_insert(anyhow!(reason));
                    continue;
                }
            };
            tried.push(plan.parts[0].ty.clone());
            if is_empty(&plan) {
                continue;
            }
            dependencies.extend(self.project.add_tokio_for(&plan)?);
            match compiler.repair(&mut plan, print) {
                Ok(()) if is_empty(&plan) => {}
                Ok(()) if best.as_ref().is_some_and(|best| share(best) >= share(&plan)) => {}
                Ok(()) => best = Some(plan),
                Err(error) => _ = failure.get_or_insert(error),
            }
            if best.as_ref().is_some_and(|best| share(best) >= 2.0 / 3.0) {
                break;
            }
        }
        best.ok_or_else(|| failure.unwrap_or(anyhow!("none of its methods can be called")))
    }

    /// An arm with no step for each method that a feature would add. Only the files show those.
    fn feature_arms(&self, subject: &Subject, plan: &Plan) -> Vec<Arm> {
        let files = self.files().index;
        let def = subject.named.find(&files).and_then(|it| files.unaliased(it));
        let methods = def.map(|def| files.methods(def)).unwrap_or_default().into_iter();
        let arm = |method: Method| {
            let reason = Some(format!("needs the feature `{}`", method.needs?));
            plan.arms().iter().all(|arm| arm.method != method.name).then(|| Arm {
                method: method.name,
                reason,
                ..Arm::default()
            })
        };
        methods.filter_map(arm).collect()
    }
}
