# A program that knows nothing of rosehip: it is compiled against AMD's headers, and linked to
# AMD's HIP runtime and to other libraries called hipFFT and hipBLAS. It then runs on the CPU
# runtime, where it must fail by itself and pass under LD_PRELOAD.

set(stand_in "${CMAKE_CURRENT_BINARY_DIR}/stand-in")
add_test(NAME preload/stand-in
    COMMAND "${PROJECT_SOURCE_DIR}/scripts/stand-in" "${stand_in}" "${ROSEHIP_CPU_RUNTIME}")
set_tests_properties(preload/stand-in PROPERTIES FIXTURES_SETUP stand-in)

function(add_preload_tests release hip_runtime hipblas_version)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${release}")
    set(hipfft_version 0)
    add_executable(unmodified-${release} unmodified.cpp)
    foreach(name hipfft hipblas)
        add_library(${name}-${release} SHARED other_${name}.c)
        set_target_properties(${name}-${release} PROPERTIES
            OUTPUT_NAME ${name} SOVERSION ${${name}_version} LIBRARY_OUTPUT_DIRECTORY "${folder}")
        target_link_libraries(unmodified-${release} ${name}-${release})
    endforeach()
    target_compile_definitions(unmodified-${release} PRIVATE __HIP_PLATFORM_AMD__)
    target_include_directories(unmodified-${release} SYSTEM PRIVATE "${${release}}/usr/include")
    # AMD's runtime gives the program its symbol versions, and is never loaded.
    target_link_libraries(unmodified-${release} "${hip_runtime}")
    target_link_options(unmodified-${release} PRIVATE LINKER:--allow-shlib-undefined)
    set_target_properties(unmodified-${release} PROPERTIES SKIP_BUILD_RPATH ON)

    set(search_path "LD_LIBRARY_PATH=${stand_in}:${folder}")
    add_test(NAME preload/${release}-without COMMAND unmodified-${release})
    set_tests_properties(preload/${release}-without PROPERTIES FIXTURES_REQUIRED stand-in
        ENVIRONMENT "${search_path}" PASS_REGULAR_EXPRESSION "the other hipFFT was called")
    add_test(NAME preload/${release}-with COMMAND unmodified-${release})
    set_tests_properties(preload/${release}-with PROPERTIES FIXTURES_REQUIRED stand-in
        ENVIRONMENT "${search_path};LD_PRELOAD=${ROSEHIP_LIBRARY};ROSEHIP_CPU_HARSH=guard,nan,defer"
        FAIL_REGULAR_EXPRESSION "the other;no version information")
endfunction()

if(rocm6)
    execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/toolchain" hiprtc6
        OUTPUT_VARIABLE hiprtc6 OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    add_preload_tests(rocm6 "${hiprtc6}/lib/libamdhip64.so.6" 2)
endif()
if(rocm7)
    add_preload_tests(rocm7 "${rocm7}/usr/lib/x86_64-linux-gnu/libamdhip64.so.7" 3)
endif()
