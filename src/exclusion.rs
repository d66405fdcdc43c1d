//! Leaves out the code in excluded paths.
//!
//! Only a root that reaches nothing else is dropped, and all that it reaches is then unproved. So
//! excluded code that other code calls is still checked as part of that code.

use std::collections::BTreeSet;

use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{Program, SourceFunctionId};

use crate::settings::Settings;

const REASON: &str = "its path is excluded, so it is not checked for every caller";

pub fn apply(program: &mut Program, settings: &Settings) {
    let file = |id: SourceFunctionId| program.spans[program.source_functions[id].span].file;
    let files: BTreeSet<_> =
        program.files.keys().filter(|&id| settings.excludes(&program.files[id].path)).collect();
    if files.is_empty() {
        return;
    }
    let references = References::from_roots(program);
    let (mut kept, mut unchecked) = (Vec::new(), BTreeSet::new());
    for root in &program.roots {
        let reached = references.reach(Item::Function(root.function), |_| true);
        let sources: BTreeSet<_> =
            reached.iter().filter_map(|item| program.functions[item.function()?].source).collect();
        if !sources.is_empty() && sources.iter().all(|&id| files.contains(&file(id))) {
            unchecked.extend(sources);
        } else {
            kept.push(root.clone());
        }
    }
    program.roots = kept;
    for id in unchecked {
        let function = &mut program.source_functions[id];
        if function.checked || program.dependants.contains_key(&id) {
            function.gap.get_or_insert_with(|| REASON.into());
        }
    }
}
