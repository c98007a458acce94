use pac_runtime::Action;

fn all<A: Action>() -> String {
    format!("{:?}", A::all())
}

#[derive(Action, Clone, Debug)]
enum Side {
    Left,
    Right,
}

#[test]
fn unit_variants_come_in_the_order_written() {
    assert_eq!(all::<Side>(), "[Left, Right]");
}

#[test]
fn finite_fields_need_no_list() {
    #[derive(Action, Clone, Debug, PartialEq)]
    enum Op {
        Power(bool),
        Dim(Option<bool>),
        #[cfg(any())]
        Absent,
    }
    #[derive(Action, Clone, Debug)]
    struct Nested(Option<Side>);
    assert_eq!(
        all::<Op>(),
        "[Power(false), Power(true), Dim(None), Dim(Some(false)), Dim(Some(true))]"
    );
    assert_eq!(
        format!("{:?}", Nested::all().into_iter().map(|n| n.0).collect::<Vec<_>>()),
        "[None, Some(Left), Some(Right)]"
    );
}

#[test]
fn values_may_be_an_array_a_range_a_constant_or_a_call() {
    const SIZES: &[usize] = &[0, 512];
    #[derive(Action, Clone, Debug, PartialEq)]
    enum Op {
        Say(#[action(values = ["hi"])] &'static str),
        Seek(#[action(values = -1..=0)] i64),
        Read(#[action(values = SIZES)] usize),
        Name(#[action(values = vec!["a".to_owned()])] String),
        Send(#[action(values = [b"", b"a"])] &'static [u8]),
    }
    assert_eq!(
        all::<Op>(),
        r#"[Say("hi"), Seek(-1), Seek(0), Read(0), Read(512), Name("a"), Send([]), Send([97])]"#
    );
}

#[test]
fn the_last_field_varies_fastest() {
    #[derive(Action, Clone, Debug, PartialEq)]
    struct Put {
        r#type: bool,
        #[action(values = [1, 2])]
        key: u8,
    }
    let pairs: Vec<_> = Put::all().iter().map(|put| (put.r#type, put.key)).collect();
    assert_eq!(pairs, [(false, 1), (false, 2), (true, 1), (true, 2)]);
}

#[test]
fn a_unit_struct_is_one_action() {
    #[derive(Action, Clone, Debug)]
    struct Tick;
    assert_eq!(all::<Tick>(), "[Tick]");
}

#[test]
fn types_lifetimes_and_constants_may_be_parameters() {
    #[derive(Action, Clone, Debug, PartialEq)]
    enum Op<'a, T, const N: u8>
    where
        T: Copy,
    {
        Inner(T),
        Below(#[action(values = 0..N)] u8),
        Text {
            #[action(values = ["a"])]
            text: &'a str,
        },
    }
    assert_eq!(
        all::<Op<bool, 1>>(),
        r#"[Inner(false), Inner(true), Below(0), Text { text: "a" }]"#
    );
}

#[test]
#[should_panic(expected = "`values = NONE` in `Op` is empty")]
fn a_variant_is_never_dropped_for_want_of_values() {
    const NONE: &[u8] = &[];
    #[derive(Action, Clone, Debug, PartialEq)]
    enum Op {
        Stop,
        Send(#[action(values = NONE)] u8),
    }
    Op::all();
}

#[test]
#[should_panic(expected = "more than 65536 values")]
fn an_endless_range_is_refused() {
    #[derive(Action, Clone, Debug, PartialEq)]
    struct Seek(#[action(values = 0..)] u64);
    Seek::all();
}
