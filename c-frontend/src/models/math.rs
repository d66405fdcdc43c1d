//! The source of `<math.h>`, for `double` and `float`. As with all floats, no result is modelled.

use std::fmt::Write as _;

/// The result and the parameters, where `F` is the type; a statement; and the functions of that form.
const FORMS: [(&str, &str, &str, &str); 7] = [
    (
        "F",
        "F x",
        "",
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor log \
         log10 log1p log2 nearbyint rint round sin sinh sqrt tan tanh tgamma trunc",
    ),
    ("F", "F x, F y", "", "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"),
    ("F", "F x, int y", "", "ldexp scalbn"),
    ("F", "F x, int *y", "*y = __shapecheck_unknown();", "frexp"),
    ("F", "F x, F *y", "*y = __shapecheck_unknown();", "modf"),
    ("long", "F x", "", "lrint lround"),
    ("long long", "F x", "", "llrint llround"),
];

pub fn source() -> String {
    let mut text = String::new();
    for (ty, suffix) in [("double", ""), ("float", "f")] {
        for (result, params, statement, names) in FORMS {
            let (result, params) = (result.replace('F', ty), params.replace('F', ty));
            for name in names.split_whitespace() {
                // The sum is unknown, and uninitialised if `x` is.
                let body = format!("{statement} return x + __shapecheck_transfer();");
                _ = writeln!(text, "{result} {name}{suffix}({params}) {{ {body} }}");
            }
        }
    }
    text
}
