#include "shim/policy/codes.h"

#include <curl/curl.h>

/* Missing from older or newer headers. */
enum { OLD_PEER_FAILED_VERIFICATION = 51, QUIC_CONNECT_ERROR = 96, PROXY_ERROR = 97 };

bool code_is_programs_own(int code)
{
    return code == CURLE_WRITE_ERROR || code == CURLE_READ_ERROR ||
           code == CURLE_ABORTED_BY_CALLBACK;
}

bool code_fails_to_connect(int code)
{
    return code == CURLE_COULDNT_RESOLVE_PROXY || code == CURLE_COULDNT_RESOLVE_HOST ||
           code == CURLE_COULDNT_CONNECT || code == CURLE_SSL_CONNECT_ERROR ||
           code == QUIC_CONNECT_ERROR || code == PROXY_ERROR;
}

bool code_precedes_sending(int code)
{
    switch (code) {
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_INTERFACE_FAILED:
    case CURLE_PEER_FAILED_VERIFICATION:
    case OLD_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CIPHER:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CRL_BADFILE:
    case CURLE_SSL_ISSUER_ERROR:
    case CURLE_SSL_PINNEDPUBKEYNOTMATCH:
    case CURLE_SSL_INVALIDCERTSTATUS:
        return true;
    default:
        return code_fails_to_connect(code);
    }
}
