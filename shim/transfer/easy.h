/* Drives a call for curl_easy_perform, sleeping through its waits. */
#pragma once

#include "shim/transfer/handle.h"

CURLcode easy_perform(struct handle *handle);
