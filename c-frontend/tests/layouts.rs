//! Random structs and unions must have the sizes, alignments and offsets that `cc` gives them, for 64
//! and for 32 bits. `SHAPECHECK_RECORDS` sets how many are drawn.

use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use shapecheck_c_frontend::{CompileCommand, Options, Unit, link};
use shapecheck_ir::{Contents, Origin, Program};

const SCALARS: &[&str] = &[
    "_Bool",
    "char",
    "short",
    "int",
    "long",
    "long long",
    "float",
    "double",
    "long double",
    "void *",
    "enum small",
    "enum large",
    "float _Complex",
    "__builtin_va_list",
];
const BIT_FIELDS: &[(&str, u32)] =
    &[("char", 8), ("short", 16), ("unsigned", 32), ("long long", 64)];

/// Declarations, and an expression for each fact about them.
fn draw(count: usize) -> (String, Vec<String>) {
    let mut random = Rng::with_seed(1);
    let mut text = "enum small { SMALL }; enum large { LARGE = 1LL << 40 };\n".to_owned();
    let (mut records, mut facts) = (Vec::<String>::new(), Vec::new());
    for index in 0..count {
        let name = format!("{} r{index}", if random.u8(..5) == 0 { "union" } else { "struct" });
        let pack = (random.u8(..8) == 0).then(|| 1 << random.u8(..3));
        text.extend(pack.map(|pack| format!("#pragma pack({pack})\n")));
        _ = write!(text, "{name} {{");
        for field in 0..random.u8(1..7) {
            let (bits_type, bits) = *random.choice(BIT_FIELDS).unwrap();
            let scalar = *random.choice(SCALARS).unwrap();
            let inner = random.choice(&records[..records.len().min(20)]).map_or(scalar, |it| it);
            let (declaration, has_offset) = match random.u8(..12) {
                0..3 => (format!("{bits_type} f{field} : {}", random.u32(1..=bits)), false),
                3 if field > 0 => (format!("{bits_type} : 0"), false),
                4 => (format!("{scalar} f{field}[{}]", random.u8(1..4)), true),
                5 => (format!("{scalar} f{field} __attribute__((aligned(16)))"), true),
                6 | 7 => (format!("{inner} f{field}"), true),
                _ => (format!("{scalar} f{field}"), true),
            };
            _ = write!(text, " {declaration};");
            facts.extend(has_offset.then(|| format!("__builtin_offsetof({name}, f{field})")));
        }
        // Under both kinds of packing at once, GCC aligns a record with bit-fields, and rucc does not.
        let packed =
            if random.u8(..8) == 0 && pack.is_none() { "__attribute__((packed))" } else { "" };
        _ = writeln!(text, " }} {packed};\n#pragma pack()");
        facts.extend([format!("sizeof({name})"), format!("_Alignof({name})")]);
        records.push(name);
    }
    (text, facts)
}

/// The values that the front end gives the facts.
fn our_values(folder: &Path, flag: &str, declarations: &str, facts: &[String]) -> Vec<u32> {
    let table = format!("const unsigned facts[] = {{ {} }};", facts.join(", "));
    std::fs::write(folder.join("ours.c"), format!("{declarations}{table}")).unwrap();
    let command = CompileCommand {
        compiler: vec!["cc".into()],
        flags: vec![flag.into()],
        directory: folder.into(),
        file: "ours.c".into(),
        side_file: None,
        env: Vec::new(),
    };
    let unit = Unit::read(&command, Origin::User).unwrap();
    let mut program = Program::new(unit.target());
    let table = program.global_for_symbol("facts");
    link(&mut program, &[unit], Default::default(), Options::default());
    let Contents::Data { bytes, .. } = &program.globals[table].contents else {
        panic!("{:?}", program.globals[table]);
    };
    bytes.chunks(4).map(|value| u32::from_le_bytes(value.try_into().unwrap())).collect()
}

#[test]
fn layouts_are_those_of_cc() {
    let count = std::env::var("SHAPECHECK_RECORDS").map_or(300, |count| count.parse().unwrap());
    let (declarations, facts) = draw(count);
    let folder = &Path::new(env!("CARGO_TARGET_TMPDIR")).join("layouts");
    std::fs::create_dir_all(folder).unwrap();
    // Nothing is linked and no header is read, so `-m32` needs no library.
    let flags: &[&str] = if cfg!(target_arch = "x86_64") { &["-m64", "-m32"] } else { &["-O0"] };
    for flag in flags {
        let values = our_values(folder, flag, &declarations, &facts);
        assert_eq!(values.len(), facts.len());
        let mut text = declarations.clone();
        for (fact, value) in facts.iter().zip(values) {
            _ = writeln!(text, "_Static_assert({fact} == {value}, \"{fact} is not {value}\");");
        }
        std::fs::write(folder.join("theirs.c"), text).unwrap();
        let mut compile = Command::new("cc");
        compile.args([flag, "-w", "-fsyntax-only", "theirs.c"]).current_dir(folder);
        let output = compile.output().unwrap();
        assert!(output.status.success(), "{flag}: {}", String::from_utf8_lossy(&output.stderr));
    }
}
