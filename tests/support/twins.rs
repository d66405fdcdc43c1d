//! One source that stands for a faulty program and its mended twin.

/// The two programs that `«faulty¦mended»` stands for. The mended one has no markers.
pub fn twins(source: &str) -> [String; 2] {
    let parts = |skipped| {
        let parts = source.split(['«', '¦', '»']).enumerate();
        parts.filter(|(index, _)| index % 3 != skipped).map(|(_, part)| part).collect::<String>()
    };
    let mended = parts(1);
    let lines = mended.split('\n').map(|line| line.split_once("//~").map_or(line, |it| it.0));
    [parts(2), lines.collect::<Vec<_>>().join("\n")]
}
