#define REAL float
#define REAL_FORMAT SOFTMMA_F32
#define REAL_EXP expf
#include "kernels.h"

const smm_graph_kernels smm_graph_kernels_f32 = {send_messages, sum_plain_rows, edge_softmax};
