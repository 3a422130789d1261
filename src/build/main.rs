fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,librosehip.so");
    // Graphs, exit handlers and other threads may need our code after a `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=src/build");
}
