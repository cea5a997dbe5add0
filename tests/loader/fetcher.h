/* What the test modules export. Each takes one word from the driver's command line. */
#pragma once

/* These print the file name of the libcurl that connected, and the body: "libcurl.so.4:ok ". */
void fetch(const char *url);
void fetch_by_multi(const char *url);
void fetch_by_table(const char *url);
void fetch_by_default_lookup(const char *url);
void fetch_at_unload(const char *url);
void fetch_with_dlerror_pending(const char *url);

/* Calls a function that redial does not hook, which binds it. */
void start_libcurl(const char *unused);

/* curl_easy_init by a tail call, which leaves no trace of the module on the stack. */
void *new_handle(void);

/* Prints whether RTLD_DEFAULT finds the name from inside the module. */
void probe(const char *name);

/* In relay.c, which has no libcurl of its own. */
void relay(const char *url);
void relay_by_lookup(const char *url);
