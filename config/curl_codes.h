/* The names of libcurl's errors, which it has no call for. */
#pragma once

/* Leaves room for codes that are newer than the list of names. */
enum { CURL_CODE_MAX = 127 };

/* 6 for COULDNT_RESOLVE_HOST, in any letter case and with or without CURLE_. 0 if unknown. */
int curl_code_named(const char *name);
