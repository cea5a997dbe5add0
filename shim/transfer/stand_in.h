/* Corrects what getinfo and the header calls say, where libcurl's last attempt is not the reply
 * that the program saw. It lasts until the handle's next transfer, as libcurl's answers do. */
#pragma once

#include "shim/real/libcurl.h"
#include "shim/transfer/buffer.h"

enum view {
    VIEW_REAL,
    VIEW_NO_REPLY, /* the last reply was dropped */
    VIEW_SAVED,    /* a resumed download: the first reply, with the sizes of the whole */
};

struct stand_in {
    enum view view;
    bool recovered;
    bool body_withheld;        /* read for a verdict, where FAILONERROR would have read none */
    long earlier_header_bytes; /* interim blocks that the program got from earlier attempts */
    struct saved_reply *saved;
};

struct download {
    curl_off_t total_bytes; /* 0 if unknown */
    curl_off_t done_bytes;
};

struct handle;

void stand_in_clear(struct stand_in *stand_in);

/* Saves what libcurl knows of the current reply. False if memory ran out. */
bool stand_in_save(struct handle *handle);
void stand_in_discard_saved(struct stand_in *stand_in);

/* From now on, shows the saved reply or else none. */
void stand_in_hide_attempt(struct stand_in *stand_in);

/* Programs find the body in CURLOPT_HEADER's output by the header size. */
void stand_in_count_interim_headers(struct handle *handle);

/* Before each attempt of a resume, which restarts libcurl's clock. */
void stand_in_count_earlier_time(struct handle *handle);

/* The running attempt's body continues the saved reply from this offset; or it has ended. */
void stand_in_continue_from(struct stand_in *stand_in, curl_off_t offset);
void stand_in_stop_counting(struct handle *handle);

struct download stand_in_download(const struct stand_in *stand_in, struct download real);

/* Amends an answer that libcurl has just given. */
void stand_in_correct(struct handle *handle, CURLINFO info, void *answer);

/* NULL without a saved reply. */
struct saved_headers *stand_in_headers(const struct stand_in *stand_in);
