//! `laws = [..]` and `invariant = ..`. A law's expressions use the names of the driver's first parameter.

use super::expand::Context;
use super::rules::pattern;
use super::signature::DriverForm;
use crate::tokens::{bare, given_twice, local, optional};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Ident, Pat, Result, Token};

/// What a law takes, and when it is checked.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// This many expressions, which go to the method of `Check` that has the law's name.
    Values(usize),
    /// Two references to values of one type.
    Pair,
    Iterator,
    Serde,
    /// One expression, which is the same before and after a step.
    Kept,
    Drops,
    /// A pattern, and this variant of the runtime's `Relation`.
    Sequences(&'static str),
}

const LAWS: [(&str, Kind); 22] = [
    ("agrees", Kind::Values(2)),
    ("any_size", Kind::Sequences("AnySize")),
    ("changes_nothing", Kind::Sequences("ChangesNothing")),
    ("drops", Kind::Drops),
    ("each", Kind::Values(2)),
    ("emptiness", Kind::Values(2)),
    ("equal_clone", Kind::Values(1)),
    ("equal_items", Kind::Values(3)),
    ("equality", Kind::Pair),
    ("hash", Kind::Pair),
    ("iterator", Kind::Iterator),
    ("keeps", Kind::Kept),
    ("keeps_items", Kind::Kept),
    ("length", Kind::Values(2)),
    ("order", Kind::Pair),
    ("partial_order", Kind::Pair),
    ("refusal_changes_nothing", Kind::Sequences("RefusalChangesNothing")),
    ("resets", Kind::Sequences("Resets")),
    ("serde_round_trip", Kind::Serde),
    ("split_input", Kind::Sequences("Splits")),
    ("split_output", Kind::Sequences("Splits")),
    ("text_round_trip", Kind::Values(1)),
];

/// One law as it is written, such as `iterator(map.range(range), on = Op::Range(range))`.
struct Law {
    name: Ident,
    kind: Kind,
    /// The whole call, without any `offer` around it.
    written: TokenStream,
    is_offer: bool,
    values: Vec<TokenStream>,
    /// The steps that it is about, and those that it is not.
    on: Option<TokenStream>,
    without: Option<TokenStream>,
}

impl Parse for Law {
    fn parse(input: ParseStream) -> Result<Self> {
        let name: Ident = input.parse().map_err(|error| {
            Error::new(error.span(), "expected a law, such as `length(list.len(), list.iter())`")
        })?;
        let arguments: proc_macro2::Group = input.parse()?;
        if name == "offer" {
            return Ok(Self { is_offer: true, ..syn::parse2(arguments.stream())? });
        }
        let Some(&(_, kind)) = LAWS.iter().find(|it| name == it.0) else {
            return Err(Error::new(
                name.span(),
                format!(
                    "there is no law `{name}`; the laws are {}",
                    LAWS.map(|it| it.0).join(", ")
                ),
            ));
        };
        let written = quote!(#name #arguments);
        let mut law = Self {
            name,
            kind,
            written,
            is_offer: false,
            values: Vec::new(),
            on: None,
            without: None,
        };
        (|inside: ParseStream| law.read(inside)).parse2(arguments.stream())?;
        law.validate().map(|()| law)
    }
}

impl Law {
    fn read(&mut self, inside: ParseStream) -> Result<()> {
        if let Kind::Sequences(_) = self.kind {
            self.on = Some(pattern(inside)?);
        }
        while !inside.is_empty() {
            if !(inside.peek(Ident) && inside.peek2(Token![=]) && !inside.peek2(Token![==])) {
                self.values.push(inside.parse::<Expr>()?.into_token_stream());
                inside.parse::<Option<Token![,]>>()?;
                continue;
            }
            let (key, _): (Ident, Token![=]) = (inside.parse()?, inside.parse()?);
            let slot = match (key.to_string().as_str(), self.kind) {
                ("without", Kind::Sequences(_) | Kind::Kept) => &mut self.without,
                ("on", kind) if kind != Kind::Drops => &mut self.on,
                _ => {
                    return Err(Error::new(
                        key.span(),
                        format!("`{}` takes no `{key}`", self.name),
                    ));
                }
            };
            if slot.replace(pattern(inside)?).is_some() {
                return Err(given_twice(&key));
            }
        }
        Ok(())
    }

    fn validate(&self) -> Result<()> {
        let wanted = match self.kind {
            Kind::Values(count) => count,
            Kind::Pair => 2,
            Kind::Iterator | Kind::Serde | Kind::Kept => 1,
            Kind::Drops | Kind::Sequences(_) => 0,
        };
        if self.values.len() == wanted {
            return Ok(());
        }
        let plural = if wanted == 1 { "" } else { "s" };
        let problem = format!("`{}` takes {wanted} expression{plural}", self.name);
        Err(Error::new_spanned(&self.written, problem))
    }

    /// The code that reports to `check`. `laws` is the path of the runtime's module.
    fn body(&self, laws: &TokenStream, check: &Ident) -> TokenStream {
        let (Self { name, values, .. }, [a, b]) = (self, ["a", "b"].map(local));
        // An error about a bound points at the law, and the names stay ours.
        let span = Span::mixed_site().located_at(name.span());
        match self.kind {
            Kind::Values(_) | Kind::Kept => quote_spanned!(span=> #check.#name(#(#values),*)),
            Kind::Serde => quote_spanned!(span=> #laws::#name(#check, #(#values),*)),
            Kind::Pair => quote_spanned!(span=> {
                #check.prepare(true);
                match (#(#values),*) {
                    (#a, #b) => {
                        #check.prepare(false);
                        #check.#name(#a, #b);
                        #check.mention([#laws::Traits(#a).shown(), #laws::Traits(#b).shown()]);
                    }
                }
            }),
            Kind::Iterator => {
                quote_spanned!(span=> match ::core::iter::IntoIterator::into_iter(#(#values),*) {
                    #a => {
                        let #b = (#laws::Traits(&#a).backwards(), #laws::Traits(&#a).exact_len());
                        #check.iterator(::std::boxed::Box::new((#a, #b.0, #b.1)))
                    }
                })
            }
            Kind::Drops | Kind::Sequences(_) => quote!({ _ = #check }),
        }
    }

    fn when(&self) -> &'static str {
        match self.kind {
            Kind::Kept if self.on.is_some() => "AroundStep",
            Kind::Kept => "AroundAnyStep",
            Kind::Drops => "AfterDrop",
            _ if self.on.is_some() => "AfterStep",
            _ => "AtTheEnd",
        }
    }
}

/// The names that `pattern` binds.
fn bound_names<'p>(pattern: &'p Pat, names: &mut Vec<&'p Ident>) {
    match pattern {
        Pat::Ident(it) => names.push(&it.ident),
        Pat::Paren(it) => bound_names(&it.pat, names),
        Pat::Struct(it) => it.fields.iter().for_each(|it| bound_names(&it.pat, names)),
        Pat::Tuple(syn::PatTuple { elems, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
        | Pat::Slice(syn::PatSlice { elems, .. }) => {
            elems.iter().for_each(|it| bound_names(it, names));
        }
        _ => {}
    }
}

impl Context<'_> {
    fn laws_module(&self) -> TokenStream {
        let krate = &self.krate;
        quote!(#krate::__private::laws)
    }

    fn listed_laws(&self) -> Result<Vec<Law>> {
        let tokens =
            self.options.value("laws").map_or(TokenStream::new(), ToTokens::to_token_stream);
        let laws = Vec::from_iter(Punctuated::<Law, Token![,]>::parse_terminated.parse2(tokens)?);
        let is_of_state = |it: &&Law| !matches!(it.kind, Kind::Sequences(_));
        match (self.form, laws.iter().find(is_of_state)) {
            (DriverForm::Script { .. }, Some(law)) => Err(Error::new(
                law.name.span(),
                "this law is for the step form, since it looks at the system",
            )),
            _ => Ok(laws),
        }
    }

    /// `adequacy` with the list of its laws. The invariant is the last.
    pub fn with_laws(&self, mut adequacy: TokenStream) -> Result<TokenStream> {
        let module = self.laws_module();
        for Law { name, kind, written, is_offer, on, without, .. } in self.listed_laws()? {
            let of_sequences = optional(match (kind, on) {
                (Kind::Sequences(relation), Some(on)) => {
                    let (actions, relation) = (self.actions(), format_ident!("{relation}"));
                    let (action, without) =
                        (self.matching(&on, None), self.optional_matching(&without, None));
                    Some(
                        quote!(#module::of_sequences(#actions, #module::Relation::#relation, #action, #without)),
                    )
                }
                _ => None,
            });
            adequacy = quote!(#module::law(#adequacy, ::core::stringify!(#name), ::core::stringify!(#written), #is_offer, #of_sequences));
        }
        Ok(match self.options.value("invariant") {
            Some(it) => {
                quote!(#module::law(#adequacy, "invariant", ::core::stringify!(#it), false, ::core::option::Option::None))
            }
            None => adequacy,
        })
    }

    /// The statements that check `system` for `run`, if there is anything to check. `names` is the
    /// pattern of the driver's first parameter.
    pub fn checks(&self, run: &Ident, system: &Ident, names: &Pat) -> Result<Option<TokenStream>> {
        let (module, laws, [check, action]) =
            (self.laws_module(), self.listed_laws()?, ["check", "action"].map(local));
        let line = |law: usize,
                    name: &str,
                    is_offer: bool,
                    when: &str,
                    source: &[TokenStream],
                    body: TokenStream| {
            let when = format_ident!("{when}");
            let line = quote!(#module::Line { law: #law, name: #name, is_offer: #is_offer, when: #module::When::#when, source: &[#(::core::stringify!(#source)),*] });
            quote!(#run.check(&#line, &mut |#check, #action| #body);)
        };
        let mut lines = Vec::new();
        for (nth, law) in
            laws.iter().enumerate().filter(|it| !matches!(it.1.kind, Kind::Sequences(_)))
        {
            let (body, without) = (law.body(&module, &check), law.without.iter());
            // The closure lets a line use `?`, as for a handle that is not there.
            let on = law.on.clone().unwrap_or(quote!(_));
            let body = match law.on.is_some() || law.without.is_some() {
                true => {
                    quote!(if let ::core::option::Option::Some(#action) = #action { match #action { #(#without => {})* #on => _ = (|| { #body; ::core::option::Option::Some(()) })(), _ => {} } })
                }
                false => quote!({ _ = #action; #body; }),
            };
            lines.push(line(
                nth,
                &law.name.to_string(),
                law.is_offer,
                law.when(),
                &law.values,
                body,
            ));
        }
        let invariant = self.options.value("invariant").map(|holds| {
            let source = match bare(holds) {
                Expr::Closure(it) => [
                    it.inputs
                        .first()
                        .map(|it| if let Pat::Type(it) = it { &*it.pat } else { it })
                        .to_token_stream(),
                    it.body.to_token_stream(),
                ],
                function => [quote!(system), quote!(#function(system))],
            };
            line(
                laws.len(),
                "invariant",
                false,
                "Always",
                &source,
                quote!({ _ = #action; #module::invariant(#check, #system, #holds) }),
            )
        });
        let mut used = Vec::new();
        bound_names(names, &mut used);
        let due = lines.first().map(|_| quote!(if #run.has_laws_due() { let #names = #system; _ = (#(&#used,)*); #(#lines)* }));
        Ok((invariant.is_some() || due.is_some()).then(|| quote!(#invariant #due)))
    }
}
