fn main() {
    // Worker threads and exit handlers may run our code after the last dlclose.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,librosehip_cpu.so");
    println!("cargo::rerun-if-changed=build.rs");
}
