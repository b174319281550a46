//! Link options for the systems that use ELF.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let link = |option: &str| println!("cargo::rustc-link-arg-cdylib=-Wl,{option}");
    let system = std::env::var("CARGO_CFG_TARGET_OS").unwrap_or_default();
    if system == "linux" || system == "android" {
        // The loader unloads a layer with each instance, which would lose the tables that the pass
        // builds once for a process.
        link("-z,nodelete");
        // The exports have the names of the loader's own, which must not take their place in here.
        link("-Bsymbolic");
    }
    if system == "android" {
        // Devices with 16 KB pages load no library that is aligned to less.
        link("-z,max-page-size=16384");
    }
}
