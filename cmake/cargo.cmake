# The target rosehip-cargo, which makes the files `products` in `cargo_folder`.

find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)

if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    set(cargo_options --profile dev)
    set(cargo_folder "${ROSEHIP_TARGET_DIR}/debug")
else()
    set(cargo_options --profile release)
    set(cargo_folder "${ROSEHIP_TARGET_DIR}/release")
endif()
if(ROSEHIP_MPI)
    find_package(MPI REQUIRED COMPONENTS C)
    list(APPEND cargo_options --features mpi --config "env.MPICC='${MPI_C_COMPILER}'")
endif()
if(ROSEHIP_INT_FFT_HANDLES)
    list(APPEND cargo_options --features int-fft-handles)
endif()

set(products rosehip librosehip.so librosehip_cpu.so librosehip_fft.so librosehip_blas.so)
list(TRANSFORM products PREPEND "${cargo_folder}/" OUTPUT_VARIABLE product_paths)

# Cargo knows what is out of date, so it runs every time.
add_custom_target(rosehip-cargo
    COMMAND "${CARGO}" build --locked ${cargo_options} --target-dir "${ROSEHIP_TARGET_DIR}"
    BYPRODUCTS ${product_paths}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
