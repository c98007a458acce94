use crate::formats::traces::dialect::ColumnFlags;
use crate::formats::traces::tests::{read_with, traces};

fn flags(time: &str) -> ColumnFlags {
    ColumnFlags { time_column: Some(time.to_owned()), ..ColumnFlags::default() }
}

fn warnings(text: &str) -> String {
    read_with(text, &ColumnFlags::default()).unwrap().1.warnings.join("\n")
}

#[test]
fn steps_follow_their_times_in_each_notation() {
    for [early, late] in [
        ["2024-03-01T11:00:00+02:00", "2024-03-01T10:00:00Z"],
        ["2024-03-01 10:00:00.25+00", "2024-03-01 10:00:00.5+00"],
        ["2024/03/01 09:59:59.000", "2024/03/01 10:00"],
        ["2024-03-01", "2024-03-01 00:00:01 UTC"],
        ["31.01.2024 10:00", "01.02.2024 09:00"],
        ["1/31/2024 11:00 AM", "1/31/2024 1:00 PM"],
        ["28 Feb 2024 10:00", "\"March 1, 2024, 09:00\""],
        ["9", "10.5"],
        ["1709287200000000001", "1709287200000000002"],
    ] {
        let text = format!("case,activity,timestamp\n1,b,{late}\n1,a,{early}\n");
        assert_eq!(traces(&text).unwrap(), ["a b = ok ok"], "{text}");
        assert_eq!(read_with(&text, &flags("none")).unwrap().0, ["b a = ok ok"]);
    }
    assert_eq!(traces("case,op,response_time\n1,a,9\n1,b,2").unwrap(), ["a b = ok ok"]);
}

#[test]
fn an_order_that_is_in_doubt_is_asked_about_or_warned_of() {
    let two = "case,op,start time,end time\n1,a,1,4\n1,b,2,3\n";
    assert!(traces(two).unwrap_err().contains("choose one with --time-column"));
    assert_eq!(read_with(two, &flags("End Time")).unwrap().0, ["b a = ok ok"]);
    assert!(
        traces("case,op,date\n1,a,01/02/2024\n1,b,02/01/2024").unwrap_err().contains("month first")
    );
    assert_eq!(traces("case,op,date\n1,b,02/02/2024\n1,a,01/02/2024").unwrap(), ["a b = ok ok"]);
    let unread = "case,op,time\n1,a,2\n1,b,noon\n";
    assert!(warnings(unread).contains("on line 3, `noon` is no time"));
    assert!(read_with(unread, &flags("time")).unwrap_err().starts_with("f:3: `noon`"));
    assert!(
        warnings("case,op,time\n1,c,2\n1,b,2\n1,a,1\n")
            .contains("lines 2 and 3 have the same time")
    );
}

#[test]
fn a_row_id_is_not_taken_for_the_case() {
    let text = "id,order_id,action,paid\n1,A,a,x\n2,B,b,x\n3,A,c,x\n";
    let (found, remarks) = read_with(text, &ColumnFlags::default()).unwrap();
    assert_eq!(found, ["a c = ok ok", "b = ok"]);
    let note = "f: traces by `order_id`; actions from `action`; every step is ok; steps in the order of the rows";
    assert_eq!(remarks.notes, [note]);
    let two = text.replace("paid", "userId");
    assert!(traces(&two).unwrap_err().contains("`order_id`, `userId` with --case-column"));
    let by = |name: &str| ColumnFlags { case_column: Some(name.into()), ..ColumnFlags::default() };
    assert_eq!(read_with(&two, &by("userId")).unwrap().0, ["a b c = ok ok ok"]);
    assert!(read_with(&two, &by("who")).unwrap_err().contains("no column `who`"));
    assert!(warnings("id,action\n1,a\n2,b\n").contains("each is a trace of one step"));
}

#[test]
fn no_row_is_lost_to_a_hash_or_a_quote() {
    assert_eq!(
        traces("#note\n#1001,a,ok\n#1001,b,ok\n1002,a,ok").unwrap(),
        ["a = ok", "a b = ok ok"]
    );
    assert_eq!(traces("#1,a,ok\n#1,b,ok").unwrap(), ["a b = ok ok"]);
    assert_eq!(
        traces("case,op\n1,a\n# a note, in two parts\n#more\n1,b").unwrap(),
        ["a b = ok ok"]
    );
    assert_eq!(
        traces("case, op\n1, \"a\"\n1,a\n1,\"\"\"a\"\"\"").unwrap(),
        ["a a \"a\" = ok ok ok"]
    );
    assert_eq!(traces("case,op,note\n1,a,\"x\n\"\"y\"\"\"\n1,b,").unwrap(), ["a b = ok ok"]);
    for rest in ["1,b,x\n", "1,b,\"again\n1,c,x\n"] {
        let error = traces(format!("case,op,note\n\n1,a,\"hi\n{rest}")).unwrap_err();
        assert_eq!(error, "f:3: a quote in this row is never closed");
    }
}

const XES: &str = r#"<?xml version="1.0"?>
<log><global scope="event"><string key="concept:name" value="none"/></global>
<trace><string key="concept:name" value="same"/>
  <event><date key="time:timestamp" value="2024-03-01T11:00:00.000+01:00"/>
    <string key="concept:name" value="b &amp; c"><string key="concept:name" value="inner"/></string></event>
  <event><string key="concept:name" value="a"/><date key="time:timestamp" value="2024-03-01T10:30:00.000+01:00"/></event>
</trace><trace/>
<trace><string key="concept:name" value="same"/>
  <event><string key="concept:name" value="a"/><date key="time:timestamp" value="2024-03-01T09:00:00Z"/></event>
</trace></log>"#;

#[test]
fn xes_gives_a_trace_for_each_element() {
    assert_eq!(traces(XES).unwrap(), ["a = ok", "a b & c = ok ok"]);
    assert!(warnings(XES).contains("1 of its traces have no event"));
    assert_eq!(
        traces(XES.replace("</log>", "")).unwrap_err(),
        "f:10: the file ends before `</log>`"
    );
    assert_eq!(traces(XES.replace(r#"value="a""#, "")).unwrap_err(), "f:6: this row has no action");
    let loose = XES.replacen("<trace>", "<events>", 1);
    assert_eq!(traces(loose).unwrap_err(), "f:4: this event is not directly in a trace");
    for end in (0..XES.len()).step_by(3) {
        assert!(traces(&XES[..end]).unwrap_err().starts_with("f:"));
    }
}

#[test]
fn the_start_and_the_end_of_an_activity_are_two_actions() {
    let text = "case,op,lifecycle:transition\n1,a,start\n1,a,COMPLETE\n";
    assert_eq!(traces(text).unwrap(), ["a+start a+complete = ok ok"]);
    assert_eq!(traces(text.replace("start", "complete")).unwrap(), ["a a = ok ok"]);
}

#[test]
fn a_date_and_a_time_of_day_are_one_moment() {
    let text =
        "case,op,date,time\n1,c,2024-03-02,09:00\n1,b,2024-03-01,11:00\n1,a,2024-03-01,10:00";
    assert_eq!(traces(text).unwrap(), ["a b c = ok ok ok"]);
    assert_eq!(warnings(text), "");
    assert!(warnings(&text.replace("11:00", "noon")).contains("so `time` orders no steps"));
}

#[test]
fn what_looks_like_a_row_and_is_not_read_as_one_is_warned_of() {
    for (rows, doubt) in [
        ("#ABC,b\n", "line 3 is taken for a comment"),
        (
            "# 2,b,x\n# 3,b,x\n",
            "line 3 is taken for a comment, though that looks like data; there are 1 more",
        ),
        ("1,a,\"5 inch\n1,b,7\"\n", "line 3 has a quote that spans the next lines"),
    ] {
        assert!(warnings(&format!("case,op,note\n1,a,x\n{rows}")).contains(doubt), "{rows}");
    }
    let quoting = "case,op,note\n\n# a 5,\"inch\n1,a,x\n\n1,b,7\"\n";
    assert_eq!(
        (traces(quoting).unwrap(), warnings(quoting)),
        (vec!["a b = ok ok".into()], "".into())
    );
    assert_eq!(
        traces(format!("{quoting}1,c,\"x")).unwrap_err(),
        "f:7: a quote in this row is never closed"
    );
    assert_eq!(traces("case, op, note\n1, \"a, b\"\n1, \"a, c\"").unwrap(), ["a, b a, c = ok ok"]);
}

#[test]
fn a_step_is_no_header_and_a_header_is_no_step() {
    assert_eq!(
        traces("test,a,ok\ntest,input,ok\ntest,a,no").unwrap(),
        ["a input a = ok ok refused"]
    );
    assert_eq!(
        traces("case,op,success\n1,a,no\ncase,op,success\n1,b,yes").unwrap(),
        ["a b = refused ok"]
    );
    assert_eq!(traces("case,op\ncaf\u{e9},a\ncafe\u{301},b").unwrap(), ["a b = ok ok"]);
}

#[test]
fn a_column_with_a_rival_is_asked_about() {
    for (text, asked) in [
        ("id,order_id,op\n1,A,a\n2,A,b\n2,A,b", "`id` is taken for the case, and not `order_id`"),
        ("case,action,activity\n1,a,b", "`action` is taken for the action, and not `activity`"),
        (
            "case,op,result,status\n1,a,ok,error",
            "`result` is taken for the outcome, and not `status`",
        ),
    ] {
        assert!(warnings(text).contains(asked), "{}", warnings(text));
    }
    let keyed = XES.replace(
        "</event>",
        r#"<id key="traceId" value="x"/><id key="Action" value="y"/></event>"#,
    );
    assert_eq!(traces(keyed), traces(XES));
}

#[test]
fn symbols_that_may_be_merged_or_split_are_warned_of() {
    for text in ["2 2\n1 1 GET/a\n1 2 GET GET", "2 2\n1 2 G G\n1 1 G/a"] {
        assert!(warnings(text).contains("are taken for one action"), "{text}");
    }
    assert_eq!(warnings("1 2\n1 3 GET/a PUT GET/a"), "");
}

#[test]
fn what_a_reader_leaves_out_is_noted() {
    for (text, note) in [
        ("2 2:1\n1 1 http:get\n1 1 http:put", "what follows a `:` in a symbol is left out"),
        (r#"{"actions": ["a"], "outcomes": ["ok"], "output": ["x"]}"#, "`output` on line 1"),
    ] {
        let notes = read_with(text, &ColumnFlags::default()).unwrap().1.notes;
        assert!(notes.concat().contains(note), "{notes:?}");
    }
}

#[test]
fn a_column_of_dates_orders_the_steps_or_is_asked_about() {
    let log = |name| format!("case,op,{name}\n1,b,2024-03-01T11:00Z\n1,a,2024-03-01T10:00Z");
    for name in [
        "Timestamp (UTC)",
        "timestamp_ms",
        "event_ts",
        "eventDatetime",
        "logged_at",
        "created_on",
        "RecordedDate",
        "TimeGenerated",
        "Completion Time",
    ] {
        assert_eq!(traces(log(name)).unwrap(), ["a b = ok ok"], "{name}");
    }
    for name in ["planned_date", "updated_at", "ts_delta", "time_ms", "when"] {
        assert_eq!(traces(log(name)).unwrap(), ["b a = ok ok"]);
        assert!(warnings(&log(name)).contains(&format!("the dates in `{name}` give another")));
        assert_eq!(read_with(log(name), &flags("none")).unwrap().1.warnings, [""; 0]);
    }
    assert!(warnings(&(log("when") + "\n1,c,")).contains("the dates in `when`"));
    for (names, first, second) in [
        ("born,price", "2000-01-01,9", "2000-01-01,2"),
        ("created_at,updated_at", "2024-03-01,2024-03-09", "2024-03-02,2024-03-02"),
        ("deleted_at,timestamp_tz", ",UTC", ",UTC"),
        ("seen,output", "02/01/2024,2024-03-09", "01/02/2024,2024-03-02"),
    ] {
        let text = format!("case,op,{names}\n1,a,{first}\n1,b,{second}");
        assert_eq!(warnings(&text), "", "{names}");
    }
    let tied = "case,op,time,logged_at\n1,b,2,2024-03-01\n1,a,1,2024-03-01";
    assert_eq!(traces(tied).unwrap(), ["a b = ok ok"]);
    let unread = traces("case,op,status,time\n1,a,ok,noon\n2,a,no,noon").unwrap_err();
    assert!(
        unread.contains("contradicts") && unread.contains("`time` orders no steps"),
        "{unread}"
    );
    let timed = "case,op,logged_at,time\n1,a,2024-03-01,35\n1,b,2024-03-02,2";
    assert!(traces(timed).unwrap_err().contains("choose one with --time-column"));
}

#[test]
fn times_that_leave_the_order_open_are_warned_of() {
    for (text, doubt) in [
        ("case,op,time\n1,b,5\n1,a,5\n2,b,2\n2,a,1", "lines 2 and 3 have the same time"),
        ("case,op,date,hour\n1,b,2024-03-01,12\n1,a,2024-03-01,11", "`date` never differs"),
        ("case,op,date,time\n1,a,2024-03-01,10:00\n1,b,2024-03-01,", "on line 3, `` is no time"),
        ("case,op,time\n1,b,20240301110000123456789\n1,a,1", "so `time` orders no steps"),
    ] {
        assert!(warnings(text).contains(doubt), "{}", warnings(text));
    }
    assert_eq!(warnings("case,op,time\n1,a,1\n1,b,1\n1,c,2"), "");
}

#[test]
fn a_row_above_the_header_that_looks_like_data_is_warned_of() {
    for (text, doubt) in [
        ("1,a,ok\ncase,action,outcome\n3,a,ok", "line 1 is taken for a title"),
        ("ticket,step,kind\nT1,Verify ID,action\nT1,a,b", "line 1 is taken for a title"),
        ("1,a,ok\ncase,op,outcome,note\n3,a,ok,x", "line 1 is taken for a title"),
        ("#1001,a,pending\n#1001,b,ok", "line 1 is taken for a title"),
        ("# 1001,a,ok\n1002,a,ok", "line 1 is taken for a comment"),
        ("case,op,outcome\n# 1001,\"a, b\",ok\n1002,a,ok", "line 2 is taken for a comment"),
        ("case,op\nNULL,a\nNULL,b", "the rows whose trace id is `NULL`"),
    ] {
        assert!(warnings(text).contains(doubt), "{text}: {}", warnings(text));
    }
    for top in
        ["Orders,,\ncase,op,outcome", "# case,op,outcome", "# shop,,", "# columns: who, what, how"]
    {
        assert_eq!(warnings(&format!("{top}\n1,a,ok\n1,b,ok")), "");
    }
}
