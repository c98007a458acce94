//! Turns a sequence of actions into plain calls, by following the code of a driver such as `init` writes.

mod fault;
mod inline;
mod mirrors;
mod readable;
mod substitute;
mod witnesses;

pub use fault::FaultWriter;
pub use inline::Inliner;
pub use substitute::{as_call, name_of, parts};
pub use witnesses::{add_calls, with_driver};

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, Pat, Type};

/// For the `LINE:COLUMN` of each `first_valid` in a driver, the `Debug` text of the example that it took.
pub type Examples = std::collections::BTreeMap<String, String>;

/// One statement of a test.
pub enum Line {
    /// Binds variables of the system.
    Let { names: Vec<Ident>, ty: Option<Box<Type>>, value: Expr },
    /// Binds what a call lends, such as an iterator.
    Hold(Ident, Expr),
    /// Binds the fields of the variant that a call is expected to return.
    Expect(Box<Pat>, Expr),
    /// Makes a call, whose result may be asserted.
    Check(Expr),
}

impl Line {
    pub fn value(&self) -> &Expr {
        let (Self::Let { value, .. }
        | Self::Hold(_, value)
        | Self::Expect(_, value)
        | Self::Check(value)) = self;
        value
    }

    /// `None` for a check.
    pub fn binding(&self) -> Option<TokenStream> {
        Some(match self {
            Self::Let { names, ty, value } => {
                let pattern = if let [only] = &names[..] {
                    quote!(mut #only)
                } else {
                    quote!((#(mut #names),*))
                };
                let ty = ty.iter();
                quote!(let #pattern #(: #ty)* = #value;)
            }
            Self::Hold(name, value) => quote!(let mut #name = #value;),
            Self::Expect(pattern, value) => {
                quote!(let #pattern = #value else { panic!("it is of another variant") };)
            }
            Self::Check(_) => return None,
        })
    }
}
