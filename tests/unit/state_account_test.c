/* Accounts over real files. A second process is a forked child, or a look at the file itself. */
#include "shim/process/process.h"
#include "shim/state/account.h"
#include "shim/state/file.h"
#include "tests/support/rig.h"
#include "tests/support/threads.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define API "https://api.example.com:443"

enum { TOKENS = 5, NOBODY = 65534 };

static struct settings enforcing = {.mode = MODE_ENFORCE, .budget = {true, TOKENS, 200, 0}};
static struct log_target log_file;
static struct state_options options;
static struct account account;
static const char *file;

static void set_up(void)
{
    log_file = (struct log_target){SINK_FILE, rig_write_text("events", "")};
    options = (struct state_options){true, rig_path("accounts"), &log_file};
    file = rig_path("accounts/" STATE_FILE_NAME);
    account_open(&account, &options, API, &enforcing);
}

TestSuite(state, .init = set_up);

static int drain(struct account *from)
{
    int taken = 0;
    while (taken < 100 && account_take_token(from, clock_monotonic_ms()))
        taken++;
    return taken;
}

static int drain_in_child(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(drain(&account));
    int status;
    must_int(waitpid(child, &status, 0), child);
    must(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static uint64_t counted(enum column column, enum counter counter)
{
    static struct state_table copy;
    struct state_fault fault;
    must(state_file_read(options.folder, &copy, &fault));
    uint64_t total = 0;
    for (size_t i = 0; i < TABLE_SLOTS; i++) {
        char origin[ORIGIN_TEXT_BYTES];
        struct budget budget;
        if (slot_describe(&copy.slots[i], origin, &budget))
            total += copy.slots[i].counters[column][counter];
    }
    return total;
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    must_int(lstat(path, &status), 0);
    return status.st_mode;
}

static void must_be_shared(void)
{
    must_int(drain_in_child(), TOKENS);
    must_int(drain(&account), 0);
    must_int(mode_of(file), S_IFREG | 0600);
    must_str(rig_read("events").data, "");
}

static void must_fall_back(const char *cause)
{
    errno = EDOM;
    must_int(drain(&account), TOKENS);
    must_int(errno, EDOM);
    /* Later it tries the file again, which neither refills the bucket nor logs a second time. */
    account_count_call(&account, clock_monotonic_ms() + 5000);
    must_int(drain(&account), 0);
    must_int(occurrences(rig_read("events").data, "event=state_error"), 1);
    must_contain(rig_read("events").data, cause);
}

static void need_root(void)
{
    if (geteuid() != 0)
        cr_skip_test("needs root");
}

Test(state, processes_share_one_bucket_whatever_the_umask)
{
    umask(0777);
    must_be_shared();
    must_int(mode_of(options.folder), S_IFDIR | 0700);
}

Test(state, off_keeps_a_bucket_in_each_process)
{
    options.shared = false;
    must(account_take_token(&account, 0));
    must_int(drain_in_child(), TOKENS - 1);
    must_int(drain(&account), TOKENS - 1);
    must_int(access(options.folder, F_OK), -1);
}

Test(state, successes_and_returns_add_tokens)
{
    must_int(drain(&account), TOKENS);
    account_return_token(&account);
    account_open(&account, &options, API, &enforcing);
    for (int i = 0; i < 9; i++)
        account_credit_success(&account);
    must_int(drain(&account), 2);
}

Test(state, no_budget_never_refuses)
{
    enforcing.budget.enabled = false;
    must_int(drain(&account), 100);
}

Test(state, an_observer_sees_the_bucket_but_never_changes_it)
{
    struct settings observing = enforcing;
    observing.mode = MODE_OBSERVE;
    struct account observer;
    account_open(&observer, &options, API, &observing);
    must_int(drain(&observer), 100);
    must_int(drain(&account), TOKENS);
    account_return_token(&observer);
    for (int i = 0; i < 10; i++) {
        account_count_call(&observer, 0);
        account_credit_success(&observer);
    }
    must_int(drain(&observer), 0);
    must_int(counted(COLUMN_OBSERVE, COUNTER_CALLS), 10);
    must_int(counted(COLUMN_ENFORCE, COUNTER_CALLS), 0);
}

Test(state, an_evicted_account_leaves_the_newcomer_alone)
{
    account_count_call(&account, 0);
    struct state_slot *slot = account.slot;
    slot->key++;
    slot->bucket = 1000;
    account_credit_success(&account);
    account_count_call(&account, 0);
    must_int(slot->bucket, 1000);
    must_int(slot->counters[COLUMN_ENFORCE][COUNTER_CALLS], 1);
    must(account.slot != slot);
}

Test(state, a_changed_folder_serves_new_accounts_only)
{
    must_int(drain(&account), TOKENS);
    const struct state_options moved = {true, rig_path("elsewhere"), &log_file};
    struct account later;
    account_open(&later, &moved, API, &enforcing);
    must(account_take_token(&later, 0));
    must_int(drain(&account), 0);
    must_int(drain(&later), TOKENS - 1);
}

static void overwrite(off_t offset, size_t size)
{
    int descriptor = open(file, O_WRONLY);
    must_int(pwrite(descriptor, pattern_bytes(size).data, size, offset), size);
    close(descriptor);
}

Test(state, a_bad_file_is_replaced)
{
    const char *victim = rig_write_text("victim", "precious");
    must_int(chmod(victim, 0600), 0);
    for (int damage = 0; damage < 7; damage++) {
        must_be_shared();
        if (damage < 3)
            must_int(unlink(file), 0);
        if (damage == 0)
            must_int(symlink(victim, file), 0);
        if (damage == 1)
            must_int(link(victim, file), 0);
        if (damage == 2)
            must_int(mkfifo(file, 0600), 0);
        if (damage == 3)
            must_int(chmod(file, 0644), 0);
        if (damage == 4)
            overwrite(sizeof(struct state_table), 1);
        if (damage == 5)
            overwrite(0, sizeof(struct state_table));
        if (damage == 6)
            must_int(truncate(file, 0), 0);
    }
    must_be_shared();
    must_str(rig_read("victim").data, "precious");
}

Test(state, a_foreign_header_is_replaced_at_first_use)
{
    must_int(drain_in_child(), TOKENS);
    overwrite(0, 16);
    must_be_shared();
}

Test(state, holes_are_filled_before_the_file_is_mapped)
{
    must_int(drain_in_child(), TOKENS);
    must_int(truncate(file, 16), 0);
    must_int(truncate(file, sizeof(struct state_table)), 0);
    must_be_shared();
    struct stat status;
    must_int(stat(file, &status), 0);
    must_at_least(status.st_blocks * 512, sizeof(struct state_table));
}

Test(state, successes_find_a_new_file_within_a_second)
{
    account_count_call(&account, 0);
    must_int(unlink(file), 0);
    must_int(rmdir(options.folder), 0);
    account_count_call(&account, 1100);
    must_int(counted(COLUMN_ENFORCE, COUNTER_CALLS), 1);
    must_int(truncate(file, 0), 0);
    account_count_call(&account, 2200);
    must_int(counted(COLUMN_ENFORCE, COUNTER_CALLS), 1);
}

Test(state, a_long_transfer_survives_a_truncation)
{
    account_count_call(&account, clock_monotonic_ms() - 2000);
    must_int(truncate(file, 0), 0);
    account_credit_success(&account);
    must_be_shared();
}

Test(state, a_folder_that_others_can_write_is_refused_until_mended)
{
    must_int(mkdir(options.folder, 0), 0);
    must_int(chmod(options.folder, 0777), 0);
    must_fall_back("other users can write");
    must_int(access(file, F_OK), -1);
    must_int(chmod(options.folder, 0700), 0);
    account_count_call(&account, clock_monotonic_ms() + 10000);
    must_int(counted(COLUMN_ENFORCE, COUNTER_CALLS), 1);
}

Test(state, a_linked_folder_is_refused)
{
    must_int(symlink(rig_path("state"), options.folder), 0);
    options.folder = rig_path("accounts/./");
    must_fall_back("symbolic link");
    must_int(access(file, F_OK), -1);
}

Test(state, another_users_folder_is_refused)
{
    need_root();
    must_int(mkdir(options.folder, 0700), 0);
    must_int(chown(options.folder, NOBODY, NOBODY), 0);
    must_fall_back("another user");
    must_int(access(file, F_OK), -1);
}

Test(state, an_overlong_folder_name_is_refused)
{
    options.folder = text_of("/%01100d", 0);
    must_int(drain(&account), TOKENS);
    must_contain(rig_read("events").data, "event=state_error");
}

Test(state, a_file_size_limit_raises_no_signal)
{
    must_int(setrlimit(RLIMIT_FSIZE, &(struct rlimit){65536, 65536}), 0);
    must_fall_back("ulimit -f");
}

Test(state, dropping_privileges_lets_go_of_the_file)
{
    need_root();
    must_int(drain(&account), TOKENS);
    must_int(chmod(rig_path(""), 0711), 0);
    must_int(chmod(log_file.path, 0622), 0);
    must_int(seteuid(NOBODY), 0);
    int taken = drain(&account);
    account_return_token(&account);
    must_int(seteuid(0), 0);
    must_int(taken, TOKENS);
    must_contain(rig_read("events").data, "another user");
    account_count_call(&account, clock_monotonic_ms() + 5000);
    must_int(drain(&account), 0);
}

/* Gives this test a /dev/shm of its own, and the default folder in it. */
static void use_own_shm(unsigned long flags, const char *size)
{
    if (unshare(CLONE_NEWNS) != 0 || mount("", "/", "", MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", "/dev/shm", "tmpfs", flags, size) != 0)
        cr_skip_test("needs to mount");
    options.folder = NULL;
    file = text_of("/dev/shm/redial-%u/" STATE_FILE_NAME, geteuid());
}

Test(state, each_user_has_a_default_folder)
{
    use_own_shm(0, "size=4m");
    must_be_shared();
    char folder[STATE_PATH_BYTES];
    must(state_folder(NULL, 4294967294U, folder));
    must_str(folder, "/dev/shm/redial-4294967294");
}

Test(state, a_full_file_system_means_a_private_budget)
{
    use_own_shm(0, "size=64k");
    must_fall_back("No space left");
}

Test(state, a_read_only_file_system_means_a_private_budget)
{
    use_own_shm(MS_RDONLY, "size=4m");
    must_fall_back("Read-only");
}

static atomic_bool stop_calling;

static void *call_until_stopped(void *unused)
{
    struct account own;
    account_open(&own, &options, API, &enforcing);
    while (!stop_calling) {
        account_count_call(&own, clock_monotonic_ms());
        if (account_take_token(&own, clock_monotonic_ms()))
            account_return_token(&own);
    }
    return unused;
}

Test(state, threads_carry_on_while_the_file_is_deleted)
{
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        must_int(pthread_create(&threads[i], NULL, call_until_stopped, NULL), 0);
    for (int round = 0; round < 30; round++) {
        nap_ms(2);
        wait_until(unlink(file) == 0);
    }
    stop_calling = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    account_count_call(&account, clock_monotonic_ms() + 5000);
    must_int(drain_in_child(), TOKENS);
    must_int(drain(&account), 0);
}

enum { CROWD = 32, CROWD_TOKENS = 10000, KILLS = 200 };

/* A kill can lose a token between the bucket and these, but never adds one. */
struct ledger {
    _Atomic int64_t taken, returned;
};

static pid_t start_spender(struct ledger *ledger)
{
    pid_t child = fork();
    must(child >= 0);
    if (child > 0)
        return child;
    alarm(60);
    for (unsigned turn = 1;; turn++) {
        account_count_call(&account, clock_monotonic_ms());
        if (account_take_token(&account, clock_monotonic_ms())) {
            ledger->taken++;
            if (turn % 8 != 0) {
                ledger->returned++;
                account_return_token(&account);
            }
        }
        if (turn % 64 == 0)
            nap_ms(1);
    }
}

static void kill_spender(pid_t child)
{
    int status;
    must_int(kill(child, SIGKILL), 0);
    must_int(waitpid(child, &status, 0), child);
    must(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

/* The parent stays away from the file until the end, so the children also race to make it. */
Test(state, the_bound_holds_while_processes_are_killed)
{
    enforcing.budget.tokens = CROWD_TOKENS;
    struct ledger *ledger =
        mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    must(ledger != MAP_FAILED);
    pid_t children[CROWD];
    for (int i = 0; i < CROWD; i++)
        children[i] = start_spender(ledger);
    srand48(1);
    for (int kills = 0; kills < KILLS; kills++) {
        pid_t *child = &children[lrand48() % CROWD];
        kill_spender(*child);
        *child = start_spender(ledger);
    }
    /* A stopped process holds nothing that the others need to finish the bucket. */
    must_int(kill(children[0], SIGSTOP), 0);
    enforcing.mode = MODE_OBSERVE;
    wait_until(!account_take_token(&account, clock_monotonic_ms()));
    enforcing.mode = MODE_ENFORCE;
    for (int i = 0; i < CROWD; i++)
        kill_spender(children[i]);
    int64_t spent = ledger->taken - ledger->returned + drain(&account);
    must_between(spent, CROWD_TOKENS - KILLS - CROWD, CROWD_TOKENS);
    must_str(rig_read("events").data, "");
}
