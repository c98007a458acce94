use crate::model::{Outcome, Reply};
use crate::values::ReturnTypes;

/// What a driver may return.
///
/// | value | outcome |
/// |---|---|
/// | `()`, `true`, `Ok(_)` | ok |
/// | `false`, `Err(_)` | refused |
/// | `None` of an `Option<Result<..>>` or an `Option<Reply>` | skipped |
/// | an [`Outcome`] or a [`Reply`] | itself |
///
/// Under `#[pac_adequate]` it may return any other `Option` too, whose `None`
/// is refused. [`reply!`](crate::reply) takes any type, anywhere.
#[diagnostic::on_unimplemented(
    message = "a driver can't return `{Self}`",
    label = "this says neither ok nor refused",
    note = "return `()`, `bool` or a `Result`; or return a `Reply`, which `reply!(..)` makes of any value"
)]
#[warn(missing_docs)]
pub trait IntoReply {
    /// The reply that this value stands for.
    fn into_reply(self) -> Reply;
}

impl IntoReply for Reply {
    fn into_reply(self) -> Reply {
        self
    }
}

impl IntoReply for Outcome {
    fn into_reply(self) -> Reply {
        Reply::new(self)
    }
}

impl IntoReply for () {
    fn into_reply(self) -> Reply {
        Reply::new(Outcome::Ok)
    }
}

impl IntoReply for bool {
    fn into_reply(self) -> Reply {
        Reply::new(if self { Outcome::Ok } else { Outcome::Refused })
    }
}

impl<T, E> IntoReply for Result<T, E> {
    fn into_reply(self) -> Reply {
        // There is no telling here whether it has `Debug`.
        ReturnTypes::note_loss::<Self>();
        self.is_ok().into_reply()
    }
}

// Not `Option<R>` for every `R`: the `None` of a `pop()` is a refusal, and calling it skipped
// would silently take it out of the score.
impl<T, E> IntoReply for Option<Result<T, E>> {
    fn into_reply(self) -> Reply {
        self.map_or(Reply::new(Outcome::Skipped), IntoReply::into_reply)
    }
}

impl IntoReply for Option<Reply> {
    fn into_reply(self) -> Reply {
        self.unwrap_or(Reply::new(Outcome::Skipped))
    }
}
