/* What a CURLcode says about how far an attempt came. */
#pragma once

#include <stdbool.h>

/* Caused by one of the program's callbacks, so no failure of the transfer. */
bool code_is_programs_own(int code);

/* It says that no connection was made. It can follow one that was made, and died. */
bool code_fails_to_connect(int code);

/* It usually comes before the request is sent. Only libcurl's counters can prove that. */
bool code_precedes_sending(int code);
