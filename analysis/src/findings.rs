//! Words for witnesses and alarms.

use std::path::Path;

use shapecheck_ir::{Position, Program, SpanId, Violation};
use shapecheck_prove::Alarm;
use shapecheck_refute::{Witness, cause};

use crate::referee::Review;
use crate::{Certainty, Finding, Step, StepKind};

/// `None` if the fault has no place in the user's source.
pub fn shown_finding(
    program: &Program,
    Witness { failure, replay, .. }: &Witness,
    Review { story, objection }: &Review,
) -> Option<Finding> {
    let (&place, calls) = failure.stack.split_last()?;
    // A call that frees what it returns is found out by its caller, whose code is placed at the signature.
    let function = program.spans[place].function;
    let is_callers =
        function.is_some_and(|it| program.source_functions[it].span == program.as_written(place));
    let freed = cause(program, failure).filter(|&it| {
        is_callers && program.spans[it].function == function && it != program.as_written(place)
    });
    let lines =
        story.iter().map(|(span, line)| step(program, StepKind::SafeCode, *span, line.clone()));
    let mut trace: Vec<Step> = lines.collect();
    let (created, ended) = match failure.fault.violation {
        Violation::OutOfScope(_) => ("the variable starts here", "its scope ends here"),
        _ => ("allocated here", "freed here"),
    };
    for (span, message) in [(failure.created, created), (failure.ended, ended)] {
        trace.extend(span.map(|span| step(program, StepKind::Block, span, message.to_owned())));
    }
    trace.extend(call_steps(program, calls, place));
    let (certainty, start) = if objection.is_none() {
        (Certainty::Confirmed, "")
    } else {
        (Certainty::Possible, "possible: ")
    };
    Some(Finding {
        code: failure.fault.code(),
        certainty,
        message: format!("{start}{}", failure.fault.headline(program)),
        label: match freed {
            Some(_) => "safe code can use this after it is freed".into(),
            None => failure.fault.label(objection.is_none()),
        },
        objection: objection.clone(),
        span: freed.unwrap_or(program.as_written(place)),
        broken_at: None,
        dependency: (failure.beyond.iter().map(|&span| program.spans[span].file))
            .rfind(|&file| program.files[file].is_dependency()),
        trace,
        replay: Some(replay.clone()),
    })
}

pub fn possible_finding(program: &Program, alarm: &Alarm) -> Option<Finding> {
    let (&place, calls) = alarm.stack.split_last()?;
    Some(Finding {
        code: alarm.fault.code(),
        certainty: Certainty::Possible,
        message: format!("possible: {}", alarm.fault.headline(program)),
        label: alarm.fault.label(false),
        span: program.as_written(place),
        broken_at: None,
        dependency: None,
        trace: call_steps(program, calls, place),
        objection: None,
        replay: None,
    })
}

fn step(program: &Program, kind: StepKind, span: SpanId, message: String) -> Step {
    Step { kind, span: program.as_written(span), message }
}

fn call_steps(program: &Program, calls: &[SpanId], place: SpanId) -> Vec<Step> {
    let callees = calls.iter().chain([&place]).skip(1);
    let mut steps: Vec<Step> = calls
        .iter()
        .zip(callees)
        .filter_map(|(&call, &inside)| {
            let callee = program.spans[inside].function?;
            // A closure's code, and an obligation's call, bear the name of the function itself.
            (program.spans[call].function != Some(callee)).then(|| {
                let message = format!("`{}` is called here", program.source_functions[callee].name);
                step(program, StepKind::Call, call, message)
            })
        })
        .collect();
    steps.dedup();
    steps
}

pub fn sort_key(program: &Program, span: SpanId) -> (&Path, Position, Position) {
    let span = &program.spans[span];
    (&program.files[span.file].path, span.start, span.end)
}
