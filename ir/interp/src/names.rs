//! Gives the variables of a story their names.
//!
//! An operation is written once and runs on many values, so its lines hold a placeholder such as
//! `‹list#2›` for each variable. A *binding* ties the placeholder to the variable's address, by which
//! later operations know it. So two lists come out as `list` and `list2`, whichever step uses them.

use rustc_hash::FxHashMap;
use shapecheck_ir::{Op, Operand};

const BINDING: &str = "bind:";

/// `number` tells apart the variables of one operation.
pub fn placeholder(stem: &str, number: usize) -> String {
    format!("‹{stem}#{number}›")
}

pub fn is_placeholder(text: &str) -> bool {
    text.strip_prefix('‹').and_then(|rest| rest.split_once('›')).is_some_and(|it| it.1.is_empty())
}

pub fn binding(placeholder: &str, address: Operand) -> Op {
    Op::Narrate { text: format!("{BINDING}{placeholder}").into(), values: vec![address] }
}

pub fn is_binding(text: &str) -> bool {
    text.starts_with(BINDING)
}

#[derive(Default)]
pub struct Names {
    /// By the run of an operation, and the placeholder.
    local: FxHashMap<(u32, String), String>,
    by_address: FxHashMap<u128, String>,
    /// How many variables have each stem.
    counts: FxHashMap<String, u32>,
}

impl Names {
    /// Takes in a line for which [`is_binding`] holds.
    pub fn bind(&mut self, operation: u32, text: &str, address: u128) {
        let placeholder = &text[BINDING.len()..];
        if let Some(name) = self.by_address.get(&address) {
            self.local.insert((operation, placeholder.into()), name.clone());
        }
        let name = self.fill_in(operation, placeholder);
        self.by_address.insert(address, name);
    }

    pub fn fill_in(&mut self, operation: u32, text: &str) -> String {
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('‹')
            && let Some((inside, after)) = after.split_once('›')
        {
            let name = self.local.entry((operation, format!("‹{inside}›"))).or_insert_with(|| {
                let stem = inside.split('#').next().unwrap_or(inside);
                let count = self.counts.entry(stem.into()).or_default();
                *count += 1;
                if *count == 1 { stem.into() } else { format!("{stem}{count}") }
            });
            filled.extend([before, name]);
            rest = after;
        }
        filled + rest
    }
}
