# Somebody else's project. `check` builds it against an installed rosehip, or a fetched one.
cmake_minimum_required(VERSION 3.21)
project(client LANGUAGES C)

link_libraries(m)
add_executable(app client.c)
if(FETCHING)
    # The example in docs/install.md.
    include("${FETCHING}")
else()
    find_package(rosehip 0.1 REQUIRED)
    find_package(hipfft 1.0 REQUIRED)
    find_package(hipblas-common REQUIRED)
    find_package(hipblas 2.0 REQUIRED)
    target_link_libraries(app hip::hipfft roc::hipblas roc::hipblas-common)
endif()
add_executable(by_our_name client.c)
target_link_libraries(by_our_name rosehip::rosehip)

get_target_property(definitions roc::hipblas INTERFACE_COMPILE_DEFINITIONS)
message(STATUS "roc::hipblas defines ${definitions}")
