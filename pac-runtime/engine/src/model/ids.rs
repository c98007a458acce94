//! Indices into flat tables. Each is 32 bits, to keep the tables small.

/// The most actions that a model may have.
pub const MOST_ACTIONS: usize = 4_096;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline(always)]
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            pub fn index(self) -> usize {
                self.0 as usize
            }

            /// The first `count` ids, in order.
            pub fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + Clone {
                (0..count as u32).map(Self)
            }
        }
    };
}

id! {
    /// An action, by its place in the alphabet.
    Symbol
}
id! {
    /// A group of actions that differ only in their arguments.
    Kind
}
id! {
    /// A state of a machine.
    StateId
}
id! {
    /// A node of the observation tree, and so the sequence that leads to it.
    NodeId
}

impl StateId {
    pub const START: Self = Self(0);
    /// Where a sequence goes once it has ended or left what the machine knows. It has no row.
    pub const DEAD: Self = Self(u32::MAX);
}

impl NodeId {
    pub const ROOT: Self = Self(0);
}

/// A sequence of actions.
pub type Word = Vec<Symbol>;
