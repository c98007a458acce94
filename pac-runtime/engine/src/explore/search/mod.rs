//! Searches for faults and for new behaviour. Nothing here learns a model.

mod accumulation;
mod arguments;
mod coverage;
mod deep_calls;
mod novelty;
mod opening;
mod past_faults;
mod random;
mod rare_calls;
mod reachability;
mod repeats;
mod samples;
mod view;

pub use arguments::ArgumentSearch;
pub use coverage::CoverageSearch;
pub use deep_calls::vary_deep_calls;
pub use novelty::NoveltySearch;
pub use past_faults::search_past_faults;
pub use random::RandomSearch;
pub use reachability::ReachabilitySearch;
pub use view::follow_view;
