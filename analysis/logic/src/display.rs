//! States and definitions as text, for the log.

use std::fmt::{Display, Formatter, Result};

use super::{
    Atom, Block, Cell, Content, Definition, Expr, Name, Piece, Pred, Range, State, Term, Tie, Var,
};

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Var {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Var::Local(index) => write!(out, "v{index}"),
            Var::Global(id) => id.fmt(out),
            Var::Function(id) => id.fmt(out),
            Var::Paired(pairing) => write!(out, "paired({})", pairing.ring),
            Var::Hidden => write!(out, "hidden"),
            Var::Measured(_) => write!(out, "measured"),
            Var::Widened(is_zero) => write!(out, "widened({is_zero})"),
            Var::Uninit(bits) => write!(out, "uninit({bits:#b})"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        for (index, &(var, factor)) in self.terms().iter().enumerate() {
            match factor {
                1 if index == 0 => write!(out, "{var}")?,
                1 => write!(out, "+{var}")?,
                -1 => write!(out, "-{var}")?,
                _ => write!(out, "{factor:+}{var}")?,
            }
        }
        match self.constant {
            constant if self.terms().is_empty() => write!(out, "{constant}"),
            0 => Ok(()),
            constant => write!(out, "{constant:+}"),
        }
    }
}

impl Display for Range {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let bound = |value: i128, infinity| {
            if value == infinity { String::new() } else { value.to_string() }
        };
        write!(out, "{}..{}", bound(self.lo, i128::MIN), bound(self.hi, i128::MAX))
    }
}

impl Display for Block {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        if !self.is_live() {
            return write!(out, "{:?}", self.life);
        }
        let text =
            |cells: &[Cell]| list(cells.iter().map(|c| format!("{}: {}", c.offset, c.value)));
        write!(out, "{:?}({})", self.allocator, self.size)?;
        if !self.is_array() {
            return write!(out, "{{{}}}", text(&self.cells));
        }
        let runs = self.pieces().into_iter().map(|Piece { run, cells }| match run.width() {
            Some(width) => format!("{{{}}}^{width}", text(&cells)),
            None => format!("{:?}/{}^{}", run.fill, run.stride, run.length),
        });
        write!(out, "[{}]", list(runs))
    }
}

impl Display for Pred {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let end = self.end.as_ref().map_or(String::new(), |end| format!(" => {}", list(end)));
        self.name.iter().try_for_each(|name| write!(out, "{name}="))?;
        write!(out, "{:?}({}{end})^{}", self.def, list(&self.start), self.length)
    }
}

impl Display for State {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let roots = self.roots.iter().map(|root| match root.name {
            Name::Reg(reg) => format!("{reg}={}", root.value),
            Name::Slot(slot) => format!("&{slot}={}", root.value),
            name => format!("{name:?}={}", root.value),
        });
        let blocks = self.blocks.iter().map(|(var, block)| format!("{var}: {block}"));
        let vars = (0..self.numbers.count() as u32).map(Var::Local);
        let ranges = vars.map(|var| (Expr::from(var), self.numbers.range_of_var(var)));
        let ranges =
            ranges.filter(|known| known.1 != Range::ANY).chain(self.numbers.bounds.iter().cloned());
        let facts = ranges.map(|(sum, range)| format!("{sum} in {range}"));
        let facts = facts.chain(self.numbers.nonzero.iter().map(|sum| format!("{sum} != 0")));
        let facts = facts.chain(self.numbers.powers.iter().map(|sum| format!("{sum} = 2^_")));
        let bit_facts = self.numbers.bit_facts.iter();
        let facts = facts
            .chain(bit_facts.map(|it| format!("{} is {:?} {}", it.value, it.relation, it.source)));
        write!(
            out,
            "{} | {} | {} | {}",
            list(roots),
            list(blocks),
            list(&self.preds),
            list(facts)
        )?;
        for (holder, bound) in self.sets.bounds() {
            let atom = |atom: &Atom| {
                if let Atom::Named(var) = atom { var.to_string() } else { format!("{atom:?}") }
            };
            let unique = if bound.is_unique { " once" } else { "" };
            write!(
                out,
                " | {}.{:?} in {{{}}}{unique}",
                holder.var,
                holder.kind.1,
                list(bound.atoms.iter().map(atom))
            )?;
        }
        if self.excused { write!(out, " | excused") } else { Ok(()) }
    }
}

impl Display for Term {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Term::Fixed(value) => value.fmt(out),
            Term::This(offset) => write!(out, "this{offset:+}"),
            Term::Param(name) => write!(out, "p{name}"),
            Term::Local(name, offset) => write!(out, "l{name}{offset:+}"),
        }
    }
}

impl Display for Definition {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(out, "(this{:+}; {}) := null", self.entry, list(&self.params))?;
        for rule in &self.rules {
            let cells = rule.cells.iter().map(|(offset, _, content)| match content {
                Content::Is(term) => format!("{offset}: {term}"),
                Content::Within(range) => format!("{offset}: {range}"),
                Content::Partial(bits) => format!("{offset}: {}", Var::Uninit(*bits)),
            });
            write!(out, " | {{{}}}", list(cells))?;
            for tiling in &rule.tilings {
                let ties = |ties: &[Tie]| -> String {
                    let sign = |tie: &Tie| if tie.is_exact { "=" } else { ">=" };
                    ties.iter().map(|tie| format!(" {}@{}", sign(tie), tie.offset)).collect()
                };
                let spans = (tiling.spans.iter())
                    .map(|span| format!("{:?}^{}{}", span.fill, span.length, ties(&span.ties)));
                let name = tiling.buffer.map_or("this".into(), |own| format!("l{}", own.local));
                write!(out, " * {name}[{}]{}", list(spans), ties(&tiling.size))?;
            }
            for (index, call) in rule.calls.iter().enumerate() {
                let own = if rule.way == Some(index) { "path" } else { "self" };
                let name = call.def.map_or(own.to_owned(), |def| format!("{def:?}"));
                let end =
                    call.end.as_ref().map_or(String::new(), |end| format!(" => {}", list(end)));
                write!(out, " * {name}({}{end})^{}", list(&call.start), call.length)?;
            }
        }
        Ok(())
    }
}
