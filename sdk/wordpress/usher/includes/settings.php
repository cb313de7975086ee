<?php

declare(strict_types=1);

namespace Usher;

const CONSENT_CATEGORIES = ['marketing', 'statistics', 'preferences'];

function setting(string $name): string
{
    return settings()[$name];
}

/** @return string[] the post types that are sent to Usher */
function post_types(): array
{
    return settings()['post_types'];
}

/** @return array<string, string|string[]> */
function settings(): array
{
    return (array) get_option('usher', []) + [
        'address' => '',
        'public_address' => '',
        'secret_key' => '',
        'public_key' => '',
        'identity_key' => '',
        'list' => 'recommendations',
        'heading' => 'Read next',
        'consent' => CONSENT_CATEGORIES[0],
        'post_types' => ['post'],
    ];
}

function configured(): bool
{
    return setting('address') !== '' && setting('secret_key') !== '' && setting('public_key') !== '';
}

/**
 * Checks what the form sent. A value that is refused keeps the one that it had.
 *
 * @return array<string, string|string[]>
 */
function clean_settings(mixed $sent): array
{
    $clean = settings();
    foreach (array_intersect_key((array) $sent, $clean) as $name => $value) {
        if ($name === 'post_types') {
            $clean[$name] = array_values(array_filter(array_map('sanitize_key', (array) $value)));
            continue;
        }
        $value = sanitize_text_field($value);
        $mistake = mistake_in($name, $value);
        if ($mistake !== '') {
            add_settings_error('usher', $name, esc_html($mistake));
        } elseif ($value !== '' || !is_secret($name)) {
            $clean[$name] = str_ends_with($name, 'address') ? untrailingslashit($value) : $value;
        }
    }
    return $clean;
}

/** A secret is never written into the form, so an empty field leaves it as it is. */
function is_secret(string $name): bool
{
    return $name === 'secret_key' || $name === 'identity_key';
}

function mistake_in(string $name, string $value): string
{
    if ($value === '') {
        return '';
    }
    if (str_ends_with($name, 'address') && !preg_match('~^https?://[^/?#\s][^?#\s]*$~', $value)) {
        return __('An address must be a URL such as https://example.com/usher.', 'usher');
    }
    // This keeps a secret key that is pasted into the wrong field out of the site's pages.
    $kind = basename($name, '_key');
    if ($kind !== $name && !preg_match("~^usher_{$kind}_\S+$~", $value)) {
        /* translators: %1$s is secret, public or identity. */
        return sprintf(__('The %1$s key starts with usher_%1$s_. "usher key create %1$s" makes one.', 'usher'), $kind);
    }
    return '';
}
