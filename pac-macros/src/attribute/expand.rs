//! Writes the driver back, with a function that builds its `Adequacy` and a `#[test]` that runs it.

use super::builder_name;
use super::libraries;
use super::options::{self, Kind, Options, Setting};
use super::signature::{self, DriverForm};
use crate::runtime_path;
use crate::tokens::{bare, local, local_at, word};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Ident, ItemFn, Pat, Result, ReturnType};

/// `cargo pac` finds adequacy tests by this; it is `protocol::MARK` in `pac-runtime`.
const MARK: &str = "__pac_adequate";
/// A test that is meant to fail must not be found.
const UNGATED_MARK: &str = "__pac_should_panic";

pub fn test(mut function: ItemFn, form: &DriverForm, options: &Options) -> Result<TokenStream> {
    let krate = runtime_path(options.value("crate"))?;
    let context = Context { hidden: quote!(#krate::__private::generated), krate, form, options };
    function.attrs.retain(|attribute| !signature::is_test(attribute));
    let (for_test, for_driver) =
        function.attrs.drain(..).partition::<Vec<_>, _>(signature::is_for_the_test);
    function.attrs = for_driver;
    context.wrap_reports(&mut function)?;
    if let Some(itself) = options
        .value("reference")
        .filter(|it| word(it).is_some_and(|name| function.sig.ident == name))
    {
        return Err(syn::Error::new_spanned(itself, "a driver can't be its own reference"));
    }

    let conditions: Vec<_> =
        function.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    // The options' expressions are written above the driver, so its `#[allow]` covers them.
    let allowed = function.attrs.iter().filter(|attribute| attribute.path().is_ident("allow"));
    let gated = !for_test.iter().any(|attribute| attribute.path().is_ident("should_panic"));
    let driver = function.sig.ident.unraw().to_string();
    let test = format_ident!("{driver}{}", if gated { MARK } else { UNGATED_MARK });
    let (builder, visibility) =
        (builder_name(&function.sig.ident, Span::call_site()), &function.vis);
    let adequacy = context.adequacy(&function)?;
    let Context { krate, hidden, .. } = &context;
    let written = function.sig.ident.to_string();
    let runtime = krate.to_string().replace(' ', "");
    // No `#[allow]` of ours, which a user's `#![forbid]` would make an error. Lints pass over names
    // that a macro made, and the constant keeps the driver in use where tests are not compiled.
    Ok(quote! {
        #function

        #(#conditions)*
        #[doc(hidden)]
        #(#allowed)*
        #visibility fn #builder() -> #krate::Adequacy {
            #adequacy.name(#driver)
        }

        #(#conditions)*
        const _: fn() -> #krate::Adequacy = #builder;

        #(#conditions)*
        #[::core::prelude::v1::test]
        #(#for_test)*
        fn #test() {
            #hidden::Test {
                package: ::core::env!("CARGO_PKG_NAME"),
                module: ::core::module_path!(),
                driver: #written,
                runtime: #runtime,
                manifest_dir: ::core::env!("CARGO_MANIFEST_DIR"),
                binary: ::core::option_env!("CARGO_BIN_NAME"),
                is_integration: ::core::option_env!("CARGO_TARGET_TMPDIR").is_some(),
                file: ::core::file!(),
                line: ::core::line!(),
                gated: #gated,
            }
            .run(#builder());
        }
    })
}

/// What every part of the expansion needs: the paths of the runtime, the driver's form and its options.
pub(super) struct Context<'a> {
    pub krate: TokenStream,
    pub hidden: TokenStream,
    pub form: &'a DriverForm,
    pub options: &'a Options,
}

/// `init = Door::new` means `init = Door::new()`: closures and lower-case paths are called.
fn value_of(expr: &Expr) -> TokenStream {
    let is_function = match bare(expr) {
        Expr::Closure(_) => true,
        Expr::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident.to_string().starts_with(char::is_lowercase)),
        _ => false,
    };
    if is_function { quote!((#expr)()) } else { quote!(#expr) }
}

/// The elements of `[a, b]` or `&[a, b]`.
fn elements(expr: &Expr) -> Option<Vec<&Expr>> {
    match bare(expr) {
        Expr::Array(array) => Some(array.elems.iter().collect()),
        Expr::Reference(reference) => elements(&reference.expr),
        _ => None,
    }
}

/// The expression that a view's closure returns, or each part of it if it is a tuple. An explanation uses them as names.
fn parts_of_view(view: &Expr) -> Vec<&Expr> {
    let Expr::Closure(closure) = bare(view) else { return Vec::new() };
    let mut body = bare(&closure.body);
    while let Expr::Block(block) = body
        && let Some(syn::Stmt::Expr(last, None)) = block.block.stmts.last()
    {
        body = bare(last);
    }
    match body {
        Expr::Tuple(tuple) => tuple.elems.iter().collect(),
        single => vec![single],
    }
}

impl Context<'_> {
    /// The path of a hidden item, placed so that a trait error in its call points at `span`.
    pub fn hidden_at(&self, span: Span, item: &str) -> TokenStream {
        let (hidden, item) = (&self.hidden, Ident::new(item, span));
        let respan = |mut token: proc_macro2::TokenTree| {
            token.set_span(token.span().located_at(span));
            token
        };
        quote!(#hidden::#item).into_iter().map(respan).collect()
    }

    fn adequacy(&self, function: &ItemFn) -> Result<TokenStream> {
        let mut adequacy = self.with_sources(self.with_laws(self.constructor(function)?)?);
        for setting in &self.options.0 {
            adequacy = self.apply(adequacy, setting)?;
        }
        Ok(adequacy)
    }

    /// Tells the test where the code is whose literals it draws.
    fn with_sources(&self, adequacy: TokenStream) -> TokenStream {
        let subject = match (self.options.value("api"), self.form) {
            (Some(api), _) => quote!(::core::any::type_name::<#api>()),
            (None, DriverForm::Step { system, .. }) => quote!(::core::any::type_name::<#system>()),
            (None, _) => quote!(""),
        };
        let (hidden, workspace) = (&self.hidden, libraries::absolute(".").unwrap_or_default());
        let libraries = libraries::LIBRARIES.iter().map(|(name, folder)| quote!((#name, #folder)));
        quote! {
            #hidden::Sources {
                subject: #subject,
                module: ::core::module_path!(),
                file: ::core::file!(),
                workspace: #workspace,
                package: ::core::env!("CARGO_PKG_NAME"),
                manifest_dir: ::core::env!("CARGO_MANIFEST_DIR"),
                libraries: &[#(#libraries),*],
            }
            .add_to(#adequacy)
        }
    }

    /// The test's `Actions`.
    pub fn actions(&self) -> TokenStream {
        let (Self { krate, hidden, .. }, action) = (self, self.form.action());
        let Some(given) = self.options.value("actions") else {
            return quote!(#hidden::all_actions::<#action>());
        };
        let span = Span::call_site().located_at(given.span());
        let (collect, listed) = (self.hidden_at(span, "actions"), value_of(given));
        let list = quote_spanned!(span=> || #collect::<#action>(#listed));
        // Only a list that is not written out can turn out to be the type's `all()`.
        match elements(given) {
            Some(_) => quote!(#krate::Actions::listed(#list)),
            None => quote!(#hidden::Given::<#action>(::core::marker::PhantomData).by(#list)),
        }
    }

    /// An `Adequacy` of the sequence form, whose `judge` calls the sequence `input`.
    pub fn sequences(&self, input: &Ident, judge: TokenStream) -> TokenStream {
        let (krate, actions, action) = (&self.krate, self.actions(), self.form.action());
        quote!(#krate::Adequacy::sequences(#actions, |#input: &[#action]| #judge))
    }

    /// An `Adequacy` of the script form, whose `script` calls its `Run` by the name `run`.
    pub fn script(&self, run: &Ident, script: TokenStream) -> TokenStream {
        let (krate, actions, action) = (&self.krate, self.actions(), self.form.action());
        quote!(#krate::Adequacy::script(#actions, |#run: &mut #krate::Run<#action>| #script))
    }

    fn constructor(&self, function: &ItemFn) -> Result<TokenStream> {
        let Self { krate, hidden, form, options } = self;
        let (driver, action) = (&function.sig.ident, form.action());
        let (run, input) = (local("run"), local("input"));
        let is_async = function.sig.asyncness.is_some();
        let wait = is_async.then(|| quote!(.await));
        let block_on = |work: TokenStream| match options.value("runtime").map(value_of) {
            Some(runtime) => quote!((#runtime).block_on(async { #work })),
            None if is_async => quote!(#hidden::block_on(async { #work })),
            None => work,
        };
        let returned = match &function.sig.output {
            ReturnType::Type(_, returned) => returned.span(),
            ReturnType::Default => driver.span(),
        };
        let reply = |call: TokenStream| self.reply(returned, quote!(#call #wait));
        Ok(match form {
            DriverForm::Sequence { .. } => {
                self.sequences(&input, block_on(reply(quote!(#driver(#input)))))
            }
            DriverForm::Script { .. } => self.script(&run, block_on(quote!(#driver(#run) #wait))),
            DriverForm::Step { names, system, .. } => {
                let default = || quote!(<#system as #hidden::Init>::init());
                let init = options.value("init").map_or_else(default, value_of);
                // A system of the wrong type is reported where it was built.
                let built_at = options.value("init").map_or(system.span(), Spanned::span);
                let state = local_at("system", built_at);
                let step = reply(quote!(#driver(#state, #input)));
                let show = self.show(names)?;
                if !is_async && show.is_none() {
                    let actions = self.actions();
                    return Ok(
                        quote!(#krate::Adequacy::steps::<#action, _, _>(#actions, || #init, |#state, #input| #step)),
                    );
                }
                let show = show.unwrap_or(quote!(|_, _| ()));
                let script = block_on(match is_async {
                    true => {
                        quote!(#hidden::steps(#run, #init, async |#state, #input| #step, #show).await)
                    }
                    false => {
                        quote!(#hidden::viewed_steps(#run, #init, |#state, #input| #step, #show))
                    }
                });
                self.script(&run, script)
            }
        })
    }

    /// A closure that gives a run the view of a system, and checks its laws.
    fn show(&self, names: &Pat) -> Result<Option<TokenStream>> {
        let (view, run) = (self.options.value("view"), local("viewer"));
        let at = view.map_or(Span::call_site(), Spanned::span);
        let system = local_at("viewed", at);
        let view = view.map(|view| {
            let (function, look) = match word(view).as_deref() {
                Some("debug") => ("view_debug", None),
                _ => ("view_with", Some(view)),
            };
            let function = self.hidden_at(at, function);
            quote!(#function(#run, #system, #look);)
        });
        let checks = self.checks(&run, &system, names)?;
        Ok((view.is_some() || checks.is_some()).then(|| quote!(|#run, #system| { #view #checks })))
    }

    fn apply(
        &self,
        adequacy: TokenStream,
        Setting { key, kind, value }: &Setting,
    ) -> Result<TokenStream> {
        let Self { krate, hidden, form, .. } = self;
        let action = form.action();
        Ok(match (key.to_string().as_str(), kind) {
            ("actions" | "api" | "crate" | "init" | "invariant" | "laws" | "observe", _) => {
                adequacy
            }
            ("runtime", _) => quote!(#hidden::on_runtime(#adequacy)),
            ("view", _) => {
                let parts = parts_of_view(value);
                quote!(#hidden::view_names(#adequacy, &[#(::core::stringify!(#parts)),*]))
            }
            ("rules", _) => self.rules(adequacy, value)?,
            ("allow" | "expect_panic", _) => {
                let texts = elements(value).unwrap_or(vec![value]);
                quote!(#adequacy #(.#key(#texts))*)
            }
            // Written-out scenarios are taken one by one, since arrays of unlike lengths can't share one.
            ("scenarios", _) => {
                let actions = self.actions();
                let add = |adequacy, scenario: &Expr| {
                    let steps = match elements(scenario) {
                        Some(steps) => {
                            quote!(::core::convert::identity::<&[#action]>(&[#(#steps),*]))
                        }
                        None => quote!(#scenario),
                    };
                    quote!(#hidden::scenario::<#action>(#adequacy, #actions, #steps))
                };
                match elements(value) {
                    Some(scenarios) => scenarios.into_iter().fold(adequacy, add),
                    None => {
                        let all = value_of(value);
                        quote!(#hidden::scenarios::<#action>(#adequacy, #actions, #all))
                    }
                }
            }
            ("recorded", _) => quote!(#hidden::recorded::<#value>(#adequacy)),
            ("reference", _) => {
                let reference = self.reference(value);
                quote!(#adequacy.#key(#reference))
            }
            ("values", _) => {
                let are_used = self.options.has_values();
                quote!(#adequacy.#key(#are_used))
            }
            ("snapshot", _) => quote!(#hidden::snapshot(#adequacy, #value)),
            ("timeout", _) => {
                let value =
                    options::seconds(value)?.map_or(quote!(#value), |seconds| quote!(#seconds));
                quote!(#adequacy.#key(#hidden::Timeout::duration(#value)))
            }
            (_, Kind::Choice(kind, _)) => {
                let mut variant = word(value).unwrap_or_default();
                variant[..1].make_ascii_uppercase();
                let (kind, variant) = (format_ident!("{kind}"), format_ident!("{variant}"));
                quote!(#adequacy.#key(#krate::#kind::#variant))
            }
            _ => quote!(#adequacy.#key(#value)),
        })
    }
}
