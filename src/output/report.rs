//! The file that `--report` writes. Its fields are a contract with users: add, but never rename.

use std::path::Path;

use serde::{Deserialize, Serialize};
use shapecheck_analysis::RootCause;

use crate::error::Result;
use crate::files;
use crate::judgement::{Complaint, Judgement, Suppression};
use crate::partition::Part;
use crate::results::{Finding, Function, Place, Results};

pub const FORMAT: u64 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Build {
    pub target: Option<String>,
    pub features: Vec<String>,
    pub rustc: Option<String>,
}

#[derive(Serialize)]
struct Report<'a> {
    format: u64,
    verdict: &'static str,
    build: &'a Build,
    findings: Vec<ReportedFinding<'a>>,
    functions: Vec<ReportedFunction<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partition: Option<&'a Part>,
}

#[derive(Serialize)]
struct ReportedFinding<'a> {
    code: &'static str,
    certainty: &'static str,
    level: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    suppressed: Option<Suppression>,
    message: &'a str,
    function: Option<&'a str>,
    cause: Option<&'a str>,
    location: Location,
    trace: Vec<ReportedStep<'a>>,
}

#[derive(Serialize)]
struct ReportedStep<'a> {
    #[serde(flatten)]
    location: Location,
    function: Option<&'a str>,
    message: &'a str,
}

#[derive(Serialize)]
struct ReportedFunction<'a> {
    name: &'a str,
    language: &'static str,
    location: Location,
    verdict: &'static str,
    reason: Option<&'a str>,
    root_cause: Option<&'a RootCause>,
    blocked_by: &'a [String],
    assumptions: &'a [String],
}

#[derive(Serialize)]
struct Location {
    file: String,
    line: u32,
    column: u32,
}

pub fn write(
    path: &Path,
    results: &Results,
    judgement: &Judgement,
    partition: Option<&Part>,
) -> Result<()> {
    let findings = results.findings.iter().zip(&judgement.complaints);
    let report = Report {
        format: FORMAT,
        verdict: results.verdict(),
        build: &results.build,
        findings: findings.map(|(it, complaint)| finding(results, it, complaint)).collect(),
        functions: results.functions.iter().map(|it| function(results, it)).collect(),
        partition,
    };
    files::write_json(path, &report)
}

fn finding<'a>(
    results: &Results,
    finding: &'a Finding,
    complaint: &Complaint,
) -> ReportedFinding<'a> {
    let trace = finding.trace.iter().map(|step| ReportedStep {
        location: location(results, &step.place),
        function: step.place.function.as_deref(),
        message: &step.message,
    });
    ReportedFinding {
        code: finding.code.name(),
        certainty: finding.certainty_name(),
        level: complaint.level.name(),
        suppressed: complaint.suppression,
        message: &finding.message,
        function: finding.place.function.as_deref(),
        cause: finding.cause().function.as_deref(),
        location: location(results, &finding.place),
        trace: trace.collect(),
    }
}

fn function<'a>(results: &Results, function: &'a Function) -> ReportedFunction<'a> {
    ReportedFunction {
        name: &function.name,
        language: if function.is_rust { "rust" } else { "c" },
        location: location(results, &function.place),
        verdict: function.verdict_name(),
        reason: function.reason(),
        root_cause: function.root_cause.as_ref(),
        blocked_by: &function.blocked_by,
        assumptions: &function.assumptions,
    }
}

fn location(results: &Results, place: &Place) -> Location {
    let (line, column) = (place.start.line, place.start.column);
    Location { file: results.relative(&place.file), line, column }
}
