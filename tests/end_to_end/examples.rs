//! The crates in `examples/` do what the README says of them.

use crate::harness::Project;

#[test]
fn the_example_is_proved_and_its_twin_is_not() {
    Project::at("examples/queue").assert_as_marked();
    let run = Project::at("examples/queue-faulty").run(&[]);
    let headline = "error[shapecheck::use-after-free]: `Queue::<T>::pop` leads to a fault in a later call: \
                    write to a freed `Node<T>`\n";
    assert!(run.stderr.starts_with(headline), "{}", run.stderr);
    assert!(run.stderr.contains("safe code can trigger this"), "{}", run.stderr);
    assert_eq!(run.status, 1);
}
