//! Guesses which doubly linked lists run through blocks that another structure owns. It guarantees
//! nothing.

use std::collections::BTreeMap;

use shapecheck_logic::{Pairing, Weakener};

use super::Roles;
use super::roles::{Field, FieldRole, Usage};

/// Takes the usage of each field that points to its own type.
pub(super) fn paired_fields(usages: &BTreeMap<Field, Usage>) -> Vec<(Field, Pairing)> {
    let mirrors = |usage: &Usage, offset: u64| {
        usage.inverses.get(&offset).is_some_and(|inverse| inverse.0 * 4 >= usage.edges * 3)
    };
    let partner = |&(ty, offset): &Field| {
        let usage = &usages[&(ty, offset)];
        let is_mutual = |&other: &u64| {
            mirrors(usage, other)
                && usages.get(&(ty, other)).is_some_and(|back| mirrors(back, offset))
        };
        usage.inverses.keys().copied().filter(is_mutual).min_by_key(|&other| {
            (usages[&(ty, other)].entry().abs_diff(usage.entry()), other.abs_diff(offset))
        })
    };
    let mut paired: Vec<(Field, Pairing)> = Vec::new();
    for (&(ty, next), usage) in usages {
        let Some(prev) = partner(&(ty, next)).filter(|&prev| next < prev) else { continue };
        let others = || {
            usages
                .range((ty, 0)..=(ty, u64::MAX))
                .filter(|other| other.0.1 != next && other.0.1 != prev)
        };
        let meets =
            |offset: u64| usage.rivals.get(&offset).is_some_and(|&count| usage.is_often(count));
        let is_longer_list = |(field, other): (&Field, &Usage)| {
            partner(field).is_some_and(|back| field.1 < back)
                && meets(field.1)
                && (other.edges, next) > (usage.edges, field.1)
        };
        let spans = |(field, other): &(&Field, &Usage)| {
            partner(field).is_none()
                && meets(field.1)
                && !other.is_often(other.shared)
                && ![next, prev].iter().any(|&own| other.skips_along(own))
        };
        let spanning: u32 = others().filter(spans).map(|other| other.1.edges).sum();
        if others().any(is_longer_list) || spanning * 8 >= usage.edges * 7 {
            let (own, other) =
                (next as i64 - usages[&(ty, prev)].entry(), prev as i64 - usage.entry());
            if let Some(pairing) = Pairing::new(paired.len() as u8, own, other) {
                paired.extend([((ty, next), pairing), ((ty, prev), pairing.inverse())]);
            }
        }
    }
    paired
}

/// Lets the cells of such lists forget where they point.
pub fn pair_cells(state: &mut Weakener<'_>, roles: &Roles) {
    for index in 0..state.blocks.len() {
        let (var, ty) = (state.blocks[index].0, state.blocks[index].1.ty);
        for (offset, role) in roles.inner_fields(ty) {
            if let FieldRole::Paired(pairing) = role {
                state.pair(var, offset, *pairing);
            }
        }
    }
}
