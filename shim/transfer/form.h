/* Sends a CURLOPT_HTTPPOST form as the mime body that libcurl would make of it. libcurl's own has
 * a new boundary on each attempt up to 7.88, and its streamed fields cannot be recorded. */
#pragma once

struct handle;

/* NULL if it cannot be done; the form is then left to libcurl. Free it with mime_free. */
struct mime *form_as_mime(const struct handle *handle);
