/* The fault server's sending half. */
#pragma once

#include "tests/support/server.h"

/* Plays a step's head, body and fault. True if the connection can serve another request. */
bool send_step(struct wire *wire, const struct received *request, const struct step *step);
