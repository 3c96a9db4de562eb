/* A graph: pieces of work, and which must come before which. */
#ifndef SMM_HIP_GRAPH_H
#define SMM_HIP_GRAPH_H

#include "list.h"
#include "work.h"

struct hipGraphNode {
    hipGraph_t graph;
    uint64_t lineage; /* shared with its clones */
    smm_work work;    /* kept */
    smm_list dependencies;
    bool disabled;

    /* For whichever walk is going on. */
    struct {
        bool mark;
        size_t index, next_dependency;
        hipGraphNode_t from;
    } visit;
};

struct ihipGraph {
    smm_list nodes;        /* in the order that they were made */
    smm_list order;        /* in which to run them, once it is sorted */
    smm_list user_objects; /* its holds on them */
    bool is_part;          /* of a node or an executable graph, which will destroy it */
    bool is_clone, is_being_captured;
};

hipError_t smm_graph_clone(hipGraph_t *clone, hipGraph_t graph, bool is_part);
void smm_graph_destroy(hipGraph_t graph);

/* The graph must exist, and have these nodes. */
hipError_t smm_graph_check_nodes(hipGraph_t graph, const smm_list *nodes);

/* For work that has been checked. */
hipError_t smm_graph_add(hipGraphNode_t *node, hipGraph_t graph, const smm_list *dependencies,
                         const smm_work *work);

/* Checks the work, which must be of the node's type. */
hipError_t smm_node_set_work(hipGraphNode_t node, const smm_work *work);

/* The node, here or in a child graph, with the lineage of `original`; or NULL. */
hipGraphNode_t smm_graph_find(hipGraph_t graph, hipGraphNode_t original);

/* Sets visit.index of each node to its place in the graph. */
void smm_graph_number(hipGraph_t graph);

/* Sets visit.mark of these nodes and of all that they depend on, and clears the others'. */
void smm_graph_mark_ancestors(hipGraph_t graph, const smm_list *nodes);

/* Orders it and its children. Fails if there is a cycle. */
hipError_t smm_graph_sort(hipGraph_t graph);

/* Runs a sorted graph, up to its first failure. */
hipError_t smm_graph_run(hipGraph_t graph, smm_turn *turn);

/* The executable graph's own node for `original`; or NULL. */
hipGraphNode_t smm_graph_exec_find(hipGraphExec_t exec, hipGraphNode_t original);

/* user_objects.c */
bool smm_graph_share_user_objects(hipGraph_t clone, hipGraph_t graph);
void smm_graph_release_user_objects(hipGraph_t graph);

#endif
