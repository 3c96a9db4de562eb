#define REAL double
#define REAL_FORMAT SOFTMMA_F64
#define REAL_EXP exp
#include "kernels.h"

const smm_graph_kernels smm_graph_kernels_f64 = {send_messages, sum_plain_rows, edge_softmax};
