# shellcheck shell=sh
# Under qemu-user, the aarch64 library retries Debian's arm64 curl, and the tool runs.
. "$SOURCE/tools/packaging/checks/support.sh"

make_target aarch64
port=$BUILD/aarch64
set -- qemu-aarch64 -L "$port/root"
must_retry "$@" -E LD_PRELOAD="$port/libredial.so" "$port/root/usr/bin/curl"
"$@" "$port/redial" doctor "$port/root/usr/bin/curl"
"$@" "$port/redial" stats --prometheus | grep '^redial_recovered_total.* 1$'
"$BUILD/redial" doctor "$port/root/usr/bin/curl" | grep 'another architecture, aarch64'

musl=$port/root/usr/lib/aarch64-linux-musl
aarch64-linux-gnu-gcc -nostdlib "$musl/Scrt1.o" "$SOURCE/tools/packaging/checks/loaded.c" \
    -L"$port/root/lib/aarch64-linux-musl" -lc \
    -Wl,-dynamic-linker,/lib/ld-musl-aarch64.so.1 -o loaded-in-musl
silently "$@" -E LD_PRELOAD="$port/libredial.so" ./loaded-in-musl "$port/libredial.so"

# dlopen and dlsym are entered through assembly. A deep-bound module takes both.
cat >module.c <<'SOURCE'
#include <curl/curl.h>
int fetch(const char *url)
{
    CURL *handle = curl_easy_init();
    curl_easy_setopt(handle, CURLOPT_URL, url);
    return curl_easy_perform(handle);
}
SOURCE
cat >host.c <<'SOURCE'
#include <dlfcn.h>
int main(int argc, char **argv)
{
    void *module = dlopen(argv[1], RTLD_NOW | RTLD_DEEPBIND);
    return ((int (*)(const char *))dlsym(module, "fetch"))(argv[argc - 1]);
}
SOURCE
aarch64-linux-gnu-gcc -I"$port/include" -shared -fPIC module.c -o module.so \
    "$port/root/usr/lib/aarch64-linux-gnu/libcurl.so.4"
aarch64-linux-gnu-gcc host.c -o host
must_retry "$@" -E LD_PRELOAD="$port/libredial.so" ./host "$PWD/module.so"
