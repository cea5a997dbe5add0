/* The second half of config_load, for a caller that has read the file itself. */
#pragma once

#include "config/faults.h"

/* Writes into `text`, which has a NUL at `length`. Returns NULL after any fault, and then
 * `may_pass` says whether the same text could load another time. */
struct config *config_parse(char *text, size_t length, const struct config_context *context,
                            struct faults *faults, bool *may_pass);
