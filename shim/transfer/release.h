/* Lets out what the gate held, and emulates CURLOPT_HEADER, under which libcurl would mix header
 * lines into the body before the gate could tell them apart. After a pause, call again. */
#pragma once

#include "shim/transfer/gate.h"

/* Makes all that the gate has collected due to the program. */
void release_grant(struct gate *gate);

enum flow release_held(struct handle *handle);

/* `echo` says whether CURLOPT_HEADER covers these lines. */
enum flow release_lines(struct handle *handle, struct span lines, bool echo);
