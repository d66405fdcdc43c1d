//! Puts together the results of one check for several target triples.
//!
//! Guarantees that a function is proved only if it is proved for each triple that has it.

use shapecheck_analysis::{Certainty, Verdict};

use crate::results::{Finding, Function, Place, Results};

/// Also gives, for each finding, its index among those of all the parts in their order.
pub fn merge(parts: &[Results]) -> Option<(Results, Vec<usize>)> {
    let (first, others) = parts.split_first()?;
    let mut merged = first.clone();
    let mut origins: Vec<usize> = (0..first.findings.len()).collect();
    let findings = others.iter().flat_map(|part| &part.findings);
    for (origin, finding) in (origins.len()..).zip(findings) {
        let is_same =
            |known: &Finding| (&known.place, known.code) == (&finding.place, finding.code);
        match merged.findings.iter().position(is_same) {
            None => {
                merged.findings.push(finding.clone());
                origins.push(origin);
            }
            Some(at) if merged.findings[at].certainty == Certainty::Possible => {
                (merged.findings[at], origins[at]) = (finding.clone(), origin);
            }
            Some(_) => {}
        }
    }
    for part in others {
        let known = merged.functions.len();
        for function in &part.functions {
            let is_same =
                |it: &&mut Function| (&it.name, &it.place) == (&function.name, &function.place);
            match merged.functions[..known].iter_mut().find(is_same) {
                Some(known) => keep_worse(known, function),
                None => merged.functions.push(function.clone()),
            }
        }
        merged.functions.sort_by_cached_key(|function| order(&function.place));
        merged.packages.extend(part.packages.iter().cloned());
        merged.unlisted.extend(part.unlisted.iter().cloned());
        add_all(&mut merged.safe_files, &part.safe_files);
        add_all(&mut merged.files, &part.files);
        add_all(&mut merged.build.features, &part.build.features);
    }
    Some((merged, origins))
}

fn keep_worse(known: &mut Function, other: &Function) {
    match (&known.verdict, &other.verdict) {
        (Verdict::Proved, Verdict::Proved) => add_all(&mut known.assumptions, &other.assumptions),
        (Verdict::Proved, _) | (Verdict::Unproved(_), Verdict::Faulty) => *known = other.clone(),
        (Verdict::Unproved(_) | Verdict::Faulty, _) => {}
    }
}

fn order(place: &Place) -> (std::path::PathBuf, u32, u32) {
    (place.file.clone(), place.start.line, place.start.column)
}

fn add_all<T: Clone + Ord>(set: &mut Vec<T>, more: &[T]) {
    set.extend_from_slice(more);
    set.sort();
    set.dedup();
}
