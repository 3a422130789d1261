include("${CMAKE_CURRENT_LIST_DIR}/import.cmake")

rosehip_import(rosehip::rosehip librosehip.so lib/rosehip/both/include)
