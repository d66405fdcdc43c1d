fn main() {
    println!("cargo:rerun-if-changed=csrc");
    cc::Build::new().file("csrc/native.c").warnings(false).compile("native");
}
