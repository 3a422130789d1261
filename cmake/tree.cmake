# Lays out the installed tree in the build folder, so that installing is a copy and a project that
# fetches rosehip sees the same files as one that finds it. No file holds the tree's own path.
#
#   bin/, lib/                     rosehip's own names, as links, and its own packages
#   lib/rosehip/                   what cargo makes, in one folder, where each looks for the others
#   lib/rosehip/{both,fft,blas}/   the drop-ins: prefixes shaped like ROCm's, with upstream's names
#
# No tool searches the drop-ins until it is told to, so they neither overwrite nor shadow ROCm.

include(CMakePackageConfigHelpers)

set(tree "${PROJECT_BINARY_DIR}/tree")
set(ROSEHIP_DROP_INS "${tree}/lib/rosehip" CACHE INTERNAL "Holds the prefixes both, fft and blas")
set(ROSEHIP_LIBRARY "${tree}/lib/rosehip/librosehip.so")
set(ROSEHIP_CPU_RUNTIME "${tree}/lib/rosehip/librosehip_cpu.so")
set(templates "${CMAKE_CURRENT_LIST_DIR}")

set(fft_headers hipfft)
set(fft_sonames libhipfft.so.0)
set(blas_headers hipblas hipblas-common)
set(blas_sonames libhipblas.so.2 libhipblas.so.3)

# The build's steps gather in `tree_commands`, and the files that they make in `tree_files`.
set(tree_commands)
set(tree_files)

# rosehip_add_step(copy_if_different|create_symlink SOURCE FILE)
macro(rosehip_add_step operation source file)
    get_filename_component(folder "${file}" DIRECTORY)
    file(MAKE_DIRECTORY "${folder}")
    list(APPEND tree_commands COMMAND "${CMAKE_COMMAND}" -E ${operation} "${source}" "${file}")
    list(APPEND tree_files "${file}")
endmacro()

# An empty library with one of upstream's SONAMEs, which depends on our half. A link would serve
# LD_LIBRARY_PATH as well, but ldconfig goes by the SONAME.
function(rosehip_add_forwarder half soname)
    set(source "${PROJECT_BINARY_DIR}/empty.c")
    file(CONFIGURE OUTPUT "${source}" CONTENT "typedef int c_forbids_an_empty_file;\n")
    add_library(rosehip-${soname} SHARED EXCLUDE_FROM_ALL "${source}")
    add_dependencies(rosehip-${soname} rosehip-cargo)
    target_link_libraries(rosehip-${soname} PRIVATE "${cargo_folder}/librosehip_${half}.so")
    target_link_options(rosehip-${soname} PRIVATE -nostdlib LINKER:--no-as-needed)
    set_target_properties(rosehip-${soname} PROPERTIES
        OUTPUT_NAME ${soname} PREFIX "" SUFFIX "" DEBUG_POSTFIX ""
        INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH OFF BUILD_WITH_INSTALL_RPATH ON)
endfunction()

function(rosehip_copy_headers prefix)
    list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/include/\\0/*.h")
    file(GLOB headers RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS ${ARGN})
    foreach(header IN LISTS headers ITEMS include/rosehip.h include/rosehip-hip-types.h)
        configure_file("${PROJECT_SOURCE_DIR}/${header}" "${prefix}/${header}" COPYONLY)
    endforeach()
endfunction()

# The release of upstream that a header shows; where it can show two, the later.
function(rosehip_read_version name result)
    file(READ "${PROJECT_SOURCE_DIR}/include/${name}/${name}-version.h" header)
    foreach(part Major Minor Patch)
        string(REGEX REPLACE ".*#define ${name}Version${part} ([0-9]+).*" "\\1" ${part} "${header}")
    endforeach()
    set(${result} "${Major}.${Minor}.${Patch}" PARENT_SCOPE)
endfunction()

function(rosehip_write_cmake_package prefix name version)
    set(folder "${prefix}/lib/cmake/${name}")
    configure_file("${templates}/${name}-config.cmake" "${folder}/${name}-config.cmake" COPYONLY)
    configure_file("${templates}/import.cmake" "${folder}/import.cmake" COPYONLY)
    write_basic_package_version_file("${folder}/${name}-config-version.cmake"
        VERSION ${version} COMPATIBILITY AnyNewerVersion)
endfunction()

# `headers` is relative to the prefix.
function(rosehip_write_packages prefix name version headers)
    rosehip_write_cmake_package("${prefix}" ${name} ${version})
    configure_file("${templates}/library.pc.in" "${prefix}/lib/pkgconfig/${name}.pc" @ONLY)
endfunction()

foreach(product IN LISTS products)
    set(copy "${tree}/lib/rosehip/${product}")
    rosehip_add_step(copy_if_different "${cargo_folder}/${product}" "${copy}")
endforeach()
rosehip_add_step(create_symlink ../lib/rosehip/rosehip "${tree}/bin/rosehip")
foreach(library librosehip.so librosehip_fft.so librosehip_blas.so)
    rosehip_add_step(create_symlink rosehip/${library} "${tree}/lib/${library}")
endforeach()
rosehip_write_packages("${tree}" rosehip ${PROJECT_VERSION} lib/rosehip/both/include)

foreach(half fft blas)
    set(library librosehip_${half}.so)
    rosehip_read_version(hip${half} upstream_version)
    foreach(soname IN LISTS ${half}_sonames)
        rosehip_add_forwarder(${half} ${soname})
    endforeach()

    foreach(prefix "${ROSEHIP_DROP_INS}/${half}" "${ROSEHIP_DROP_INS}/both")
        rosehip_add_step(create_symlink ../../${library} "${prefix}/lib/${library}")
        rosehip_add_step(create_symlink ${library} "${prefix}/lib/libhip${half}.so")
        foreach(soname IN LISTS ${half}_sonames)
            set(forwarder $<TARGET_FILE:rosehip-${soname}>)
            rosehip_add_step(copy_if_different ${forwarder} "${prefix}/lib/${soname}")
        endforeach()
        rosehip_copy_headers("${prefix}" ${${half}_headers})
        rosehip_write_packages("${prefix}" hip${half} ${upstream_version} include)
        if(half STREQUAL "blas")
            rosehip_write_cmake_package("${prefix}" hipblas-common 1.4.0)
        endif()
    endforeach()

    # Only on request: upstream's names in the prefix itself, which has its own link to the half.
    install(DIRECTORY "${ROSEHIP_DROP_INS}/${half}/" DESTINATION . USE_SOURCE_PERMISSIONS
        COMPONENT replace-${half} EXCLUDE_FROM_ALL PATTERN ${library} EXCLUDE)
endforeach()

add_custom_target(rosehip-tree ALL ${tree_commands} BYPRODUCTS ${tree_files} VERBATIM)
add_dependencies(rosehip-tree rosehip-cargo)

include("${tree}/lib/cmake/rosehip/rosehip-config.cmake")

install(DIRECTORY "${tree}/bin" "${tree}/lib" DESTINATION . USE_SOURCE_PERMISSIONS)
install(FILES LICENSE DESTINATION share/doc/rosehip RENAME copyright)
install(DIRECTORY docs/ DESTINATION share/doc/rosehip)
