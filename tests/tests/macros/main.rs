//! The macros as users write them. Each driver here is itself a test, and `min_states` with
//! `max_states` pins the size of what it must learn.

mod attributes;
mod derive;
mod door;
mod drawn;
mod forms;
mod laws;
mod lints;
mod observe;
mod options;
mod planted_bugs;
mod rules;
mod standard_laws;
mod values;
mod view;
