fn main() {
    println!("cargo:rerun-if-changed=csrc");
    cc::Build::new().file("csrc/first.c").file("csrc/second.c").warnings(false).compile("native");
}
