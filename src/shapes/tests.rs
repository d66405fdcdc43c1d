//! Shapes that a checker cannot say in full.

use shapecheck_analysis::ShapeField::{self, Is, Within};
use shapecheck_analysis::ShapeTerm::{self, Constant, Field, Hidden, Param, This};
use shapecheck_analysis::{Shape, ShapeCall, ShapeRule};
use shapecheck_ir::spelling::{Member, MemberKind, Spelling};
use shapecheck_ir::{Language, Program, Target, Type, TypeKind};

const NEXT: u64 = 0;
const PREV: u64 = 8;
const TAG: u64 = 16;

/// The statements, after the test for null, of the checker for a `struct node`.
fn body(params: &[u64], rules: &[ShapeRule]) -> String {
    let mut program = Program::new(Target { pointer_size: 8 });
    let ty =
        program.add_type(Type { name: "struct node".into(), size: 24, kind: TypeKind::Opaque });
    let pointer = MemberKind::Pointer { pointee: "struct node".into() };
    let members = [
        ("next", NEXT, pointer.clone()),
        ("prev", PREV, pointer),
        ("tag", TAG, MemberKind::Integer { signed: true }),
    ];
    let members = members.map(|(name, offset, kind)| Member {
        offset,
        size: 8,
        name: name.into(),
        path: Some(name.into()),
        read: format!("$->{name}").into(),
        kind,
        arm: "".into(),
        tags: Vec::new(),
    });
    let (language, members) = (Language::C, members.to_vec());
    let spelling = Spelling { language, parameters: Vec::new(), bounds: Vec::new(), members };
    program.spellings.insert(ty, spelling);
    let shape = Shape { ty, entry: 0, params: params.to_vec(), rules: rules.to_vec() };
    let source = super::print(&program, &[shape]);
    let body = source.split_once("return 1;").map_or("", |(_, body)| body);
    body.trim_end().trim_end_matches('}').split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A rule with these fields, and a recursive call through `next` if there are `arguments`.
fn rule(fields: &[(u64, ShapeField)], arguments: Option<&[ShapeTerm]>) -> ShapeRule {
    let link = arguments.map(|_| (NEXT, Is(Field(NEXT, 0))));
    let fields = link.iter().chain(fields).map(|(offset, content)| (*offset, 8, content.clone()));
    let call = |arguments: &[ShapeTerm]| ShapeCall {
        shape: 0,
        start: [&[Field(NEXT, 0)], arguments].concat(),
        end: None,
        may_be_null: false,
    };
    ShapeRule { fields: fields.collect(), calls: arguments.map(call).into_iter().collect() }
}

#[test]
fn the_last_node_needs_no_case_of_its_own() {
    let back = (PREV, Is(Param(PREV)));
    let rules =
        [rule(&[(NEXT, Is(Constant(0))), back.clone()], None), rule(&[back], Some(&[This(0)]))];
    assert_eq!(body(&[PREV], &rules), "return node->prev == prev && is_node(node->next, node);");
}

#[test]
fn constants_tell_rules_apart() {
    let rules = [rule(&[(TAG, Is(Constant(-1)))], None), rule(&[(TAG, Within(1..=2))], Some(&[]))];
    assert_eq!(
        body(&[], &rules),
        "if (node->tag == -1) return 1; \
         if (node->tag >= 1 && node->tag <= 2) return node->next != NULL && is_node(node->next); \
         return 0;"
    );
}

#[test]
fn rules_that_overlap_keep_what_they_share() {
    let rules = [rule(&[(TAG, Within(0..=1))], None), rule(&[(TAG, Within(1..=2))], Some(&[]))];
    assert_eq!(body(&[], &rules), "return node->tag >= 0 && node->tag <= 2;");
}

#[test]
fn a_parameter_that_no_code_could_pass_is_left_out() {
    let back = (PREV, Is(Param(PREV)));
    let rules =
        [rule(&[(NEXT, Is(Constant(0))), back.clone()], None), rule(&[back], Some(&[Hidden]))];
    assert_eq!(body(&[PREV], &rules), "return is_node(node->next);");
}

#[test]
fn a_shape_that_says_nothing_is_not_printed() {
    assert_eq!(body(&[], &[rule(&[(TAG, ShapeField::Anything)], None)]), "");
}
