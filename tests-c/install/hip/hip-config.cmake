# Stands for HIP's package. Its target leaves a mark on the programs that are linked to it.
if(NOT TARGET hip::host)
    add_library(hip::host INTERFACE IMPORTED)
    set_target_properties(hip::host PROPERTIES INTERFACE_LINK_OPTIONS LINKER:-rpath,/from-hip)
endif()
