//! Draws an inferred shape by unfolding it a few times.

use std::collections::BTreeMap;

use shapecheck_analysis::{Shape, ShapeCall, ShapeField, ShapeRule, ShapeTerm};
use shapecheck_ir::Program;

use super::fields::leaves;
use super::{Node, Picture, Row, Style, Value};

const MOST_PER_TYPE: usize = 3;

/// By the name of the type. Only those that link blocks are worth drawing.
pub fn pictures(program: &Program, shapes: &[Shape]) -> BTreeMap<String, Vec<Picture>> {
    let mut all = BTreeMap::<_, Vec<Picture>>::new();
    for (index, shape) in shapes.iter().enumerate() {
        let links =
            |rule: &&ShapeRule| rule.calls.iter().any(|it| !is_payload(program, &shapes[it.shape]));
        for rule in shape.rules.iter().filter(links) {
            let mut drawing = Drawing { program, shapes, picture: Picture::default() };
            let branches = rule.calls.iter().filter(|call| call.shape == index).count();
            drawing.unfold(shape, rule, &[], if branches > 1 { 2 } else { 3 });
            let known = all.entry(program.types[shape.ty].name.to_string()).or_default();
            if !known.contains(&drawing.picture) {
                known.push(drawing.picture);
            }
        }
    }
    for pictures in all.values_mut() {
        let arrows = |it: &Picture| {
            let rows = it.nodes.iter().flat_map(|node| &node.rows);
            rows.filter(|row| matches!(row.value, Value::Arrow(_))).count()
        };
        pictures.sort_by_key(|picture| std::cmp::Reverse(arrows(picture)));
        pictures.truncate(MOST_PER_TYPE);
    }
    all
}

/// What a value of a type parameter owns.
fn is_payload(program: &Program, shape: &Shape) -> bool {
    program.types[shape.ty].size <= 1
}

struct Drawing<'a> {
    program: &'a Program,
    shapes: &'a [Shape],
    picture: Picture,
}

impl Drawing<'_> {
    fn add(&mut self, title: String, style: Style) -> usize {
        let id = self.picture.nodes.len();
        self.picture.nodes.push(Node { id, title, style, rows: Vec::new() });
        id
    }

    /// `arguments` are the values of the shape's parameters, where those are known.
    fn unfold(
        &mut self,
        shape: &Shape,
        rule: &ShapeRule,
        arguments: &[Option<Value>],
        levels: usize,
    ) -> usize {
        let id = self.add(self.program.types[shape.ty].name.to_string(), Style::Heap);
        let leaves = leaves(self.program, shape.ty, "");
        // What the fields that start structures point to.
        let mut targets: BTreeMap<u64, Value> = BTreeMap::new();
        let value_of = |term: &ShapeTerm, targets: &BTreeMap<u64, Value>| match term {
            ShapeTerm::Constant(0) => Some(Value::Text("null".into())),
            ShapeTerm::Constant(number) => Some(Value::Text(number.to_string())),
            ShapeTerm::This(_) => Some(Value::Arrow(id)),
            ShapeTerm::Param(name) => {
                arguments.get(shape.params.iter().position(|it| it == name)?)?.clone()
            }
            ShapeTerm::Field(offset, _) => targets.get(offset).cloned(),
            ShapeTerm::Hidden => None,
        };
        // A segment may end where another structure starts, so that comes first.
        let mut calls: Vec<_> = rule.calls.iter().collect();
        calls.sort_by_key(|call| call.end.is_some());
        for call in calls {
            let ShapeTerm::Field(offset, _) = call.start[0] else { continue };
            let arguments: Vec<_> =
                call.start[1..].iter().map(|it| value_of(it, &targets)).collect();
            let end = call.end.as_ref().map(|end| value_of(&end[0], &targets));
            targets.insert(offset, self.follow(call, &arguments, end, levels - 1));
        }
        for leaf in leaves {
            let field =
                rule.fields.iter().find(|field| field.0 == leaf.offset).map(|field| &field.2);
            let value = match field {
                Some(ShapeField::Is(ShapeTerm::Constant(0))) if !leaf.is_pointer => {
                    Value::Text("0".into())
                }
                Some(ShapeField::Is(term)) => value_of(term, &targets).unwrap_or_else(|| {
                    Value::Text(
                        if matches!(term, ShapeTerm::Param(_)) { "given" } else { "any" }.into(),
                    )
                }),
                Some(ShapeField::Within(range))
                    if range.end().saturating_sub(*range.start()) < 255 =>
                {
                    Value::Text(format!("{} to {}", range.start(), range.end()))
                }
                Some(ShapeField::Within(_) | ShapeField::Anything) => Value::Text("any".into()),
                None => Value::Text("unknown".into()),
            };
            self.picture.nodes[id].rows.push(Row { name: leaf.name, value });
        }
        id
    }

    /// `end` is given for a segment, with where it ends if that is known.
    fn follow(
        &mut self,
        call: &ShapeCall,
        arguments: &[Option<Value>],
        end: Option<Option<Value>>,
        levels: usize,
    ) -> Value {
        let shape = &self.shapes[call.shape];
        let name = &self.program.types[shape.ty].name;
        let richest = shape.rules.iter().max_by_key(|rule| rule.calls.len());
        match richest {
            _ if is_payload(self.program, shape) => Value::Text(format!("owns a {name}")),
            Some(rule) if levels > 0 && end.is_none() => {
                Value::Arrow(self.unfold(shape, rule, arguments, levels))
            }
            _ => {
                let or_null = if call.may_be_null && end.is_none() { ", or null" } else { "" };
                let id = self.add(
                    format!("more {}{or_null}", name.trim_start_matches("struct ")),
                    Style::Summary,
                );
                let last = end.flatten().map(|value| Row { name: "up to".into(), value });
                self.picture.nodes[id].rows.extend(last);
                Value::Arrow(id)
            }
        }
    }
}
