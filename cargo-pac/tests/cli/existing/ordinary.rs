use shapes::{Latch, Table};

#[test]
fn fruit() {
    std::fs::write("written-by-a-test", "").unwrap();
    let mut table = Table { rows: Default::default() };
    for (key, value) in [("apple", 1000), ("pear", 2000), ("fig", 3000)] {
        assert!(table.insert(key, value) && !table.insert(key, value));
    }
    assert_eq!((table.remove(&"plum"), table.remove(&"pear")), (None, Some(2000)));
    assert_eq!((table.pop(), table.values().count()), (Some(3000), 1));
}

#[test]
fn latch() {
    let mut latch = Latch(false);
    assert!(!latch.flip(false) && Table::<u8>::new() == shapes::EMPTY);
}

#[test]
fn fails_only_in_the_copy() {
    assert_eq!(size_of::<Latch>(), 1);
}
