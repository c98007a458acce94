//! `--format json`. It holds no timings, so two runs on one commit print the same bytes.

use crate::gate::{Summary, TestResult};
use anyhow::Result;
use pac_runtime::__protocol::RESULT_VERSION;
use serde::Serialize;
use serde_json::{Value, json};

pub fn render(summary: &Summary) -> Result<Value> {
    if let Some(result) = summary.standalone() {
        return standalone(result);
    }
    let results = summary.results.iter().map(gated).collect::<Result<Vec<_>>>()?;
    Ok(json!({
        "version": RESULT_VERSION,
        "passed": summary.passed(),
        "headline": summary.headline(),
        "report_only": summary.report_only,
        "problems": summary.problems,
        "notes": summary.notes,
        "total": summary.total,
        "packages": summary.packages,
        "results": results,
        "ignored": summary.ignored,
    }))
}

fn gated(test: &TestResult) -> Result<Value> {
    let mut value = result(test)?;
    value["threshold"] = json!(test.threshold());
    value["passed"] = json!(test.passed());
    value["failures"] = json!(test.failures());
    value["code"].as_object_mut().map(|code| code.shift_remove("files"));
    Ok(value)
}

/// A result from outside any package.
fn standalone(test: &TestResult) -> Result<Value> {
    let mut value = result(&test.report)?;
    value["passed"] = json!(test.passed());
    value["failures"] = json!(test.failures());
    Ok(value)
}

/// One result, less what only the other reports need.
fn result(result: &impl Serialize) -> Result<Value> {
    let mut value = serde_json::to_value(result)?;
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|name, _| {
            !["model", "curve", "explanation", "seconds", "is_error"].contains(&name.as_str())
        });
    }
    if let Some(Value::Object(suite)) = value.get_mut("suite") {
        suite.shift_remove("untested");
    }
    Ok(value)
}
