//! The file that `--report` writes. Its fields are a contract with users: add, but never rename.

use std::path::Path;

use serde::Serialize;
use shapecheck_analysis::{Certainty, Finding, FunctionVerdict, Outcome, Verdict};
use shapecheck_ir::{Language, SpanId};

use super::sources::Sources;
use crate::error::{Context, Result};
use crate::levels::Levels;

#[derive(Serialize)]
pub struct Build {
    pub target: Option<String>,
    pub features: Vec<String>,
    pub rustc: Option<String>,
}

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    verdict: &'static str,
    build: &'a Build,
    findings: Vec<ReportedFinding<'a>>,
    functions: Vec<ReportedFunction<'a>>,
}

#[derive(Serialize)]
struct ReportedFinding<'a> {
    code: &'static str,
    certainty: &'static str,
    level: &'static str,
    message: &'a str,
    function: Option<&'a str>,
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
    sources: &Sources,
    build: &Build,
    outcome: &Outcome,
    levels: &Levels,
) -> Result<()> {
    let verdict = if outcome.findings.iter().any(|it| it.certainty == Certainty::Confirmed) {
        "faulty"
    } else if outcome.functions.iter().all(|it| it.verdict == Verdict::Proved)
        && outcome.findings.is_empty()
    {
        "proved"
    } else {
        "unproved"
    };
    let report = Report {
        format: 1,
        verdict,
        build,
        findings: outcome.findings.iter().map(|it| finding(sources, it, levels)).collect(),
        functions: outcome.functions.iter().map(|it| function(sources, it)).collect(),
    };
    let text = serde_json::to_string_pretty(&report).cannot("write", path)?;
    std::fs::write(path, text + "\n").cannot("write", path)
}

fn finding<'a>(
    sources: &Sources<'a>,
    finding: &'a Finding,
    levels: &Levels,
) -> ReportedFinding<'a> {
    let trace = finding.trace.iter().map(|step| ReportedStep {
        location: location(sources, step.span),
        function: sources.function_name(step.span),
        message: &step.message,
    });
    ReportedFinding {
        code: finding.code.name(),
        certainty: match finding.certainty {
            Certainty::Confirmed => "confirmed",
            Certainty::Possible => "possible",
        },
        level: levels.of_finding(finding).name(),
        message: &finding.message,
        function: sources.function_name(finding.span),
        location: location(sources, finding.span),
        trace: trace.collect(),
    }
}

fn function<'a>(sources: &Sources<'a>, function: &'a FunctionVerdict) -> ReportedFunction<'a> {
    let source = &sources.program.source_functions[function.function];
    let (verdict, reason) = match &function.verdict {
        Verdict::Proved => ("proved", None),
        Verdict::Faulty => ("faulty", None),
        Verdict::Unproved(reason) => ("unproved", Some(reason.as_str())),
    };
    ReportedFunction {
        name: &source.name,
        language: match source.language {
            Language::Rust => "rust",
            Language::C => "c",
        },
        location: location(sources, source.span),
        verdict,
        reason,
        assumptions: &function.assumptions,
    }
}

fn location(sources: &Sources, span: SpanId) -> Location {
    let span = sources.span(span);
    Location { file: sources.path(span.file), line: span.start.line, column: span.start.column }
}
