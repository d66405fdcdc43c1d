//! Draws the heap after each line of a faulty run that changes it.

use shapecheck_analysis::Replay;
use shapecheck_interp::{self as interp, Allocation, Event, Machine};
use shapecheck_ir::arithmetic::to_signed;
use shapecheck_ir::{ChoiceKind, Code, Op, Program, SpanId, TypeKind};

use super::fields::{Leaf, MOST_ELEMENTS, leaves};
use super::{Node, Picture, Row, Style, VARIABLES, Value};
use crate::reproduce::Transcript;
use crate::rerun::{Programs, Watcher};
use crate::results::Place;

/// Of a long run, only the last changes to the heap are drawn.
const MOST_STEPS: usize = 60;
const MOST_LINES: u64 = 600;
const MOST_NODES: usize = 32;
const MOST_ROWS: usize = 12;

pub struct Step {
    /// The line that has just run, or in the last step the one that is at fault.
    pub place: Option<Place>,
    /// How many lines of the story have been told.
    pub told: usize,
    pub picture: Picture,
}

/// Empty if the run cannot be retraced.
pub fn steps(programs: &Programs, replay: &Replay, code: Code) -> Vec<Step> {
    let film = |total| {
        let mut film = Film {
            program: &programs.raw,
            shows_leaks: code == Code::MemoryLeak,
            total,
            count: Count::default(),
            line: None,
            transcript: Transcript::new(programs, Default::default()),
            steps: Vec::new(),
        };
        programs.rerun(replay, code, &mut film).ok().map(|()| film)
    };
    let mut steps =
        film(None).and_then(|first| film(Some(first.count))).map_or(Vec::new(), |it| it.steps);
    if steps.len() > MOST_STEPS {
        let heap = |step: &Step| {
            Vec::from_iter(step.picture.nodes.iter().filter(|it| it.style != Style::Named).cloned())
        };
        steps.dedup_by(|later, earlier| later.place.is_some() && heap(later) == heap(earlier));
    }
    steps.drain(..steps.len().saturating_sub(MOST_STEPS));
    steps
}

#[derive(Clone, Copy, Default)]
struct Count {
    events: u64,
    lines: u64,
}

struct Film<'p> {
    program: &'p Program,
    shows_leaks: bool,
    /// How long the run is, once a first pass has found that out.
    total: Option<Count>,
    count: Count,
    line: Option<SpanId>,
    transcript: Transcript<'p>,
    steps: Vec<Step>,
}

impl Watcher for Film<'_> {
    fn event(&mut self, machine: &Machine<'_>, event: Event<'_>) {
        let program = self.program;
        let is_users = program.functions[machine.position().0].source.is_some();
        let span = machine.span().filter(|&span| is_users && program.is_user_span(span));
        let line = |span: SpanId| (program.spans[span].file, program.spans[span].start.line);
        // Scopes begin and end far from the lines that they belong to.
        let is_work = !matches!(event, Event::Execute(Op::Enter(_) | Op::Leave(_)));
        if span.is_some() && is_work && span.map(line) != self.line.map(line) {
            self.count.lines += 1;
            if self.total.is_some_and(|total| self.count.lines + MOST_LINES > total.lines) {
                self.shoot(machine, self.line, false);
            }
            self.line = span;
        }
        let told = self.transcript.story.len();
        self.transcript.event(machine, event);
        if self.transcript.story.len() > told {
            self.line = None;
        }
        self.count.events += 1;
        if self.total.is_some_and(|total| total.events == self.count.events) {
            self.shoot(machine, None, true);
        }
    }

    fn decided(&mut self, kind: Option<ChoiceKind>, value: u128) {
        self.transcript.decided(kind, value)
    }
}

impl Film<'_> {
    fn shoot(&mut self, machine: &Machine<'_>, line: Option<SpanId>, is_last: bool) {
        if line.is_none() && !is_last {
            return;
        }
        let mut scene =
            Scene { program: self.program, machine, shown: Vec::new(), names: Vec::new() };
        let picture = scene.draw(is_last && self.shows_leaks);
        let is_new =
            self.steps.last().map_or(!picture.nodes.is_empty(), |last| last.picture != picture);
        if is_new || is_last {
            let place = line.map(|span| Place::of(self.program, span));
            self.steps.push(Step { place, told: self.transcript.story.len(), picture });
        }
    }
}

struct Scene<'a> {
    program: &'a Program,
    machine: &'a Machine<'a>,
    /// The blocks that get a node.
    shown: Vec<usize>,
    /// The variable that a block is.
    names: Vec<(usize, &'a str)>,
}

impl<'a> Scene<'a> {
    fn block(&self, index: usize) -> &'a Allocation {
        &self.machine.memory().blocks()[index]
    }

    fn draw(&mut self, shows_leaks: bool) -> Picture {
        let mut nodes = Vec::from_iter(self.variables());
        self.add_pending(&mut nodes, Style::Heap);
        let blocks = self.machine.memory().blocks();
        for index in
            (0..blocks.len()).filter(|&it| blocks[it].live && blocks[it].allocator.is_heap())
        {
            if !self.shown.contains(&index)
                && (blocks[index].size > 1 || shows_leaks)
                && self.shown.len() < MOST_NODES
            {
                self.shown.push(index);
                self.add_pending(&mut nodes, if shows_leaks { Style::Leaked } else { Style::Heap });
            }
        }
        Picture { nodes }
    }

    /// Those of the innermost function of the user's, and the pointers of its callers.
    fn variables(&mut self) -> Option<Node> {
        let (program, mut rows, mut title) = (self.program, Vec::new(), None);
        let mut variables = Vec::new();
        for activation in self.machine.activations().rev() {
            let Some(source) = program.functions[activation.function].source else { continue };
            let is_innermost = title.is_none();
            title.get_or_insert(&program.source_functions[source].name);
            for (slot, block) in activation.body.slots.values().zip(activation.slots) {
                variables.extend(
                    slot.variable.as_deref().zip(*block).map(|it| (it, slot.ty, is_innermost)),
                );
            }
        }
        for ((name, index), ty, is_innermost) in variables {
            let leaves = leaves(program, ty, name);
            self.names.push((index, name));
            match &leaves[..] {
                [leaf] if is_innermost && leaf.size <= 16 => {
                    let is_set = self.block(index).read(leaf.offset, leaf.size as u8).uninit == 0;
                    rows.extend(is_set.then(|| self.row(index, leaf, 0)));
                }
                [_, _, ..] if leaves.iter().any(|leaf| leaf.is_pointer) => _ = self.show(index),
                _ => {}
            }
        }
        for (global, index) in self.machine.globals() {
            let global = &program.globals[global];
            self.names.push((index, &global.name));
            let word = program.target.pointer_size.into();
            if !global.read_only && global.size == word {
                let leaf = Leaf {
                    name: global.name.to_string(),
                    offset: 0,
                    size: word,
                    is_pointer: false,
                };
                rows.extend(Some(self.row(index, &leaf, 0)).filter(|row| row.text().is_empty()));
            }
        }
        rows.drain(..rows.len().saturating_sub(MOST_ROWS));
        let title = format!("{}()", title.filter(|_| !rows.is_empty())?.rsplit("::").next()?);
        Some(Node { id: VARIABLES, title, style: Style::Named, rows })
    }

    fn show(&mut self, index: usize) -> bool {
        if !self.shown.contains(&index) && self.shown.len() < MOST_NODES {
            self.shown.push(index);
        }
        self.shown.contains(&index)
    }

    /// Adds a node for each block that is to be shown, and for all that those point to.
    fn add_pending(&mut self, nodes: &mut Vec<Node>, heap_style: Style) {
        let drawn = |nodes: &[Node]| nodes.iter().filter(|node| node.id != VARIABLES).count();
        while let Some(&index) = self.shown.get(drawn(nodes)) {
            let block = self.block(index);
            let ty = block.ty.map_or_else(
                || format!("{} bytes", block.size),
                |it| self.program.types[it].name.to_string(),
            );
            let name = self.names.iter().find(|it| it.0 == index).map(|it| it.1);
            let (style, title) = match (block.live, block.allocator.is_heap(), name) {
                (false, true, _) => (Style::Dead, format!("{ty}, freed")),
                (false, false, _) => (Style::Dead, format!("{ty}, out of scope")),
                (true, true, _) if heap_style == Style::Leaked => {
                    (heap_style, format!("{ty}, leaked"))
                }
                (true, true, _) => (Style::Heap, ty),
                (true, false, Some(name)) => (Style::Named, format!("{name}: {ty}")),
                (true, false, None) => (Style::Named, ty),
            };
            let rows = if block.live { self.rows(index) } else { Vec::new() };
            nodes.push(Node { id: index, title, style, rows });
        }
    }

    fn rows(&mut self, index: usize) -> Vec<Row> {
        let (block, word) = (self.block(index), u64::from(self.program.target.pointer_size));
        let ty = block.ty.filter(|&ty| self.program.types[ty].size > 0);
        let stride = ty.map_or(word, |ty| self.program.types[ty].size);
        let count = block.size / stride;
        let mut rows = Vec::new();
        for element in 0..count.min(MOST_ELEMENTS) {
            let is_record =
                ty.is_some_and(|ty| matches!(self.program.types[ty].kind, TypeKind::Record(_)));
            let name = if count > 1 || !is_record { format!("[{element}]") } else { String::new() };
            let cell =
                || vec![Leaf { name: name.clone(), offset: 0, size: word, is_pointer: false }];
            for leaf in ty.map_or_else(cell, |ty| leaves(self.program, ty, &name)) {
                rows.extend(
                    (rows.len() < MOST_ROWS).then(|| self.row(index, &leaf, element * stride)),
                );
            }
        }
        if count > MOST_ELEMENTS {
            rows.push(Row { name: "…".into(), value: Value::Text(format!("{count} in all")) });
        }
        rows
    }

    fn row(&mut self, index: usize, leaf: &Leaf, start: u64) -> Row {
        let value = match u8::try_from(leaf.size) {
            Ok(size @ ..=16) => {
                self.value(self.block(index).read(start + leaf.offset, size), size, leaf.is_pointer)
            }
            _ => Value::Text(format!("{} bytes", leaf.size)),
        };
        Row { name: leaf.name.clone(), value }
    }

    fn value(&mut self, value: interp::Value, size: u8, is_pointer: bool) -> Value {
        let is_word = size == self.program.target.pointer_size;
        let target = self.machine.memory().nearest(value.bits as u64).filter(|_| is_word);
        match target.map(|index| (index, self.block(index))) {
            _ if value.uninit != 0 => Value::Text("uninit".into()),
            // What a value of a type parameter owns would only crowd the picture.
            Some((index, block)) if block.size == 1 && block.allocator.is_heap() => {
                let name = block.ty.map_or("byte", |ty| &self.program.types[ty].name);
                let earlier = self.machine.memory().blocks()[..index].iter();
                let number =
                    earlier.filter(|it| it.size == 1 && it.allocator.is_heap()).count() + 1;
                match block.live {
                    true => Value::Text(format!("{name} #{number}")),
                    false => Value::Alarm(format!("{name} #{number}, freed")),
                }
            }
            Some((index, _)) if self.show(index) => Value::Arrow(index),
            Some(_) => Value::Text("…".into()),
            None if is_pointer && value.bits == 0 => Value::Text("null".into()),
            None if is_pointer => Value::Text(format!("{:#x}", value.bits)),
            None => Value::Text(to_signed(value.bits, size).to_string()),
        }
    }
}
