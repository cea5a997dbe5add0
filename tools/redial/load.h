#pragma once

#include "config/config.h"

/* Loads a config as the library would in `program`, started from this environment. Prints each
 * fault to standard error as FILE:LINE: cause, and then returns NULL. */
struct config *load_config(const char *path, const char *program);
