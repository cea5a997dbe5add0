/* A scripted passive-mode FTP server with one file, under any name.
 *
 *     struct ftp_server *server = SERVE_FTP("text", {"RETR", .reply = "450 Busy"}); */
#pragma once

#include <pthread.h>

#include "tests/support/bytes.h"
#include "tests/support/net.h"

/* Faults happen once each, in order: the next one waits for its command. */
struct ftp_fault {
    const char *command; /* "" is the greeting */
    const char *reply;   /* NULL closes the connection */
    size_t data_bytes;   /* for RETR: this much of the file is sent first */
};

struct ftp_server {
    const char *url; /* ftp://127.0.0.1:PORT/file */
    /* The rest is the server's own. */
    struct listener listener;
    const char *file;
    const struct ftp_fault *faults, *faults_end;
    pthread_mutex_t lock;
    struct bytes commands;
};

#define SERVE_FTP(file, ...)                                                                       \
    ftp_start(file, (const struct ftp_fault[]){__VA_ARGS__},                                       \
              COUNT_OF(((const struct ftp_fault[]){__VA_ARGS__})))

struct ftp_server *ftp_start(const char *file, const struct ftp_fault *faults, size_t count);
/* How often the command came; for "", how many connections did. */
int ftp_count(struct ftp_server *server, const char *command);
