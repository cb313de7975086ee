<?php

// Calls to Usher. None is made while a page is served or a post is saved.

declare(strict_types=1);

namespace Usher;

/** Its code is the HTTP status of a refusal, or 0 if there was no reply. */
final class Failure extends \RuntimeException
{
}

/**
 * @param array<string, mixed>|null $body
 * @param array<string, string> $headers
 * @return array<string, mixed> the reply
 * @throws Failure
 */
function call(string $method, string $path, ?array $body = null, array $headers = []): array
{
    $response = wp_remote_request(setting('address') . $path, [
        'method' => $method,
        'body' => $body === null ? null : wp_json_encode($body, JSON_UNESCAPED_UNICODE),
        'headers' => $headers + [
            'Authorization' => 'Bearer ' . setting('secret_key'),
            'Content-Type' => 'application/json',
        ],
        'timeout' => wp_doing_cron() ? 20 : 5,
        'redirection' => 0,
    ]);
    if (is_wp_error($response)) {
        /* translators: %s is the reason. */
        throw new Failure(sprintf(__('Usher could not be reached: %s', 'usher'), $response->get_error_message()));
    }
    $status = (int) wp_remote_retrieve_response_code($response);
    $reply = $status === 204 ? [] : json_decode(wp_remote_retrieve_body($response), true);
    if ($status < 300 && is_array($reply)) {
        return $reply;
    }
    $message = isset($reply['detail'])
        /* translators: 1: an HTTP status, 2: the reason. */
        ? sprintf(__('Usher answered %1$d: %2$s', 'usher'), $status, $reply['detail'])
        /* translators: %d is an HTTP status. */
        : sprintf(__('Another server answered (status %d). Is Usher running at this address?', 'usher'), $status);
    throw new Failure($message, $status);
}

/**
 * Asks as a browser on this site would. That fails on a staging copy, whose
 * posts and deleted users must not reach the live site's Usher.
 *
 * @throws Failure
 */
function check_origin(): void
{
    $origin = preg_replace('~^(https?://[^/]+).*~', '$1', home_url());
    call('GET', '/v1/categories', null, ['Authorization' => 'Bearer ' . setting('public_key'), 'Origin' => $origin]);
}

function sign_token(int $user): string
{
    $base64 = fn (string $data): string => rtrim(strtr(base64_encode($data), '+/', '-_'), '=');
    $claims = ['sub' => (string) $user, 'exp' => time() + HOUR_IN_SECONDS];
    $signed = $base64('{"alg":"HS256","typ":"JWT"}') . '.' . $base64(wp_json_encode($claims));
    return $signed . '.' . $base64(hash_hmac('sha256', $signed, setting('identity_key'), true));
}
