//! Random programs on a list of vectors, as IR text. Their elements are bytes, numbers, owning
//! pointers or pairs; now and then a bound is off by one, and probes look at what an element holds.

use std::fmt::Write;

use fastrand::Rng;

const ORDERS: [&str; 6] = ["eq", "ne", "slt", "ult", "sle", "ule"];

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Byte,
    Number,
    Owner,
    /// An owner, then a number.
    Pair,
}

/// A vector is `next`, `len`, `cap`, and then its elements or a pointer to them.
pub fn program(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let (element, stride) =
        [(Element::Byte, 1), (Element::Number, 4), (Element::Owner, 8), (Element::Pair, 16)]
            [random.usize(..4)];
    let is_inline = random.u8(..4) == 0;
    let mut writer = Writer { random, text: String::new(), labels: 0, element, stride, is_inline };
    writer
        .line("type vector size 24 record(next: ptr at 0, len: 8 at 8, cap: 8 at 16)\nroot @main");
    writer.line("fn @helper checked (v) {");
    writer.statements(2);
    writer.line("return\n}\nfn @main checked () {\nl = 0");
    writer.new_vector();
    if writer.random.u8(..3) == 0 {
        writer.repeat(|writer| {
            writer.new_vector();
            writer.repeat(Writer::push);
        });
        writer.repeat(|writer| {
            writer.line("t = load [v as vector]");
            writer.when("t", |writer| writer.line("v = t"));
        });
    }
    writer.repeat(|writer| {
        writer.maybe(Writer::push);
        writer.maybe(Writer::statement);
    });
    writer.statements(2);
    writer.maybe(|writer| writer.line("call @helper(v)"));
    writer.probe();
    writer.until("k:1 = ne l, 0", |writer| {
        writer.line("v = l\nl = load [v as vector]");
        writer.each(|writer| writer.release("e"));
        if !writer.is_inline {
            writer.line("free malloc p");
        }
        writer.line("free malloc v");
    });
    writer.line("return\n}");
    writer.text
}

struct Writer {
    random: Rng,
    text: String,
    labels: u32,
    element: Element,
    stride: u8,
    is_inline: bool,
}

impl Writer {
    fn line(&mut self, text: impl std::fmt::Display) {
        writeln!(self.text, "{text}").unwrap();
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    fn mostly<T>(&mut self, right: T, wrong: T) -> T {
        if self.random.u8(..24) == 0 { wrong } else { right }
    }

    fn labels<const N: usize>(&mut self) -> [String; N] {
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

    fn maybe(&mut self, body: impl FnOnce(&mut Writer)) {
        let [yes, end] = self.labels();
        self.line(format!("choice even {end}, {yes}\n{yes}:"));
        body(self);
        self.line(format!("jump {end}\n{end}:"));
    }

    fn repeat(&mut self, body: impl FnOnce(&mut Writer)) {
        let [head, turn, end] = self.labels();
        self.line(format!("jump {head}\n{head}:\nchoice repeat {end}, {turn}\n{turn}:"));
        body(self);
        self.line(format!("jump {head}\n{end}:"));
    }

    /// Goes round while `test` sets `k`.
    fn until(&mut self, test: &str, body: impl FnOnce(&mut Writer)) {
        let [head, turn, end] = self.labels();
        self.line(format!("jump {head}\n{head}:\n{test}\nif k then {turn} else {end}\n{turn}:"));
        body(self);
        self.line(format!("jump {head}\n{end}:"));
    }

    fn owns(&self) -> bool {
        matches!(self.element, Element::Owner | Element::Pair)
    }

    /// Sets `p`, `n` and `c` to the elements, length and capacity of `v`.
    fn open(&mut self) {
        self.line("n = load [v+8]\nc = load [v+16]");
        self.line(if self.is_inline { "p = add v, 24" } else { "p = load [v+24]" });
    }

    fn address(&mut self, name: &str, index: &str) {
        let stride = self.stride;
        self.line(format!("o{name} = mul {index}, {stride}\n{name} = add p, o{name}"));
    }

    fn new_vector(&mut self) {
        let (stride, zeroed) = (self.stride, self.pick(&["", "", " zeroed"]));
        let capacity = self.pick(&["c = 3", "c = 8", "c = input\nc = and c, 63\nc = add c, 1"]);
        self.line(format!("{capacity}\ns = mul c, {stride}"));
        if self.is_inline {
            self.line(format!("s = add s, 24\nv = alloc malloc s{zeroed}"));
        } else {
            self.line(format!("v = alloc malloc 32\np = alloc malloc s{zeroed}\nstore [v+24], p"));
        }
        self.line("store [v as vector], l\nstore [v+8], 0\nstore [v+16], c\nl = v");
    }

    fn write(&mut self, at: &str) {
        let value = self.pick(&["0", "1", "1", "2", "2", "input"]);
        match self.element {
            Element::Byte => self.line(format!("b:1 = {value}\nstore [{at}], b")),
            Element::Number => self.line(format!("w:4 = {value}\nstore [{at}], w")),
            Element::Owner | Element::Pair => {
                self.line(format!(
                    "u = {value}\nx = alloc malloc 8\nstore [x], u\nstore [{at}], x"
                ));
                if self.random.u8(..4) == 0 {
                    self.maybe(|writer| writer.line(format!("free malloc x\nstore [{at}], 0")));
                }
                if self.element == Element::Pair {
                    self.line(format!("store [{at}+8], u"));
                }
            }
        }
    }

    fn release(&mut self, at: &str) {
        if self.owns() && self.mostly(true, false) {
            self.line(format!("x = load [{at}]"));
            self.when("x", |writer| writer.line("free malloc x"));
        }
    }

    /// Points `e` to each element in turn, in one of three ways.
    fn each(&mut self, body: impl FnOnce(&mut Writer)) {
        self.open();
        let (stride, first) = (self.stride, self.mostly(0, 1));
        match self.random.u8(..3) {
            0 => {
                self.line(format!("i = {first}"));
                self.until("k:1 = ult i, n", |writer| {
                    writer.address("e", "i");
                    body(writer);
                    writer.line("i = add i, 1");
                });
            }
            1 => {
                self.line("i = n");
                self.until(&format!("k:1 = ult {first}, i"), |writer| {
                    writer.line("i = sub i, 1");
                    writer.address("e", "i");
                    body(writer);
                });
            }
            _ => {
                self.address("f", "n");
                self.line("e = p");
                self.until("k:1 = ne e, f", |writer| {
                    body(writer);
                    writer.line(format!("e = add e, {stride}"));
                });
            }
        }
    }

    /// Points `e` to the element at some index `i` below `limit`.
    fn any(&mut self, limit: &str, body: impl FnOnce(&mut Writer)) {
        self.open();
        let (order, index) = (self.mostly("ult", "ule"), self.pick(&["input", "input", "0", "1"]));
        self.line(format!("i = {index}"));
        match self.random.u8(..8) {
            0 => self.line("i = urem i, c"),
            1 => self.line("i = udiv n, 2"),
            2 => self.line("i = and i, n"),
            _ => {}
        }
        self.line(format!("k:1 = {order} i, {limit}"));
        self.when("k", |writer| {
            writer.address("e", "i");
            body(writer);
        });
    }

    fn push(&mut self) {
        self.open();
        let (stride, order) = (self.stride, self.mostly("ult", "ule"));
        if !self.is_inline && self.random.bool() {
            let copied = self.pick(&["n", "c"]);
            self.line("k:1 = eq n, c\nj:1 = ult c, 1000\nk = and k, j");
            self.when("k", |writer| {
                writer
                    .line(format!("t = mul {copied}, {stride}\nc = mul c, 2\ns = mul c, {stride}"));
                writer.line("q = alloc malloc s\ncopy [q], [p], t\nfree malloc p\np = q");
                writer.line("store [v+24], p\nstore [v+16], c");
            });
        }
        self.line(format!("k:1 = {order} n, c"));
        self.when("k", |writer| {
            writer.address("e", "n");
            writer.write("e");
            writer.line("n = add n, 1\nstore [v+8], n");
        });
    }

    fn statements(&mut self, count: usize) {
        for _ in 0..count {
            self.statement();
            self.probe();
        }
    }

    fn statement(&mut self) {
        let (stride, short) = (self.stride, self.mostly("", "\nt = udiv t, 2"));
        match self.random.u8(..10) {
            0 => self.push(),
            1 => self.any("n", |writer| {
                writer.release("e");
                writer.line("n = sub n, 1\nstore [v+8], n");
                writer.address("f", "n");
                writer.line(format!("copy [e], [f], {stride}"));
            }),
            2 => self.any("n", |writer| {
                writer.release("e");
                writer.line(format!("n = sub n, 1\nstore [v+8], n\nt = sub n, i{short}"));
                writer.line(format!("t = mul t, {stride}\ncopy [e], [e+{stride}], t"));
            }),
            3 => self.any("n", |writer| {
                writer.line("k:1 = ult n, c");
                writer.when("k", |writer| {
                    writer.line(format!("t = sub n, i{short}\nt = mul t, {stride}"));
                    writer.line(format!("copy [e+{stride}], [e], t\nn = add n, 1\nstore [v+8], n"));
                    writer.write("e");
                });
            }),
            4 => self.any("n", |writer| {
                writer.release("e");
                writer.write("e");
            }),
            5 => self.each(|writer| {
                writer.release("e");
                writer.write("e");
            }),
            6 => self.any("n", |writer| {
                let byte = if writer.owns() { 0 } else { writer.pick(&[0, 0, 1]) };
                writer.line(format!("t = sub n, i\nt = mul t, {stride}\nfill [e], {byte}, t"));
            }),
            7 => self.any("c", |writer| {
                writer.line("k:1 = ule n, i");
                writer.when("k", |writer| writer.line(format!("fill [e], 0, {stride}")));
            }),
            8 if self.element == Element::Byte => self.maybe(|writer| {
                writer.open();
                writer.line("e = p");
                writer.until("b:1 = load [e]\nk:1 = ne b, 0", |writer| writer.line("e = add e, 1"));
                writer.line("i = sub e, p\nk:1 = ule i, n\nassert k, \"assertion-failure\"\nhalt");
                let [dead] = writer.labels();
                writer.line(format!("{dead}:"));
            }),
            _ => {
                self.open();
                self.when("n", |writer| {
                    writer.line("n = sub n, 1\nstore [v+8], n");
                    writer.address("e", "n");
                    writer.release("e");
                });
            }
        }
    }

    fn probe(&mut self) {
        let [test, end] = self.labels();
        self.line(format!("choice failure {end}, {test}\n{test}:"));
        let limit = if self.owns() { "n" } else { self.pick(&["n", "n", "c"]) };
        // Half of the probes are likely to hold, so that only a rare run can show one to be wrong.
        let likely = self.pick(&[("ule", 2), ("ne", 3), ("ne", -1), ("sle", 127)]);
        let (order, small) = match self.random.bool() {
            true => likely,
            false => (self.pick(&ORDERS), self.random.i8(-1..4)),
        };
        self.any(limit, |writer| {
            match writer.element {
                _ if writer.random.u8(..4) == 0 => {
                    let (left, right) = (writer.pick(&["i", "n"]), writer.pick(&["n", "c", "2"]));
                    writer.line(format!("k:1 = {order} {left}, {right}"));
                }
                Element::Byte => writer.line(format!("b:1 = load [e]\nk:1 = {order} b, {small}")),
                Element::Number => writer.line(format!("w:4 = load [e]\nk:1 = {order} w, {small}")),
                Element::Pair if writer.random.bool() => {
                    writer.line(format!("u = load [e+8]\nk:1 = {order} u, {small}"))
                }
                Element::Owner | Element::Pair => {
                    writer.line("x = load [e]\nk:1 = ne x, 0");
                    writer.when("x", |writer| {
                        writer.line(format!("u = load [x]\nk = {order} u, {small}"))
                    });
                }
            }
            writer.line("assert k, \"assertion-failure\"");
        });
        self.line(format!("excuse_leaks\nhalt\n{end}:"));
    }
}
