//! Names the shared library for the dynamic linker. The number changes only if the ABI breaks.
//! It also stays loaded after `dlclose`, which would lose the tables that the pass builds once.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libsubnormal_c.so.0,-z,nodelete");
    }
}
