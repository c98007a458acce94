//! Everything that the macros' output calls. It is kept here so that the output holds no logic.

use super::paste::DriverName;
use super::site::{self, Site};
use crate::action::{Resolved, name_of};
use crate::collections::CollectVec;
use crate::rules::{Entity, Pattern, Rule, RuleSource};
use crate::values::ReturnTypes;
use crate::{Action, Actions, Adequacy, IntoReply, Reply, Run, recorder};
use std::borrow::Borrow;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::time::Duration;

pub use super::sources::Sources;
pub use crate::rules::RuleKind;
pub use pollster::block_on;

/// What the attribute knows about a test when it is compiled.
pub struct Test {
    pub package: &'static str,
    pub module: &'static str,
    /// As it was written, so with any `r#`.
    pub driver: &'static str,
    pub runtime: &'static str,
    pub manifest_dir: &'static str,
    pub binary: Option<&'static str>,
    pub is_integration: bool,
    pub file: &'static str,
    pub line: u32,
    pub gated: bool,
}

impl Test {
    fn site(&self) -> Site {
        // libtest's names leave out the crate, which is the module path's first segment.
        let (krate, module) = self.module.split_once("::").unwrap_or((self.module, ""));
        let driver = self.driver.trim_start_matches("r#");
        let name =
            if module.is_empty() { driver.to_owned() } else { format!("{module}::{driver}") };
        let kind = match self.binary {
            Some(_) => "bin",
            None if self.is_integration => "test",
            None => "lib",
        };
        let manifest_dir = site::manifest_dir(self.package, self.manifest_dir);
        Site {
            package: self.package.to_owned(),
            files: site::files(&manifest_dir, kind, krate, &name),
            manifest_dir,
            name,
            source: Some(DriverName {
                runtime: self.runtime.trim_start_matches("::").to_owned(),
                function: self.driver.to_owned(),
            }),
            place: Some((self.file.to_owned(), self.line)),
            gated: self.gated,
        }
    }

    pub fn run(self, adequacy: Adequacy) {
        let result = super::run(&self.site(), adequacy, &[]);
        let (Ok(text) | Err(text)) = &result;
        println!("{text}");
        if let Err(text) = result {
            // Not `panic!`, whose place and backtrace would point at us and bury the report.
            std::panic::resume_unwind(Box::new(text));
        }
    }
}

pub fn all_actions<A: Action + 'static>() -> Actions<A> {
    A::all.into()
}

/// Takes an array, slice or vector, of actions or of references to them.
pub fn actions<A: Clone>(listed: impl IntoIterator<Item = impl Borrow<A>>) -> Vec<A> {
    listed.into_iter().map(|action| action.borrow().clone()).collect_vec()
}

/// `Given::<A>(PhantomData).by(list)` makes [`Actions`] of `actions = ..`, as the builder does if `A`
/// is an [`Action`]. For any other type the call goes through `Deref` to [`AnyType::by`].
pub struct Given<A>(pub PhantomData<A>);
pub struct AnyType;

impl<A: Action + 'static> Given<A> {
    pub fn by(&self, list: impl Fn() -> Vec<A> + Send + Sync + 'static) -> Actions<A> {
        list.into()
    }
}

impl<A> std::ops::Deref for Given<A> {
    type Target = AnyType;

    fn deref(&self) -> &AnyType {
        &AnyType
    }
}

impl AnyType {
    pub fn by<A>(&self, list: impl Fn() -> Vec<A> + Send + Sync + 'static) -> Actions<A> {
        Actions::listed(list)
    }
}

pub fn on_runtime(mut adequacy: Adequacy) -> Adequacy {
    adequacy.plan.options.has_runtime = true;
    adequacy
}

pub fn scenario<A: Debug>(
    mut adequacy: Adequacy,
    actions: Actions<A>,
    steps: impl IntoIterator<Item = impl Borrow<A>>,
) -> Adequacy {
    let (resolved, options) = (actions.resolve(), &mut adequacy.plan.options);
    let name = |step: &A| match &resolved {
        Resolved::Drawn(drawn) => drawn.name(step),
        Resolved::Listed(_) => Ok(name_of(step)),
    };
    let names: Result<_, String> = steps.into_iter().map(|it| name(it.borrow())).collect();
    let place = options.scenarios.len() + 1;
    options.scenarios.push(names.unwrap_or_else(|cause| {
        options.problem.get_or_insert(format!("in scenario {place}, {cause}"));
        Vec::new()
    }));
    adequacy
}

pub fn scenarios<A: Debug>(
    adequacy: Adequacy,
    actions: Actions<A>,
    all: impl IntoIterator<Item = impl AsRef<[A]>>,
) -> Adequacy {
    all.into_iter().fold(adequacy, |adequacy, it| scenario(adequacy, actions.clone(), it.as_ref()))
}

pub fn rule<A: Debug + 'static>(
    mut adequacy: Adequacy,
    actions: Actions<A>,
    kind: RuleKind,
    action: Matching<A>,
    after: Option<Matching<A>>,
    until: Option<Matching<A>>,
    same: Option<&str>,
) -> Adequacy {
    let pattern = |(text, test)| Pattern::typed(text, actions.clone(), test);
    let rule = Rule {
        kind,
        action: pattern(action),
        after: after.map(pattern),
        until: until.map(pattern),
        same: same.map(str::to_owned),
    };
    adequacy.plan.options.rules.push(RuleSource::Typed(rule));
    adequacy
}

/// The text of a pattern, and the function that matches an action against it.
pub type Matching<A> = (&'static str, fn(A) -> Option<Entity>);

pub fn view_names(mut adequacy: Adequacy, names: &[&str]) -> Adequacy {
    adequacy.plan.view_names = names.iter().map(|&name| name.to_owned()).collect_vec();
    adequacy
}

pub fn snapshot(mut adequacy: Adequacy, is_wanted: bool) -> Adequacy {
    adequacy.plan.wants_snapshot = is_wanted;
    adequacy
}

pub fn recorded<T: ?Sized>(mut adequacy: Adequacy) -> Adequacy {
    std::hint::black_box(super::protocol::RECORDED_MARK);
    adequacy.plan.recorded = Some(recorder::subject::<T>());
    adequacy
}

/// Stands for the builder of a reference that has no `#[pac_adequate]` of its own.
pub struct Plain;

impl Plain {
    pub fn or_steps<A: Clone + Debug + 'static, S: Init + 'static>(
        self,
        actions: Actions<A>,
        step: impl Fn(&mut S, A) -> Reply + Send + Sync + 'static,
    ) -> Adequacy {
        Adequacy::steps(actions, S::init, step)
    }

    pub fn or(self, plain: Adequacy) -> Adequacy {
        plain
    }
}

impl Adequacy {
    #[doc(hidden)]
    pub fn or_steps<A, S>(self, _: Actions<A>, _: impl Fn(&mut S, A) -> Reply) -> Self {
        self
    }

    #[doc(hidden)]
    pub fn or(self, _: Self) -> Self {
        self
    }
}

pub fn reply(result: impl IntoReply) -> Reply {
    ReturnTypes::sparing(|| result.into_reply())
}

/// `Returned(&value).waiter()` gives what waits for the value, if it is a future. As with a
/// [`Probe`](crate::values::Probe), the first method that applies is taken.
pub struct Returned<'v, T>(pub &'v T);
pub struct Waits;
pub struct Ready;

impl<T: Future> Returned<'_, T> {
    pub fn waiter(&self) -> Waits {
        Waits
    }
}

impl<T> std::ops::Deref for Returned<'_, T> {
    type Target = Ready;

    fn deref(&self) -> &Ready {
        &Ready
    }
}

impl Waits {
    pub fn wait<F: Future>(self, future: F) -> F::Output {
        block_on(future)
    }
}

impl Ready {
    pub fn waiter(&self) -> Self {
        Self
    }

    pub fn wait<T>(self, value: T) -> T {
        value
    }
}

/// The step form's loop, for an `async fn`.
pub async fn steps<A: Clone, S, R: IntoReply>(
    run: &mut Run<A>,
    mut system: S,
    step: impl AsyncFn(&mut S, A) -> R,
    show: impl Fn(&mut Run<A>, &S),
) {
    show(run, &system);
    while let Some(action) = run.next() {
        crate::drive::yield_now().await;
        run.report(step(&mut system, action).await);
        show(run, &system);
    }
}

/// The step form's loop, for a driver with a view, an invariant or laws.
pub fn viewed_steps<A: Clone, S, R: IntoReply>(
    run: &mut Run<A>,
    mut system: S,
    step: impl Fn(&mut S, A) -> R,
    show: impl Fn(&mut Run<A>, &S),
) {
    show(run, &system);
    while let Some(action) = run.next() {
        run.report(step(&mut system, action));
        show(run, &system);
    }
}

/// `look` is called only when a view is wanted. What it returns may borrow from the system.
pub fn view_with<'s, A, S, V: Viewable>(
    run: &mut Run<A>,
    system: &'s S,
    look: impl FnOnce(&'s S) -> V,
) {
    let mut look = Some(look);
    run.view_by(&mut |show| look.take().into_iter().for_each(|look| show(&look(system))));
}

pub fn view_debug<A, S: Viewable>(run: &mut Run<A>, system: &S) {
    run.view(system);
}

/// `Debug`, under an error message that names the alternative.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a view",
    label = "this has no `Debug`",
    note = "derive `Debug` for it; or show its sizes and flags: `view = |system| (system.len(), system.is_open())`"
)]
pub trait Viewable: Debug {}

#[diagnostic::do_not_recommend]
impl<V: Debug> Viewable for V {}

/// `Default`, under an error message that names the alternative.
#[diagnostic::on_unimplemented(
    message = "there is no way to build a `{Self}` for each sequence",
    label = "this has no `Default`",
    note = "say how to build one: `#[pac_adequate(init = ..)]`"
)]
pub trait Init {
    fn init() -> Self;
}

#[diagnostic::do_not_recommend]
impl<S: Default> Init for S {
    fn init() -> Self {
        Self::default()
    }
}

/// What `timeout = ..` takes: a `Duration`, or a number of seconds.
#[diagnostic::on_unimplemented(
    message = "`timeout` takes a `Duration` or a number of seconds, not `{Self}`"
)]
pub trait Timeout {
    fn duration(self) -> Duration;
}

impl Timeout for Duration {
    fn duration(self) -> Duration {
        self
    }
}

impl Timeout for u64 {
    fn duration(self) -> Duration {
        Duration::from_secs(self)
    }
}

impl Timeout for f64 {
    /// Zero for what is no duration, which the options then refuse.
    fn duration(self) -> Duration {
        Duration::try_from_secs_f64(self).unwrap_or_default()
    }
}

/// A driver's result whose payload can be shown.
#[diagnostic::on_unimplemented(
    message = "`observe` can't read an output from `{Self}`",
    note = "`variant` and `debug` need a `Result` or an `Option` of what is `Debug`; `observe = a_function` takes anything"
)]
pub trait Observable: IntoReply {
    fn payload(&self) -> Option<&dyn Debug>;
}

impl<T: Debug, E: Debug> Observable for Result<T, E> {
    fn payload(&self) -> Option<&dyn Debug> {
        Some(match self {
            Ok(value) => value,
            Err(error) => error,
        })
    }
}

impl<T: Debug, E: Debug> Observable for Option<Result<T, E>> {
    fn payload(&self) -> Option<&dyn Debug> {
        self.as_ref()?.payload()
    }
}

pub fn observe_debug(result: impl Observable) -> Reply {
    let output = result.payload().map(debug_text).unwrap_or_default();
    reply(result).with_output(output)
}

pub fn observe_variant(result: impl Observable) -> Reply {
    let output = result.payload().map(variant_name).unwrap_or_default();
    reply(result).with_output(output)
}

pub fn observe_with<R, O: Debug>(result: &R, observe: impl FnOnce(&R) -> O) -> String {
    debug_text(&observe(result))
}

/// Nothing for `()`, and a plain string without its quotes.
fn debug_text(value: &dyn Debug) -> String {
    let text = format!("{value:?}");
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.is_empty() && !inner.contains(['"', '\\']) => inner.to_owned(),
        _ if text == "()" => String::new(),
        _ => text,
    }
}

/// The name that `Debug` text starts with. Numbers, strings and tuples have none.
fn variant_name(value: &dyn Debug) -> String {
    let mut text = format!("{value:?}");
    let is_name = text.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let end =
        text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != ':').unwrap_or(text.len());
    text.truncate(if is_name { end } else { 0 });
    text.trim_end_matches(':').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variant_keeps_the_name_and_debug_keeps_everything() {
        let said = |reply: Reply| reply.to_string();
        assert_eq!(said(observe_variant(Ok::<_, ()>(Some(7)))), "ok: Some");
        assert_eq!(said(observe_variant(Ok::<_, ()>(7))), "ok");
        assert_eq!(said(observe_variant(None::<Result<(), ()>>)), "skipped");
        assert_eq!(said(observe_debug(Ok::<_, ()>(Some(7)))), "ok: Some(7)");
        assert_eq!(said(observe_debug(Err::<(), _>("busy"))), "refused: busy");
        assert_eq!(said(observe_debug(Ok::<_, ()>(()))), "ok");
        assert_eq!(observe_with(&Ok::<_, ()>(7), |result| result.is_ok_and(|n| n > 0)), "true");
    }
}
