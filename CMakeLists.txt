# Builds rosehip through cargo, installs it, and builds the programs of tests-c/ for ctest.
#
#   cmake -B build && cmake --build build && cmake --install build --prefix FOLDER
#
# docs/install.md says what is installed, and how another project adds this one.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(rosehip VERSION ${version} LANGUAGES C CXX
    DESCRIPTION "A drop-in replacement for hipFFT and hipBLAS")

option(ROSEHIP_MPI "Serve transforms across MPI processes" OFF)
option(ROSEHIP_INT_FFT_HANDLES "Make hipfftHandle an int, as on HIP's NVIDIA platform" OFF)
option(ROSEHIP_BUILD_TESTS "Build the programs of tests-c/" ${PROJECT_IS_TOP_LEVEL})
set(ROSEHIP_TARGET_DIR "${PROJECT_SOURCE_DIR}/target" CACHE PATH "Cargo's build folder")

include(cmake/cargo.cmake)
include(cmake/tree.cmake)

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/packages.cmake)
endif()
if(ROSEHIP_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests-c)
endif()
