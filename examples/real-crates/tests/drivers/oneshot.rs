//! `tokio::sync::oneshot`: skipped steps for values that were moved, and an expected panic.

use pac_runtime::{Action, pac_adequate};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use tokio::sync::oneshot::{self, Receiver, Sender, error::TryRecvError};

#[derive(Action, Clone, Copy, Debug)]
pub enum Call {
    Send,
    DropSender,
    TryReceive,
    PollReceiver,
    CloseReceiver,
    DropReceiver,
}

pub struct Ends {
    sender: Option<Sender<()>>,
    receiver: Option<Receiver<()>>,
}

impl Default for Ends {
    fn default() -> Self {
        let (sender, receiver) = oneshot::channel();
        Self { sender: Some(sender), receiver: Some(receiver) }
    }
}

pub struct Disconnected;

pub const POLLED_TWICE: &str = "called after complete";

/// Each `?` skips a call whose end of the channel is gone.
#[pac_adequate(expect_panic = POLLED_TWICE, min_states = 8)]
pub fn channel(ends: &mut Ends, call: Call) -> Option<Result<(), Disconnected>> {
    let mut connected = true;
    match call {
        Call::Send => connected = ends.sender.take()?.send(()).is_ok(),
        Call::DropSender => drop(ends.sender.take()?),
        Call::TryReceive => {
            connected = ends.receiver.as_mut()?.try_recv() != Err(TryRecvError::Closed);
        }
        Call::PollReceiver => {
            let receiver = Pin::new(ends.receiver.as_mut()?);
            let polled = receiver.poll(&mut Context::from_waker(Waker::noop()));
            connected = !matches!(polled, Poll::Ready(Err(_)));
        }
        Call::CloseReceiver => ends.receiver.as_mut()?.close(),
        Call::DropReceiver => drop(ends.receiver.take()?),
    }
    Some(if connected { Ok(()) } else { Err(Disconnected) })
}

/// The receiver has never been polled and has given no value, yet it counts as complete.
#[test]
#[should_panic(expected = "called after complete")]
fn a_failed_try_recv_makes_the_first_poll_panic() {
    let mut ends = Ends::default();
    for call in [Call::DropSender, Call::TryReceive, Call::PollReceiver] {
        channel(&mut ends, call);
    }
}
