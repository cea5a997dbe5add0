#include "shim/transfer/output.h"

#include <stdio.h>

void output_error_text(const struct handle *handle, const char *text)
{
    if (handle->options.error_buffer)
        (void)snprintf(handle->options.error_buffer, CURL_ERROR_SIZE, "%s", text);
}
