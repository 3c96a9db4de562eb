/* Graphs that are built node by node. */
#include "calls.h"

static hipGraph_t new_graph(void) {
    hipGraph_t graph;
    WORKS(hipGraphCreate(&graph, 0));
    return graph;
}

static hipGraphNode_t add_step(hipGraph_t graph, const char *letter, hipGraphNode_t after) {
    hipGraphNode_t node;
    WORKS(hipGraphAddHostNode(&node, graph, &after, after != NULL,
                              &(hipHostNodeParams){step, (void *)letter}));
    return node;
}

/* Edges point from earlier to later letters, and the nodes are made in another order. */
START_TEST(no_node_runs_before_those_it_depends_on) {
    static const char letters[] = "abcdefghijklmnopqrstuvw";
    enum { NODES = sizeof letters - 1 }; /* a prime */
    unsigned short seed[3] = {_i};
    hipGraph_t graph = new_graph();
    hipGraphNode_t nodes[NODES];
    for (int i = 0; i < NODES; i++) {
        int at = i * (_i + 2) % NODES;
        nodes[at] = add_step(graph, &letters[at], NULL);
    }
    bool has_edge[NODES][NODES] = {0};
    size_t edges = 0, counted;
    for (int to = 0; to < NODES; to++)
        for (int from = 0; from < to; from++)
            if ((has_edge[from][to] = nrand48(seed) % 6 == 0) && ++edges)
                WORKS(hipGraphAddDependencies(graph, &nodes[from], &nodes[to], 1));
    WORKS(hipGraphGetEdges(graph, NULL, NULL, &counted));
    ck_assert_uint_eq(counted, edges);

    const char *ran = trail_of(instantiate(graph));
    ck_assert_uint_eq(strlen(ran), NODES);
    for (int to = 0; to < NODES; to++)
        for (int from = 0; from < to; from++)
            EXPECT(!has_edge[from][to] || strchr(ran, letters[from]) < strchr(ran, letters[to]),
                   "%c comes after %c in %s", letters[from], letters[to], ran);
}
END_TEST

START_TEST(a_cycle_is_refused) {
    hipGraph_t graph = new_graph();
    hipGraphNode_t a = add_step(graph, "a", NULL), b = add_step(graph, "b", a);
    hipGraphNode_t c = add_step(graph, "c", b);
    hipGraphExec_t exec;
    GIVES(hipErrorInvalidValue, hipGraphAddDependencies(graph, &a, &b, 1));
    GIVES(hipErrorInvalidValue, hipGraphAddDependencies(new_graph(), &a, &c, 1));
    WORKS(hipGraphAddDependencies(graph, &c, &a, 1));
    GIVES(hipErrorInvalidValue, hipGraphInstantiateWithFlags(&exec, graph, 0));
    WORKS(hipGraphDestroyNode(b));
    ck_assert_str_eq(trail_of(instantiate(graph)), "ca");
}
END_TEST

START_TEST(clones_and_children_are_copies) {
    hipGraph_t child = new_graph(), graph = new_graph(), clone;
    hipGraphNode_t inner = add_step(child, "b", NULL), first = add_step(graph, "a", NULL);
    hipGraphNode_t holder, twin;
    WORKS(hipGraphAddChildGraphNode(&holder, graph, &first, 1, child));
    add_step(graph, "c", holder);
    WORKS(hipGraphHostNodeSetParams(inner, &(hipHostNodeParams){step, "B"}));
    hipGraphExec_t exec = instantiate(graph);

    WORKS(hipGraphClone(&clone, graph));
    WORKS(hipGraphNodeFindInClone(&twin, first, clone));
    WORKS(hipGraphHostNodeSetParams(twin, &(hipHostNodeParams){step, "A"}));
    ck_assert_str_eq(trail_of(exec), "abc");
    WORKS(hipGraphExecChildGraphNodeSetParams(exec, holder, child));
    WORKS(hipGraphDestroy(graph));
    WORKS(hipGraphDestroy(child));
    ck_assert_str_eq(trail_of(exec), "aBc");
    ck_assert_str_eq(trail_of(instantiate(clone)), "Abc");
    GIVES(hipErrorInvalidValue, hipGraphDestroy(graph));
}
END_TEST

START_TEST(an_update_needs_the_same_shape) {
    hipGraph_t graph = new_graph(), same = new_graph(), apart = new_graph(), other = new_graph();
    hipGraphNode_t b = add_step(graph, "b", add_step(graph, "a", NULL)), culprit, empty;
    add_step(same, "d", add_step(same, "c", NULL));
    add_step(apart, "e", NULL);
    hipGraphNode_t loose = add_step(apart, "f", NULL);
    WORKS(hipGraphAddEmptyNode(&empty, other, NULL, 0));
    add_step(other, "g", empty);

    hipGraphExec_t exec = instantiate(graph);
    hipGraphExecUpdateResult result;
    GIVES(hipErrorGraphExecUpdateFailure, hipGraphExecUpdate(exec, apart, &culprit, &result));
    ck_assert(result == hipGraphExecUpdateErrorTopologyChanged && culprit == loose);
    GIVES(hipErrorGraphExecUpdateFailure, hipGraphExecUpdate(exec, other, &culprit, &result));
    ck_assert(result == hipGraphExecUpdateErrorNodeTypeChanged && culprit == empty);
    ck_assert_str_eq(trail_of(exec), "ab");
    WORKS(hipGraphExecUpdate(exec, same, &culprit, &result));
    ck_assert_str_eq(trail_of(exec), "cd");
    WORKS(hipGraphExecHostNodeSetParams(exec, b, &(hipHostNodeParams){step, "B"}));
    ck_assert_str_eq(trail_of(exec), "cB");
}
END_TEST

START_TEST(a_graphs_memory_lives_between_its_nodes) {
    hipGraph_t graph = new_graph();
    hipGraphNode_t allocate, fill, copy, release;
    hipMemAllocNodeParams wanted = {
        {hipMemAllocationTypePinned, .location = {hipMemLocationTypeDevice}}, .bytesize = 8};
    int seen[2] = {0};
    WORKS(hipGraphAddMemAllocNode(&allocate, graph, NULL, 0, &wanted));
    hipMemsetParams sevens = {wanted.dptr, .elementSize = 4, .height = 1, .value = 7, .width = 2};
    WORKS(hipGraphAddMemsetNode(&fill, graph, &allocate, 1, &sevens));
    sevens.height = 0;
    GIVES(hipErrorInvalidValue, hipGraphMemsetNodeSetParams(fill, &sevens));
    GIVES(hipErrorInvalidValue,
          hipGraphAddMemcpyNode1D(&copy, graph, &fill, 1, seen, wanted.dptr, 9, hipMemcpyDefault));
    WORKS(hipGraphAddMemcpyNode1D(&copy, graph, &fill, 1, seen, wanted.dptr, 8, hipMemcpyDefault));
    GIVES(hipErrorInvalidValue, hipMemset(wanted.dptr, 0, 1));

    hipGraphExec_t leaking = instantiate(graph), tidy;
    WORKS(hipGraphLaunch(leaking, NULL));
    ck_assert(seen[0] == 7 && seen[1] == 7);
    GIVES(hipErrorInvalidValue, hipGraphLaunch(leaking, NULL));
    WORKS(hipGraphInstantiateWithFlags(&tidy, graph, hipGraphInstantiateFlagAutoFreeOnLaunch));
    WORKS(hipGraphLaunch(tidy, NULL));
    WORKS(hipFree(wanted.dptr));

    WORKS(hipGraphAddMemFreeNode(&release, graph, &copy, 1, wanted.dptr));
    hipGraphExec_t whole = instantiate(graph);
    WORKS(hipGraphLaunch(whole, NULL));
    WORKS(hipGraphNodeSetEnabled(whole, copy, 0));
    seen[0] = 0;
    WORKS(hipGraphLaunch(whole, NULL));
    ck_assert_int_eq(seen[0], 0);
    GIVES(hipErrorInvalidValue, hipFree(wanted.dptr));
}
END_TEST

START_TEST(the_drivers_fill_takes_either_releases_structure) {
    short rows[2][3] = {0};
    HIP_MEMSET_NODE_PARAMS six = {rows, sizeof *rows, .value = 6, .elementSize = 2, 2, 2};
    hipMemsetParams seven = {&rows[0][2], 2, 2, sizeof *rows, .value = 7, .width = 1};
    hipGraph_t graph = new_graph();
    hipGraphNode_t node;
    WORKS(hipDrvGraphAddMemsetNode(&node, graph, NULL, 0, &six, NULL));
    WORKS(hipDrvGraphAddMemsetNode(&node, graph, NULL, 0, (const void *)&seven, NULL));
    WORKS(hipGraphLaunch(instantiate(graph), NULL));
    ck_assert_mem_eq(rows, ((short[]){6, 6, 7, 6, 6, 7}), sizeof rows);
}
END_TEST

START_TEST(a_user_object_outlives_every_graph_that_holds_it) {
    hipUserObject_t object;
    hipGraph_t graph = new_graph();
    WORKS(hipUserObjectCreate(&object, "x", step, 1, hipUserObjectNoDestructorSync));
    WORKS(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));
    hipGraphExec_t exec = instantiate(graph);
    WORKS(hipGraphDestroy(graph));
    ck_assert_str_eq(trail_of(exec), "");
    WORKS(hipGraphExecDestroy(exec));
    ck_assert_str_eq(trail(), "x");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, no_node_runs_before_those_it_depends_on, 0, 8);
    tcase_add_test(tests, a_cycle_is_refused);
    tcase_add_test(tests, clones_and_children_are_copies);
    tcase_add_test(tests, an_update_needs_the_same_shape);
    tcase_add_test(tests, a_graphs_memory_lives_between_its_nodes);
    tcase_add_test(tests, the_drivers_fill_takes_either_releases_structure);
    tcase_add_test(tests, a_user_object_outlives_every_graph_that_holds_it);
}
