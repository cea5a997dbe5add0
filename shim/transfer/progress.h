/* The program's progress callback, during waits, drains and resumes, and the watch for stalls. */
#pragma once

#include "shim/transfer/handle.h"

bool progress_is_wanted(const struct options *options);

/* Runs it between attempts. True if it cancels. */
bool progress_tick(struct handle *handle);

int progress_on_update(void *user, double download_total, double downloaded, double upload_total,
                       double uploaded);
