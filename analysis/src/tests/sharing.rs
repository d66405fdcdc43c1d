//! Random programs whose pointers share their targets: edges into a list, and two rings through the
//! same blocks. Most of their steps keep the structure, and a few break it.

use super::generator::Writer;

const CURSORS: [&str; 2] = ["a", "b"];
const EQUALITIES: [&str; 2] = ["eq", "ne"];

/// A list of nodes `g`, and a list of edges `e` that point to them. It may be the same list.
pub fn program_with_members(seed: u64) -> String {
    let mut writer = Writer::new(seed, false);
    let edges = writer.pick(&["e", "e", "g"]);
    let is_one_to_one = edges == "e" && writer.pick(&[false, true]);
    let mut graph = Graph { writer, edges };
    graph.line("type edge size 16 record(next: ptr at 0, to: ptr at 8)");
    graph.line("fn @helper checked (g, e, a) -> 8 {\nb = g");
    graph.advance("b", 0);
    graph.statements(1, false);
    graph.line("return b\n}\nfn @main checked () {\ng = 0\ne = 0");
    for is_first in [true, false] {
        let grow = |graph: &mut Graph| {
            graph.push_node();
            graph.line("a = g");
            if !is_one_to_one {
                graph.advance("a", 0);
            }
            graph.push_edge("a");
        };
        if is_first { grow(&mut graph) } else { graph.repeat(grow) }
    }
    graph.line("a = g\nb = g");
    let count = graph.writer.pick(&[1, 3]);
    graph.statements(count, true);
    let frees_targets = is_one_to_one && graph.writer.pick(&[false, true]);
    let visit = match graph.writer.random.u8(..3) {
        _ if frees_targets => "u = load [t+8]\nfree malloc u",
        0 if edges == "e" => "u = load [t+8]\nu = load [u+16]",
        _ => "",
    };
    graph.drain("e", visit);
    if frees_targets {
        graph.line("k:1 = ne g, 0\nassert k, \"assertion-failure\"");
    } else {
        graph.drain("g", "");
    }
    graph.line("return\n}");
    graph.writer.text
}

struct Graph {
    writer: Writer,
    edges: &'static str,
}

/// Control flow, for the writers of both kinds of program.
trait Script: Sized {
    fn writer(&mut self) -> &mut Writer;

    fn line(&mut self, text: impl std::fmt::Display) {
        self.writer().line(text);
    }

    fn when(&mut self, condition: &str, body: impl FnOnce(&mut Self)) {
        let [yes, end] = self.writer().labels();
        self.line(format!("if {condition} then {yes} else {end}\n{yes}:"));
        body(self);
        self.line(format!("jump {end}\n{end}:"));
    }

    fn repeat(&mut self, body: impl FnOnce(&mut Self)) {
        let [head, turn, end] = self.writer().labels();
        self.line(format!("jump {head}\n{head}:\nchoice repeat {end}, {turn}\n{turn}:"));
        body(self);
        self.line(format!("jump {head}\n{end}:"));
    }

    /// Some runs end with `test`, which sets `k`. Until then `owner` must stay alive, or its list leaks.
    fn probe(&mut self, owner: &str, test: impl FnOnce(&mut Self)) {
        let [start, end] = self.writer().labels();
        self.line(format!("choice failure {end}, {start}\n{start}:\nk:1 = 1"));
        test(self);
        self.line(format!("assert k, \"assertion-failure\"\nt = load [{owner}]\nhalt\n{end}:"));
    }

    /// Moves `cursor` along a link any number of times, but not to null.
    fn advance(&mut self, cursor: &str, link: u8) {
        self.repeat(|script| {
            script.line(format!("t = load [{cursor}+{link}]"));
            script.when("t", |script| script.line(format!("{cursor} = t")));
        });
    }
}

impl Script for Graph {
    fn writer(&mut self) -> &mut Writer {
        &mut self.writer
    }
}

impl Graph {
    fn push_node(&mut self) {
        self.line(
            "t = alloc malloc 24\nstore [t as node], g\nstore [t+8], 0\nstore [t+16], 0\ng = t",
        );
    }

    fn push_edge(&mut self, to: &str) {
        self.line(match self.edges {
            "g" => format!("store [g+8], {to}"),
            _ => format!("t = alloc malloc 16\nstore [t as edge], e\nstore [t+8], {to}\ne = t"),
        });
    }

    /// Frees a list, after `visit` to each block `t`.
    fn drain(&mut self, list: &str, visit: &str) {
        let [head, turn, end] = self.writer.labels();
        self.line(format!("jump {head}\n{head}:\nif {list} then {turn} else {end}\n{turn}:"));
        self.line(format!(
            "t = {list}\n{visit}\n{list} = load [t]\nfree malloc t\njump {head}\n{end}:"
        ));
    }

    /// Sets `w` to some edge.
    fn any_edge(&mut self) {
        self.line(format!("w = {}", self.edges));
        if self.writer.pick(&[false, true]) {
            self.advance("w", 0);
        }
    }

    fn statements(&mut self, count: usize, may_call: bool) {
        for _ in 0..count {
            self.statement(may_call);
            self.probe("g", Graph::condition);
        }
    }

    fn statement(&mut self, may_call: bool) {
        let (x, y, edges) = (self.writer.pick(&CURSORS), self.writer.pick(&CURSORS), self.edges);
        match self.writer.random.u8(..if may_call { 14 } else { 9 }) {
            0 => self.advance(x, 0),
            1 | 2 => {
                self.any_edge();
                self.line(format!("{x} = load [w+8]"));
            }
            3 => {
                self.any_edge();
                self.line(format!("store [w+8], {x}"));
            }
            4 => {
                self.any_edge();
                self.line(format!("copy [w+8], [{edges}+8], 8"));
            }
            5 => {
                self.any_edge();
                self.line("t = load [w+8]\nstore [t+16], 1");
            }
            6 | 7 => {
                self.line(format!("w = load [{x}]"));
                self.when("w", |graph| {
                    graph.line(format!("t = load [w]\nstore [{x}], t\nfree malloc w"))
                });
            }
            8 => self
                .line(format!("t = alloc malloc 24\ncopy [t as node], [{x}], 24\nstore [{x}], t")),
            9 => self.push_edge(x),
            10 => {
                self.line(format!("w = load [{edges}]"));
                self.when("w", |graph| {
                    graph.line(format!("{x} = load [{edges}+8]\nfree malloc {edges}\n{edges} = w"))
                });
            }
            // The callee may get only a part of the structure.
            _ => {
                let nodes = self.writer.pick(&["g", "g", y]);
                self.line(format!("{x} = call @helper({nodes}, e, {y})"));
            }
        }
    }

    fn condition(&mut self) {
        let (x, equality) = (self.writer.pick(&["a", "b", "g"]), self.writer.pick(&EQUALITIES));
        self.any_edge();
        self.line("u = load [w+8]");
        match self.writer.random.u8(..6) {
            0 | 1 => self.line(format!("k = {equality} u, {x}")),
            2 => self.line("t = load [u+16]\nk = eq t, 0"),
            3 => self.line(format!("t = load [u]\nk = ne t, {x}")),
            _ => {
                self.line("w = load [w]");
                self.when("w", |graph| graph.line("t = load [w+8]\nk = ne t, u"));
            }
        }
    }
}

/// Two doubly linked rings through the head `h`. The first has every block, and the second has some
/// of them, in another order.
pub fn program_with_rings(seed: u64) -> String {
    let mut writer = Writer::new(seed, false);
    let hook = writer.pick(&[0, 16]);
    let mut rings = Rings { writer, hook };
    rings.line("type item size 40 record(n: ptr at 0, p: ptr at 8, m: ptr at 16, q: ptr at 24, d: 8 at 32)");
    rings.line("fn @helper checked (h, a) -> 8 {\nslot s: item");
    rings.repeat(|rings| rings.line("t = load [h+32]"));
    rings.statements(1, false);
    rings.line("return a\n}\nfn @main checked () {");
    rings.allocate("h");
    rings.repeat(|rings| {
        rings.allocate("a");
        rings.link(0, "a", "h", 0);
        let [front, back, end] = rings.writer.labels();
        rings.line(format!("choice even {front}, {back}"));
        for (label, side) in [(front, 0), (back, 8)] {
            rings.line(format!("{label}:"));
            rings.link(1, "a", "h", side);
            rings.line(format!("jump {end}"));
        }
        rings.line(format!("{end}:"));
    });
    rings.line("a = h");
    rings.statements(2, true);
    let (ring, [head, turn, end]) = (rings.writer.pick(&[0, 1]), rings.writer.labels());
    rings.line(format!("jump {head}\n{head}:"));
    rings.step(ring, "a", "h", 0);
    rings.line(format!("k:1 = ne a, h\nif k then {turn} else {end}\n{turn}:"));
    (0..2).for_each(|ring| rings.unlink(ring, "a"));
    rings.line(format!("free malloc a\njump {head}\n{end}:\nfree malloc h\nreturn\n}}"));
    rings.writer.text
}

/// A ring through `h`, whose blocks are freed in the order of their index `e` and never unlinked.
pub fn program_with_index(seed: u64) -> String {
    let mut rings = Rings { writer: Writer::new(seed, false), hook: 0 };
    rings.line("type item size 16 record(n: ptr at 0, p: ptr at 8)");
    rings.line("type entry size 16 record(next: ptr at 0, to: ptr at 8)");
    rings.line("fn @main checked () {\ne = 0\nh = alloc malloc 16");
    rings.line("store [h as item], h\nstore [h+8], h");
    let add = |rings: &mut Rings| {
        let side = rings.writer.pick(&[0, 8]);
        rings.line("a = alloc malloc 16\nstore [a as item], 0");
        rings.link(0, "a", "h", side);
    };
    let index = "t = alloc malloc 16\nstore [t as entry], e\nstore [t+8], a\ne = t";
    rings.repeat(|rings| {
        add(rings);
        rings.line(index);
    });
    let kind = rings.writer.random.u8(..8);
    rings.when("e", |rings| match kind {
        0 => add(rings),
        1 => rings.line(format!("a = load [e+8]\n{index}")),
        2..5 => {
            rings.line("a = load [e+8]\nt = e\ne = load [t]\nfree malloc t");
            if kind > 2 {
                rings.unlink(0, "a");
            }
            rings.line(if kind == 4 { "" } else { "free malloc a" });
        }
        _ => {}
    });
    let [head, turn, end] = rings.writer.labels();
    rings.line(format!(
        "jump {head}\n{head}:\nif e then {turn} else {end}\n{turn}:\na = load [e+8]"
    ));
    let visit = rings.writer.pick(&["", "", "t = load [a]", "t = load [a]\nt = load [t]"]);
    rings.line(format!("{visit}\nfree malloc a\nt = e\ne = load [t]\nfree malloc t"));
    rings.line(format!("jump {head}\n{end}:\nfree malloc h\nreturn\n}}"));
    rings.writer.text
}

struct Rings {
    writer: Writer,
    /// How far into a block the pointers of the second ring lead.
    hook: i8,
}

impl Script for Rings {
    fn writer(&mut self) -> &mut Writer {
        &mut self.writer
    }
}

/// A `ring` is 0 or 1, and a `side` is 0 for forwards or 8 for backwards.
impl Rings {
    fn allocate(&mut self, block: &str) {
        self.line(format!("{block} = alloc malloc 40"));
        self.initialise(block);
    }

    fn initialise(&mut self, block: &str) {
        self.line(format!("store [{block} as item], {block}\nstore [{block}+32], 0"));
        [(0, 8), (1, 0), (1, 8)]
            .into_iter()
            .for_each(|(ring, side)| self.point(ring, block, side, block));
    }

    fn step(&mut self, ring: i8, to: &str, from: &str, side: i8) {
        self.line(format!("{to} = load [{from}+{}]", 16 * ring + side));
        self.line(format!("{to} = sub {to}, {}", ring * self.hook));
    }

    fn point(&mut self, ring: i8, from: &str, side: i8, to: &str) {
        self.line(format!(
            "v = add {to}, {}\nstore [{from}+{}], v",
            ring * self.hook,
            16 * ring + side
        ));
    }

    fn link(&mut self, ring: i8, block: &str, beside: &str, side: i8) {
        self.step(ring, "t", beside, side);
        for (from, to) in [(block, "t"), (beside, block)] {
            self.point(ring, from, side, to);
            self.point(ring, to, 8 - side, from);
        }
    }

    fn unlink(&mut self, ring: i8, block: &str) {
        self.step(ring, "t", block, 0);
        self.step(ring, "u", block, 8);
        self.point(ring, "u", 0, "t");
        self.point(ring, "t", 8, "u");
    }

    fn move_to_front(&mut self, block: &str) {
        self.unlink(1, block);
        self.link(1, block, "h", 0);
    }

    fn unless_head(&mut self, block: &str, body: impl FnOnce(&mut Rings)) {
        self.line(format!("k:1 = ne {block}, h"));
        self.when("k", body);
    }

    fn statements(&mut self, count: usize, may_call: bool) {
        for _ in 0..count {
            self.statement(may_call);
            self.probe("h", Rings::condition);
        }
    }

    fn statement(&mut self, may_call: bool) {
        let (x, y) = ("a", self.writer.pick(&["a", "h"]));
        let (ring, side) = (self.writer.pick(&[0, 1, 1]), self.writer.pick(&[0, 8]));
        let kind = self.writer.random.u8(..12);
        self.step(ring, x, y, side);
        match kind {
            0 => self.repeat(|rings| rings.step(ring, x, x, side)),
            1 => self.line(format!("store [{x}+32], 1")),
            2 => self.unless_head(x, |rings| rings.move_to_front(x)),
            3 => self.unless_head(x, |rings| {
                rings.unlink(1, x);
                [0, 8].into_iter().for_each(|side| rings.point(1, x, side, x));
            }),
            // Only the first of these takes the block out of both rings.
            4..7 => self.unless_head(x, |rings| {
                (0..if kind == 4 { 2 } else { 1 }).for_each(|ring| rings.unlink(ring, x));
                rings.line(if kind == 6 { String::new() } else { format!("free malloc {x}") });
                rings.line("a = h");
            }),
            7 => self.point(1, x, side, y),
            8 => self.line(format!("copy [{x}+16], [h+16], 8")),
            _ if may_call => self.line(format!("{x} = call @helper(h, {y})")),
            _ => {
                self.line("enter s\nw = &s");
                self.initialise("w");
                self.link(1, "w", x, side);
                self.repeat(|rings| rings.line("t = load [h+32]"));
                if kind != 9 {
                    self.unlink(1, "w");
                }
                self.line("leave s");
            }
        }
    }

    fn condition(&mut self) {
        let [x, y] = [(); 2].map(|()| self.writer.pick(&["a", "h"]));
        let (side, equality) = (self.writer.pick(&[0, 8]), self.writer.pick(&EQUALITIES));
        self.step(1, "w", x, side);
        match self.writer.random.u8(..5) {
            0 => self.line("t = load [w+32]\nk = eq t, 0"),
            1 => self.line(format!("k = {equality} w, {y}")),
            2 => {
                self.step(1, "w", "w", 8 - side);
                self.line(format!("k = eq w, {x}"));
            }
            kind => {
                self.step(kind as i8 - 3, "w", "w", side);
                self.line(format!("k = {equality} w, {y}"));
            }
        }
    }
}
