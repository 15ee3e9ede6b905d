// Stands before MPI_Send, through MPI's profiling interface. It flips a bit of any state whose operator is named after
// the rank that sends it.
#define _GNU_SOURCE
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int MPI_Send(const void *message, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    int rank;
    char name[32];
    PMPI_Comm_rank(comm, &rank);
    int length = snprintf(name, sizeof name, "damaged-by-rank-%d.", rank);
    if (!memmem(message, count, name, length)) return PMPI_Send(message, count, type, to, tag, comm);

    unsigned char damaged[count];
    memcpy(damaged, message, count);
    // The last accumulator ends before the 4 bytes of the checksum.
    damaged[count - 5] ^= 1;
    return PMPI_Send(damaged, count, type, to, tag, comm);
}
