/* The commands, one to a file. Each gets its own name as argv[0]. */
#ifndef SOFTMMA_COMMANDS_H
#define SOFTMMA_COMMANDS_H

#include "support/report.h"

typedef exit_status command_function(int argc, char **argv);

command_function arithmetic_command;
command_function capture_command;
command_function compare_command;
command_function debug_command;
command_function demo_command;
command_function exec_command;
command_function explain_command;
command_function fit_command;
command_function gemm_command;
command_function identify_command;
command_function layout_command;
command_function list_command;
command_function replay_command;
command_function setup_hip_command;
command_function validate_command;

#endif
