/* What the functions for each type of node share. */
#ifndef SMM_HIP_NODES_H
#define SMM_HIP_NODES_H

#include "work.h"

/* Gives the work of a node that must be of this type. `answer`, which is the caller's place for
 * some part of it, must not be NULL. Takes the lock. */
hipError_t smm_node_read(smm_work *work, hipGraphNode_t node, hipGraphNodeType type,
                         const void *answer);

#endif
