//! Says, in the user's words, what a root takes for granted.

use std::collections::{BTreeMap, BTreeSet};

use shapecheck_ir::{Program, Text, TypeId, TypeKind};

use super::needs::{Need, Needs, Shape, ShapeId, ShapeKind, is_record};
use super::{Export, ParameterKind};

/// `inferred` has the cells whose values no contract states, and whether they may be null.
pub fn assumptions(
    program: &Program,
    export: &Export,
    needs: &Needs,
    inferred: &BTreeSet<(ShapeId, i64, bool)>,
    is_stated: bool,
) -> Vec<Text> {
    let (clauses, described) = Default::default();
    let blocks = usize::from(is_stated || !needs.globals.is_empty());
    let mut speaker = Speaker { program, export, needs, clauses, described, blocks };
    for &(id, offset, may_be_null) in inferred {
        let holder = match needs.globals.iter().find(|global| global.1 == id) {
            _ if id == needs.parameters => SetParameter::Parameters,
            Some(&(global, _)) => SetParameter::Object(program.globals[global].name.to_string()),
            None => SetParameter::Each,
        };
        let shape = needs.with_its_kin(program, id);
        if let Some(&need) = shape.cells.get(&offset) {
            speaker.cell(&holder, &shape, offset, Need { may_be_null, ..need });
        }
    }
    let Speaker { mut clauses, blocks, .. } = speaker;
    for &(global, _) in &needs.globals {
        if !program.initial_pointers(global).is_empty() {
            let name = &program.globals[global].name;
            clauses.push(format!("`{name}` holds the addresses that it starts with"));
        }
    }
    let mut seen = BTreeSet::new();
    clauses.retain(|clause| seen.insert(clause.clone()));
    if blocks > 1 {
        clauses.push("these blocks are separate, and the caller keeps them in reach".into());
    }

    let function = &program.functions[export.function];
    let name = function.source.map_or(&function.name, |it| &program.source_functions[it].name);
    let stated = is_stated.then(|| {
        format!(
            "`{name}` is called as its preconditions say, and each pointer that they follow leads to \
             a heap block of its own, unless they equate it with another or find it by a search"
        )
    });
    let guessed = (!clauses.is_empty())
        .then(|| format!("when `{name}` is called, {} (inferred)", clauses.join("; ")));
    stated.into_iter().chain(guessed).map(Text::from).chain(export.assumptions.clone()).collect()
}

/// How to name the cells of a block.
enum SetParameter {
    Parameters,
    /// An expression for a pointer to the block.
    Pointer(String),
    /// An expression for the block.
    Object(String),
    /// Any block of its type.
    Each,
}

struct Speaker<'a> {
    program: &'a Program,
    export: &'a Export,
    needs: &'a Needs,
    clauses: Vec<String>,
    /// The first pointer to each shape.
    described: BTreeMap<ShapeId, String>,
    blocks: usize,
}

impl Speaker<'_> {
    fn path(&self, shape: &Shape, offset: i64) -> Option<String> {
        let (ty, start) = shape.view?;
        field_path(self.program, ty, offset - start).filter(|path| !path.is_empty())
    }

    /// An expression for a cell, if there is one.
    fn expression(&self, holder: &SetParameter, shape: &Shape, offset: i64) -> Option<String> {
        Some(match (holder, self.path(shape, offset)) {
            (SetParameter::Parameters, _) => self.export.params[offset as usize].name.to_string(),
            (SetParameter::Pointer(it), Some(path)) if it.starts_with('*') => {
                format!("({it})->{path}")
            }
            (SetParameter::Pointer(pointer), Some(path)) => format!("{pointer}->{path}"),
            (SetParameter::Object(object), Some(path)) => format!("{object}.{path}"),
            (SetParameter::Pointer(pointer), None) if offset == 0 => format!("*{pointer}"),
            (SetParameter::Object(object), None) if shape.end <= self.word() => object.clone(),
            (SetParameter::Pointer(_) | SetParameter::Object(_) | SetParameter::Each, _) => {
                return None;
            }
        })
    }

    fn word(&self) -> i64 {
        self.program.target.pointer_size.into()
    }

    fn name(&self, holder: &SetParameter, shape: &Shape, offset: i64) -> String {
        match (self.expression(holder, shape, offset), holder, self.path(shape, offset)) {
            (Some(expression), ..) => format!("`{expression}`"),
            (_, SetParameter::Pointer(it) | SetParameter::Object(it), _) => {
                format!("the cell at byte {offset} of `{it}`")
            }
            (.., Some(path)) => format!("the `{path}` of each {}", self.type_name(shape)),
            _ => format!("the cell at byte {offset} of each {}", self.type_name(shape)),
        }
    }

    fn type_name(&self, shape: &Shape) -> String {
        shape.view.map_or("block".into(), |view| format!("`{}`", self.program.types[view.0].name))
    }

    fn cell(&mut self, holder: &SetParameter, own: &Shape, offset: i64, need: Need) {
        let name = self.name(holder, own, offset);
        for &(_, greater) in own.limits.iter().filter(|limit| limit.0 == offset) {
            let greater = self.name(holder, own, greater);
            self.clauses.push(format!("{name} is between 0 and {greater}"));
        }
        let Some(id) = need.shape else { return };
        let shape = &self.needs.shapes[id];
        let expression = self.expression(holder, own, offset);
        let is_aggregate = matches!(holder, SetParameter::Parameters)
            && matches!(self.export.params[offset as usize].kind, ParameterKind::Aggregate(_));
        let inner = match expression {
            Some(expression) if is_aggregate => SetParameter::Object(expression),
            Some(expression) if !shape.is_recursive => SetParameter::Pointer(expression),
            _ => SetParameter::Each,
        };
        let target = match &shape.kind {
            ShapeKind::Record => self.record(shape),
            ShapeKind::String => "a NUL-terminated string".into(),
            ShapeKind::Array(count) => format!(
                "{}{} {}",
                if count.is_index { "more than " } else { "" },
                self.name(holder, own, count.cell),
                if count.stride == 1 { "bytes" } else { "elements" }
            ),
            ShapeKind::Function(_) => {
                "a function that neither frees nor changes what it can reach".into()
            }
        };
        if !is_aggregate {
            let null = if need.may_be_null { "is null or " } else { "" };
            let heap = if shape.freed.is_some() { ", which it may free" } else { "" };
            self.clauses.push(format!("{name} {null}points to {target}{heap}"));
            self.blocks += usize::from(!matches!(shape.kind, ShapeKind::Function(_)));
            self.blocks += usize::from(shape.is_recursive);
        }
        let has_parts = shape.cells.values().any(|need| need.shape.is_some_and(|it| it != id));
        match self.described.get(&id) {
            Some(first) if *first != name && (has_parts || !shape.limits.is_empty()) => {
                self.clauses.push(format!("what is said of {first} holds for {name} too"));
            }
            Some(_) => {}
            None => {
                self.described.insert(id, name.clone());
                self.cells_of(id, &inner, &name);
            }
        }
    }

    fn cells_of(&mut self, id: ShapeId, holder: &SetParameter, pointer: &str) {
        let shape = &self.needs.shapes[id];
        if let ShapeKind::Function(_) = shape.kind {
            let result = SetParameter::Object(format!("{}(..)", pointer.trim_matches('`')));
            let cell = Shape { end: self.word(), ..Shape::default() };
            return shape.cells.values().for_each(|&need| self.cell(&result, &cell, 0, need));
        }
        for (&offset, &need) in &shape.cells {
            if shape.back == Some(offset) && !need.may_be_null && shape.ring.is_none() {
                self.cell(
                    &SetParameter::Pointer(pointer.trim_matches('`').into()),
                    shape,
                    offset,
                    need,
                );
            } else if shape.back != Some(offset) && need.shape != Some(id) {
                self.cell(holder, shape, offset, need);
            }
        }
    }

    fn record(&self, shape: &Shape) -> String {
        let size = shape.end.abs_diff(shape.start);
        let ty = shape.view.map(|view| view.0);
        let block = match ty.map(|ty| (is_record(self.program, ty), self.program.types[ty].size)) {
            Some((_, own)) if own == size => format!("valid {}", self.type_name(shape)),
            Some((true, _)) => {
                format!("valid {} in a block of {size} bytes", self.type_name(shape))
            }
            _ if size == 0 => "block".into(),
            _ => format!("block of {size} valid bytes"),
        };
        let name = |offset: i64| match self.path(shape, offset) {
            Some(path) => format!("`{path}`"),
            None => format!("the cell at byte {offset}"),
        };
        let is_own_link = |&(&offset, need): &(&i64, &Need)| {
            let target = need.shape.map(|it| &self.needs.shapes[it]);
            shape.back != Some(offset) && target.is_some_and(|target| std::ptr::eq(target, shape))
        };
        let links: Vec<_> = shape.cells.iter().filter(is_own_link).map(|it| name(*it.0)).collect();
        let kind = match (links.len(), shape.ring) {
            (0, _) if shape.start < 0 => return format!("byte {} of a {block}", -shape.start),
            (0, _) => return format!("a {block}"),
            (_, Some(_)) => "a ring",
            (1, None) => "a null-terminated list",
            (_, None) => "a tree",
        };
        let back = shape.back.map(|back| {
            let is_null = shape.cells[&back].may_be_null && shape.ring.is_none();
            format!(
                ", and back by {}{}",
                name(back),
                if is_null { " (null in the first)" } else { "" }
            )
        });
        format!("{kind} of {block} linked by {}{}", links.join(" and "), back.unwrap_or_default())
    }
}

/// The way through fields and elements to the cell at `offset`. It is empty for a scalar.
pub fn field_path(program: &Program, ty: TypeId, offset: i64) -> Option<String> {
    let offset = u64::try_from(offset).ok().filter(|&offset| offset < program.types[ty].size)?;
    let joined = |first: String, rest: String| match first.is_empty()
        || rest.is_empty()
        || rest.starts_with('[')
    {
        true => first + &rest,
        false => format!("{first}.{rest}"),
    };
    match &program.types[ty].kind {
        TypeKind::Scalar | TypeKind::Pointer | TypeKind::Opaque => (offset == 0).then(String::new),
        TypeKind::Array { element, .. } => {
            let size = program.types[*element].size.max(1);
            let rest = field_path(program, *element, (offset % size) as i64)?;
            Some(joined(format!("[{}]", offset / size), rest))
        }
        TypeKind::Record(fields) => fields.iter().find_map(|field| {
            let rest = field_path(program, field.ty, offset as i64 - field.offset as i64)?;
            Some(joined(field.name.to_string(), rest))
        }),
    }
}
