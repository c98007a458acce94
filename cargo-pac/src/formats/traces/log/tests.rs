use crate::formats::traces::dialect::ColumnFlags;
use crate::formats::traces::tests::{read_with, traces};

fn flags(time: &str) -> ColumnFlags {
    ColumnFlags { time_column: Some(time.to_owned()), ..ColumnFlags::default() }
}

fn warnings(text: &str) -> String {
    read_with(text, &ColumnFlags::default()).unwrap().1.warnings.join("\n")
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let error = traces(text).unwrap_err();
    assert!(error.contains(cause), "{text}: {error}");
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
        ["\"2024-03-01 10:00:00,090\"", "\"2024-03-01 10:00:00,100\""],
        ["2024-03-01 10:30:00.5 +0100 CET", "2024-03-01 10:00:00 +0000 UTC"],
        ["\"Thu, 29 Feb 2024 10:00:00 GMT\"", "\"Fri, 01 Mar 2024 09:00:00 +0100\""],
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
fn a_total_below_the_rows_is_no_step() {
    for total in ["Total,2", "Grand total:,", "TOTAL,2.0"] {
        assert_eq!(traces(format!("case,op\n1,a\n1,b\n{total}\n")).unwrap(), ["a b = ok ok"]);
    }
    assert_eq!(traces("case,op\ntotal,1\ntotal,2").unwrap(), ["1 2 = ok ok"]);
}

#[test]
fn step_numbers_that_contradict_the_rows_are_asked_about() {
    let text = "case,step,op\n1,2,b\n1,1,a\n";
    assert_refused(text, "the numbers in `step` give another order than the rows");
    assert_eq!(read_with(text, &flags("step")).unwrap().0, ["a b = ok ok"]);
    assert_eq!(traces("case,step,op\n1,1,a\n1,2,b").unwrap(), ["a b = ok ok"]);
}

#[test]
fn an_order_that_is_in_doubt_is_asked_about() {
    let two = "case,op,start time,end time\n1,a,1,4\n1,b,2,3\n";
    assert!(traces(two).unwrap_err().contains("choose one with --time-column"));
    assert_eq!(read_with(two, &flags("End Time")).unwrap().0, ["b a = ok ok"]);
    assert!(
        traces("case,op,date\n1,a,01/02/2024\n1,b,02/01/2024").unwrap_err().contains("month first")
    );
    assert_eq!(traces("case,op,date\n1,b,02/02/2024\n1,a,01/02/2024").unwrap(), ["a b = ok ok"]);
    let unread = "case,op,time\n1,a,2\n1,b,noon\n";
    assert_refused(unread, "f:3: `noon` in `time` is no time");
    assert!(read_with(unread, &flags("time")).unwrap_err().starts_with("f:3: `noon`"));
}

#[test]
fn a_log_that_has_its_newest_row_first_is_read_from_its_end() {
    for times in [["2024-03-02", "2024-03-01", "2024-03-01"], ["10:05", "10:00", "10:00"]] {
        let text = format!("case,op,time\n1,c,{}\n1,b,{}\n1,a,{}\n", times[0], times[1], times[2]);
        assert_eq!(traces(text).unwrap(), ["a b c = ok ok ok"]);
    }
    for (text, cause) in [
        ("case,op,date\n1,a,2024-03-01\n1,b,2024-03-01\n2,a,2024-02-01", "the same `date`"),
        ("case,op,time\n1,a,120\n1,b,15\n1,c,3", "may hold durations"),
        ("case,op,time\n1,a,10:59\n1,b,12:30\n1,c,1:15", "12-hour clock"),
        ("case,op,updated_timestamp\n1,a,2024-03-02\n1,b,2024-03-01", "give another order"),
        ("action,user,outcome\na,ann,ok\nb,ann,ok", "--case-column"),
    ] {
        assert_refused(text, cause);
    }
    assert_refused("case,op,time\n1,b,23:50\n1,a,00:10", "may pass midnight");
}

#[test]
fn outcomes_are_found_under_their_usual_names_or_asked_about() {
    for text in ["case,op,ok\n1,a,true\n1,b,false", "case,op,status\n1,a,Succeeded\n1,b,failed"] {
        assert_eq!(traces(text).unwrap(), ["a b = ok refused"]);
    }
    assert_refused("case,op,went\n1,a,true\n1,b,false", "`went` may hold the outcomes");
}

#[test]
fn json_events_read_like_rows() {
    let events = [
        r#"{"case": 1, "action": "a", "ok": true}"#,
        r#"{"action": "b", "ok": false, "case": 1, "more": {"x": [1]}}"#,
    ];
    for text in [events.join("\n"), format!("[\n{}\n]", events.join(",\n"))] {
        assert_eq!(traces(text).unwrap(), ["a b = ok refused"]);
    }
    assert_refused(&format!("{}\n\n7", events[0]), "f:3: expected a JSON object");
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
    assert_refused("id,action\n1,a\n2,b\n", "each would be a trace of one step");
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
fn xes_names_actions_by_its_classifier_and_takes_no_sparse_key_for_the_outcome() {
    let event = |keys: &[(&str, &str)]| {
        let keys =
            keys.iter().map(|(key, value)| format!(r#"<string key="{key}" value="{value}"/>"#));
        format!("<event>{}</event>", String::from_iter(keys))
    };
    let events = [
        event(&[("concept:name", "x"), ("task name", "a"), ("who", "p"), ("Accepted", "false")]),
        event(&[("concept:name", "x"), ("task name", "b"), ("who", "q")]),
    ];
    let classifier = r#"<classifier name="c" keys="'task name' who"/>"#;
    let log = format!("<log>{classifier}<trace>{}</trace></log>", events.concat());
    assert_eq!(traces(log).unwrap(), ["a+p b+q = ok ok"]);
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
    assert_refused(&text.replace("11:00", "noon"), "`noon` in `time` is no time");
}

#[test]
fn what_looks_like_a_row_and_is_not_read_as_one_is_asked_about() {
    for (rows, doubt) in [
        ("#ABC,b\n", "f:3: this line is taken for a comment"),
        (
            "# 2,b,x\n# 3,b,x\n",
            "f:3: this line is taken for a comment, though that looks like data; there are 1 more",
        ),
        ("1,a,\"5 inch\n1,b,7\"\n", "f:3: this line has a quote that spans the next lines"),
    ] {
        assert_refused(&format!("case,op,note\n1,a,x\n{rows}"), doubt);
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
        ("id,order_id,op\n1,A,a\n2,A,b\n2,A,b", "`id` may be the case, and so may `order_id`"),
        ("case,action,activity\n1,a,b", "`action` may be the action, and so may `activity`"),
        ("case,op,result,status\n1,a,ok,error", "`result` may be the outcome, and so may `status`"),
    ] {
        assert_refused(text, asked);
    }
    let keyed = XES.replace(
        "</event>",
        r#"<id key="traceId" value="x"/><id key="Action" value="y"/></event>"#,
    );
    assert_eq!(traces(keyed), traces(XES));
}

#[test]
fn symbols_that_may_be_merged_or_split_are_asked_about() {
    for text in ["2 2\n1 1 GET/a\n1 2 GET GET", "2 2\n1 2 G G\n1 1 G/a"] {
        assert_refused(text, "are taken for one action");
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
        assert_refused(&log(name), &format!("the dates in `{name}` give another"));
        assert_eq!(read_with(log(name), &flags("none")).unwrap().0, ["b a = ok ok"]);
    }
    assert_refused(&(log("when") + "\n1,c,"), "the dates in `when`");
    for (names, first, second) in [
        ("born,price", "2000-01-01,9", "2000-01-01,2"),
        ("created_at,updated_at", "2024-03-01,2024-03-09", "2024-03-02,2024-03-02"),
        ("deleted_at,timestamp_tz", ",UTC", ",UTC"),
        ("seen,output", "02/01/2024,2024-03-09", "01/02/2024,2024-03-02"),
    ] {
        let text = format!("case,op,{names}\n1,a,{first}\n1,b,{second}");
        assert_eq!(warnings(&text), "", "{names}");
    }
    let tied = "case,op,ts,logged_at\n1,b,2,2024-03-01\n1,a,1,2024-03-01";
    assert_eq!(traces(tied).unwrap(), ["a b = ok ok"]);
    let timed = "case,op,logged_at,time\n1,a,2024-03-01,35\n1,b,2024-03-02,2";
    assert_refused(timed, "with --time-column");
}

#[test]
fn times_that_leave_the_order_open_are_asked_about() {
    for (text, doubt) in [
        ("case,op,ts\n1,b,5\n1,a,5\n2,b,2\n2,a,1\n3,a,1\n3,b,2", "line 3 have the same `ts`"),
        ("case,op,date,hour\n1,b,2024-03-01,12\n1,a,2024-03-01,11", "have the same `date`"),
        (
            "case,op,date,time\n1,a,2024-03-01,10:00\n1,b,2024-03-01,",
            "f:3: `` in `time` is no time",
        ),
        ("case,op,time\n1,b,20240301110000123456789\n1,a,1", "is no time"),
    ] {
        assert_refused(text, doubt);
    }
    assert_eq!(warnings("case,op,time\n1,a,1\n1,b,1\n1,c,2"), "");
}

#[test]
fn a_row_above_the_header_that_looks_like_data_is_asked_about() {
    for (text, doubt) in [
        ("1,a,ok\ncase,action,outcome\n3,a,ok", "f:1: this line is taken for a title"),
        ("ticket,step,kind\nT1,Verify ID,action\nT1,a,b", "f:1: this line is taken for a title"),
        ("1,a,ok\ncase,op,outcome,note\n3,a,ok,x", "f:1: this line is taken for a title"),
        ("#1001,a,pending\n#1001,b,ok", "f:1: this line is taken for a title"),
        ("# 1001,a,ok\n1002,a,ok", "f:1: this line is taken for a comment"),
        ("case,op,outcome\n# 1001,\"a, b\",ok\n1002,a,ok", "f:2: this line is taken for a comment"),
        ("case,op\nNULL,a\nNULL,b", "the rows whose trace id is `NULL`"),
    ] {
        assert_refused(text, doubt);
    }
    for top in
        ["Orders,,\ncase,op,outcome", "# case,op,outcome", "# shop,,", "# columns: who, what, how"]
    {
        assert_eq!(warnings(&format!("{top}\n1,a,ok\n1,b,ok")), "");
    }
}
