//! Each finding, with the heap drawn step by step beside the source.

use std::fmt::Write;

use shapecheck_analysis::StepKind;

use super::code::{excerpt, link};
use super::{badge, escape, prose};
use crate::output::Sources;
use crate::pictures::Gallery;
use crate::pictures::heap::Step;
use crate::pictures::svg::Layout;
use crate::results::Finding;

pub fn section(sources: &Sources, gallery: &Gallery) -> String {
    let findings = sources.results.findings.iter().zip(&gallery.runs);
    findings.map(|(finding, steps)| card(sources, finding, steps)).collect()
}

fn card(sources: &Sources, finding: &Finding, steps: &[Step]) -> String {
    let mut html = format!(
        "<article class='finding'><h3>{} <span class='code'>{}</span> {}</h3><p>{}: {}",
        badge(finding.certainty_name()),
        finding.code,
        prose(&finding.message),
        link(sources, &finding.place),
        prose(&finding.label),
    );
    for step in finding.trace.iter().filter(|step| step.kind == StepKind::Block) {
        _ = write!(html, " · {}: {}", link(sources, &step.place), prose(&step.message));
    }
    html += "</p>";
    if steps.is_empty() {
        return html + &excerpt(sources, &finding.place, "fault") + "</article>\n";
    }

    _ = write!(
        html,
        "<div class='controls'><button data-move='-1'>← Back</button><button data-move='1'>Next →</button>\
         <input type='range' aria-label='Step' min='1' max='{0}' value='{0}'></div>",
        steps.len()
    );
    let layout = Layout::new(&steps.iter().map(|step| &step.picture).collect::<Vec<_>>());
    for (index, step) in steps.iter().enumerate() {
        let (place, class, caption) = match &step.place {
            Some(place) => (place, "current", format!("after line {}", place.start.line)),
            None => (&finding.place, "fault", prose(&finding.label)),
        };
        _ = writeln!(
            html,
            "<div class='step'{}><div>{}{}</div><figure><figcaption>Step {} of {}: {caption}</figcaption>{}</figure></div>",
            if index + 1 < steps.len() { " hidden" } else { "" },
            excerpt(sources, place, class),
            story(finding, step.told),
            index + 1,
            steps.len(),
            layout.draw(&step.picture),
        );
    }
    html + "</article>\n"
}

/// The safe code that triggers it, with the line that is running marked.
fn story(finding: &Finding, told: usize) -> String {
    let lines = finding.trace.iter().filter(|step| step.kind == StepKind::SafeCode);
    let line = |(number, step): (usize, &crate::results::Step)| {
        format!(
            "<span class='line{}'>{}</span>",
            if number == told { " current" } else { "" },
            escape(&step.message)
        )
    };
    match (1..).zip(lines).map(line).collect::<String>() {
        lines if lines.is_empty() => lines,
        lines => format!(
            "<pre class='story'><span class='path'>Safe code that triggers it</span>{lines}</pre>"
        ),
    }
}
