#define CURL_DISABLE_DEPRECATION
#define CURL_DISABLE_TYPECHECK
#include "tests/differential/player/subject.h"

#include "tests/differential/player/callbacks.h"
#include "tests/differential/player/journal.h"
#include "tests/differential/player/server.h"
#include "tests/differential/player/streams.h"
#include "tests/support/client.h"

enum { MOST_VALUES = 256 };

struct value {
    struct curl_slist *list;
    curl_mime *mime;
    struct curl_httppost *form;
    CURLU *url;
};

const char *ports[2];
char error_buffer[CURL_ERROR_SIZE];

static struct value values[MOST_VALUES];
static size_t value_count;

struct setting {
    struct subject *subject;
    struct dice *dice;
};

#define SET_AS(option, value, ...)                                                                 \
    (put(&journal, "set " #option " " __VA_ARGS__),                                                \
     put(&journal, " -> %d\n", curl_easy_setopt(to->subject->easy, CURLOPT_##option, value)))
#define NUMBER(option, ...)                                                                        \
    set_number(to, CURLOPT_##option, #option, ONE_OF(to->dice, long, __VA_ARGS__))
#define FLAG(option) NUMBER(option, 1, 1, 0)
#define TEXT(option, ...)                                                                          \
    set_text(to, CURLOPT_##option, #option, ONE_OF(to->dice, const char *, __VA_ARGS__))
/* The journal names a pointer by its place among the choices. */
#define POINTER(option, ...)                                                                       \
    set_pointer(to, CURLOPT_##option, #option " (" #__VA_ARGS__ ")", (void *[]){__VA_ARGS__},      \
                COUNT_OF(((void *[]){__VA_ARGS__})))

static long set_number(const struct setting *to, CURLoption option, const char *name, long number)
{
    CURL *easy = to->subject->easy;
    put(&journal, "set %s %ld -> %d\n", name, number,
        option >= CURLOPTTYPE_OFF_T ? curl_easy_setopt(easy, option, (curl_off_t)number)
                                    : curl_easy_setopt(easy, option, number));
    return number;
}

static void set_text(const struct setting *to, CURLoption option, const char *name,
                     const char *text)
{
    put(&journal, "set %s %.40s -> %d\n", name, text ? text : "NULL",
        curl_easy_setopt(to->subject->easy, option, text));
}

static bool set_pointer(const struct setting *to, CURLoption option, const char *name,
                        void *const *choices, size_t count)
{
    const size_t choice = roll(to->dice, count);
    put(&journal, "set %s[%zu] -> %d\n", name, choice,
        curl_easy_setopt(to->subject->easy, option, choices[choice]));
    return choices[choice];
}

static struct value *new_value(void)
{
    must(value_count < MOST_VALUES);
    values[value_count] = (struct value){0};
    return &values[value_count++];
}

void subjects_free_values(void)
{
    for (; value_count; value_count--) {
        const struct value *value = &values[value_count - 1];
        curl_slist_free_all(value->list);
        curl_mime_free(value->mime);
        curl_formfree(value->form);
        if (value->url)
            curl_url_cleanup(value->url);
    }
}

static void set_url(const struct setting *to)
{
    static const char *const paths[] = {"plain", "body", "small", "limits", "observe", "off"};
    struct subject *subject = to->subject;
    char url[64];
    subject->rule = one_in(to->dice, 3) ? RULE_NONE : (enum rule)roll(to->dice, RULE_COUNT);
    snprintf(url, sizeof url, "http://127.0.0.1:%s/%s", ports[subject->rule != RULE_NONE],
             paths[subject->rule]);
    if (!libcurl_at_least(7, 79) || !(subject->has_url_object || one_in(to->dice, 10))) {
        TEXT(URL, url);
        return;
    }
    CURLU *object = new_value()->url = curl_url();
    must_int(curl_url_set(object, CURLUPART_URL, url, 0), CURLUE_OK);
    SET_AS(CURLU, object, "%s", url);
    subject->has_url_object = true;
}

static void set_headers(const struct setting *to)
{
    struct value *value = new_value();
    for (size_t count = roll(to->dice, 4); count; count--) {
        const char *line = ONE_OF(to->dice, const char *, "Idempotency-Key: k1",
                                  "Idempotency-Key: k2", "x-idempotency-key:k3", "Idempotency-Key;",
                                  "Idempotency-Key:", "If-Match: \"1\"", "Expect:", "X-Own: 1",
                                  "Expect: 100-continue", "Accept:");
        value->list = curl_slist_append(value->list, line);
        put(&journal, "list %s\n", line);
    }
    SET_AS(HTTPHEADER, value->list, "list");
}

static void add_part(const struct setting *to, curl_mime *mime, bool *has_stream)
{
    curl_mimepart *part = curl_mime_addpart(mime);
    curl_mime_name(part, "part");
    const size_t kind = roll(to->dice, *has_stream ? 3 : 6);
    put(&journal, "part %s\n",
        (const char *[]){"data", "file", "subparts", "stream", "unsized", "unseekable"}[kind]);
    if (kind == 0) {
        curl_mime_data(part, "data", CURL_ZERO_TERMINATED);
    } else if (kind == 1) {
        curl_mime_filedata(part, "part.txt");
    } else if (kind == 2) {
        curl_mime *inner = curl_mime_init(to->subject->easy);
        add_part(to, inner, has_stream);
        curl_mime_subparts(part, inner);
    } else {
        *has_stream = true;
        curl_mime_data_cb(part, kind == 4 ? -1 : (curl_off_t)payload.size, on_read,
                          kind == 5 ? NULL : on_seek, NULL, sources[2]);
    }
}

static void set_mime(const struct setting *to)
{
    curl_mime *mime = new_value()->mime = curl_mime_init(to->subject->easy);
    bool has_stream = false;
    for (size_t count = 1 + roll(to->dice, 2); count; count--)
        add_part(to, mime, &has_stream);
    SET_AS(MIMEPOST, mime, "parts");
}

static void set_form(const struct setting *to)
{
    struct curl_httppost *last = NULL, **form = &new_value()->form;
    const CURLformoption kind =
        ONE_OF(to->dice, CURLformoption, CURLFORM_COPYCONTENTS, CURLFORM_FILE);
    curl_formadd(form, &last, CURLFORM_COPYNAME, "field", kind, "part.txt", CURLFORM_END);
    /* Or libcurl 7.88 rewinds an earlier mime body, which it is not sending. */
    curl_easy_setopt(to->subject->easy, CURLOPT_MIMEPOST, NULL);
    SET_AS(HTTPPOST, *form, "%s", kind == CURLFORM_FILE ? "file" : "text");
}

static void set_method(const struct setting *to)
{
    const long size = (long)payload.size;
    switch (roll(to->dice, 14)) {
    case 0:
        FLAG(POST);
        break;
    case 1:
    case 2:
    case 3:
        FLAG(UPLOAD);
        break;
    case 4:
        FLAG(PUT);
        break;
    case 5:
        FLAG(HTTPGET);
        break;
    case 6:
        NUMBER(NOBODY, 0, 1);
        break;
    case 7:
        TEXT(POSTFIELDS, payload.data, payload.data, NULL);
        break;
    case 8:
        NUMBER(POSTFIELDSIZE, size); /* or libcurl cannot duplicate the handle */
        TEXT(COPYPOSTFIELDS, payload.data);
        break;
    case 9:
        TEXT(CUSTOMREQUEST, NULL, "GET", "PUT", "DELETE", "POST", "PATCH", "OPTIONS");
        break;
    case 10:
        set_mime(to);
        break;
    case 11:
        set_form(to);
        break;
    case 12:
        NUMBER(INFILESIZE_LARGE, size, size, -1);
        break;
    default:
        NUMBER(POSTFIELDSIZE, size);
    }
}

static void set_input(const struct setting *to)
{
    switch (roll(to->dice, 6)) {
    case 0:
    case 1:
        POINTER(READFUNCTION, on_read, on_read_little, fread, NULL);
        break;
    case 2:
        POINTER(READDATA, sources[0], sources[1]);
        break;
    case 3:
        POINTER(SEEKFUNCTION, on_seek, on_seek, on_seek_refusing, NULL);
        break;
    case 4:
        POINTER(SEEKDATA, sources[0], sources[1]);
        break;
    default:
        POINTER(IOCTLFUNCTION, on_ioctl, NULL);
    }
}

static void set_output(const struct setting *to)
{
    to->subject->output_changes++;
    switch (roll(to->dice, 7)) {
    case 0:
    case 1:
        POINTER(WRITEFUNCTION, on_write, on_write, on_write_other, NULL);
        break;
    case 2:
        POINTER(WRITEDATA, sinks[0], sinks[1]);
        break;
    case 3:
    case 4:
        to->subject->has_header_callback = POINTER(HEADERFUNCTION, on_header, on_header, NULL);
        break;
    case 5:
        POINTER(HEADERDATA, sinks[1], sinks[2], sinks[2], NULL);
        break;
    default:
        to->subject->echoes_headers = FLAG(HEADER);
    }
}

static void set_progress(const struct setting *to)
{
    struct subject *subject = to->subject;
    subject->has_progress_callback =
        one_in(to->dice, 3) ? POINTER(PROGRESSFUNCTION, on_old_progress, NULL)
                            : POINTER(XFERINFOFUNCTION, on_progress, on_progress, NULL);
    POINTER(PROGRESSDATA, sinks[0], sinks[1]);
    subject->shows_progress = !NUMBER(NOPROGRESS, 0, 0, 0, 1);
}

/* None is ever reached. */
static void set_limit(const struct setting *to)
{
    switch (roll(to->dice, 5)) {
    case 0:
        NUMBER(TIMEOUT, 0, 600, -1);
        break;
    case 1:
        NUMBER(TIMEOUT_MS, 0, 600000);
        break;
    case 2:
        NUMBER(LOW_SPEED_LIMIT, 0, 1);
        break;
    case 3:
        NUMBER(LOW_SPEED_TIME, 0, 600);
        break;
    default:
        NUMBER(DNS_CACHE_TIMEOUT, 0, 60, -1);
    }
}

/* libcurl keeps credentials and the chosen scheme for a transfer longer than it should, even past a
 * reset, and a retry is one more transfer. So a handle's never change. */
static void set_auth(const struct setting *to)
{
    TEXT(USERPWD, "user:secret");
    if (!to->subject->auth)
        to->subject->auth =
            ONE_OF(to->dice, long, CURLAUTH_BASIC, CURLAUTH_BASIC | CURLAUTH_DIGEST);
    NUMBER(HTTPAUTH, to->subject->auth);
}

static void set_proxy(const struct setting *to)
{
    char proxy[32];
    snprintf(proxy, sizeof proxy, "127.0.0.1:%s", ports[0]);
    TEXT(PROXY, proxy, proxy, "");
    to->subject->has_proxy = true;
    FLAG(HTTPPROXYTUNNEL);
    TEXT(PROXYUSERPWD, "user:secret", "user:secret", NULL);
    NUMBER(PROXYAUTH, CURLAUTH_BASIC, CURLAUTH_BASIC | CURLAUTH_DIGEST);
    to->subject->hides_connect = NUMBER(SUPPRESS_CONNECT_HEADERS, 0, 0, 1);
}

static void set_other(const struct setting *to)
{
    switch (roll(to->dice, 18)) {
    case 0:
    case 1:
        FLAG(FAILONERROR);
        break;
    case 2:
        FLAG(FOLLOWLOCATION);
        break;
    case 3:
        TEXT(RANGE, "2-", "3-150", NULL);
        break;
    case 4:
        to->subject->resumes = NUMBER(RESUME_FROM, 0, 4);
        break;
    case 5:
        to->subject->resumes = NUMBER(RESUME_FROM_LARGE, 0, 4);
        break;
    case 6:
        to->subject->made_referers |= FLAG(AUTOREFERER) != 0;
        break;
    case 7:
        TEXT(REFERER, "http://127.0.0.1/from", NULL);
        break;
    case 8:
        to->subject->limits_size = NUMBER(MAXFILESIZE, 0, 1000);
        break;
    case 9:
        NUMBER(MAXREDIRS, 1, 5);
        break;
    case 10:
        NUMBER(POSTREDIR, 0, CURL_REDIR_POST_ALL);
        break;
    case 11:
        TEXT(ACCEPT_ENCODING, "", NULL);
        break;
    case 12:
        NUMBER(HTTP_TRANSFER_DECODING, 0, 1);
        break;
    case 13:
        POINTER(ERRORBUFFER, error_buffer, NULL);
        break;
    case 14:
        FLAG(FILETIME);
        break;
    case 15:
        to->subject->splits_reads = NUMBER(BUFFERSIZE, 1024, 100000) > CURL_MAX_WRITE_SIZE;
        break;
    case 16:
        FLAG(FORBID_REUSE);
        break;
    default:
        FLAG(PATH_AS_IS);
    }
}

typedef void setter(const struct setting *to);

void subject_set_any(struct subject *subject, struct dice *dice)
{
    ONE_OF(dice, setter *, set_url, set_headers, set_headers, set_method, set_method, set_method,
           set_method, set_input, set_input, set_output, set_output, set_output, set_progress,
           set_limit, set_auth, set_proxy, set_other, set_other, set_other)
    (&(struct setting){subject, dice});
}

void subject_set_live(struct subject *subject, struct dice *dice, bool reading)
{
    setter *set = reading && one_in(dice, 2)
                      ? set_input
                      : ONE_OF(dice, setter *, set_output, set_output, set_output, set_progress,
                               set_limit, set_input, set_headers);
    set(&(struct setting){subject, dice});
}

void subject_start(struct subject *subject, struct dice *dice)
{
    static FILE *meter;
    if (!meter)
        must(meter = fopen("/dev/null", "we"));
    *subject = (struct subject){
        .easy = subject->easy, .auth = subject->auth, .has_old_credentials = subject->auth};
    server_attach(subject->easy);
    curl_easy_setopt(subject->easy, CURLOPT_STDERR, meter);

    const struct setting *to = &(struct setting){subject, dice};
    set_url(to);
    if (subject->auth || one_in(dice, 2))
        set_auth(to);
    if (one_in(dice, 5))
        return;
    POINTER(ERRORBUFFER, error_buffer);
    POINTER(WRITEFUNCTION, on_write);
    FLAG(FOLLOWLOCATION);
    if (one_in(dice, 4))
        FLAG(UPLOAD);
    if (one_in(dice, 2))
        subject->has_header_callback = POINTER(HEADERFUNCTION, on_header);
    if (one_in(dice, 2))
        POINTER(READFUNCTION, on_read, on_read_little);
    if (one_in(dice, 2))
        set_progress(to);
}
