set(ROSEHIP_TEST_TOOLCHAINS "" CACHE STRING
    "Toolchains to fetch and test against: any of rocm6, rocm7 and hipblaslt (which needs rocm7)")

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(warnings -Wall -Wextra -Wpedantic)
# A user's build must not fail at a warning that a later compiler has added.
if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    list(APPEND warnings -Werror)
endif()
add_compile_options(${warnings})

foreach(source fft.c gemm.c ../examples/hello.c ../examples/poisson.c ../examples/multi_gpu.c)
    cmake_path(GET source STEM program)
    add_executable(${program} ${source})
    target_link_libraries(${program} rosehip::rosehip m)
    add_test(NAME ${program} COMMAND ${program})
endforeach()

add_executable(lifetime lifetime.c)
target_include_directories(lifetime PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(lifetime ${CMAKE_DL_LIBS} m)
add_test(NAME lifetime COMMAND lifetime "${ROSEHIP_LIBRARY}")

add_library(rocblas SHARED rocblas_stand_in.c)
add_executable(rocblas_cast rocblas_cast.c)
target_link_libraries(rocblas_cast rosehip::rosehip rocblas m)
add_test(NAME rocblas_cast COMMAND rocblas_cast)

# scripts/package lets the fetched copy run cargo. Here it takes what cargo has already built.
set(check "${CMAKE_CURRENT_SOURCE_DIR}/install/check")
add_test(NAME install/tarball COMMAND "${check}" build "${PROJECT_BINARY_DIR}")
add_test(NAME install/docs COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install/docs" "${cargo_folder}")
if(EXISTS "${PROJECT_SOURCE_DIR}/.git")
    add_test(NAME install/fetched COMMAND "${check}" fetch -DCARGO=true
        "-DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}" "-DROSEHIP_TARGET_DIR=${ROSEHIP_TARGET_DIR}")
endif()

foreach(name IN LISTS ROSEHIP_TEST_TOOLCHAINS)
    execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/toolchain" ${name}
        OUTPUT_VARIABLE ${name} OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()

include(headers.cmake)
include(preload.cmake)
if(ROSEHIP_MPI)
    include(mpi.cmake)
endif()

get_directory_property(tests TESTS)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT ROSEHIP_TUNING=off)
