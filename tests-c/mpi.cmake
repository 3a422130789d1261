# Transforms across the ranks of whichever MPI the library was built with, all on this machine.
set(ROSEHIP_TEST_RANKS 1 2 3 4 5 6 CACHE STRING "The numbers of MPI ranks to test with")

foreach(source mpi.c ../examples/pencils.c)
    cmake_path(GET source STEM program)
    add_executable(${program} ${source})
    target_link_libraries(${program} rosehip::rosehip MPI::MPI_C m ${CMAKE_DL_LIBS})
endforeach()

# What Open MPI needs in a container with few cores. MPICH ignores them.
set(leeway OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo)

function(add_mpi_test name program ranks)
    add_test(NAME mpi/${name}
        COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}>)
    set_tests_properties(mpi/${name} PROPERTIES RUN_SERIAL ON TIMEOUT 600
        ENVIRONMENT "${leeway};ROSEHIP_CPU_HARSH=defer,nan;${ARGN}")
endfunction()

foreach(ranks IN LISTS ROSEHIP_TEST_RANKS)
    add_mpi_test(${ranks}-ranks mpi ${ranks})
endforeach()
# The CPU runtime's device memory is the host's, so any MPI takes it.
add_mpi_test(device-memory mpi 2 ROSEHIP_MPI_MEMORY=device ROSEHIP_BACKEND=cpu)
add_mpi_test(pencils pencils 4)
