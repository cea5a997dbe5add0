/* Every way in which the two runs may differ, beyond the course's own. Both runs work it out from
 * the script and from what the program did. */
#pragma once

#include "tests/differential/player/allowance.h"

enum leeway {
    ANY_EVENTS = 1 << 0,       /* only what each file ends up holding is compared, */
    ANY_ORDER = 1 << 1,        /* in whatever order, */
    ANY_OUTPUT = 1 << 2,       /* or not even that */
    ANY_PROGRESS = 1 << 3,     /* among the events */
    ANY_REFUSED_SEEK = 1 << 4, /* likewise */
    ANY_READ_AHEAD = 1 << 5,   /* what libcurl has parsed and counted of the reply */
    ANY_HEADER_LIST = 1 << 6,  /* of curl_easy_nextheader */
    ANY_ERROR_TEXT = 1 << 7,
    ANY_INTERIM = 1 << 8,      /* counts of connections and header bytes, and schemes on offer */
    ANY_ROUNDS = 1 << 9,       /* what an authentication round leaves in getinfo */
    ANY_STALE_REPLY = 1 << 10, /* its status too, as no other reply came */
    ANY_UPLOAD_SIZE = 1 << 11,
    ANY_REQUEST = 1 << 12, /* the last one's bytes */
    ANY_FINAL_HEADER_SIZE = 1 << 13,
    ANY_CONTENT_LENGTH = 1 << 14,
};

unsigned leeway_of(const struct script *script, struct allowance allowance, CURLcode code);

/* Whether the bare run failed by a limit of libcurl's that redial happens to lift. */
bool leeway_excuses_bare_failure(const struct script *script, struct allowance allowance,
                                 CURLcode code);
