//! tokio-rs/tokio#4161: a `DelayQueue` emptied by `remove` polls as pending, not as finished.
use pac_runtime::{Action, Handles, Pick, Reply, pac_adequate, reply};
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tokio_util::time::delay_queue::{DelayQueue, Key};

#[derive(Action, Clone, Debug)]
pub enum Op {
    Insert(u8, Duration),
    Reset(Pick, Duration),
    Remove(Pick),
    Advance(Duration),
    Poll,
    Clear,
}

pub type System = (DelayQueue<u8>, Handles<Key>);

pub const EXPECTED_PANIC: &str = "invalid key";

pub fn paused_runtime() -> Runtime {
    Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
}

#[pac_adequate(runtime = paused_runtime(), expect_panic = EXPECTED_PANIC)]
pub async fn driver((queue, keys): &mut System, op: Op) -> Option<Reply> {
    Some(match op {
        Op::Insert(value, wait) => reply!(keys.add(queue.insert(value, wait))),
        Op::Reset(pick, wait) => reply!(queue.reset(keys.get(pick)?, wait)),
        Op::Remove(pick) => reply!(queue.remove(&keys.take(pick)?).into_inner()),
        Op::Advance(time) => reply!(tokio::time::sleep(time).await),
        Op::Poll => match queue.poll_expired(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(timer) => reply!(timer.map(|timer| timer.unwrap().into_inner())),
            Poll::Pending => reply!(assert!(!queue.is_empty(), "nothing to wait for")),
        },
        Op::Clear => reply!(queue.clear()),
    })
}
