//! `--html` and `--emit dot`.

use crate::bad_input::assert_refused;
use crate::harness::Project;

#[test]
fn the_page_has_verdicts_shapes_and_steps() {
    let project = Project::at("examples/queue-faulty");
    assert_eq!(project.run(&["--html", "page"]).status, 1);
    let page = project.read("page/index.html");
    let part = |id| {
        page.split_once(&format!("<section id='{id}'>"))
            .unwrap()
            .1
            .split_once("</section>")
            .unwrap()
            .0
    };

    let steps: Vec<_> = part("findings").split("<div class='step'").skip(1).collect();
    let (first, last) = (steps[0], steps[steps.len() - 1]);
    assert!(steps.len() > 3 && !first.contains("class='dead'"), "{first}");
    assert!(last.contains("Node&#60;T&#62;, freed") && last.contains("class='dangling'"), "{last}");
    assert!(last.contains("line fault' data-number='26'"), "{last}");

    let blocks = project.read("src/lib.rs").matches("unsafe {").count();
    assert_eq!(part("verdicts").matches("<tr class='block'>").count(), blocks);
    assert!(
        part("verdicts")
            .contains("#f0-26'>26</a><td><code>unsafe { … }</code><td><span class='badge faulty'>")
    );
    assert!(part("shapes").contains(">next<") && part("shapes").contains("more Node&#60;T&#62;"));
}

#[test]
fn only_our_own_page_is_replaced() {
    // The code does not compile, so the refusal comes before it is read.
    let mine = "<title>My notes · shapecheck</title>";
    let project = Project::c("int main(").file("page/index.html", mine);
    assert_refused(&project, &["--html", "page"], &["index.html", "shapecheck did not write it"]);
    assert_refused(&project, &["--html", "input.c"], &["not a directory"]);
    assert_eq!(project.read("page/index.html"), mine);

    // The sample is what release 0.1.0 wrote. The second run finds the page of the first.
    let project = project
        .file("input.c", super::USE_AFTER_FREE)
        .file("page/index.html", &include_str!("released_page.html").replace('\n', "\r\n"));
    for _ in 0..2 {
        assert_eq!(project.run(&["--html", "page"]).status, 1);
        assert!(project.read("page/index.html").contains("use-after-free"));
    }
}

#[test]
fn source_text_stays_text() {
    let markup = "</pre></script><img src=x onerror='alert(1)'>";
    let source = format!(
        "#include <assert.h>\n// {markup} {{script}} {{body}} \u{202e}\n\
         int main(void) {{ assert(!\"{markup}\"); }}"
    );
    let project = Project::empty().file("<img src=y>.c", &source);
    project.run(&["c", "<img src=y>.c", "--html", "page"]);
    let page = project.read("page/index.html");
    assert!(
        page.contains("&#60;img src=x onerror=&#39;alert(1)&#39;&#62; {script} {body} \\u{202e}"),
        "{page}"
    );
    assert!(!page.contains("<img") && page.matches("</script>").count() == 1, "{page}");
    assert!(!page.contains("://"), "it must load nothing");
}

#[test]
fn dot_has_the_shape_and_the_heap_at_the_fault() {
    let dot =
        Project::at("tests/programs/families/c/dll_both_ways/ok.c").run(&["--emit", "dot"]).stdout;
    let edge = |from: &str, to: &str| {
        dot.lines().any(|it| it.trim().starts_with(from) && it.ends_with(to))
    };
    assert!(edge("n0_0:", "-> n0_1;") && edge("n0_1:", "-> n0_0;"), "{dot}");
    let dot = Project::c(super::USE_AFTER_FREE).run(&["--emit", "dot"]).stdout;
    assert!(dot.contains("use-after-free at input.c:7") && dot.contains(", freed"), "{dot}");
}
