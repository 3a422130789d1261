//! The oldest NVRTC and an old GPU. Its front end refuses some C++ that later ones take.

use rosehip::gpu::{Description, MatrixUnits};

use crate::compilers::Toolchain;
use crate::families;

fn tesla_t4() -> Description {
    Description {
        architecture: "sm_75".to_owned(),
        shared_memory_per_block: 64 << 10,
        shared_memory_per_multiprocessor: 64 << 10,
        max_threads_per_multiprocessor: 1024,
        matrix_units: MatrixUnits::None,
        ..Description::typical("sm_80").unwrap()
    }
}

/// It takes the first variant of each kernel, to be quick.
#[test]
#[ignore = "needs a vendor's compiler"]
fn nvrtc12_compiles_every_kernel_for_sm_75() {
    Toolchain::Nvrtc12.in_own_process(|compiler| {
        let device = tesla_t4();
        let mut variants: Vec<_> =
            families::cases(&device).into_iter().map(|it| it.variant).collect();
        variants.sort_by_key(|variant| variant.entry());
        variants.dedup_by_key(|variant| variant.entry());
        let options = compiler.options(&device);
        let failures = variants.iter().filter_map(|variant| {
            compiler.compile(variant.entry(), &variant.source(&device), &device, &options).err()
        });
        let failures: Vec<_> = failures.map(|failure| failure.to_string()).collect();
        assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    });
}
