"""worker.c's protocol, for the styles easy and multi."""

import io
import sys
import time

import pycurl


def perform_in_loop(multi: pycurl.CurlMulti, easy: pycurl.Curl) -> None:
    multi.add_handle(easy)
    while multi.perform()[1]:
        multi.select(1.0)
    multi.info_read()
    multi.remove_handle(easy)


def main(style: str, url: str, version: str, size: str) -> None:
    easy, multi = pycurl.Curl(), pycurl.CurlMulti()
    easy.setopt(pycurl.HTTP_VERSION, int(version))
    easy.setopt(pycurl.CAINFO, "cert.pem")
    # One buffer: whether malloc returns a new one's pages each time depends on the heap's layout,
    # and that can double a request's time, with or without redial.
    body = io.BytesIO()
    for line in sys.stdin:
        began = time.monotonic_ns()
        for item in range(int(line)):
            body.seek(0)
            easy.setopt(pycurl.URL, f"{url}?item={item}")
            easy.setopt(pycurl.WRITEDATA, body)
            if style == "easy":
                easy.perform()
            else:
                perform_in_loop(multi, easy)
            if body.tell() != int(size):
                sys.exit(f"wrong body: {easy.errstr()}")
        print(time.monotonic_ns() - began, flush=True)


main(*sys.argv[1:])
