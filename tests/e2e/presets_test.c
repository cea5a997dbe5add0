/* Each preset, against a mock of its vendor's documented replies. */
#include <time.h>

#include "tests/e2e/tries.h"

/* The library reads its config at the first transfer. */
static void use_preset(const char *name)
{
    const char *path = source_path(text_of("config/presets/%s.ini", name));
    rig_config(
        text_of(FAST "attempts = 3\n%s", RUN_WITH(ARGV("cat", path), .bare = true)->out.data));
}

#define STRIPE "http://api.stripe.com/v1/charges"

Scenario(presets, stripe_makes_one_charge_despite_a_lost_reply)
{
    use_preset("stripe");
    struct step in_use = {.status = 409,
                          .body = "{\"error\":{\"code\":\"idempotency_key_in_use\"}}"};
    struct server *server = SERVE(RESET, in_use, STEP(.body = "{\"paid\":true}"));
    struct client *client = client_through(server, "POST", STRIPE);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "{\"paid\":true}");
    const char *key = received_header(server_request(server, 0), "Idempotency-Key");
    must(key != NULL);
    for (size_t i = 1; i < 3; i++)
        must_str(received_header(server_request(server, i), "Idempotency-Key"), key);

    must_int(tries_of("POST", STRIPE, in_use), 3);
    must_int(tries_of("POST", STRIPE, STEP(.status = 402, .body = "card_declined")), 1);
    struct step final = {.status = 500, .headers = "Stripe-Should-Retry: false\r\n"};
    must_int(tries_of("POST", STRIPE, final), 1);
    must_int(tries_of("POST", "http://stripe.example.com/", BUSY_503), 1);
}

static struct step aws_xml(int status, const char *code)
{
    return STEP(.status = status, .body = text_of("<Error><Code>%s</Code></Error>", code));
}

static struct step aws_json(const char *code)
{
    return STEP(.status = 400,
                .body = text_of("{\"__type\":\"com.amazonaws.dynamodb.v20120810#%s\"}", code));
}

Scenario(presets, aws_finds_the_code_inside_a_400)
{
    use_preset("aws");
    const char *s3 = "http://bucket.s3.amazonaws.com/key";
    must_int(tries_of("PUT", s3, aws_xml(400, "RequestTimeout")), 3);
    must_int(tries_of("GET", s3, aws_xml(503, "SlowDown")), 3);
    must_int(tries_of("GET", s3, aws_xml(400, "InvalidArgument")), 1);

    const char *table = "http://dynamodb.us-east-1.amazonaws.com/";
    must_int(tries_of("POST", table, aws_json("ThrottlingException")), 3);
    must_int(tries_of("POST", table, aws_json("ProvisionedThroughputExceededException")), 3);
    must_int(tries_of("POST", table, aws_json("ConditionalCheckFailedException")), 1);
    must_int(tries_of("POST", table, aws_xml(500, "InternalFailure")), 1);
    must_str(logged("abort", "class"),
             "transient,transient,persistent,throttled,throttled,persistent,ambiguous");

    const char *hosted = "http://id.execute-api.us-east-1.amazonaws.com/pay";
    must_int(tries_of("POST", hosted, aws_json("ThrottlingException")), 1);
}

static const char *spent_for(int seconds)
{
    return text_of("X-RateLimit-Remaining: 0\r\nX-RateLimit-Reset: %lld\r\n",
                   (long long)time(NULL) + seconds);
}

Scenario(presets, github_tells_a_rate_limit_from_a_refusal)
{
    use_preset("github");
    const char *url = "http://api.github.com/user";
    const char *limits[] = {spent_for(3), "X-RateLimit-Remaining: 42\r\nRetry-After: 1\r\n"};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct server *server = SERVE(STEP(.status = 403, .headers = limits[i]), OK_200);
        must_int(requests_made(client_through(server, "GET", url), server), 2);
        must_at_least(server_gap_ms(server, 1), 900);
    }
    must_int(tries_of("GET", url, STEP(.status = 403, .headers = "X-RateLimit-Remaining: 40\r\n")),
             1);
    must_int(tries_of("GET", url, STEP(.status = 403, .headers = spent_for(3600))), 1);
    must_str(logged("abort", "reason"), "persistent,deadline");
}

static struct step llm_error(int status, const char *type)
{
    return STEP(.status = status, .body = text_of("{\"error\":{\"type\":\"%s\"}}", type));
}

Scenario(presets, llm_repeats_only_what_was_turned_away)
{
    use_preset("llm");
    const char *openai = "http://api.openai.com/v1/chat/completions";
    const char *anthropic = "http://api.anthropic.com/v1/messages";
    must_int(tries_of("POST", openai, llm_error(429, "rate_limit_exceeded")), 3);
    must_int(tries_of("POST", openai, llm_error(429, "insufficient_quota")), 1);
    must_int(tries_of("POST", anthropic, llm_error(529, "overloaded_error")), 3);
    must_int(tries_of("POST", anthropic, llm_error(429, "enforced_spend_limit_reached")), 1);
    must_int(tries_of("POST", anthropic, llm_error(500, "api_error")), 1);

    struct server *server = SERVE(RESET, BUSY_503);
    struct client *client = client_through(server, "POST", openai);
    must_int(requests_made(client, server), 1);
    must_str(received_header(server_request(server, 0), "Idempotency-Key"), NULL);
    client_header(client, "Idempotency-Key: ignored-there");
    must_int(requests_made(client, server), 1);

    logged_forget();
    server = SERVE_WITH(STEPS(OK_200), .listen_after_ms = -1);
    must_int(client_perform(client_through(server, "POST", openai)), CURLE_COULDNT_CONNECT);
    must_str(logged("abort", "attempts"), "3");
}

Scenario(presets, git_repeats_a_fetch_but_no_push)
{
    use_preset("git");
    must_int(tries_of("POST", "http://git.test/a/b.git/git-upload-pack", BUSY_503), 3);
    must_int(tries_of("POST", "http://git.test/a/b.git/git-receive-pack", BUSY_503), 1);
    must_int(tries_of("GET", "http://git.test/b.git/info/refs?service=git-receive-pack", BUSY_503),
             3);
}
