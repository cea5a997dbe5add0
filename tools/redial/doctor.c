/* redial doctor: can a preloaded library reach this program's libcurl? Only reads files. */
#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "tools/redial/commands.h"
#include "tools/redial/dependencies.h"
#include "tools/redial/paths.h"
#include "tools/redial/text.h"

/* The kernel's limits on "#!" lines. */
enum { SCRIPT_DEPTH_LIMIT = 5, FIRST_LINE_BYTES = 256 };

enum reach { REACH_NO, REACH_YES, REACH_DEPENDS, REACH_ASK_NEXT };

struct finding {
    enum reach reach;
    char *why;
    char *next; /* the interpreter or helper that settles it */
};

#define FINDING(reach, ...) ((struct finding){reach, text_format(__VA_ARGS__), NULL})

static const char *const interpreters[] = {
    "python*", "pypy*",  "perl", "perl5*", "ruby", "ruby[0-9]*", "php",     "php[0-9-]*", "lua",
    "lua5*",   "luajit", "node", "nodejs", "java", "R",          "Rscript", "tclsh*",     NULL};
static const char *const shells[] = {"sh",   "bash", "dash", "ash",     "ksh*", "mksh",
                                     "zsh*", "fish", "tcsh", "busybox", NULL};

static bool is_one_of(const char *path, const char *const *globs)
{
    for (; *globs; globs++)
        if (fnmatch(*globs, path_last_part(path), 0) == 0)
            return true;
    return false;
}

static const char *architecture_name(const struct binary *binary)
{
    bool wide = binary->header.e_ident[EI_CLASS] == ELFCLASS64;
    switch (binary->header.e_machine) {
    case EM_X86_64:
        return wide ? "x86-64" : "x32";
    case EM_386:
        return "i386";
    case EM_AARCH64:
        return "aarch64";
    case EM_ARM:
        return "arm";
    default:
        return wide ? "some 64-bit machine" : "some 32-bit machine";
    }
}

static const char *libc_name(const struct binary *binary)
{
    static const char *const names[] = {
        [LIBC_UNKNOWN] = "an unknown one", [LIBC_GLIBC] = "glibc", [LIBC_MUSL] = "musl"};
    return names[binary->libc];
}

/* What makes the loader ignore LD_PRELOAD, or NULL. */
static const char *privilege_of(const char *path, mode_t mode)
{
    if (mode & S_ISUID)
        return "is setuid";
    if (mode & S_ISGID && mode & S_IXGRP)
        return "is setgid";
    return getxattr(path, "security.capability", NULL, 0) > 0 ? "has file capabilities" : NULL;
}

/* git leaves HTTP to a program of its own. */
static char *helper_of(const char *path)
{
    static const char *const places[] = {"../lib/git-core/git-remote-http",
                                         "../libexec/git-core/git-remote-http", "git-remote-http"};
    if (strcmp(path_last_part(path), "git") != 0)
        return NULL;
    const char *chosen = getenv("GIT_EXEC_PATH");
    if (chosen && *chosen)
        return text_format("%s/git-remote-http", chosen);
    char *helper = NULL;
    for (size_t i = 0; !helper && i < sizeof places / sizeof *places; i++)
        helper = path_beside(path, places[i]);
    return helper;
}

static struct finding judge_indirect_use(const struct binary *program, const char *path,
                                         const struct dependencies *libraries)
{
    if (libraries->calls_libcurl)
        return FINDING(REACH_YES, "it uses a shared libcurl through %s", libraries->calls_libcurl);
    if (is_one_of(path, interpreters))
        return FINDING(REACH_DEPENDS, "it is an interpreter, so its modules decide: redial reaches "
                                      "those that use a shared libcurl");
    if (is_one_of(path, shells))
        return FINDING(REACH_DEPENDS, "it is a shell, so the programs that it starts decide");
    if (libraries->embeds_libcurl)
        return FINDING(REACH_NO, "libcurl is linked statically into its library %s",
                       libraries->embeds_libcurl);
    if (binary_opens_libcurl(program))
        return FINDING(REACH_YES, "it opens a shared libcurl at run time");
    if (libraries->may_open_libcurl)
        return FINDING(REACH_DEPENDS,
                       "its library %s may load libcurl, so that one's modules decide",
                       libraries->may_open_libcurl);
    if (program->imports_dlopen)
        return FINDING(REACH_DEPENDS, "it does not link libcurl but can load modules, so its "
                                      "modules decide");
    if (libraries->not_found)
        return FINDING(REACH_NO, "no libcurl in sight, but its library %s was not found",
                       libraries->not_found);
    return FINDING(REACH_NO, "neither it nor its libraries link libcurl (programs that it starts, "
                             "or modules that its libraries load, still may)");
}

static struct finding judge_use(const struct binary *program, const char *path)
{
    if (program->imports_libcurl)
        return FINDING(REACH_YES, "it links libcurl dynamically");
    if (binary_embeds_libcurl(program))
        return FINDING(REACH_NO, "libcurl is linked statically into it");
    struct dependencies libraries = dependencies_survey(program, path);
    struct finding finding = judge_indirect_use(program, path, &libraries);
    dependencies_free(&libraries);
    return finding;
}

/* The library is built with this tool, so the tool's own file stands for it. */
static struct finding judge_binary(const struct binary *program, const char *path,
                                   const struct binary *tool)
{
    char *helper = helper_of(path);
    if (helper)
        return (struct finding){REACH_ASK_NEXT, text_format("fetches through a helper"), helper};
    if (!program->loader && program->needed_count == 0)
        return FINDING(REACH_NO, "it is statically linked, so nothing reads LD_PRELOAD");
    if (!binary_same_architecture(program, tool))
        return FINDING(REACH_NO, "it is for another architecture, %s, and this redial is for %s",
                       architecture_name(program), architecture_name(tool));
    if (program->libc != tool->libc && (program->loader || program->libc != LIBC_UNKNOWN))
        return FINDING(REACH_NO, "it uses another libc, %s, and this redial is for %s",
                       libc_name(program), libc_name(tool));
    return judge_use(program, path);
}

/* Looks through "/usr/bin/env [OPTION]... [NAME=VALUE]... COMMAND". */
static const char *interpreter_in(char *line)
{
    static const char blanks[] = " \t\n";
    char *rest;
    const char *interpreter = strtok_r(line, blanks, &rest);
    if (!interpreter || strcmp(path_last_part(interpreter), "env") != 0)
        return interpreter;
    for (const char *word; (word = strtok_r(NULL, blanks, &rest));) {
        if (strcmp(word, "-u") == 0 || strcmp(word, "-C") == 0)
            strtok_r(NULL, blanks, &rest);
        else if (word[0] != '-' && !strchr(word, '='))
            return word;
    }
    return interpreter;
}

/* NULL unless the file is a script. */
static char *interpreter_of(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char line[FIRST_LINE_BYTES];
    bool is_script = fgets(line, sizeof line, file) && strncmp(line, "#!", 2) == 0;
    fclose(file);
    const char *interpreter = is_script ? interpreter_in(line + 2) : NULL;
    return interpreter ? allocated(strdup(interpreter)) : NULL;
}

static struct finding judge_file(const char *path, const struct binary *tool)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return FINDING(REACH_NO, "it is not a regular file");
    /* First, as the kernel gives a script no privileges. */
    char *interpreter = interpreter_of(path);
    if (interpreter)
        return (struct finding){REACH_ASK_NEXT, text_format("is a script"), interpreter};
    const char *privilege = privilege_of(path, status.st_mode);
    if (privilege)
        return FINDING(REACH_NO,
                       "it %s, and the loader ignores LD_PRELOAD when a program gains privileges",
                       privilege);
    struct binary program;
    errno = 0;
    if (!binary_open(&program, path))
        return FINDING(REACH_NO, "%s",
                       errno == EACCES ? "it cannot be read by this user"
                                       : "it is neither a whole ELF program nor a #! script");
    struct finding finding = judge_binary(&program, path, tool);
    binary_close(&program);
    return finding;
}

static struct finding judge_command(const char *command, const struct binary *tool)
{
    char *found = path_of_command(command);
    if (!found)
        return FINDING(REACH_NO, "it was not found in PATH");
    char *path = realpath(found, NULL);
    struct finding finding =
        path ? judge_file(path, tool) : FINDING(REACH_NO, "%s", strerror(errno));
    free(path);
    free(found);
    return finding;
}

static enum reach report(const char *first, const struct binary *tool)
{
    static const char *const answers[] = {
        [REACH_NO] = "out of reach", [REACH_YES] = "reachable", [REACH_DEPENDS] = "can preload"};
    char *command = allocated(strdup(first));
    enum reach reach = REACH_ASK_NEXT;
    for (int depth = 0; command && depth <= SCRIPT_DEPTH_LIMIT; depth++) {
        struct finding finding = judge_command(command, tool);
        reach = finding.reach;
        if (finding.next)
            print_line(stdout, "%s: %s, so it depends on %s", command, finding.why, finding.next);
        else
            print_line(stdout, "%s: %s: %s", command, answers[reach], finding.why);
        free(finding.why);
        free(command);
        command = finding.next;
    }
    if (command)
        print_line(stdout, "%s: %s: too many scripts in a chain", first, answers[REACH_NO]);
    free(command);
    return reach;
}

int command_doctor(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, "h", options, NULL);
    if (option != -1)
        return usage_for_option(option);
    if (argc - optind != 1)
        return usage_error("needs one program");

    struct binary tool;
    char *tool_path = path_of_tool();
    if (!tool_path || !binary_open(&tool, tool_path))
        errx(EXIT_FAILURE, "cannot read my own file");
    enum reach reach = report(argv[optind], &tool);
    binary_close(&tool);
    free(tool_path);
    return reach == REACH_YES || reach == REACH_DEPENDS ? EXIT_SUCCESS : EXIT_FAILURE;
}
