/* A real syslog daemon, on a socket of the test's own, understands the datagrams. */
#include <unistd.h>

#include "tests/support/scenario.h"

Test(rsyslog, an_abort_is_filed_with_its_priority_and_tag)
{
    const char *socket = rig_path("rsyslog");
    const char *config = rig_write_text(
        "rsyslog.conf", text_of("module(load=\"imuxsock\" SysSock.Use=\"off\")\n"
                                "input(type=\"imuxsock\" Socket=\"%s\")\n"
                                "template(name=\"parts\" type=\"string\"\n"
                                "  string=\"%%syslogfacility-text%%.%%syslogseverity-text%% "
                                "%%programname%% %%procid%%%%msg%%\\n\")\n"
                                "user.err action(type=\"omfile\" file=\"%s\" template=\"parts\")\n",
                                socket, rig_path("messages")));
    struct child *daemon =
        START_WITH(ARGV("rsyslogd", "-n", "-f", config, "-i", rig_path("pid")), .bare = true);
    wait_until(access(socket, F_OK) == 0 || !child_running(daemon));
    must(child_running(daemon));

    const struct server *server = SERVE(BUSY_503);
    const struct child *curl =
        RUN_WITH(ARGV("curl", "-qs", server->url), ENV(text_of("REDIAL_LOG=syslog:%s", socket)));
    wait_until(strchr(rig_read("messages").data, '\n'));
    const char *line = rig_read("messages").data;
    must_contain(line, text_of("user.err redial %d event=abort reason=attempts ", curl->pid));
    must_str(logfmt_field(line, "origin"), server->url);
    must_str(logfmt_field(line, "attempts"), "5");
}
