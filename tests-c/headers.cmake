# Our headers compile as C and as C++: each alone, and beside AMD's in either order.

set(our_folder "${PROJECT_SOURCE_DIR}/include")
file(GLOB_RECURSE ours RELATIVE "${our_folder}" CONFIGURE_DEPENDS "${our_folder}/*.h")
set(compile_c "${CMAKE_C_COMPILER}" -x c -std=c99)
set(compile_c++ "${CMAKE_CXX_COMPILER}" -x c++ -std=c++17)

# add_header_test(NAME c|c++ HEADERS header... [FLAGS flag...])
function(add_header_test name language)
    cmake_parse_arguments(PARSE_ARGV 2 given "" "" "HEADERS;FLAGS")
    list(TRANSFORM given_HEADERS REPLACE ".+" "#include <\\0>\n")
    string(MAKE_C_IDENTIFIER "${name}" file)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/headers/${file}.txt")
    file(WRITE "${source}" ${given_HEADERS} "int main(void) { return 0; }\n")
    add_test(NAME "headers/${name}/${language}" COMMAND ${compile_${language}} ${warnings}
        -fsyntax-only -I "${our_folder}" ${given_FLAGS} "${source}")
endfunction()

function(add_tests_in_either_order name language theirs)
    set(flags -D__HIP_PLATFORM_AMD__ ${ARGN})
    add_header_test(before-${name} ${language} HEADERS ${ours} ${theirs} FLAGS ${flags})
    add_header_test(after-${name} ${language} HEADERS ${theirs} ${ours} FLAGS ${flags})
endfunction()

foreach(language c c++)
    foreach(header IN LISTS ours)
        add_header_test(${header} ${language} HEADERS ${header})
    endforeach()
    add_header_test(all-twice ${language} HEADERS ${ours} ${ours})
    add_header_test(rocm6-prototypes ${language} HEADERS ${ours} FLAGS -DROSEHIP_ROCM6)
    add_header_test(rocm6-v2-prototypes ${language} HEADERS ${ours}
        FLAGS -DROSEHIP_ROCM6 -DHIPBLAS_V2)

    foreach(release rocm6 rocm7)
        if(${release})
            add_tests_in_either_order(${release} ${language}
                "hip/hip_runtime_api.h;hip/hip_complex.h;hip/library_types.h"
                -isystem "${${release}}/usr/include")
        endif()
    endforeach()
endforeach()

if(hipblaslt AND rocm7)
    add_tests_in_either_order(hipblaslt c++ hipblaslt/hipblaslt.h
        -isystem "${hipblaslt}/usr/include" -isystem "${rocm7}/usr/include")
endif()
