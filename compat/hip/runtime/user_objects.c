/* Counted references by which graphs keep a program's resources alive. */
#include "graph.h"
#include "handles.h"

#include <limits.h>
#include <stdlib.h>

struct hipUserObject {
    void *resource;
    hipHostFn_t destroy;
    uint64_t references;
};

static bool is_count(unsigned count) {
    return count && count <= INT_MAX;
}

/* As upstream, to release more than there is does nothing. */
static void release(hipUserObject_t object, uint64_t count) {
    if (!smm_handle_is(SMM_USER_OBJECT, object) || count > object->references) return;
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
    SMM_HIP_REQUIRE(object && is_count(count));
    release(object, count);
    return hipSuccess;
}

/* ---- A graph's references ---- */

typedef struct hold {
    hipUserObject_t object;
    uint64_t count;
} hold;

static bool add_hold(hipGraph_t graph, hold wanted) {
    hold *made = malloc(sizeof *made);
    if (!made || !smm_list_add(&graph->user_objects, made)) {
        free(made);
        return false;
    }
    *made = wanted;
    return true;
}

hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count,
                                    unsigned flags) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_GRAPH, graph) && smm_handle_is(SMM_USER_OBJECT, object));
    SMM_HIP_REQUIRE(is_count(count) && flags <= hipGraphUserObjectMove);
    if (flags && count > object->references) count = object->references;
    SMM_HIP_REQUIRE_MEMORY(add_hold(graph, (hold){object, count}));
    if (!flags) object->references += count;
    return hipSuccess;
}

hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_GRAPH, graph) && object && is_count(count));
    uint64_t released = 0;
    for (size_t i = 0; i < graph->user_objects.count; i++) {
        hold *h = graph->user_objects.items[i];
        if (h->object != object) continue;
        uint64_t taken = h->count < count - released ? h->count : count - released;
        h->count -= taken;
        released += taken;
    }
    release(object, released);
    return hipSuccess;
}

bool smm_graph_share_user_objects(hipGraph_t clone, hipGraph_t graph) {
    for (size_t i = 0; i < graph->user_objects.count; i++) {
        const hold *h = graph->user_objects.items[i];
        if (!h->count || !smm_handle_is(SMM_USER_OBJECT, h->object)) continue;
        if (!add_hold(clone, (hold){h->object, 1})) return false;
        h->object->references++;
    }
    return true;
}

void smm_graph_release_user_objects(hipGraph_t graph) {
    for (size_t i = 0; i < graph->user_objects.count; i++) {
        hold *h = graph->user_objects.items[i];
        release(h->object, h->count);
        free(h);
    }
    smm_list_clear(&graph->user_objects);
}
