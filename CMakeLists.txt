# Builds the library through cargo, and the C and C++ programs of tests-c/ for ctest.
#
#   cmake -B build && cmake --build build && ctest --test-dir build
#
# A project that adds this folder links the target rosehip::rosehip.
cmake_minimum_required(VERSION 3.21)
project(rosehip LANGUAGES C CXX)

find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(ROSEHIP_TARGET_DIR "${PROJECT_SOURCE_DIR}/target" CACHE PATH "Cargo's build folder")

if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    set(profile dev)
    set(products "${ROSEHIP_TARGET_DIR}/debug")
else()
    set(profile release)
    set(products "${ROSEHIP_TARGET_DIR}/release")
endif()
set(ROSEHIP_LIBRARY "${products}/librosehip.so")
set(ROSEHIP_CPU_RUNTIME "${products}/librosehip_cpu.so")

# Cargo knows what is out of date, so it runs every time.
add_custom_target(rosehip-cargo ALL
    COMMAND "${CARGO}" build --locked --profile ${profile} --target-dir "${ROSEHIP_TARGET_DIR}"
    BYPRODUCTS "${ROSEHIP_LIBRARY}" "${ROSEHIP_CPU_RUNTIME}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL)

add_library(rosehip::rosehip SHARED IMPORTED GLOBAL)
add_dependencies(rosehip::rosehip rosehip-cargo)
set_target_properties(rosehip::rosehip PROPERTIES
    IMPORTED_LOCATION "${ROSEHIP_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")

if(PROJECT_IS_TOP_LEVEL)
    enable_testing()
    add_subdirectory(tests-c)
endif()
