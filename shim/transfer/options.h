/* The options that the program set on a handle, as far as redial needs them: libcurl has no call
 * that reads one back. */
#pragma once

#include "shim/real/libcurl.h"
#include "shim/transfer/buffer.h"

union option_value {
    long number;
    void *pointer;
    void (*function)(void);
    curl_off_t offset;
};

/* Every type of argument is one word, passed alike, so setopt can take and pass it as a pointer. */
_Static_assert(sizeof(union option_value) == sizeof(void *) && sizeof(long) == sizeof(void *),
               "redial needs a 64-bit target");

/* Options that redial replaces together, as bits. */
enum option_group {
    GROUP_OUTPUT = 1 << 0,
    GROUP_ECHO = 1 << 1, /* CURLOPT_HEADER */
    GROUP_READ = 1 << 2,
    GROUP_SEEK = 1 << 3,
    GROUP_PROGRESS = 1 << 4,
    GROUP_TIMEOUT = 1 << 5,
    GROUP_LOW_SPEED = 1 << 6,
    GROUP_DNS_CACHE = 1 << 7,
    GROUP_HEADERS = 1 << 8,
    GROUP_RANGE = 1 << 9,
    GROUP_FAIL = 1 << 10,
    GROUP_FORM = 1 << 11,
    GROUP_REQUEST = 1 << 12, /* never replaced: it says what is sent, and where */
};

enum body_kind { BODY_NONE, BODY_POST, BODY_MIME, BODY_FORM, BODY_PUT };

enum ftp_command { FTP_QUOTE = 1, FTP_PREQUOTE = 2, FTP_POSTQUOTE = 4, FTP_WILDCARD = 8 };

struct mime;

struct options {
    curl_write_callback write;
    void *write_data;
    curl_write_callback header;
    void *header_data;
    curl_read_callback read; /* NULL for fread */
    void *read_data;
    curl_seek_callback seek;
    void *seek_data;
    curl_ioctl_callback ioctl;
    void *ioctl_data;
    curl_xferinfo_callback xferinfo;
    curl_progress_callback progress;
    void *progress_data;

    char *error_buffer;
    const struct curl_slist *headers;
    const CURLU *url_object;
    const struct curl_httppost *form;
    struct mime *mime; /* held; NULL also for one that redial does not know */

    long port;
    long timeout_ms;
    long low_speed_bytes_per_s;
    long low_speed_time_s;
    long dns_cache_timeout_s;
    curl_off_t resume_from;
    curl_off_t max_file_bytes;

    enum body_kind body;
    uint8_t ftp_commands;
    bool upload;     /* older libcurl keeps this apart from the kind of body */
    bool has_fields; /* surely, so the read callback is not used */
    bool fields_copied;
    bool no_body;
    bool if_unmodified; /* libcurl writes that header itself */
    bool echo_headers;
    bool fails_on_error;
    bool shows_progress;
    bool progress_callback_on; /* follows whichever of the two was set last */
    bool follows_redirects;
    bool auto_referer;
    bool path_as_is;
    bool connect_only;
    bool early_data;
    bool accepts_encoding;
    bool raw_content;
    bool raw_transfer;
    bool incomplete; /* some option is missing here, so transfers pass through */
};

/* Copies, as libcurl makes them. Their memory outlasts a reset. */
enum option_text { TEXT_URL, TEXT_VERB, TEXT_DEFAULT_SCHEME, TEXT_REFERER, TEXT_RANGE, TEXT_COUNT };

struct handle;

void options_reset(struct handle *handle);
void options_copy(struct handle *to, const struct handle *from);

/* Notes an option if it is of GROUP_OUTPUT, whose values libcurl never refuses. */
bool options_note_output(struct options *options, CURLoption option, union option_value value);

/* Notes any other that libcurl took, and returns its groups. */
unsigned options_note(struct handle *handle, CURLoption option, union option_value value);

/* As the program set it up. Where versions of libcurl differ, the less safe one. */
const char *options_method(const struct handle *handle);
