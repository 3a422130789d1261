# The tarball and the Debian package. scripts/package makes them for an old C library.

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_FILE_NAME rosehip-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The rosehip project")
set(CPACK_PACKAGE_DESCRIPTION
    "Its kernels are compiled at run time, for the GPU in use. It leaves ROCm's files alone.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS g++)

include(CPack)
