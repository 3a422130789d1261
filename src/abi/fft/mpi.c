// The MPI calls of a distributed plan. MPI's types and constants differ between its
// implementations, so this file is compiled against the one in use, and mpi.rs sees none of them.
// Each function gives 0, or an error code of MPI's.

#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    void* data;
    int bytes;
    int peer;
    int is_outgoing;
} Message;

// At other times, a call of MPI's would end the program.
static int is_running(void) {
    int is_started, has_ended;
    MPI_Initialized(&is_started);
    MPI_Finalized(&has_ended);
    return is_started && !has_ended;
}

// A communicator of our own keeps our messages apart from the caller's, and its errors from
// ending the program.
int rosehip_mpi_open(const MPI_Comm* callers, MPI_Comm** channel, int* rank, int* size) {
    if (!is_running() || *callers == MPI_COMM_NULL) return MPI_ERR_COMM;
    int joins_two_groups;
    MPI_Comm_test_inter(*callers, &joins_two_groups);
    if (joins_two_groups) return MPI_ERR_COMM;
    MPI_Comm ours;
    const int status = MPI_Comm_dup(*callers, &ours);
    if (status != MPI_SUCCESS) return status;
    MPI_Comm_set_errhandler(ours, MPI_ERRORS_RETURN);
    MPI_Comm_rank(ours, rank);
    MPI_Comm_size(ours, size);
    *channel = malloc(sizeof ours);
    if (!*channel) return MPI_ERR_NO_MEM;
    **channel = ours;
    return MPI_SUCCESS;
}

// Plans are often destroyed after MPI_Finalize.
void rosehip_mpi_close(MPI_Comm* channel) {
    if (is_running()) MPI_Comm_free(channel);
    free(channel);
}

// Every other exchange begins with this one.
int rosehip_mpi_largest(const MPI_Comm* channel, int ours, int* largest) {
    if (!is_running()) return MPI_ERR_COMM;
    return MPI_Allreduce(&ours, largest, 1, MPI_INT, MPI_MAX, *channel);
}

int rosehip_mpi_share(const MPI_Comm* channel, const int64_t* ours, int count, int64_t* all) {
    return MPI_Allgather(ours, count, MPI_INT64_T, all, count, MPI_INT64_T, *channel);
}

int rosehip_mpi_deliver(const MPI_Comm* channel, const Message* messages, int count) {
    MPI_Request* requests = malloc((count + 1) * sizeof *requests);
    int status = requests ? MPI_SUCCESS : MPI_ERR_NO_MEM;
    for (int i = 0; i < count && status == MPI_SUCCESS; i++) {
        const Message m = messages[i];
        status = m.is_outgoing
                     ? MPI_Isend(m.data, m.bytes, MPI_BYTE, m.peer, 0, *channel, &requests[i])
                     : MPI_Irecv(m.data, m.bytes, MPI_BYTE, m.peer, 0, *channel, &requests[i]);
    }
    for (int i = 0; i < count && status == MPI_SUCCESS; i++) {
        status = MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
    free(requests);
    return status;
}
