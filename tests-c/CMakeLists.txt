set(ROSEHIP_TEST_TOOLCHAINS "" CACHE STRING
    "Toolchains to fetch and test against: any of rocm6, rocm7 and hipblaslt (which needs rocm7)")

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(warnings -Wall -Wextra -Wpedantic -Werror)
add_compile_options(${warnings})

foreach(source fft.c gemm.c ../examples/hello.c)
    cmake_path(GET source STEM program)
    add_executable(${program} ${source})
    target_link_libraries(${program} rosehip::rosehip m)
    add_test(NAME ${program} COMMAND ${program})
endforeach()

foreach(name IN LISTS ROSEHIP_TEST_TOOLCHAINS)
    execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/toolchain" ${name}
        OUTPUT_VARIABLE ${name} OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()

include(headers.cmake)
include(preload.cmake)
