//! Random heap programs, as IR text. They build lists, trees and tangles, and are strewn with
//! probes: assertions that a run may skip, so that one failing hides nothing after it.

use std::fmt::Write;

use fastrand::Rng;

const POINTERS: [&str; 3] = ["a", "b", "c"];
const COUNTERS: [&str; 2] = ["m", "n"];
const ORDERS: [&str; 6] = ["eq", "ne", "slt", "ult", "sle", "ule"];

/// Where lists hang besides: in the block that `d` points to, and in globals.
const PLACES: [&str; 5] = ["d", "d+8", "d+16", "@g", "@h"];

pub fn program(seed: u64) -> String {
    let mut writer = Writer::new(seed, false);
    let width = writer.width;
    writer.line(format!("fn @helper checked (a, m:{width}) -> 8 {{\nb = 0\nc = a\nn:{width} = 0"));
    writer.statements(4, 1);
    writer.line(format!(
        "return b\n}}\nfn @main checked () {{\na = 0\nb = 0\nc = 0\nm:{width} = 0\nn:{width} = 0"
    ));
    writer.repeat(|writer| {
        writer.push("a");
        writer.statements(1, 0);
    });
    writer.statements(7, 2);
    writer.line("return\n}");
    writer.text
}

/// A program with several lists that are mostly independent, and that its helper works on too.
pub fn program_of_parts(seed: u64) -> String {
    let mut writer = Writer::new(seed, true);
    let width = writer.width;
    writer.line("type table size 32 record(x: ptr at 0, y: ptr at 8, z: ptr at 16, n: 8 at 24)");
    writer.line("global @g size 8\nglobal @h size 8\nglobal @table size 32");
    writer
        .line(format!("fn @helper checked (a, m:{width}, d) -> 8 {{\nb = 0\nc = 0\nn:{width} = 0"));
    writer.statements(3, 1);
    let (start, end) = writer.pick(&[
        ("d = @table", ""),
        ("slot s: table\nenter s\nd = &s\nfill [d], 0, 32", "leave s"),
        ("d = alloc malloc 32 zeroed", "free malloc d"),
        ("d = alloc malloc 32 zeroed", "call @dispose(d)"),
        ("d = alloc malloc 32 zeroed", ""),
    ]);
    writer.line("return b\n}\nfn @dispose checked (d) {\nt = 0");
    writer.repeat(|writer| writer.line("t = load [d+24]"));
    writer.line(format!("free malloc d\nreturn\n}}\nfn @main checked () {{\n{start}"));
    writer.line(format!("a = 0\nb = 0\nc = 0\nm:{width} = 0\nn:{width} = 0"));
    writer.repeat(|writer| (0..3).for_each(|_| writer.on_place()));
    writer.statements(3, 2);
    let spared = writer.random.usize(..2 * PLACES.len());
    for (_, place) in PLACES.iter().enumerate().filter(|place| place.0 != spared) {
        let [head, turn, end] = writer.labels();
        writer
            .line(format!("jump {head}\n{head}:\nt = load [{place}]\nif t then {turn} else {end}"));
        writer.line(format!(
            "{turn}:\nu = load [t]\nstore [{place}], u\nfree malloc t\njump {head}\n{end}:"
        ));
    }
    writer.line(end);
    if writer.random.u8(..4) == 0 {
        writer.on_place();
    }
    writer.line("return\n}");
    writer.text
}

pub struct Writer {
    pub random: Rng,
    pub text: String,
    labels: u32,
    /// The size of the counters.
    width: u8,
    has_places: bool,
}

impl Writer {
    pub fn new(seed: u64, has_places: bool) -> Writer {
        let mut random = Rng::with_seed(seed);
        let width = [1, 4, 8, 8][random.usize(..4)];
        let text =
            "type node size 24 record(next: ptr at 0, prev: ptr at 8, data: 8 at 16)\nroot @main\n";
        Writer { random, text: text.into(), labels: 0, width, has_places }
    }

    pub fn line(&mut self, text: impl std::fmt::Display) {
        writeln!(self.text, "{text}").unwrap();
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    pub fn labels<const N: usize>(&mut self) -> [String; N] {
        std::array::from_fn(|_| {
            self.labels += 1;
            format!("l{}", self.labels)
        })
    }

    fn when(&mut self, condition: &str, body: impl FnOnce(&mut Writer)) {
        let [yes, end] = self.labels();
        self.line(format!("if {condition} then {yes} else {end}\n{yes}:"));
        body(self);
        self.line(format!("jump {end}\n{end}:"));
    }

    fn repeat(&mut self, body: impl FnOnce(&mut Writer)) {
        let [head, turn, end] = self.labels();
        self.line(format!("jump {head}\n{head}:\nchoice repeat {end}, {turn}\n{turn}:"));
        body(self);
        self.line(format!("jump {head}\n{end}:"));
    }

    fn push(&mut self, list: &str) {
        let data = self.random.u8(0..3);
        self.line(format!(
            "t = alloc malloc 24\nstore [t as node], {list}\nstore [t+8], 0\nstore [t+16], {data}"
        ));
        if self.width != 4 {
            self.when(list, |writer| writer.line(format!("store [{list}+8], t")));
        }
        self.line(format!("{list} = t\nm = add m, 1"));
    }

    fn statements(&mut self, count: usize, depth: u8) {
        for _ in 0..count {
            if self.has_places && self.random.bool() {
                self.on_place();
            } else {
                self.statement(depth);
            }
            if self.random.bool() {
                self.probe();
            }
        }
    }

    /// Sometimes works on the list in one of the places.
    fn on_place(&mut self) {
        let (x, place, other) = (self.pick(&POINTERS), self.pick(&PLACES), self.pick(&PLACES));
        let [work, end] = self.labels();
        self.line(format!("choice even {end}, {work}\n{work}:\nw = load [{place}]"));
        match self.random.u8(0..20) {
            0..10 => {
                self.push("w");
                self.line(format!(
                    "store [{place}], w\nu = load [d+24]\nu = add u, 1\nstore [d+24], u"
                ));
            }
            10..13 => self.when("w", |writer| {
                writer.line(format!("u = load [w]\nstore [{place}], u\nfree malloc w"));
                writer.when("u", |writer| writer.line("store [u+8], 0"));
            }),
            13 => self.line(format!("u = load [{other}]\nstore [{other}], w\nstore [{place}], u")),
            14 => self.line(format!("copy [{place}], [{other}], 8")),
            15 => self.line("fill [d+8], 0, 16"),
            16 => self.line(format!("{x} = w")),
            _ => {
                let order = self.pick(&ORDERS[..2]);
                self.line(format!("u = load [{other}]\nk:1 = {order} w, u"));
                self.line("assert k, \"assertion-failure\"\nhalt");
                return self.line(format!("{end}:"));
            }
        }
        self.line(format!("jump {end}\n{end}:"));
    }

    fn statement(&mut self, depth: u8) {
        let (x, y, link) = (self.pick(&POINTERS), self.pick(&POINTERS), self.pick(&[0, 0, 8]));
        let (i, j, small) = (self.pick(&COUNTERS), self.pick(&COUNTERS), self.random.i8(-2..5));
        match self.random.u8(0..if depth == 0 { 10 } else { 16 }) {
            0 => self.push(x),
            1 | 2 => self.line(format!("{x} = {y}")),
            3 | 4 => self.when(y, |writer| {
                writer.line(format!("{x} = load [{y}+{link}]\n{i} = add {i}, 1"))
            }),
            5 => self.when(x, |writer| writer.line(format!("store [{x}+{link}], {y}"))),
            6 => self.when(x, |writer| writer.line(format!("store [{x}+16], {small}"))),
            7 => self.when(x, |writer| {
                writer.line(format!("t = {x}\n{x} = load [t]\nfree malloc t\nm = sub m, 1"));
                writer.when(x, |writer| writer.line(format!("store [{x}+8], 0")));
            }),
            8 => {
                let op = self.pick(&[
                    "add", "sub", "mul", "and", "or", "xor", "srem", "udiv", "shl", "sshr",
                ]);
                let right = if self.random.bool() { j.to_owned() } else { small.to_string() };
                self.line(format!("{i} = {op} {i}, {right}"));
            }
            9 => self.line(format!("{i} = input")),
            10 => self.repeat(|writer| writer.statements(2, depth - 1)),
            11 | 12 => {
                let [head, turn, end] = self.labels();
                self.line(format!(
                    "{x} = {y}\njump {head}\n{head}:\nif {x} then {turn} else {end}\n{turn}:"
                ));
                self.line(format!("{x} = load [{x}+{link}]\nn = add n, 1"));
                self.statements(1, 0);
                self.line(format!("jump {head}\n{end}:"));
            }
            13 | 14 if self.has_places => self.line(format!("{x} = call @helper({y}, {i}, d)")),
            13 => {
                self.when(y, |writer| {
                    writer.line(format!("t = load [{y}+{link}]\n{x} = call @helper(t, {i})"));
                });
            }
            _ => {
                self.condition();
                self.when("k", |writer| writer.statements(2, depth - 1));
            }
        }
    }

    /// Sets `k`.
    fn condition(&mut self) {
        let (x, y, i, j) = (
            self.pick(&POINTERS),
            self.pick(&POINTERS),
            self.pick(&COUNTERS),
            self.pick(&COUNTERS),
        );
        let (order, equality, small) =
            (self.pick(&ORDERS), self.pick(&ORDERS[..2]), self.random.i8(-1..4));
        match self.random.u8(0..6) {
            0 => self.line(format!("k:1 = {equality} {x}, {y}")),
            1 => self.line(format!("k:1 = {equality} {x}, 0")),
            2 => self.line(format!("k:1 = {order} {i}, {j}")),
            3 => self.line(format!("k:1 = {order} {i}, {small}")),
            kind => {
                let test = match kind {
                    4 => format!("t = load [{x}+16]\nk = {order} t, {small}"),
                    _ => format!("t = load [{x}+{}]\nk = {equality} t, {y}", self.pick(&[0, 8])),
                };
                self.line("k:1 = 1");
                self.when(x, |writer| writer.line(test));
            }
        }
    }

    fn probe(&mut self) {
        let [test, end] = self.labels();
        self.line(format!("choice failure {end}, {test}\n{test}:"));
        self.condition();
        self.line(format!("assert k, \"assertion-failure\"\nhalt\n{end}:"));
    }
}
