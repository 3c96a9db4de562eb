#include "graph.h"

#include "handles.h"

#include <stdlib.h>

hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(graph && !flags);
    SMM_HIP_REQUIRE_MEMORY(*graph = smm_handle_create(SMM_GRAPH, sizeof **graph));
    return hipSuccess;
}

static void destroy_node(hipGraphNode_t node) {
    smm_work_discard(&node->work);
    smm_list_clear(&node->dependencies);
    smm_handle_destroy(SMM_NODE, node);
}

void smm_graph_destroy(hipGraph_t graph) {
    for (size_t i = 0; i < graph->nodes.count; i++)
        destroy_node(graph->nodes.items[i]);
    smm_list_clear(&graph->nodes);
    smm_list_clear(&graph->order);
    smm_graph_release_user_objects(graph);
    smm_handle_destroy(SMM_GRAPH, graph);
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_GRAPH, graph) && !graph->is_part);
    SMM_HIP_REQUIRE_OR(!graph->is_being_captured, hipErrorIllegalState);
    smm_graph_destroy(graph);
    return hipSuccess;
}

/* ---- Nodes ---- */

hipError_t smm_graph_check_nodes(hipGraph_t graph, const smm_list *nodes) {
    SMM_HIP_REQUIRE(smm_handle_is(SMM_GRAPH, graph) && (nodes->items || !nodes->count));
    for (size_t i = 0; i < nodes->count; i++) {
        hipGraphNode_t node = nodes->items[i];
        SMM_HIP_REQUIRE(smm_handle_is(SMM_NODE, node) && node->graph == graph);
    }
    return hipSuccess;
}

hipError_t smm_graph_add(hipGraphNode_t *node, hipGraph_t graph, const smm_list *dependencies,
                         const smm_work *work) {
    SMM_HIP_TRY(smm_graph_check_nodes(graph, dependencies));
    smm_work kept;
    SMM_HIP_TRY(smm_work_keep(&kept, work));
    hipGraphNode_t made = smm_handle_create(SMM_NODE, sizeof *made);
    if (!made) {
        smm_work_discard(&kept);
        return smm_hip_fail(hipErrorOutOfMemory);
    }
    *made = (struct hipGraphNode){graph, smm_fresh_id(), kept};

    hipError_t error = hipErrorOutOfMemory;
    if (smm_list_merge(&made->dependencies, dependencies)) {
        if (made->dependencies.count < dependencies->count)
            error = hipErrorInvalidValue; /* one was given twice */
        else if (smm_list_add(&graph->nodes, made))
            error = hipSuccess;
    }
    if (error) destroy_node(made);
    *node = error ? NULL : made;
    return error ? smm_hip_fail(error) : hipSuccess;
}

hipError_t smm_node_set_work(hipGraphNode_t node, const smm_work *work) {
    SMM_HIP_REQUIRE(work->type == node->work.type);
    SMM_HIP_TRY(smm_work_check(work));
    smm_work kept; /* made first, since `work` may point into the old one */
    SMM_HIP_TRY(smm_work_keep(&kept, work));
    smm_work_discard(&node->work);
    node->work = kept;
    return hipSuccess;
}

hipError_t hipGraphDestroyNode(hipGraphNode_t node) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_NODE, node));
    smm_list *nodes = &node->graph->nodes;
    smm_list_remove(nodes, node);
    for (size_t i = 0; i < nodes->count; i++)
        smm_list_remove(&((hipGraphNode_t)nodes->items[i])->dependencies, node);
    destroy_node(node);
    return hipSuccess;
}

hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType *type) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_NODE, node) && type);
    *type = node->work.type;
    return hipSuccess;
}

/* ---- Edges ---- */

static hipError_t check_edges(hipGraph_t graph, const hipGraphNode_t *from,
                              const hipGraphNode_t *to, size_t count) {
    SMM_HIP_TRY(smm_graph_check_nodes(graph, &(smm_list){(void **)from, count}));
    return smm_graph_check_nodes(graph, &(smm_list){(void **)to, count});
}

hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t *from,
                                   const hipGraphNode_t *to, size_t count) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(check_edges(graph, from, to, count));
    for (size_t i = 0; i < count; i++) {
        SMM_HIP_REQUIRE(from[i] != to[i] && !smm_list_has(&to[i]->dependencies, from[i]));
        SMM_HIP_REQUIRE_MEMORY(smm_list_add(&to[i]->dependencies, from[i]));
    }
    return hipSuccess;
}

hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t *from,
                                      const hipGraphNode_t *to, size_t count) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(check_edges(graph, from, to, count));
    for (size_t i = 0; i < count; i++)
        SMM_HIP_REQUIRE(smm_list_remove(&to[i]->dependencies, from[i]));
    return hipSuccess;
}

/* ---- Listing ---- */

/* HIP's way to list nodes: with no array it counts them, and otherwise fills what room there is. */
typedef struct listing {
    hipGraphNode_t *nodes;
    size_t room, count;
} listing;

static void offer(listing *to, hipGraphNode_t node) {
    if (!to->nodes)
        to->count++;
    else if (to->count < to->room)
        to->nodes[to->count++] = node;
}

static size_t finish(const listing *done) {
    for (size_t i = done->count; done->nodes && i < done->room; i++)
        done->nodes[i] = NULL;
    return done->count;
}

typedef bool node_filter(hipGraphNode_t node, hipGraphNode_t other);

static hipError_t list_nodes(hipGraphNode_t *nodes, size_t *count, const smm_list *from,
                             node_filter *keeps, hipGraphNode_t other) {
    SMM_HIP_REQUIRE(count);
    listing found = {nodes, nodes ? *count : 0};
    for (size_t i = 0; i < from->count; i++)
        if (!keeps || keeps(from->items[i], other)) offer(&found, from->items[i]);
    *count = finish(&found);
    return hipSuccess;
}

static bool is_root(hipGraphNode_t node, hipGraphNode_t other) {
    (void)other;
    return !node->dependencies.count;
}

static bool depends_on(hipGraphNode_t node, hipGraphNode_t other) {
    return smm_list_has(&node->dependencies, other);
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_GRAPH, graph));
    return list_nodes(nodes, count, &graph->nodes, NULL, NULL);
}

hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_GRAPH, graph));
    return list_nodes(nodes, count, &graph->nodes, is_root, NULL);
}

hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_NODE, node));
    return list_nodes(nodes, count, &node->dependencies, NULL, NULL);
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t *nodes,
                                         size_t *count) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_NODE, node));
    return list_nodes(nodes, count, &node->graph->nodes, depends_on, node);
}

hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to,
                            size_t *count) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_GRAPH, graph) && count && !from == !to);
    listing tails = {from, from ? *count : 0}, heads = {to, tails.room};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        hipGraphNode_t node = graph->nodes.items[i];
        for (size_t j = 0; j < node->dependencies.count; j++) {
            offer(&tails, node->dependencies.items[j]);
            offer(&heads, node);
        }
    }
    finish(&tails);
    *count = finish(&heads);
    return hipSuccess;
}

/* ---- Clones ---- */

void smm_graph_number(hipGraph_t graph) {
    for (size_t i = 0; i < graph->nodes.count; i++)
        ((hipGraphNode_t)graph->nodes.items[i])->visit.index = i;
}

static hipError_t fill_clone(hipGraph_t clone, hipGraph_t graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        hipGraphNode_t node = graph->nodes.items[i], twin;
        SMM_HIP_TRY(smm_graph_add(&twin, clone, &(smm_list){0}, &node->work));
        twin->lineage = node->lineage;
    }
    smm_graph_number(graph);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        hipGraphNode_t node = graph->nodes.items[i], twin = clone->nodes.items[i];
        for (size_t j = 0; j < node->dependencies.count; j++) {
            size_t index = ((hipGraphNode_t)node->dependencies.items[j])->visit.index;
            SMM_HIP_REQUIRE_MEMORY(smm_list_add(&twin->dependencies, clone->nodes.items[index]));
        }
    }
    SMM_HIP_REQUIRE_MEMORY(smm_graph_share_user_objects(clone, graph));
    return hipSuccess;
}

hipError_t smm_graph_clone(hipGraph_t *clone, hipGraph_t graph, bool is_part) {
    SMM_HIP_REQUIRE(clone && smm_handle_is(SMM_GRAPH, graph));
    hipGraph_t made;
    SMM_HIP_TRY(hipGraphCreate(&made, 0));
    made->is_clone = true;
    made->is_part = is_part;
    hipError_t error = fill_clone(made, graph);
    if (error) smm_graph_destroy(made);
    *clone = error ? NULL : made;
    return error;
}

hipError_t hipGraphClone(hipGraph_t *clone, hipGraph_t graph) {
    SMM_HIP_CALL();
    return smm_graph_clone(clone, graph, false);
}

hipGraphNode_t smm_graph_find(hipGraph_t graph, hipGraphNode_t original) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        hipGraphNode_t node = graph->nodes.items[i];
        if (node->lineage == original->lineage) return node;
        if (node->work.type != hipGraphNodeTypeGraph) continue;
        hipGraphNode_t within = smm_graph_find(node->work.graph, original);
        if (within) return within;
    }
    return NULL;
}

hipError_t hipGraphNodeFindInClone(hipGraphNode_t *node, hipGraphNode_t original,
                                   hipGraph_t clone) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(node && smm_handle_is(SMM_NODE, original) && smm_handle_is(SMM_GRAPH, clone));
    SMM_HIP_REQUIRE(clone->is_clone && (*node = smm_graph_find(clone, original)));
    return hipSuccess;
}

/* ---- Walks ---- */

static void forget_walks(hipGraph_t graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        hipGraphNode_t node = graph->nodes.items[i];
        memset(&node->visit, 0, sizeof node->visit);
    }
}

/* Marks `node` and its unmarked ancestors, and adds each to `order`, if there is one, after all
 * that it depends on. The nodes hold the path, since a chain may be longer than any stack. */
static bool walk_back(hipGraphNode_t node, smm_list *order) {
    if (node->visit.mark) return true;
    node->visit.mark = true;
    while (node) {
        if (node->visit.next_dependency == node->dependencies.count) {
            if (order && !smm_list_add(order, node)) return false;
            node = node->visit.from;
            continue;
        }
        hipGraphNode_t earlier = node->dependencies.items[node->visit.next_dependency++];
        if (earlier->visit.mark) continue;
        earlier->visit.mark = true;
        earlier->visit.from = node;
        node = earlier;
    }
    return true;
}

void smm_graph_mark_ancestors(hipGraph_t graph, const smm_list *nodes) {
    forget_walks(graph);
    for (size_t i = 0; i < nodes->count; i++)
        walk_back(nodes->items[i], NULL);
}

hipError_t smm_graph_sort(hipGraph_t graph) {
    forget_walks(graph);
    graph->order.count = 0;
    for (size_t i = 0; i < graph->nodes.count; i++)
        SMM_HIP_REQUIRE_MEMORY(walk_back(graph->nodes.items[i], &graph->order));

    /* Only a cycle can leave a node ahead of one that it depends on. */
    forget_walks(graph);
    for (size_t i = 0; i < graph->order.count; i++) {
        hipGraphNode_t node = graph->order.items[i];
        for (size_t j = 0; j < node->dependencies.count; j++)
            if (!((hipGraphNode_t)node->dependencies.items[j])->visit.mark)
                return smm_hip_complain(hipErrorInvalidValue, "the graph has a cycle");
        node->visit.mark = true;
        if (node->work.type == hipGraphNodeTypeGraph) SMM_HIP_TRY(smm_graph_sort(node->work.graph));
    }
    return hipSuccess;
}

/* A node comes after what the launch does, and after its own dependencies. `finished` has each
 * node's clock once it has run. */
static hipError_t run_node(hipGraphNode_t node, const smm_turn *launch, smm_clock *finished) {
    smm_turn turn = *launch;
    turn.queue.is_in_graph = true;
    for (size_t i = 0; i < node->dependencies.count; i++) {
        hipGraphNode_t earlier = node->dependencies.items[i];
        smm_clock_join(&turn.clock, &finished[earlier->visit.index]);
    }
    hipError_t error = node->disabled ? hipSuccess : smm_work_run(&node->work, &turn);
    finished[node->visit.index] = turn.clock;
    return error;
}

hipError_t smm_graph_run(hipGraph_t graph, smm_turn *turn) {
    if (!graph->order.count) return hipSuccess;
    smm_clock *finished = malloc(graph->nodes.count * sizeof *finished);
    SMM_HIP_REQUIRE_MEMORY(finished);
    smm_graph_number(graph);
    const smm_turn launch = *turn;
    hipError_t error = hipSuccess;
    for (size_t i = 0; i < graph->order.count && !error; i++) {
        hipGraphNode_t node = graph->order.items[i];
        error = run_node(node, &launch, finished);
        smm_clock_join(&turn->clock, &finished[node->visit.index]);
    }
    free(finished);
    return error;
}
