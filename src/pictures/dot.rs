//! Pictures for Graphviz.

use std::fmt::Write;

use super::{Picture, Style, Value};

/// One graph, with a cluster for each picture.
pub fn graph(pictures: &[(String, &Picture)]) -> String {
    let mut text =
        "digraph shapecheck {\n    rankdir=LR;\n    node [shape=record, fontname=monospace];\n"
            .to_owned();
    for (index, (title, picture)) in pictures.iter().enumerate() {
        _ = writeln!(
            text,
            "    subgraph cluster_{index} {{\n        label=\"{}\";",
            escape(title, "\"\\")
        );
        let name = |id: usize| {
            format!("n{index}_{}", picture.nodes.iter().take_while(|it| it.id != id).count())
        };
        for node in &picture.nodes {
            let mut label = escape(&node.title, IN_RECORDS);
            for (port, row) in node.rows.iter().enumerate() {
                let separator = if row.text().is_empty() { "" } else { ": " };
                _ = write!(
                    label,
                    "|<p{port}> {}",
                    escape(&format!("{}{separator}{}", row.name, row.text()), IN_RECORDS)
                );
            }
            let style = match node.style {
                Style::Heap => "",
                Style::Named => ", style=filled, fillcolor=gray92",
                Style::Dead => ", style=dashed, color=red",
                Style::Leaked => ", color=orange",
                Style::Summary => ", style=dashed",
            };
            _ = writeln!(text, "        {} [label=\"{label}\"{style}];", name(node.id));
            for (port, row) in node.rows.iter().enumerate() {
                if let Value::Arrow(target) = row.value {
                    _ = writeln!(text, "        {}:p{port} -> {};", name(node.id), name(target));
                }
            }
        }
        text += "    }\n";
    }
    text + "}"
}

const IN_RECORDS: &str = "\"\\{}|<>";

fn escape(text: &str, special: &str) -> String {
    crate::output::escape::line(text)
        .chars()
        .flat_map(|it| special.contains(it).then_some('\\').into_iter().chain([it]))
        .collect()
}
