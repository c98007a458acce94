//! Types of each shape that `--existing-tests` meets.

#![deny(warnings)]

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug, PartialEq)]
pub struct Table<K> {
    pub rows: BTreeMap<K, u16>,
}

pub static EMPTY: Table<u8> = Table::new();

impl<K: Ord> Table<K> {
    pub const fn new() -> Self {
        Self { rows: BTreeMap::new() }
    }

    pub fn insert(&mut self, key: K, value: u16) -> bool {
        self.rows.insert(key, value).is_none()
    }

    pub fn remove(&mut self, key: &K) -> Option<u16> {
        self.rows.remove(key)
    }

    pub fn pop(&mut self) -> Option<u16> {
        let Self { rows } = self;
        rows.pop_last().map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut u16> {
        self.rows.get_mut(key)
    }

    pub fn values(&self) -> impl Iterator<Item = &u16> {
        self.rows.values()
    }
}

#[derive(Debug, Default)]
pub struct Latch(pub bool);

impl Latch {
    pub fn flip(&mut self, to: bool) -> bool {
        let Latch(old) = std::mem::replace(&mut *self, Latch(to));
        old != to
    }
}

#[derive(Default)]
pub enum Light {
    #[default]
    Off,
}

impl Light {
    pub fn off(&mut self) -> bool {
        true
    }
}

type Queue = Arc<Mutex<VecDeque<u8>>>;

#[derive(Clone)]
pub struct Sender(Queue);

macro_rules! as_is {
    ($($item:tt)*) => { $($item)* };
}

as_is! {
    pub struct Receiver {
        queue: Queue,
    }
}

pub fn channel() -> (Sender, Receiver) {
    let queue = Queue::default();
    (Sender(queue.clone()), Receiver { queue })
}

impl Sender {
    pub fn send(&self, byte: u8) {
        self.0.lock().unwrap().push_back(byte);
    }
}

impl Receiver {
    pub fn receive(&self) -> Option<u8> {
        self.queue.lock().unwrap().pop_front()
    }

    pub fn wait(&self) -> impl Future<Output = u8> {
        Wait(self)
    }
}

struct Wait<'a>(&'a Receiver);

impl Future for Wait<'_> {
    type Output = u8;

    fn poll(self: std::pin::Pin<&mut Self>, _: &mut std::task::Context) -> std::task::Poll<u8> {
        self.0.receive().map_or(std::task::Poll::Pending, std::task::Poll::Ready)
    }
}

#[test]
fn what_a_future_calls_is_not_this_tests_call() {
    let ((_, receiver), waker) = (channel(), std::task::Waker::noop());
    let mut wait = std::pin::pin!(receiver.wait());
    assert!(wait.as_mut().poll(&mut std::task::Context::from_waker(waker)).is_pending());
}

#[test]
fn a_clone_sends_to_the_same_receiver() {
    let (sender, receiver) = channel();
    for count in [0, 3, 1, 0, 4, 2, 0, 0, 5, 1] {
        (0..count).for_each(|byte| sender.clone().send(byte));
        (0..count).for_each(|byte| assert_eq!(receiver.receive(), Some(byte)));
        (0..3).for_each(|_| assert_eq!(receiver.receive(), None));
    }
}
