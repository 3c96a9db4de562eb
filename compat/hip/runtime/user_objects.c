/* Counted references by which graphs keep a program's resources alive. */
#include "graph.h"
#include "handles.h"

#include <limits.h>

struct hipUserObject {
    void *resource;
    hipHostFn_t destroy;
    uint64_t references;
};

static bool is_count(unsigned count) {
    return count && count <= INT_MAX;
}

static void release(hipUserObject_t object, unsigned count) {
    object->references -= count;
    if (object->references) return;
    struct hipUserObject last = *object;
    smm_handle_destroy(SMM_USER_OBJECT, object);
    last.destroy(last.resource);
}

hipError_t hipUserObjectCreate(hipUserObject_t *object, void *resource, hipHostFn_t destroy,
                               unsigned count, unsigned flags) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(object && destroy && is_count(count) && flags == hipUserObjectNoDestructorSync);
    SMM_HIP_REQUIRE_MEMORY(*object = smm_handle_create(SMM_USER_OBJECT, sizeof **object));
    **object = (struct hipUserObject){resource, destroy, count};
    return hipSuccess;
}

hipError_t hipUserObjectRetain(hipUserObject_t object, unsigned count) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_USER_OBJECT, object) && is_count(count));
    object->references += count;
    return hipSuccess;
}

hipError_t hipUserObjectRelease(hipUserObject_t object, unsigned count) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_USER_OBJECT, object) && is_count(count));
    SMM_HIP_REQUIRE(count <= object->references);
    release(object, count);
    return hipSuccess;
}

hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count,
                                    unsigned flags) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_GRAPH, graph) && smm_handle_is(SMM_USER_OBJECT, object));
    SMM_HIP_REQUIRE(is_count(count) && flags <= hipGraphUserObjectMove);
    SMM_HIP_REQUIRE(!flags || count <= object->references);
    for (unsigned i = 0; i < count; i++) {
        SMM_HIP_REQUIRE_MEMORY(smm_list_add(&graph->user_objects, object));
        if (!flags) object->references++;
    }
    return hipSuccess;
}

/* The program may have released the graph's references along with its own. */
static void release_if_alive(hipUserObject_t object) {
    if (smm_handle_is(SMM_USER_OBJECT, object)) release(object, 1);
}

hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_GRAPH, graph) && object && is_count(count));
    for (; count && smm_list_remove(&graph->user_objects, object); count--)
        release_if_alive(object);
    return hipSuccess;
}

bool smm_graph_share_user_objects(hipGraph_t clone, hipGraph_t graph) {
    for (size_t i = 0; i < graph->user_objects.count; i++) {
        hipUserObject_t object = graph->user_objects.items[i];
        if (!smm_handle_is(SMM_USER_OBJECT, object)) continue;
        if (!smm_list_add(&clone->user_objects, object)) return false;
        object->references++;
    }
    return true;
}

void smm_graph_release_user_objects(hipGraph_t graph) {
    for (size_t i = 0; i < graph->user_objects.count; i++)
        release_if_alive(graph->user_objects.items[i]);
    smm_list_clear(&graph->user_objects);
}
