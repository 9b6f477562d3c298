/* The tool's commands, one to a file. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "cli/arguments.h"
#include "support/library.h"

extern const command fit_command;
extern const command audit_command;
extern const command match_command;
extern const command repair_command;
extern const command predict_command;
extern const command evaluate_command;
extern const command inspect_command;
extern const command settings_command;

#endif
