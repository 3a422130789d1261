# What rosehip's CMake packages share. Each has a copy, in PREFIX/lib/cmake/NAME.

get_filename_component(rosehip_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

# `headers` is relative to the prefix.
function(rosehip_import target library headers)
    if(TARGET ${target})
        return()
    endif()
    # In a project that has fetched rosehip, the library has yet to be built.
    if(TARGET rosehip-tree)
        add_library(${target} SHARED IMPORTED GLOBAL)
        add_dependencies(${target} rosehip-tree)
    else()
        add_library(${target} SHARED IMPORTED)
    endif()
    set_target_properties(${target} PROPERTIES
        IMPORTED_LOCATION "${rosehip_prefix}/lib/${library}"
        IMPORTED_SONAME ${library}
        INTERFACE_INCLUDE_DIRECTORIES "${rosehip_prefix}/${headers}"
        INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()

# The variables that upstream's packages set beside their targets.
macro(rosehip_describe name upper_case_name target)
    foreach(rosehip_spelling ${name} ${upper_case_name})
        set(${rosehip_spelling}_INCLUDE_DIR "${rosehip_prefix}/include")
        set(${rosehip_spelling}_INCLUDE_DIRS "${rosehip_prefix}/include")
        set(${rosehip_spelling}_LIBRARY ${target})
        set(${rosehip_spelling}_LIBRARIES ${target})
    endforeach()
endmacro()

# Upstream's targets bring HIP with them. So do ours, but they can also do without it.
macro(rosehip_find_hip)
    find_package(hip CONFIG QUIET)
    set(rosehip_hip)
    if(TARGET hip::host)
        set(rosehip_hip hip::host)
    endif()
endmacro()
