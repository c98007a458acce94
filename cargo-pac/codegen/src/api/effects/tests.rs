use super::Effect::*;
use super::*;
use crate::testing::Library;

/// The effects of each method of the type `Subject` in `source`, but for those that only qualify others.
fn effects_in(source: &str) -> BTreeMap<String, Vec<Effect>> {
    let library = Library::of(source);
    let (index, subject) = (&library.index, library.def("Subject"));
    let (mut graph, methods) = (CallGraph::new(index, subject), index.methods(subject).into_iter());
    let telling = |it: &Effect| {
        ![OtherCrate, WritesShared, Iterates, OpensChannel, OwnPath, UsesFolder].contains(it)
    };
    methods
        .map(|it| (it.name.clone(), graph.reach(&it).effects.into_iter().filter(telling).collect()))
        .collect()
}

/// Each method's name starts with its one effect, or with `pure`.
#[track_caller]
fn assert_named_by_effect(source: &str) {
    let all = effects_in(source);
    assert!(!all.is_empty());
    for (name, effects) in all {
        let found = String::from_iter(effects.iter().map(|it| format!("{it:?}").to_lowercase()));
        let expected = name.split('_').next().filter(|it| *it != "pure").unwrap_or("");
        assert_eq!(found, expected, "{name}");
    }
}

#[test]
fn formatting_calls_no_method_that_is_only_named_write() {
    let source = "pub struct Subject; impl Subject {
        pub fn write(&self) { std::fs::write(\"a\", self.text()); }
        pub fn text(&self) -> String { let mut text = String::new(); write!(text, \"a\"); text } }";
    let effects = effects_in(source);
    assert_eq!((&effects["write"][..], &effects["text"][..]), (&[Files][..], &[][..]));
}

#[test]
fn an_operator_is_a_call() {
    assert_named_by_effect(
        "struct Sum; impl std::ops::Add for Sum { fn add(self, _: Sum) { std::fs::read(\"a\"); } }
        impl std::ops::Index<u8> for Sum { fn index(&self, _: u8) { std::fs::read(\"a\"); } }
        pub struct Failure; impl From<u8> for Failure { fn from(_: u8) { std::fs::read(\"a\"); } }
        pub struct Subject(Sum);
        impl Subject {
            pub fn files_by_adding(&self, other: Sum) { self.0 + other; }
            pub fn files_by_indexing(&self) { self.0[1]; }
            pub fn files_by_converting(&self) -> Result<(), Failure> { Err(1)? }
            pub fn pure_sum(&self, count: u8) { count + 1; }
        }",
    );
}

#[test]
fn a_call_is_followed_through_the_crate_however_it_is_written() {
    assert_named_by_effect(
        "use std::{fs, net::TcpStream as Stream, sync::{Arc, Mutex}};
        mod disk { pub fn wipe(name: &str) { inner(name) } fn inner(name: &str) { std::fs::remove_file(name); } }
        mod globbed { use std::fs::*; pub fn wipe() { remove_dir_all(\"x\"); } pub fn make() { Vec::new(); } }
        macro_rules! save { ($name:expr) => { $crate::disk::wipe($name) } }
        struct Inner; impl Inner { fn flush(&self) { fs::write(\"a\", \"\"); } fn len(&self) { self.flush() } }
        struct Lock; impl Drop for Lock { fn drop(&mut self) { disk::wipe(\"lock\") } }
        trait Tidy { fn tidy(&self) { disk::wipe(\"\") } } impl Tidy for Inner {}
        fn wipe() { disk::wipe(\"\") }
        static TABLE: &[fn()] = &[wipe];
        thread_local! { static LOCAL: () = wipe(); }
        static LAZY: std::sync::LazyLock<()> = std::sync::LazyLock::new(|| wipe());
        macro_rules! define { ($name:ident) => { fn $name() { wipe() } } } define!(defined);
        type Alias = fs::File;
        struct Parsed; impl FromStr for Parsed { fn from_str(_: &str) { wipe() } }
        struct Converted; impl From<u8> for Converted { fn from(_: u8) { wipe() } }
        trait Job { fn run(); } struct Chore; impl Job for Chore { fn run() { wipe() } }
        fn start<J: Job>() { J::run() }
        impl std::io::Write for Inner { fn write(&mut self) { wipe() } }
        pub struct Subject { inner: Arc<Mutex<Inner>>, items: Vec<u8>, others: Vec<Inner> }
        impl Subject {
            pub fn files_directly(&self) { fs::read(\"a\"); }
            pub fn files_in_a_helper(&self) { disk::wipe(\"a\") }
            pub fn files_by_a_glob(&self) { globbed::wipe() }
            pub fn files_in_a_macro(&self) { save!(\"a\") }
            pub fn files_as_a_value(&self) { [\"a\"].map(fs::remove_file); }
            pub fn files_behind_a_lock(&self) { self.inner.lock().unwrap().flush() }
            pub fn files_of_an_unknown_receiver(&self) { self.others.chunks(1).for_each(|it| it[0].flush()) }
            pub fn files_when_dropped(&self) { let _held = Lock; }
            pub fn files_in_a_provided_method(&self) { self.others[0].tidy() }
            pub fn files_in_a_nested_function(&self) { fn go() { fs::read(\"a\"); } go() }
            pub fn files_of_a_path(&self, name: &str) -> bool { std::path::Path::new(name).exists() }
            pub fn files_in_a_table(&self) { TABLE[0]() }
            pub fn files_in_a_thread_local(&self) { LOCAL.with(|_| ()) }
            pub fn files_in_a_lazy_static(&self) { *LAZY }
            pub fn files_in_a_defined_function(&self) { defined() }
            pub fn files_by_an_alias(&self) { Alias::create(\"a\"); }
            pub fn files_when_parsed(&self) { \"a\".parse::<Parsed>(); }
            pub fn files_when_converted(&self) { let _: Converted = 1.into(); }
            pub fn files_by_a_parameter(&self) { start::<Chore>() }
            pub fn files_when_written(&mut self) { writeln!(self.others[0], \"a\"); }
            pub fn files_of_metadata(&self) { std::path::Path::new(\"a\").metadata(); }
            pub fn network_by_another_name(&self) { Stream::connect(\"a\"); }
            pub fn process_by_a_local_import(&self) { use std::process::Command as Run; Run::new(\"a\"); }
            pub fn process_exit(&self) { ::std::process::exit(0) }
            /// Deletes the file at `path`, and blocks until it is gone.
            pub fn pure_whatever_its_words(&mut self, path: &str) { globbed::make(); self.items.len(); }
            pub fn pure_outside_tests(&self) { #[cfg(test)] disk::wipe(\"a\"); }
        }",
    );
}

#[test]
fn waits_clocks_and_randomness_are_told_apart() {
    assert_named_by_effect(
        "use std::time::{Duration, Instant}; use chrono::prelude::*;
        pub trait Clock { fn now(&self) -> Instant; }
        pub struct Messages<'s>(&'s Subject);
        impl Iterator for Messages<'_> { type Item = u8; fn next(&mut self) -> Option<u8> { self.0.inbox.recv().ok() } }
        struct Real; impl Clock for Real { fn now(&self) -> Instant { Instant::now() } }
        pub struct Subject { inbox: std::sync::mpsc::Receiver<u8>, born: Instant, clock: Box<dyn Clock>,
            tasks: tokio::sync::mpsc::Receiver<u8> }
        impl Subject {
            pub fn waits_for_a_message(&self) { self.inbox.recv(); }
            pub fn waits_when_drained(&self) -> Messages<'_> { Messages(self) }
            pub fn pure_poll(&self) { self.inbox.try_recv(); }
            pub async fn pure_future(&mut self) { self.tasks.recv().await; other().recv().await; }
            pub fn clock_timeout(&self, it: Duration) { self.inbox.recv_timeout(it); }
            pub fn clock_age(&self) { self.born.elapsed(); }
            pub fn clock_of_chrono(&self) { Utc::now(); }
            pub fn clock_sleep(&self, it: Duration) { std::thread::sleep(it) }
            pub fn clock_that_is_built(&mut self) { self.clock = Box::new(Real) }
            pub fn clocktrait_read(&self) { self.clock.now(); }
            pub async fn tokio_sleep(&self) { tokio::time::sleep(Duration::ZERO).await }
            pub fn random_id(&self) { uuid::Uuid::new_v4(); }
            pub fn random_roll(&self) -> u8 { rand::random() }
        }",
    );
}

#[test]
fn a_store_that_the_caller_supplies_is_not_judged_by_one_that_it_could_have() {
    let source = |constructor: &str| {
        format!(
            "pub trait Store {{ fn put(&mut self); }}
            pub struct Disk; impl Store for Disk {{ fn put(&mut self) {{ std::fs::write(\"a\", \"\"); }} }}
            pub struct Subject(Box<dyn Store>);
            impl Subject {{ pub fn save(&mut self) {{ self.0.put() }} {constructor} }}"
        )
    };
    assert_eq!(
        effects_in(&source("pub fn new(it: Box<dyn Store>) -> Self { Self(it) }"))["save"],
        []
    );
    assert_eq!(
        effects_in(&source("pub fn new() -> Self { Self(Box::new(Disk)) }"))["save"],
        [Files]
    );
}
