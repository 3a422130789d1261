# Somebody else's project. `check` builds it against an installed rosehip, or a fetched one.
cmake_minimum_required(VERSION 3.21)
project(client LANGUAGES C)

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(rosehip GIT_REPOSITORY "${REPOSITORY}" GIT_TAG "${COMMIT}")
    FetchContent_MakeAvailable(rosehip)
    list(PREPEND CMAKE_PREFIX_PATH "${ROSEHIP_DROP_INS}/both")
else()
    find_package(rosehip 0.1 REQUIRED)
endif()
add_executable(by_our_name client.c)
target_link_libraries(by_our_name rosehip::rosehip m)

find_package(hipfft 1.0 REQUIRED)
find_package(hipblas-common REQUIRED)
find_package(hipblas 2.0 REQUIRED)
add_executable(by_upstreams_names client.c)
target_link_libraries(by_upstreams_names hip::hipfft roc::hipblas roc::hipblas-common m)

get_target_property(definitions roc::hipblas INTERFACE_COMPILE_DEFINITIONS)
message(STATUS "roc::hipblas defines ${definitions}")
