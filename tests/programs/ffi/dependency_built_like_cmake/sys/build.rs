//! Uses the compiler as cmake does, so that the tests need no cmake.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let out = PathBuf::from(env::var("OUT_DIR").unwrap());
    // The `cmake` crate names `CC` on the command line, where it must be one absolute path.
    let compiler = env::var("CC").unwrap();
    assert!(Path::new(&compiler).is_absolute() && Path::new(&compiler).is_file());
    let run = |folder: &Path, program: &str, arguments: &[&str]| {
        let status = Command::new(program).args(arguments).current_dir(folder).status();
        assert!(status.unwrap().success());
    };

    // It identifies the compiler and tries it, in a folder that it then deletes.
    let probes = out.join("CMakeFiles/CMakeTmp");
    fs::create_dir_all(&probes).unwrap();
    fs::write(probes.join("probe.c"), "int main(void) { return 0; }").unwrap();
    run(&probes, &compiler, &["probe.c"]);
    run(&probes, &compiler, &["-v", "-o", "probe.c.o", "-c", "probe.c"]);
    run(&probes, &compiler, &["-v", "probe.c.o", "-o", "probe"]);
    fs::remove_dir_all(probes).unwrap();

    // It builds outside the sources, with a file of dependencies beside each object.
    let source = env::current_dir().unwrap().join("queue.c");
    let (object, list) = ("CMakeFiles/queue.dir/queue.c.o", "CMakeFiles/queue.dir/queue.c.o.d");
    fs::create_dir_all(out.join("CMakeFiles/queue.dir")).unwrap();
    let flags = ["-DLENGTH=4", "-MD", "-MT", object, "-MF", list, "-o", object, "-c"];
    run(&out, &compiler, &[&flags[..], &[source.to_str().unwrap()]].concat());
    let _ = fs::remove_file(out.join("libqueue.a"));
    run(&out, "ar", &["qc", "libqueue.a", object]);
    run(&out, "ranlib", &["libqueue.a"]);

    println!("cargo:rustc-link-search=native={}", out.display());
    println!("cargo:rustc-link-lib=static=queue");
    println!("cargo:rerun-if-changed=queue.c");
}
