//! A library with one of each thing that `init` must cope with.

mod shelf;

pub use shelf::{Batch, Entry, Plan, Shelf, Ticket};

pub mod labels {
    pub trait Labelled {
        fn label(&self) -> String;

        fn shout(&self) -> String {
            self.label().to_uppercase()
        }
    }
}

pub struct Plain;
