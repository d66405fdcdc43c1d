fn main() {
    println!("cargo:rerun-if-changed=csrc");
    cc::Build::new().file("csrc/sign.c").warnings(false).compile("native");
}
