//! One declaration: its keys, what is wrong with it, and its meaning in words.

use std::num::NonZeroUsize;

use serde::Deserialize;

/// Counts from 1.
pub type Argument = NonZeroUsize;

/// No function takes more.
const MOST_ARGUMENTS: usize = 127;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Behaviour {
    pub allocates: bool,
    /// The size is the product of these. With none, the block is opaque.
    pub size: Arguments,
    pub zeroed: bool,
    /// The new block is stored through this, and the result is zero on success.
    pub out: Option<Argument>,
    pub allocator: Option<String>,
    /// Without `allocates`, either value says that the result points to the library's own memory.
    pub nullable: Option<bool>,
    pub frees: Option<Argument>,
    pub uses: Arguments,
    pub writes: Vec<Write>,
    pub keeps: Arguments,
    pub keeps_in: Option<Argument>,
    pub uses_kept: Option<Argument>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Write {
    pub to: Argument,
    /// The length is the product of `bytes` and these.
    #[serde(default)]
    pub size: Arguments,
    pub bytes: Option<u32>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected the number of an argument, from 1, or a list of them")]
pub enum Arguments {
    One(Argument),
    Many(Vec<Argument>),
}

impl Default for Arguments {
    fn default() -> Arguments {
        Arguments::Many(Vec::new())
    }
}

impl std::ops::Deref for Arguments {
    type Target = [Argument];

    fn deref(&self) -> &[Argument] {
        match self {
            Arguments::One(only) => std::slice::from_ref(only),
            Arguments::Many(all) => all,
        }
    }
}

impl Behaviour {
    pub fn read(name: &str, value: &serde_json::Value) -> Result<Behaviour, String> {
        let table = value.as_object().ok_or("it must be a table, such as `{ frees = 1 }`")?;
        if let Some((field, _)) = table.iter().find(|(_, value)| value.is_object()) {
            return Err(format!("if it is a hook, write its name in quotes: \"{name}.{field}\""));
        }
        let it = Behaviour::deserialize(value).map_err(|error| error.to_string())?;
        let rules = [
            (!it.allocates && !it.size.is_empty(), "`size` needs `allocates = true`"),
            (!it.allocates && it.zeroed, "`zeroed` needs `allocates = true`"),
            (!it.allocates && it.out.is_some(), "`out` needs `allocates = true`"),
            (
                it.allocator.is_some() && !it.allocates && it.frees.is_none(),
                "`allocator` needs `allocates` or `frees`",
            ),
            (it.keeps_in.is_some() && it.keeps.len() != 1, "`keeps-in` needs one `keeps`"),
            (
                it.writes.iter().any(|write| write.size.is_empty() && write.bytes.is_none()),
                "each of `writes` needs `bytes` or `size`",
            ),
            (it.last_argument() > MOST_ARGUMENTS, "the number of an argument is too large"),
        ];
        match rules.into_iter().find(|(is_broken, _)| *is_broken) {
            Some((_, rule)) => Err(rule.into()),
            None => Ok(it),
        }
    }

    pub fn last_argument(&self) -> usize {
        let lists = [&self.size, &self.uses, &self.keeps].into_iter().flat_map(|list| list.iter());
        let single =
            [&self.out, &self.frees, &self.keeps_in, &self.uses_kept].into_iter().flatten();
        let written = self.writes.iter().flat_map(|write| write.size.iter().chain([&write.to]));
        lists.chain(single).chain(written).map(|argument| argument.get()).max().unwrap_or(0)
    }

    pub fn returns_pointer(&self) -> bool {
        self.out.is_none() && (self.allocates || self.nullable.is_some())
    }

    /// What a proof assumes.
    pub fn describe(&self, name: &str) -> String {
        let mut parts = Vec::new();
        let mut each = |verb: &str, arguments: &[Argument]| {
            parts.extend(arguments.iter().map(|argument| format!("{verb} argument {argument}")));
        };
        each("uses", &self.uses);
        each("uses what is kept in", self.uses_kept.as_slice());
        each("writes through", &self.writes.iter().map(|write| write.to).collect::<Vec<_>>());
        match self.keeps_in {
            Some(holder) => each(&format!("has argument {holder} keep"), &self.keeps),
            None => each("takes over", &self.keeps),
        }
        each("frees", self.frees.as_slice());
        let or_null = if self.nullable == Some(true) { " or null" } else { "" };
        match self.out {
            Some(out) => parts.push(format!("stores a new block{or_null} through argument {out}")),
            None if self.allocates => parts.push(format!("returns a new block{or_null}")),
            None if self.returns_pointer() => {
                parts.push(format!("returns its own memory{or_null}"))
            }
            None => {}
        }
        match parts.is_empty() {
            true => format!("`{name}` touches none of the program's memory, as declared"),
            false => format!("`{name}` does only what is declared: it {}", parts.join(", ")),
        }
    }
}
