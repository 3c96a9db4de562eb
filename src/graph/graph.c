/* Checking and copying the caller's graph. */
#include "graph.h"

#include "../backend.h"
#include "../outputs.h"
#include "../status.h"
#include "ids.h"

#include <stdlib.h>

softmma_status smm_graph_context(const softmma_context **context, const softmma_context *given) {
    *context = smm_context_or_default(given);
    if ((*context)->backend != &smm_hip_backend) return SOFTMMA_OK;
    return SMM_UNSUPPORTED("the graph operators do not run on the hip backend");
}

static smm_ids per_edge(const softmma_graph *graph, const char *name, const void *data) {
    return (smm_ids){name, data, graph->id_bytes, graph->edges};
}

static softmma_status check_counts(const softmma_graph_desc *desc) {
    SMM_TRY(smm_check_id_bits(desc->id_bits));
    const char *names[] = {"sources", "destinations", "edges"};
    long long counts[] = {desc->sources, desc->destinations, desc->edges};
    long long most = desc->id_bits == 32 ? INT32_MAX : SMM_MAX_EXTENT;
    for (int i = 0; i < 3; i++)
        if (counts[i] < 0 || counts[i] > most)
            return SMM_INVALID("a graph with %d-bit ids has from 0 to %lld %s, not %lld",
                               desc->id_bits, most, names[i], counts[i]);
    return SOFTMMA_OK;
}

static softmma_status copy_offsets(softmma_graph *graph, const void *given) {
    smm_ids offsets = {"offsets", given, graph->id_bytes, graph->destinations + 1};
    for (int64_t v = 0; v < offsets.count; v++) {
        graph->offsets[v] = smm_id(&offsets, v);
        if (v && graph->offsets[v] < graph->offsets[v - 1])
            return SMM_INVALID("offsets[%lld] is less than the one before it", (long long)v);
    }
    long long first = graph->offsets[0], last = graph->offsets[graph->destinations];
    if (first != 0 || last != graph->edges)
        return SMM_INVALID("the offsets run from %lld to %lld, not from 0 to the %lld edges", first,
                           last, (long long)graph->edges);
    return SOFTMMA_OK;
}

/* Leaves in edge_ids the index in the caller's arrays of the edge at each place. */
static softmma_status order_edges(softmma_graph *graph, const softmma_graph_desc *desc) {
    if (desc->offsets && desc->destination_ids)
        return SMM_INVALID("a graph has offsets or destination_ids, not both");
    if (desc->offsets) {
        for (int64_t place = 0; place < graph->edges; place++)
            graph->edge_ids[place] = place;
        return copy_offsets(graph, desc->offsets);
    }
    if (graph->edges && !desc->destination_ids)
        return SMM_INVALID("a graph needs offsets or destination_ids");
    smm_ids destinations = per_edge(graph, "destination_ids", desc->destination_ids);
    SMM_TRY(smm_check_ids(&destinations, graph->destinations));
    smm_group_ids(&destinations, graph->destinations, graph->offsets, graph->edge_ids);
    return SOFTMMA_OK;
}

/* Two edges with one id would have two threads write one row. */
static softmma_status check_permutation(const smm_ids *ids) {
    SMM_TRY(smm_check_ids(ids, ids->count));
    bool *seen = calloc(ids->count + 1, sizeof *seen);
    if (!seen) return SMM_NO_MEMORY("a graph");
    int64_t i = 0;
    for (; i < ids->count && !seen[smm_id(ids, i)]; i++)
        seen[smm_id(ids, i)] = true;
    free(seen);
    if (i == ids->count) return SOFTMMA_OK;
    return SMM_INVALID("%s holds %lld twice", ids->name, (long long)smm_id(ids, i));
}

static softmma_status fill(softmma_graph *graph, const softmma_graph_desc *desc) {
    smm_ids sources = per_edge(graph, "source_ids", desc->source_ids);
    smm_ids edges = per_edge(graph, "edge_ids", desc->edge_ids);
    SMM_TRY(smm_check_ids(&sources, graph->sources));
    if (edges.data) SMM_TRY(check_permutation(&edges));

    graph->offsets = smm_new_ids(graph->destinations + 1);
    graph->source_ids = smm_new_ids(graph->edges);
    graph->edge_ids = smm_new_ids(graph->edges);
    if (!graph->offsets || !graph->source_ids || !graph->edge_ids) return SMM_NO_MEMORY("a graph");
    SMM_TRY(order_edges(graph, desc));
    for (int64_t place = 0; place < graph->edges; place++) {
        int64_t given = graph->edge_ids[place];
        graph->source_ids[place] = smm_id(&sources, given);
        if (edges.data) graph->edge_ids[place] = smm_id(&edges, given);
    }
    return SOFTMMA_OK;
}

softmma_status softmma_graph_create(softmma_graph **graph, const softmma_graph_desc *given) {
    SMM_REQUIRE(graph);
    softmma_graph_desc desc;
    SMM_TRY(SMM_READ(softmma_graph_desc, &desc, given, edge_ids));
    SMM_TRY(check_counts(&desc));

    softmma_graph *made = malloc(sizeof *made);
    if (!made) return SMM_NO_MEMORY("a graph");
    *made = (softmma_graph){desc.sources, desc.destinations, desc.edges, desc.id_bits / 8};
    softmma_status status = fill(made, &desc);
    if (status == SOFTMMA_OK)
        *graph = made;
    else
        softmma_graph_destroy(made);
    return status;
}

void softmma_graph_destroy(softmma_graph *graph) {
    if (!graph) return;
    free(graph->offsets);
    free(graph->source_ids);
    free(graph->edge_ids);
    free(graph);
}

softmma_status softmma_graph_edges(const softmma_graph *graph, void *source_ids,
                                   void *destination_ids) {
    SMM_REQUIRE(graph);
    if (!graph->edges) return SOFTMMA_OK;
    SMM_REQUIRE(source_ids);
    SMM_REQUIRE(destination_ids);
    smm_announce_output(source_ids);
    smm_announce_output(destination_ids);
    for (int64_t v = 0; v < graph->destinations; v++)
        for (int64_t place = graph->offsets[v]; place < graph->offsets[v + 1]; place++) {
            int64_t edge = graph->edge_ids[place];
            smm_store(source_ids, edge, graph->id_bytes, graph->source_ids[place]);
            smm_store(destination_ids, edge, graph->id_bytes, v);
        }
    return SOFTMMA_OK;
}
