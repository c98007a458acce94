//! tokio-rs/tokio#4161: a `DelayQueue` emptied by `remove` polls as pending, not as finished.
use pac_runtime::Action;
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tokio::time::Instant;
use tokio_util::time::delay_queue::{DelayQueue, Key};

/// Two timers, with times in milliseconds.
#[derive(Action, Clone, Copy, Debug)]
pub enum Op {
    Insert(#[action(values = [0, 1])] usize, #[action(values = [0, 100, 200])] u64),
    Reset(#[action(values = [0, 1])] usize, #[action(values = [0, 100, 200])] u64),
    Remove(#[action(values = [0, 1])] usize),
    Advance,
    Poll,
    Clear,
}

pub struct System {
    pub queue: DelayQueue<usize>,
    pub model: [Option<(Key, Instant)>; 2],
    pub runtime: Runtime,
}

impl Default for System {
    fn default() -> Self {
        let runtime =
            Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        Self { queue: runtime.block_on(async { DelayQueue::new() }), model: [None, None], runtime }
    }
}

/// Not `async`, so that the random tester can call it like the others.
pub fn driver(System { queue, model, runtime }: &mut System, op: Op) -> Option<Result<(), ()>> {
    let _inside = runtime.enter();
    let (now, ms) = (Instant::now(), Duration::from_millis);
    let mut ok = true;
    match op {
        Op::Insert(at, _) if model[at].is_some() => return None,
        Op::Insert(at, wait) => model[at] = Some((queue.insert(at, ms(wait)), now + ms(wait))),
        Op::Reset(at, wait) => {
            let (key, due) = model[at].as_mut()?;
            queue.reset(key, ms(wait));
            *due = now + ms(wait);
        }
        Op::Remove(at) => assert_eq!(queue.remove(&model[at].take()?.0).into_inner(), at),
        Op::Advance => runtime.block_on(tokio::time::sleep(ms(100))),
        Op::Poll => {
            let first = model.iter().flatten().map(|(_, due)| *due).min();
            let polled = queue.poll_expired(&mut Context::from_waker(Waker::noop()));
            ok = matches!(polled, Poll::Ready(Some(_)));
            match polled {
                Poll::Ready(Some(timer)) => {
                    assert!(model[timer.unwrap().into_inner()].take().unwrap().1 <= now);
                }
                Poll::Ready(None) => assert_eq!(first, None),
                Poll::Pending => {
                    assert!(first.is_some_and(|due| due >= now), "nothing to wait for")
                }
            }
        }
        Op::Clear => (_, *model) = (queue.clear(), [None, None]),
    }
    assert_eq!(queue.len(), model.iter().flatten().count());
    crate::reply(ok)
}
