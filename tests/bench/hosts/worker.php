<?php
// worker.c's protocol, for the styles easy and multi.
[, $style, $url, $version, $bytes] = $argv;
$easy = curl_init();
$multi = curl_multi_init();

function fetch_in_loop(CurlMultiHandle $multi, CurlHandle $easy): string
{
    curl_multi_add_handle($multi, $easy);
    while (curl_multi_exec($multi, $running) === CURLM_OK && $running) {
        curl_multi_select($multi);
    }
    curl_multi_info_read($multi);
    curl_multi_remove_handle($multi, $easy);
    return curl_multi_getcontent($easy);
}

while ($count = (int) fgets(STDIN)) {
    $began = hrtime(true);
    for ($item = 0; $item < $count; $item++) {
        curl_setopt_array($easy, [
            CURLOPT_URL => "$url?item=$item",
            CURLOPT_RETURNTRANSFER => true,
            CURLOPT_HTTP_VERSION => (int) $version,
            CURLOPT_CAINFO => 'cert.pem',
        ]);
        $body = $style === 'easy' ? curl_exec($easy) : fetch_in_loop($multi, $easy);
        if (strlen($body) !== (int) $bytes) {
            throw new RuntimeException('wrong body: ' . curl_error($easy));
        }
    }
    echo hrtime(true) - $began, "\n";
}
